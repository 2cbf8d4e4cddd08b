"""One open image, with its marks and the way that it is being looked at."""

from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtGui import QUndoStack

from calcmap.core.detection.proposals import Proposal
from calcmap.core.imaging.geometry import Point
from calcmap.core.imaging.greyscale import Voi
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.shown import Shown
from calcmap.core.library.case import Case
from calcmap.core.marks.model import Cluster

Marked = tuple[Mammogram, tuple[Cluster, ...]]


@dataclass(eq=False)
class Document:
    image: Mammogram
    case: Case | None = None  # where the image is a library's crop
    clusters: tuple[Cluster, ...] = ()
    base: Marked | None = None  # as last saved or recalled; whatever differs from it is this window's change
    chosen: int = 0  # which cluster is the query
    patient_id: str = ""  # as the user gave it, so that the library leaves her cases out; never stored
    recalled: bool = False  # its saved marks have been looked for
    asked_for_spacing: bool = False
    spacing_is_shared: bool = False  # given just now for another file, so a saved one does replace it
    spacing_is_fixed: bool = False  # given just now, so a saved one does not replace it
    proposals: dict[int, Proposal] = field(default_factory=dict)  # on its frame, by their rank in the study
    rulers: tuple[tuple[Point, Point], ...] = ()
    undo: QUndoStack = field(default_factory=QUndoStack)

    shown: Shown | None = None  # only while it hangs, so that memory stays flat
    frame: int | None = None  # the one wanted; `shown` may lag behind it
    window: Voi | None = None  # None: the file's first
    inverted: bool = False
    centre: Point | None = None  # in stored pixels; None: against its chest wall

    @property
    def cluster(self) -> Cluster | None:
        return self.clusters[self.chosen] if 0 <= self.chosen < len(self.clusters) else None

    @property
    def marked(self) -> Marked:
        return self.image, self.clusters

    @property
    def current_window(self) -> Voi | None:
        return self.window or (self.shown.first_window if self.shown else None)

    @property
    def file_name(self) -> str:
        return Path(self.image.name).name
