"""The images that are open, and which of them hang in the panes."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.folders import collect_images
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.imaging.hanging import Examination, group_studies, hang, prior_of
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.review import Review, recall_review
from calcmap.core.imaging.shown import Shown
from calcmap.core.lexicon import Acquisition
from calcmap.core.marks.autosave import recall_marks
from calcmap.core.marks.model import Marks
from calcmap.core.progress import Progress
from calcmap.viewer.state.display import Display
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.notices import Notices
from calcmap.viewer.state.worker import Worker

MOST_PANES = 4
_RECALL_AHEAD = 12  # images of the patient that are checked for marks before they are hung


class Images(QObject):
    hung_changed = Signal()  # other images hang, or another pane is the active one
    changed = Signal(object)  # a Document's pixels, spacing or marks arrived
    corrected = Signal(object)  # the user changed a Document's spacing, acquisition or polarity
    opened = Signal(list)  # paths

    def __init__(self, worker: Worker, notices: Notices, display: Display, remembers: bool) -> None:
        super().__init__()
        self._worker, self._notices, self._remembers = worker, notices, remembers
        self._display = display
        self.documents: list[Document] = []
        self.hung: list[Document] = []
        self.active: Document | None = None
        self.panes = 1  # how many views a study is hung in
        self.hung_by_hand = False  # the user has chosen this hanging, so `narrow` is not called for
        self._wide: list[Document] = []  # what hung before `narrow`
        self._loaded: list[Document] = []

    @property
    def narrowed(self) -> bool:
        return bool(self._wide)

    @property
    def hanging(self) -> list[Document]:
        """Those that hang, with any that `narrow` has set aside."""
        return list(dict.fromkeys(self._wide + self.hung))

    @property
    def studies(self) -> list[Examination]:
        return group_studies(document.image for document in self.documents)

    def document_of(self, image: Mammogram) -> Document:
        return next(document for document in self.documents if document.image is image)

    def same_patient(self, document: Document) -> list[Document]:
        """All the open images of its patient. Images that name no patient go together."""
        return [other for other in self.documents if other.image.visit.patient == document.image.visit.patient]

    def open(
        self, paths: Sequence[Path], spacing: Spacing | None = None, then: Callable[[], object] | None = None
    ) -> None:
        """What is open now stays unless one of the new images can be shown."""

        def read(progress: Progress) -> tuple[list[Mammogram], Shown, list[str]]:
            found = collect_images(paths, progress)
            problems = list(found.problems)
            images = [image for study in group_studies(found.images) for image in study.images]
            # Among several files, one figure cannot be meant for those that state their own.
            images = [image if image.spacing and len(images) > 1 else image.with_spacing(spacing) for image in images]
            while images:
                try:
                    return images, self._ready(images[0], Shown.first(images[0])), problems
                except CalcMapError as error:
                    problems.append(str(error))
                    del images[0]
            raise CalcMapError(_summary(problems))

        def show(result: tuple[list[Mammogram], Shown, list[str]]) -> None:
            images, shown, problems = result
            self._notices.error(_summary(problems)) if problems else self._notices.clear()
            self.show(
                [
                    Document(
                        image,
                        shown=shown if image is images[0] else None,
                        spacing_is_fixed=bool(spacing) and image.spacing == spacing,
                    )
                    for image in images
                ]
            )
            self.opened.emit(list(paths))
            if then:
                then()

        self._worker.submit("open", read, show, "Opening")

    def show(self, documents: list[Document], hung: Sequence[Document] = (), active: Document | None = None) -> None:
        """In place of all that is open."""
        self._worker.drop("open")
        self.documents, self._wide, self.hung_by_hand = documents, [], False
        if hung or not documents:
            self._hang(hung, active or next(iter(hung), None))
        else:
            self.hang_study(documents[0], self.panes if any(documents[0].image.visit.patient) else 1)

    def study_of(self, document: Document) -> Examination:
        return next(study for study in self.studies if document.image in study.images)

    def hang_study(self, around: Document, panes: int) -> None:
        self._wide = []
        self._hang(map(self.document_of, hang(self.study_of(around), panes, around.image)), around)

    def set_panes(self, panes: int) -> None:
        self.panes, self.hung_by_hand = panes, True
        if self.active:
            self.hang_study(self.active, panes)

    def narrow(self, documents: Collection[Document]) -> None:
        """Hang only these, of which the active one is one, until `widen`."""
        if set(documents) != set(self.hung):
            self._wide = self._wide or self.hung
            others = [document for document in self.documents if document in documents and document is not self.active]
            kept = [self.active, *others[: MOST_PANES - 1]]
            self._hang([document for document in self.documents if document in kept], self.active)

    def widen(self) -> None:
        wide, self._wide = self._wide, []
        if self.active in wide:
            self._hang(wide, self.active)
        elif self.active and wide:
            self.hang_study(self.active, len(wide))

    def toggle_alone(self, document: Document) -> None:
        """One view across all the panes, or back."""
        self.activate(document)
        self.hung_by_hand = True
        self.widen() if len(self.hung) == 1 else self.narrow([document])

    @property
    def prior(self) -> Document | None:
        prior = prior_of(self.active.image, self.studies) if self.active else None
        return self.document_of(prior) if prior else None

    def is_prior(self, document: Document) -> bool:
        visit, others = document.image.visit, (other.image.visit for other in self.documents)
        return any(visit.day and each.day and each.day > visit.day and each.patient == visit.patient for each in others)

    def hang_with_prior(self) -> None:
        if self.active and (prior := self.prior):
            self._wide, self.hung_by_hand = [], True
            self._hang([prior, self.active], self.active)

    def activate(self, document: Document) -> None:
        """Put it in the active pane unless it hangs already. Two patients never hang side by side."""
        if document in self.hung:
            if document is not self.active:
                self.active = document
                self.hung_changed.emit()
        elif self.active in self.same_patient(document):
            self._hang([document if other is self.active else other for other in self.hung], document)
        else:
            self.hang_study(document, self.panes)

    def step_image(self, steps: int) -> None:
        if self.active:
            self.activate(self.documents[(self.documents.index(self.active) + steps) % len(self.documents)])

    def show_frame(self, document: Document, index: int) -> None:
        index = min(max(index, 0), document.image.frames.count - 1)
        if index != document.frame:
            document.frame, document.proposals = index, {}
            self._load(document)

    def correct(self, documents: Iterable[Document], **facts: object) -> None:
        """The user's word on the spacing, the acquisition or the polarity."""
        for document in documents:
            self.change_image(document, replace(document.image, **facts))  # type: ignore[arg-type]
            document.spacing_is_fixed = True
            self.corrected.emit(document)
            self.changed.emit(document)

    def change_image(self, document: Document, image: Mammogram) -> None:
        before, document.image = document.image, image
        if image.negative != before.negative:
            document.shown, document.proposals = None, {}
            if document in self.hung:
                self._load(document)

    def share_spacing(self, documents: Iterable[Document], spacing: Spacing, acquisition: Acquisition | None) -> None:
        """The user's word on one file, for others like it. What was saved for any of them earlier still holds."""
        for document in documents:
            kind = document.image.acquisition or acquisition
            self.change_image(document, replace(document.image, spacing=spacing, acquisition=kind))
            document.spacing_is_shared = True
            if document.recalled:
                self.correct([document])

    def name_patient(self, document: Document, patient_id: str) -> None:
        """Files that name no patient may come from anywhere, so each is named on its own."""
        for each in self.same_patient(document) if any(document.image.visit.patient) else [document]:
            each.patient_id = patient_id
            self.changed.emit(each)

    def _hang(self, documents: Iterable[Document], active: Document | None) -> None:
        self.hung, self.active = list(documents), active
        before, self._loaded = self._loaded, self.hanging
        for document in before:
            if document not in self._loaded:
                self._worker.drop(("load", document))
                document.shown = None
        for document in self.hung:
            if document.shown and not document.shown.rough and document.frame in (None, document.shown.index):
                self._follow_up(document, document.shown)
            else:
                self._load(document)
        self.hung_changed.emit()

    def _load(self, document: Document) -> None:
        image, index, ready = document.image, document.frame, document.shown

        def load(_: Progress) -> Shown:
            if ready is None:
                shown = Shown.first(image) if index in (None, image.frames.middle) else Shown.of(image, index)
            else:
                is_it = index in (None, ready.index) and not ready.rough
                shown = ready if is_it else Shown.of(image, index, ready.turn)
            return self._ready(image, shown)

        def arrive(shown: Shown) -> None:
            document.shown, document.frame = shown, shown.index
            self.changed.emit(document)
            self._load(document) if shown.rough else self._follow_up(document, shown)

        def fail(error: BaseException) -> None:
            document.shown = None  # neither a rough view nor another frame may pass for the one that was asked for
            self._notices.failure(error)
            self.changed.emit(document)

        self._worker.submit(("load", document), load, arrive, "" if ready and not ready.rough else "Decoding", fail)

    def _ready(self, image: Mammogram, shown: Shown) -> Shown:
        """With patient details hidden, painting would otherwise have to wait for the search for text."""
        if self._display.look.private:
            shown.cover(image)
        return shown

    def _follow_up(self, document: Document, shown: Shown) -> None:
        """What the first picture need not wait for."""
        document.frame = shown.index
        self.recall(document)
        self._worker.submit(
            ("mask", document),
            lambda _: (shown.cover(document.image), shown.tissue(document.image)),
            lambda _: None,
            after_painting=True,
        )

    def recall(self, document: Document) -> None:
        """Bring back its saved marks, then those of the patient's other views, which may be linked to them."""
        if document.recalled or self._worker.is_working_on(("recall", document)):
            return
        image = document.image

        review: Review | None = None

        def read(_: Progress) -> Marks | None:
            nonlocal review  # so that it holds even where the marks cannot be read
            if not self._remembers:
                return None
            review = recall_review(image.fingerprint)
            return recall_marks(image.fingerprint)

        def arrive(marks: Marks | None) -> None:
            document.recalled = True
            if review:
                self.change_image(document, replace(document.image, review=review))
            if marks:
                document.clusters, document.chosen = marks.clusters, len(marks.clusters) - 1
                spacing = (
                    document.image.spacing if document.spacing_is_fixed else marks.spacing or document.image.spacing
                )
                acquisition = marks.acquisition or document.image.acquisition
                negative = marks.negative if document.image.negative is None else document.image.negative
                self.change_image(
                    document, replace(document.image, spacing=spacing, acquisition=acquisition, negative=negative)
                )
                if document.cluster and document in self.hung:
                    self.show_frame(document, document.cluster.frame)
            if document.spacing_is_shared and not (marks and marks.spacing):
                self.correct([document])
            self.changed.emit(document)
            others = self.same_patient(document) if document.clusters or document not in self.hung else []
            if waiting := next((other for other in others[:_RECALL_AHEAD] if not other.recalled), None):
                self.recall(waiting)

        def fail(error: BaseException) -> None:
            self._notices.failure(error)
            arrive(None)

        self._worker.submit(
            ("recall", document),
            read,
            arrive,
            on_failure=fail,
            after_painting=True,
        )


def _summary(problems: Sequence[str]) -> str:
    return problems[0] + (f" ({len(problems) - 1} more files could not be opened)" if len(problems) > 1 else "")
