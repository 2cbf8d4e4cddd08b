"""Features beyond the paper's, which follow how radiologists describe a cluster.

Each calcification counts by how surely it is one, so a speck at the threshold moves nothing abruptly.
"""

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.features.calcifications import Measurements
from calcmap.core.imaging.patch import GRID_MM, blur
from calcmap.core.opencv.filters import gradients
from calcmap.core.opencv.morphology import bounding_box


def _mean(values: Array, weights: Array) -> float:
    return float(np.average(values, weights=weights))


def _sd(values: Array, weights: Array) -> float:
    return float(np.sqrt(_mean((values - _mean(values, weights)) ** 2, weights)))


def form_features(each: Measurements, confidence: Array) -> dict[str, float]:
    """The form of the usual calcification, of the dominant ones, and how much it varies."""
    mass = confidence * each.area * each.thickness
    size, contrast, elongation = np.log(each.area), np.log(each.thickness), np.log(each.length / each.breadth)
    return {
        "usual_size": _mean(size, confidence),
        "dominant_size": _mean(size, mass),
        "size_variation": _sd(size, confidence),
        "usual_contrast": _mean(contrast, confidence),
        "dominant_contrast": _mean(contrast, mass),
        "contrast_variation": _sd(contrast, confidence),
        "usual_elongation": _mean(elongation, confidence),
        "dominant_elongation": _mean(elongation, mass),
        "dominant_irregularity": _mean(each.irregularity, mass),
        "dominant_convexity": _mean(each.convexity, mass),
        "lucency": _mean(each.lucency, mass),
        "sharpness": _mean(each.sharpness, mass),
        "coarse_share": _mean(np.clip(each.breadth - 0.5, 0, 1), mass),
        "fine_count": float(np.log1p(confidence @ np.clip((0.7 - each.length) / 0.3, 0, 1))),
        "linear_count": float(np.log1p(confidence @ np.clip(each.length / each.breadth - 1.6, 0, 1))),
        "calcium": float(np.log(mass.sum())),
    }


def spread_features(centres: Array, each: Measurements, confidence: Array) -> dict[str, float]:
    """How many calcifications there are, how far they reach, and how closely they lie."""
    most_confident = np.argsort(-confidence, kind="stable")[:400]  # bounds the table of distances
    points, weights = centres[most_confident], confidence[most_confident]
    squared = np.square(points[:, None] - points).sum(axis=2)
    company = {reach: np.exp(-0.5 * squared / reach**2) @ weights for reach in (1, 3, 8)}
    # A stray speck at the edge of the box has no company, and must not stretch the cluster.
    belonging = weights * company[3]
    scatter = np.cov(points.T, aweights=belonging, ddof=0).reshape(2, 2) if len(points) > 1 else np.zeros((2, 2))
    short, long = np.sqrt(np.linalg.eigvalsh(scatter) + _mean(each.area[most_confident], weights) / (4 * np.pi))
    mass = confidence * each.area * each.thickness
    return {
        "sure_count": float(np.log1p(confidence.sum())),
        "peer_count": float(np.log(mass.sum() ** 2 / np.square(mass).sum())),
        "reach": float(np.log(long)),
        "narrowness": float(np.log(long / short)),
        **{f"company_{reach}mm": float(np.log(_mean(near, belonging))) for reach, near in company.items()},
    }


def pixel_features(bands: Bands, inside: Array) -> dict[str, float]:
    """What the marks cannot hold: specks too faint to outline, and the tissue that they lie in."""
    x, y, width, height = bounding_box(inside)
    area = slice(y, y + height), slice(x, x + width)
    rows, columns = np.indices((height, width), sparse=True, dtype=np.float32)
    # The middle of the region counts most, as its edge is wherever the hand stopped.
    weights = (
        inside[area]
        * np.exp(-4 * ((rows + 0.5) / height - 0.5) ** 2)
        * np.exp(-4 * ((columns + 0.5) / width - 0.5) ** 2)
    )
    weights /= weights.sum()

    def mean(values: Array) -> float:
        return float(np.vdot(values, weights))

    features = {"extent": float(np.log(np.count_nonzero(inside) * GRID_MM**2) / 2)}
    scales = [bands.fine, bands.medium, bands.broad, *(blur(bands.broad, mm) for mm in (0.6, 1.4))]
    for index in range(len(scales) - 1):
        band = scales[index][area] - scales[index + 1][area]
        size = np.abs(band)
        band /= np.exp(mean(np.log(size + 0.2 * mean(size) + 1e-6)))
        squares = band * band
        features[f"peakedness_{index}"] = float(np.log(mean(squares) + 1e-3))
        features[f"brightness_{index}"] = float(np.arcsinh(mean(squares * band) / (mean(squares) + 1e-3) ** 1.5))
        dx, dy = gradients(band)
        xx, yy, xy = (blur(product, 0.3 * 2**index) for product in (dx * dx, dy * dy, dx * dy))
        features[f"streakiness_{index}"] = mean(np.hypot(xx - yy, 2 * xy)) / (mean(xx + yy) + 1e-9)
    return features
