"""The first release did not look for names on the breast, so its lessons may hold some."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from calcmap.core.api import Box, CalcMapError, Spacing, from_array, mark_region
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.imaging.text import find_text
from calcmap.core.library import records
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.crop import crop_on_screen
from calcmap.core.marks.document import cluster_to_json
from calcmap.core.storage import database
from calcmap.core.teaching.images import load_image, store_image
from calcmap.core.teaching.lesson import Lesson, LessonOutline
from calcmap.core.teaching.steps import Pane, Step
from support.images import speckled
from support.text import written

NAMED, NAME = written(speckled(), (150, 130))
# An image with an origin is not searched, which is how that release treated them all.
UNSEARCHED = replace(from_array(NAMED, "named", Spacing(0.07, 0.07)), origin="0" * 32)


def marks_on_the_name(cluster):
    return [c for c in cluster.calcifications if NAME.x0 <= c.x <= NAME.x1 and NAME.y0 <= c.y <= NAME.y1]


@pytest.fixture
def old(tmp_path):
    """The released lesson, still in format 1, with a name on its image and on its first neighbour."""
    (folder := tmp_path / "old").mkdir()
    (folder / database.FILE_NAME).write_bytes((Path(__file__).parents[1] / "released/1/lesson.calclesson").read_bytes())
    store, cluster = CaseFile(folder), mark_region(UNSEARCHED, Box(120, 100, 420, 380))
    outline = from_document("lesson", LessonOutline, store.attachment("lesson"), "")
    (step,), crop = outline.steps, crop_on_screen(UNSEARCHED, cluster)
    first, *others = step.findings.neighbours
    assert marks_on_the_name(cluster) and find_text(crop.patch.levels)

    image = json.loads(store.attachment(name := f"image/{step.panes[0].image}"))
    image["content"]["simulated"] = False
    first = replace(first, case=replace(first.case, thumbnail=b"LOVELACE"))
    findings = replace(step.findings, neighbours=(first, *others))
    step = replace(step, panes=(replace(step.panes[0], clusters=(cluster,)),), findings=findings)
    store.attach(name, json.dumps(image).encode())
    store.attach(f"pixels/{step.panes[0].image}", records.png(NAMED))
    store.attach("lesson", to_document("lesson", replace(outline, steps=(step,))))
    placement = {"spacing": [0.07, 0.07, ""], "corner": [crop.patch.box.x0, crop.patch.box.y0], "anchor": [0, 0]}
    stored = {"placement": json.dumps(placement), "marks": json.dumps(cluster_to_json(cluster))}
    with store.writing() as tables:
        tables.update("crops", stored | {"pixels": records.png(crop.patch.levels)}, id=first.case.id)
    return store


def test_no_name_stays_in_an_old_lesson_or_leaves_with_it(old, tmp_path):
    Lesson(old).export(tmp_path / "new.calclesson")
    for lesson in (Lesson(old), Lesson.unpack(tmp_path / "new.calclesson")):
        (step,) = lesson.outline.steps
        neighbour = step.findings.neighbours[0].case
        pixels, crop = load_image(lesson.store, step.panes[0].image).frame().pixels, lesson.store.crop(neighbour.id)
        assert pixels[NAME.slices].max() < 4000 and crop.patch.levels.max() < 4000  # the ink is 4095
        assert np.array_equal(pixels[NAME.y1 + 20 :], NAMED[NAME.y1 + 20 :])
        assert all(each.calcifications and not marks_on_the_name(each) for each in (step.cluster, crop.cluster))
        assert neighbour.thumbnail == lesson.store.cases([neighbour.id])[0].thumbnail != b"LOVELACE"


def test_a_crop_that_could_not_be_searched_does_not_leave(old, tmp_path):
    with old.writing() as tables:
        tables.update("crops", {"marks": "{"})
    with pytest.raises(CalcMapError, match="is set aside"):
        Lesson(old).export(tmp_path / "new.calclesson")


def test_what_an_author_has_let_stand_is_not_searched_again(tmp_path):
    lesson = Lesson.create("Labelled on purpose")
    name = store_image(lesson.store, UNSEARCHED, 0)
    lesson.save(replace(lesson.outline, steps=(Step((Pane(name),)),)))
    lesson.export(tmp_path / "new.calclesson")
    assert np.array_equal(load_image(Lesson.unpack(tmp_path / "new.calclesson").store, name).frame().pixels, NAMED)
