"""Every feature, in the order of the feature vector, with the words that explain it."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.lexicon import Axis

# Raise it when any feature or texture is measured otherwise: an upgrade then measures the stored cases again.
MEASUREMENTS_VERSION = 1

_SHAPE, _SPREAD = Axis.MORPHOLOGY, Axis.DISTRIBUTION


@dataclass(frozen=True)
class Feature:
    name: str
    axis: Axis
    skewed: bool = False  # spans orders of magnitude, so it is compared by its logarithm
    # How to say that a cluster has less or more of it. Empty where no plain words exist, or a number is shown.
    words: tuple[str, str] | None = None


PAPER_FEATURES = (
    Feature("area", _SPREAD, skewed=True),
    Feature("compactness", _SPREAD),
    Feature("eccentricity", _SPREAD),
    Feature("density", _SPREAD, skewed=True),
    Feature("neighbour_distance_mean", _SPREAD, skewed=True),
    Feature("neighbour_distance_sd", _SPREAD, skewed=True),
    Feature("solidity", _SPREAD),
    Feature("invariant_moment", _SPREAD, skewed=True),
    Feature("moment_signature", _SPREAD),
    Feature("fourier_descriptor", _SPREAD),
    Feature("count", _SPREAD, skewed=True),
    Feature("cluster_area", _SPREAD, skewed=True),
    Feature("cluster_circularity", _SPREAD),
    Feature("calcification_area", _SHAPE, skewed=True),
    Feature("thickness_relative_sd", _SHAPE),
    Feature("volume_mean", _SHAPE, skewed=True),
    Feature("volume_relative_sd", _SHAPE),
    Feature("irregularity", _SHAPE),
)
OWN_FEATURES = (
    Feature("usual_size", _SHAPE),
    Feature("dominant_size", _SHAPE),
    Feature("size_variation", _SHAPE, words=("more uniform in size", "more varied in size")),
    Feature("usual_contrast", _SHAPE, words=("fainter", "brighter")),
    Feature("dominant_contrast", _SHAPE),
    Feature("contrast_variation", _SHAPE),
    Feature("usual_elongation", _SHAPE),
    Feature("dominant_elongation", _SHAPE, words=("rounder forms", "more elongated forms")),
    Feature("dominant_irregularity", _SHAPE),
    Feature("dominant_convexity", _SHAPE, words=("more ragged outlines", "smoother outlines")),
    Feature("lucency", _SHAPE),
    Feature("sharpness", _SHAPE),
    Feature("coarse_share", _SHAPE),
    Feature("fine_count", _SHAPE),
    Feature("linear_count", _SHAPE),
    Feature("calcium", _SHAPE),
    Feature("sure_count", _SPREAD),
    Feature("peer_count", _SPREAD),
    Feature("reach", _SPREAD),
    Feature("narrowness", _SPREAD, words=("a rounder cluster", "more in a line")),
    Feature("company_1mm", _SPREAD),
    Feature("company_3mm", _SPREAD),
    Feature("company_8mm", _SPREAD),
    Feature("extent", _SPREAD),
    *(
        Feature(f"{statistic}_{band}", _SHAPE if band < 3 else _SPREAD)
        for band in range(4)
        for statistic in ("peakedness", "brightness", "streakiness")
    ),
)
FEATURES = PAPER_FEATURES + OWN_FEATURES
PAPER_COLUMNS = np.arange(len(PAPER_FEATURES))
OWN_COLUMNS = np.arange(len(PAPER_FEATURES), len(FEATURES))


def column_of(name: str) -> int:
    return [feature.name for feature in FEATURES].index(name)
