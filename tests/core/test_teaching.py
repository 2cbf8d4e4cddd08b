from dataclasses import replace

import numpy as np
import pytest

from calcmap.core.api import Box
from calcmap.core.features.catalogue import column_of
from calcmap.core.lexicon import TERMS, spoken
from calcmap.core.library.labels import Labels
from calcmap.core.progress import Cancelled
from calcmap.core.teaching.exemplars import Difficulty, draw_cases, look_alikes, typical_cases
from calcmap.core.teaching.explanations import EXPLANATIONS, drawings, standing
from calcmap.core.teaching.generated import lesson_of_cases
from calcmap.core.teaching.glossary import definition_of
from calcmap.core.teaching.grades import Answer, Grade, feedback, grade
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.quiz import Quiz
from calcmap.core.teaching.results import pool_results, results_of, save_results, summarise
from calcmap.core.teaching.steps import AnswerKey


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        ({"pathology": "benign", "morphology": "pleomorphic", "assessment": "4"}, "45"),
        ({"pathology": "benign", "morphology": "amorphous"}, "45"),
        ({"pathology": "malignant", "morphology": "punctate", "assessment": "2"}, "45"),
        ({"pathology": "benign", "morphology": "punctate", "assessment": "3"}, "2345"),
        ({"pathology": "benign without callback", "morphology": "vascular"}, "23"),
        ({"morphology": "punctate", "distribution": "segmental"}, "2345"),
        ({"morphology": "vascular", "distribution": "linear"}, "23"),
    ],
)
def test_the_decision_is_graded_on_what_was_safe(cells, right):
    key = AnswerKey.of(Labels.parse(cells))
    assert "".join(category for category in "2345" if grade(Answer(assessment=category), key).biopsy) == right


def test_terms_and_the_box_are_graded():
    key, lesion = AnswerKey(("pleomorphic", "amorphous"), ()), Box(100, 100, 200, 200)
    assert [grade(Answer(term), key).morphology for term in ("fine-pleomorphic", "amorphous", "coarse")] == [
        True,
        True,
        False,
    ]
    assert grade(Answer("amorphous", "linear"), key).distribution is None
    boxes = (Box(90, 120, 230, 210), Box(0, 0, 900, 900), Box(210, 100, 300, 200), None)
    assert [grade(Answer(box=box), key, lesion).found for box in boxes] == [True, False, False, False]


def right_answer(step):
    terms = step.key.morphology[0], next(iter(step.key.distribution), "none")
    return next(Answer(*terms, category) for category in "2345" if grade(Answer(*terms, category), step.key).right)


def test_a_missed_case_and_its_look_alike_come_back_and_progress_outlasts_a_restart(site, tmp_path):
    lesson = lesson_of_cases("Five", site, [1, 11, 21, 31, 41])
    quiz = Quiz(lesson, "Sam")
    missed = quiz.next_step()
    wrong = "suture" if "skin" in missed.key.morphology else "skin"
    attempt = quiz.answer(missed, Answer(wrong, "none", "2"), False, False)
    assert "✗" in feedback(attempt.answer, attempt.key, attempt.grade)
    met = []
    while step := (quiz := Quiz(lesson, "sam")).next_step():
        met.append(step)
        assert quiz.answer(step, right_answer(step), False, False).grade.right
    assert len(met) == 6 and met[4] is missed and met[3].key.recorded == missed.findings.neighbours[0].case.labels

    save_results(tmp_path / "sam.csv", results_of(quiz.record))
    save_results(
        tmp_path / "kim.csv", results_of(replace(quiz.record, student="=Kim", attempts=quiz.record.attempts[:2]))
    )
    report = summarise(pool_results([tmp_path / "sam.csv", tmp_path / "kim.csv", tmp_path / "sam.csv"])).to_json()
    assert {name: row["morphology"]["value"] for name, row in report["students"].items()} == pytest.approx(
        {"=Kim": 1 / 2, "Sam": 4 / 5, "The whole class": 5 / 7}, abs=1e-3
    )
    assert (
        report["confusions"][f"{' or '.join(map(spoken, missed.key.morphology))}, called {wrong}"]["times"]["value"]
        == 2
    )

    corrected = tuple(replace(s, key=AnswerKey((wrong,))) if s is missed else s for s in lesson.outline.steps)
    lesson.save(replace(lesson.outline, steps=corrected))
    assert Quiz(lesson, "Sam").record.attempts[0].grade.right


