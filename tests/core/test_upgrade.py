"""From what an older CalcMap stored to what this one reads."""

import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from calcmap.core.api import CalcMapError, Library, Query, import_table, search
from calcmap.core.library import case_file, upgrade
from calcmap.core.library.exchange import unpacked
from calcmap.core.library.keys import PatientKey
from calcmap.core.library.labels import Labels
from calcmap.core.progress import Cancelled
from support.cases import rows_from_anywhere, write_rows
from support.data import DATA, needs_data

PROJECT = Path(__file__).parents[2]
NAMES = {f"S{number}" for number in range(16)}


@pytest.fixture
def old(tmp_path):
    """A library of format 1, with 16 simulated cases."""
    return shutil.copytree(PROJECT / "tests/released/1/adopted", tmp_path / "old")


def sql(folder, statement, *values):
    with closing(sqlite3.connect(folder / "library.sqlite")) as database, database:
        return database.execute(statement, values).fetchall()


def searchable(library):
    return set(library.snapshot().index.case_ids)


def test_opening_and_listing_change_nothing(old, home):
    listed, before = shutil.copytree(old, home / "libraries" / "old"), (old / "library.sqlite").read_bytes()
    assert Library(listed).needs_upgrade and [each.fact("name") for each in unpacked("libraries")] == [
        "Simulated sample"
    ]
    assert (listed / "library.sqlite").read_bytes() == before


def test_an_upgraded_library_has_the_tables_of_a_new_one(old, tmp_path):
    Library(old).upgrade()
    columns = "SELECT m.name, c.* FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c ORDER BY 1, 2"
    assert sql(old, columns) == sql(Library.create(tmp_path / "new").folder, columns)


@pytest.mark.parametrize("steps", [1, 9, 27])
def test_a_cancelled_upgrade_goes_on_where_it_stopped(old, steps, monkeypatch):
    monkeypatch.setattr(upgrade, "_BATCH", 4)
    crops, seen, totals = sql(old, "SELECT * FROM crops"), iter(range(steps)), set()

    def stop(*_):
        if next(seen, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled):
        Library(old).upgrade(stop)
    library = Library(old)
    library.upgrade(lambda _activity, _done, total: totals.add(total))
    assert max(totals) == (8 if steps == 27 else 16) and not library.needs_upgrade
    assert searchable(library) == NAMES and sql(old, "SELECT * FROM crops") == crops
    assert library.snapshot().patients_named("simulated-3") == [3]


