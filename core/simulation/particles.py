"""The shapes of calcifications that come in numbers: one at each site."""

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.simulation.geometry import (
    Beads,
    cord_density,
    random_directions,
    ripple,
    sphere_lattice,
    unit,
)
from calcmap.core.simulation.placement import Sites


def punctate(rng: Generator, sites: Sites) -> Beads:
    """Sharp, even dots under 0.5 mm."""
    return _spheres(rng, sites, rng.uniform(0.3, 0.4), (0.24, 0.48))


def round_(rng: Generator, sites: Sites) -> Beads:
    """Smooth casts of acini, from 0.5 mm."""
    return _spheres(rng, sites, rng.uniform(0.6, 0.85), (0.5, 1.3))


def amorphous(rng: Generator, sites: Sites) -> Beads:
    """Uneven puffs of powder, too small and faint to show a shape."""
    count = len(sites)
    sizes = rng.uniform(0.2, 0.44, (count, 1))
    # The powder thins outwards, so a puff has no edge.
    reach = 0.62 * sizes * rng.random((count, 24)) ** 0.5
    grains = random_directions(rng, count, 24) * reach[..., None] * rng.uniform(0.55, 1.25, (count, 1, 3))
    density = rng.uniform(0.7, 0.95) * np.clip(rng.lognormal(-0.25, 0.3, (count, 1)), 0.3, 1.15)
    return Beads.in_rows(sites.positions[:, None] + grains, 0.03 + 0.062 * sizes, density)


def fine_pleomorphic(rng: Generator, sites: Sites) -> Beads:
    """Angular fragments of unlike size, shape and density, mostly under 0.5 mm."""
    sizes = np.clip(rng.uniform(0.36, 0.45) * rng.lognormal(0, 0.36, len(sites)), 0.22, 0.8)
    return _fragments(rng, sites, sizes, rng.uniform(0.4, 1.05, (len(sites), 1)))


def coarse_heterogeneous(rng: Generator, sites: Sites) -> Beads:
    """Irregular, conspicuous fragments, mostly 0.5 to 1 mm, that tend to coalesce."""
    sizes = np.clip(rng.uniform(0.8, 1.05) * rng.lognormal(0, 0.28, len(sites)), 0.6, 1.6)
    return _fragments(rng, sites, sizes, rng.uniform(0.55, 0.9, (len(sites), 1)))


