"""From a description to calcium in three dimensions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.simulation import particles, structures
from calcmap.core.simulation.case_mix import LesionKind
from calcmap.core.simulation.geometry import Beads, points_in_ball
from calcmap.core.simulation.placement import Sites, alone, on_skin, place


@dataclass(frozen=True)
class Deposit:
    """A lesion's calcium, and any shadow without an edge that shows with it: soft tissue, or a haze of powder."""

    calcium: Beads
    shadow: Beads | None = None


@dataclass(frozen=True)
class _Habit:
    shape: Callable[[Generator, Sites], Beads]
    count_in_group: tuple[int, int]
    gap_mm: float


_HABITS = {
    "amorphous": _Habit(particles.amorphous, (40, 90), 0.15),
    "fine-pleomorphic": _Habit(particles.fine_pleomorphic, (10, 40), 0.6),
    "coarse-heterogeneous": _Habit(particles.coarse_heterogeneous, (7, 18), 0.8),
    "fine-linear": _Habit(particles.fine_linear, (8, 22), 1.1),
    "punctate": _Habit(particles.punctate, (6, 20), 0.9),
    "round": _Habit(particles.round_, (6, 13), 1.5),
    "rod-like": _Habit(particles.rod_like, (5, 8), 4.0),
    "layering": _Habit(particles.layering, (6, 12), 2.3),
    "skin": _Habit(particles.skin, (6, 13), 2.0),
}
_COUNT_FACTORS = {"grouped": 1, "linear": 1.1, "regional": 3.6, "segmental": 3.6, "diffuse": 4.5}
_STRUCTURES = {"coarse": structures.coarse, "rim": structures.rim, "suture": structures.suture}
_FEWEST = 5
# How often soft tissue shows round the calcifications. The rates are chosen, not published.
_DENSITY_RATES = {"fine-linear": 0.4, "fine-pleomorphic": 0.3, "coarse-heterogeneous": 0.3, "amorphous": 0.2}


def deposit(
    rng: Generator, description: LesionKind, to_nipple: Array, abundance: float = 1, spread: float = 1
) -> Deposit:
    """Calcium that fits the description, in a part of the breast whose ducts run along `to_nipple`.

    `abundance` and `spread` multiply the usual number of calcifications, and the distances between them.
    With no distribution, a morphology that usually comes in numbers gives one to three calcifications.
    """
    leading = description.morphology[0]
    if leading == "vascular":
        return Deposit(*structures.vascular(rng, spread))
    if leading in _STRUCTURES:
        return Deposit(_STRUCTURES[leading](rng))

    sites = _sites(rng, description, to_nipple, abundance, spread)
    terms = description.morphology[: len(sites)]
    calcium = [_HABITS[term].shape(rng, sites[turn :: len(terms)]) for turn, term in enumerate(terms)]
    shadows = [_haze(rng, sites)] if "amorphous" in terms else []
    if rng.random() < _DENSITY_RATES.get(leading, 0):
        shadows.append(_density(rng, sites))
    return Deposit(Beads.joined(calcium), Beads.joined(shadows) if shadows else None)


def _sites(rng: Generator, description: LesionKind, to_nipple: Array, abundance: float, spread: float) -> Sites:
    if description.distribution is None:
        return alone(rng, to_nipple)
    leading, kinds = description.morphology[0], len(description.morphology)
    habit = _HABITS[leading]
    usual = rng.uniform(*habit.count_in_group) * _COUNT_FACTORS[description.distribution] * kinds**0.5
    count, gap = max(int(usual * abundance), _FEWEST), habit.gap_mm / spread
    if leading == "skin":
        sites = on_skin(rng, count, gap)
    else:
        sites = place(rng, description.distribution, to_nipple, count, gap)
    return Sites(sites.positions * spread, sites.directions)


def _haze(rng: Generator, sites: Sites) -> Beads:
    """Powder too fine to resolve, between the puffs that can be seen."""
    centres = sites.positions[:, None] + 0.5 * points_in_ball(rng, len(sites), 1)
    return Beads.in_rows(centres, rng.uniform(0.3, 0.65, centres.shape[:2]), rng.uniform(0.03, 0.06))


def _density(rng: Generator, sites: Sites) -> Beads:
    """Ill-defined soft tissue round the ducts and lobules that hold the calcium."""
    centres = rng.choice(sites.positions, 16)[:, None] + 2 * points_in_ball(rng, 16, 1)
    radii = rng.uniform(1, 2.6, (16, 1)) * np.clip(np.ptp(sites.positions) / 12, 0.7, 1.8)
    return Beads.in_rows(centres, radii, rng.uniform(0.005, 0.011))
