"""No library, export or lesson gives away a patient by its text or its hashes."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from calcmap.core.api import Box, CalcMapError, Library, Options, Query, import_table, mark_region, open_image, search
from calcmap.core.files import folders
from calcmap.core.imaging.patients import is_placeholder
from calcmap.core.library.free_text import diagnosis_only, identifies, without_identifiers
from calcmap.core.library.keys import PatientKey
from calcmap.core.teaching.generated import lesson_of_cases
from support.cases import rows_from_anywhere, write_rows
from support.images import image_of, save_dicom, speckled

IMAGE = image_of(speckled())
MARKED = [(IMAGE, mark_region(IMAGE, Box(200, 200, 370, 380)))]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("DCIS, high grade. Jane Doe, S24-12345", "DCIS, high grade. …"),
        ("SMITH JANE: FIBROADENOMA", "…: FIBROADENOMA"),
        ("ADH (acc. 2024/00172; reported by dr patel on 12.03.2024)", "ADH (acc. …; reported by dr … on …)"),
        ("IDC grade 2, mail j.doe@example.org", "IDC grade 2, mail …"),
        ("benign per lovelace", "benign per …"),
    ],
)
def test_names_numbers_and_dates_leave_free_text(text, kept):
    assert without_identifiers(text, ["Lovelace Augusta"]) == kept


@pytest.mark.parametrize(
    "text",
    [
        "Adénose",
        "Sclerosing adenosis with usual ductal hyperplasia, B2",
        "Invasive Ductal Carcinoma, Nottingham Grade 2, 14 mm, ER 90%, HER2 negative",
        "Duktales Carcinoma in situ",
        "Paget's disease",
        "NO EVIDENCE OF MALIGNANCY",
        "stable at follow-up",
    ],
)
def test_a_diagnosis_stays_whole(text):
    assert without_identifiers(text) == text
    assert diagnosis_only(text) == text


@pytest.mark.parametrize(
    ("case_id", "patient_id", "identifying"),
    [
        ("4471902", "4471902", True),
        ("4471902-L-CC", "MRN 004471902", True),
        ("447-1902_2", "4471902", True),
        ("lovelace_1", "", True),
        ("Calc-Test_P_00038_LEFT_CC_1", "P_00038", False),
        ("case-17", "4471902", False),
    ],
)
def test_which_case_ids_identify(case_id, patient_id, identifying):
    assert identifies(case_id, [patient_id], "Lovelace Augusta") == identifying


def test_a_record_number_or_name_reaches_neither_a_library_nor_a_lesson(cases_table, tmp_path):
    rows = rows_from_anywhere(cases_table)[:6]
    secrets = "4471902", "Lovelace", "18812"
    rows[0] |= {
        "case_id": "4471902-L",
        "patient_id": "4471902",
        "histology": "DCIS; Ada Lovelace S24-18812; ask zebedee",
    }
    table = write_rows(tmp_path / "cases.csv", rows)
    assert "taken out of case_id" in " ".join(import_table(table, tmp_path / "library").notices)
    library = Library(tmp_path / "library")
    assert import_table(table, library.folder).already_there == 6
    assert not [secret for secret in secrets if secret.encode() in library.file.read_bytes()]

    lesson = lesson_of_cases("A lesson", library, [1, 3])
    lesson.export(tmp_path / "out.calclesson")
    assert lesson.outline.steps[0].key.recorded.histology == "DCIS; …"
    for file in (tmp_path / "out.calclesson", *tmp_path.glob("home/lessons/*/*")):
        assert not [secret for secret in (*secrets, "zebedee") if secret.encode() in file.read_bytes()]


def test_nothing_in_a_librarys_folder_can_test_a_guessed_id(site):
    with closing(sqlite3.connect(site.file)) as database:
        facts = [str(value) for (value,) in database.execute("SELECT value FROM facts")]
        hashes = {patient for (patient,) in database.execute("SELECT patient FROM cases")}
    (key,) = site.snapshot().keys
    assert key.hash("hospital-number-3") in hashes and key.secret.encode() not in site.file.read_bytes()
    assert not hashes & {PatientKey(candidate).hash("hospital-number-3") for candidate in ("", *facts)}
    assert [file.name for file in site.folder.iterdir()] == ["library.sqlite"]


def test_a_colleague_never_meets_the_own_patient_and_the_key_narrows_it_to_her(site, run, tmp_path, monkeypatch):
    assert "must stay out" in run("library", "key", "--library", site.folder, "--save", site.folder / "a.calckey")[2]
    run("library", "key", "--library", site.folder, "--save", tmp_path / "sent.calckey")
    monkeypatch.setenv("CALCMAP_HOME", str(tmp_path / "colleague"))

    def found():
        findings = search(Query.of(MARKED, "hospital-number-10"), Library(site.folder), Options(top=200))
        return findings.fold_left_out, {neighbour.case.case_id[:3] for neighbour in findings.neighbours}

    by_fold, patients = found()
    assert by_fold and "010" not in patients and 55 < len(patients) < 71
    assert "has its key" in run("library", "key", "--library", site.folder, "--take", tmp_path / "sent.calckey")[1]
    assert found() == (False, {f"{number:03}" for number in range(72)} - {"010"})


def test_a_colleague_without_the_key_can_still_add_cases(site, cases_table, tmp_path, monkeypatch):
    monkeypatch.setenv("CALCMAP_HOME", str(tmp_path / "colleague"))
    known, new = rows_from_anywhere(cases_table)[:2]
    table = write_rows(tmp_path / "more.csv", [known, new | {"case_id": "new", "patient_id": "another"}])
    report = import_table(table, site.folder)
    assert (report.added, report.already_there, report.notices) == (1, 1, [])
    assert Library(site.folder).snapshot().patients_named("another") == [72]


def test_a_killed_export_leaves_nothing_in_the_destination(site, tmp_path, home, monkeypatch):
    (out := tmp_path / "stick").mkdir()
    program = f"""
