"""The file itself: making it, checking it, and connections that last for one transaction."""

import sqlite3
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.storage import schema
from calcmap.core.storage.tables import Tables

FILE_NAME = "library.sqlite"
TOO_NEW = "the library was made by a newer CalcMap; update CalcMap to open it"

_WAIT_SECONDS = 20
_PAGES_AT_A_TIME = 4096


@contextmanager
def transaction(file: Path, write: bool = False) -> Iterator[Tables]:
    """All of the block's changes are kept, or none. Any thread or process may call it."""
    name = file.parent if file.name == FILE_NAME else file
    failure = "the library cannot be changed" if write else "the library cannot be read"
    with accessing(name, failure, sqlite3.Error), closing(_connect(file, "rw")) as connection:
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield Tables(connection)
        connection.execute("COMMIT")


def _connect(file: Path, mode: str) -> sqlite3.Connection:
    uri = file.absolute().as_uri()
    if file.absolute().drive.startswith("\\\\"):
        # SQLite takes the server of a network share as the start of the path, not as the URI's host.
        uri = uri.replace("file://", "file:////", 1)
    connection = sqlite3.connect(f"{uri}?mode={mode}", uri=True, timeout=_WAIT_SECONDS, isolation_level=None)
    # A deleted case is overwritten, and a stranger's file can define nothing that calls a function.
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "trusted_schema = OFF"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


def create(file: Path, facts: Mapping[str, object], version: int = schema.VERSION) -> None:
    """Under another name first, so that a kill leaves no half-made library."""
    draft = file.with_name(f".{uuid.uuid4().hex}.tmp")
    with accessing(file.parent, "a library cannot be made there", sqlite3.Error):
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect(draft, "rwc")) as connection:
            connection.execute("BEGIN")
            connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {version}")
            for table, columns in schema.TABLES[version].items():
                connection.execute(f"CREATE TABLE {table} ({columns})")
            for statement in schema.INDEXES:
                connection.execute(statement)
            Tables(connection).set_facts(**facts)
            connection.execute("COMMIT")
        draft.unlink() if file.exists() else draft.rename(file)  # a second window may have been quicker


def check(file: Path) -> None:
    """Refuse, untouched, a file that is not one that this CalcMap understands."""
    if not file.is_file():
        missing = file.name == FILE_NAME and f"{file.parent}: there is no CalcMap library here"
        raise CalcMapError(missing or f"{file}: there is no such file")
    with transaction(file) as tables:
        if not tables.written_by_calcmap:
            raise CalcMapError("not a file that CalcMap wrote")
        if tables.version > schema.VERSION:
            raise CalcMapError(TOO_NEW)
        if tables.has_triggers_or_views:
            raise CalcMapError("the library holds triggers or views, which CalcMap never writes")


def copy(source: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """As it stands at one moment, though another machine may be writing to it."""
    with (
        accessing(source.parent, "the library cannot be copied", sqlite3.Error),
        closing(_connect(source, "ro")) as original,
        closing(_connect(target, "rwc")) as duplicate,
    ):
        original.backup(duplicate, pages=_PAGES_AT_A_TIME, progress=lambda _, left, all_: progress(all_ - left, all_))


@contextmanager
def exclusive(file: Path, wait_seconds: float) -> Iterator[None]:
    """One thread or process at a time. SQLite's lock works on every system, and ends with a process that is killed."""
    with ExitStack() as stack:
        with accessing(file, "cannot be locked", sqlite3.Error):
            stack.enter_context(closing(sqlite3.connect(file, timeout=wait_seconds))).execute("BEGIN EXCLUSIVE")
        yield


def compact(file: Path) -> None:
    with closing(_connect(file, "rw")) as connection:
        connection.execute("VACUUM")
