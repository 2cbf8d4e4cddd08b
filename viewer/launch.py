"""Starting Qt, with a plain message where it would otherwise abort."""

import os
import sys
from typing import TYPE_CHECKING

from calcmap.core.errors import CalcMapError
from calcmap.viewer.interpreter import favour_the_window, set_new_modules_aside

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_INSTALL = (
    "On Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1"
    " fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_MODULES_WATCHED_EVERY_MS = 100
_NO_DISPLAY = (
    "there is no display to show the window on. Run CalcMap from a desktop, connect with ssh -X, or install"
    " xvfb and use xvfb-run. The other commands need no display: see calcmap --help"
)


def missing_qt_library() -> str:
    """What to install before Qt can load; empty where it loads."""
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        return f"Qt cannot load a system library ({error}). {_INSTALL}"
    return ""


def start_qt(offscreen: bool = False) -> "QApplication":
    if missing := missing_qt_library():
        raise CalcMapError(missing)
    from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from calcmap.viewer.theme import apply_theme

    if isinstance(running := QApplication.instance(), QApplication):
        return running
    headless = sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )
    if headless and not offscreen:
        raise CalcMapError(_NO_DISPLAY)

    def leave_plainly(kind: QtMsgType, _context: object, _message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(
                f"calcmap: Qt cannot use the display. Check that DISPLAY is right. {_INSTALL}",
                file=sys.stderr,
                flush=True,
            )
            os._exit(1)

    qInstallMessageHandler(leave_plainly)
    # Elsewhere, a window that is never shown draws just as well, and with the system's fonts.
    application = QApplication(
        ["calcmap", *(["-platform", "offscreen"] if offscreen and sys.platform == "linux" else [])]
    )
    qInstallMessageHandler(_quiet if offscreen else None)
    application.setApplicationName("CalcMap")
    apply_theme(application)
    favour_the_window()
    watch = QTimer(application, interval=_MODULES_WATCHED_EVERY_MS)  # workers import large packages at any time
    watch.timeout.connect(set_new_modules_aside)
    watch.start()
    return application


def _quiet(*_: object) -> None:
    """Qt warns of everything that a screenless platform lacks, and none of it matters."""
