"""The SQLite file: its schema, and connections that last for one transaction."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.features.catalogue import ENCODED_VERSION

FILE_NAME = "library.sqlite"
SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CMap")
_WAIT_SECONDS = 20

# `cases` is what a search reads; the bulky pictures stand apart from it.
SCHEMA = {
    "facts": "name TEXT PRIMARY KEY, value NOT NULL",
    "cases": """
        id INTEGER PRIMARY KEY AUTOINCREMENT, case_id TEXT NOT NULL UNIQUE,
        patient TEXT NOT NULL, alias TEXT NOT NULL, fold INTEGER NOT NULL, lesion TEXT NOT NULL,
        fingerprint TEXT NOT NULL, labels TEXT NOT NULL, features BLOB NOT NULL, features_version INTEGER NOT NULL""",
    "previews": """
        id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE, count INTEGER NOT NULL,
        length_mm REAL NOT NULL, breadth_mm REAL NOT NULL, edited INTEGER NOT NULL,
        simulated INTEGER NOT NULL, thumbnail BLOB NOT NULL""",
    "crops": """
        id INTEGER PRIMARY KEY REFERENCES cases ON DELETE CASCADE, placement TEXT NOT NULL,
        marks TEXT NOT NULL, textures BLOB NOT NULL, locator BLOB, pixels BLOB NOT NULL""",
    "reader_scores": """
        first INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
        second INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE, score REAL NOT NULL""",
    "attachments": "name TEXT PRIMARY KEY, data BLOB NOT NULL",  # a lesson's steps and images; a library's studies
    "models": "name TEXT NOT NULL, fold INTEGER NOT NULL, arrays BLOB NOT NULL, PRIMARY KEY (name, fold)",
}


@contextmanager
def transaction(file: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block's changes are kept, or none. Any thread or process may call it."""
    failure = "the library cannot be changed" if write else "the library cannot be read"
    with blaming(file.parent if file.name == FILE_NAME else file, failure), closing(_connect(file, "rw")) as database:
        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield database
        database.execute("COMMIT")


def retire_models(database: sqlite3.Connection) -> None:
    """In the transaction that changes what they were trained on."""
    database.execute("UPDATE facts SET value = value + 1 WHERE name = 'revision'")
    database.execute("DELETE FROM models")


def all_encoded(database: sqlite3.Connection) -> bool:
    """Whether it has cases, and the image encoder has seen them all, here or on another machine."""
    return bool(database.execute("SELECT min(features_version) FROM cases").fetchone()[0] == ENCODED_VERSION)


def _connect(file: Path, mode: str) -> sqlite3.Connection:
    # SQLite takes the server of a network share as the start of the path, not as the URI's host.
    uri = (
        file.absolute().as_uri().replace("file://", "file:////", 1)
        if file.absolute().drive.startswith("\\\\")
        else file.absolute().as_uri()
    )
    database = sqlite3.connect(f"{uri}?mode={mode}", uri=True, timeout=_WAIT_SECONDS, isolation_level=None)
    # A deleted case is overwritten, and a stranger's file can define nothing that calls a function.
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "trusted_schema = OFF"):
        database.execute(f"PRAGMA {pragma}")
    return database


def create(file: Path, facts: dict[str, object]) -> None:
    """Under another name first, so that a kill leaves no half-made library."""
    draft = file.with_name(f".{uuid.uuid4().hex}.tmp")
    with blaming(file.parent, "a library cannot be made there"):
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect(draft, "rwc")) as database:
            database.execute("BEGIN")
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            for table, columns in SCHEMA.items():
                database.execute(f"CREATE TABLE {table} ({columns})")
            for column in ("fingerprint", "lesion"):
                database.execute(f"CREATE INDEX by_{column} ON cases ({column})")
            database.executemany("INSERT INTO facts VALUES (?, ?)", facts.items())
            database.execute("COMMIT")
        draft.unlink() if file.exists() else draft.rename(file)  # a second window may have been quicker


def check(file: Path) -> None:
    """Refuse, untouched, a file that is not a library that this version understands."""
    if not file.is_file():
        raise CalcMapError(
            f"{file.parent}: there is no CalcMap library here"
            if file.name == FILE_NAME
            else f"{file}: there is no such file"
        )
    with transaction(file) as database:
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise CalcMapError("not a file that CalcMap wrote")
        if database.execute("PRAGMA user_version").fetchone()[0] > SCHEMA_VERSION:
            raise CalcMapError("the library was made by a newer CalcMap; update CalcMap to open it")
        if database.execute("SELECT 1 FROM sqlite_master WHERE type IN ('trigger', 'view')").fetchone():
            raise CalcMapError("the library holds triggers or views, which CalcMap never writes")
