from dataclasses import replace

import numpy as np
import pytest

from calcmap.core.annotation import TERM_MODELS
from calcmap.core.api import (
    Acquisition,
    Box,
    CalcMapError,
    Filters,
    Library,
    Options,
    Query,
    import_table,
    mark_region,
    open_image,
    search,
)
from calcmap.core.features.description import Description
from calcmap.core.lexicon import Pathology
from calcmap.core.library.builtin import fill_with_simulated
from calcmap.core.library.exchange import export_library, unpack_library
from calcmap.core.library.labels import Labels
from calcmap.core.library.table import CasesTable, marked_row
from calcmap.core.marks.model import AcceptedTerm
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.wording import report_sentence
from support.cases import rows_from_anywhere, write_rows
from support.images import image_of, save_dicom, speckled

IMAGE = image_of(speckled())
CLUSTER = mark_region(IMAGE, Box(200, 200, 370, 380))
QUERY = Query.of([(IMAGE, CLUSTER)], acquisition=Acquisition.DIGITAL)


def marked(cases_table, number):
    return marked_row(CasesTable.read(cases_table).rows[number], cases_table.parent)


def ids(findings):
    return [neighbour.case.case_id for neighbour in findings.neighbours]


def test_a_copy_under_another_patient_is_retrieved_first(site, cases_table):
    first = search(Query.of([marked(cases_table, 20)], patient_id="someone else"), site).neighbours[0]
    assert (first.case.id, first.similarity, first.other_views) == (21, pytest.approx(10, abs=1e-4), (22,))


def test_the_own_patient_is_known_by_id_by_header_and_by_pixels(site, cases_table, tmp_path):
    image, cluster = marked(cases_table, 20)
    altered = image.frame().pixels + 1
    in_header = open_image(save_dicom(tmp_path / "a", altered, PatientID="HOSPITAL-number-10 "), image.spacing)
    for query in (
        Query.of([(image, cluster)]),
        Query.of([(in_header, cluster)]),
        Query.of([(image_of(altered), cluster)], "hospital-number-10"),
    ):
        findings = search(query, site, Options(top=200))
        assert findings.own_patient_left_out and len(findings.neighbours) == 71
        assert not [name for name in ids(findings) if name.startswith("010")]


@pytest.mark.parametrize(
    ("measure", "term_model"), list(zip(["learned", "svr", "dann", "ncut"], TERM_MODELS, strict=True))
)
def test_a_cases_own_labels_never_reach_its_findings(site, measure, term_model):
    options = Options(measure=measure, term_model=term_model)
    before = search(Query.of_row(site.snapshot(), 6), site, options).to_json()
    for case in (7, 8):
        site.relabel(
            case,
            Labels(Pathology.HIGH_RISK, acquisition=Acquisition.DIGITAL, morphology=("unheard-of",), assessment="5"),
        )
    assert search(Query.of_row(site.snapshot(), 6), site, options).to_json() == before


