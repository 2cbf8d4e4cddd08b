"""Train resources/encoding_basis.npz: which of the encoder's directions tell one lesion from another.

Each simulated lesion is pictured twice, through other detectors and in other boxes. The basis keeps what differs
between lesions, and shrinks what differs between the two pictures. No label, and no image that retrieval is measured
on, takes part. Run it with the `test` extra installed, after `calcmap encoder get`.
"""

from pathlib import Path

import cv2
import numpy as np
from scipy.linalg import eigh
from train_speck_filter import DRAWING_MM, SIDE, calcifications, impostors, log_uniform, public_films, tissue

from calcmap.core.arrays import Array
from calcmap.core.detection.regions import mark_region
from calcmap.core.detection.scene import Scene
from calcmap.core.features.catalogue import ENCODING_LENGTH
from calcmap.core.features.encoding import pooled_tokens
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.mammogram import from_array
from calcmap.core.imaging.patch import blur, cut_patch
from calcmap.core.progress import in_parallel
from calcmap.core.simulation import simulate_lesion

LESIONS = 3000
SHRINKAGE = 5.0  # the two pictures' scatter is trusted only in its strongest directions
OUTPUT = Path(__file__).parent.parent / "resources" / "encoding_basis.npz"


def pictured(rng: np.random.Generator, scene: Array, scene_mm: float, corners: Array) -> Array:
    """The tokens of a lesion, at some pixel size and noise, in a box as a hand might draw it."""
    spacing = log_uniform(rng, 0.06, 0.16)
    zoom = scene_mm / spacing
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    pixels: Array = cv2.resize(scene.astype(np.float32), None, fx=zoom, fy=zoom, interpolation=method)
    pixels += rng.standard_normal(pixels.shape) * np.std(pixels - blur(pixels, 0.15, spacing)) * rng.uniform(0, 0.6)
    levels = np.interp(pixels, (pixels.min(), pixels.max()), (1, 60_000)).astype(np.uint16)
    image, middle = from_array(levels, "scene", Spacing(spacing, spacing)), corners.mean(axis=0)
    drawn = (middle + (corners - middle) * rng.uniform(0.9, 1.4, (2, 2))) * zoom
    cluster = mark_region(image, Box.between(*drawn.ravel()))
    seen = Scene.of(cut_patch(image, cluster.box), cluster)
    return pooled_tokens(*seen.region(), seen.confidence)


def two_pictures(number: int, films: list[Array]) -> list[Array]:
    """In turn, two views from the simulator, and specks set into the tissue of a real film."""
    rng = np.random.default_rng(number)
    if number % 2:
        views = simulate_lesion(number, seed=7).views
        return [pictured(rng, view.pixels, view.spacing_mm, np.reshape(view.box, (2, 2))) for view in views]
    scene = tissue(rng, films) + impostors(rng) * (rng.random() < 0.3) + blur(calcifications(rng), 0.05, DRAWING_MM)
    corners = SIDE / 2 + np.outer([-1, 1], rng.uniform(0.1, 0.375, 2) * SIDE)
    return [pictured(rng, scene, DRAWING_MM, corners) for _ in range(2)]


def main() -> None:
    films = public_films()
    pairs = np.array(list(in_parallel(lambda number: two_pictures(number, films), range(LESIONS))))
    differences = pairs[:, 0] - pairs[:, 1]
    within = differences.T @ differences
    within = within / np.diag(within).mean() + SHRINKAGE * np.eye(len(within))
    directions = eigh(np.cov(np.concatenate(pairs).T), within)[1]
    np.savez_compressed(OUTPUT, basis=directions[:, ::-1][:, :ENCODING_LENGTH].astype(np.float16))


if __name__ == "__main__":
    main()
