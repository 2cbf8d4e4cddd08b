"""An older CalcMap's library, as its user meets it."""

import shutil
import threading
from pathlib import Path

import pytest

from calcmap.core.api import Library
from calcmap.core.library import upgrade


@pytest.fixture
def old(home):
    """A library of format 1 in the data folder, which passes for one of real cases."""
    library = Library(shutil.copytree(Path(__file__).parents[1] / "released/1/adopted", home / "libraries" / "old"))
    library.set_facts(simulated=False)
    return library


def test_the_user_is_told_of_a_stopped_upgrade_and_of_the_key(launch, old, tmp_path, monkeypatch):
    app, before = launch(Library.create(tmp_path / "other")), old.file.read_bytes()
    app.window.menus["Switch to"].menu().aboutToShow.emit()
    assert old.file.read_bytes() == before

    begun, cancelled, leave = threading.Event(), threading.Event(), upgrade.leave_format_1
    with monkeypatch.context() as patch:
        patch.setattr(upgrade, "leave_format_1", lambda *given: (begun.set(), cancelled.wait(60), leave(*given)))
        app.state.libraries.open(old.folder)
        assert begun.wait(60)
        (task,) = [task for task in app.state.worker.tasks if task.activity == "Upgrading the library"]
        app.state.worker.cancel(task)
        cancelled.set()
        app.settle()
    assert "nothing is lost" in app.state.notices.text and app.state.libraries.snapshot.name == "other"

    app.menu("Switch to", "Simulated sample")
    assert len(app.state.libraries.snapshot.index) == 16 and "Share its key" in app.state.notices.text


def test_a_command_tells_of_the_key_once(old, run):
    first, second = (run("library", "info", "--library", old.folder)[2] for _ in range(2))
    assert "library key --help" in first and not second
