"""What is photographed for training: a lesion in its tissue, from two directions, before any machine sees it."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.random import Generator
from train_speck_filter import log_uniform

from calcmap.core.arrays import Array
from calcmap.core.simulation.case_mix import LesionKind
from calcmap.core.simulation.deposits import Deposit, deposit
from calcmap.core.simulation.geometry import Beads, random_directions, unit
from calcmap.core.simulation.projection import Field
from calcmap.core.simulation.tissue import tissue_patch
from encoder.films import Film, in_texture_units, random_warp, sampled

NORMAL = "normal"
FACTS = ("count", "size", "variety of sizes", "length", "width")

_DUCTAL = {"grouped": 5.0, "linear": 2.0, "segmental": 2.0, "regional": 1.0}
_LOBULAR = {"grouped": 5.0, "linear": 0.5, "segmental": 1.2, "regional": 1.5, "diffuse": 1.0}
_ALONE = {"": 1.0}
# How often each morphology is drawn, and with which distributions. Those that are hard to tell apart come most.
_MIX: dict[str, tuple[float, dict[str, float]]] = {
    "amorphous": (3, _LOBULAR),
    "fine-pleomorphic": (4, _DUCTAL),
    "coarse-heterogeneous": (1.5, _DUCTAL),
    "fine-linear": (3, _DUCTAL),
    "punctate": (2.5, _LOBULAR),
    "round": (1.5, {"": 3, "grouped": 2, "regional": 1, "diffuse": 1}),
    "coarse": (1.3, _ALONE),
    "rim": (1.7, _ALONE),
    "vascular": (1.7, _ALONE),
    "skin": (0.5, {"": 1, "grouped": 4}),
    "suture": (0.4, _ALONE),
    "rod-like": (0.7, {"": 1.5, "linear": 1, "segmental": 1, "regional": 1, "diffuse": 1}),
    "layering": (0.6, {"grouped": 3, "regional": 1}),
}
_SMALL = ("amorphous", "fine-pleomorphic", "coarse-heterogeneous", "fine-linear", "punctate")
_GAINS = {"coarse": 0.7, "vascular": 1.6, "rim": 1.4, "amorphous": 1.2}
_SCALES = {"coarse": (0.5, 1.2), "rim": (0.5, 1.15), "vascular": (0.55, 1.3)}
MORPHOLOGIES = tuple(_MIX)
DISTRIBUTIONS = tuple(_LOBULAR)

_SLACK_MM = 4.5  # on each side, between the tightest box that a hand draws and the loosest
_CANVAS_SIDE = 300
_SATURATION_MM = 1.2


@dataclass(frozen=True, eq=False)
class View(Film):
    """One projection of a subject. Positions are (x, y), in samples."""

    slack: float  # samples between the tightest box and each edge


@dataclass(frozen=True, eq=False)
class Subject:
    """Only a simulated one has terms and facts."""

    views: tuple[View, View]
    terms: tuple[str, ...] = ()
    facts: Array = field(default_factory=lambda: np.full(len(FACTS), np.nan))


@dataclass(frozen=True, eq=False)
class Ground:
    """One breast's tissue, of which each view shows another part. With no film, it is simulated."""

    film: Film | None
    zoom: float
    density: str

    def cut(self, rng: Generator, size: Array, step_mm: float) -> Array:
        if self.film is None:
            sheet, angle = int(rng.integers(2)), rng.uniform(0, np.pi)
            tissue = tissue_patch(rng, sheet, (size[1], size[0]), step_mm / self.zoom, self.density, angle)
        else:
            # A film that is too small is enlarged, as mirroring it many times would make a pattern.
            zoom = max(self.zoom, 0.85 * float(size.mean() * step_mm / self.film.size_mm.mean()))
            stride = step_mm / zoom / self.film.step_mm
            whole = np.array(self.film.tissue.shape[::-1])
            room = np.maximum(whole - size * stride, 0.2 * whole) / 2
            tissue = sampled(
                self.film.tissue, stride * random_warp(rng, np.pi, 0.08), whole / 2 + rng.uniform(-room, room), size
            )
        return in_texture_units(tissue, step_mm)


