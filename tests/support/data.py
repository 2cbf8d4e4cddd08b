"""Real mammograms for tests. They are not part of the project; tests that need them skip without them."""

import os
from functools import cache
from pathlib import Path

import pytest

from calcmap.core.library.table import CasesTable, marked_row

DATA = Path(os.environ.get("CALCMAP_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="set CALCMAP_TEST_DATA to the folder of real data")


@cache
def marked_rows(name):
    """Each row of a set's cases table, with its image and its detected cluster."""
    return [(row, *marked_row(row, DATA / name)) for row in CasesTable.read(DATA / name / "cases.csv").rows]
