"""What a released CalcMap stored still opens whole. The samples are simulated, and must never be made again."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from calcmap.core.api import Library, Query, search
from calcmap.core.features.catalogue import MEASUREMENTS_VERSION
from calcmap.core.features.description import describe
from calcmap.core.library.exchange import unpack_library
from calcmap.core.marks.document import read_marks
from calcmap.core.studies import scores
from calcmap.core.studies.study import open_study, studies_in
from calcmap.core.teaching.images import load_image
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.quiz import Quiz

TESTS = Path(__file__).parent


@pytest.fixture(params=sorted(folder.name for folder in (TESTS / "released").iterdir()))
def released(request, tmp_path):
    return shutil.copytree(TESTS / "released" / request.param, tmp_path / "released")


def test_libraries(released):
    for library in (Library(released / "library"), *map(unpack_library, sorted(released.glob("*.calcmap")))):
        assert not library.upgrade()
        cases = [library.find(f"S{number}") for number in range(4)]
        assert [(case.labels.pathology, case.labels.terms) for case in cases] == 2 * [
            ("benign", ("round", "grouped")),
            ("malignant", ("amorphous", "grouped")),
        ]
        crops = [library.crop(case.id) for case in cases]
        assert [len(crop.cluster.calcifications) for crop in crops] == [4, 7, 8, 7]
        found = search(Query.of([crops[0].as_image("S0")]), library)
        assert {neighbour.case.case_id for neighbour in found.neighbours} == {"S1", "S2", "S3"}


def test_an_adopted_measure_edited_marks_and_the_patients_ids(released):
    library = Library(released / "adopted")
    library.upgrade()
    snapshot, edited = library.snapshot(), library.crop(1).cluster
    assert (snapshot.default_measure, len(snapshot.index.examples.reader_scores)) == ("readers-tuned", 70)
    assert library.cases([1])[0].edited and len(edited.rejected) == 1 and edited.calcifications[-1].by_hand
    assert [len(sheet.scores) for sheet in scores.sheets_in(library, *studies_in(library))] == [70]
    image, cluster = library.crop(2).as_image("S1")
    found = search(Query.of([(replace(image, origin=""), cluster)], "simulated-5"), library)
    assert found.measure == "readers-tuned" and "scores of" in found.measure_training
    assert {n.case.case_id for n in found.neighbours} == {f"S{number}" for number in range(16)} - {"S5"}


def test_what_is_measured_of_a_case_changes_only_with_its_version(released):
    """If this fails, raise MEASUREMENTS_VERSION, so that libraries measure their cases again, and pin a new sample."""
    library = Library(released / "library")
    with library.reading() as tables:
        stored = tables.one("cases", id=2) | tables.one("crops", id=2)
    crop = library.crop(2)
    today = describe(crop.patch, crop.cluster, library.encoder)
    assert stored["features_version"] == MEASUREMENTS_VERSION
    assert today.features.measurements[0] == pytest.approx(
        np.frombuffer(stored["features"], "<f4"), rel=0.01, abs=0.005
    )
    assert np.abs(today.textures.ravel() - np.frombuffer(stored["textures"], "<f2")).mean() < 0.01


def test_marks(released):
    marks = read_marks(released / "marks.json")
    (cluster,) = marks.clusters
    assert (len(cluster.calcifications), len(cluster.rejected), cluster.lesion) == (6, 1, "a1")
    assert (marks.spacing.x, cluster.terms[0].term, cluster.terms[0].suggested) == (0.2, "round", True)


def test_a_lesson_and_a_students_progress(released, home):
    lesson = Lesson.unpack(released / "lesson.calclesson")
    (step,) = lesson.outline.steps
    assert (step.key.morphology, len(step.findings.neighbours)) == (("amorphous",), 3)
    assert all(lesson.store.crop(n.case.id).cluster.calcifications for n in step.findings.neighbours)
    assert load_image(lesson.store, step.panes[0].image).frame().pixels.std() > 0
    shutil.copytree(released / "quizzes", home / "quizzes")
    assert [attempt.grade.right for attempt in Quiz(lesson, "Simulated student").record.attempts] == [True]
    assert not (home / "keys").exists()


def test_a_study_and_its_scores(released, home):
    store, study = open_study(released / "study.calcstudy")
    assert store.case_ids() == [1, 2, 3, 4] and not (home / "keys").exists()
    assert [len(store.crop(case).cluster.calcifications) for case in store.case_ids()] == [4, 7, 8, 7]
    library, sheet = Library(released / "library"), scores.read_sheet(released / "reader.calcscores")
    assert study.pairs == ((1, 3), (2, 4), (1, 4)) and studies_in(library) == [study]
    assert [score.value for score in sheet.scores] == [7.5, 2] and scores.sheets_in(library, study) == [sheet]


def test_the_program_in_the_python_manual(capsys):
    exec(re.search(r"```python\n(.*?)```", (TESTS.parent / "docs" / "python.md").read_text("utf-8"), re.DOTALL)[1], {})
    assert capsys.readouterr().out.count("SIM-") == 5
