from dataclasses import replace
from itertools import product

import pytest

from calcmap.core.library.labels import Labels
from calcmap.core.sources.cbis import read_views
from calcmap.core.teaching.grades import Answer, feedback, grade
from calcmap.core.teaching.steps import AnswerKey
from support.data import DATA, needs_data


def key_of(recorded):
    columns = ("morphology", "distribution", "assessment", "pathology")
    return AnswerKey.of(Labels.parse(dict(zip(columns, recorded.split(", "), strict=True))))


def right_categories(key, terms):
    return "".join(category for category in "2345" if grade(Answer(*terms.split(), category), key).biopsy)


@pytest.mark.parametrize(
    ("recorded", "terms", "right"),
    [
        ("pleomorphic, segmental, 3, benign", "fine-pleomorphic segmental", "345"),
        ("pleomorphic, segmental, 3, benign", "amorphous segmental", "45"),
        ("dystrophic, clustered, 4, benign without callback", "coarse grouped", "234"),
        ("amorphous, clustered, 4, benign", "coarse grouped", ""),
        ("amorphous, clustered, 4, benign", "punctate grouped", "4"),
        ("amorphous, diffuse, 3, benign", "amorphous diffuse", "2345"),
        ("vascular, , 2, benign without callback", "fine-linear linear", ""),
        ("punctate, clustered, 3, malignant", "round grouped", "34"),
        ("punctate, clustered, 3, malignant", "skin grouped", ""),
        ("coarse, clustered, 0, malignant", "coarse grouped", "4"),
    ],
)
def test_an_assessment_must_agree_with_the_students_terms_and_suit_the_case(recorded, terms, right):
    assert right_categories(key_of(recorded), terms) == right


@pytest.mark.parametrize(
    ("category", "said"),
    [
        ("2", "✗ Fine pleomorphic calcifications call for BI-RADS 4 or 5, not 2."),
        ("3", "✓ The radiologist read it so too. As a rule, fine pleomorphic calcifications call for BI-RADS 4 or 5."),
        ("4", "✓ Biopsy is reasonable; readers differ on this case."),
    ],
)
def test_the_student_is_told_why(category, said):
    key, answer = key_of("pleomorphic, segmental, 3, benign"), Answer("fine-pleomorphic", "segmental", category)
    assert feedback(answer, key, grade(answer, key)).endswith(said)


def test_round_is_right_for_punctate():
    assert [grade(Answer(term), AnswerKey(("punctate",))).morphology for term in ("round", "coarse")] == [True, False]


def test_a_released_key_is_graded_by_todays_rule_but_an_educators_decision_stands():
    released = replace(key_of("dystrophic, clustered, 4, benign without callback"), biopsy=(True,))
    assert right_categories(released, "coarse grouped") == "234"
    assert right_categories(replace(released, corrected=True), "coarse grouped") == "4"
    assert right_categories(replace(released, biopsy=(False,)), "coarse grouped") == "23"


@needs_data
def test_every_reading_recorded_in_cbis_ddsm_is_right():
    views = read_views((DATA / "cbis-tables").glob("calc_case_*.csv"))
    assert len(views) == 1872
    for labels in {view.labels for view in views}:
        key = AnswerKey.of(labels)
        forms = [term.replace("pleomorphic", "fine-pleomorphic") for term in labels.morphology]
        for terms in product(forms or ["coarse"], labels.distribution or ["none"]):
            right = [category for category in "2345" if grade(Answer(*terms, category), key).right]
            assert labels.assessment in right or (labels.assessment == "0" and right), labels
            if terms[0] in ("fine-pleomorphic", "fine-linear") and labels.assessment != "2":
                assert "2" not in right, labels
