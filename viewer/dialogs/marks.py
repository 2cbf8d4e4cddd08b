"""Loading marks, with a preview before any are rescaled."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from calcmap.core.detection.imported import OtherScaleError, load_clusters
from calcmap.core.imaging.geometry import Point
from calcmap.core.marks.formats.registry import patterns_by_format
from calcmap.core.marks.model import Cluster
from calcmap.core.report import counted
from calcmap.viewer import theme
from calcmap.viewer.dialogs.base import Button, Dialog
from calcmap.viewer.faults import message_for
from calcmap.viewer.image.overlays import draw_region
from calcmap.viewer.image.renderer import Renderer
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.widgets.basics import column, label, row, set_text
from calcmap.viewer.widgets.fitted import FittedSurface
from calcmap.viewer.widgets.rings import Rings


def marks_filters() -> str:
    """For a file dialog. All files come first, as a mask or a DICOM report may have any name."""
    named = (f"{name} ({' '.join(patterns) or '*'})" for name, patterns in patterns_by_format().items())
    return ";;".join(["All files (*)", *named])


def load_marks(parent: QWidget, state: AppState, document: Document, path: Path) -> None:
    def arrive(clusters: tuple[Cluster, ...]) -> None:
        state.marking.add(document, clusters)
        state.notices.tell(f"Loaded {counted(len(clusters), 'cluster')} from {path.name}.")

    def fail(error: BaseException) -> None:
        RescaleDialog(parent, state, document, path, error) if isinstance(
            error, OtherScaleError
        ) else state.notices.failure(error)

    def load() -> None:
        image = document.image
        state.worker.submit("marks", lambda _: load_clusters(path, image), arrive, "Loading marks", fail)

    state.marking.when_measurable(document, load)


class RescaleDialog(Dialog):
    def __init__(
        self, parent: QWidget, state: AppState, document: Document, path: Path, error: OtherScaleError
    ) -> None:
        super().__init__(parent, "Marks from another copy of the image", "Use these marks")
        self._state, self._document, self._path, self._scale = state, document, path, error.scale
        self.preview = _Preview(state, document)
        self.factor = QDoubleSpinBox(decimals=4, minimum=0.01, maximum=250, singleStep=0.01)
        self.factor.setKeyboardTracking(False)
        self.factor.setValue(error.scale[0])
        self.factor.valueChanged.connect(lambda x: self._try((x, x * self._scale[1] / self._scale[0])))
        why = f"{path.name}: {error.reason}. Use them only if they fit below; the wheel zooms."
        factor = row(label("Multiply positions by"), self.factor, None)
        self.present(column(label(why, wrap=True), self.preview, factor, grow=self.preview), 620, 700)
        self.finished.connect(lambda: state.worker.drop("marks"))
        self._try(error.scale)

    def _try(self, scale: Point) -> None:
        image = self._document.image
        self._show(())
        self._state.worker.submit(
            "marks",
            lambda _: load_clusters(self._path, image, scale),
            self._show,
            on_failure=lambda e: self._show((), message_for(e)),
        )

    def _show(self, clusters: tuple[Cluster, ...], problem: str = "") -> None:
        self.preview.clusters = clusters
        self.preview.viewport().update()
        self.buttons.button(Button.Ok).setEnabled(bool(clusters))
        set_text(self.problem, problem)

    def act(self) -> None:
        self._state.marking.add(self._document, self.preview.clusters)


class _Preview(FittedSurface):
    """In the image's stored pixels."""

    def __init__(self, state: AppState, document: Document) -> None:
        super().__init__((0.5, 40), ground=theme.BLACK)
        self._state, self._document, self._renderer = state, document, Renderer()
        self.clusters: tuple[Cluster, ...] = ()

    def fit(self) -> tuple[QPointF, float]:
        image = self._document.image
        return QPointF(*image.bounds.centre), min(self.width() / image.columns, self.height() / image.rows)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        area, to_screen = QRectF(self.rect()), self.view.to_screen
        self._renderer.paint(painter, area, self._document, to_screen, self._state.display.look)
        for cluster in self.clusters:
            draw_region(painter, cluster.region, to_screen, theme.ACCENT)
        outlines = [np.array(c.outline) for cluster in self.clusters for c in cluster.calcifications]
        Rings(outlines, [theme.MARK] * len(outlines)).draw(painter, to_screen)
