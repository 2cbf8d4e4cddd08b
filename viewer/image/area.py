"""The hung images, over the strip of open images and the controls of the chosen cluster."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QListView, QListWidget, QListWidgetItem, QWidget

from calcmap.core.imaging.patients import is_placeholder
from calcmap.core.marks.model import DEFAULT_SENSITIVITY
from calcmap.viewer.image.gestures import how_to_mark
from calcmap.viewer.image.pane import ImagePane
from calcmap.viewer.qt import tooltip
from calcmap.viewer.state import AppState
from calcmap.viewer.state.images import MOST_PANES
from calcmap.viewer.widgets.basics import boxed, choice, column, label, row, set_choices, set_text, slider

_SQUARE_BELOW = 1.2  # of width to height; four views in a row would then be slivers


class ImageArea(QWidget):
    def __init__(self, state: AppState, controls: bool = True) -> None:
        super().__init__()
        self._state, self._arranged = state, (0, 0)
        self.panes = [ImagePane(state, place) for place in range(MOST_PANES)]
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self.hanging = boxed(self._grid)
        self.strip, self.controls = ImageStrip(state), ClusterControls(state)
        below = boxed(column(self.strip, self.controls, gap=0, margin=2))
        below.setVisible(controls)
        self.setLayout(column(self.hanging, below, gap=0, grow=self.hanging))
        state.images.hung_changed.connect(self._arrange)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        images = self._state.images
        count = columns = max(len(images.hung), 1)
        if self.width() < _SQUARE_BELOW * self.height():
            columns = 2 if count == 4 else 1 if images.narrowed else count
        if (count, columns) == self._arranged:
            return
        self._arranged = count, columns
        for place, pane in enumerate(self.panes):
            self._grid.removeWidget(pane)
            self._grid.addWidget(pane, *divmod(place, columns) if place < count else (0, 0))
            pane.setVisible(place < count)
        for line in range(MOST_PANES):
            self._grid.setColumnStretch(line, int(line < columns))
            self._grid.setRowStretch(line, int(line < count / columns))
        self._grid.activate()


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
        self.setProperty("role", "strip")
        self.itemClicked.connect(lambda item: state.images.activate(state.images.documents[self.row(item)]))
        state.changed.connect(self._refresh)

    def _refresh(self) -> None:
        images, private = self._state.images, self._state.display.look.private
        self.setVisible(len(images.documents) > 1)
        if self._listed != (listed := (private, [(d, bool(d.clusters), len(d.proposals)) for d in images.documents])):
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
        several_days = len({d.image.visit.day for d in documents}) > 1
        for number, document in enumerate(documents, start=1):
            visit = document.image.visit
            name = document.image.label or (f"Image {number}" if private else document.file_name[-24:])
            numbered = private or is_placeholder(visit.patient_id)
            who = "" if len(patients) == 1 else f"Patient {patients[visit.patient]}" if numbered else visit.patient_id
            day = f"{visit.day:%d %b %Y}" if visit.day and several_days and not private else ""
            marks = " ●" * bool(document.clusters) + f" · {len(document.proposals)} proposed" * bool(document.proposals)
            item = QListWidgetItem(f"{name}{marks}\n{', '.join(filter(None, (who, day)))}".strip())
            item.setToolTip("" if private else tooltip([document.file_name]))
            self.addItem(item)
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _fit_height(self) -> None:
        hints = [self.sizeHintForIndex(self.model().index(number, 0)) for number in range(self.count())]
        scrolls = sum(hint.width() for hint in hints) > self.width()
        self.setFixedHeight(max((hint.height() for hint in hints), default=0) + 8 + 10 * scrolls)


class ClusterControls(QWidget):
    """The chosen cluster's, or else one line on how to mark one."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._gesture = state, 0
        self.clusters = choice(on_choose=self._choose)
        self.clusters.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.sensitivity = slider(0, 20, "Further right finds fainter calcifications, and more false ones", self._slid)
        self.sensitivity.sliderPressed.connect(self._begin_gesture)
        self.hint = label(wrap=True)
        self._for_cluster = boxed(
            row(self.clusters, label("Sensitivity", "dim"), self.sensitivity, gap=8, grow=self.sensitivity)
        )
        self._for_cluster.setMaximumWidth(520)
        line = row(margin=3, gap=14)
        line.addWidget(self._for_cluster, 1)
        line.addWidget(self.hint, 1)
        line.addStretch()
        self.setLayout(line)
        self.hint.setMinimumHeight(self.clusters.sizeHint().height())  # so that the images keep their size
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
        set_choices(self.clusters, names, document.chosen if document else 0)
        self.clusters.setVisible(len(names) > 1)
        self._for_cluster.setVisible(cluster is not None)
        state = self._state
        hint = state.searching.obstacle if cluster else how_to_mark(state.display.look.tool)
        set_text(self.hint, "" if state.marking.pending and cluster else hint)
        self.sensitivity.setEnabled(cluster is not None and cluster.sensitivity is not None)
        if not (self.sensitivity.isSliderDown() or self._state.marking.pending):
            level = cluster.sensitivity if cluster and cluster.sensitivity is not None else DEFAULT_SENSITIVITY
            with QSignalBlocker(self.sensitivity):
                self.sensitivity.setValue(round(level * self.sensitivity.maximum()))