def test_stored_answers_are_graded_anew(site):
    quiz = Quiz(lesson := lesson_of_cases("One", site, [1]), "Sam")
    attempt = quiz.answer(quiz.next_step(), Answer("fine-pleomorphic", "segmental", "2"), False, False)
    look_alike = replace(attempt.question, look_alike=1)
    passed = replace(
        attempt, question=look_alike, key=AnswerKey(biopsy=(True, False)), grade=Grade(None, None, True, None)
    )
    quiz._keep(replace(quiz.record, attempts=(passed,)))
    assert Quiz(lesson, "Sam").record.attempts[0].grade.biopsy is False


def test_sensitivity_is_given_for_real_cases_alone(site):
    for simulated in (False, True):
        quiz = Quiz(lesson_of_cases("One", site, [1]), "Sam")
        quiz.answer(quiz.next_step(), Answer(assessment="4"), simulated, False)
        assert ("Sensitivity" in str(summarise(results_of(quiz.record)))) != simulated


def test_an_exported_lesson_holds_only_its_present_steps(site, tmp_path):
    lesson = lesson_of_cases("Two", site, [1, 101])
    kept, deleted = lesson.outline.steps
    lesson.save(replace(lesson.outline, steps=(kept,)))
    lesson.export(path := tmp_path / "a.calclesson")
    assert deleted.panes[0].image.encode() not in path.read_bytes()
    assert not any(name.encode() in path.read_bytes() for name in site.snapshot().index.case_ids)
    assert Lesson.unpack(path).outline.steps[0].findings.to_json() == kept.findings.to_json()


def test_look_alikes_typical_cases_and_difficulty(site):
    snapshot = site.snapshot()
    pairs = [site.cases(pair) for pair in look_alikes(snapshot, 6)]
    assert [[case.labels.pathology for case in pair] for pair in pairs] == [["benign", "malignant"]] * 6
    assert len({case.case_id[:3] for pair in pairs for case in pair}) == 12
    assert np.mean([a.labels.morphology[0] == b.labels.morphology[0] for a, b in pairs]) >= 0.5
    assert all(
        term in case.labels.terms for term, ids in typical_cases(snapshot, 3).items() for case in site.cases(ids)
    )
    easy, hard = (
        set(draw_cases(snapshot, 8, "grouped", level, seed=1)) for level in (Difficulty.EASY, Difficulty.HARD)
    )
    assert len(easy) == len(hard) == 8 and not easy & hard
    assert all("grouped" in case.labels.terms for case in site.cases(easy | hard))


def test_every_term_is_defined_and_every_feature_is_drawn_and_placed(site):
    assert all(map(definition_of, TERMS))
    examples = site.snapshot().index.examples
    outlines = [np.array(c.outline) * 0.07 for c in site.crop(1).cluster.calcifications]
    assert all(drawings(outlines)[explanation.drawing] for explanation in EXPLANATIONS)
    counts, found = (
        examples.features.measurements[:, column_of("count")],
        standing("count", examples.features.measurements[0], examples),
    )
    assert found.below["malignant"] == pytest.approx(np.mean(counts[examples.malignant == 1] < counts[0]))
    assert found.shares["benign"].sum() == pytest.approx(1)


def test_a_sites_own_term_is_not_taken_for_benign():
    assert AnswerKey.of(Labels(morphology=("coarse-granular",))).biopsy == ()


def test_kept_columns_stay_out_of_a_lesson(site, tmp_path):
    for case in site.cases(range(1, 145)):
        site.relabel(case.id, replace(case.labels, notes=(("name", "Jane Roe"),)))
    lesson_of_cases("One", site, [1]).export(tmp_path / "one.calclesson")
    assert b"Jane Roe" in site.file.read_bytes() and b"Jane Roe" not in (tmp_path / "one.calclesson").read_bytes()


def test_a_cancelled_lesson_leaves_no_images_behind(site, home):
    def stop(_activity, done, _total):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        lesson_of_cases("Unfinished", site, [1, 3, 5], stop)
    assert not list((home / "lessons").iterdir())
