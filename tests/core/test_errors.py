"""Who is blamed: the file, the machine or the program."""

import errno
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from calcmap.core.api import Box, CalcMapError, Library, load_clusters, marks_of, open_image
from calcmap.core.detection import imported
from calcmap.core.errors import OutOfMemoryError, accessing, blaming
from calcmap.core.imaging import mammogram
from calcmap.core.library import records
from calcmap.core.library.keys import PatientKey
from calcmap.core.marks import document
from calcmap.core.marks.autosave import recall_marks, remember_marks
from calcmap.core.marks.model import Cluster, Region
from calcmap.core.studies import scores
from support.images import image_of, speckled

RELEASED = Path(__file__).parents[1] / "released" / "1"
IMAGE = image_of(speckled())


def raising(error):
    def fail(*_):
        raise error

    return fail


def wrapped_by_a_parser():
    raise ValueError("the stream cannot be decoded") from MemoryError()


@pytest.mark.parametrize("guard", [accessing, blaming])
@pytest.mark.parametrize(
    "exhaust",
    [
        lambda: np.empty(2**60, np.uint8),
        lambda: cv2.resize(np.zeros((1, 1)), (2**29, 2**29)),
        raising(OSError(errno.ENOMEM, "Cannot allocate memory")),
        wrapped_by_a_parser,
    ],
)
def test_a_lack_of_memory_is_not_called_damage(guard, exhaust):
    with pytest.raises(OutOfMemoryError, match=r"^a.dcm: there is not enough memory"), guard("a.dcm", "is damaged"):
        exhaust()


def test_a_fault_of_the_program_is_not_blamed_on_a_sound_file(tmp_path, monkeypatch):
    (points := tmp_path / "points.csv").write_text("x,y\n250,250\n")
    monkeypatch.setattr(imported, "outline_points", raising(ZeroDivisionError()))
    with pytest.raises(ZeroDivisionError):
        load_clusters(points, IMAGE)
    monkeypatch.setattr(scores, "merge", raising(ZeroDivisionError()))
    with pytest.raises(ZeroDivisionError):
        scores.merge_file(None, None, RELEASED / "reader.calcscores")


@pytest.mark.parametrize(
    ("holder", "name", "error"),
    [(document, "cluster_from_json", MemoryError()), (Path, "read_bytes", OSError(errno.EMFILE, "Too many files"))],
)
def test_sound_marks_are_neither_set_aside_nor_written_over(home, monkeypatch, holder, name, error):
    none = marks_of(IMAGE, ())
    saved = remember_marks(replace(none, clusters=(Cluster(Region.of(Box(1, 1, 9, 9))),)), none)
    with monkeypatch.context() as patch:
        patch.setattr(holder, name, raising(error))
        for use in (lambda: recall_marks(IMAGE.fingerprint), lambda: remember_marks(none, none)):
            with pytest.raises(CalcMapError, match=r"not enough memory|Too many files"):
                use()
    assert recall_marks(IMAGE.fingerprint) == saved and not list(home.rglob("*.unread"))


@pytest.fixture
def named_by_number(tmp_path):
    """A library of format 1, whose first case has its patient's record number for an id."""
    library = Library(shutil.copytree(RELEASED / "adopted", tmp_path / "old"))
    patient = PatientKey(library.fact("key")).hash("4471902")
    with closing(sqlite3.connect(library.file)) as database, database:
        database.execute("UPDATE cases SET case_id = '4471902-L', patient = ? WHERE id = 1", [patient])
    return library


@pytest.mark.parametrize("step", ["cluster_from_json", "from_png"])
def test_an_upgrade_that_lacks_memory_sets_no_case_aside(named_by_number, monkeypatch, step):
    library = named_by_number
    with monkeypatch.context() as patch, pytest.raises(OutOfMemoryError):
        patch.setattr(records, step, raising(MemoryError()))
        library.upgrade()
    assert not library.upgrade() and len(library.snapshot().index) == 16
    assert b"4471902" not in library.file.read_bytes()


@pytest.mark.parametrize("damage", ["cases SET labels = 'x'", "crops SET marks = '{'"])
def test_a_case_that_is_set_aside_keeps_no_record_number(named_by_number, damage):
    library = named_by_number
    with closing(sqlite3.connect(library.file)) as database, database:
        database.execute(f"UPDATE {damage} WHERE id = 1")
    assert len(library.upgrade()) == 1 and b"4471902" not in library.file.read_bytes()


def test_importing_the_api_leaves_pillows_guard_as_it_was():
    program = (
        "from PIL import Image; n = Image.MAX_IMAGE_PIXELS; import calcmap.core.api; assert Image.MAX_IMAGE_PIXELS == n"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.pgm"])
def test_an_image_is_held_to_calcmaps_limit_and_not_to_pillows(tmp_path, monkeypatch, name):
    Image.new("L", (60, 50), 90).save(tmp_path / name)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert np.array_equal(open_image(tmp_path / name).frame().pixels, np.full((50, 60), 90))
    monkeypatch.setattr(mammogram, "MAX_PIXELS", 2_999)
    with pytest.raises(CalcMapError, match="is larger than"):
        open_image(tmp_path / name)
