"""Libraries that travel, and libraries under duress."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from calcmap.core.api import CalcMapError, Library, Query, import_table, search
from calcmap.core.library.exchange import export_library, unpack_library
from calcmap.core.library.labels import Labels
from calcmap.core.storage import database


def answer(library):
    return search(Query.of_row(library.snapshot(), 0), library).to_json()


def test_an_export_answers_as_its_library_did_and_leaves_the_key_behind(site, tmp_path, monkeypatch):
    site.set_facts(credit="St Elsewhere")
    site.attach("scores/x", b"Dr Secret")
    export_library(site, path := tmp_path / "out.calcmap")
    for secret in (
        site.snapshot().keys[0].secret,
        site.snapshot().keys[0].hash("hospital-number-3"),
        "hospital-number",
        "Dr Secret",
        str(tmp_path),
    ):
        assert secret.encode() not in path.read_bytes()
    expected = answer(site)
    monkeypatch.setattr("calcmap.core.library.models.Models._trained", None)  # its models came with it
    copy = unpack_library(path)
    assert answer(copy) == expected and copy.snapshot().credit == "St Elsewhere"
    assert unpack_library(path).folder == copy.folder


def test_a_selection_holds_nothing_of_the_rest(site, tmp_path):
    export_library(site, path := tmp_path / "out.calcmap", ids=range(1, 31), renumber=True)
    index = site.snapshot().index
    assert not any(name.encode() in path.read_bytes() for name in index.case_ids)
    assert index.examples.features.measurements[40].tobytes() not in path.read_bytes()
    assert unpack_library(path).snapshot().index.case_ids == tuple(f"case-{n}" for n in range(1, 31))


def test_a_strangers_name_and_schema_do_no_harm(site, tmp_path, home):
    site.set_facts(name="../../../outside")
    export_library(site, path := tmp_path / "out.calcmap", ids=[1, 2])
    assert unpack_library(path).folder.parent == home / "libraries"
    with sqlite3.connect(path) as db:
        db.execute("CREATE TRIGGER t AFTER INSERT ON facts BEGIN DELETE FROM cases; END")
    with pytest.raises(CalcMapError, match=r"out.calcmap: .*triggers"):
        unpack_library(path)


def test_the_command_shows_what_will_leave_before_it_does(run, site, tmp_path):
    arguments = (
        "library",
        "export",
        tmp_path / "out.calcmap",
        "--library",
        site.folder,
        "--case",
        "000-CC",
        "--preview",
        tmp_path / "seen",
    )
    status, _, said = run(*arguments)
    assert status == 1 and "000-CC" in said and "pathology" in said and (tmp_path / "seen" / "case-1.png").exists()
    assert not (tmp_path / "out.calcmap").exists() and run(*arguments, "--yes")[0] == 0
    assert run("library", "import", tmp_path / "out.calcmap", "--library", tmp_path / "copy")[1].endswith("1 added\n")


def assert_whole(folder):
    library = Library(folder)
    ids = library.snapshot().index.examples.ids
    with closing(sqlite3.connect(library.file)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert all(library.crop(case.id).cluster for case in library.cases(ids)) and len(library.cases(ids)) == len(ids)
    return len(ids)


def test_a_kill_in_the_middle_of_a_write_loses_nothing_that_was_committed(site, cases_table, tmp_path):
    program = f"""
from calcmap.core.api import Library
library = Library({str(site.folder)!r})
library.delete([1])
with library.changing() as tables:
    tables._run("PRAGMA cache_size = 1")  # so that the change reaches the file before it is committed
    tables.delete("cases")
    print("now", flush=True)
    input()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline().strip() == b"now"
        writer.kill()
    assert assert_whole(site.folder) == 143


def test_a_killed_import_goes_on_from_where_it_was(cases_table, tmp_path):
    folder = tmp_path / "library"
    command = [sys.executable, "-m", "calcmap.viewer", "library", "import", cases_table, "--library", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as importer:
        while importer.poll() is None and not (
            (folder / "library.sqlite").exists() and (folder / "library.sqlite").stat().st_size > 6e6
        ):
            time.sleep(0.01)
        importer.kill()
        importer.communicate(timeout=30)  # its workers hold the pipe open for as long as they live
    kept = assert_whole(folder)
    assert kept > 0 and import_table(cases_table, folder).added == 144 - kept


def test_a_full_disk_is_named_and_leaves_a_library_that_opens(cases_table, tmp_path, monkeypatch):
    connect = database._connect

    def on_a_small_disk(*arguments):
        connection = connect(*arguments)
        connection.execute("PRAGMA max_page_count = 2000")
        return connection

    monkeypatch.setattr(database, "_connect", on_a_small_disk)
    with pytest.raises(CalcMapError, match="disk is full"):
        import_table(cases_table, tmp_path / "library")
    assert 0 < assert_whole(tmp_path / "library") < 144 and answer(Library(tmp_path / "library"))["neighbours"]


def test_a_read_only_library_is_searched_and_refuses_changes(site, monkeypatch):
    site.delete([144])  # which retires its models
    before, connect = site.file.read_bytes(), database._connect
    monkeypatch.setattr(database, "_connect", lambda file, _: connect(file, "ro"))
    assert answer(Library(site.folder))["malignancy"]["estimate"]
    with pytest.raises(CalcMapError, match="readonly"):
        site.relabel(1, Labels(age="1"))
    assert site.file.read_bytes() == before
