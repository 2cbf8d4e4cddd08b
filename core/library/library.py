"""A library: cases that can be added, corrected and searched."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from os import PathLike
from pathlib import Path

from calcmap.core.encoder.registry import encoder_named
from calcmap.core.errors import CalcMapError
from calcmap.core.library import records
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.identity import IDENTITY, identity_of
from calcmap.core.library.index import Index
from calcmap.core.library.keys import PatientKey, held_keys, keep_key, save_keys
from calcmap.core.library.labels import Labels
from calcmap.core.library.models import Models
from calcmap.core.library.revisions import MODELS_FROM, forget_models
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.library.upgrade import set_aside_text
from calcmap.core.progress import Progress, silent
from calcmap.core.storage import schema
from calcmap.core.storage.tables import Columns, Tables

_OUTCOME = ("pathology", "histology", "proof")


class Added(Enum):
    NEW = auto()
    ALREADY_THERE = auto()
    OTHER_LABELS = auto()
    UPDATED = auto()
    OTHER_PIXELS = auto()


class Library(CaseFile):
    def __init__(self, folder: str | PathLike[str]) -> None:
        super().__init__(folder)
        self._snapshot: Snapshot | None = None
        self._reading_index = threading.Lock()

    def snapshot(self) -> Snapshot:
        """Of the cases that are up to date, sound and confirmed."""
        encoder = self.encoder
        with self._reading_index, self.reading() as tables:
            if tables.version < schema.VERSION:
                raise CalcMapError("the library was made by an older CalcMap, and must be upgraded first")
            facts, last = tables.facts(), self._snapshot
            if last and last.revision == facts["revision"]:
                index, models = last.index, last.models
            else:
                index = Index.read(tables, self.file, encoder)
                oldest, before = facts.get(MODELS_FROM, 0), last.models if last else None
                models = Models(self.file, facts["revision"], oldest, index, before)
            name, credit, measure = (str(facts.get(key, "")) for key in ("name", "credit", "measure"))
            about = name, bool(facts["simulated"]), credit, measure, _keys(facts)
            self._snapshot = Snapshot(self, facts["revision"], *about, index, models)
            return self._snapshot

    def train(self, progress: Progress = silent) -> None:
        """Upgrade it and train its default models, where either is needed, so that no search has to wait."""
        self.upgrade(progress)
        self.snapshot().models.train_defaults(progress)

    def set_aside(self) -> list[str]:
        unreadable = self.snapshot().index.damaged
        return super().set_aside() + [set_aside_text(case_id, "its record is damaged") for case_id in unreadable]

    @property
    def holds_its_key(self) -> bool:
        """As format 1 did. An upgrade takes the key out, and the user should then be told."""
        return bool(self.fact("key")) and not self.fact("simulated") and self.writable

    def share_keys(self, path: Path) -> None:
        """As a file for a colleague, who can then look this library's patients up by their ids too."""
        if not (keys := self.snapshot().keys):
            raise CalcMapError(f"{self.folder}: there is no key to share, as this user has none of the library’s")
        if self.folder.resolve() in path.resolve().parents:
            raise CalcMapError(f"{path}: the key must stay out of the library’s folder, or a copy would hold both")
        save_keys(path, keys)

    def use_encoder(self, name: str) -> None:
        """Its cases are then encoded anew by the next upgrade."""
        encoder_named(name)
        with self.changing() as tables:
            tables.set_facts(encoder=name)

    def add(self, cases: Sequence[records.PackedCase], simulated: bool = False, update: bool = False) -> list[Added]:
        """With `update`, a known case takes the new one's labels, marks, patient and lesion."""
        if simulated != bool(self.fact("simulated")):
            raise CalcMapError(f"{self.folder}: simulated and real cases never share a library")
        with self.changing() as tables:
            keys = () if simulated or not cases else _keys(tables.facts()) or (_new_key(tables),)
            return [_add(tables, case, keys, simulated, update) for case in cases]

    def relabel(self, case: int, labels: Labels, every_view: bool = False) -> None:
        """With `every_view`, the lesion's other views get the outcome too, as one biopsy answers for them all.

        They get only those parts of it that this edit has changed, and never a blank in place of their own result.
        """
        labels = labels.without_identifiers()
        with self.changing() as tables:
            if (row := tables.one("cases", "labels", "lesion", id=case)) is None:
                raise CalcMapError("the case is no longer in the library")
            old = Labels.from_text(row["labels"])
            tables.update("cases", {"labels": labels.to_text()}, id=case)
            for other, text in tables.select("cases", "id", "labels", lesion=row["lesion"]) if every_view else ():
                theirs = _with_outcome(Labels.from_text(text), old, labels)
                tables.update("cases", {"labels": theirs.to_text()}, id=other)

    def confirm(self, ids: Iterable[int]) -> None:
        """Drafts become cases that are searched."""
        with self.changing() as tables:
            for case in ids:
                tables.update("cases", {"draft": False}, id=int(case), draft=True)

    def delete(self, ids: Iterable[int]) -> None:
        """The pixels, the labels and every model that learned from them are overwritten on disk."""
        with self.changing() as tables:
            for case in ids:
                tables.delete("cases", id=int(case))
            if tables.changed:
                forget_models(tables)

    def adopt_scores(self, scores: Iterable[tuple[int, int, float]], measure: str) -> None:
        """Readers' mean scores of pairs of cases, in place of any earlier ones, and the measure to learn from them."""
        with self.changing() as tables:
            tables.delete("reader_scores")
            for first, second, score in scores:
                tables.insert("reader_scores", {"first": first, "second": second, "score": score})
            tables.set_facts(measure=measure)


