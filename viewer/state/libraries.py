"""The library that is being searched."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from calcmap.core.encoder.running import encoder_file
from calcmap.core.library.builtin import builtin_library
from calcmap.core.library.library import Library, Snapshot
from calcmap.core.progress import Progress
from calcmap.viewer.state.notices import Notices
from calcmap.viewer.state.worker import Worker

Result = TypeVar("Result")
_CATCH_UP_MS = 15_000


class Libraries(QObject):
    changed = Signal()  # another library, or other cases in it

    def __init__(self, worker: Worker, notices: Notices) -> None:
        super().__init__()
        self._worker, self._notices = worker, notices
        self.library: Library | None = None
        self.snapshot: Snapshot | None = None
        self.writable = False  # asked once, as the folder may be on a slow network
        self._changes = 0
        # A long import can be searched as it grows.
        self._catching_up = QTimer(self, interval=_CATCH_UP_MS)
        self._catching_up.timeout.connect(self.refresh)

    @property
    def opening(self) -> bool:
        return self._worker.is_working_on("library")

    @property
    def can_change(self) -> bool:
        return bool(self.snapshot and self.writable and not self.snapshot.simulated)

    def open(self, folder: Path | None) -> None:
        """None: the simulated one. The present library stays if the other cannot be opened."""
        self.use(lambda progress: Library(folder, progress) if folder else builtin_library(progress))

    def use(self, make: Callable[[Progress], Library], then: Callable[[], object] | None = None) -> None:
        def read(progress: Progress) -> tuple[Library, Snapshot]:
            library = make(progress)
            return library, library.snapshot()

        def arrive(opened: tuple[Library, Snapshot]) -> None:
            self.set(*opened)
            self.encode()
            if then:
                then()

        def fail(error: BaseException) -> None:
            self._notices.failure(error)
            self.changed.emit()

        self._worker.submit("library", read, arrive, "Opening the library", fail)

    def set(self, library: Library, snapshot: Snapshot) -> None:
        self.library, self.snapshot, self.writable = library, snapshot, library.writable
        self.changed.emit()

    def encode(self) -> None:
        """Give the library's cases the encodings that they lack. Meanwhile it is searched without any."""
        self._worker.drop("encode")
        if not (self.library and self.snapshot and encoder_file()) or self.snapshot.index.uses_encoder:
            return
        if self.writable:
            self._worker.submit("encode", self.library.encode, lambda _: self.refresh(), "Encoding the library’s cases")
        else:
            self.refresh()  # it may have come with encodings

    def change(
        self,
        activity: str,
        work: Callable[[Library, Progress], Result],
        then: Callable[[Result], object] | None = None,
    ) -> None:
        """Change the open library. Whatever was committed is shown, even after a Cancel."""
        if (target := self.library) is None:
            return

        def done(result: Result) -> None:
            self._count_change(-1)
            if then:
                then(result)

        def fail(error: BaseException) -> None:
            self._notices.failure(error)
            self._count_change(-1)

        # A channel of its own, as one change must never supersede another.
        self._worker.submit(object(), lambda progress: work(target, progress), done, activity, fail)
        self._count_change(+1)

    def _count_change(self, step: int) -> None:
        self._changes += step
        self._catching_up.start() if self._changes else self._catching_up.stop()
        if step < 0:
            self.refresh()

    def refresh(self) -> None:
        """Take up changes, this window's or another's."""
        if (library := self.library) is None:
            return

        def arrive(snapshot: Snapshot) -> None:
            if library is self.library and (not self.snapshot or vars(snapshot) != vars(self.snapshot)):
                self.set(library, snapshot)

        self._worker.submit("refresh", lambda _: library.snapshot(), arrive)
