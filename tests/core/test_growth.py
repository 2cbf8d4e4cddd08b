"""A library that is edited and extended while it is searched."""

import logging
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pytest

from calcmap.core.api import CalcMapError, Library, Options, Query, import_table, search
from calcmap.core.encoder.registry import ENCODERS
from calcmap.core.errors import blaming
from calcmap.core.lexicon import Pathology
from calcmap.core.library import records, table
from calcmap.core.library.imports import Entry, import_entries
from calcmap.core.library.models import Models
from calcmap.core.library.table import CasesTable, case_of_row
from calcmap.core.similarity import MEASURES, READERS
from calcmap.core.sources import registry
from calcmap.core.sources.collection import Collection, Download
from support.cases import rows_from_anywhere, write_rows


def test_an_edit_gives_the_other_views_only_what_it_changed(site):
    def edit(case, **changes):
        site.relabel(case, replace(site.cases([case])[0].labels, **changes), every_view=True)
        return [(each.labels.pathology, each.labels.histology) for each in site.cases([1, 2])]

    site.relabel(1, replace(site.cases([1])[0].labels, pathology=None))
    site.relabel(2, replace(site.cases([2])[0].labels, pathology=Pathology.MALIGNANT, histology="DCIS"))
    assert edit(1, age="61") == [(None, ""), ("malignant", "DCIS")]
    assert edit(1, pathology=Pathology.HIGH_RISK, histology="ADH") == 2 * [("high risk", "ADH")]
    assert edit(2, pathology=None, histology="") == 2 * [(None, "")]  # a result that was entered for the wrong lesion


def test_new_labels_measure_nothing_again(site, cases_table, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "describe", None)
    monkeypatch.setattr(table, "mark_region", None)
    rows = [row | {"histology": "DCIS"} for row in rows_from_anywhere(cases_table)[:20]]
    assert import_table(write_rows(tmp_path / "new.csv", rows), site.folder, update_labels=True).relabelled == 20


def test_the_last_models_answer_after_an_edit_but_never_after_a_deletion(site, monkeypatch):
    query, trained, train = Query.of_row(site.snapshot(), 0), [], Models._trained
    monkeypatch.setattr(Models, "_trained", lambda *arguments: trained.append(1) or train(*arguments))
    nearest = search(query, site).neighbours[0].case
    site.relabel(nearest.id, replace(nearest.labels, pathology=Pathology.HIGH_RISK))
    for library in (site, Library(site.folder)):
        assert search(query, library, wait_for_training=False).malignancy.high_risk == 1 and not trained

    site.snapshot().models.catch_up()
    assert len(trained) == 3
    site.delete([nearest.id])
    search(query, site, wait_for_training=False)
    assert len(trained) == 6


def test_a_deletion_does_not_break_a_search_that_is_under_way(site):
    def delete_one(*_):
        site.delete(islice(doomed, 1))

    query, doomed = Query.of_row(site.snapshot(), 0), iter(range(144, 100, -1))
    findings = search(query, site, Options(top=72, measure="svr", term_model="cbdm"), progress=delete_one)
    assert findings.terms and 20 < len(findings.neighbours) < 71


@pytest.mark.parametrize("measure", [name for name in MEASURES if name not in READERS])
def test_no_cases_own_outcome_moves_it(site, measure):
    query, options = Query.of_row(site.snapshot(), 0), Options(top=72, measure=measure)
    before = search(query, site, options, draw_map=False).neighbours[3]
    opposite = Pathology.BENIGN_WITHOUT_CALLBACK if before.case.labels.pathology == "malignant" else Pathology.MALIGNANT
    site.relabel(before.case.id, replace(before.case.labels, pathology=opposite), every_view=True)
    (after,) = [n for n in search(query, site, options, draw_map=False).neighbours if n.lesion == before.lesion]
    assert after.similarity == pytest.approx(before.similarity, abs=1e-4)


def test_a_draft_is_searched_only_once_it_is_confirmed(site, cases_table, run, tmp_path):
    row = rows_from_anywhere(cases_table)[0] | {"case_id": "draft", "patient_id": "new"}
    run("library", "import", write_rows(tmp_path / "new.csv", [row]), "--library", site.folder, "--draft")
    assert site.find("draft").draft and "draft" not in site.snapshot().index.case_ids
    assert run("library", "confirm", "--library", site.folder)[1].endswith("1 case confirmed\n")
    assert "draft" in site.snapshot().index.case_ids


class Histogram:
    """A second encoder: this class, and its line in the registry, are all that it takes."""

    id, title, width, terms = "histogram-1", "a histogram", 8, ()

    def encode(self, scene):
        values = scene.values[scene.inside]
        return np.histogram(values, self.width)[0] / len(values)

    def term_scores(self, encodings):
        return np.zeros((len(encodings), 0))


def test_a_library_can_change_to_a_second_encoder(cases_table, run, tmp_path, monkeypatch):
    monkeypatch.setitem(ENCODERS, "histogram", Histogram)
    rows, folder = rows_from_anywhere(cases_table)[:8], tmp_path / "library"
    import_table(write_rows(tmp_path / "cases.csv", rows), folder)
    made_before = Query.of_row(Library(folder).snapshot(), 0)
    assert run("library", "upgrade", "--library", folder, "--encoder", "histogram")[0] == 0
    status, out, _ = run("query", "--table", tmp_path / "cases.csv", "--library", folder)
    assert status == 0 and out.count("compared by a histogram") == 8
    with pytest.raises(CalcMapError, match="another encoder"):
        search(made_before, Library(folder))


def test_a_fault_of_the_program_is_not_blamed_on_the_library(site):
    with pytest.raises(AttributeError), site.reading() as tables:
        tables.no_such_thing()


def test_a_parsers_fault_is_logged_and_a_lack_of_memory_is_no_damage(caplog):
    with pytest.raises(CalcMapError, match="a.dcm: is damaged"), blaming("a.dcm", "is damaged"):  # noqa: RUF043
        raise KeyError
    assert [(record.levelno, record.exc_info[0]) for record in caplog.records] == [(logging.WARNING, KeyError)]
    with pytest.raises(CalcMapError, match="not enough memory"), blaming("a.dcm", "is damaged"):
        raise MemoryError


def test_a_new_collection_gets_its_command_and_its_name_on_each_case(cases_table, run, tmp_path, monkeypatch):
    def fill(library, progress):
        entries = [Entry("a row", partial(case_of_row, CasesTable.read(cases_table).rows[0], cases_table.parent))]
        return import_entries(library, entries, 1, collection="Elsewhere")

    new = Collection("new", "Elsewhere", "its table", lambda _: False, None, Download("", ("Free to use.",), fill))
    monkeypatch.setattr(registry, "COLLECTIONS", [*registry.COLLECTIONS, new])
    assert "Free to use." in run("library", "get-new", "--library", tmp_path / "new", "--yes")[2]
    assert Library(tmp_path / "new").cases([1])[0].collection == "Elsewhere"
