"""Cases to and from the rows of the database."""

import json
import struct
from dataclasses import astuple, dataclass
from typing import Any

import imagecodecs
import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.encoder.protocol import Encoder
from calcmap.core.errors import CalcMapError, accessing, blaming
from calcmap.core.features.catalogue import MEASUREMENTS_VERSION
from calcmap.core.features.description import Description, describe
from calcmap.core.imaging.geometry import MAX_SIDE_MM, Box, Spacing
from calcmap.core.imaging.mammogram import MAX_PIXELS
from calcmap.core.imaging.patch import Patch
from calcmap.core.library.case import Case, CaseRecord, NewCase
from calcmap.core.library.crop import Crop
from calcmap.core.library.labels import Labels
from calcmap.core.library.tiles import thumbnail
from calcmap.core.marks.document import cluster_from_json, cluster_to_json
from calcmap.core.marks.model import Cluster
from calcmap.core.storage.tables import Columns, Tables

# Raise it when thumbnails are drawn otherwise: an upgrade then draws the stored ones again.
PREVIEW_VERSION = 2

CaseRows = dict[str, Columns]  # some of one case's columns, by table


@dataclass(frozen=True, eq=False)
class PackedCase:
    """A new case, described and compressed: the slow part of storing it, which needs no library."""

    record: CaseRecord
    rows: CaseRows  # empty where the library has its pixels and marks already


def pack(case: NewCase, encoder: Encoder) -> PackedCase:
    return PackedCase(case.record, rows_of(case.crop, encoder) if case.crop else {})


def rows_of(crop: Crop, encoder: Encoder) -> CaseRows:
    """The crop, and all that follows from it."""
    return merged(_crop_rows(crop), preview_rows(crop), description_rows(describe(crop.patch, crop.cluster, encoder)))


def merged(*parts: CaseRows) -> CaseRows:
    rows: CaseRows = {}
    for part in parts:
        for table, columns in part.items():
            rows[table] = rows.get(table, {}) | columns
    return rows


def write_rows(tables: Tables, case: int, rows: CaseRows) -> None:
    """Overwrite these columns of a case that is already stored."""
    for table, columns in rows.items():
        if table == "encodings":
            tables.insert(table, columns | {"id": case}, replace=True)
        else:
            tables.update(table, columns, id=case)


def description_rows(description: Description) -> CaseRows:
    features = description.features
    measurements = features.measurements.astype("<f4").tobytes()
    measured: CaseRows = {
        "cases": {"measurements": measurements, "measurements_version": MEASUREMENTS_VERSION},
        "crops": {"textures": description.textures.astype("<f2").tobytes()},
    }
    return measured | encoding_rows(features.encodings, features.encoder)


def encoding_rows(encoding: Array, encoder: Encoder) -> CaseRows:
    return {"encodings": {"encoder": encoder.id, "encoding": encoding.astype("<f4").tobytes()}}


def preview_rows(crop: Crop) -> CaseRows:
    length, breadth = crop.cluster.size_mm(crop.patch.spacing)
    preview = {
        "count": len(crop.cluster.calcifications),
        "length_mm": length,
        "breadth_mm": breadth,
        "edited": crop.cluster.edited,
        "thumbnail": thumbnail(crop.patch, crop.cluster),
    }
    return {"cases": {"preview_version": PREVIEW_VERSION}, "previews": preview}


def _crop_rows(crop: Crop) -> CaseRows:
    patch = crop.patch
    placement = {"spacing": astuple(patch.spacing), "corner": [patch.box.x0, patch.box.y0], "anchor": patch.anchor}
    return {
        "crops": {
            "placement": json.dumps(placement),
            "marks": json.dumps(cluster_to_json(crop.cluster), separators=(",", ":")),
            "locator": None if crop.locator is None else png(crop.locator),
            "pixels": png(patch.levels),
        }
    }


def case_from(listed: tuple[Any, ...]) -> Case:
    """From a row of `Tables.listed`."""
    case, name, labels, collection, draft, count, length, breadth, small, edited, simulated = listed
    with accessing(f"case {name!r}", "its record is damaged", ValueError, TypeError):
        preview = int(count), (float(length), float(breadth)), bytes(small), bool(edited), bool(simulated)
        return Case(case, str(name), Labels.from_text(labels), *preview, str(collection), bool(draft))


def stored_crop(tables: Tables, case: int) -> Columns:
    """Still compressed, so that no transaction waits for the decoding."""
    identity, crop = tables.one("cases", "case_id", "fingerprint", id=int(case)), tables.one("crops", id=int(case))
    if identity is None:
        raise CalcMapError("the case is no longer in the library")
    return identity | (crop or {})


def crop_from(stored: Columns) -> Crop:
    with blaming(f"case {stored['case_id']!r}", "its crop is damaged"):
        (spacing, cluster), place = marks_from(stored), json.loads(stored["placement"])
        levels, (left, top), (x, y) = from_png(stored["pixels"]).astype(np.uint16), place["corner"], place["anchor"]
        box = Box.whole(levels.shape).shifted(int(left), int(top))
        if max(box.width * spacing.x, box.height * spacing.y) > MAX_SIDE_MM or cluster.box.within(box) is None:
            raise CalcMapError("its crop does not fit its marks")
        locator = None if stored["locator"] is None else from_png(stored["locator"]).astype(np.uint8)
        return Crop(Patch(levels, spacing, box, (float(x), float(y))), cluster, str(stored["fingerprint"]), locator)


def marks_from(stored: Columns) -> tuple[Spacing, Cluster]:
    with blaming("its marks", "cannot be read"):
        x, y, source = json.loads(stored["placement"])["spacing"]
        return Spacing(float(x), float(y), str(source)).checked(), cluster_from_json(json.loads(stored["marks"]))


def same_place(first: Columns, second: Columns) -> bool:
    """Whether two crops lie at one place in their image, and have pixels of one size."""
    a, b = (json.loads(crop["placement"]) for crop in (first, second))
    return bool(a["corner"] == b["corner"] and a["spacing"][:2] == b["spacing"][:2])


def png(pixels: Array) -> bytes:
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1, filter=imagecodecs.PNG.FILTER.SUB))


def from_png(data: bytes) -> Array:
    width, height, _, colour = struct.unpack(">IIBB", data[16:26])
    if width * height > MAX_PIXELS or colour:
        raise CalcMapError("a stored picture is damaged")
    return np.asarray(imagecodecs.png_decode(data))
