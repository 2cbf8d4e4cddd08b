"""Which way up an image is shown, and which images are shown together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.mammogram import Frame, Mammogram
from calcmap.core.lexicon import Acquisition

_VIEW_ORDER = ("CC", "MLO", "ML", "LM")


@dataclass(frozen=True)
class Turn:
    """From stored pixels to the screen: first the transposition, then the flips."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @property
    def matrix(self) -> Array:
        flips = np.diag([-1.0 if self.flip_x else 1.0, -1.0 if self.flip_y else 1.0])
        return flips[:, ::-1] if self.transpose else flips


def turn_for(image: Mammogram, frame: Frame) -> Turn:
    """A right breast has its chest wall at the right edge; the head, or the lateral side, is at the top."""
    if image.side is None or image.origin:
        return Turn()
    if image.orientation is None:
        wall = chest_wall_side(frame)
        return Turn(flip_x=wall is not None and wall != image.side)
    across, down = image.orientation
    if transpose := down[:1] in ("A", "P"):
        across, down = down, across
    lateral, away_from_wall = ("R", "A") if image.side == "R" else ("L", "P")
    upside_down = "H" in down or ("F" not in down and lateral in down)
    return Turn(transpose, flip_x=across[:1] == away_from_wall, flip_y=upside_down)


def chest_wall_side(frame: Frame) -> str | None:
    """The stored edge, "L" or "R", that the breast lies against; None for a crop with no air in it."""
    rows, columns = frame.pixels.shape
    step = max(1, columns // 128)
    levels = frame.grey.analysis_table[frame.pixels[rows // 4 : rows - rows // 4 : step, ::step]]
    shown = np.minimum(levels, np.percentile(levels, 99)).astype(float)
    shown = np.maximum(shown - np.percentile(shown, 5), 0)
    third = max(1, shown.shape[1] // 3)
    left, right = shown[:, :third].mean(), shown[:, -third:].mean()
    return "L" if left > 2 * right else "R" if right > 2 * left else None


@dataclass(frozen=True)
class Examination:
    """One patient's images of one day, in reading order."""

    patient: tuple[str, str]
    day: date | None
    images: tuple[Mammogram, ...]


def group_studies(images: Iterable[Mammogram]) -> list[Examination]:
    """Group by patient, newest study first. Work-up views often have their own UID, so the day decides."""
    groups: dict[tuple[tuple[str, str], date | None, str], list[Mammogram]] = {}
    for image in images:
        visit = image.visit
        groups.setdefault((visit.patient, visit.day, "" if visit.day else visit.study_uid), []).append(image)
    studies = [
        Examination(who, day, tuple(sorted(found, key=_reading_order))) for (who, day, _), found in groups.items()
    ]
    patients = list(dict.fromkeys(study.patient for study in studies))
    return sorted(studies, key=lambda s: (patients.index(s.patient), -(s.day or date.min).toordinal()))


def why_not_pooled(images: Sequence[Mammogram]) -> str:
    """Why clusters on these images, one on each, cannot be views of one lesion. Empty where they can.

    They must be different views of one breast in one examination. A file that says nothing contradicts no other.
    """
    visits = [image.visit for image in images]
    if any(map(_differ, zip(*(visit.patient for visit in visits), strict=True))):
        return "the images are of different patients"
    dated = all(visit.day for visit in visits)
    if _differ(visit.day for visit in visits) or (not dated and _differ(visit.study_uid for visit in visits)):
        return "the images are from different examinations"
    if _differ(image.side for image in images):
        return "the images are of different breasts"
    if len({image.frames for image in images}) < len(images):
        return "two of the clusters are on the same image"
    # A repeat, or the raw and the processed form of one exposure, would count one view twice.
    views = [image.label for image in images if image.view]
    if len(set(views)) < len(views):
        return "two of the images show the same view"
    return ""


def _differ(facts: Iterable[object]) -> bool:
    return len(set(filter(None, facts))) > 1


def _reading_order(image: Mammogram) -> tuple[bool, bool, int, bool]:
    routine = not image.modifiers and image.acquisition in (None, Acquisition.DIGITAL, Acquisition.FILM)
    view = _VIEW_ORDER.index(image.view) if image.view in _VIEW_ORDER else len(_VIEW_ORDER)
    return image.for_processing, not routine, view, image.side != "R"


def hang(study: Examination, count: int, around: Mammogram | None = None) -> list[Mammogram]:
    """Up to `count` images from left to right, each right breast beside its left, chest walls together."""
    first = around or study.images[0]
    chosen = [first]
    while len(chosen) < min(count, len(study.images)):
        rest = [image for image in study.images if image not in chosen]
        partners = [image for image in rest if len(chosen) % 2 and _are_pair(image, chosen[-1])]
        fresh = [image for image in rest if all(_place(image) != _place(other) for other in chosen)]
        chosen.append((partners or fresh or rest)[0])
    return sorted(chosen, key=_reading_order)


def _place(image: Mammogram) -> tuple[str | None, str | None]:
    return image.side, image.view


def _are_pair(a: Mammogram, b: Mammogram) -> bool:
    return a.side != b.side and (a.view, a.acquisition) == (b.view, b.acquisition)


def prior_of(image: Mammogram, studies: Sequence[Examination]) -> Mammogram | None:
    """The same side and view in the same patient's latest earlier study."""
    own = next(study for study in studies if image in study.images)
    earlier = (
        s for s in studies if any(own.patient) and s.patient == own.patient and s.day and own.day and s.day < own.day
    )
    return next((prior for s in earlier for prior in s.images if _place(prior) == _place(image)), None)
