"""Every change to the marks. They are applied in the order asked, can be undone, and save themselves."""

import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from calcmap.core.detection.proposals import OFFERED_FROM, Proposal, survey
from calcmap.core.detection.regions import detect, mark_region, toggle_calcification
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Point
from calcmap.core.imaging.hanging import why_not_pooled
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.marks.merge import Clusters, counterparts
from calcmap.core.marks.model import DEFAULT_SENSITIVITY, MAX_CLUSTERS, AcceptedTerm, Cluster, Region
from calcmap.core.progress import Cancelled, Progress
from calcmap.core.report import counted
from calcmap.viewer.state.autosave import Autosave
from calcmap.viewer.state.commands import SetClusters
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.images import MOST_PANES, Images
from calcmap.viewer.state.notices import Notices
from calcmap.viewer.state.worker import Worker

View = tuple[Document, Cluster]
_MOST_PROPOSALS = 9  # in one view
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
        self._images, self._worker, self._notices = images, worker, notices
        self._edits: deque[_Edit] = deque()
        self._autosave = Autosave(images, worker, lambda: self.pending) if remembers else None
        self.locked = False  # a lesson's marks are not the student's to change
        images.changed.connect(self._image_changed)

    @property
    def pending(self) -> bool:
        return bool(self._edits)

    def draw(self, document: Document, region: Region) -> None:
        frame = document.shown.index if document.shown else None

        def change(image: Mammogram, clusters: Clusters, _: int) -> tuple[Clusters, int]:
            _check_inside(region, image)
            # Drawing round the same spot again redraws that cluster, and keeps its terms and links.
            for number, old in enumerate(clusters):
                if old.frame == frame and region.box.overlap(old.region.box) > 0.5:
                    new = mark_region(image, region, frame, old.sensitivity or DEFAULT_SENSITIVITY, edits_of=old)
                    return (*clusters[:number], new, *clusters[number + 1 :]), number
            return _with_new(clusters, (mark_region(image, region, frame),))

        if min(region.box.width, region.box.height) >= _SMALLEST_REGION_PIXELS:
            document.proposals = {n: p for n, p in document.proposals.items() if p.box.overlap(region.box) <= 0.5}
            self._queue(_Edit("draw a cluster", document, change))

    def reshape(self, document: Document, cluster: Cluster, region: Region) -> None:
        """Move or resize its region. The user's clicks stay, even where they now lie outside it."""

        def change(image: Mammogram, clusters: Clusters, chosen: int) -> tuple[Clusters, int]:
            _check_inside(region, image)
            if (at := counterparts((cluster,), clusters).get(0)) is None:
                return clusters, chosen
            old = clusters[at]
            new = mark_region(image, region, old.frame, old.sensitivity, edits_of=old)
            if old.sensitivity is not None:  # otherwise they all came from a file, and the region chooses among them
                outside = tuple(c for c in old.calcifications if c.by_hand and c not in new.calcifications)
                new = replace(new, calcifications=new.calcifications + outside)
            return (*clusters[:at], new, *clusters[at + 1 :]), at

        if region != cluster.region and min(region.box.width, region.box.height) >= _SMALLEST_REGION_PIXELS:
            self._queue(_Edit("move the region", document, change))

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

    def link(self, other: Document, cluster: Cluster) -> None:
        """Make the chosen cluster and this one views of one lesion. Each brings those of its views that fit."""
        if not ((document := self._images.active) and document.cluster):
            return
        views = [*self.linked(document), *self._views_of(other, cluster)]
        joined = _poolable([(document, document.cluster), (other, cluster), *views])
        lesion = cluster.lesion or uuid.uuid4().hex
        for view in views:
            if view in joined or view[1].lesion == lesion:
                self._set_lesion(*view, lesion if view in joined else uuid.uuid4().hex)

    def unlink(self, other: Document, cluster: Cluster) -> None:
        """Part this cluster from the chosen one, which keeps its other views."""
        if document := self._images.active:
            views = self.linked(document)
            # With only two views, the chosen one is unlinked, so that Undo works on the active image.
            self._set_lesion(*views[0] if len(views) == 2 else (other, cluster), uuid.uuid4().hex)

    def _set_lesion(self, document: Document, cluster: Cluster, lesion: str) -> None:
        def change(_: Mammogram, old: Clusters, at: int) -> tuple[Clusters, int]:
            place = counterparts((cluster,), old).get(0)
            return tuple(replace(c, lesion=lesion) if n == place else c for n, c in enumerate(old)), at

        self._queue(_Edit("link views", document, change))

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

    def _propose(self, active: Document) -> None:
        views = [(document, document.image, document.frame) for document in self._views_to_search(active)]

        def search(progress: Progress) -> dict[Document, tuple[Proposal, ...] | CalcMapError]:
            found: dict[Document, tuple[Proposal, ...] | CalcMapError] = {}
            for done, (document, image, frame) in enumerate(views):
                progress("Finding clusters", done, len(views) * (len(views) > 1))
                try:
                    found[document] = tuple(p for p in survey(image, frame).proposals if p.score >= OFFERED_FROM)
                except CalcMapError as error:  # one bad view must not cost the others their proposals
                    found[document] = error
            return found

        def arrive(found: dict[Document, tuple[Proposal, ...] | CalcMapError]) -> None:
            offered, problems = [], []
            for document, image, frame in views:
                document.proposals, result = {}, found[document]
                if isinstance(result, CalcMapError):
                    problems.append(f"Not searched: {result}")
                elif document.frame in (None, image.frames.middle if frame is None else frame):
                    offered += [(proposal, document) for proposal in result[:_MOST_PROPOSALS]]
            for rank, (proposal, document) in enumerate(sorted(offered, key=lambda each: -each[0].score), start=1):
                document.proposals[rank] = proposal
            searched = len(views) - len(problems)
            text = " ".join([*[_proposals_text(len(offered), searched)] * bool(searched), *problems[:1]])
            self._notices.error(text) if problems else self._notices.tell(text)
            self.changed.emit()

        self._worker.submit("proposals", search, arrive, "Finding clusters")

    def _views_to_search(self, active: Document) -> list[Document]:
        """Files that name no patient are taken for one study only where there are no more than a study has."""
        study = self._images.study_of(active)
        if not any(study.patient) and len(study.images) > MOST_PANES:
            return list(self._images.hung)
        return [self._images.document_of(image) for image in study.images]

    def accept(self, document: Document, rank: int) -> None:
        if proposal := document.proposals.get(rank):
            self.draw(document, Region.of(proposal.box))

    def clear_proposals(self) -> None:
        for document in self._images.documents:
            document.proposals = {}
        self.changed.emit()

    def linked(self, document: Document) -> list[View]:
        """The chosen cluster, and then the other views of its lesion."""
        return self._views_of(document, document.cluster) if document.cluster else []

    def _views_of(self, document: Document, cluster: Cluster) -> list[View]:
        """Saved marks may link what cannot be pooled, such as a prior. That is passed over."""
        others = (
            (other, c)
            for other in self._images.same_patient(document)
            for c in other.clusters
            if other.image.spacing and c.lesion == cluster.lesion != ""
        )
        return _poolable([(document, cluster), *others])

    def patient_id(self, document: Document) -> str:
        """As the user gave it, for this image or for any view that is linked to its cluster."""
        views = (document, *(other for other, _ in self.linked(document)))
        return next((view.patient_id for view in views if view.patient_id), "")

    def abandon(self) -> None:
        self._worker.drop("edit")
        self._edits.clear()
        self._start_next()
        self.changed.emit()

    def save_now(self) -> None:
        if self._autosave:
            self._autosave.save_now()

    def take_up_changes(self) -> None:
        """Bring in the marks that other windows have saved."""
        if self._autosave:
            self._autosave.take_up_changes()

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
        if self._autosave and not self._edits:
            self._autosave.catch_up()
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
        if edit.then and edit.document in self._images.documents:  # it may have been closed while the edit waited
            edit.then()
        self._start_next()
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._notices.failure(error)
        self._edits.clear() if isinstance(error, Cancelled) else self._edits.popleft()
        self._start_next()
        self.changed.emit()

    def _image_changed(self, _: Document) -> None:
        self._start_next()

    def _save(self, document: Document) -> None:
        if self._autosave:
            self._autosave.save(document)


