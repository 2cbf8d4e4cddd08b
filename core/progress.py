"""How slow work reports on itself, and how it is stopped."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

# Called with what is being done, the steps finished and the steps in all. It raises to cancel the work.
Progress = Callable[[str, int, int], None]

WORKERS = min(os.cpu_count() or 1, 8)
_WORTH_PROCESSES = 100  # items; starting the processes takes about a second


class Cancelled(BaseException):
    """Raised by a progress callback. Like KeyboardInterrupt, it passes through `except Exception`."""


def silent(activity: str, done: int, total: int) -> None:
    """The progress callback that tells no one."""


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map over threads, in order. For work that is mostly NumPy or OpenCV on large arrays."""
    with threadpool_limits(1, "blas"):
        yield from _mapped(ThreadPoolExecutor(WORKERS), work, items)


def in_processes(work: Callable[[Item], Result], items: Iterable[Item], count: int) -> Iterator[Result]:
    """Map over processes, in order. For work that is mostly Python, which in threads would slow the window."""
    if count < _WORTH_PROCESSES:
        yield from in_parallel(work, items)
        return
    import loky  # unlike multiprocessing, it does not run the caller's script again in each worker

    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    their_end, our_end = Pipe(duplex=False)
    with their_end, our_end:
        pool = loky.ProcessPoolExecutor(WORKERS, initializer=_end_with_parent, initargs=[their_end], env=one_thread)
        yield from _mapped(pool, work, items)


def _end_with_parent(lifeline: Any) -> None:
    """Nothing is ever sent down the pipe. It closes when the parent dies, even by a kill."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _mapped(pool: Executor, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Only a few items run ahead, so memory stays flat and a stop is quick."""
    running: deque[Future[Result]] = deque()
    with pool:
        try:
            for item in items:
                running.append(pool.submit(work, item))
                if len(running) > 4 * WORKERS:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()