def _keys(facts: Columns) -> tuple[PatientKey, ...]:
    return held_keys(str(facts.get("keys", "")).split())


def _new_key(tables: Tables) -> PatientKey:
    keep_key(key := PatientKey.new())
    tables.set_facts(keys=f"{tables.facts().get('keys', '')} {key.id}".strip())
    return key


def _with_outcome(other: Labels, old: Labels, new: Labels) -> Labels:
    """Another view's labels, after an edit of one view from `old` to `new`."""
    changes = {}
    for name in _OUTCOME:
        theirs, before, now = (getattr(labels, name) for labels in (other, old, new))
        corrected = now != before and (now or theirs == before)
        if corrected or (not theirs and other.pathology in (None, new.pathology)):
            changes[name] = now
    return replace(other, **changes)


def _add(tables: Tables, case: records.PackedCase, keys: Sequence[PatientKey], simulated: bool, update: bool) -> Added:
    record, rows = case.record, case.rows
    row = identity_of(tables, record, keys) | {"labels": record.labels.to_text()}
    known = tables.one("cases", case_id=record.case_id)
    if known and known["damage"] and rows:  # it keeps its id, which studies and readers' scores refer to
        tables.delete("previews", id=known["id"])
        tables.delete("crops", id=known["id"])
        _insert_pictures(tables, known["id"], rows, simulated)
        tables.update("cases", row | rows["cases"] | {"damage": ""}, id=known["id"])
        return Added.NEW
    if known:
        return _compare_or_update(tables, known, row, case, {key.id for key in keys}, update)
    if not rows:
        raise CalcMapError(f"case {record.case_id!r} was deleted during the import; import it again")
    about = {"case_id": record.case_id, "collection": record.collection, "draft": record.draft}
    _insert_pictures(tables, tables.insert("cases", row | about | rows["cases"]), rows, simulated)
    return Added.NEW


def _insert_pictures(tables: Tables, case: int, rows: records.CaseRows, simulated: bool) -> None:
    tables.insert("previews", rows["previews"] | {"id": case, "simulated": simulated})
    tables.insert("crops", rows["crops"] | {"id": case})
    tables.insert("encodings", rows["encodings"] | {"id": case}, replace=True)


def _compare_or_update(
    tables: Tables, known: Columns, row: Columns, case: records.PackedCase, key_ids: set[str], update: bool
) -> Added:
    stored = (tables.one("crops", "placement", "marks", id=known["id"]) or {}) if case.rows else {}
    if known["fingerprint"] != row["fingerprint"] or (stored and not records.same_place(stored, case.rows["crops"])):
        return Added.OTHER_PIXELS
    if known["key_id"] not in key_ids:  # this user lacks its key, so its patient and lesion stay as stored
        row |= {column: known[column] for column in IDENTITY}
    other_patient = any(known[column] != row[column] for column in ("patient", "lesion"))
    other_marks = bool(stored) and stored["marks"] != case.rows["crops"]["marks"]
    if not (other_patient or other_marks) and Labels.from_text(known["labels"]) == case.record.labels:
        return Added.ALREADY_THERE
    if not update:
        return Added.OTHER_LABELS
    tables.update("cases", row, id=known["id"])
    if other_marks:
        tables.delete("encodings", id=known["id"])
        records.write_rows(tables, known["id"], case.rows)
    if known["fold"] != row["fold"]:
        forget_models(tables)
    return Added.UPDATED
