"""CSV and xlsx tables as people save them: any separator, a title above the header, empty rows."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.lexicon import is_blank, plain

MAX_ROWS = 500_000
MAX_BYTES = 200 * 2**20
_HEADER_WITHIN_ROWS = 30


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]
    fault: str = ""
    sheet: str = ""  # named only where the table runs over several

    @property
    def where(self) -> str:
        return f"sheet {self.sheet}, line {self.line}" if self.sheet else f"line {self.line}"

    def text(self, column: str) -> str:
        if self.fault:
            raise CalcMapError(self.fault)
        return self.cells.get(column, "")

    def identifier(self, column: str) -> str:
        """Empty for "N/A" and its like, or every such row would be one patient."""
        return "" if is_blank(self.text(column)) else self.text(column)

    def unquoted(self, column: str) -> str:
        """Without the apostrophe that `csv_bytes` puts before text that looks like a formula."""
        return re.sub(r"^'(?=[=+\-@])", "", self.text(column))

    def number(self, column: str) -> float | None:
        """The cell as a number, with a point or a comma before its decimals; None where it is blank."""
        text = self.text(column)
        if is_blank(text):
            return None
        # A pixel position of 1,250 is 1250 to one person and 1.25 to another.
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise CalcMapError(f"{column} {text!r} is ambiguous; write it with no thousands separator")
        try:
            value = float(re.sub(r"\s|mm$", "", text).replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise CalcMapError(f"{column} {text!r} is not a number")
        return value


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def column_key(heading: str) -> str:
    return plain(heading).replace(" ", "_")


def read_table(path: Path, *headers: Iterable[str], any_header: bool = False) -> Table:
    """Read the table below the first row that holds all the columns of one of `headers`.

    Failing that, with `any_header`, below the fullest of the first rows.
    """
    wanted = [set(header) for header in headers]
    with blaming(path, "cannot be read as a table"):
        if path.stat().st_size > MAX_BYTES:
            raise CalcMapError(f"the table is larger than {MAX_BYTES // 2**20} MB")
        readings = _sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _splittings(path)
        candidates = []
        for reading in readings:
            numbered = enumerate(reading, start=1)
            first = list(islice(numbered, _HEADER_WITHIN_ROWS))
            for line, cells in first:
                columns, below = [column_key(cell) for cell in cells], chain(first[line:], numbered)
                if any(header <= set(columns) for header in wanted):
                    return _table(columns, below)
                candidates.append((columns, below))
        if any_header and candidates:
            return _table(*max(candidates, key=lambda found: sum(name[:1].isalpha() for name in found[0])))
        raise CalcMapError(f"found no header row with {' and '.join(map(repr, sorted(wanted[0])))}")


def _splittings(path: Path) -> Iterable[Iterable[list[str]]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CalcMapError("the text is not UTF-8; save it as 'CSV UTF-8' or as xlsx") from error
    for separator in ",;\t|":
        yield csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _sheets(path: Path) -> Iterable[Iterable[list[str]]]:
    import openpyxl  # slow to import, and only spreadsheets need it

    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers record a wrong size, which would cut the table short
        yield (["" if cell is None else str(cell) for cell in row] for row in sheet.values)


def _table(columns: list[str], numbered: Iterable[tuple[int, list[str]]]) -> Table:
    named = [column for column in columns if column]
    if repeated := sorted({column for column in named if named.count(column) > 1}):
        raise CalcMapError(f"the header has more than one column named {repeated[0]!r}")
    rows: list[Row] = []
    for line, raw in numbered:
        cells = [cell.strip() for cell in raw]
        if not any(cells) or [column_key(cell) for cell in cells] == columns:
            continue
        if len(rows) == MAX_ROWS:
            raise CalcMapError(f"the table has more than {MAX_ROWS:,} rows")
        fault = "the row has more cells than the header" if any(cells[len(columns) :]) else ""
        rows.append(Row(line, dict(zip(columns, cells, strict=False)), fault))
    return Table(tuple(named), tuple(rows))


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """CSV that Excel opens rightly, with no text that it would run as a formula."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row]
        for row in rows
    )
    return out.getvalue().encode("utf-8-sig")
