"""Mammogram, map and findings. Each is on screen only while it has something to show."""

from collections.abc import Callable
from enum import StrEnum

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from calcmap.core.teaching.stages import Stage
from calcmap.viewer.findings.panel import FindingsPanel
from calcmap.viewer.image.area import ImageArea
from calcmap.viewer.image.close_up import CloseUp
from calcmap.viewer.map.area import MapArea
from calcmap.viewer.settings import Settings
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.floating import FloatingWindow


class Part(StrEnum):
    IMAGES = "mammogram"
    MAP = "map"
    FINDINGS = "findings"


_FINDINGS_WIDTH = 290, 380  # least and most, until the user drags it


class Workspace(QSplitter):
    changed = Signal()  # a part came, went, floated or was maximised

    def __init__(
        self, state: AppState, get_real_cases: Callable[[], object] | None = None, controls: bool = True
    ) -> None:
        super().__init__()
        self._state, self._close_up = state, CloseUp(state)
        self.images, self.map = ImageArea(state, controls), MapArea(state, controls)
        self.findings = FindingsPanel(state, get_real_cases)
        self.parts: dict[Part, QWidget] = dict(zip(Part, (self.images, self.map, self.findings), strict=True))
        self.floating: dict[Part, FloatingWindow] = {}
        self.maximised: Part | None = None
        self.widths = {Part.IMAGES: 590, Part.MAP: 1000, Part.FINDINGS: 320}  # only their ratios count
        self.filled: list[Part] = []  # those with something to show
        self.docked: list[Part] = []  # those on screen in the splitter
        self._dragged = self._answered = self._on_atlas = False
        self.setChildrenCollapsible(False)
        for part in self.parts.values():
            self.addWidget(part)
            part.hide()
        self.splitterMoved.connect(self._take_widths)
        self.images.controls.sensitivity.sliderReleased.connect(self._follow_the_state)
        state.changed.connect(self._follow_the_state)

    @property
    def images_only(self) -> bool:
        return self.docked == [Part.IMAGES]

    def toggle_maximised(self, part: Part) -> None:
        if part in self.floating:
            self.floating[part].toggle_maximised()
        else:
            self.maximised = None if self.maximised is part else part
            self._arrange()

    def toggle_floating(self, part: Part) -> None:
        """Into a window of its own, or back."""
        if window := self.floating.pop(part, None):
            self.insertWidget(sum(each not in self.floating for each in self._before(part)), self.parts[part])
            window.hide()
            window.deleteLater()
        else:
            window = self.floating[part] = FloatingWindow(self.window(), f"CalcMap: {part}", self.parts[part])
            window.dismissed.connect(lambda: self.toggle_floating(part))
            self.maximised = None if self.maximised is part else self.maximised
        self._arrange()

    def remember(self, settings: Settings) -> None:
        settings.set("maximised", self.maximised or "")
        settings.set("widths", " ".join(str(width) for width in self.widths.values()) if self._dragged else "")
        settings.set("map", self.map.saveState())
        for part in Part:
            window = self.floating.get(part)
            settings.set(f"floating/{part}", window.monitor if window else "")
            if window:
                settings.set(f"floating-{part}", window.saveGeometry())

    def recall(self, settings: Settings) -> None:
        """A part that floated on a monitor which has gone is back in the main window."""
        self.maximised = next((part for part in Part if part == settings.text("maximised")), None)
        widths = [int(word) for word in settings.text("widths").split() if word.isdecimal() and len(word) < 6]
        if len(widths) == len(Part) and all(widths):
            self.widths, self._dragged = dict(zip(Part, widths, strict=True)), True
        self.map.restoreState(settings.layout("map"))
        for part in Part:
            if settings.text(f"floating/{part}") in FloatingWindow.monitors():
                self.toggle_floating(part)
                self.floating[part].restoreGeometry(settings.layout(f"floating-{part}"))

    @staticmethod
    def _before(part: Part) -> list[Part]:
        return list(Part)[: list(Part).index(part)]

    def _follow_the_state(self) -> None:
        state, searching, reveals = self._state, self._state.searching, self._state.display.reveals
        atlas, was_answered = state.display.look.atlas, self._answered
        # Nothing moves between one answer and the next, nor under the slider that is being held.
        waiting = not (searching.obstacle or searching.frozen) or self.images.controls.sensitivity.isSliderDown()
        self._answered = searching.answer is not None or (was_answered and waiting)
        has_content = {
            Part.IMAGES: state.images.hung,
            Part.MAP: atlas or (self._answered and reveals(Stage.NEIGHBOURS)),
            Part.FINDINGS: self._answered and reveals(Stage.TERMS),
        }
        filled, atlas_came = [part for part in Part if has_content[part]], atlas and not self._on_atlas
        self._on_atlas = atlas
        if atlas_came and self.maximised is not Part.MAP and Part.MAP not in self.floating:
            self.maximised = None
        if self._answered and not was_answered and self.maximised is Part.IMAGES and Part.MAP not in self.floating:
            state.notices.tell("The similar cases are ready. F9 shows them.")
        if filled != self.filled or atlas_came:
            self.filled = filled
            self._arrange()
        else:
            self._follow_the_lesion()

    def _arrange(self) -> None:
        here = [part for part in self.filled if part not in self.floating]
        self.docked = [self.maximised] if self.maximised in here else here
        for part, widget in self.parts.items():
            widget.setVisible(part in self.docked or part in self.floating)
        for part, window in self.floating.items():
            window.setVisible(part in self.filled)
        self._share_the_width()
        self.changed.emit()
        self._follow_the_lesion()

    def _follow_the_lesion(self) -> None:
        if not self._state.searching.frozen:  # a lesson shows what its author saw
            self._close_up.follow(self._answered and Part.IMAGES in self.docked and Part.MAP in self.docked)

    def _share_the_width(self) -> None:
        total = sum(self.widths[part] for part in self.docked) or 1
        widths = {part: self.widths[part] / total * self.width() for part in self.docked}
        if len(widths) > 1 and Part.FINDINGS in widths and not self._dragged:  # text needs the same room on any screen
            findings = min(max(widths.pop(Part.FINDINGS), _FINDINGS_WIDTH[0]), _FINDINGS_WIDTH[1])
            stretch = max(self.width() - findings, 1) / sum(widths.values())
            widths = {part: width * stretch for part, width in widths.items()} | {Part.FINDINGS: findings}
        self.setSizes([round(widths.get(part, 0)) for part in Part if part not in self.floating])

    def _take_widths(self) -> None:
        now = {part: self.parts[part].width() for part in self.docked}
        stretch = sum(self.widths[part] for part in now) / max(sum(now.values()), 1)
        self.widths |= {part: max(round(width * stretch), 1) for part, width in now.items()}
        self._dragged = True

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_the_width()
