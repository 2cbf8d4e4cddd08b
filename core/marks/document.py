"""CalcMap's own marks files: JSON, which holds everything, and a CSV of points for other programs."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from calcmap.core.errors import CalcMapError, accessing, blaming
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.tables import csv_bytes
from calcmap.core.imaging.geometry import Point, Spacing
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.lexicon import parse_acquisition
from calcmap.core.marks.model import (
    MAX_CALCIFICATIONS,
    MAX_CLUSTERS,
    AcceptedTerm,
    Calcification,
    Cluster,
    Marks,
    Region,
    Shape,
)

FORMAT, VERSION = "calcmap-marks", 1


def marks_of(image: Mammogram, clusters: tuple[Cluster, ...]) -> Marks:
    return Marks(
        image.fingerprint, image.rows, image.columns, image.spacing, clusters, image.acquisition, image.negative
    )


def save_marks(path: Path, marks: Marks) -> None:
    """As CSV where the name ends in .csv, and otherwise as JSON. Neither names the image or the patient."""
    write_atomically(path, _as_csv(marks) if path.suffix.lower() == ".csv" else _as_json(marks))


def _as_json(marks: Marks) -> bytes:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "image": {"fingerprint": marks.fingerprint, "rows": marks.rows, "columns": marks.columns},
        "spacing_mm": asdict(marks.spacing) if marks.spacing else None,
        "acquisition": marks.acquisition,
        "negative": marks.negative,
        "clusters": [cluster_to_json(cluster) for cluster in marks.clusters],
    }
    return json.dumps(document).encode()


def _as_csv(marks: Marks) -> bytes:
    rows = [
        (
            number,
            cluster.frame,
            c.x,
            c.y,
            c.score,
            "hand" if c.by_hand else "detector",
            f"id:{marks.fingerprint}",
        )
        for number, cluster in enumerate(marks.clusters, start=1)
        for c in cluster.calcifications
    ]
    return csv_bytes([("cluster", "frame", "x", "y", "score", "marked_by", "fingerprint"), *rows])


def read_marks(path: Path) -> Marks:
    with accessing(path, "cannot be read"):
        return marks_from_json(path.read_bytes(), path)


def marks_from_json(content: bytes, path: Path) -> Marks:
    with blaming(path, "not a whole CalcMap marks file"):
        document = json.loads(content)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise CalcMapError("this JSON file is not a CalcMap marks file")
        if document["version"] > VERSION:
            raise CalcMapError("these marks were saved by a newer CalcMap; update CalcMap to open them")
        if len(document["clusters"]) > MAX_CLUSTERS:
            raise CalcMapError(f"holds more than {MAX_CLUSTERS} clusters")
        image, spacing = document["image"], document.get("spacing_mm")
        return Marks(
            str(image["fingerprint"]),
            int(image["rows"]),
            int(image["columns"]),
            Spacing(float(spacing["x"]), float(spacing["y"]), str(spacing["source"])).checked() if spacing else None,
            tuple(map(cluster_from_json, document["clusters"])),
            parse_acquisition(document.get("acquisition") or ""),
            None if document.get("negative") is None else bool(document["negative"]),
        )


def cluster_to_json(cluster: Cluster) -> dict[str, Any]:
    return {
        "region": {"shape": cluster.region.shape, "points": cluster.region.points},
        "frame": cluster.frame,
        "sensitivity": cluster.sensitivity,
        "calcifications": [vars(calcification) for calcification in cluster.calcifications],
        "rejected": cluster.rejected,
        "terms": [vars(term) for term in cluster.terms],
        "lesion": cluster.lesion,
    }


def cluster_from_json(saved: dict[str, Any]) -> Cluster:
    if len(saved["calcifications"]) > MAX_CALCIFICATIONS:
        raise CalcMapError(f"a cluster holds more than {MAX_CALCIFICATIONS:,} calcifications")
    shape = Shape(saved["region"]["shape"])
    return Cluster(
        Region(shape, _points(saved["region"]["points"], least=3 if shape is Shape.LASSO else 2)),
        tuple(
            Calcification(
                _number(c["x"]),
                _number(c["y"]),
                _points(c["outline"], 3),
                _number(c["score"]),
                bool(c["by_hand"]),
            )
            for c in saved["calcifications"]
        ),
        int(saved["frame"]),
        None if saved["sensitivity"] is None else _number(saved["sensitivity"]),
        _points(saved["rejected"], 0),
        tuple(AcceptedTerm(str(term["term"]), bool(term["suggested"])) for term in saved["terms"]),
        str(saved["lesion"]),
    )


def _number(saved: float) -> float:
    if not (math.isfinite(saved) and abs(saved) < 1e6):
        raise CalcMapError(f"{saved} is not a position or a score")
    return float(saved)


def _points(saved: list[list[float]], least: int) -> tuple[Point, ...]:
    if len(saved) < least:
        raise CalcMapError("an outline has too few points")
    return tuple((_number(x), _number(y)) for x, y in saved)
