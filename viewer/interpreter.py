"""Settings of the Python interpreter that keep the window quick while workers run."""

import gc
import sys

_MANY_MODULES = 100
_modules_set_aside = 0


def favour_the_window() -> None:
    # The UI thread must win back Python's lock after each call into Qt, and by default waits 5 ms for it each time.
    sys.setswitchinterval(0.001)


def set_new_modules_aside() -> None:
    """A full collection stops every thread while it walks every object: over 100 ms, once SciPy is loaded.

    Most of those objects are the modules' own, and live for ever, so they are taken out of the collector's sight.
    So is whatever else is alive at the time, but that is little, and it happens only a few times.
    """
    global _modules_set_aside
    if len(sys.modules) > _modules_set_aside + _MANY_MODULES:
        _modules_set_aside = len(sys.modules)
        gc.freeze()
