"""Where in the breast calcifications form: the distributions."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.lexicon import FEWEST_GROUPED
from calcmap.core.simulation.geometry import points_in_ball, random_directions, tangents, unit, wandering_path

_DUCT_STEP_MM = 0.25


@dataclass(frozen=True, eq=False)
class Sites:
    """Positions, and the direction of the duct at each."""

    positions: Array
    directions: Array

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Array | slice) -> "Sites":
        return Sites(self.positions[chosen], self.directions[chosen])


def place(rng: Generator, distribution: str, to_nipple: Array, count: int, gap: float) -> Sites:
    """Up to `count` sites, `gap` apart unless that would leave too few to make a group."""
    arrange = {
        "grouped": _grouped,
        "regional": _regional,
        "diffuse": _diffuse,
        "linear": _linear,
        "segmental": _segmental,
    }[distribution]
    return _spaced(arrange(rng, to_nipple, 2 * count + 20), count, gap)


def on_skin(rng: Generator, count: int, gap: float) -> Sites:
    """A tight group in one plane, which faces between the two views so that neither sees it edge on."""
    normal = unit(np.array([0, 0.4, 0.9]) + rng.normal(0, 0.12, 3))
    points = points_in_ball(rng, 4 * count) * rng.uniform(3.5, 5.5)
    flattened = points - np.outer(points @ normal, normal)
    return _spaced(Sites(flattened, random_directions(rng, len(points))), count, gap)


def alone(rng: Generator, to_nipple: Array) -> Sites:
    """One site, or two or three: too few to make a group."""
    count = rng.choice([1, 1, 1, 2, 3])
    return Sites(3 * points_in_ball(rng, count), unit(to_nipple + 0.4 * random_directions(rng, count)))


def _grouped(rng: Generator, to_nipple: Array, count: int) -> Sites:
    """A few neighbouring lobules."""
    radius = rng.uniform(2.2, 3.6) + 0.015 * min(count, 80)
    lobules = points_in_ball(rng, int(rng.integers(3, 7))) * radius * 0.8
    positions = lobules[rng.integers(len(lobules), size=count)]
    positions = positions + points_in_ball(rng, count) * radius * 0.75
    positions += np.outer(positions @ to_nipple, to_nipple) * rng.uniform(0, 0.35)
    return Sites(positions, unit(to_nipple + 0.9 * random_directions(rng, count)))


def _regional(rng: Generator, to_nipple: Array, count: int) -> Sites:
    """Many lobules, over more than 2 cm and with no regard to the ducts."""
    lobules = random_directions(rng, 40) * rng.uniform(0.3, 1, (40, 1)) ** 0.5 * rng.uniform(13, 16)
    positions = lobules[np.arange(count) % len(lobules)] + rng.normal(0, 1.1, (count, 3))
    return Sites(positions, unit(to_nipple + random_directions(rng, count)))


def _diffuse(rng: Generator, to_nipple: Array, count: int) -> Sites:
    """An even scatter that fills the field, which stands for the whole breast."""
    across = points_in_ball(rng, count)[:, 1:] * 1.15
    positions = np.column_stack([rng.uniform(-1, 1, count), across]) * rng.uniform(21, 24)
    return Sites(positions, unit(60 * to_nipple - positions + rng.normal(0, 6, (count, 3))))


def _linear(rng: Generator, to_nipple: Array, count: int) -> Sites:
    """One duct, at times with a short side branch."""
    ducts = [wandering_path(rng, -to_nipple, rng.uniform(14, 24), _DUCT_STEP_MM, 0.17)]
    if rng.random() < 0.5:
        heading = unit(0.7 * random_directions(rng) - to_nipple)
        fork = ducts[0][len(ducts[0]) // 2]
        ducts.append(fork + wandering_path(rng, heading, rng.uniform(4, 7), _DUCT_STEP_MM, 0.17))
    return _in_ducts(rng, ducts, count, 0.3)


def _segmental(rng: Generator, to_nipple: Array, count: int) -> Sites:
    """A duct and its branches: a cone with its apex at the nipple's end."""
    length, spread = rng.uniform(27, 35), rng.uniform(0.36, 0.5)
    sideways = unit(np.cross(to_nipple, [0, 0, 1]))
    upward = np.cross(to_nipple, sideways)
    ducts = [wandering_path(rng, -to_nipple, length, _DUCT_STEP_MM, 0.1)]
    for branch in range(1, 10):
        # The first branches leave near the apex, in turn to every side, so both views show a wedge.
        parent, along = (ducts[0], rng.uniform(0.03, 0.2)) if branch < 6 else (ducts[branch - 5], 0.45)
        fork = parent[int(along * len(parent))]
        turn = 2 * np.pi * branch / 5 + rng.normal(0, 0.2)
        heading = unit(spread * (np.cos(turn) * sideways + np.sin(turn) * upward) - to_nipple)
        remaining = (length - np.linalg.norm(fork)) * rng.uniform(0.8, 1)
        ducts.append(fork + wandering_path(rng, heading, remaining, _DUCT_STEP_MM, 0.12))
    return _in_ducts(rng, ducts, count, 0.35)


def _in_ducts(rng: Generator, ducts: list[Array], count: int, scatter: float) -> Sites:
    course = Sites(np.concatenate(ducts), np.concatenate([tangents(duct) for duct in ducts]))
    chosen = course[rng.integers(len(course), size=count)]
    return Sites(chosen.positions + rng.normal(0, scatter, (count, 3)), chosen.directions)


def _spaced(candidates: Sites, count: int, gap: float) -> Sites:
    """The first `count` candidates that keep clear of those before them."""
    crowded = np.zeros(len(candidates), bool)
    kept: list[int] = []
    for index, position in enumerate(candidates.positions):
        if not crowded[index] and len(kept) < count:
            kept.append(index)
            crowded |= ((candidates.positions - position) ** 2).sum(axis=1) < gap**2
    if len(kept) < min(count, FEWEST_GROUPED):
        return _spaced(candidates, count, 0.8 * gap)
    return candidates[np.array(kept)]
