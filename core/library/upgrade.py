"""From what an older CalcMap stored to what this one reads. Every part of it can be stopped, and loses nothing."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from calcmap.core.detection.scene import Scene
from calcmap.core.encoder.protocol import Encoder
from calcmap.core.errors import CalcMapError, OutOfMemoryError, accessing
from calcmap.core.features.catalogue import FEATURES, MEASUREMENTS_VERSION
from calcmap.core.features.description import describe
from calcmap.core.files.folders import data_folder, scratch_folder
from calcmap.core.library import records
from calcmap.core.library.format_1 import leave_format_1
from calcmap.core.library.labels import Labels
from calcmap.core.library.revisions import forget_models, raise_revision
from calcmap.core.progress import Progress, in_processes
from calcmap.core.storage import database
from calcmap.core.storage.tables import Columns

_ACTIVITY = "Upgrading the library"
_BATCH = 24


def outdated_cases(file: Path, encoder: Encoder) -> list[int]:
    with database.transaction(file) as tables:
        outdated = tables.outdated(encoder.id, MEASUREMENTS_VERSION, records.PREVIEW_VERSION)
    if any(measured > MEASUREMENTS_VERSION or drawn > records.PREVIEW_VERSION for _, measured, drawn in outdated):
        raise CalcMapError(f"{file.parent}: {database.TOO_NEW}")
    return [case for case, _, _ in outdated]


def upgrade(file: Path, encoder: Encoder, progress: Progress) -> list[str]:
    """The tables in one transaction, then the cases a batch at a time. Gives a line for each case set aside."""
    progress(_ACTIVITY, 0, 0)
    with database.transaction(file, write=True) as tables:
        if tables.version == 1:
            leave_format_1(tables, lambda: progress(_ACTIVITY, 0, 0))
    ids, batch, set_aside = outdated_cases(file, encoder), [], []
    for done, result in enumerate(in_processes(partial(_brought_up_to_date, file, encoder), ids, len(ids)), start=1):
        batch += [result] if result else []
        if len(batch) == _BATCH or done == len(ids):
            set_aside += _store(file, batch)
            batch = []
        progress(_ACTIVITY, done, len(ids))
    return set_aside


def set_aside_text(case_id: str, damage: str) -> str:
    return f"Case {case_id!r} is set aside: {damage}. Import it again, or delete it."


@dataclass(frozen=True, eq=False)
class _Revised:
    case: Columns  # its row as it was read
    rows: records.CaseRows


def _brought_up_to_date(file: Path, encoder: Encoder, case_id: int) -> _Revised | None:
    with database.transaction(file) as tables:
        if (case := tables.one("cases", id=case_id)) is None:
            return None
        stored, encoded = records.stored_crop(tables, case_id), tables.one("encodings", id=case_id, encoder=encoder.id)
    try:
        crop = records.crop_from(stored)
        Labels.from_text(case["labels"])
    except OutOfMemoryError:
        raise
    except CalcMapError as error:
        return _Revised(case, {"cases": {"damage": str(error).removeprefix(f"case {case['case_id']!r}: ")}})
    # A case with no preview version is from format 1, which did not look for names on the breast.
    if not case["preview_version"] and (clean := crop.without_text()) is not crop:
        return _Revised(case, records.rows_of(clean, encoder))
    parts = []
    if case["preview_version"] < records.PREVIEW_VERSION:
        parts.append(records.preview_rows(crop))
    if case["measurements_version"] < MEASUREMENTS_VERSION or len(case["measurements"]) != 4 * len(FEATURES):
        parts.append(records.description_rows(describe(crop.patch, crop.cluster, encoder)))
    elif not encoded:
        parts.append(records.encoding_rows(encoder.encode(Scene.of(crop.patch, crop.cluster)), encoder))
    return _Revised(case, records.merged(*parts))


def _store(file: Path, batch: list[_Revised]) -> list[str]:
    set_aside = []
    with database.transaction(file, write=True) as tables:
        for revised in batch:
            case = revised.case
            # Another window may have deleted it meanwhile, or given it other marks.
            if tables.one("cases", "id", id=case["id"], measurements=case["measurements"]):
                records.write_rows(tables, case["id"], revised.rows)
                if damage := revised.rows.get("cases", {}).get("damage"):
                    set_aside.append(set_aside_text(case["case_id"], damage))
        forget_models(tables)
        raise_revision(tables)
    return set_aside


def private_copy(file: Path, progress: Progress) -> Path:
    """Of a library that cannot be written, in the data folder. It is made again whenever the library has changed."""
    with database.transaction(file) as tables:
        state = repr((tables.version, tables.facts(), file.stat().st_size, file.stat().st_mtime_ns))
    copies = data_folder() / "upgraded" / hashlib.sha256(bytes(file.resolve())).hexdigest()[:16]
    copy = copies / hashlib.sha256(state.encode()).hexdigest()[:16] / database.FILE_NAME
    if not copy.exists():
        shutil.rmtree(copies, ignore_errors=True)  # the last copy may hold cases that have since been deleted
        with scratch_folder() as scratch, accessing(copies, "cannot be written"):
            database.copy(file, scratch / copy.name, partial(progress, "Copying the read-only library"))
            copy.parent.mkdir(parents=True, exist_ok=True)
            (scratch / copy.name).replace(copy)
    return copy
