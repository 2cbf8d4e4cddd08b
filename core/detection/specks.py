"""Calcifications up to about a millimetre: bright peaks, judged by a small learned filter.

The filter's weights come from packaging/train_speck_filter.py.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.opencv.morphology import dilated, square

_CANDIDATE_CONTRAST = 2.6
_SIDE = 11
_CONTEXT_STEP = 3
_BATCH = 4096


def candidate_peaks(bands: Bands, where: Array | None = None, contrast: float = _CANDIDATE_CONTRAST) -> Array:
    """The x and y, on the grid, of every peak that stands above the noise at either scale."""
    strength = np.maximum(bands.fine_contrast, bands.medium_contrast)
    peaks = (strength >= dilated(strength, square(3))) & (strength > contrast)
    if where is not None:
        peaks &= where
    y, x = np.divmod(np.flatnonzero(peaks), peaks.shape[1])
    return np.column_stack([x, y])


def appearance(bands: Bands, peaks: Array) -> Array:
    """What the filter sees of each peak: 0.8 mm closely and 2.3 mm coarsely, in units of local noise."""
    x, y = peaks.T
    rows, columns = bands.values.shape

    def round_each(image: Array, step: int) -> Array:
        offsets = (np.arange(_SIDE) - _SIDE // 2) * step
        ys, xs = np.clip(y[:, None] + offsets, 0, rows - 1), np.clip(x[:, None] + offsets, 0, columns - 1)
        around = np.take(image, ys[:, :, None] * columns + xs[:, None, :])
        return np.asarray(around - bands.broad[y, x, None, None])

    close = round_each(bands.fine, 1) / (4 * bands.fine_noise[y, x, None, None])
    context = round_each(bands.medium, _CONTEXT_STEP) / (4 * bands.medium_noise[y, x, None, None])
    return np.asarray(np.arcsinh(np.stack([close, context], axis=1)))


def filter_inputs(bands: Bands, peaks: Array, seen: Array) -> Array:
    x, y = peaks.T
    contrasts = np.arcsinh(np.column_stack([bands.fine_contrast[y, x], bands.medium_contrast[y, x]]) - 4)
    graininess = np.log(bands.fine_noise[y, x] / bands.medium_noise[y, x])
    return np.column_stack([seen.reshape(len(peaks), 2 * _SIDE**2), contrasts, graininess])


@cache
def _layers() -> list[tuple[Array, Array]]:
    with (files("calcmap.resources") / "speck_filter.npz").open("rb") as file, np.load(file) as saved:
        return [(saved[f"weights{i}"], saved[f"biases{i}"]) for i in range(len(saved.files) // 2)]


def _log_odds(inputs: Array) -> Array:
    *hidden, (weights, biases) = _layers()
    for hidden_weights, hidden_biases in hidden:
        inputs = np.maximum(inputs @ hidden_weights + hidden_biases, 0)
    return np.asarray((inputs @ weights + biases)[:, 0])


def score_peaks(bands: Bands, peaks: Array) -> Array:
    """The log-odds that each peak is a calcification: the mean over flips, so a mirror changes nothing."""
    scores = np.zeros(len(peaks))
    for start in range(0, len(peaks), _BATCH):
        batch = peaks[start : start + _BATCH]
        seen = appearance(bands, batch)
        for flipped in (seen, seen[..., ::-1], seen[..., ::-1, :], seen[..., ::-1, ::-1]):
            scores[start : start + _BATCH] += _log_odds(filter_inputs(bands, batch, flipped)) / 4
    return scores
