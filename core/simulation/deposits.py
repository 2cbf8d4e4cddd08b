"""From a description to calcium in three dimensions."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.simulation import particles, structures
from calcmap.core.simulation.case_mix import LesionKind
from calcmap.core.simulation.geometry import Beads
from calcmap.core.simulation.placement import Sites, on_skin, place


@dataclass(frozen=True)
class Deposit:
    """A lesion's calcium, and any soft tissue that shows with it."""

    calcium: Beads
    soft_tissue: Beads | None = None


@dataclass(frozen=True)
class _Habit:
    shape: Callable[[Generator, Sites], Beads]
    count_in_group: tuple[int, int]
    gap_mm: float


_HABITS = {
    "amorphous": _Habit(particles.amorphous, (28, 60), 0.3),
    "fine-pleomorphic": _Habit(particles.fine_pleomorphic, (16, 44), 0.6),
    "coarse-heterogeneous": _Habit(particles.coarse_heterogeneous, (9, 20), 0.8),
    "fine-linear": _Habit(particles.fine_linear, (11, 24), 1.1),
    "punctate": _Habit(particles.punctate, (8, 22), 0.9),
    "round": _Habit(particles.round_, (6, 13), 1.5),
    "rod-like": _Habit(particles.rod_like, (5, 8), 4.0),
    "layering": _Habit(particles.layering, (6, 12), 2.3),
    "skin": _Habit(particles.skin, (6, 13), 2.0),
}
_COUNT_FACTORS = {"grouped": 1, "linear": 1.1, "regional": 3.6, "segmental": 3.6, "diffuse": 4.5}
_STRUCTURES = {"coarse": structures.coarse, "rim": structures.rim, "suture": structures.suture}


def deposit(rng: Generator, description: LesionKind, to_nipple: Array) -> Deposit:
    """Calcium that fits the description, in a part of the breast whose ducts run along `to_nipple`."""
    leading = description.morphology[0]
    if leading == "vascular":
        return Deposit(*structures.vascular(rng))
    if description.distribution is None:
        return Deposit(_STRUCTURES[leading](rng))

    habit, kinds = _HABITS[leading], len(description.morphology)
    count = int(rng.uniform(*habit.count_in_group) * _COUNT_FACTORS[description.distribution] * kinds**0.5)
    if leading == "skin":
        sites = on_skin(rng, count, habit.gap_mm)
    else:
        sites = place(rng, description.distribution, to_nipple, count, habit.gap_mm)
    shapes = [_HABITS[term].shape for term in description.morphology]
    return Deposit(Beads.joined([shape(rng, sites[turn::kinds]) for turn, shape in enumerate(shapes)]))
