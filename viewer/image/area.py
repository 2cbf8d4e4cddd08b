"""The panes side by side, over the strip of open images and the controls of the chosen cluster."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from calcmap.core.imaging.patients import is_placeholder
from calcmap.core.marks.model import DEFAULT_SENSITIVITY
from calcmap.viewer.image.pane import ImagePane
from calcmap.viewer.qt import tooltip
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import boxed, choice, column, label, row, set_choices, slider

MOST_PANES = 4


class ImageArea(QWidget):
    def __init__(self, state: AppState, controls: bool = True) -> None:
        super().__init__()
        self._state = state
        self.panes = [ImagePane(state, place) for place in range(MOST_PANES)]
        hanging = row(gap=2)
        for pane in self.panes:
            hanging.addWidget(pane, 1)
        self.strip, self.controls = ImageStrip(state), ClusterControls(state)
        below = boxed(column(self.strip, self.controls, gap=0))
        below.setVisible(controls)
        self.hanging = boxed(hanging)
        self.setLayout(column(self.hanging, below, gap=0, grow=self.hanging))
        state.images.hung_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        for place, pane in enumerate(self.panes):
            pane.setVisible(place < max(len(self._state.images.hung), 1))


class ImageStrip(QListWidget):
    """Every open image, by patient and day. A click hangs one in the active pane."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._listed: object = None
        self.setFlow(QListView.Flow.LeftToRight)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setStyleSheet("QListWidget::item { padding: 0 7px; } QScrollBar:horizontal { height: 10px; }")
        self.setFixedHeight(2 * self.fontMetrics().height() + 18)
        self.itemClicked.connect(lambda item: state.images.activate(state.images.documents[self.row(item)]))
        state.changed.connect(self._refresh)

    def _refresh(self) -> None:
        images, private = self._state.images, self._state.display.look.private
        self.setVisible(len(images.documents) > 1)
        if self._listed != (listed := (private, [(d, bool(d.clusters)) for d in images.documents])):
            self._listed = listed
            self._fill(private)
        if images.active and self.currentRow() != (current := images.documents.index(images.active)):
            self.setCurrentRow(current)

    def _fill(self, private: bool) -> None:
        self.clear()
        documents = self._state.images.documents
        patients = {
            patient: n for n, patient in enumerate(dict.fromkeys(d.image.visit.patient for d in documents), start=1)
        }
        for number, document in enumerate(documents, start=1):
            visit = document.image.visit
            name = document.image.label or (f"Image {number}" if private else document.file_name[-24:])
            numbered = private or is_placeholder(visit.patient_id)
            who = "" if len(patients) == 1 else f"Patient {patients[visit.patient]}" if numbered else visit.patient_id
            day = f"{visit.day:%d %b %Y}" if visit.day and not private else ""
            item = QListWidgetItem(
                f"{name}{' ●' * bool(document.clusters)}\n{', '.join(filter(None, (who, day)))}".strip()
            )
            item.setToolTip("" if private else tooltip([document.file_name]))
            self.addItem(item)


class ClusterControls(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._gesture = state, 0
        self.clusters = choice(on_choose=self._choose)
        self.clusters.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.sensitivity = slider(0, 20, "Further right finds fainter calcifications, and more false ones", self._slid)
        self.sensitivity.sliderPressed.connect(self._begin_gesture)
        self.setLayout(
            row(
                self.clusters,
                label("Sensitivity", "dim"),
                self.sensitivity,
                margin=5,
                gap=8,
                grow=self.sensitivity,
            )
        )
        state.changed.connect(self._refresh)

    def _choose(self) -> None:
        if document := self._state.images.active:
            self._state.marking.choose(document, self.clusters.currentIndex())

    def _begin_gesture(self) -> None:
        self._gesture += 1

    def _slid(self, value: int) -> None:
        self._gesture += not self.sensitivity.isSliderDown()
        self._state.marking.set_sensitivity(value / self.sensitivity.maximum(), self._gesture)

    def _refresh(self) -> None:
        document = self._state.images.active
        cluster = document.cluster if document else None
        names = [(f"Cluster {n + 1}", n) for n in range(len(document.clusters))] if document else []
        set_choices(self.clusters, names or [("No cluster", 0)], document.chosen if document else 0)
        self.clusters.setEnabled(len(names) > 1)
        self.sensitivity.setEnabled(cluster is not None and cluster.sensitivity is not None)
        if not (self.sensitivity.isSliderDown() or self._state.marking.pending):
            level = cluster.sensitivity if cluster and cluster.sensitivity is not None else DEFAULT_SENSITIVITY
            with QSignalBlocker(self.sensitivity):
                self.sensitivity.setValue(round(level * self.sensitivity.maximum()))
