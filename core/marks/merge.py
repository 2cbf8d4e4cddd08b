"""Two sets of changes to the same marks, brought together. `base` is what both started from."""

from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from typing import TypeVar

from calcmap.core.marks.model import Cluster, Marks

Clusters = tuple[Cluster, ...]
Value = TypeVar("Value")
Item = TypeVar("Item", bound=Hashable)

# Linking changes a cluster's lesion and redrawing changes its region, so neither alone tells which it was.
_SIGNS_OF_SAMENESS: tuple[Callable[[Cluster, Cluster], bool], ...] = (
    lambda a, b: (a.region, a.lesion) == (b.region, b.lesion),
    lambda a, b: a.region == b.region,
    lambda a, b: a.lesion == b.lesion != "",
    lambda a, b: a.region.box.overlap(b.region.box) > 0.5,
)


def merge_marks(base: Marks, ours: Marks, theirs: Marks) -> Marks:
    facts = {
        field.name: _changed(*(getattr(marks, field.name) for marks in (base, ours, theirs))) for field in fields(Marks)
    }
    return replace(Marks(**facts), clusters=merge_clusters(base.clusters, ours.clusters, theirs.clusters))


def merge_clusters(base: Clusters, ours: Clusters, theirs: Clusters) -> Clusters:
    """Where both changed the same thing, ours stands. A cluster that one deleted and the other edited stays."""
    if base in (ours, theirs):
        return _changed(base, ours, theirs)
    in_ours, in_theirs = counterparts(base, ours), counterparts(base, theirs)
    merged: dict[int, Cluster | None] = dict(enumerate(ours))
    rescued = []
    for number, old in enumerate(base):
        other = theirs[in_theirs[number]] if number in in_theirs else None
        if (place := in_ours.get(number)) is None:
            rescued += [other] if other and other != old else []
        elif other:
            merged[place] = _merge_cluster(old, ours[place], other)
        elif ours[place] == old:
            merged[place] = None
    kept = (*filter(None, merged.values()), *rescued)
    added = (new for place, new in enumerate(theirs) if place not in in_theirs.values() and new not in kept)
    return (*kept, *added)


def counterparts(before: Clusters, after: Clusters) -> dict[int, int]:
    """From the place of each cluster that is still there, to its place in `after`."""
    places: dict[int, int] = {}
    free = dict(enumerate(after))
    for is_same in _SIGNS_OF_SAMENESS:
        for number, old in enumerate(before):
            if number not in places:
                found = (place for place, new in free.items() if new.frame == old.frame and is_same(old, new))
                if (place := next(found, None)) is not None:
                    places[number] = place
                    del free[place]
    return places


def follow(chosen: int, before: Clusters, after: Clusters) -> int:
    """The place in `after` of the chosen cluster or, if that is gone, of the last one."""
    return chosen if before == after else counterparts(before, after).get(chosen, len(after) - 1)


def _merge_cluster(base: Cluster, ours: Cluster, theirs: Cluster) -> Cluster:
    outlined = _changed(*(replace(cluster, terms=(), lesion="") for cluster in (base, ours, theirs)))
    # Calcifications from two different detections cannot be mixed, but clicks on one detection can.
    if len({(cluster.region, cluster.sensitivity) for cluster in (base, ours, theirs)}) == 1:
        outlined = replace(
            outlined,
            calcifications=_merge_items(base.calcifications, ours.calcifications, theirs.calcifications),
            rejected=_merge_items(base.rejected, ours.rejected, theirs.rejected),
        )
    terms = {term.term: term for term in _merge_items(base.terms, ours.terms, theirs.terms)}
    return replace(outlined, terms=tuple(terms.values()), lesion=_changed(base.lesion, ours.lesion, theirs.lesion))


def _merge_items(base: tuple[Item, ...], ours: tuple[Item, ...], theirs: tuple[Item, ...]) -> tuple[Item, ...]:
    if base in (ours, theirs):
        return _changed(base, ours, theirs)
    removed = set(base) - (set(ours) & set(theirs))
    return tuple(item for item in dict.fromkeys(ours + theirs) if item not in removed)


def _changed(base: Value, ours: Value, theirs: Value) -> Value:
    return theirs if ours == base else ours