@pytest.mark.parametrize("steps", [9, 27])
def test_a_killed_upgrade_loses_nothing(old, steps):
    program = f"""
import itertools, os
from calcmap.core.api import Library
count = itertools.count()
Library({str(old)!r}).upgrade(lambda *_: next(count) < {steps} or os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 9
    library = Library(old)
    assert not library.upgrade() and searchable(library) == NAMES
    assert library.snapshot().patients_named("simulated-3") == [3]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE crops SET pixels = substr(pixels, 1, 200)",
        "UPDATE crops SET marks = '{'",
        "UPDATE cases SET labels = 'x'",
        "DELETE FROM crops",
    ],
)
def test_a_damaged_case_is_set_aside_by_name(old, run, damage):
    sql(old, f"{damage} WHERE id = 3")
    status, out, complaints = run("library", "info", "--library", old, "--json")
    assert (status, json.loads(out)["set_aside"]) == (0, 1) and "Case 'S2' is set aside" in complaints
    assert searchable(Library(old)) == NAMES - {"S2"}
    assert run("library", "delete", "--library", old, "--case", "S2", "--yes")[0] == 0 and not Library(old).set_aside()


def test_a_case_that_was_set_aside_can_be_imported_again(site, cases_table, tmp_path):
    sql(site.folder, "UPDATE crops SET pixels = x'00' WHERE id = 1")
    sql(site.folder, "UPDATE cases SET preview_version = 0 WHERE id = 1")
    assert len(Library(site.folder).upgrade()) == 1
    import_table(write_rows(tmp_path / "again.csv", rows_from_anywhere(cases_table)[:1]), site.folder)
    assert not site.set_aside() and site.crop(1) and len(site.snapshot().index) == 144


def test_a_read_only_library_is_searched_and_left_as_it_was(old, home, monkeypatch):
    monkeypatch.setattr(case_file.os, "access", lambda path, _: not Path(path).is_relative_to(old))
    before, library = (old / "library.sqlite").read_bytes(), Library(old)
    assert len(search(Query.of([library.crop(1).as_image("S0")]), library).neighbours) == 15
    with pytest.raises(CalcMapError, match="old: the library is read-only"):
        library.relabel(1, Labels())
    assert (old / "library.sqlite").read_bytes() == before and os.listdir(old) == ["library.sqlite"]  # noqa: PTH208

    sql(old, "DELETE FROM cases WHERE id = 16")
    (again := Library(old)).upgrade()
    assert searchable(again) == NAMES - {"S15"} and len(list(home.glob("upgraded/*/*"))) == 1


def test_outdated_measurements_and_thumbnails_are_made_again(site):
    measurements, thumbnail = site.snapshot().index.examples.features.measurements, site.cases([9])[0].thumbnail
    sql(site.folder, "UPDATE cases SET measurements = x'00', measurements_version = 0 WHERE id < 9")
    sql(site.folder, "UPDATE cases SET preview_version = 0 WHERE id = 9")
    sql(site.folder, "UPDATE previews SET thumbnail = x'00' WHERE id = 9")
    (library := Library(site.folder)).upgrade()
    assert np.array_equal(library.snapshot().index.examples.features.measurements, measurements)
    assert library.cases([9])[0].thumbnail == thumbnail


@pytest.mark.parametrize("change", ["PRAGMA user_version = 99", "UPDATE cases SET measurements_version = 99"])
def test_a_newer_library_is_refused_untouched(site, change):
    sql(site.folder, change)
    before = site.file.read_bytes()
    with pytest.raises(CalcMapError, match="newer CalcMap"):
        Library(site.folder).upgrade()
    assert site.file.read_bytes() == before


def test_an_upgrade_takes_out_what_identified_a_patient(old):
    key = PatientKey(Library(old).fact("key"))
    labels = json.dumps({"pathology": "malignant", "histology": "DCIS. Augusta Lovelace, S24-18812"})
    sql(
        old, "UPDATE cases SET case_id = '4471902-L', patient = ?, labels = ? WHERE id = 1", key.hash("4471902"), labels
    )
    sql(old, "UPDATE cases SET patient = ? WHERE id > 12", key.hash("ANONYMOUS"))
    (library := Library(old)).upgrade()
    stored = library.file.read_bytes()
    assert not [secret for secret in (key.secret, "4471902", "Lovelace", "18812") if secret.encode() in stored]
    assert library.cases([1])[0].labels.histology == "DCIS. …" and library.snapshot().patients_named("4471902") == [0]
    assert library.snapshot().index.examples.patient_count == 16


@needs_data
def test_real_cases_that_the_first_release_imported(tmp_path, run):
    archive = subprocess.check_output(["git", "archive", "7dd0066", "core", "viewer", "resources"], cwd=PROJECT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as source:
        source.extractall(tmp_path / "release" / "calcmap", filter="data")
    rows = [row for name in ("cbis-crops", "inbreast") for row in rows_from_anywhere(DATA / name / "cases.csv")[:12]]
    table, folder = write_rows(tmp_path / "cases.csv", rows), tmp_path / "library"
    command = [sys.executable, "-m", "calcmap.viewer", "library", "import", table, "--library", folder]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path / "release")}, check=True, capture_output=True)
    kept = "SELECT case_id, labels, marks, pixels FROM cases JOIN crops USING (id)"
    before = sql(folder, kept)
    assert sql(folder, "PRAGMA user_version") == [(1,)]

    status, out, _ = run("query", "--table", table, "--library", folder, "--json")
    assert status == 0 and all(json.loads(line)["own_patient_left_out"] for line in out.splitlines())
    assert sql(folder, kept) == before and import_table(table, folder).already_there == 24
