import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from support.cases import rows_from_anywhere, write_rows
from support.images import labelled_film, save_dicom, save_view, speckled

BOX = "200,200,370,380"


@pytest.fixture
def image(tmp_path):
    return save_view(
        tmp_path / "image.dcm", "R", "CC", 0, PatientOrientation=["A", "L"], WindowCenter=1500, WindowWidth=400
    )


def test_info(run, image):
    facts = json.loads(run("info", image, "--json")[1])
    assert (
        facts.items()
        >= {"rows": 571, "columns": 571, "frames": 1, "spacing_mm": [0.07, 0.07], "side": "R", "view": "CC"}.items()
    )


def test_render_keeps_the_stored_orientation_and_never_writes_to_its_source(run, image, tmp_path):
    run("render", image, tmp_path / "out.png")
    expected = np.clip((speckled() - 1499.5) / 399 + 0.5, 0, 1) * 255
    assert np.abs(cv2.imread(str(tmp_path / "out.png"), cv2.IMREAD_UNCHANGED) - expected).max() <= 0.501
    assert "never writes" in run("render", image, image)[2]


def test_detect_then_query_with_its_marks(run, site, tmp_path):
    film = save_dicom(tmp_path / "film", labelled_film(), ImagerPixelSpacing=[0.1, 0.1])
    found = json.loads(run("detect", film, "--json", "--save", tmp_path / "marks.json")[1])
    scores = [c["score"] for c in found["calcifications"]]
    assert scores == sorted(scores, reverse=True)
    box = ",".join(map(str, found["clusters"][0]["box"]))
    by_box, by_marks = (
        run("query", film, *where, "--library", site.folder, "--json")[1]
        for where in (["--box", box], ["--marks", tmp_path / "marks.json"])
    )
    assert by_box == by_marks != ""


def test_query_has_the_documented_shape(run, image, site):
    status, out, _ = run(
        "query", image, "--box", BOX, "--library", site.folder, "--top", 7, "--measure", "NCut", "--json"
    )
    answer = json.loads(out)
    similarities = [neighbour["similarity"] for neighbour in answer["neighbours"]]
    assert status == 0 and len(similarities) == 7 and similarities == sorted(similarities, reverse=True)
    assert {"case_id", "similarity", "pathology", "map"} <= set(answer["neighbours"][0]) and answer["query_map"] == [
        0,
        0,
    ]
    assert {term["term"] for term in answer["terms"]} == set(site.snapshot().index.axes)
    assert {"malignant", "patients", "estimate", "low", "high"} <= set(answer["malignancy"])
    assert "nearest patients malignant" in run("query", image, "--box", BOX, "--library", site.folder)[1]


def test_a_table_is_answered_row_by_row_without_its_labels(run, cases_table, site, tmp_path):
    rows = rows_from_anywhere(cases_table)[:3]
    rows[1]["image"] = "missing.png"
    answers = [
        run(
            "query",
            "--table",
            write_rows(tmp_path / "t.csv", [row | change for row in rows]),
            "--library",
            site.folder,
            "--json",
        )
        for change in ({}, {"pathology": "whatever", "morphology": "rim"})
    ]
    status, out, complaints = answers[0]
    assert answers[0] == answers[1] and status == 1 and "line 3" in complaints
    assert [json.loads(line)["case_id"] for line in out.splitlines()] == [rows[0]["case_id"], rows[2]["case_id"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("info nothing.dcm", "nothing.dcm: cannot be read"),
        ("detect plain.png", "plain.png: the file has no pixel spacing; give it in millimetres with --spacing"),
        ("detect image.dcm --box -90,-90,-5,-5", "image.dcm: the box -90,-90,-5,-5 lies outside"),
        ("detect image.dcm --spacing 0.9", "check the spacing"),
        ("render image.dcm no/folder/out.png", "out.png: cannot be written"),
        ("render image.dcm out.png --frame 3", "there is no frame 3"),
        ("query image.dcm --box 20,20,120,120 --library site", "no calcification was found"),
        ("query image.dcm --library nowhere", "nowhere: there is no CalcMap library"),
        ("query image.dcm --library site --measure best", "there is no measure 'best'"),
        ("query image.dcm --library site --measure readers", "no reader study"),
        ("library import image.dcm --library new", "image.dcm: "),
    ],
)
@pytest.mark.usefixtures("image", "site")
def test_a_failure_is_one_line_that_names_the_cause(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("plain.png", speckled())
    status, out, complaints = run(*arguments.split())
    assert (status, out, complaints.count("\n")) == (1, "", 1) and cause in complaints


def in_a_process(*arguments, **environment):
    bare = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, env=bare | environment, timeout=100
    )


def test_a_search_loads_neither_qt_nor_scikit_learn(image, site):
    loaded = in_a_process(
        "-X", "importtime", "-m", "calcmap.viewer", "query", image, "--box", BOX, "--library", site.folder
    )
    assert loaded.returncode == 0 and "PySide6" not in loaded.stderr and "sklearn" not in loaded.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "missing"}])
def test_without_a_display_there_is_a_plain_message(environment):
    ended = in_a_process("-m", "calcmap.viewer", **environment)
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1) and "install" in ended.stderr


@pytest.mark.parametrize("command", ["encoder", "qeury"])
def test_a_word_that_is_no_command_is_named_and_opens_no_window(run, capsys, command):
    with pytest.raises(SystemExit) as ended:
        run(command, "get", "--yes")
    assert ended.value.code == 2 and f"'{command}' is neither a file nor a command" in capsys.readouterr().err


def test_a_wish_for_drafts_is_never_passed_over(run, tmp_path):
    status, _, complaint = run("library", "import", tmp_path / "a.calcmap", "--library", tmp_path / "new", "--draft")
    assert status == 1 and "only the cases of a table" in complaint and not (tmp_path / "new").exists()


def test_a_damaged_tiff_gets_one_line(tmp_path):
    (path := tmp_path / "cut.tif").write_bytes(b"II*\0\x06\x02\0\0")
    ended = subprocess.run([sys.executable, "-m", "calcmap.viewer", "info", path], capture_output=True, check=False)
    assert ended.returncode == 1 and len(ended.stderr.splitlines()) == 1
