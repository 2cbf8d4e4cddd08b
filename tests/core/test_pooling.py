from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from calcmap.core.imaging.hanging import group_studies, prior_of, why_not_pooled
from calcmap.core.imaging.patients import Visit
from support.images import image_of

VISIT = Visit("7", "Doe", "1.2", day=date(2024, 3, 5))


def view(**facts):
    return replace(image_of(np.zeros((4, 4))), **{"side": "L", "view": "MLO", "visit": VISIT} | facts)


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({}, ""),
        ({"view": "CC", "modifiers": ("magnification",), "visit": replace(VISIT, study_uid="1.3")}, ""),
        ({"side": None, "view": None, "visit": Visit()}, ""),
        ({"visit": replace(VISIT, day=date(2022, 1, 1))}, "examinations"),
        ({"visit": replace(VISIT, day=None, study_uid="1.3")}, "examinations"),
        ({"visit": replace(VISIT, patient_id="8")}, "patients"),
        ({"side": "R"}, "breasts"),
        ({"view": "CC", "for_processing": True}, "view"),
    ],
)
def test_only_views_of_one_breast_in_one_examination_are_pooled(facts, reason):
    assert why_not_pooled([view(view="CC"), view(**facts)]).rpartition(" ")[2] == reason


def test_two_clusters_of_one_image_are_not_pooled():
    assert "same image" in why_not_pooled([view(view=None)] * 2)


@pytest.mark.parametrize("placeholder", ["ANONYMOUS", "000000", ""])
def test_an_id_that_an_anonymiser_gave_to_everyone_joins_no_two_examinations(placeholder):
    hers = Visit(placeholder, "Doe^Jane", "1.2", day=date(2024, 3, 5))
    same_day, earlier = replace(hers, study_uid="1.3"), replace(hers, study_uid="1.4", day=date(2022, 1, 1))
    images = [view(view="CC", visit=hers), view(visit=hers), view(visit=same_day), view(visit=earlier)]
    studies = group_studies(images)
    assert [study.images for study in studies] == [tuple(images[:2]), (images[2],), (images[3],)]
    assert prior_of(images[1], studies) is None
    assert not why_not_pooled(images[:2]) and "patients" in why_not_pooled([images[0], images[2]])
