"""Reading and changing a library."""

import hashlib
import hmac
import json
import os
import secrets
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from calcmap.core.encoder.running import NAME, encoder_file
from calcmap.core.errors import CalcMapError
from calcmap.core.library import database, records
from calcmap.core.library.case import UNNAMED, Case
from calcmap.core.library.crop import Crop
from calcmap.core.library.describing import add_encodings, update_features
from calcmap.core.library.index import NAMELESS, Index
from calcmap.core.library.labels import Labels
from calcmap.core.library.models import FOLDS, Models
from calcmap.core.progress import Progress, silent
from calcmap.core.similarity import DEFAULT_MEASURE, MEASURES, READERS


class Added(Enum):
    NEW = auto()
    ALREADY_THERE = auto()
    OTHER_LABELS = auto()
    UPDATED = auto()
    OTHER_PIXELS = auto()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A library as it stood at one moment. A search reads one snapshot, whatever another window does."""

    revision: int
    name: str
    simulated: bool
    credit: str
    measure: str  # the library's own choice, if it has made one
    index: Index
    models: Models

    @property
    def encoder(self) -> str:
        """The name of the image encoder, if searches use it."""
        return NAME if self.index.uses_encoder else ""

    @property
    def default_measure(self) -> str:
        return self.measure if self.measure in self.measures else DEFAULT_MEASURE

    @property
    def measures(self) -> list[str]:
        """Those that this library can use: the readers' only once a study's scores have been adopted."""
        return [name for name in MEASURES if name not in READERS or len(self.index.examples.reader_scores)]


class Library:
    """Every method is one transaction, and may be called from any thread."""

    def __init__(self, folder: str | PathLike[str], progress: Progress = silent) -> None:
        """Open the library in a folder."""
        path = Path(folder)
        self.folder = path.parent if path.name == database.FILE_NAME else path
        self.file = self.folder / database.FILE_NAME
        database.check(self.file)
        self._snapshot: Snapshot | None = None
        self._could_encode = False  # when that snapshot was read
        self._reading = threading.Lock()
        self._key = str(self.fact("key")).encode()
        update_features(self.file, progress)

    @classmethod
    def create(cls, folder: str | PathLike[str], name: str = "", simulated: bool = False, credit: str = "") -> Self:
        """Make an empty library, or open the one that the folder holds already."""
        file = Path(folder) / database.FILE_NAME
        if not file.exists():
            name = name or file.parent.resolve().name
            facts = {
                "name": name,
                "simulated": simulated,
                "credit": credit,
                "revision": 0,
                "key": secrets.token_hex(),
            }
            database.create(file, facts)
        return cls(folder)

    @property
    def writable(self) -> bool:
        return os.access(self.file, os.W_OK) and os.access(self.folder, os.W_OK)

    @property
    def encoded(self) -> bool:
        with database.transaction(self.file) as db:
            return database.all_encoded(db)

    def fact(self, name: str, default: object = "") -> Any:
        with database.transaction(self.file) as db:
            return (db.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone() or [default])[0]

    def set_facts(self, **facts: object) -> None:
        """Such as its name, credit or measure."""
        with database.transaction(self.file, write=True) as db:
            db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts.items())

    def attachment(self, name: str) -> bytes | None:
        with database.transaction(self.file) as db:
            found = db.execute("SELECT data FROM attachments WHERE name = ?", [name]).fetchone()
            return bytes(found[0]) if found else None

    def attachments(self, prefix: str) -> list[str]:
        with database.transaction(self.file) as db:
            return [
                name for (name,) in db.execute("SELECT name FROM attachments ORDER BY rowid") if name.startswith(prefix)
            ]

    def attach(self, name: str, data: bytes) -> None:
        with database.transaction(self.file, write=True) as db:
            db.execute("INSERT OR REPLACE INTO attachments VALUES (?, ?)", [name, data])

    def snapshot(self) -> Snapshot:
        with self._reading, database.transaction(self.file) as db:
            facts, last = dict(db.execute("SELECT name, value FROM facts")), self._snapshot
            can_encode = encoder_file() is not None
            if last and (last.revision, self._could_encode) == (facts["revision"], can_encode):
                index, models = last.index, last.models
            else:
                index = Index.read(
                    db, partial(records.read_textures, self.file), can_encode and database.all_encoded(db)
                )
                self._could_encode = can_encode
                models = Models(self.file, facts["revision"], index)
            name, credit, measure = (str(facts.get(key, "")) for key in ("name", "credit", "measure"))
            self._snapshot = Snapshot(facts["revision"], name, bool(facts["simulated"]), credit, measure, index, models)
            return self._snapshot

    def patient_key(self, patient_id: str) -> str:
        return hmac.new(self._key, _normal(patient_id), hashlib.sha256).hexdigest()[:24]

    def cases(self, ids: Iterable[int]) -> list[Case]:
        """In the order asked for. One that has been deleted is left out."""
        with database.transaction(self.file) as db:
            rows = db.execute(
                "SELECT cases.id, case_id, labels, count, length_mm, breadth_mm, thumbnail, edited, simulated"
                " FROM json_each(?) AS asked JOIN cases ON cases.id = asked.value"
                " JOIN previews ON previews.id = cases.id ORDER BY asked.key",
                [json.dumps([int(case) for case in ids])],
            )
            return [
                Case(
                    case,
                    str(name),
                    Labels.from_json(json.loads(labels)),
                    int(count),
                    (float(a), float(b)),
                    bytes(small),
                    bool(edited),
                    bool(simulated),
                )
                for case, name, labels, count, a, b, small, edited, simulated in rows
            ]

    def find(self, case_id: str) -> Case | None:
        with database.transaction(self.file) as db:
            ids = [row[0] for row in db.execute("SELECT id FROM cases WHERE case_id = ?", [case_id])]
        return next(iter(self.cases(ids)), None)

    def crop(self, case: int) -> Crop:
        with database.transaction(self.file) as db:
            return records.read_crop(db, case)

    @contextmanager
    def changing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that, if it changes anything, retires the models trained before it."""
        with database.transaction(self.file, write=True) as db:
            yield db
            if db.total_changes:
                database.retire_models(db)

    def add(self, cases: Sequence[records.Packed], simulated: bool = False, update: bool = False) -> list[Added]:
        """With `update`, a known case takes the new one's labels, marks, patient and lesion."""
        if simulated != bool(self.fact("simulated")):
            raise CalcMapError(f"{self.folder}: simulated and real cases never share a library")
        with self.changing() as db:
            return [self._add(db, case, simulated, update) for case in cases]

    def _identity(self, db: sqlite3.Connection, case: records.Packed) -> records.Row:
        lesion = self.patient_key(f"{case.patient_id.strip()}\0{case.lesion_id}")
        sides = db.execute("SELECT json_extract(labels, '$.side') FROM cases WHERE lesion = ?", [lesion])
        if case.labels.side and any(side and side != case.labels.side for (side,) in sides):
            lesion = self.patient_key(f"{lesion}\0{case.labels.side}")  # lesions are often numbered by breast
        row = {
            "case_id": case.case_id,
            "patient": self.patient_key(case.patient_id),
            "alias": case.header_id and self.patient_key(case.header_id),
            # Unkeyed, so that one table always gives the same folds. One digit identifies no one.
            "fold": int.from_bytes(hashlib.sha256(_normal(case.patient_id)).digest()) % FOLDS,
            "lesion": lesion,
            "fingerprint": case.fingerprint,
        }
        if not case.patient_id.startswith(UNNAMED):
            return row
        # With no id, a shared image or lesion is what makes two cases one patient's.
        kin = db.execute(
            "SELECT DISTINCT patient, fold FROM cases WHERE fingerprint = :fingerprint OR lesion = :lesion", row
        ).fetchall()
        kin.sort(key=lambda found: found[0].startswith(NAMELESS))
        patient, fold = kin[0] if kin else (f"{NAMELESS}{row['patient']}", row["fold"])
        db.executemany(
            "UPDATE cases SET (patient, fold) = (?, ?) WHERE patient = ?",
            [(patient, fold, other) for other, _ in kin[1:] if other.startswith(NAMELESS)],
        )
        return row | {"patient": patient, "fold": fold}

    def _add(self, db: sqlite3.Connection, case: records.Packed, simulated: bool, update: bool) -> Added:
        row = self._identity(db, case) | {"labels": json.dumps(case.labels.to_json())}
        if known := db.execute(
            "SELECT fingerprint, placement, labels, patient = :patient AND lesion = :lesion, marks, id"
            " FROM cases JOIN crops USING (id) WHERE case_id = :case_id",
            row,
        ).fetchone():
            if known[0] != case.fingerprint or _place(known[1]) != _place(case.crop["placement"]):
                return Added.OTHER_PIXELS
            if known[3] and known[4] == case.crop["marks"] and Labels.from_json(json.loads(known[2])) == case.labels:
                return Added.ALREADY_THERE
            if update:
                if known[4] != case.crop["marks"]:  # otherwise the features stand, with an encoding made elsewhere
                    row |= case.features
                for table, values in (("cases", row), ("previews", case.preview), ("crops", case.crop)):
                    records.update(db, table, known[5], values)
            return Added.UPDATED if update else Added.OTHER_LABELS
        new = {"id": records.insert(db, "cases", row | case.features)}
        records.insert(db, "previews", new | case.preview | {"simulated": simulated})
        records.insert(db, "crops", new | case.crop)
        return Added.NEW

    def relabel(self, case: int, labels: Labels, every_view: bool = False) -> None:
        """With `every_view`, the lesion's other views get the same outcome, as one biopsy answers for them all."""
        with self.changing() as db:
            db.execute("UPDATE cases SET labels = ? WHERE id = ?", [json.dumps(labels.to_json()), case])
            if every_view:
                outcome = {name: getattr(labels, name) or None for name in ("pathology", "histology", "proof")}
                db.execute(
                    "UPDATE cases SET labels = json_patch(labels, ?)"
                    " WHERE id != ? AND lesion = (SELECT lesion FROM cases WHERE id = ?)",
                    [json.dumps(outcome), case, case],
                )

    def delete(self, ids: Iterable[int]) -> None:
        """The pixels, the labels and every model that learned from them are overwritten on disk."""
        with self.changing() as db:
            db.executemany("DELETE FROM cases WHERE id = ?", [(int(case),) for case in ids])

    def encode(self, progress: Progress = silent) -> int:
        """Run the image encoder, if this machine has it, on the cases that it has not seen. Gives their number."""
        return add_encodings(self.file, progress) if encoder_file() else 0

    def add_credit(self, credit: str) -> None:
        if credit not in (known := self.fact("credit")):
            self.set_facts(credit=f"{known} {credit}".strip())


def _normal(patient_id: str) -> bytes:
    return unicodedata.normalize("NFC", patient_id).strip().casefold().encode()


def _place(placement: str) -> object:
    """Where a crop lies in its image, and the size of its pixels."""
    place = json.loads(placement)
    return place["corner"], place["spacing"][:2]
