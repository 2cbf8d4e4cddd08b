"""Pathology and assessment, at published rates. docs/simulation.md gives the sources."""

from calcmap.core.simulation.case_mix import LesionKind

_SUSPICIOUS_RATES = {
    "coarse-heterogeneous": 0.13,
    "amorphous": 0.20,
    "fine-pleomorphic": 0.29,
    "fine-linear": 0.70,
}
_PROBABLY_BENIGN_RATE = 0.02

# One biopsy series, used only for how far each distribution moves the odds.
_DISTRIBUTION_RATES = {"grouped": 0.22, "regional": 0.33, "segmental": 0.42, "linear": 0.55}
_SERIES_RATE = 0.32


def malignancy_rate(description: LesionKind) -> float:
    """The chance that a lesion so described is malignant."""
    morphology, distribution = description.morphology[0], description.distribution
    if distribution is None or distribution == "diffuse":
        return 0.0
    if morphology in _SUSPICIOUS_RATES:
        rate = _SUSPICIOUS_RATES[morphology]
    elif morphology == "punctate" and distribution != "regional":
        rate = _PROBABLY_BENIGN_RATE
    else:
        return 0.0
    odds = _odds(rate) * _odds(_DISTRIBUTION_RATES[distribution]) / _odds(_SERIES_RATE)
    return odds / (1 + odds)


def assessment(description: LesionKind) -> str:
    """The BI-RADS category, from the description alone."""
    morphology, rate = description.morphology[0], malignancy_rate(description)
    if rate == 0:
        return "2"
    if morphology not in _SUSPICIOUS_RATES:
        return "3" if rate <= _PROBABLY_BENIGN_RATE else "4A"
    if morphology == "fine-linear" and description.distribution == "segmental":
        return "5"
    return "4C" if rate > 0.5 else "4B"


def pathology(description: LesionKind, draw: float) -> str:
    """The outcome for a `draw` that is uniform between 0 and 1."""
    rate = malignancy_rate(description)
    if rate == 0:
        return "benign without callback"
    return "malignant" if draw < rate else "benign"


def _odds(rate: float) -> float:
    return rate / (1 - rate)
