"""What the window shows while nothing is open."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from calcmap.core.search.wording import INTENDED_USE
from calcmap.viewer.widgets.basics import boxed, button, column, label, row

Offer = tuple[str, Callable[[], object]]


class StartScreen(QWidget):
    def __init__(self, first: Sequence[Offer], sections: dict[str, Sequence[Offer]]) -> None:
        super().__init__()
        what = "Open or drop a mammogram, then mark a cluster of calcifications to see the cases like it."
        self.buttons = {text: button(text, run) for offers in (first, *sections.values()) for text, run in offers}
        self.buttons[first[0][0]].setProperty("role", "primary")
        content = column(
            label("CalcMap", "title"),
            label(what, wrap=True),
            row(*(self.buttons[text] for text, _ in first), None),
            gap=12,
        )
        for heading, offers in sections.items():
            content.addLayout(column(label(heading, "heading"), row(*(self.buttons[text] for text, _ in offers), None)))
        content.addSpacing(14)
        content.addWidget(label(INTENDED_USE, "dim"))
        card = boxed(content)
        card.setFixedWidth(520)
        self.setLayout(column(None, row(None, card, None), None))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
