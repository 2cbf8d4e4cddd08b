"""Looking an image over for burned-in names, before any of it leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.breast import label_free_mask, mask_in
from calcmap.core.imaging.erasure import reason_to_review, text_found
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.mammogram import Frame, Mammogram
from calcmap.core.imaging.review import Review, remember_review
from calcmap.core.imaging.text import find_text
from calcmap.core.progress import Progress
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.widgets.basics import column, label

_POLL_MS = 10
_HOW = (
    "Drag a box over any name, date or number that you can still read. Click a box to see what it covers, and to keep"
    " that. The wheel zooms, and the right button pans."
)


@dataclass(frozen=True, eq=False)
class Proof:
    """An image as it would leave. Making one is slow."""

    greys: Array  # (rows, columns), of 8 bits
    found: tuple[Box, ...]
    review: Review
    reason: str = ""

    def __post_init__(self) -> None:
        import calcmap.viewer.widgets.eraser  # noqa: F401 (pyqtgraph loads here, off the UI thread)

    @classmethod
    def of(cls, image: Mammogram, frame: Frame) -> Self:
        greys = frame.render()
        if not image.origin and (mask := label_free_mask(frame, image.spacing)) is not None:
            greys = greys * mask_in(image.bounds, mask, frame)
        found = tuple(text.box for text in text_found(image, frame))
        return cls(greys, found, image.review or Review(), reason_to_review(image, frame))

    @classmethod
    def of_stored(cls, frame: Frame) -> Self:
        return cls(frame.render(), tuple(text.box for text in find_text(frame.pixels)), Review())

    def boxes(self, review: Review) -> tuple[Box, ...]:
        return *(box for box in self.found if box not in review.spared), *review.added


class NamesDialog(Dialog):
    def __init__(self, parent: QWidget, proof: Proof, note: str, then: Callable[[Review], object]) -> None:
        from calcmap.viewer.widgets.eraser import Eraser

        super().__init__(parent, "Check for names", "No name is left")
        self._then, self.eraser = then, Eraser(proof.greys, proof.found, proof.review)
        heading = f"Check this image before it leaves: {proof.reason}." if proof.reason else "Can you read a name?"
        parts = label(heading, "strong", wrap=True), label(_HOW, wrap=True), self.eraser, label(note, "dim", wrap=True)
        self.present(column(*parts, grow=self.eraser), 860, 860)

    def act(self) -> None:
        self._then(self.eraser.sheet.review)


def check_names(parent: QWidget, state: AppState) -> None:
    """At the user's wish, whether or not anything speaks for it."""
    if (document := state.images.active) is None:
        return
    image, index = document.image, document.frame
    ask = partial(_ask, parent, state, document, lambda: None)
    state.worker.submit("names", lambda _: Proof.of(image, image.frame(index)), ask)


def when_checked(
    parent: QWidget, state: AppState, views: Sequence[tuple[Document, int | None]], then: Callable[[], object]
) -> None:
    """Goes on once the user has seen each of these frames that may hold a name, and not if she cancels."""
    if waiting := [document for document, _ in views if not document.recalled]:  # her review comes with the marks
        state.images.recall(waiting[0])
        QTimer.singleShot(_POLL_MS, parent, partial(when_checked, parent, state, views, then))
        return
    images = [(document, document.image, index) for document, index in views]

    def first_in_doubt(_: Progress) -> tuple[Document, Proof] | None:
        for document, image, index in images:
            if reason_to_review(image, frame := image.frame(index)):
                return document, Proof.of(image, frame)
        return None

    def arrive(doubt: tuple[Document, Proof] | None) -> None:
        if doubt:
            _ask(parent, state, doubt[0], partial(when_checked, parent, state, views, then), doubt[1])
            return
        try:
            then()
        except CalcMapError as error:
            state.notices.failure(error)

    state.worker.submit(object(), first_in_doubt, arrive)


def _ask(parent: QWidget, state: AppState, document: Document, then: Callable[[], object], proof: Proof) -> None:
    def take(review: Review) -> None:
        image, cluster = document.image, document.cluster
        state.images.change_image(document, replace(image, review=review))
        state.images.changed.emit(document)
        if cluster and cluster.lesion and (rest := cluster.outside(proof.boxes(review))) is not cluster:
            state.marking.add(document, (rest,))
        state.worker.submit(("review", document), lambda _: remember_review(image.fingerprint, review), go_on)

    def go_on(_: object = None) -> None:
        """Once the findings have followed the erasure."""
        QTimer.singleShot(_POLL_MS, parent, go_on) if state.searching.awaited else then()

    note = "What is boxed is erased from all that leaves, and is not analysed. The image’s own file is not changed."
    NamesDialog(parent, proof, note, take)
