"""The library that is being searched, and the one that new cases go into."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from calcmap.core.library.builtin import builtin_library
from calcmap.core.library.keys import KEY_MOVED
from calcmap.core.library.library import Library
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Cancelled, Progress
from calcmap.viewer.state.notices import Notices
from calcmap.viewer.state.worker import Worker

Result = TypeVar("Result")
_CATCH_UP_MS = 15_000
_NAMED = 3  # damaged cases, in one notice


@dataclass(frozen=True)
class NamedLibrary:
    """A library with its name, which is read once, as the folder may be on a slow network."""

    library: Library
    name: str


class Libraries(QObject):
    changed = Signal()  # another library, or other cases in it
    destination_changed = Signal()
    trained = Signal()

    def __init__(self, worker: Worker, notices: Notices) -> None:
        super().__init__()
        self._worker, self._notices = worker, notices
        self.library: Library | None = None
        self.snapshot: Snapshot | None = None
        self.writable = False  # asked once, as the folder may be on a slow network
        self.destination: NamedLibrary | None = None  # a library that was filled while another was being searched
        self._awaited: Library | None = None  # is being filled for the first time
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

    @property
    def has_key(self) -> bool:
        return bool(self.snapshot and self.snapshot.keys)

    @property
    def other_destination(self) -> NamedLibrary | None:
        """The destination, unless it is the library that is being searched."""
        searched = self.library and self.library.folder.absolute()
        return self.destination if self.destination and self.destination.library.folder.absolute() != searched else None

    def set_destination(self, destination: NamedLibrary | None) -> None:
        self.destination = destination
        self.destination_changed.emit()

    def recall_destination(self, folder: Path) -> None:
        def read(_: Progress) -> NamedLibrary | None:
            library = Library(folder)
            return NamedLibrary(library, str(library.fact("name"))) if library.writable else None

        self._worker.submit("destination", read, self.set_destination, on_failure=lambda _: self.set_destination(None))

    def open(self, folder: Path | None) -> None:
        """None: the simulated one. The present library stays if the other cannot be opened."""
        self.use(lambda progress: Library(folder) if folder else builtin_library(progress))

    def use(self, make: Callable[[Progress], Library], then: Callable[[], object] | None = None) -> None:
        upgrading = held_its_key = False

        def read(progress: Progress) -> tuple[Library, Snapshot, list[str]]:
            nonlocal upgrading, held_its_key
            library = make(progress)
            upgrading, held_its_key = library.needs_upgrade, library.holds_its_key
            library.upgrade(progress)
            return library, library.snapshot(), library.set_aside()

        def arrive(opened: tuple[Library, Snapshot, list[str]]) -> None:
            library, snapshot, damaged = opened
            left_aside, self._awaited = self.library and self.other_destination, None
            self.set(library, snapshot)
            if left_aside and self.other_destination and self.can_change:  # the user has moved on to a third library
                self.set_destination(None)
            if held_its_key and snapshot.keys:
                self._notices.tell(f"{KEY_MOVED}: Library ▸ Share its key with a colleague.")
            if damaged:
                self._notices.error(
                    " ".join(damaged[:_NAMED]) + f" So are {len(damaged) - _NAMED} more." * bool(damaged[_NAMED:])
                )
            if then:
                then()

        def fail(error: BaseException) -> None:
            self._notices.failure(error)
            if upgrading and isinstance(error, Cancelled):
                self._notices.tell("The upgrade was stopped, and nothing is lost. Open the library again to go on.")
            self.changed.emit()

        self._worker.submit("library", read, arrive, "Opening the library", fail)

    def set(self, library: Library, snapshot: Snapshot) -> None:
        self.library, self.snapshot, self.writable = library, snapshot, library.writable
        if self.destination and not self.other_destination:  # it may have been renamed
            self.destination = NamedLibrary(library, snapshot.name)
        self.changed.emit()

    def catch_up_models(self, snapshot: Snapshot) -> None:
        """Train, in the background, each model for which an older one has had to answer."""
        if snapshot.models.outdated:
            self._worker.submit("training", snapshot.models.catch_up, lambda _: self.trained.emit())

    def start_library(self, make: Callable[[Progress], NamedLibrary], fill: Callable[[NamedLibrary], object]) -> None:
        """Make a library and fill it. The present one is searched until the new one can answer."""

        def arrive(new: NamedLibrary) -> None:
            self._awaited = new.library
            fill(new)

        self._worker.submit(object(), make, arrive)

    def change(
        self,
        activity: str,
        work: Callable[[Library, Progress], Result],
        then: Callable[[Result], object] | None = None,
        library: Library | None = None,
    ) -> None:
        """Change the open library, or another. Whatever was committed is shown, even after a Cancel."""
        if (target := library or self.library) is None:
            return
        channel = object()  # of its own, as one change must never supersede another

        def done(result: Result) -> None:
            self._count_change(-1)
            if then:
                then(result)

        def fail(error: BaseException) -> None:
            self._notices.failure(error)
            # Cancelled work is still committing its last cases. What follows it on its channel waits for that.
            self._worker.submit(channel, lambda _: None, lambda _: self._count_change(-1))

        self._worker.submit(channel, lambda progress: work(target, progress), done, activity, fail)
        self._count_change(+1)

    def _count_change(self, step: int) -> None:
        self._changes += step
        self._catching_up.start() if self._changes else self._catching_up.stop()
        if step < 0:
            self.refresh()

    def refresh(self) -> None:
        """Take up changes, this window's or another's."""
        if awaited := self._awaited:
            self._worker.submit("awaited", lambda _: awaited.snapshot(), partial(self._search_if_it_answers, awaited))
        if (library := self.library) is None:
            return

        def arrive(snapshot: Snapshot) -> None:
            if library is self.library and (not self.snapshot or vars(snapshot) != vars(self.snapshot)):
                self.set(library, snapshot)

        def read(progress: Progress) -> Snapshot:
            library.upgrade(progress)  # a colleague's CalcMap may have added cases with another encoder
            return library.snapshot()

        self._worker.submit("refresh", read, arrive)

    def _search_if_it_answers(self, library: Library, snapshot: Snapshot) -> None:
        if library is not self._awaited:
            return
        # A query never retrieves its own patient, so a library needs two patients to answer.
        if len(snapshot.index.patient_numbers) > 1 or not (self.snapshot and len(self.snapshot.index)):
            self._awaited = None
            self.set(library, snapshot)
        elif not self._changes:
            self._awaited = None
