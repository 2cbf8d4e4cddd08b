"""Ids and free text that may name a patient, and ids that name no one."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from calcmap.core.api import Box, Library, mark_region
from calcmap.core.library.labels import Labels
from support.images import image_of, save_view, speckled


def test_cases_under_an_anonymisers_id_are_joined_only_within_an_examination(launch, site, tmp_path, monkeypatch):
    monkeypatch.setattr(Library, "train", lambda *_: pytest.fail("adding a case waits for training"))
    app, before = launch(site), site.snapshot().index.examples.patient_count
    for seed, (side, study) in enumerate([("L", "1.2.3"), ("R", "1.2.3"), ("L", "1.2.4")]):
        app.drop(save_view(tmp_path / f"{seed}.dcm", side, "CC", seed, PatientID="ANONYMOUS", StudyInstanceUID=study))
        app.draw_box(200, 200, 370, 380)
        assert app.findings.own_patient_left_out == (side == "R")
        app.press("Ctrl+D")
        assert app.dialog.patient.text() == ""
        app.push("Add")
    patients = site.snapshot().index.examples.patients[-3:].tolist()
    assert patients == [before, before, before + 1]


def test_a_captured_steps_key_holds_only_words_of_pathology(launch, site):
    labels = Labels(morphology=("amorphous",), histology="invasive carcinoma, sister of the ward nurse")
    site.relabel(1, replace(labels, notes=(("ward", "7 east"),)))
    app = launch(site)
    app.state.open_case(1)
    app.settle()
    app.press("Ctrl+K")
    recorded = app.window.host.authoring.step.key.recorded
    assert recorded.histology.startswith("invasive carcinoma") and "nurse" not in recorded.histology
    assert recorded.notes == ()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_no_case_id_reaches_a_pdf_or_a_picture(launch, site, tmp_path):
    """A library from an older export has no key, so nothing can tell that its case ids are record numbers."""
    image = image_of(speckled())
    cluster, pictures = mark_region(image, Box(200, 200, 370, 380)), []
    for prefix in ("4471", "8820"):
        with site.changing() as tables:
            for case in site.case_ids():
                tables.update("cases", {"case_id": f"{prefix}{case:03}"}, id=case)
        site.train()
        app = launch(site)
        app.state.show_marked(image, cluster)
        app.settle()
        app.state.notices.clear()
        app.let_the_map_rest()
        assert app.findings.neighbours[0].case.case_id in app.workspace.map.compare.facts.text()
        app.menu("Save a picture of", "All the panes")
        app.name_file(tmp_path / f"{prefix}.png")
        pictures.append(np.array(Image.open(tmp_path / f"{prefix}.png").convert("L"), int))
    # The edges of scaled pictures vary a little from one drawing to the next. Four digits cover far more.
    assert np.count_nonzero(np.abs(pictures[0] - pictures[1]) > 60) < 100
    app.press("Ctrl+P")
    app.push("Save")
    app.name_file(pdf := tmp_path / "page.pdf")
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True, check=True).stdout
    assert "Most similar cases" in text and "8820" not in text