def fine_linear(rng: Generator, sites: Sites) -> Beads:
    """Thin, ragged, broken casts of a duct, some of which fork."""
    count, stem_beads, twig_beads = len(sites), 22, 10
    lengths = np.clip(rng.uniform(1.0, 1.5) * rng.lognormal(0, 0.45, (count, 1)), 0.5, 3.0)
    steps = lengths / stem_beads
    headings = unit(sites.directions + rng.normal(0, 0.15, (count, 3)))
    stems = _crooked_lines(rng, headings, steps, stem_beads)
    stems -= stems.mean(axis=1, keepdims=True)
    aside = unit(np.cross(headings, random_directions(rng, count)))
    forks = rng.random((count, 1)) < 0.35
    twigs = stems[:, [stem_beads // 2]] + _crooked_lines(rng, unit(headings + aside), steps, twig_beads)
    centres = sites.positions[:, None] + np.concatenate([stems, twigs], axis=1)
    radii = rng.uniform(0.085, 0.135, (count, 1)) * np.clip(1 + 0.36 * ripple(rng, centres, 0.7), 0.3, 1.6)
    density = cord_density(steps, radii) * rng.uniform(0.55, 1.1, (count, 1))
    density[:, stem_beads:] *= forks
    centres[:, stem_beads:] = np.where(forks[..., None], centres[:, stem_beads:], sites.positions[:, None])
    return Beads.in_rows(centres, radii, density)


def rod_like(rng: Generator, sites: Sites) -> Beads:
    """Smooth, solid, cigar-shaped casts of ectatic ducts, 0.5 mm wide or more."""
    count, beads = len(sites), 48
    along = np.linspace(-0.5, 0.5, beads)
    lengths = rng.uniform(2.5, 7, (count, 1))
    bow = rng.normal(0, 0.09, (count, 1, 3)) * (along**2)[:, None]
    offsets = lengths[..., None] * (sites.directions[:, None] * along[:, None] + bow)
    radii = rng.uniform(0.26, 0.42, (count, 1)) * (1 - 0.45 * (2 * along) ** 4)
    radii *= 1 + 0.07 * ripple(rng, offsets, 2)
    return Beads.in_rows(sites.positions[:, None] + offsets, radii, cord_density(lengths / beads, radii))


def layering(rng: Generator, sites: Sites) -> Beads:
    """Milk of calcium: a pool in the floor of a small cyst, thin from above and deep from the side."""
    count, beads = len(sites), 260
    index = np.arange(beads)
    out = np.sqrt((index + 0.5) / beads)
    turn = index * np.pi * (3 - np.sqrt(5))
    # The floor is a bowl and the surface a shallow meniscus; the pool is deepest in the middle.
    depth = 1 - out**2
    height = 0.25 * out**2 - 0.5 * depth * (index * np.sqrt(2) % 1)
    pool = np.column_stack([out * np.cos(turn), out * np.sin(turn), height])
    widths = rng.uniform(0.45, 0.95, (count, 1))
    density = 5.2 * widths**2 * depth * rng.uniform(0.6, 1.1, (count, 1))
    return Beads.in_rows(sites.positions[:, None] + widths[..., None] * pool, 0.05, density)


def skin(rng: Generator, sites: Sites) -> Beads:
    """Small, slightly polygonal shells with lucent centres, in sebaceous glands."""
    count = len(sites)
    lattice = sphere_lattice(420)
    radii = rng.uniform(0.36, 0.75, (count, 1))
    shells = sites.positions[:, None] + radii[..., None] * lattice
    bulge = 1 + 0.07 * ripple(rng, shells, 1.3)
    centres = sites.positions[:, None] + (radii * bulge)[..., None] * lattice
    density = 5.5 * radii**2 * np.clip(1 + 0.4 * ripple(rng, shells, 1.2), 0.2, None)
    return Beads.in_rows(centres, 0.05, density)


def _spheres(rng: Generator, sites: Sites, typical: float, limits: tuple[float, float]) -> Beads:
    diameters = np.clip(typical * rng.lognormal(0, 0.17, (len(sites), 1)), *limits)
    return Beads.in_rows(sites.positions[:, None], diameters / 2, rng.uniform(0.85, 1.1, diameters.shape))


def _fragments(rng: Generator, sites: Sites, sizes: Array, density: Array) -> Beads:
    """Three tapering arms of chance length and direction make commas, wedges and crumbs."""
    count = len(sites)
    arms = random_directions(rng, count, 3) * rng.uniform(0.35, 1, (count, 3, 1))
    arms[:, 1] = unit(arms[:, 1] - unit(arms[:, 0]))
    along = np.array([0.15, 0.45, 0.72, 1.0])
    offsets = (arms[:, :, None] * along[:, None]).reshape(count, -1, 3) * 0.56
    radii = np.tile(0.21 - 0.075 * along, 3) * rng.uniform(0.8, 1.15, offsets.shape[:2])
    centres = sites.positions[:, None] + sizes[:, None, None] * offsets
    # Small fragments need to be denser to be seen at all, and only those that are seen get described.
    return Beads.in_rows(centres, sizes[:, None] * radii, density * (0.55 / sizes[:, None]) ** 0.5)


def _crooked_lines(rng: Generator, headings: Array, steps: Array, beads: int) -> Array:
    kinks = np.cumsum(rng.normal(0, 0.13, (len(headings), beads, 3)), axis=1)
    return np.cumsum(unit(headings[:, None] + kinks) * steps[..., None], axis=1)
