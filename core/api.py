"""The Python API: everything that docs/python.md describes, and all that stays stable between releases."""

from calcmap.core.detection.imported import load_clusters
from calcmap.core.detection.proposals import survey
from calcmap.core.detection.regions import mark_region
from calcmap.core.errors import CalcMapError
from calcmap.core.evaluation.summary import evaluate
from calcmap.core.imaging.formats import open_image
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.mammogram import from_array
from calcmap.core.lexicon import Acquisition
from calcmap.core.library.builtin import builtin_library, sample_case
from calcmap.core.library.imports import import_table
from calcmap.core.library.library import Library
from calcmap.core.marks.document import marks_of, save_marks
from calcmap.core.search.engine import search
from calcmap.core.search.query import Filters, Options, Query

__all__ = [
    "Acquisition",
    "Box",
    "CalcMapError",
    "Filters",
    "Library",
    "Options",
    "Query",
    "Spacing",
    "builtin_library",
    "evaluate",
    "from_array",
    "import_table",
    "load_clusters",
    "mark_region",
    "marks_of",
    "open_image",
    "sample_case",
    "save_marks",
    "search",
    "survey",
]
