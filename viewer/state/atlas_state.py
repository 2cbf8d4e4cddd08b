"""The atlas of the open library. It is laid out only while it is on screen."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from calcmap.core.arrays import Array
from calcmap.core.library.case import Case
from calcmap.core.library.library import Library
from calcmap.core.progress import Cancelled
from calcmap.core.search.atlas import Atlas, Grouping
from calcmap.viewer.faults import message_for
from calcmap.viewer.state.display import Display
from calcmap.viewer.state.libraries import Libraries
from calcmap.viewer.state.worker import Worker

MOST_LISTED = 300


class AtlasState(QObject):
    changed = Signal()

    def __init__(self, display: Display, libraries: Libraries, worker: Worker) -> None:
        super().__init__()
        self._display, self._libraries, self._worker = display, libraries, worker
        self._wanted: object = None
        self._shown_for: Library | None = None
        self._chosen_before: tuple[Library | None, list[int]] = None, []
        self.atlas: Atlas | None = None
        self.obstacle = ""
        self.coloured_by = "pathology"
        self.grouping = Grouping([], np.zeros(0, int))
        self.hidden: frozenset[str] = frozenset()  # names of groups
        self.shown: Array = np.zeros(0, int)  # rows
        self.chosen: Array = np.zeros(0, int)  # rows, by a lasso, a search or a click
        self.listed: list[Case] = []
        for signal in (display.changed, libraries.changed):
            signal.connect(self._lay_out)

    @property
    def chosen_ids(self) -> list[int]:
        return self.atlas.index.examples.ids[self.chosen].tolist() if self.atlas else []

    def colour_by(self, name: str, hidden: frozenset[str] = frozenset()) -> None:
        if self.atlas:
            self.coloured_by, self.hidden, self.grouping = name, hidden, self.atlas.grouped(name)
            self.shown = np.flatnonzero(~np.isin(self.grouping.names, list(hidden))[self.grouping.of_case])
        self.changed.emit()

    def toggle_group(self, name: str) -> None:
        self.colour_by(self.coloured_by, self.hidden ^ {name})

    def choose(self, rows: Array) -> None:
        self.chosen, self.listed = np.intersect1d(rows, self.shown).astype(int), []
        if library := self._libraries.library:
            ids = self.chosen_ids[:MOST_LISTED]
            self._worker.submit("atlas list", lambda _: library.cases(ids), self._list)
        self.changed.emit()

    def search(self, text: str) -> None:
        if atlas := self.atlas:
            self._worker.submit(
                "atlas choice", lambda _: atlas.matching(text) if text.strip() else np.zeros(0, int), self.choose
            )

    def lasso(self, polygon: Array) -> None:
        if atlas := self.atlas:
            self._worker.submit("atlas choice", lambda _: atlas.inside(polygon), self.choose)

    def _list(self, cases: list[Case]) -> None:
        self.listed = cases
        self.changed.emit()

    def _lay_out(self) -> None:
        snapshot = self._libraries.snapshot
        wanted = snapshot.index if snapshot and (self._display.look.atlas or self.atlas) else None
        if wanted is not self._wanted:
            self._wanted = wanted if self._display.look.atlas else None
            self._show(None, "Laying out the atlas…")
            if snapshot and self._wanted is not None:
                self._worker.submit(
                    "atlas",
                    lambda progress: Atlas.of(snapshot, progress),
                    self._show,
                    "Laying out the atlas",
                    self._fail,
                )

    def _fail(self, error: BaseException) -> None:
        self._show(None, "Cancelled." if isinstance(error, Cancelled) else message_for(error))

    def _show(self, atlas: Atlas | None, obstacle: str = "") -> None:
        for channel in ("atlas choice", "atlas list"):
            self._worker.drop(channel)
        if self.atlas:
            self._chosen_before = self._shown_for, self.chosen_ids
        self.atlas, self.obstacle, self.chosen, self.listed = atlas, obstacle, np.zeros(0, int), []
        self._shown_for = self._libraries.library
        self.colour_by(self.coloured_by, self.hidden)
        library, ids = self._chosen_before
        if atlas and ids and library is self._shown_for:  # laid out again after an edit
            self.choose(np.flatnonzero(np.isin(atlas.index.examples.ids, ids)))