def real_subject(rng: Generator, film: Film) -> Subject:
    """Two warped and overlapping parts of one real lesion stand in for its two views."""
    whole = np.array(film.tissue.shape[::-1])
    share = 1 if rng.random() < 0.6 else rng.uniform(0.45, 1)
    middle = whole / 2 + rng.uniform(-0.5, 0.5, 2) * whole * (1 - share)
    step_mm = film.step_mm * rng.lognormal(0, 0.15)

    def view(turn: float, stretch: float, shift: float) -> View:
        part = whole * share * rng.uniform(0.9, 1.1, 2)
        slack = min(_SLACK_MM / step_mm, 0.4 * part.min())
        size = np.rint(part + slack).astype(int)
        warp, at = random_warp(rng, turn, stretch), middle + rng.normal(0, shift, 2) * size
        centres = (film.centres - at) @ np.linalg.inv(warp).T + (size - 1) / 2
        calcium = sampled(film.calcium, warp, at, size, cv2.BORDER_CONSTANT)
        return View(sampled(film.tissue, warp, at, size), calcium, centres, step_mm, slack)

    return Subject((view(0.3, 0.06, 0.02), view(0.8, 0.15, 0.08)))


def normal_subject(rng: Generator, films: list[Film]) -> Subject:
    side_mm = log_uniform(rng, 3, 50)
    ground = _ground(rng, films, side_mm)

    def view() -> View:
        size, step_mm = _canvas(side_mm * rng.uniform(0.75, 1.25, 2))
        tissue = ground.cut(rng, size, step_mm)
        return View(tissue, np.zeros_like(tissue), np.zeros((0, 2)), step_mm, _SLACK_MM / step_mm)

    return Subject((view(), view()), (NORMAL,))


def simulated_subject(rng: Generator, films: list[Film]) -> Subject:
    """A lesion of the simulator, far more varied than those of the built-in library, from faint to bright."""
    kind, to_nipple = _kind(rng), unit(np.array([1, *rng.uniform(-0.55, 0.55, 2)]))
    if kind.morphology[0] == "vascular" or kind.distribution in ("regional", "segmental", "diffuse"):
        spread = log_uniform(rng, 0.65, 1.9)
    else:
        spread = log_uniform(rng, 0.45, 1.5)
    lesion = deposit(rng, kind, to_nipple, min(spread, 1.2) * log_uniform(rng, 0.25, 1.6), spread)
    scale = log_uniform(rng, *_SCALES.get(kind.morphology[0], (0.75, 1.25)))
    if kind.morphology == ("round",) and kind.distribution is None:
        scale *= log_uniform(rng, 1, 2.5)
    lesion = Deposit(_uneven(rng, _scaled(lesion.calcium, scale)), lesion.shadow and _scaled(lesion.shadow, scale))
    facts = _facts(lesion.calcium)
    length_mm = float(np.exp(facts[FACTS.index("length")]))
    # Some boxes are drawn round far more than the calcium that can be seen.
    margin_mm = 0.3 + rng.exponential(1 + 0.15 * length_mm) * (rng.random() < 0.5)
    ground = _ground(rng, films, length_mm + 2 * margin_mm)
    gain = log_uniform(rng, 16, 110) * _GAINS.get(kind.morphology[0], 1)
    strays = _strays(rng, length_mm / 2 + margin_mm + 2)
    squareness = rng.random()
    tilt, between = rng.normal(0, 0.15), np.pi / 2 if "layering" in kind.morphology else rng.uniform(0.6, 1.1)

    def view(angle: float) -> View:
        axes = np.array([[1, 0], [0, np.cos(angle)], [0, -np.sin(angle)]]) @ random_warp(rng, np.pi, 0.06)
        shadows, reach = lesion.calcium.centres @ axes, lesion.calcium.radii[:, None]
        low = (shadows - reach).min(axis=0) - margin_mm * rng.uniform(0.4, 1.6, 2)
        high = (shadows + reach).max(axis=0) + margin_mm * rng.uniform(0.4, 1.6, 2)
        widening = squareness * ((high - low).max() - (high - low)) / 2  # or a thin box would give the term away
        low, high = low - widening, high + widening
        size, step_mm = _canvas(high - low)
        detector = Field(axes, low - _SLACK_MM, step_mm, (size[1], size[0]), (0, 0, 0, 0))
        calcium = Beads.joined([lesion.calcium, strays]) if strays else lesion.calcium
        absorbed = _SATURATION_MM * -np.expm1(detector.thickness_mm(calcium) / -_SATURATION_MM)
        tissue = ground.cut(rng, size, step_mm) + gain * detector.shadow_mm(lesion)
        return View(tissue, gain * absorbed, detector.truth(calcium)[:, :2], step_mm, _SLACK_MM / step_mm)

    first, second = rng.permutation([tilt, tilt + between])
    return Subject((view(first), view(second)), (*kind.morphology, *_distribution(kind, length_mm)), facts)


