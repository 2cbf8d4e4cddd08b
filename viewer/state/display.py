"""How things are shown, whatever is open. A lesson's step saves and restores all of it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from PySide6.QtCore import QObject, Signal

from calcmap.core.teaching.stages import Stage


class Tool(StrEnum):
    WINDOW = "window"
    BOX = "box"
    ELLIPSE = "ellipse"
    LASSO = "lasso"
    RULER = "ruler"


@dataclass(frozen=True)
class Look:
    tool: Tool = Tool.WINDOW
    overlays: bool = True
    outlines: bool = True
    handles: bool = True  # on the chosen region; not in a saved picture
    loupe: bool = False
    atlas: bool = False  # in place of the map of similar cases
    gallery: bool = False  # likewise, unless the atlas is shown
    true_pixels: bool = False  # on the tiles, in place of the flattened pictures
    term_regions: bool = False  # on the map
    enhanced: bool = False
    private: bool = False  # no patient details, file names or burned-in labels
    stage: Stage = Stage.PATHOLOGY  # the last thing that is revealed


class Display(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.look = Look()

    def set(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.changed.emit()

    @property
    def shows_gallery(self) -> bool:
        """Never before the outcomes are revealed, as it sorts the cases by them."""
        return self.look.gallery and not self.look.atlas and self.reveals(Stage.PATHOLOGY)

    def toggle_gallery(self) -> None:
        self.set(gallery=not self.shows_gallery, atlas=False)

    def reveals(self, stage: Stage) -> bool:
        return self.look.stage >= stage
