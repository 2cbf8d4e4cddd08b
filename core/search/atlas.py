"""The guide map of a whole library by appearance alone, and what can be asked of it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Point
from calcmap.core.layout.landmarks import AtlasLayout, clearances, lay_out_all
from calcmap.core.lexicon import plain, spoken
from calcmap.core.library.index import Index
from calcmap.core.library.labels import Labels
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress, silent
from calcmap.core.search.findings import Findings
from calcmap.core.search.wording import outcome_text

UNKNOWN, OTHER = "not recorded", "other"
GROUPINGS: dict[str, Callable[[Labels], str]] = {
    "pathology": lambda labels: outcome_text(labels.pathology),
    "morphology": lambda labels: spoken(labels.morphology[0]) if labels.morphology else UNKNOWN,
    "distribution": lambda labels: spoken(labels.distribution[0]) if labels.distribution else UNKNOWN,
    "assessment": lambda labels: f"BI-RADS {labels.assessment[0]}" if labels.assessment else UNKNOWN,
    "density": lambda labels: f"density {labels.density}" if labels.density else UNKNOWN,
}
_MOST_GROUPS, _MOST_REGIONS, _PREVAILS_FROM = 14, 10, 0.35


@dataclass(frozen=True, eq=False)
class Grouping:
    names: list[str]
    of_case: Array  # (n_cases,): places in `names`


@dataclass(frozen=True, eq=False)
class Atlas:
    index: Index
    plane: AtlasLayout
    clearances: Array  # (n_cases,): how wide each case's thumbnail can be
    regions: tuple[tuple[Point, str], ...]

    @classmethod
    def of(cls, snapshot: Snapshot, progress: Progress = silent) -> Self:
        if not len(snapshot.index):
            raise CalcMapError("The library is empty.")
        plane = lay_out_all(snapshot.models.appearance(snapshot.index.examples.features), progress)
        return cls(snapshot.index, plane, clearances(plane.places), _regions(snapshot.index, plane.places))

    def grouped(self, by: str) -> Grouping:
        of_set = [GROUPINGS[by](labels) for labels in self.index.label_sets]
        common = {name for name, _ in Counter(of_set).most_common(_MOST_GROUPS)}
        names, numbers = np.unique([name if name in common else OTHER for name in of_set], return_inverse=True)
        return Grouping(names.tolist(), numbers[self.index.label_set_of])

    def matching(self, text: str) -> Array:
        """The rows of the cases with that text in a term or in their id."""
        words, fragment = f" {plain(text)}", text.strip().casefold()
        by_term = self.index.where(
            lambda labels: any(words in f" {plain(term)}" for term in labels.terms if words.strip())
        )
        return np.flatnonzero(by_term | [fragment in case_id.casefold() for case_id in self.index.case_ids])

    def inside(self, polygon: Array) -> Array:
        from skimage.measure import points_in_poly  # slow to import

        return np.flatnonzero(points_in_poly(self.plane.places, polygon))

    def place_of(self, findings: Findings) -> Point | None:
        """Amid its ten nearest."""
        rows = self.index.rows_of(neighbour.case.id for neighbour in findings.neighbours[:10])
        if not len(rows):
            return None
        x, y = np.average(self.plane.places[rows], axis=0, weights=1 / np.arange(2, len(rows) + 2))
        return float(x), float(y)


def patches(places: Array, most: int) -> tuple[Array, Array]:
    """The k-means centres, and the number of each place’s. Importing scikit-learn would take longer than the atlas."""
    from scipy.cluster.vq import kmeans2  # slow to import

    count = min(most, len(np.unique(places, axis=0)))
    centres, patch_of = kmeans2(places, count, iter=30, minit="++", seed=0)
    return centres, patch_of


def _regions(index: Index, places: Array) -> tuple[tuple[Point, str], ...]:
    """Patches of the plane, each named by the morphology and distribution that prevail in it."""
    rows = np.arange(0, len(places), max(1, len(places) // 5000))
    count = min(_MOST_REGIONS, len(rows) // 15)
    if not count:
        return ()
    region_of, named = patches(places[rows], count)[1], dict[str, Point]()
    for region in np.argsort(-np.bincount(region_of)):
        own = rows[region_of == region]
        members, prevailing = [index.labels_at(row) for row in own], []
        for terms in (
            Counter(t for m in members for t in m.morphology),
            Counter(t for m in members for t in m.distribution),
        ):
            prevailing += [term for term, cases in terms.most_common(1) if cases >= _PREVAILS_FROM * len(members)]
        if prevailing:
            # Among the cases that have the term, which need not lie at the patch's middle.
            x, y = np.median(places[own[[prevailing[0] in member.terms for member in members]]], axis=0).tolist()
            named.setdefault(", ".join(map(spoken, prevailing)), (x, y))
    return tuple((centre, name) for name, centre in named.items())
