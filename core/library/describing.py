"""Bringing the stored features up to date, from the stored crops and marks."""

from collections.abc import Callable
from pathlib import Path

from calcmap.core.detection.scene import Scene
from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.features.catalogue import ENCODED_VERSION, FEATURES_VERSION
from calcmap.core.features.description import describe
from calcmap.core.features.encoding import encode
from calcmap.core.library import database, records
from calcmap.core.library.crop import Crop
from calcmap.core.library.records import Row
from calcmap.core.progress import Progress, in_parallel

# From a case's crop and its stored features, to what changes in its rows, by table.
Revise = Callable[[Crop, bytes], dict[str, Row]]
_BATCH = 24


def update_features(file: Path, progress: Progress) -> None:
    """Those that an older CalcMap computed."""
    with database.transaction(file) as db:
        oldest, newest = db.execute("SELECT min(features_version), max(features_version) FROM cases").fetchone()
        if newest is not None and newest > ENCODED_VERSION:
            raise CalcMapError("the library was made by a newer CalcMap; update CalcMap to open it")
        if oldest is None or oldest >= FEATURES_VERSION:
            return

    def described(crop: Crop, _old: bytes) -> dict[str, Row]:
        description = describe(crop.patch, crop.cluster)
        return {"cases": records.features_row(description), "crops": {"textures": records.textures_blob(description)}}

    _revise_all(file, FEATURES_VERSION, described, "Updating the library’s features", progress)


def add_encodings(file: Path, progress: Progress) -> int:
    """Gives the number of cases that lacked one."""

    def encoded(crop: Crop, measured: bytes) -> dict[str, Row]:
        scene = Scene.of(crop.patch, crop.cluster)
        encoding = encode(*scene.region(), scene.confidence).astype("<f4").tobytes()
        return {"cases": {"features": measured + encoding, "features_version": ENCODED_VERSION}}

    return _revise_all(file, ENCODED_VERSION, encoded, "Encoding the library’s cases", progress)


def _revise_all(file: Path, below_version: int, revise: Revise, activity: str, progress: Progress) -> int:
    """A batch at a time, so that a Cancel loses little. A damaged case is named once the others are done."""
    with database.transaction(file) as db:
        ids = [case for (case,) in db.execute("SELECT id FROM cases WHERE features_version < ?", [below_version])]
    damaged: list[str] = []
    for done in range(0, len(ids), _BATCH):
        progress(activity, done, len(ids))
        batch = _read(file, ids[done : done + _BATCH], below_version, damaged)
        revised = list(in_parallel(lambda stored: revise(*stored), batch.values()))
        with database.transaction(file, write=True) as db:
            for (case, (_, old)), rows in zip(batch.items(), revised, strict=True):
                # Another window may have changed or deleted it meanwhile.
                if db.execute("SELECT 1 FROM cases WHERE id = ? AND features = ?", [case, old]).fetchone():
                    for table, row in rows.items():
                        records.update(db, table, case, row)
            # No search reads the new numbers before all are there, so until then the models stand.
            if db.total_changes and done + _BATCH >= len(ids):
                database.retire_models(db)
    if damaged:
        raise CalcMapError(f"{file.parent}: {damaged[0]}; delete that case, and import it again")
    return len(ids)


def _read(file: Path, ids: list[int], below_version: int, damaged: list[str]) -> dict[int, tuple[Crop, bytes]]:
    batch = {}
    with database.transaction(file) as db:
        for case in ids:
            stale = "SELECT case_id, features FROM cases WHERE id = ? AND features_version < ?"
            for name, features in db.execute(stale, [case, below_version]).fetchall():
                try:
                    with blaming(f"case {name!r}", "its crop is damaged"):
                        batch[case] = records.read_crop(db, case), features
                except CalcMapError as error:
                    damaged.append(str(error))
    return batch