def test_the_count_takes_each_patient_once_and_skips_unknown_outcomes(cases_table, tmp_path):
    rows = rows_from_anywhere(cases_table)[:48]
    outcomes = 2 * ["malignant"] + 3 * ["benign without callback"] + 5 * ["benign"] + 2 * [""]
    for number, row in enumerate(rows):
        row |= {"patient_id": f"p{number // 4}", "pathology": outcomes[number // 4]}
    import_table(write_rows(tmp_path / "cases.csv", rows), tmp_path / "library")
    findings = search(Query.of([marked(cases_table, 0)], "new", Acquisition.DIGITAL), Library(tmp_path / "library"))
    count = findings.malignancy
    assert (
        len(findings.neighbours) == 24 and count.estimate is None and "10 other malignant" in count.no_estimate_because
    )
    assert (count.malignant, count.not_biopsied, count.patients, count.base_rate) == (2, 3, 10, 0.2)


def test_when_a_figure_is_given(site):
    familiar = Query.of_row(site.snapshot(), 0)
    estimate = search(familiar, site).malignancy.estimate
    assert 0 < estimate.low < estimate.value < estimate.high < 1
    features = familiar.features
    strange = replace(features, measurements=features.measurements * 0 + 60, encodings=features.encodings * -9)
    for change, reason in (
        ({"acquisitions": (Acquisition.FILM,)}, "10 other patients with film images"),
        ({"acquisitions": (None,)}, "until you say whether"),
        ({"views": (Description(strange, familiar.views[0].textures),)}, "unlike every case"),
        ({"holds_a_cluster": False}, "No cluster here"),
        ({"simulated": True}, "is simulated"),
    ):
        findings = search(replace(familiar, **change), site)
        assert findings.malignancy is None and reason in findings.no_malignancy_because
        assert len(findings.neighbours) == 30 and bool(findings.terms) == ("holds_a_cluster" not in change)


def test_only_cases_of_the_querys_kind_are_counted(site):
    for case in site.cases(range(3, 145)):
        film = case.id > 40
        kind = {"acquisition": Acquisition.FILM, "pathology": Pathology.MALIGNANT}
        site.relabel(case.id, replace(case.labels, **kind if film else {"pathology": Pathology.BENIGN}))
    count = search(Query.of_row(site.snapshot(), 0), site).malignancy
    assert (count.malignant, count.patients, count.base_rate) == (0, 10, 0)


def test_a_real_image_gets_no_outcome_from_simulated_cases(tmp_path):
    library = Library.create(tmp_path / "simulated", simulated=True)
    fill_with_simulated(library, 12)
    findings = search(QUERY, library)
    assert findings.neighbours and findings.terms and findings.to_json()["malignancy"] is None
    assert search(Query.of_row(library.snapshot(), 0), library).malignancy.patients == 10


def test_a_low_figure_beside_a_suspicious_term_carries_its_caution(site):
    for case in site.cases(range(1, 145)):
        site.relabel(case.id, replace(case.labels, pathology=Pathology.BENIGN, morphology=("fine-linear",)))
    assert "no argument against biopsy" in search(Query.of_row(site.snapshot(), 0), site).malignancy.caution


def test_a_term_accepted_from_a_suggestion_teaches_nothing(site):
    site.relabel(1, Labels(morphology=("borrowed",), suggested=("borrowed",)))
    assert "borrowed" not in [term.term for term in search(QUERY, site).terms]


def test_filters_balance_and_feedback_move_the_neighbours_and_never_the_pathology(site):
    plain = search(QUERY, site)
    first, last = plain.neighbours[0].case, plain.neighbours[-1].case
    refined = [
        search(QUERY, site, Options(**change))
        for change in (
            {"filters": Filters(term="grouped", view="CC")},
            {"more_like": {last.id}},
            {"less_like": {first.id}},
            {"balance": -1},
            {"balance": 1},
        )
    ]
    assert all(findings.malignancy == plain.malignancy and ids(findings) != ids(plain) for findings in refined)
    assert all("grouped" in n.case.labels.terms and n.case.labels.view == "CC" for n in refined[0].neighbours)
    assert ids(refined[1]).index(last.case_id) < 3 and first.case_id[:3] not in [name[:3] for name in ids(refined[2])]
    stated = {n.case.id: n.similarity for n in search(QUERY, site, Options(top=72)).neighbours}
    for findings in refined:
        assert all(n.similarity == pytest.approx(stated.get(n.case.id, n.similarity)) for n in findings.neighbours)
    assert not search(QUERY, site, Options(filters=Filters(term="no such term"))).neighbours


def test_the_balance_favours_what_it_names(site):
    snapshot = site.snapshot()
    agreement = np.zeros((2, 2))
    for row in range(0, 144, 2):
        own = snapshot.index.labels_at(row)
        for side, balance in enumerate((-1, 1)):
            for neighbour in search(
                Query.of_row(snapshot, row), site, Options(5, balance=balance), draw_map=False
            ).neighbours:
                agreement[side] += (
                    neighbour.case.labels.morphology == own.morphology,
                    neighbour.case.labels.distribution == own.distribution,
                )
    assert agreement[0, 0] > agreement[1, 0] and agreement[1, 1] > agreement[0, 1]


def test_an_empty_library_says_so(tmp_path):
    with pytest.raises(CalcMapError, match="empty: the library is empty"):
        search(QUERY, Library.create(tmp_path / "empty"))


def test_the_sentence_holds_only_what_the_user_accepted():
    cluster = replace(CLUSTER, terms=(AcceptedTerm("grouped", True), AcceptedTerm("fine-pleomorphic", False)))
    sentence = report_sentence(replace(IMAGE, side="L", view="CC"), cluster)
    assert (
        sentence
        == "Left breast, CC view: 8 fine pleomorphic calcifications in a grouped distribution, spanning 8 × 5 mm."
    )


def test_a_patient_is_known_by_her_header_under_a_code_and_by_her_pixels_in_an_export(tmp_path):
    headers = ["00077", "ward 7", "ward 7", "4"]
    paths = [save_dicom(tmp_path / str(n), speckled(seed=n), PatientID=header) for n, header in enumerate(headers)]
    rows = [
        {"case_id": f"c{n}", "image": path.name, "patient_id": ["S0", "S1", "S2", "N/A"][n]}
        for n, path in enumerate(paths)
    ]
    import_table(write_rows(tmp_path / "cases.csv", rows), tmp_path / "library")
    library = Library(tmp_path / "library")
    for header, expected in (("00077", "c1 c2 c3"), ("ward 7", "c0 c1 c2 c3"), ("4", "c0 c1 c2")):
        other_view = open_image(save_dicom(tmp_path / "other", speckled(seed=9), PatientID=header))
        assert sorted(ids(search(Query.of([(other_view, CLUSTER)]), library))) == expected.split()
    export_library(library, tmp_path / "a.calcmap")
    assert "c0" not in ids(
        search(Query.of([(open_image(paths[0]), CLUSTER)], "S0"), unpack_library(tmp_path / "a.calcmap"))
    )


def test_no_model_has_seen_a_patient_who_is_there_under_two_ids(site, cases_table, tmp_path):
    original = rows_from_anywhere(cases_table)[20]
    twins = [original | {"case_id": f"twin-{n}", "patient_id": f"study-code-{n}"} for n in range(3)]
    import_table(write_rows(tmp_path / "twins.csv", twins), site.folder)
    query, snapshot = Query.of([marked(cases_table, 20)]), site.snapshot()
    held_out = HeldOut.of(query, snapshot)
    own, trained_on = snapshot.index.examples.ids[held_out.own], snapshot.models.training_examples(held_out.folds)
    assert len(own) == 5 and len(set(snapshot.index.examples.folds[held_out.own])) > 1
    assert len(trained_on) > 60 and not set(own) & set(trained_on.ids)
    assert len(search(query, site).neighbours) == 30
