import logging
import os
import shutil
import threading

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from calcmap.viewer.launch import missing_qt_library

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# pytest-qt would abort the run where Qt cannot load, so it is loaded only where Qt can.
QT_MISSING = missing_qt_library()
if QT_MISSING and os.environ.get("CI"):
    pytest.exit(QT_MISSING, returncode=1)
pytest_plugins = [] if QT_MISSING else ["pytestqt.plugin"]
collect_ignore = ["benchmarks", *(["viewer"] if QT_MISSING else [])]


def pytest_terminal_summary(terminalreporter):
    if QT_MISSING:
        terminalreporter.write_line(f"The tests of the window were not run. {QT_MISSING}", yellow=True)


@pytest.fixture(scope="session", autouse=True)
def _first_home(tmp_path_factory):
    """The data folder under which the libraries that all tests share are made."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALCMAP_HOME", str(folder := tmp_path_factory.mktemp("home")))
        yield folder


@pytest.fixture(autouse=True)
def _no_fault_is_swallowed(caplog):
    """A test that provokes one on purpose clears the log."""
    yield
    own = [record for record in caplog.get_records("call") if record.name == "calcmap"]  # tifffile logs damaged files
    assert not [record.exc_info for record in own if record.levelno >= logging.ERROR]


def pytest_sessionfinish(session):
    """Where the real data is at hand, CI must not pass by skipping the tests of accuracy."""
    from support.data import DATA

    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and DATA.is_dir() and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, though the real data is here.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own data, or leaves a worker running."""
    monkeypatch.setenv("CALCMAP_HOME", str(tmp_path / "home"))
    # Nor can it reach the real archive by accident: this address is not one that can be opened.
    monkeypatch.setenv("CALCMAP_CBIS_MIRROR", "unset:")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield tmp_path / "home"
    assert not [thread for thread in threading.enumerate() if thread.name == "CalcMap worker"]


@pytest.fixture(scope="session")
def cases_table(tmp_path_factory):
    """A site's table of 72 lesions in two views. They are simulated, but CalcMap is not told so."""
    from support.cases import write_cases

    return write_cases(tmp_path_factory.mktemp("site"), lesions=72)


@pytest.fixture(scope="session")
def _site_folder(cases_table, tmp_path_factory):
    from calcmap.core.api import import_table

    folder = tmp_path_factory.mktemp("libraries") / "site"
    assert not import_table(cases_table, folder).problems
    return folder


@pytest.fixture
def site(_site_folder, _first_home, home, tmp_path):
    """That table as a library of the test's own, with its key."""
    from calcmap.core.api import Library

    shutil.copytree(_first_home / "keys", home / "keys", dirs_exist_ok=True)
    return Library(shutil.copytree(_site_folder, tmp_path / "site"))


@pytest.fixture(scope="session")
def _cbis_folder(tmp_path_factory):
    from calcmap.core.api import import_table
    from support.data import DATA

    report = import_table(DATA / "cbis-crops" / "cases.csv", folder := tmp_path_factory.mktemp("libraries") / "cbis")
    assert (report.added, report.problems) == (361, [])
    return folder


@pytest.fixture
def cbis(_cbis_folder, _first_home, home):
    """The real film cases. Tests share it, so none may change it."""
    from calcmap.core.api import Library

    shutil.copytree(_first_home / "keys", home / "keys", dirs_exist_ok=True)
    return Library(_cbis_folder)


@pytest.fixture
def run(capsys):
    """Runs the command line, and gives its status, output and complaints."""
    from calcmap.viewer.cli import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run