def _drawn(rng: Generator, weights: dict[str, float]) -> str:
    return str(rng.choice(list(weights), p=np.array(list(weights.values())) / sum(weights.values())))


def _kind(rng: Generator) -> LesionKind:
    leading = _drawn(rng, {term: weight for term, (weight, _) in _MIX.items()})
    mixed = leading in _SMALL and rng.random() < 0.25
    others = (str(rng.choice([term for term in _SMALL if term != leading])),) if mixed else ()
    return LesionKind((leading, *others), _drawn(rng, _MIX[leading][1]) or None)


def _distribution(kind: LesionKind, length_mm: float) -> tuple[str, ...]:
    """The lexicon parts a group from a region at 2 cm, whichever was meant."""
    if kind.distribution in ("grouped", "regional"):
        return ("grouped" if length_mm <= 20 else "regional",)
    return (kind.distribution,) if kind.distribution else ()


def _scaled(beads: Beads, scale: float) -> Beads:
    return replace(beads, centres=beads.centres * scale, radii=beads.radii * scale)


def _uneven(rng: Generator, beads: Beads) -> Beads:
    """Real calcifications differ in density, so that a few stand out and many are lost in the tissue."""
    factors = rng.lognormal(0, rng.uniform(0.1, 0.5), beads.owner[-1] + 1)
    return replace(beads, density=beads.density * factors[beads.owner])


def _strays(rng: Generator, reach_mm: float) -> Beads | None:
    """A few benign dots that have nothing to do with the lesion, as a large box often holds."""
    if not (count := rng.poisson(reach_mm / 25)):
        return None
    centres = reach_mm * random_directions(rng, count, 1)
    return Beads.in_rows(centres, rng.lognormal(np.log(0.25), 0.5, (count, 1)), 0.8)


def _facts(calcium: Beads) -> Array:
    """Logarithms, in the order of FACTS."""
    sizes = np.log(calcium.calcifications()[1])
    centred = calcium.centres - calcium.centres.mean(axis=0)
    along_axes = centred @ np.linalg.eigh(centred.T @ centred)[1]
    *across, length = np.ptp(along_axes, axis=0) + 2 * calcium.radii.mean()
    return np.array([np.log(len(sizes)), sizes.mean(), 4 * sizes.std(), np.log(length), np.log(np.mean(across))])


def _canvas(box_mm: Array) -> tuple[Array, float]:
    size_mm = box_mm + 2 * _SLACK_MM
    step_mm = max(0.07, float(size_mm.max()) / _CANVAS_SIDE)
    return np.ceil(size_mm / step_mm).astype(int), step_mm


def _ground(rng: Generator, films: list[Film], side_mm: float) -> Ground:
    """Shrinking a film trades its grain for sharp fibres, as on digital."""
    zoom, density = log_uniform(rng, 0.55, 1.25), str(rng.choice(list("abcd")))
    if rng.random() < 0.08:
        return Ground(None, zoom**-0.5, density)
    sizes = np.array([film.step_mm * min(film.tissue.shape) for film in films])
    # A film much larger than the lesion was stored too coarsely, and a smaller one is mostly another lesion.
    fit = np.exp(-((np.log(sizes / (1.5 * (side_mm + 2 * _SLACK_MM))) / 0.7) ** 2)) * (sizes > 12)
    return Ground(films[rng.choice(len(films), p=fit / fit.sum())], zoom, density)
