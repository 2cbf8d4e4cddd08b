"""Keeps a window's marks in step with those on disk, which other windows change too."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.autosave import recall_marks, remember_marks
from calcmap.core.marks.document import marks_of
from calcmap.core.marks.merge import follow, merge_marks
from calcmap.core.marks.model import Marks
from calcmap.viewer.state.document import Document, Marked
from calcmap.viewer.state.images import Images
from calcmap.viewer.state.worker import Worker


class Autosave:
    def __init__(self, images: Images, worker: Worker, is_editing: Callable[[], bool]) -> None:
        self._images, self._worker, self._is_editing = images, worker, is_editing
        self._unsaved: set[Document] = set()
        self._behind: set[Document] = set()  # another window's changes wait for this one's edits to end
        self._corrected: set[Document] = set()
        images.corrected.connect(self._corrected.add)
        images.changed.connect(self._image_changed)

    def save(self, document: Document) -> None:
        self._unsaved.add(document)
        self._exchange(document)

    def save_now(self) -> None:
        """What the worker has not yet written, before the program ends."""
        for document in list(self._unsaved):
            self._worker.finish(("save", document))
            _write(document, document.marked)
            self._unsaved.remove(document)

    def take_up_changes(self) -> None:
        for document in self._images.documents:
            if document.base:
                self._exchange(document)

    def catch_up(self) -> None:
        while self._behind:
            self._exchange(self._behind.pop())

    def _image_changed(self, document: Document) -> None:
        if not document.recalled:  # saving before its marks are read would overwrite them
            return
        if document.base is None:
            # A spacing that the user has just typed is left out of the base, so that it counts as a change.
            given = replace(document.image, spacing=None, acquisition=None, negative=None)
            document.base = given if document.spacing_is_fixed else document.image, document.clusters
        if document in self._corrected:
            self._corrected.remove(document)
            self.save(document)

    def _exchange(self, document: Document) -> None:
        ours, exchange = document.marked, _write if document in self._unsaved else _read
        self._worker.submit(("save", document), lambda _: exchange(document, ours), partial(self._arrive, document))

    def _arrive(self, document: Document, saved: Marks | None) -> None:
        self._unsaved.discard(document)
        if not (saved and document.base):
            return
        ours = marks_of(*document.marked)
        merged = merge_marks(marks_of(*document.base), ours, saved)
        if merged == ours:
            return
        if self._is_editing():
            self._behind.add(document)
            return
        image, clusters = document.marked
        document.base = _as_stated(image, saved), saved.clusters
        self._images.change_image(document, _as_stated(image, merged).with_spacing(merged.spacing or image.spacing))
        document.clusters, document.chosen = merged.clusters, follow(document.chosen, clusters, merged.clusters)
        self._images.changed.emit(document)


def _as_stated(image: Mammogram, marks: Marks) -> Mammogram:
    return replace(image, spacing=marks.spacing, acquisition=marks.acquisition, negative=marks.negative)


def _write(document: Document, ours: Marked) -> Marks:
    saved = remember_marks(marks_of(*ours), marks_of(*document.base or ours))
    document.base = ours  # here and not on arrival, as a later save may drop this one's answer
    return saved


def _read(_: Document, ours: Marked) -> Marks | None:
    return recall_marks(ours[0].fingerprint)
