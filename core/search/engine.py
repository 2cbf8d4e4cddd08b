"""The one search function."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from calcmap.core.annotation import TERM_MODELS
from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.comparison import compare
from calcmap.core.imaging.geometry import Point
from calcmap.core.layout.neighbourhood import Neighbourhood, lay_out
from calcmap.core.learning.examples import ENOUGH_PATIENTS
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent
from calcmap.core.search.findings import Findings, Malignancy, Neighbour, SuggestedTerm
from calcmap.core.search.pathology import count_malignant
from calcmap.core.search.query import MOST_NEIGHBOURS, Options, Query
from calcmap.core.search.ranking import HeldOut, rank
from calcmap.core.similarity.protocol import similarity_of


def search(
    query: Query,
    library: Library,
    options: Options | None = None,
    previous: Findings | None = None,
    progress: Progress = silent,
    draw_map: bool = True,
) -> Findings:
    """Similar lesions of other patients, the terms that fit, and what those patients turned out to have.

    The map keeps the lie of the `previous` one. Without `draw_map`, every neighbour is left at the origin.
    """
    options, snapshot = options or Options(), library.snapshot()
    index = snapshot.index
    if not len(index):
        raise CalcMapError(f"{library.folder}: the library is empty; import some cases first")
    if index.uses_encoder and not query.encoded:
        raise CalcMapError("the query was made before the image encoder was on this machine; make it again")
    held_out = HeldOut.of(query, library, snapshot)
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
    layout = Neighbourhood(np.zeros((len(rows), 2)), 0)
    if draw_map:
        before: dict[Hashable, Point] = {n.lesion: n.place for n in previous.neighbours} if previous else {}
        layout = lay_out(nearest.offsets, index.examples.lesions[rows].tolist(), before)

    census = index.patients_with(without=held_out.own)
    terms = _suggest_terms(query, held_out, options, census, progress)
    malignancy = count_malignant(query, held_out, plain, census, terms)
    return Findings(
        neighbours=_neighbours(query, library, held_out, rows, np.linalg.norm(nearest.offsets, axis=1), layout.places),
        terms=terms,
        malignancy=malignancy if isinstance(malignancy, Malignancy) else None,
        no_malignancy_because=malignancy if isinstance(malignancy, str) else "",
        measure=held_out.measure_name(options),
        measure_title=plain.measure.title,
        measure_training=plain.measure.training,
        term_model_title=TERM_MODELS[options.term_model].title,
        stress=layout.stress,
        simulated=snapshot.simulated,
        own_patient_left_out=bool(held_out.own.any()),
        encoder=snapshot.encoder,
    )


def _suggest_terms(
    query: Query, held_out: HeldOut, options: Options, census: Counter[object], progress: Progress
) -> tuple[SuggestedTerm, ...]:
    """Every term of the other patients, best first, and those with too few examples last."""
    snapshot = held_out.snapshot
    model = snapshot.models.get(TERM_MODELS[options.term_model], held_out.fold, progress)
    scores = dict(
        zip(
            model.vocabulary,
            np.mean([model.predict(view) for view in query.views], axis=0).tolist(),
            strict=True,
        )
    )
    terms = [
        SuggestedTerm(term, axis, scores.get(term, 0.0), census[term] < ENOUGH_PATIENTS or term not in scores)
        for term, axis in snapshot.index.axes.items()
        if census[term]
    ]
    return tuple(sorted(terms, key=lambda term: (term.too_few_examples, -term.score, term.term)))


def _neighbours(
    query: Query, library: Library, held_out: HeldOut, rows: Array, distances: Array, places: Array
) -> tuple[Neighbour, ...]:
    examples, scaler = held_out.snapshot.index.examples, held_out.snapshot.models.worded_scaler
    cases = {case.id: case for case in library.cases(examples.ids[rows])}
    views = np.flatnonzero(np.isin(examples.lesions, examples.lesions[rows]))
    comparisons = compare(query.features[0], examples.features[rows], scaler)
    return tuple(
        Neighbour(
            case=cases[examples.ids[row]],
            similarity=float(similarity),
            place=(float(x), float(y)),
            lesion=int(examples.lesions[row]),
            other_views=tuple(
                examples.ids[views[(examples.lesions[views] == examples.lesions[row]) & (views != row)]].tolist()
            ),
            comparison=comparison,
        )
        for row, similarity, (x, y), comparison in zip(rows, similarity_of(distances), places, comparisons, strict=True)
        if examples.ids[row] in cases  # another window may have deleted it just now
    )
