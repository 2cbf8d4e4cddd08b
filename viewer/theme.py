"""Dark and quiet, for a reading room."""

from dataclasses import dataclass
from importlib.resources import files

from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from calcmap.core.lexicon import Pathology

BLACK = QColor("#000000")
CANVAS = QColor("#0d0f11")
PANEL = QColor("#16191c")
CONTROL = QColor("#23282d")
LINE = QColor("#333a41")
DIM = QColor("#8a939c")
TEXT = QColor("#c9ced3")
ACCENT = QColor("#d9b84a")  # the query, and whatever is the user's own
MARK = QColor("#6fcf97")
PROPOSAL = QColor("#4fd2ff")
OTHER_CLUSTER = QColor("#c3a6ff")  # one that is not the query
LIT = QColor("#f2f4f6")
SERIES = ("#d9b84a", "#56b4e9", "#e8743b", "#6fcf97", "#cc79a7", "#c9ced3", "#9b8cf0", "#4fc3c0", "#e06c75", "#a3be4c")


@dataclass(frozen=True)
class Badge:
    """An outcome by colour, letter and shape, so that it survives colour blindness and print."""

    letter: str
    colour: QColor
    corners: int  # 0: a disc
    filled: bool = True


BADGES = {
    Pathology.MALIGNANT: Badge("M", QColor("#e8743b"), 4),
    Pathology.HIGH_RISK: Badge("H", QColor("#cc79a7"), 6),
    Pathology.BENIGN: Badge("B", QColor("#56a4d9"), 0),
    Pathology.BENIGN_WITHOUT_CALLBACK: Badge("b", QColor("#56a4d9"), 0, filled=False),
    None: Badge("?", DIM, 0, filled=False),
}


def icon(name: str) -> QIcon:
    """Drawn from its SVG at whatever density the screen has."""
    return QIcon(str(files("calcmap.resources") / "icons" / f"{name}.svg"))


def apply_theme(application: QApplication) -> None:
    role, palette = QPalette.ColorRole, QPalette(CONTROL, PANEL)
    colours = {
        PANEL.name(): (role.Window, role.AlternateBase),
        CANVAS.name(): (role.Base,),
        CONTROL.name(): (role.Button, role.ToolTipBase),
        TEXT.name(): (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        DIM.name(): (role.PlaceholderText,),
        LIT.name(): (role.HighlightedText,),
        ACCENT.name(): (role.Link,),
        "#34526b": (role.Highlight, role.Accent),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#565e66"))
    resources = files("calcmap.resources")
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet((resources / "style.qss").read_text(encoding="utf-8"))
    application.setWindowIcon(QIcon(str(resources / "icon.svg")))
