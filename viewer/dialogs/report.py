"""A report that takes a while to make, such as "How good is this library?"."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QWidget
from shiboken6 import isValid

from calcmap.core.progress import Cancelled, Progress
from calcmap.core.report import Report
from calcmap.viewer.dialogs.base import Dialog, choose_folder
from calcmap.viewer.faults import message_for
from calcmap.viewer.state.worker import Worker
from calcmap.viewer.widgets.bars import ProgressLine
from calcmap.viewer.widgets.basics import button, column, empty, label, row, set_text


class ReportDialog(Dialog):
    def __init__(self, parent: QWidget, worker: Worker, title: str, *stages: Callable[[Progress], Report]) -> None:
        """Each of the `stages` is shown when it is ready, and then replaced by the next, fuller one."""
        super().__init__(parent, title)
        self._worker, self._stages = worker, list(stages)
        self.report: Report | None = None
        self._content = column(label("Working…", "dim"), None)
        self.save = button("Save figures and plots…", lambda: choose_folder(self, "Save into a folder", self._save))
        self.save.setEnabled(False)
        self.buttons.addButton(self.save, QDialogButtonBox.ButtonRole.ActionRole)
        self.present(column(self._content, row(ProgressLine(worker), None), grow=self._content), 1120, 760)
        self.finished.connect(lambda: worker.drop(self))
        self._next()

    def _next(self) -> None:
        make = self._stages.pop(0)

        def work(progress: Progress) -> Report:
            import calcmap.viewer.widgets.report  # noqa: F401 (pyqtgraph loads here, off the UI thread)

            return make(progress)

        self._worker.submit(
            self,
            work,
            self._show,
            "Measuring",
            lambda e: set_text(self.problem, "Cancelled." if isinstance(e, Cancelled) else message_for(e)),
        )

    def _show(self, report: Report) -> None:
        from calcmap.viewer.widgets.report import report_view

        self.report = report
        empty(self._content)
        self._content.addWidget(report_view(report))
        self.save.setEnabled(True)
        if self._stages:
            self._next()

    def _save(self, folder: Path) -> None:
        from calcmap.viewer.widgets.report import plot_pictures, save_report

        if report := self.report:
            pictures = plot_pictures(report)
            self._worker.submit(folder, lambda _: save_report(report, pictures, folder), lambda _: self._saved())

    def _saved(self) -> None:
        if isValid(self):
            set_text(self.problem, "Saved the figures and plots.")
