"""What OpenCV and our own code gain over scikit-image, SciPy and scikit-learn, in processor time on one thread."""

import subprocess
import sys
import time
from functools import cache

import cv2
from threadpoolctl import threadpool_limits

from support.equals import learning_equals, opencv_equals

WORTH_KEEPING = 2


def milliseconds(work):
    """Of one call: the least of five rounds, as other programs can only add to it."""
    work()
    rounds = []
    for _ in range(5):
        calls, started = 0, time.process_time()
        while (spent := time.process_time() - started) < 0.01:
            for _ in range(calls + 1):  # doubling, so that reading the clock costs next to nothing
                work()
            calls += calls + 1
        rounds.append(1000 * spent / calls)
    return min(rounds)


@cache
def import_milliseconds(module):
    """In a process that has loaded the engine already."""
    script = f"import time, calcmap.core.api; t = time.process_time(); import {module}; print(time.process_time() - t)"
    return 1000 * float(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)


def main():
    cv2.setNumThreads(1)
    threadpool_limits(1)
    for equal in opencv_equals() + learning_equals(resamples=100):
        ours, theirs = milliseconds(equal.ours), milliseconds(equal.theirs)
        line = f"{equal.name} | {ours:.3f} ms | {theirs:.3f} ms | {theirs / ours:.1f}×"
        if equal.late_import:
            theirs += import_milliseconds(equal.late_import)
            line += f" | {theirs / ours:,.0f}× the first time, with the import of {equal.late_import}"
        print(line + " | TOO SLOW TO KEEP" * (theirs < WORTH_KEEPING * ours), flush=True)


if __name__ == "__main__":
    main()