def _proposals_text(found: int, views: int) -> str:
    where = f" in {views} views" if views > 1 else ""
    if not found:
        return f"No cluster stands out{where}. That does not make the {'study' if views > 1 else 'image'} normal."
    return f"{counted(found, 'proposal')}{where}; 1 is the strongest. Click a dashed box to take it. Esc clears them."


def _check_inside(region: Region, image: Mammogram) -> None:
    if region.box.within(image.bounds) is None:
        raise CalcMapError("That box lies outside the image.")


def _poolable(views: list[View]) -> list[View]:
    """Each view, in order, that can be pooled with those taken before it."""
    taken: list[View] = []
    for view in views:
        if not why_not_pooled([document.image for document, _ in (*taken, view)]):
            taken.append(view)
    return taken


def _with_new(clusters: Clusters, new: Clusters) -> tuple[Clusters, int]:
    """The first new cluster is chosen. Each gets a lesion of its own, which other views can then join."""
    known = [replace(cluster, lesion="") for cluster in clusters]
    added = tuple(replace(c, lesion=c.lesion or uuid.uuid4().hex) for c in new if replace(c, lesion="") not in known)
    # Another state of a cluster that is here takes its place, or the lesion would be its own second view.
    clusters = tuple(c for c in clusters if (c.lesion, c.frame) not in {(a.lesion, a.frame) for a in added})
    if len(clusters) + len(added) > MAX_CLUSTERS:
        raise CalcMapError(f"An image can hold at most {MAX_CLUSTERS} clusters.")
    return clusters + added, len(clusters) if added else len(clusters) - 1
