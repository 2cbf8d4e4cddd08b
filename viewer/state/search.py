"""Findings that follow the marks. An answer is shown only for the question that is on screen."""

from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from calcmap.core.annotation.grounds import Grounds, grounds_for
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.library.crop import Crop, crop_on_screen
from calcmap.core.library.library import Library
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.marks.model import Cluster
from calcmap.core.progress import Cancelled, Progress
from calcmap.core.search.engine import search
from calcmap.core.search.findings import GALLERY_KINDS, Findings, Neighbour
from calcmap.core.search.query import Options, Query
from calcmap.viewer.faults import message_for
from calcmap.viewer.state.images import Images
from calcmap.viewer.state.libraries import Libraries
from calcmap.viewer.state.marks import Marking
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.state.worker import Worker


@dataclass(frozen=True)
class SearchRequest:
    views: tuple[tuple[Mammogram, Cluster], ...]
    snapshot: Snapshot
    options: Options
    patient_id: str
    library: Library = field(compare=False)


@dataclass(frozen=True, eq=False)
class SearchResult:
    findings: Findings
    picture: CasePicture  # of the query
    query: Query | None = None  # None in a lesson, whose findings were saved


class Searching(QObject):
    changed = Signal()
    outdated = Signal()  # at once, whereas `changed` waits a moment for the new answer
    selection_changed = Signal()

    def __init__(self, images: Images, marking: Marking, libraries: Libraries, worker: Worker) -> None:
        super().__init__()
        # Most answers come sooner than this. Dimming the old one meanwhile would flicker, and slow the new one.
        self._patience = QTimer(self, singleShot=True, interval=150)
        self._patience.timeout.connect(self.changed)
        self._images, self._marking, self._libraries, self._worker = images, marking, libraries, worker
        self.options = Options()
        self.answer: SearchResult | None = None
        self.obstacle = ""  # why there is no answer
        self.selected: Neighbour | None = None
        self.selected_view = 0  # 0: the view that matched; then the lesion's others
        self.hovered: Neighbour | None = None
        self.lit_term = ""
        self.grounds: Grounds | None = None  # of the lit term, on the active cluster
        self.frozen = False  # the answer was given, and is not searched for
        self._asked: SearchRequest | None = None
        self._answered: SearchRequest | None = None
        self._subject: object = None
        for signal in (images.hung_changed, images.changed, marking.changed, libraries.changed):
            signal.connect(self._ask)
        libraries.trained.connect(self.ask_again)

    @property
    def findings(self) -> Findings | None:
        return self.answer.findings if self.answer else None

    @property
    def stale(self) -> bool:
        """The answer is for the same lesion, but from before its last change."""
        return bool(self.answer) and not self.frozen and (self._marking.pending or self._asked != self._answered)

    @property
    def awaited(self) -> bool:
        """An answer is on its way, whether or not an older one is shown."""
        return self.stale or self._marking.pending or self._worker.is_working_on("search")

    def ask_again(self) -> None:
        self._asked = None
        self._ask()

    def set_options(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self._ask()

    def clear_refinements(self) -> None:
        self.set_options(**vars(self.options.unrefined()))

    def give_feedback(self, more: bool) -> None:
        """On the selected case. Saying "more" of it again takes that back."""
        case, options = {self.selected.case.id} if self.selected else set(), self.options
        if more:
            self.set_options(more_like=options.more_like ^ case, less_like=options.less_like - case)
        else:
            self.set_options(more_like=options.more_like - case, less_like=options.less_like | case)

    def select(self, neighbour: Neighbour | None, view: int = 0) -> None:
        self.selected, self.selected_view = neighbour, view
        self.selection_changed.emit()

    def step_selection(self, steps: int, in_gallery: bool = False) -> None:
        """Through the gallery's cases, or the map's."""
        if (findings := self.findings) and self.selected:
            gallery = [n for kind in GALLERY_KINDS for n in findings.nearest_of(kind)]
            cases = gallery if in_gallery and gallery else findings.neighbours
            self.select(cases[(cases.index(self.selected) + steps) % len(cases) if self.selected in cases else 0])

    def step_view(self) -> None:
        if self.selected:
            self.select(self.selected, (self.selected_view + 1) % (len(self.selected.other_views) + 1))

    @property
    def selected_id(self) -> int | None:
        return (self.selected.case.id, *self.selected.other_views)[self.selected_view] if self.selected else None

    def hover(self, neighbour: Neighbour | None) -> None:
        if neighbour is not self.hovered:
            self.hovered = neighbour
            self.selection_changed.emit()

    def light(self, term: str) -> None:
        self.lit_term = "" if term == self.lit_term else term
        self._find_grounds()
        self.selection_changed.emit()

    def _find_grounds(self) -> None:
        self._worker.drop("grounds")
        self.grounds, term, document = None, self.lit_term, self._images.active
        if not (term and self.answer and document and (cluster := document.cluster)):
            return

        def arrive(grounds: Grounds | None) -> None:
            self.grounds = grounds
            self.selection_changed.emit()

        self._worker.submit("grounds", lambda _: grounds_for(term, document.image, cluster), arrive)

    def show(self, answer: SearchResult | None, obstacle: str = "") -> None:
        """The case under comparison stays so, if the user chose it and it is still among the neighbours."""
        before = self.findings.neighbours if self.findings else ()
        kept = self.selected.case.id if self.selected and self.selected not in before[:1] else None
        self.answer, self.obstacle, self.hovered = answer, obstacle, None
        neighbours = answer.findings.with_further if answer else ()
        self.selected = next((n for n in neighbours if n.case.id == kept), next(iter(neighbours), None))
        self.selected_view = 0
        self._patience.stop()
        self._find_grounds()
        self.changed.emit()
        self.selection_changed.emit()

    def _ask(self) -> None:
        if self.frozen:
            return
        document, library, snapshot = self._images.active, self._libraries.library, self._libraries.snapshot
        views = tuple(
            (each.image, replace(cluster, terms=()))
            for each, cluster in (self._marking.linked(document) if document else ())
        )
        subject = (views[0][1].lesion or (document, views[0][1].region), library) if views else None
        obstacle = self._obstacle(views)
        if subject != self._subject:
            self._subject, self.answer, self._answered, self._asked = subject, None, None, None
            self.options = replace(self.options, more_like=frozenset(), less_like=frozenset())
            if not obstacle:
                self.show(None)
        if obstacle or not (library and snapshot):
            self._worker.drop("search")
            self._asked = self._answered = None
            self.show(None, obstacle)
            return
        if self.options.measure not in ("", *snapshot.measures):
            self.options = replace(self.options, measure="")
        question = SearchRequest(
            views, snapshot, self.options, self._marking.patient_id(document) if document else "", library
        )
        if question != self._asked:
            self._asked = question
            self._submit(question)
        if not self.stale:
            self.changed.emit()
        elif not self._patience.isActive():
            self._patience.start()
            self.outdated.emit()

    def _obstacle(self, views: tuple[tuple[Mammogram, Cluster], ...]) -> str:
        if not views:
            return "Mark a cluster to see similar cases."
        if views[0][0].spacing is None:
            return "Give the size of a pixel first: Image ▸ Pixel spacing."
        if not (views[0][0].origin or views[0][1].calcifications):
            return "No calcification was found here. Click one to add it, raise the sensitivity, or draw elsewhere."
        if self._libraries.library is None:
            return "The library is being made ready." if self._libraries.opening else "Open a library to search."
        return ""

    def _submit(self, question: SearchRequest) -> None:
        last, patient_id, encoder = self.answer, question.patient_id, question.snapshot.index.examples.features.encoder
        same_views = self._answered and (self._answered.views, self._answered.patient_id) == (
            question.views,
            patient_id,
        )

        def answer(progress: Progress) -> SearchResult:
            if last and last.query and same_views and last.query.features.encoder is encoder:
                query, picture = last.query, last.picture
            else:
                crop: Crop = crop_on_screen(*question.views[0])
                query, picture = Query.of(question.views, patient_id, encoder=encoder), CasePicture.of(crop)
            previous = last.findings if last else None
            findings = search(query, question.library, question.options, previous, progress, wait_for_training=False)
            return SearchResult(findings, picture, query)

        def arrive(found: SearchResult) -> None:
            self._answered = question
            self.show(found)
            self._libraries.catch_up_models(question.snapshot)

        def fail(error: BaseException) -> None:
            self._answered = None
            self.show(None, "The search was cancelled." if isinstance(error, Cancelled) else message_for(error))

        self._worker.submit("search", answer, arrive, "Searching", fail)
