"""The shapes of large calcifications that stand alone, and so have no distribution."""

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.simulation.geometry import (
    Beads,
    cord_density,
    points_in_ball,
    random_directions,
    ripple,
    sphere_lattice,
    tangents,
    unit,
    wandering_path,
)

# Thin walls are tiled with beads smaller than a pixel.
_TILE_RADIUS_MM = 0.05
_TILE_PITCH_MM = 0.1
_BLOOD_DENSITY = 0.02


def coarse(rng: Generator) -> Beads:
    """One dense mass, from a smooth pebble to lobulated popcorn, and up to three lesser ones."""
    size, lobulation = np.exp(rng.uniform(np.log(2.4), np.log(8))), rng.uniform(0.1, 1) ** 0.6
    lumps = [_lump(rng, np.zeros(3), size, lobulation)]
    for direction in random_directions(rng, rng.choice([0, 0, 0, 0, 1, 2, 3])):
        lumps.append(_lump(rng, direction * size * rng.uniform(0.7, 1.1), size * rng.uniform(0.3, 0.5), lobulation))
    return Beads.joined(lumps)


def rim(rng: Generator) -> Beads:
    """The wall of an oil cyst: an eggshell if it is large, and thick round a lucent centre if it is small."""
    radius = 0.9 * 5 ** (rng.random() ** 1.5)
    lattice = sphere_lattice(int(4 * np.pi * (radius / _TILE_PITCH_MM) ** 2))
    thickness = rng.uniform(0.07, 0.2) / radius**0.5
    depth = thickness * (np.arange(len(lattice)) * np.sqrt(2) % 1)
    wall = lattice * (radius * (1 + rng.uniform(0.02, 0.07) * ripple(rng, lattice, 2)) - depth)[:, None]
    long_axis = random_directions(rng)
    wall += np.outer(wall @ long_axis, long_axis) * rng.uniform(0, 0.5)
    plaques = 0.8 * ripple(rng, wall, 1.5 * radius) + 0.6 * ripple(rng, wall, 1)
    return _wall(wall, thickness * np.clip(1 + rng.uniform(0.2, 0.8) * plaques, 0.05, None))


def vascular(rng: Generator, length_factor: float = 1) -> tuple[Beads, Beads]:
    """Plaques in an artery's wall, which project as broken tram tracks, and the artery itself."""
    heading = unit(np.array([1, 0, 0]) + rng.normal(0, 0.35, 3))
    length, radius, run_on = rng.uniform(18, 30) * length_factor, rng.uniform(0.45, 0.95), 12
    artery = wandering_path(rng, heading, length + 2 * run_on, _TILE_PITCH_MM, rng.uniform(0.12, 0.35))
    spare = int(run_on / _TILE_PITCH_MM)
    course = artery[spare:-spare]
    forward = tangents(course)
    sideways = unit(np.cross(forward, np.cross(heading, [0, 0, 1])))
    turns = np.linspace(0, 2 * np.pi, int(2 * np.pi * radius / _TILE_PITCH_MM), endpoint=False)[:, None]
    rings = np.cos(turns) * sideways[:, None] + np.sin(turns) * np.cross(forward, sideways)[:, None]
    wall = course[:, None] + radius * (1 + 0.1 * ripple(rng, course, 5))[:, None, None] * rings
    # A plaque runs along the vessel, so the field is read with the wall's rings drawn apart.
    streaks = ripple(rng, course[:, None] + 3 * rings, 5)
    plaques = rng.uniform(0.2, 0.55) + 0.22 * ripple(rng, course, 7)[:, None] + 0.45 * streaks
    thickness = rng.uniform(0.04, 0.07) * np.clip(plaques + 0.45 * ripple(rng, wall, 0.8), 0, 1.4)
    sleeves = []
    for sleeve in np.array_split(np.arange(len(course)), rng.integers(3, 6)):
        calcified = sleeve[rng.integers(0, len(sleeve) // 3) :]
        sleeves.append(_wall(wall[calcified].reshape(-1, 3), thickness[calcified].ravel()))
    lumen = Beads.in_rows(artery[None, ::4], radius, cord_density(4 * _TILE_PITCH_MM, radius) * _BLOOD_DENSITY)
    return Beads.joined(sleeves), lumen


def suture(rng: Generator) -> Beads:
    """One to three calcified stitches along a scar: each a loop, a knot and two cut ends."""
    scar = unit(np.array([1, 0, 0]) + rng.normal(0, 0.4, 3))
    return Beads.joined([_stitch(rng, scar * 8 * index + rng.normal(0, 0.8, 3)) for index in range(rng.integers(1, 4))])


def _stitch(rng: Generator, knot: Array) -> Beads:
    # The loop faces between the two views, so that neither sees it edge on.
    normal = unit(np.array([0, 0.4, 0.9]) + rng.normal(0, 0.25, 3))
    forward = unit(np.cross(normal, random_directions(rng)))
    sideways = np.cross(normal, forward)
    turn = np.linspace(0, 2 * np.pi, 130)[:, None]
    rise = np.sin(turn / 2)
    loop = rng.uniform(3, 5) * rise * forward + rng.uniform(1, 1.7) * np.sin(turn) * rise * sideways
    twists = 0.42 * (np.cos(2 * turn) * sideways + np.sin(3 * turn) * forward + np.sin(2 * turn) * normal)
    ends = [
        wandering_path(rng, unit(side * sideways - forward), rng.uniform(2, 4.5), 0.08, 0.3)
        for side in rng.uniform(0.4, 1.3, 2) * [-1, 1]
    ]
    thread = knot + np.concatenate([loop, twists[::2], *ends])[None]
    radii = rng.uniform(0.18, 0.27) * np.clip(1 + 0.22 * ripple(rng, thread, 1.5), 0.3, None)
    return Beads.in_rows(thread, radii, 0.24)


def _lump(rng: Generator, centre: Array, size: float, lobulation: float) -> Beads:
    """Six lobes, with crumbs on them. With little `lobulation` they merge into one oval."""
    lobes = points_in_ball(rng, 6) * 0.42 * lobulation
    lobes += np.outer(np.linspace(-1, 1, 6), random_directions(rng)) * rng.uniform(0.08, 0.25)
    lobe_radii = (0.33 - 0.18 * lobulation) * (1 + 0.3 * lobulation * rng.uniform(-1, 1, 6))
    crumbs = lobes[:, None] + lobe_radii[:, None, None] * random_directions(rng, 6, 10)
    radii = np.concatenate([lobe_radii, rng.uniform(0.03, 0.11, 60) * lobulation])
    kernels = np.concatenate([lobes, crumbs.reshape(-1, 3)])
    return Beads.in_rows(centre + size * kernels[None], size * radii, 0.15 + 0.75 * lobulation)


def _wall(tiles: Array, thickness: Array) -> Beads:
    density = thickness * _TILE_PITCH_MM**2 / (4 / 3 * np.pi * _TILE_RADIUS_MM**3)
    return Beads.in_rows(tiles[None], _TILE_RADIUS_MM, density[None])
