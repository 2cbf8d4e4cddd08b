"""Every change to the marks. They are applied in the order asked, can be undone, and save themselves."""

import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from calcmap.core.detection.proposals import OFFERED_FROM, Proposal, Survey, survey
from calcmap.core.detection.regions import detect, mark_region, toggle_calcification
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Point
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.marks.autosave import remember_marks
from calcmap.core.marks.document import marks_of
from calcmap.core.marks.model import DEFAULT_SENSITIVITY, MAX_CLUSTERS, AcceptedTerm, Cluster, Region
from calcmap.core.progress import Cancelled
from calcmap.viewer.state.commands import SetClusters
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.images import Images
from calcmap.viewer.state.notices import Notices
from calcmap.viewer.state.worker import Worker

Clusters = tuple[Cluster, ...]
_MOST_PROPOSALS = 9
_SMALLEST_REGION_PIXELS = 3


@dataclass(frozen=True)
class _Edit:
    text: str
    document: Document
    # From the image, its clusters and the chosen one, to the new clusters and the one to choose.
    change: Callable[[Mammogram, Clusters, int], tuple[Clusters, int]]
    gesture: int = -1
    then: Callable[[], object] | None = None


class Marking(QObject):
    changed = Signal()
    spacing_needed = Signal(object)  # for this Document; edits wait for the answer, or for `abandon`

    def __init__(self, images: Images, worker: Worker, notices: Notices, remembers: bool) -> None:
        super().__init__()
        self._images, self._worker, self._notices, self._remembers = images, worker, notices, remembers
        self._edits: deque[_Edit] = deque()
        self._unsaved: dict[Document, object] = {}
        self.locked = False  # a lesson's marks are not the student's to change
        self._corrected: set[Document] = set()
        images.corrected.connect(self._corrected.add)
        images.changed.connect(self._image_changed)

    @property
    def pending(self) -> bool:
        return bool(self._edits)

    def draw(self, document: Document, region: Region) -> None:
        frame = document.shown.index if document.shown else None

        def change(image: Mammogram, clusters: Clusters, _: int) -> tuple[Clusters, int]:
            if region.box.within(image.bounds) is None:
                raise CalcMapError("That box lies outside the image.")
            # Drawing round the same spot again redraws that cluster, and keeps its terms and links.
            for number, old in enumerate(clusters):
                if old.frame == frame and region.box.overlap(old.region.box) > 0.5:
                    new = mark_region(image, region, frame, old.sensitivity or DEFAULT_SENSITIVITY, edits_of=old)
                    return (*clusters[:number], new, *clusters[number + 1 :]), number
            return _with_new(clusters, (mark_region(image, region, frame),))

        if min(region.box.width, region.box.height) >= _SMALLEST_REGION_PIXELS:
            self._queue(_Edit("draw a cluster", document, change))

    def add(self, document: Document, new: Clusters) -> None:
        """Such as from a file. What is marked already stays."""
        self._queue(_Edit("load marks", document, lambda _, clusters, __: _with_new(clusters, new)))
        self._queue(
            _Edit(
                "",
                document,
                lambda _, old, at: (old, at),
                then=lambda: self.choose(document, document.chosen),
            )
        )

    def toggle(self, point: Point, reach_mm: float) -> None:
        self._change_chosen(
            "add or remove a calcification",
            lambda image, cluster: toggle_calcification(image, cluster, point, reach_mm),
        )

    def set_sensitivity(self, sensitivity: float, gesture: int) -> None:
        def change(image: Mammogram, cluster: Cluster) -> Cluster:
            return detect(
                cut_patch(image, cluster.region.box, cluster.frame), replace(cluster, sensitivity=sensitivity)
            )

        if len(self._edits) > 1 and self._edits[-1].gesture == gesture:
            self._edits.pop()
        self._change_chosen("change the sensitivity", change, gesture)

    def toggle_term(self, term: str, suggested: bool) -> None:
        def change(_: Mammogram, cluster: Cluster) -> Cluster:
            rest = tuple(accepted for accepted in cluster.terms if accepted.term != term)
            return replace(cluster, terms=rest if rest != cluster.terms else (*rest, AcceptedTerm(term, suggested)))

        self._change_chosen("change the terms", change)

    def link(self, lesion: str | None) -> None:
        """Join the chosen cluster to a lesion or, with None, make it a lesion of its own."""
        self._change_chosen("link views", lambda _, cluster: replace(cluster, lesion=lesion or uuid.uuid4().hex))

    def delete(self) -> None:
        if (document := self._images.active) and document.cluster:
            self._queue(
                _Edit(
                    "delete the cluster",
                    document,
                    lambda _, old, at: (old[:at] + old[at + 1 :], min(at, len(old) - 2)),
                )
            )

    def choose(self, document: Document, number: int) -> None:
        def show_its_frame() -> None:
            if document.cluster and document in self._images.hung:
                self._images.show_frame(document, document.cluster.frame)

        self._queue(_Edit("", document, lambda _, old, __: (old, number % max(len(old), 1)), then=show_its_frame))

    def undo(self, redo: bool = False) -> None:
        if self._edits:
            self.abandon()
        elif (document := self._images.active) and not self.locked:
            document.undo.redo() if redo else document.undo.undo()
            self.changed.emit()

    def find_clusters(self) -> None:
        if document := self._images.active:
            self.when_measurable(document, lambda: self._propose(document))

    def when_measurable(self, document: Document, then: Callable[[], object]) -> None:
        """As soon as the image's spacing is known. The user is asked for it if need be."""
        self._queue(_Edit("", document, lambda _, clusters, chosen: (clusters, chosen), then=then))

    def _propose(self, document: Document) -> None:
        image, frame = document.image, document.frame

        def arrive(found: Survey) -> None:
            if document.frame == frame:
                document.proposals = tuple(p for p in found.proposals if p.score >= OFFERED_FROM)[:_MOST_PROPOSALS]
                self._notices.tell(
                    "Click a dashed box to take it as a cluster; 1 is the strongest. Esc clears them."
                    if document.proposals
                    else "No cluster stands out. That does not make the image normal."
                )
                self.changed.emit()

        self._worker.submit("proposals", lambda _: survey(image, frame), arrive, "Finding clusters")

    def accept(self, document: Document, proposal: Proposal) -> None:
        document.proposals = tuple(other for other in document.proposals if other != proposal)
        self.draw(document, Region.of(proposal.box))

    def clear_proposals(self) -> None:
        for document in self._images.documents:
            document.proposals = ()
        self.changed.emit()

    def linked(self, document: Document) -> list[tuple[Document, Cluster]]:
        """The chosen cluster, and then the other views of its lesion."""
        if (cluster := document.cluster) is None:
            return []
        others = (
            (other, c) for other in self._images.same_patient(document) for c in other.clusters if other.image.spacing
        )
        return [
            (document, cluster),
            *((other, c) for other, c in others if c.lesion == cluster.lesion != "" and c is not cluster),
        ]

    def patient_id(self, document: Document) -> str:
        """As the user gave it, for this image or for any view that is linked to its cluster."""
        views = (document, *(other for other, _ in self.linked(document)))
        return next((view.patient_id for view in views if view.patient_id), "")

    def abandon(self) -> None:
        self._worker.drop("edit")
        self._edits.clear()
        self.changed.emit()

    def save_now(self) -> None:
        """What the worker has not yet written, before the program ends."""
        for document in list(self._unsaved):
            self._worker.finish(("save", document))
            remember_marks(marks_of(document.image, document.clusters), document.lesions_held)
            del self._unsaved[document]

    def _change_chosen(self, text: str, change: Callable[[Mammogram, Cluster], Cluster], gesture: int = -1) -> None:
        def edit(image: Mammogram, old: Clusters, at: int) -> tuple[Clusters, int]:
            return (*old[:at], change(image, old[at]), *old[at + 1 :]) if 0 <= at < len(old) else old, at

        if self._images.active:
            self._queue(_Edit(text, self._images.active, edit, gesture))

    def _queue(self, edit: _Edit) -> None:
        if not self.locked:
            self._edits.append(edit)
            self._start_next()
            self.changed.emit()

    def _start_next(self) -> None:
        if not self._edits or self._worker.is_working_on("edit"):
            return
        edit = self._edits[0]
        image, clusters, chosen = edit.document.image, edit.document.clusters, edit.document.chosen
        if not edit.document.recalled:  # an edit before the saved marks are back would be saved over them
            self._images.recall(edit.document)
        elif image.spacing is None:
            self.spacing_needed.emit(edit.document)
        else:
            self._worker.submit(
                "edit", lambda _: edit.change(image, clusters, chosen), self._apply, "Marking", self._fail
            )

    def _apply(self, result: tuple[Clusters, int]) -> None:
        edit, (clusters, chosen) = self._edits.popleft(), result
        if clusters == edit.document.clusters:
            edit.document.chosen = chosen
        else:
            edit.document.undo.push(SetClusters(edit.text, edit.document, clusters, chosen, self._save, edit.gesture))
        if edit.then:
            edit.then()
        self._start_next()
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._notices.failure(error)
        self._edits.clear() if isinstance(error, Cancelled) else self._edits.popleft()
        self._start_next()
        self.changed.emit()

    def _image_changed(self, document: Document) -> None:
        if document in self._corrected and document.recalled:  # any sooner, its saved marks would be overwritten
            self._corrected.remove(document)
            self._save(document)
        self._start_next()

    def _save(self, document: Document) -> None:
        if self._remembers:
            document.lesions_held |= {cluster.lesion for cluster in document.clusters}
            image, clusters, held = document.image, document.clusters, document.lesions_held
            self._unsaved[document] = None
            self._worker.submit(
                ("save", document),
                lambda _: remember_marks(marks_of(image, clusters), held),
                lambda _: self._unsaved.pop(document),
            )


def _with_new(clusters: Clusters, new: Clusters) -> tuple[Clusters, int]:
    """The first new cluster is chosen. Each gets a lesion of its own, which other views can then join."""
    known = [replace(cluster, lesion="") for cluster in clusters]
    added = tuple(replace(c, lesion=c.lesion or uuid.uuid4().hex) for c in new if replace(c, lesion="") not in known)
    # Another state of a cluster that is here takes its place, or the lesion would be its own second view.
    clusters = tuple(c for c in clusters if (c.lesion, c.frame) not in {(a.lesion, a.frame) for a in added})
    if len(clusters) + len(added) > MAX_CLUSTERS:
        raise CalcMapError(f"An image can hold at most {MAX_CLUSTERS} clusters.")
    return clusters + added, len(clusters) if added else len(clusters) - 1