import os, pathlib
from calcmap.core.api import Library
from calcmap.core.library.exchange import export_library
kill = lambda _, done, total: done < 20 or os._exit(9)
export_library(Library({str(site.folder)!r}), pathlib.Path({str(out)!r}) / "cases.calcmap", progress=kill)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 9
    assert not list(out.iterdir()) and list(home.glob("scratch/*"))
    monkeypatch.setattr(folders, "_ABANDONED_SECONDS", -1)
    folders.sweep_scratch()
    assert not list(home.glob("scratch/*"))


@pytest.mark.parametrize("patient_id", ["ANONYMOUS", "Anon", "anonymized", "Patient ID", "000000", "xxxx", "NoID", "-"])
def test_an_anonymisers_id_names_no_one(patient_id):
    assert is_placeholder(patient_id)


@pytest.mark.parametrize("patient_id", ["ANON0173", "P_00038", "1", "007", "alice", "MRN-774411"])
def test_other_ids_do(patient_id):
    assert not is_placeholder(patient_id)


def test_anonymised_patients_are_told_apart_by_their_examinations(tmp_path):
    def view(number):
        study = f"1.2.3.{number // 2}"
        return save_dicom(tmp_path / str(number), speckled(seed=number), PatientID="ANONYMOUS", StudyInstanceUID=study)

    rows = [{"case_id": f"c{number}", "image": view(number).name} for number in (0, 2, 3, 4)]
    import_table(write_rows(tmp_path / "cases.csv", rows), tmp_path / "library")
    library = Library(tmp_path / "library")
    assert library.snapshot().index.examples.patients.tolist() == [0, 1, 1, 2]
    found = search(Query.of([(open_image(view(1)), MARKED[0][1])]), library)
    assert {neighbour.case.case_id for neighbour in found.neighbours} == {"c2", "c3", "c4"}


@pytest.mark.parametrize("stated", ["P_00038_LEFT_CC.dcm", "Calc-Test_P_00038_LEFT_MLO_1", "P_00038_RIGHT_MLO_2.dcm"])
def test_a_cbis_image_is_known_as_its_patient(tmp_path, stated):
    assert open_image(save_dicom(tmp_path / "image", speckled(), PatientID=stated)).visit.patient_id == "P_00038"


def test_an_image_of_another_body_part_gets_no_findings(tmp_path):
    chest = open_image(save_dicom(tmp_path / "chest", speckled(), Modality="DX", BodyPartExamined="CHEST"))
    with pytest.raises(CalcMapError, match=r"chest: .*only for mammograms"):
        Query.of([(chest, MARKED[0][1])])
