"""Cases to and from the rows of the database."""

import json
import sqlite3
import struct
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.catalogue import ENCODED_VERSION, FEATURES, FEATURES_VERSION, is_encoded
from calcmap.core.features.description import Description
from calcmap.core.features.texture import GRID
from calcmap.core.imaging.geometry import MAX_SIDE_MM, Box, Spacing
from calcmap.core.imaging.mammogram import MAX_PIXELS
from calcmap.core.imaging.patch import Patch
from calcmap.core.imaging.pictures import thumbnail
from calcmap.core.library.case import NewCase
from calcmap.core.library.crop import Crop
from calcmap.core.library.database import transaction
from calcmap.core.library.labels import Labels
from calcmap.core.marks.document import cluster_from_json, cluster_to_json

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Packed:
    """A new case with its pictures compressed: the slow part of storing it, which needs no library."""

    case_id: str
    patient_id: str
    lesion_id: str
    header_id: str
    fingerprint: str
    labels: Labels
    features: Row
    preview: Row
    crop: Row


def pack(case: NewCase) -> Packed:
    return Packed(
        case.case_id,
        case.patient_id,
        case.lesion_id,
        case.header_id,
        case.crop.fingerprint,
        case.labels,
        features_row(case.description),
        _preview_row(case.crop),
        _crop_row(case.crop) | {"textures": textures_blob(case.description)},
    )


def insert(database: sqlite3.Connection, table: str, row: Row) -> int:
    names = ", ".join(row)
    return (
        database.execute(
            f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        ).lastrowid
        or 0
    )


def update(database: sqlite3.Connection, table: str, case: int, row: Row) -> None:
    database.execute(
        f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in row)} WHERE id = ?", [*row.values(), case]
    )


def features_row(description: Description) -> Row:
    version = ENCODED_VERSION if is_encoded(description.features) else FEATURES_VERSION
    return {"features": description.features.astype("<f4").tobytes(), "features_version": version}


def measured_part(features: bytes) -> bytes:
    """Without any encoding, and so the same before and after one is added."""
    return features[: 4 * len(FEATURES)]


def textures_blob(description: Description) -> bytes:
    return description.textures.astype("<f2").tobytes()


def read_textures(file: Path, ids: Array) -> Array:
    with transaction(file) as db:
        blobs = [db.execute("SELECT textures FROM crops WHERE id = ?", [case]).fetchone()[0] for case in ids.tolist()]
        return np.frombuffer(b"".join(blobs), "<f2").reshape(len(ids), GRID**2, -1)


def _preview_row(crop: Crop) -> Row:
    length, breadth = crop.cluster.size_mm(crop.patch.spacing)
    return {
        "count": len(crop.cluster.calcifications),
        "length_mm": length,
        "breadth_mm": breadth,
        "edited": crop.cluster.edited,
        "thumbnail": thumbnail(crop.patch, crop.cluster.box),
    }


def _crop_row(crop: Crop) -> Row:
    patch = crop.patch
    return {
        "placement": json.dumps(
            {
                "spacing": astuple(patch.spacing),
                "corner": [patch.box.x0, patch.box.y0],
                "anchor": patch.anchor,
            }
        ),
        "marks": json.dumps(cluster_to_json(crop.cluster), separators=(",", ":")),
        "locator": None if crop.locator is None else png(crop.locator),
        "pixels": png(patch.levels),
    }


def read_crop(database: sqlite3.Connection, case: int) -> Crop:
    row = database.execute(
        "SELECT fingerprint, placement, marks, locator, pixels FROM crops JOIN cases USING (id) WHERE id = ?",
        [int(case)],
    ).fetchone()
    if row is None:
        raise CalcMapError("the case is no longer in the library")
    fingerprint, placement, marks, locator, pixels = row
    place, levels = json.loads(placement), from_png(pixels).astype(np.uint16)
    (x, y, source), (left, top), (anchor_x, anchor_y) = place["spacing"], place["corner"], place["anchor"]
    spacing, box = (
        Spacing(float(x), float(y), str(source)).checked(),
        Box.whole(levels.shape).shifted(int(left), int(top)),
    )
    cluster = cluster_from_json(json.loads(marks))
    if max(box.width * spacing.x, box.height * spacing.y) > MAX_SIDE_MM or cluster.box.within(box) is None:
        raise CalcMapError("a stored crop does not fit its marks")
    patch = Patch(levels, spacing, box, (float(anchor_x), float(anchor_y)))
    return Crop(patch, cluster, str(fingerprint), None if locator is None else from_png(locator).astype(np.uint8))


def png(pixels: Array) -> bytes:
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1, filter=imagecodecs.PNG.FILTER.SUB))


def from_png(data: bytes) -> Array:
    width, height, _, colour = struct.unpack(">IIBB", data[16:26])
    if width * height > MAX_PIXELS or colour:
        raise CalcMapError("a stored picture is damaged")
    return np.asarray(imagecodecs.png_decode(data))
