"""A folder with one database of cases and attachments: what libraries, lessons and studies are kept in."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from calcmap.core.encoder.protocol import Encoder
from calcmap.core.encoder.registry import DEFAULT_ENCODER, encoder_named
from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.library import records, upgrade
from calcmap.core.library.case import Case
from calcmap.core.library.crop import Crop
from calcmap.core.library.keys import PatientKey
from calcmap.core.library.revisions import raise_revision
from calcmap.core.marks.model import Cluster
from calcmap.core.progress import Progress, silent
from calcmap.core.storage import database, schema
from calcmap.core.storage.tables import Tables


class CaseFile:
    """Every method is one transaction, and may be called from any thread."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        """Opening changes nothing. One that an older CalcMap wrote gives its facts, and needs `upgrade` for more."""
        path = Path(folder)
        self.folder = path.parent if path.name == database.FILE_NAME else path
        self.file = self._own_file = self.folder / database.FILE_NAME
        self._current_at: object = None  # the revision at which no case was found to be out of date
        database.check(self.file)

    @classmethod
    def create(cls, folder: str | PathLike[str], name: str = "", simulated: bool = False, credit: str = "") -> Self:
        """Make an empty one, or open the one that the folder holds already."""
        file = Path(folder) / database.FILE_NAME
        if not file.exists():
            facts = {"name": name or file.parent.resolve().name, "simulated": simulated, "credit": credit}
            database.create(file, facts | {"revision": 0, "salt": PatientKey.new().secret})
        return cls(folder)

    @property
    def writable(self) -> bool:
        return self.file == self._own_file and os.access(self.file, os.W_OK) and os.access(self.folder, os.W_OK)

    @property
    def encoder(self) -> Encoder:
        """The encoder of its cases, which its queries must use too."""
        with accessing(self.folder, "cannot be read"):
            return encoder_named(str(self.fact("encoder") or DEFAULT_ENCODER))

    def reading(self) -> AbstractContextManager[Tables]:
        return database.transaction(self.file)

    def writing(self) -> AbstractContextManager[Tables]:
        if self.file != self._own_file:
            raise CalcMapError(f"{self.folder}: the library is read-only")
        return database.transaction(self.file, write=True)

    @contextmanager
    def changing(self) -> Iterator[Tables]:
        """A transaction that raises the revision, for a change that can alter a search."""
        with self.writing() as tables:
            yield tables
            if tables.changed:
                raise_revision(tables)

    @property
    def needs_upgrade(self) -> bool:
        with self.reading() as tables:
            if tables.version < schema.VERSION:
                return True
            if self._current_at == (revision := tables.facts().get("revision")):
                return False
        if upgrade.outdated_cases(self.file, self.encoder):
            return True
        self._current_at = revision
        return False

    def upgrade(self, progress: Progress = silent) -> list[str]:
        """Bring it up to date, if it is not. Gives a line for each damaged case that had to be set aside.

        It can be cancelled or killed, and goes on where it stopped. One that cannot be written stays as it is, and
        is read from an upgraded copy in the data folder.
        """
        if not self.needs_upgrade:
            return []
        if not self.writable:
            self.file = upgrade.private_copy(self._own_file, progress)
        return upgrade.upgrade(self.file, self.encoder, progress)

    def set_aside(self) -> list[str]:
        """A line for each damaged case, which no search shows."""
        with self.reading() as tables:
            return [upgrade.set_aside_text(*damaged) for damaged in tables.damaged()]

    def fact(self, name: str, default: object = "") -> Any:
        with self.reading() as tables:
            return tables.facts().get(name, default)

    def set_facts(self, **facts: object) -> None:
        """Such as its name, credit or measure."""
        with self.writing() as tables:
            tables.set_facts(**facts)

    def add_credit(self, credit: str) -> None:
        if credit not in (known := self.fact("credit")):
            self.set_facts(credit=f"{known} {credit}".strip())

    def attachment(self, name: str) -> bytes | None:
        with self.reading() as tables:
            found = tables.one("attachments", "CAST(data AS BLOB)", name=name)
        return next(iter(found.values())) if found else None

    def attachments(self, prefix: str) -> list[str]:
        with self.reading() as tables:
            return [name for (name,) in tables.select("attachments", "name") if str(name).startswith(prefix)]

    def attach(self, name: str, data: bytes) -> None:
        self.attach_all({name: data})

    def attach_all(self, by_name: Mapping[str, bytes]) -> None:
        with self.writing() as tables:
            for name, data in by_name.items():
                tables.insert("attachments", {"name": name, "data": data}, replace=True)

    def case_ids(self, drafts: bool = False) -> list[int]:
        """Of its sound cases or, with `drafts`, of those that wait to be confirmed."""
        with self.reading() as tables:
            return [case for (case,) in tables.select("cases", "id", draft=drafts, damage="")]

    def cases(self, ids: Iterable[int]) -> list[Case]:
        """In the order asked for. One that has been deleted is left out."""
        with self.reading() as tables:
            return [records.case_from(row) for row in tables.listed(ids)]

    def id_of(self, case_id: str) -> int | None:
        with self.reading() as tables:
            return next((case for (case,) in tables.select("cases", "id", case_id=case_id)), None)

    def find(self, case_id: str) -> Case | None:
        return next(iter(self.cases(filter(None, [self.id_of(case_id)]))), None)

    def crop(self, case: int) -> Crop:
        with self.reading() as tables:
            stored = records.stored_crop(tables, case)
        with accessing(self.folder, "cannot be read"):
            return records.crop_from(stored)

    def marks_of(self, case_id: str, fingerprint: str) -> tuple[Spacing, Cluster] | None:
        """The spacing and marks of that case, if it is here, is sound, and was cut from that image."""
        with self.reading() as tables:
            case = tables.one("cases", "id", case_id=case_id, fingerprint=fingerprint, damage="")
            stored = case and tables.one("crops", "placement", "marks", **case)
        return records.marks_from(stored) if stored else None

    def replace_crop(self, case: int, crop: Crop) -> None:
        """Store another crop for a case, such as one with a name erased. The old pixels are overwritten on disk."""
        rows = records.rows_of(crop, self.encoder)
        with self.changing() as tables:
            tables.delete("encodings", id=case)
            records.write_rows(tables, case, rows)
