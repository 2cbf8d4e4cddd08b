"""What can be asked of the tables. Names of tables and columns come from the code, and values are always bound."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from calcmap.core.storage import schema

Columns = dict[str, Any]  # some or all of one row, by name

CHECKSUM = "checksum"


class Tables:
    """One open transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._run = connection, connection.execute

    @property
    def version(self) -> int:
        return int(self._run("PRAGMA user_version").fetchone()[0])

    @property
    def written_by_calcmap(self) -> bool:
        return bool(self._run("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID and self.version > 0)

    @property
    def has_triggers_or_views(self) -> bool:
        return bool(self._run("SELECT 1 FROM sqlite_master WHERE type IN ('trigger', 'view')").fetchone())

    @property
    def changed(self) -> bool:
        return bool(self._connection.total_changes)

    def facts(self) -> Columns:
        return dict(self.select("facts", "name", "value"))

    def set_facts(self, **facts: object) -> None:
        self._connection.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", facts.items())

    def select(self, table: str, *columns: str, **where: object) -> list[tuple[Any, ...]]:
        statement = f"SELECT {', '.join(columns)} FROM {table}{_where(where)} ORDER BY rowid"
        return self._run(statement, [*where.values()]).fetchall()

    def one(self, table: str, *columns: str, **where: object) -> Columns | None:
        """Without `columns`, the whole row."""
        columns = columns or self._columns(table)
        found = self._run(f"SELECT {', '.join(columns)} FROM {table}{_where(where)}", [*where.values()]).fetchone()
        return dict(zip(columns, found, strict=True)) if found else None

    def count(self, table: str) -> int:
        return int(self._run(f"SELECT count(*) FROM {table}").fetchone()[0])

    def insert(self, table: str, row: Columns, replace: bool = False) -> int:
        into = f"{'OR REPLACE ' * replace}INTO {table} ({', '.join(row)})"
        return self._run(f"INSERT {into} VALUES ({', '.join('?' * len(row))})", [*row.values()]).lastrowid or 0

    def update(self, table: str, changes: Columns, **where: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in changes)
        self._run(f"UPDATE {table} SET {assignments}{_where(where)}", [*changes.values(), *where.values()])

    def delete(self, table: str, **where: object) -> None:
        self._run(f"DELETE FROM {table}{_where(where)}", [*where.values()])

    def listed(self, ids: Iterable[int]) -> list[tuple[Any, ...]]:
        """In the order asked for: id, case id, labels, collection, draft, then the preview."""
        return self._run(
            "SELECT cases.id, case_id, labels, collection, draft,"
            " count, length_mm, breadth_mm, thumbnail, edited, simulated"
            " FROM json_each(?) AS asked JOIN cases ON cases.id = asked.value"
            " JOIN previews ON previews.id = cases.id ORDER BY asked.key",
            [json.dumps([int(case) for case in ids])],
        ).fetchall()

    def searchable(self, encoder: str, measurements_version: int) -> list[tuple[Any, ...]]:
        """Labels come without their free text, so that few of them differ, and as NULL where they are damaged."""
        return self._run(
            "SELECT id, case_id, patient, alias, fold, alias_fold, key_id, lesion, fingerprint,"
            " CAST(measurements AS BLOB), CAST(encoding AS BLOB), CASE WHEN json_valid(labels) THEN"
            " json_remove(labels, '$.age', '$.histology', '$.proof', '$.wording', '$.notes', '$.side') END"
            " FROM cases CROSS JOIN encodings USING (id)"
            " WHERE encoder = ? AND measurements_version = ? AND NOT draft AND damage = '' ORDER BY cases.id",
            [encoder, measurements_version],
        ).fetchall()

    def outdated(self, encoder: str, measurements_version: int, preview_version: int) -> list[tuple[int, ...]]:
        """The id and the two versions of each sound case that lacks an encoding, or has another version."""
        return self._run(
            "SELECT id, measurements_version, preview_version FROM cases WHERE damage = ''"
            " AND (measurements_version != ? OR preview_version != ?"
            " OR NOT EXISTS (SELECT 1 FROM encodings WHERE encodings.id = cases.id AND encoder = ?))",
            [measurements_version, preview_version, encoder],
        ).fetchall()

    def damaged(self) -> list[tuple[str, str]]:
        """The case id and the reason of each case that was set aside."""
        return self._run("SELECT case_id, damage FROM cases WHERE damage != ''").fetchall()

    def shared_pixels(self) -> list[tuple[int, int]]:
        """In an installer, the crops that hold only the id of the built-in library's crop with the same pixels."""
        return self._run("SELECT id, pixels FROM crops WHERE typeof(pixels) = 'integer'").fetchall()

    def migrate(self) -> None:
        """To the next version of the schema."""
        for statement in (*schema.STEPS[self.version], *schema.INDEXES, f"PRAGMA user_version = {self.version + 1}"):
            self._run(statement)

    def copy_from(self, source: "Tables", checkpoint: Callable[[], object]) -> None:
        """All but the facts, from a file of the same version. Only the columns that are known here are read."""
        for table in schema.TABLES[self.version].keys() - {"facts"}:
            self._run("PRAGMA defer_foreign_keys = ON")
            columns = self._columns(table)
            rows = source._rows(table, ", ".join(columns), checkpoint)
            self._connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)

    def checksum(self, checkpoint: Callable[[], object]) -> str:
        """SQLite has none of its own, and a flipped bit in a label would otherwise pass unseen."""
        digest = hashlib.sha256()
        for table in schema.TABLES[self.version]:
            for row in self._rows(table, "*", checkpoint):
                for value in row if row[0] != CHECKSUM else ():
                    digest.update(value if isinstance(value, bytes) else repr(value).encode())
        return digest.hexdigest()

    def _rows(self, table: str, columns: str, checkpoint: Callable[[], object]) -> Iterator[tuple[Any, ...]]:
        for row in self._run(f"SELECT {columns} FROM {table} ORDER BY rowid"):
            checkpoint()
            yield row

    def _columns(self, table: str) -> tuple[str, ...]:
        return tuple(column[1] for column in self._run(f"PRAGMA table_info({table})"))


def _where(conditions: Columns) -> str:
    return " WHERE " + " AND ".join(f"{name} = ?" for name in conditions) if conditions else ""
