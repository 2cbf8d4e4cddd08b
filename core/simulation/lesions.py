"""The lesions of the built-in library."""

import numpy as np
from numpy.random import Generator

from calcmap.core.simulation import outcomes
from calcmap.core.simulation.case_mix import CASE_MIX, LIBRARY_SIZE, slot_of
from calcmap.core.simulation.deposits import deposit
from calcmap.core.simulation.detector import expose, with_calcium
from calcmap.core.simulation.geometry import unit
from calcmap.core.simulation.projection import Field, detector_axes
from calcmap.core.simulation.records import SimulatedLesion, SimulatedView
from calcmap.core.simulation.tissue import tissue_patch

_SPACING_MM = 0.07
_WIDE_FIELD_SPACING_MM = {"regional": 0.085, "segmental": 0.085, "diffuse": 0.1}
_TYPICAL_AGES = {"vascular": 70, "rod-like": 68, "coarse": 64, "layering": 49}
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def simulate_lesion(number: int, seed: int = 0) -> SimulatedLesion:
    """Lesion `number` of the library. Numbers from `LIBRARY_SIZE` on give new lesions of the same mix."""
    rng = np.random.default_rng([seed, number, 1])
    description = CASE_MIX[slot_of(number)]
    leading, distribution = description.morphology[0], description.distribution
    age = int(np.clip(rng.normal(_TYPICAL_AGES.get(leading, 57), 9), 38, 88))
    density = _density(rng, age)
    side = "LR"[rng.integers(2)]
    to_nipple = unit(np.array([1, *rng.uniform(-0.55, 0.55, 2)]))
    lesion = deposit(rng, description, to_nipple)
    conspicuity = rng.uniform(0.7, 1.05)
    spacing_mm = _WIDE_FIELD_SPACING_MM.get(distribution or "", _SPACING_MM)

    def photograph(view: str, sheet_number: int) -> SimulatedView:
        field = Field.around(lesion.calcium, detector_axes(view, side), spacing_mm)
        run, rise = to_nipple @ field.axes
        tissue = tissue_patch(rng, sheet_number, field.shape, spacing_mm, density, np.arctan2(rise, run))
        thickness_mm = conspicuity * field.thickness_mm(lesion.calcium) + field.shadow_mm(lesion)
        levels = with_calcium(tissue, thickness_mm, spacing_mm)
        pixels = expose(rng, levels, spacing_mm, dose=rng.uniform(0.75, 1.35))
        return SimulatedView(pixels, spacing_mm, field.box, view, field.truth(lesion.calcium))

    return SimulatedLesion(
        morphology=description.morphology,
        distribution=(distribution,) if distribution else (),
        pathology=outcomes.pathology(description, _outcome_draw(number, seed)),
        assessment=outcomes.assessment(description),
        density=density,
        age=age,
        side=side,
        # Only a horizontal beam shows a fluid level.
        views=(photograph("CC", 0), photograph("ML" if leading == "layering" else "MLO", 1)),
    )


def _density(rng: Generator, age: int) -> str:
    """Mostly b and c, and fattier with age."""
    score = rng.normal((57 - age) / 25, 0.95)
    return "abcd"[np.searchsorted([-1.3, 0, 1.3], score)]


def _outcome_draw(number: int, seed: int) -> float:
    """Uniform draws, spread evenly within each description so that even a small library shows its rate."""
    start = np.random.default_rng([seed, number // LIBRARY_SIZE, 2]).random()
    return float((start + slot_of(number) * _GOLDEN_RATIO) % 1)
