"""The middle of the window: the map under its controls, and the comparison."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QToolButton, QToolTip, QWidget

from calcmap.core.search.query import FEWEST_NEIGHBOURS, MOST_NEIGHBOURS
from calcmap.core.search.wording import encoder_text
from calcmap.core.teaching.stages import Stage
from calcmap.viewer.map.atlas_controls import AtlasControls, ChosenCases
from calcmap.viewer.map.atlas_map import AtlasMap
from calcmap.viewer.map.compare import ComparePanel
from calcmap.viewer.map.gallery import Gallery
from calcmap.viewer.map.refine import RefineBar
from calcmap.viewer.map.similar import SimilarMap
from calcmap.viewer.qt import menu_text, wrapping_tooltip
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import boxed, button, column, label, narrowable, number_box, row

_TABS = {
    "Similar": {"atlas": False, "gallery": False},
    "Gallery": {"atlas": False, "gallery": True},
    "Atlas": {"atlas": True},
}


class MapArea(QSplitter):
    def __init__(self, state: AppState, controls: bool = True) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._state = state
        self.similar, self.compare, self.refine = SimilarMap(state), ComparePanel(state), RefineBar(state)
        self.maps, self.gallery = QStackedWidget(), Gallery(state)
        self.atlas, self.atlas_controls, self.chosen = AtlasMap(state), AtlasControls(state), ChosenCases(state)
        self._below = QStackedWidget()
        for board in (self.similar, self.gallery, self.atlas):
            self.maps.addWidget(board)
        for below in (self.compare, self.chosen):
            self._below.addWidget(below)
        self.tabs = [button(name, partial(state.display.set, **look)) for name, look in _TABS.items()]
        for tab in self.tabs:
            tab.setCheckable(True)
        self.top = number_box(FEWEST_NEIGHBOURS, MOST_NEIGHBOURS, state.searching.options.top)
        self.top.setPrefix("Top ")
        self.top.setSingleStep(5)
        self.top.valueChanged.connect(lambda top: state.searching.set_options(top=top))
        self.top.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.refining = button("Refine", self._toggle_refining, tip="Filters, and shape against distribution")
        self.refining.setCheckable(True)
        self.measure = QToolButton()
        self.measure.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.measure.clicked.connect(self._explain_measure)
        self.status = narrowable(label(role="dim"))
        self.status.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        tabs = row(*self.tabs, gap=1)
        header = boxed(row(tabs, self.status, self.measure, self.top, self.refining, margin=4, grow=self.status))
        self._controls = controls
        upper: QWidget = boxed(column(header, self.refine, self.atlas_controls, self.maps, gap=0, grow=self.maps))
        self.addWidget(upper)
        self.addWidget(self._below)
        self.setSizes([700, 300])
        self.setStretchFactor(0, 7)
        self.setStretchFactor(1, 3)
        self.setCollapsible(0, False)
        # The list takes room from the atlas, whose cases must not move between the halves of a double click.
        self._listing = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        self._listing.timeout.connect(self._below.show)
        state.searching.outdated.connect(self._show_status)
        for signal in (state.searching.changed, state.display.changed, state.atlas.changed):
            signal.connect(self._refresh)
        self._refresh()

    def reset(self) -> None:
        for part in (self.similar, self.gallery, self.atlas, self.compare.pair):
            part.reset()

    def _toggle_refining(self) -> None:
        if not self.refining.isChecked():  # a filter must never be at work unseen
            self._state.searching.clear_refinements()
        self._refresh()

    def _explain_measure(self) -> None:
        QToolTip.showText(
            self.measure.mapToGlobal(self.measure.rect().bottomLeft()), self.measure.toolTip(), self.measure
        )

    def _status(self) -> str:
        state = self._state
        if state.display.look.atlas:
            if not ((atlas := state.atlas.atlas) and (snapshot := state.libraries.snapshot)):
                return ""
            kept = f"{atlas.plane.neighbours_kept:.0%} of nearest kept"
            return (
                f"{'Simulated · ' * snapshot.simulated}By appearance alone · stress {atlas.plane.stress:.2f} · {kept} "
            )
        return "Updating… " if state.searching.stale else ""

    def _show_status(self) -> None:
        self.status.setText(self._status())

    def _show_below(self) -> None:
        """Only while it has something to show."""
        state, chosen = self._state, len(self._state.atlas.chosen)
        self._below.setCurrentIndex(state.display.look.atlas)
        self._listing.stop()
        if not state.display.look.atlas:
            self._below.setVisible(state.display.reveals(Stage.NEIGHBOURS) and not state.searching.obstacle)
        elif chosen == 1:
            self._listing.start()
        else:
            self._below.setVisible(chosen > 1)

    def _refresh(self) -> None:
        searching = self._state.searching
        findings = searching.findings
        with QSignalBlocker(self.top):
            self.top.setValue(searching.options.top)
        self.refining.setChecked(self.refining.isChecked() or (searching.options.refined and not searching.frozen))
        on_atlas = self._state.display.look.atlas
        shown = 2 if on_atlas else int(self._state.display.shows_gallery)
        for number, tab in enumerate(self.tabs):
            tab.setChecked(number == shown)
        self.tabs[1].setEnabled(self._state.display.reveals(Stage.PATHOLOGY))
        self.tabs[-1].setVisible(self._controls)
        self.maps.setCurrentIndex(shown)
        self._show_below()
        self.atlas_controls.setVisible(on_atlas)
        for control in (self.top, self.refining):
            control.setVisible(self._controls and not on_atlas)
        self.measure.setVisible(not on_atlas)
        self.refine.setVisible(self.refining.isChecked() and not on_atlas)
        self._show_status()
        self.measure.setEnabled(findings is not None)
        if findings:  # an empty button has another height, which would lay the map out anew between two answers
            self.measure.setText(menu_text(f"{findings.measure_title}…"))
            self.measure.setToolTip(
                wrapping_tooltip(
                    f"Similarity: {findings.measure_title}.",
                    findings.measure_training,
                    f"Terms are suggested by {findings.term_model_title}.",
                    encoder_text(findings.encoder),
                    "This patient is in the library, and was left out of both the training and the neighbours."
                    * findings.own_patient_left_out,
                    "The more alike a case is, the nearer the query it lies, as far as the tiles allow."
                    f" Before they were fitted to the pane, the map’s stress was {findings.stress:.2f};"
                    " at 0, every distance would be true.",
                )
            )
