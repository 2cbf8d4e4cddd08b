import os
import shutil
import threading
from contextlib import suppress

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
def _own_home(tmp_path_factory):
    """What is made once for all tests does not see the user's own encoder either."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALCMAP_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own data, or leaves a worker running."""
    monkeypatch.setenv("CALCMAP_HOME", str(tmp_path / "home"))
    # Nor can it reach the real archive or hub by accident: this address is not one that can be opened.
    monkeypatch.setenv("CALCMAP_CBIS_MIRROR", "unset:")
    monkeypatch.setenv("HF_ENDPOINT", "unset:")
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
def site(_site_folder, tmp_path):
    """That table as a library of the test's own."""
    from calcmap.core.api import Library

    return Library(shutil.copytree(_site_folder, tmp_path / "site"))


@pytest.fixture(scope="session")
def _encoder_file(tmp_path_factory):
    from calcmap.core.api import get_encoder
    from support.encoder import weights_file

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALCMAP_HOME", str(tmp_path_factory.mktemp("home")))
        return get_encoder(weights_file().parent)


@pytest.fixture
def encoder(_encoder_file, home):
    """Puts the image encoder on the test's machine."""
    return shutil.copytree(_encoder_file.parent, home / "encoder") / _encoder_file.name


@pytest.fixture(scope="session")
def cbis(tmp_path_factory):
    """Made with the image encoder where there are weights for it. A test uses that by asking for `encoder` too."""
    from calcmap.core.api import Library, get_encoder, import_table
    from support.data import DATA
    from support.encoder import weights_file

    folder = tmp_path_factory.mktemp("libraries") / "cbis"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALCMAP_HOME", str(tmp_path_factory.mktemp("home")))
        with suppress(pytest.skip.Exception):
            get_encoder(weights_file())
        report = import_table(DATA / "cbis-crops" / "cases.csv", folder)
    assert (report.added, report.problems) == (361, [])
    return Library(folder)


@pytest.fixture
def run(capsys):
    """Runs the command line, and gives its status, output and complaints."""
    from calcmap.viewer.cli import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run
