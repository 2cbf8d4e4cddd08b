"""The parts of the state, wired together, and the steps that involve several of them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from calcmap.core.detection.regions import mark_region
from calcmap.core.errors import CalcMapError
from calcmap.core.files.atomic import refuse_to_overwrite
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.lexicon import TERMS, Axis
from calcmap.core.library.builtin import sample_case
from calcmap.core.library.case import Case
from calcmap.core.library.labels import Labels
from calcmap.core.marks.model import Cluster
from calcmap.core.progress import Progress
from calcmap.core.search.query import Options
from calcmap.viewer.state.atlas_state import AtlasState
from calcmap.viewer.state.display import Display
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.images import Images
from calcmap.viewer.state.libraries import Libraries
from calcmap.viewer.state.marks import Marking
from calcmap.viewer.state.notices import Notices
from calcmap.viewer.state.pictures import Pictures
from calcmap.viewer.state.search import Searching
from calcmap.viewer.state.viewport import Viewport
from calcmap.viewer.state.worker import Worker

_HISTORY = 50


@dataclass(frozen=True)
class _Place:
    """Where Back returns to."""

    documents: list[Document]
    hung: list[Document]
    active: Document | None
    zoom: float | None
    options: Options


class AppState(QObject):
    changed = Signal()  # anything that may enable, disable or tick an action; so not each frame of a pan

    def __init__(self, window: QObject, remembers: bool = True) -> None:
        """Without `remembers`, as in a lesson or a screenshot, marks are neither recalled nor saved."""
        super().__init__(window)
        self.notices = Notices()
        self.worker = Worker(self.notices.failure)
        self.display = Display()
        self.images = Images(self.worker, self.notices, self.display, remembers)
        self.viewport = Viewport(self.images)
        self.marking = Marking(self.images, self.worker, self.notices, remembers)
        self.libraries = Libraries(self.worker, self.notices)
        self.pictures = Pictures(self.worker)
        self.libraries.changed.connect(self._show_the_library)
        self.searching = Searching(self.images, self.marking, self.libraries, self.worker)
        self.atlas = AtlasState(self.display, self.libraries, self.worker)
        self._history: list[_Place] = []
        for part in list(vars(self).values()):  # Qt then ends them with the window, and on its thread
            if isinstance(part, QObject):
                part.setParent(self)
        self.images.opened.connect(self._history.clear)
        for part in (self.display, self.marking, self.libraries, self.searching, self.atlas):
            part.changed.connect(self.changed)
        for signal in (self.images.hung_changed, self.images.changed, self.searching.selection_changed):
            signal.connect(self._announce)

    def _show_the_library(self) -> None:
        self.pictures.read_from(self.libraries.library)

    def _announce(self) -> None:
        self.changed.emit()

    @property
    def can_go_back(self) -> bool:
        return bool(self._history)

    def accepted_labels(self, document: Document) -> Labels:
        """The terms that the user has given the chosen lesion, in any of its views."""
        accepted = {term.term: term for _, cluster in self.marking.linked(document) for term in cluster.terms}
        axes = self.libraries.snapshot.index.axes if self.libraries.snapshot else {}
        axes = axes | {name: term.axis for name, term in TERMS.items()}
        return Labels(
            morphology=tuple(term for term in accepted if axes.get(term) is not Axis.DISTRIBUTION),
            distribution=tuple(term for term in accepted if axes.get(term) is Axis.DISTRIBUTION),
            suggested=tuple(name for name, term in accepted.items() if term.suggested),
        )

    def save(self, path: Path, write: Callable[[Progress], object], activity: str = "Saving", note: str = "") -> None:
        """Write a file that the user has named, off the UI thread, and say when it is there."""
        sources = [Path(document.image.name) for document in self.images.documents]

        def work(progress: Progress) -> None:
            refuse_to_overwrite(path, *sources)
            write(progress)

        self.worker.submit(path, work, lambda _: self.notices.tell(f"Saved {path.name}{note}."), activity)

    @property
    def saving(self) -> bool:
        return any(isinstance(task.channel, Path) for task in self.worker.tasks)

    def open_sample(self) -> None:
        def make(_: Progress) -> tuple[Mammogram, Cluster]:
            image, box = sample_case()
            return image, mark_region(image, box)

        self.worker.submit("open", make, lambda made: self.show_marked(*made), "Making the sample case")

    def show_marked(self, image: Mammogram, cluster: Cluster, case: Case | None = None) -> None:
        self.images.show([Document(image, case, (cluster,))])

    def open_case(self, case_id: int) -> None:
        """Make a library's case the query."""
        if (library := self.libraries.library) is None or self.searching.frozen:
            return

        def read(_: Progress) -> tuple[Mammogram, Cluster, Case]:
            if not (cases := library.cases([case_id])):
                raise CalcMapError("That case is no longer in the library.")
            return *library.crop(case_id).as_image(cases[0].case_id, cases[0].labels, cases[0].simulated), cases[0]

        def arrive(found: tuple[Mammogram, Cluster, Case]) -> None:
            images = self.images
            self._history.append(
                _Place(
                    images.documents, images.hanging, images.active, self.viewport.chosen_zoom, self.searching.options
                )
            )
            del self._history[1:-_HISTORY]  # the first is the user's own study
            self.show_marked(*found)

        self.worker.submit("open", read, arrive, "Opening the case")

    def open_selected(self) -> None:
        if case_id := self.searching.selected_id:
            self.open_case(case_id)

    def go_back(self) -> None:
        if self._history:
            place = self._history.pop()
            self.images.show(place.documents, place.hung, place.active)
            if place.zoom:
                self.viewport.zoom_to(place.zoom)
            self.searching.set_options(**vars(place.options))
