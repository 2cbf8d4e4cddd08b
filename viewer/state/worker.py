"""Slow work, off the UI thread. On each channel, only the latest request is ever answered."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from calcmap.core.progress import Cancelled, Progress

Result = TypeVar("Result")
_REPORT_EVERY_SECONDS = 0.05
_PAINTING_MS = 10


@dataclass(eq=False)
class Task:
    channel: Hashable
    work: Callable[[Progress], Any]
    on_result: Callable[[Any], object]
    on_failure: Callable[[BaseException], object]
    activity: str  # shown with a Cancel button; empty for work too quick to mention
    done: int = 0
    total: int = 0
    unwanted: bool = False
    thread: threading.Thread = field(init=False)


class Worker(QObject):
    changed = Signal()  # work started, advanced or ended
    _advanced = Signal()
    _ended = Signal(object, object, object)

    def __init__(self, on_failure: Callable[[BaseException], object]) -> None:
        super().__init__()
        self.on_failure = on_failure
        self._running: dict[Hashable, Task] = {}
        self._waiting: dict[Hashable, Task] = {}
        self._closed = False
        self._painted = QTimer(self, singleShot=True, interval=_PAINTING_MS)
        self._painted.timeout.connect(self._start_all)
        self._advanced.connect(self.changed, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._end, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        channel: Hashable,
        work: Callable[[Progress], Result],
        on_result: Callable[[Result], object],
        activity: str = "",
        on_failure: Callable[[BaseException], object] | None = None,
        after_painting: bool = False,
    ) -> None:
        """The callbacks run on the UI thread. The user's Cancel reaches `on_failure` as `Cancelled`.

        Python runs one thread at a time, so work that can wait a moment should start `after_painting`.
        """
        if not self._closed:
            self.drop(channel)
            self._waiting[channel] = Task(channel, work, on_result, on_failure or self.on_failure, activity)
            self._painted.start() if after_painting else self._start_next(channel)

    def drop(self, channel: Hashable) -> None:
        """Neither callback of the channel's work will run."""
        self._waiting.pop(channel, None)
        if running := self._running.get(channel):
            running.unwanted = True

    def finish(self, channel: Hashable) -> None:
        """Drop the channel's work, and wait until it has stopped."""
        self.drop(channel)
        if running := self._running.get(channel):
            running.thread.join()

    def cancel(self, task: Task) -> None:
        self.drop(task.channel)
        task.on_failure(Cancelled())
        self.changed.emit()

    def is_working_on(self, channel: Hashable) -> bool:
        return any(task.channel == channel for task in self.tasks)

    @property
    def tasks(self) -> list[Task]:
        return [task for task in (*self._running.values(), *self._waiting.values()) if not task.unwanted]

    @property
    def idle(self) -> bool:
        return not (self._running or self._waiting)

    def close(self) -> None:
        self._closed = True
        self._waiting.clear()
        for task in list(self._running.values()):
            self.drop(task.channel)
        for task in self._running.values():
            task.thread.join()
        self._running.clear()

    def _start_all(self) -> None:
        for channel in list(self._waiting):
            self._start_next(channel)

    def _start_next(self, channel: Hashable) -> None:
        if channel not in self._running and (task := self._waiting.pop(channel, None)):
            self._running[channel] = task
            task.thread = threading.Thread(target=self._run, args=[task], name="CalcMap worker")
            task.thread.start()
        # Later, not now: work may be asked for in the middle of painting, and a progress bar repaints at once.
        self._advanced.emit()

    def _run(self, task: Task) -> None:
        reported = time.monotonic()

        def progress(activity: str, done: int, total: int) -> None:
            nonlocal reported
            if task.unwanted:
                raise Cancelled
            task.activity, task.done, task.total = activity, done, total
            if time.monotonic() - reported > _REPORT_EVERY_SECONDS:
                reported = time.monotonic()
                self._advanced.emit()

        try:
            self._ended.emit(task, [task.work(progress)], None)  # in a list, so that Qt converts nothing
        except (Exception, Cancelled) as error:
            self._ended.emit(task, None, error)

    def _end(self, task: Task, result: list[object], error: BaseException | None) -> None:
        if self._closed:
            return
        task.thread.join()
        del self._running[task.channel]
        try:
            if not task.unwanted:
                task.on_failure(error) if error else task.on_result(result[0])
        finally:
            self._start_next(task.channel)
