"""Beside the map there is room for one lesion, and not for a whole study."""

from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document


class CloseUp:
    """While the map is there, only the lesion's views hang, unless the user hangs others."""

    def __init__(self, state: AppState) -> None:
        self._state = state
        self._subject: set[tuple[Document, str]] = set()

    def follow(self, beside_the_map: bool) -> None:
        images, viewport = self._state.images, self._state.viewport
        views = self._state.marking.linked(images.active) if beside_the_map and images.active else []
        before, self._subject = self._subject, {(document, cluster.lesion) for document, cluster in views}
        if before == self._subject:
            return
        if not views:
            images.widen()
            viewport.step_back()
            return
        images.hung_by_hand &= bool(before)
        documents = {document for document, _ in views}
        if not images.hung_by_hand and documents != {document for document, _ in before}:
            images.narrow(documents)
            show = viewport.approach
        else:
            show = viewport.keep_in_sight
        show([(document, cluster.box) for document, cluster in views if document in images.hung])
