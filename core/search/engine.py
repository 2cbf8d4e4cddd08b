"""The one search function."""

from collections.abc import Hashable

import numpy as np

from calcmap.core.annotation import TERM_MODELS
from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.comparison import compare
from calcmap.core.imaging.geometry import Point
from calcmap.core.layout.neighbourhood import Neighbourhood, lay_out
from calcmap.core.library.library import Library
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress, silent
from calcmap.core.search.findings import GALLERY_CASES, GALLERY_KINDS, Findings, Neighbour
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.pathology import count_malignant, why_no_figure
from calcmap.core.search.query import MOST_NEIGHBOURS, Options, Query
from calcmap.core.search.ranking import Ranking, rank
from calcmap.core.search.terms import suggest_terms
from calcmap.core.similarity.protocol import similarity_of


def search(
    query: Query,
    library: Library,
    options: Options | None = None,
    previous: Findings | None = None,
    progress: Progress = silent,
    draw_map: bool = True,
    wait_for_training: bool = True,
) -> Findings:
    """Similar lesions of other patients, the terms that fit, and what those patients turned out to have.

    The map keeps the lie of the `previous` one. Without `draw_map`, every neighbour is left at the origin.
    Without `wait_for_training`, the last models answer for a library that has changed since they were trained.
    """
    library.upgrade(progress)
    options, snapshot = options or Options(), library.snapshot()
    index, encoder = snapshot.index, snapshot.index.examples.features.encoder
    if not len(index):
        raise CalcMapError(f"{library.folder}: the library is empty; import some cases first")
    if query.features.encoder.id != encoder.id:
        raise CalcMapError(f"{library.folder}: the library uses another encoder; make the query with `library.encoder`")
    held_out = HeldOut.of(query, snapshot, wait_for_training)
    if held_out.own.all():
        raise CalcMapError(
            f"{library.folder}: the library holds only this patient, and a query never retrieves its own"
        )
    if draw_map and min(options.top, len(index)) > 5 * MOST_NEIGHBOURS:
        raise CalcMapError(f"a map holds at most {5 * MOST_NEIGHBOURS:,} neighbours")

    plain = rank(query, held_out, options.unrefined(), progress)
    shown = rank(query, held_out, options) if options.refined else plain
    nearest = shown.nearest(options.top, index.examples.lesions)
    rows = nearest.rows
    layout, further = _off_the_map(len(rows)), rows[:0]
    if draw_map:
        before: dict[Hashable, Point] = {n.lesion: n.place for n in previous.neighbours} if previous else {}
        layout = lay_out(nearest.offsets, index.examples.lesions[rows].tolist(), before)
        further = _further(shown, snapshot, rows)

    census = index.patients_with(without=held_out.own)
    terms = suggest_terms(query, held_out, options, census, progress) if query.holds_a_cluster else ()
    no_figure = why_no_figure(query, held_out, census)
    # Refining chooses other cases, and makes none of them more like the query than it is.
    distances = plain.distances_of(rows) if options.refined else np.linalg.norm(nearest.offsets, axis=1)
    return Findings(
        neighbours=_neighbours(query, snapshot, rows, distances, layout),
        terms=terms,
        malignancy=None if no_figure else count_malignant(query, held_out, plain, terms),
        no_malignancy_because=no_figure,
        measure=held_out.measure_name(options),
        measure_title=plain.measure.title,
        measure_training=plain.measure.training,
        term_model_title=TERM_MODELS[options.term_model].title,
        stress=layout.stress,
        simulated=snapshot.simulated,
        own_patient_left_out=bool(held_out.own.any()),
        encoder=encoder.title,
        holds_a_cluster=query.holds_a_cluster,
        fold_left_out=held_out.by_fold,
        further=_neighbours(query, snapshot, further, plain.distances_of(further), _off_the_map(len(further)))
        if len(further)
        else (),
    )


def _off_the_map(count: int) -> Neighbourhood:
    return Neighbourhood(np.zeros((count, 2)), 0, np.zeros((count, 0)))


def _further(ranking: Ranking, snapshot: Snapshot, rows: Array) -> Array:
    """The rows of the nearest lesions of each kind of which `rows` hold too few for the gallery."""
    index, found = snapshot.index, [rows[:0]]
    lesions = index.examples.lesions
    for outcomes in GALLERY_KINDS.values():
        if (lacking := GALLERY_CASES - sum(index.labels_at(row).pathology in outcomes for row in rows)) > 0:
            of_kind = index.where(lambda labels, outcomes=outcomes: labels.pathology in outcomes)  # type: ignore[misc]
            allowed = of_kind & ~np.isin(lesions, lesions[rows]) & np.isfinite(ranking.squares)
            found += [ranking.nearest(lacking, lesions, allowed).rows] if allowed.any() else []
    return np.concatenate(found)


def _neighbours(
    query: Query, snapshot: Snapshot, rows: Array, distances: Array, layout: Neighbourhood
) -> tuple[Neighbour, ...]:
    examples, scaler = snapshot.index.examples, snapshot.models.worded_scaler
    cases = snapshot.source.cases(examples.ids[rows])
    present = np.isin(examples.ids[rows], [case.id for case in cases])  # another window may have deleted one just now
    rows, views = rows[present], np.flatnonzero(np.isin(examples.lesions, examples.lesions[rows]))
    comparisons = compare(query.views[0].features, examples.features[rows], scaler)
    places, positions = layout.places[present], layout.positions[present].round(4).tolist()
    return tuple(
        Neighbour(
            case=case,
            similarity=float(similarity),
            place=(float(x), float(y)),
            lesion=int(examples.lesions[row]),
            other_views=tuple(
                examples.ids[views[(examples.lesions[views] == examples.lesions[row]) & (views != row)]].tolist()
            ),
            comparison=comparison,
            position=tuple(position),
        )
        for case, row, similarity, (x, y), position, comparison in zip(
            cases, rows, similarity_of(distances[present]), places, positions, comparisons, strict=True
        )
    )
