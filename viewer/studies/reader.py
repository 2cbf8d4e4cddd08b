"""Scoring pairs. Nothing here shows a term, an outcome or an id."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.library.case_file import CaseFile
from calcmap.core.studies.scores import SUFFIX, save_sheet
from calcmap.core.studies.showings import Reading
from calcmap.core.studies.study import ANCHOR_SCORES, Pair, Study
from calcmap.viewer.dialogs.base import choose_destination
from calcmap.viewer.widgets.basics import boxed, button, column, label, narrowable, row
from calcmap.viewer.widgets.pair import PairView, Side
from calcmap.viewer.widgets.satellite import Satellite

_READY_AHEAD = 4
_CONTEXT_MM = 40


class ReaderWindow(Satellite):
    def __init__(self, parent: QWidget | None, store: CaseFile, study: Study, reader: str) -> None:
        reading = Reading(study, reader, set(store.case_ids()))
        super().__init__(parent, f"{study.title} – {reader}", store)
        self._study, self.reading = study, reading
        self.anchor: int | None = None if reading.sheet.scores else 0  # a new reader is calibrated first
        self._shown: Pair | None = None
        self.original, self.magnified = PairView(room=1.6, least_mm=_CONTEXT_MM), PairView()
        self.heading, self.hint = label(role="strong"), narrowable(label(role="dim"))
        self._bar = QProgressBar(textVisible=False, maximum=max(len(reading.order), 1))
        self.scores = [button(str(value), partial(self._score, value)) for value in range(11)]
        for value, each in enumerate(self.scores):
            each.setCheckable(True)
            self.on_key(str(value) if value < 10 else "T; +", partial(self._score, value))
        self._scale = boxed(row(label("Not alike", "dim"), *self.scores, label("The same", "dim"), gap=3))
        self.back, self.onward = button("◂ Back", partial(self._step, -1)), button("Next ▸", partial(self._step, 1))
        self.anchors = button("Anchors (A)", self._toggle_anchors)
        self.save = button(
            "Save scores to send…",
            lambda: choose_destination(self, "Save scores", f"scores{SUFFIX}", f"Scores (*{SUFFIX})", self._save),
        )
        views = column(self.original, self.magnified, gap=4)
        views.setStretch(0, 2)
        views.setStretch(1, 3)
        top = row(self.heading, self.hint, self.anchors, self.save, button("Pause", self.close), gap=10, grow=self.hint)
        self.fill(
            column(top, self._bar, views, row(self.back, None, self._scale, None, self.onward), margin=8, grow=views)
        )
        self.on_key("Left; Backspace", partial(self._step, -1))
        self.on_key("Right; Space", partial(self._step, 1))
        self.on_key("A", self._toggle_anchors)
        self.state.pictures.arrived.connect(self._refresh)
        self._refresh()
        self.show()

    def _pair(self) -> Pair | None:
        if self.anchor is not None:
            return self._study.anchors[self.anchor]
        return self.reading.current.cases if self.reading.current else None

    def _score(self, value: int) -> None:
        if self.anchor is None and all(side.picture for side in self.magnified.sides):  # both must be on screen
            try:
                self.reading.score(value)
            except CalcMapError as error:
                self.state.notices.error(f"That score was not taken. {error}")
        self._refresh()

    def _step(self, steps: int) -> None:
        if self.anchor is None:
            self.reading.step(steps)
        else:
            self.anchor = max(self.anchor + steps, 0) if self.anchor + steps < len(ANCHOR_SCORES) else None
        self._refresh()

    def _toggle_anchors(self) -> None:
        self.anchor = 0 if self.anchor is None else None
        self._refresh()

    def _save(self, path: Path) -> None:
        save_sheet(path, self.reading.sheet)
        self.state.notices.tell(f"Saved {path.name}. Send it to the organiser; you can go on, and send it again.")

    def _refresh(self) -> None:
        reading, pair, pictures = self.reading, self._pair(), self.state.pictures
        for upcoming in reading.order[reading.position : reading.position + _READY_AHEAD][::-1]:
            for case in upcoming.cases:
                pictures.picture(case)
        for view, name in ((self.original, "Original view"), (self.magnified, "Magnified")):
            caption = name + " (simulated)" * self._study.simulated
            view.show_pair(*(Side(pictures.picture(case), caption) for case in pair)) if pair else view.show_pair(
                Side(), Side()
            )
            if pair != self._shown:
                view.reset()
        self._shown = pair
        if self.anchor is not None:
            texts = (
                f"Anchor {self.anchor + 1} of 5: this pair scores {ANCHOR_SCORES[self.anchor]}",
                "Learn the scale. The right arrow goes on.",
            )
        elif pair:
            texts = (
                f"Pair {reading.position + 1} of {len(reading.order)}",
                "How alike are the calcifications? Press 0 to 9, or T for ten.",
            )
        else:
            texts = "Finished. Thank you.", "Save your scores, and send that file to the organiser."
        self.heading.setText(texts[0])
        self.hint.setText(texts[1])
        self._bar.setValue(reading.first_unscored)
        self._scale.setEnabled(self.anchor is None and pair is not None)
        self.onward.setEnabled(self.anchor is not None or reading.position < reading.first_unscored)
        for value, each in enumerate(self.scores):
            each.setChecked(self.anchor is None and value == reading.given)
