"""Settings of the Python interpreter that keep the window quick while workers run."""

import gc
import sys

_MANY_MODULES = 100


def favour_the_window() -> None:
    # The UI thread must win back Python's lock after each call into Qt, and by default waits 5 ms for it each time.
    sys.setswitchinterval(0.001)
    _keep_collections_short()


def _keep_collections_short() -> None:
    """A full collection stops every thread while it walks every object: over 100 ms, once SciPy is loaded.

    Most of those objects are the modules' own, and live for ever, so they are set aside. So is whatever else is
    alive at the time, but that is little, and it happens only a few times.
    """
    known = 0

    def set_new_modules_aside(phase: str, _facts: dict[str, int]) -> None:
        nonlocal known
        if phase == "stop" and len(sys.modules) > known + _MANY_MODULES:
            known = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(set_new_modules_aside)
