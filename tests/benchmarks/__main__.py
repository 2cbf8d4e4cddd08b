"""Run every benchmark: `python tests/benchmarks`. Or name some: `python tests/benchmarks viewing tour`.

Each line is: the work | CalcMap | the alternative | how many times faster CalcMap is.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[0] = str(TESTS)

from support.data import DATA  # noqa: E402

RUNS = [("viewing",), ("searching", "2000"), ("searching", "100000"), ("tour",), ("batch",), ("readers",)]
RUNS += [("packages",)]
RUNS += [("detection",), ("evidence",), ("tiles",), ("layout",), ("retrieval",)] if DATA.is_dir() else []

with tempfile.TemporaryDirectory() as scratch:
    home = Path(os.environ.get("CALCMAP_BENCHMARK_HOME", scratch))  # set it to keep the large inputs between runs
    settings = {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(TESTS), os.environ.get("PYTHONPATH")])),
        "CALCMAP_HOME": str(home),
        "QT_QPA_PLATFORM": "offscreen",
        "OPENBLAS_NUM_THREADS": "1",
    }
    for name, *arguments in RUNS:
        if name in (sys.argv[1:] or [name]):
            # Each in a process of its own, so that its memory is its own.
            subprocess.run(
                [sys.executable, "-m", f"benchmarks.{name}", *arguments], env=os.environ | settings, check=True
            )
