"""A view as some machine would show it, some hand would box it, and the detector would mark it."""

import cv2
import numpy as np
from numpy.random import Generator
from train_speck_filter import log_uniform

from calcmap.core.arrays import Array
from calcmap.core.detection.scene import Scene
from calcmap.core.encoder.picture import FINEST_MM, Picture, resized, speck_contrast
from calcmap.core.imaging.patch import blur
from encoder.subjects import View

_MOST_FALSE_MARKS = 60


def photograph(rng: Generator, view: View) -> Picture:
    """From soft and grainy film, at a crispness of 0, to processed digital at 1."""
    crispness = rng.random()
    corner, box = _drawn_box(rng, view)
    tissue, calcium = view.tissue[box], view.calcium[box]
    values = tissue + calcium * np.exp(0.9 * crispness - 0.4 + rng.normal(0, 0.15))
    values = blur(values, 0.03 + 0.07 * (1 - crispness) * rng.random(), view.step_mm)

    zoom = min(1, view.step_mm / log_uniform(rng, 0.05, 0.15))
    size = np.maximum(np.rint(np.array(values.shape[::-1]) * zoom), 8).astype(int)
    pixel_mm = view.step_mm / zoom
    values = _stored(rng, _processed(rng, _noisy(rng, resized(values, size), pixel_mm), pixel_mm, crispness))

    if rng.random() < 0.04:  # the edge of the film
        np.rot90(values, int(rng.integers(4)))[: rng.integers(1, 2 + size.min() // 12)] = values.max() * rng.integers(2)

    inside = np.ones(values.shape, np.uint8)
    if rng.random() < 0.06:
        inside[:] = 0
        cv2.ellipse(inside, ((size / 2).tolist(), (1.08 * size).tolist(), 0), (1,), -1)
    centres, confidence = _marked(rng, values, (view.centres - corner + 0.5) * zoom - 0.5, pixel_mm)
    return Picture.of(Scene(values, inside.view(bool), centres, [], confidence), pixel_mm * rng.lognormal(0, 0.04))


def _drawn_box(rng: Generator, view: View) -> tuple[Array, tuple[slice, slice]]:
    growth = np.clip(rng.random() + rng.normal(0, 0.1, 4), 0, 1)
    left, top, right, bottom = np.rint(view.slack * (1 - growth)).astype(int)
    rows, columns = view.tissue.shape
    return np.array([left, top]), np.s_[top : rows - bottom, left : columns - right]


def _noisy(rng: Generator, values: Array, pixel_mm: float) -> Array:
    noise = blur(rng.random(values.shape, np.float32) - 0.5, rng.uniform(0.25, 0.8), step_mm=1)
    strength = log_uniform(rng, 0.2, 2.2) * (FINEST_MM / pixel_mm) ** 0.7
    return np.asarray(values + noise * np.float32(strength / noise.std()))


def _processed(rng: Generator, values: Array, pixel_mm: float, crispness: float) -> Array:
    """Edge enhancement at a fine and at a coarse scale, and a grey curve."""
    for sigmas_mm, most in (((0.08, 0.3), 2.0), ((0.4, 2.0), 1.2)):
        if rng.random() < 0.15 + 0.6 * crispness:
            sigma = max(log_uniform(rng, *sigmas_mm) / pixel_mm, 0.7)
            values = values + rng.uniform(0, most) * (values - blur(values, sigma, step_mm=1))
    values = (values - values.min()) / (np.ptp(values) + 1e-6)
    return np.asarray((values + 0.15) ** log_uniform(rng, 0.55, 1.6), np.float32)


def _stored(rng: Generator, values: Array) -> Array:
    """In 8 bits, of which a piece of a whole mammogram uses only some, and at times as a JPEG."""
    levels = ((values - values.min()) * (log_uniform(rng, 90, 255) / (np.ptp(values) + 1e-6)) + 0.5).astype(np.uint8)
    if rng.random() < 0.45:
        jpeg = cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 96))])[1]
        levels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return np.asarray(levels, np.float32)


def _marked(rng: Generator, values: Array, centres: Array, pixel_mm: float) -> tuple[Array, Array]:
    """Marks and their confidence. The real detector would take longer than all the rest, so this imitates it.

    It misses faint calcifications and takes strong peaks of noise. A hand, or a detector that saw finer pixels than
    a large region is drawn with here, finds them however faint they look.
    """
    centres = centres[((centres >= 0) & (centres <= np.array(values.shape[::-1]) - 1)).all(axis=1)]
    contrast = speck_contrast(values)
    highest = cv2.dilate(contrast, np.ones((5, 5), np.uint8))
    x, y = np.rint(centres).astype(int).T
    threshold = rng.uniform(2.5, 5)
    confidence = (highest[y, x] - threshold) / 3
    if rng.random() < (0.3 if pixel_mm > 0.15 else 0.08):
        confidence = np.where(rng.random(len(centres)) < rng.uniform(0.3, 1), rng.uniform(0.5, 1.3, len(centres)), 0)

    taken = np.zeros(values.shape, np.uint8)
    taken[y, x] = 1
    threshold += rng.uniform(1, 4)
    peaks = (contrast >= highest) & (contrast > threshold) & (cv2.dilate(taken, np.ones((5, 5), np.uint8)) == 0)
    y, x = rng.permutation(np.argwhere(peaks))[:_MOST_FALSE_MARKS].T
    confidence = np.concatenate([confidence, (contrast[y, x] - threshold) / 4])
    return np.concatenate([centres, np.column_stack([x, y])])[confidence > 0], np.minimum(confidence[confidence > 0], 1)
