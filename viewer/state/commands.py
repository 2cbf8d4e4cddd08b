"""Edits that can be undone."""

from collections.abc import Callable

from PySide6.QtGui import QUndoCommand

from calcmap.core.marks.merge import Clusters, follow, merge_clusters
from calcmap.viewer.state.document import Document


class SetClusters(QUndoCommand):
    """Marks are immutable, so every edit is one tuple of clusters in place of another."""

    def __init__(
        self,
        text: str,
        document: Document,
        clusters: Clusters,
        chosen: int,
        announce: Callable[[Document], None],
        gesture: int = -1,
    ) -> None:
        """Edits of one `gesture`, such as a drag of the slider, are undone together."""
        super().__init__(text)
        self._document, self._announce, self._gesture = document, announce, gesture
        self._before, self._after = (document.clusters, document.chosen), (clusters, chosen)

    def id(self) -> int:
        return self._gesture

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, SetClusters)
        if other._before[0] != self._after[0]:  # another window's change came between the two
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._go(self._before[0], *self._after)

    def undo(self) -> None:
        self._go(self._after[0], *self._before)

    def _go(self, start: Clusters, end: Clusters, chosen: int) -> None:
        """Only this edit is made or taken back. What other windows have changed since then stays."""
        document = self._document
        document.clusters = merge_clusters(start, end, document.clusters)
        document.chosen = follow(chosen, end, document.clusters)
        self._announce(document)
