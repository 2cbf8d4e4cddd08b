"""Looking up an attribute that may be absent, empty, malformed or inside a functional group."""

import math
from functools import cache
from typing import Any

from pydicom import Dataset
from pydicom.multival import MultiValue
from pydicom.tag import Tag

_tag = cache(Tag)


def values(dataset: Dataset, keyword: str) -> list[Any]:
    if (tag := _tag(keyword)) not in dataset.keys():  # noqa: SIM118 (the data set's own `in` is far slower)
        return []
    try:
        value = dataset[tag].value
    except MemoryError:
        raise
    except Exception:  # pydicom parses on access, and raises many types for a malformed value
        return []
    if value is None or value == "":
        return []
    return list(value) if isinstance(value, MultiValue | list) or keyword.endswith("Sequence") else [value]


def text(dataset: Dataset, keyword: str) -> str:
    return "\\".join(str(value).strip() for value in values(dataset, keyword))


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    try:
        found = [float(value) for value in values(dataset, keyword)]
    except (TypeError, ValueError):
        return []
    return found if all(map(math.isfinite, found)) else []


def number(dataset: Dataset, keyword: str, default: float) -> float:
    return next(iter(numbers(dataset, keyword)), default)


def frame_group(dataset: Dataset, sequence: str, frame: int) -> Dataset:
    """The frame's own functional group, or else the shared one, or else the data set itself."""
    per_frame = values(dataset, "PerFrameFunctionalGroupsSequence")[frame : frame + 1]
    for groups in per_frame + values(dataset, "SharedFunctionalGroupsSequence"):
        if items := values(groups, sequence):
            group: Dataset = items[0]
            return group
    return dataset
