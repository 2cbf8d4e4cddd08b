"""The guides, the sheet of keys, and what CalcMap is."""

from collections.abc import Iterable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QGridLayout, QTextBrowser, QWidget

from calcmap.core.search.wording import INTENDED_USE
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.widgets.basics import boxed, button, column, label, row, scrolled

_MOUSE = (
    ("Left drag", "Window, or the tool in hand"),
    ("Right or Shift drag", "Draw round a cluster"),
    ("Middle or Alt drag", "Pan"),
    ("Wheel", "Zoom, or step frames (Ctrl zooms)"),
    ("Click in a cluster", "Add or remove a calcification"),
    ("Ctrl click", "Add one outside the cluster"),
    ("Drag a handle", "Move or resize the region"),
    ("Double-click a view", "Show it alone, and back"),
    ("Click a thumbnail", "Compare it with the query"),
    ("Double-click it", "Make it the query"),
)
_COLUMNS = 3
_FIRST_GUIDE = "radiologist.md"


def show_keys(parent: QWidget, keys: Iterable[tuple[str, str]]) -> None:
    """`keys` are pairs of a key and what it does."""
    lines, grid = [*_MOUSE, *keys], QGridLayout()
    per_column = -(-len(lines) // _COLUMNS)
    grid.setHorizontalSpacing(10)
    for number, (key, meaning) in enumerate(lines):
        across, down = divmod(number, per_column)
        grid.addWidget(label(key, "caution"), down, 2 * across, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(meaning), down, 2 * across + 1)
    Dialog(parent, "Mouse and keys").present(column(scrolled(boxed(grid))), 1180, 560)


def show_guides(parent: QWidget) -> None:
    """An installer puts the docs among the resources; a checkout has them beside its source."""
    folders = Path(str(files("calcmap.resources"))) / "help", Path(__file__).resolve().parents[2] / "docs", Path("docs")
    page = QTextBrowser()
    if first := next((folder / _FIRST_GUIDE for folder in folders if (folder / _FIRST_GUIDE).is_file()), None):
        page.setSource(QUrl.fromLocalFile(str(first.absolute())))
    else:
        page.setPlainText("The guides come with the installers, and are in the docs folder of CalcMap’s source.")
    Dialog(parent, "Guides").present(column(row(button("◂ Back", page.backward), None), page), 1000, 760)


def show_about(parent: QWidget) -> None:
    paragraphs = (
        INTENDED_USE,
        "After Wei, Yang, Wernick and Nishikawa (2009), and Petkova and Ballesteros (2005).",
        "The filter that finds calcifications was trained on tissue from CBIS-DDSM"
        " (Sawyer-Lee, Gimenez, Hoogi and Rubin; CC BY 3.0).",
    )
    title = label(f"CalcMap {version('calcmap')}", "title")
    Dialog(parent, "About CalcMap").present(column(title, *(label(text, wrap=True) for text in paragraphs), gap=10))
