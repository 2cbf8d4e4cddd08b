"""Tables as people save them: a title above the header, empty rows, merged cells, several sheets."""

import csv
import io
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.files.sheets import Line, Sheet, Span, readings_of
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
    decimal_comma: bool = False  # some number in the table has one

    @property
    def where(self) -> str:
        return f"sheet {self.sheet}, line {self.line}" if self.sheet else f"line {self.line}"

    def text(self, column: str) -> str:
        if self.fault:
            raise CalcMapError(self.fault)
        return self.cells.get(column, "")

    def identifier(self, column: str) -> str:
        """Empty for "N/A" and its like, or every such row would be one patient.

        A column of whole numbers with a gap in it is often exported as 1001.0, which is still patient 1001.
        """
        return "" if is_blank(self.text(column)) else re.sub(r"^(\d+)\.0$", r"\1", self.text(column))

    def unquoted(self, column: str) -> str:
        """Without the apostrophe that `csv_bytes` puts before text that looks like a formula."""
        return re.sub(r"^'(?=[=+\-@])", "", self.text(column))

    def number(self, column: str) -> float | None:
        """The cell as a number, with a point or a comma before its decimals; None where it is blank."""
        text = unicodedata.normalize("NFKC", self.text(column))
        if is_blank(text):
            return None
        # A pixel position of 1,250 is 1250 to one person and 1.25 to another.
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and ("," in text or self.decimal_comma):
            raise CalcMapError(f"{column} {text!r} is ambiguous; write it with no thousands separator")
        grouped = re.fullmatch(r"-?[1-9]\d{0,2}([.,])\d{3}(?!\1)[.,]\d+", text)  # 1,250.5 or 1.250,5
        bare = re.sub(r"\s|mm$", "", text.replace(grouped[1], "") if grouped else text)
        try:
            value = float(bare.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise CalcMapError(f"{column} {text!r} is not a number")
        return value


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    other_sheets: tuple[str, ...] = ()  # they hold something, but not this table

    @property
    def notice(self) -> str:
        names = ", ".join(map(repr, self.other_sheets))
        return names and f"Sheets left out, as they lack the table’s header: {names}."


def column_key(heading: str) -> str:
    return plain(heading).replace(" ", "_")


def read_table(path: Path, *headers: Iterable[str], any_header: bool = False) -> Table:
    """Read what lies below the first row that holds all the columns of one of `headers`, on every sheet with one.

    Failing that, with `any_header`, the fullest of the first rows is the header.
    """
    wanted = [set(header) for header in headers]
    with blaming(path, "cannot be read as a table"):
        if path.stat().st_size > MAX_BYTES:
            raise CalcMapError(f"the table is larger than {MAX_BYTES // 2**20} MB")
        tried = []
        for sheets in readings_of(path.read_bytes()):
            tops = [_Top(sheet, list(islice(sheet.lines, _HEADER_WITHIN_ROWS))) for sheet in sheets]
            if any(top.header(wanted) for top in tops):
                return _table(tops, wanted)
            tried += [(_columns(line), tops) for top in tops for line in top.lines]
        if any_header and tried:
            columns, tops = max(tried, key=lambda found: sum(name[:1].isalpha() for name in found[0]))
            return _table(tops, [set(filter(None, columns))])
        missing = min((wanted[0] - set(columns) for columns, _ in tried), key=len, default=wanted[0])
        raise CalcMapError(f"found no header row with {' and '.join(map(repr, sorted(missing)))}")


@dataclass(frozen=True)
class _Top:
    """The first lines of a sheet, among which its header is sought."""

    sheet: Sheet
    lines: list[Line]

    def header(self, wanted: list[set[str]]) -> Line | None:
        return next((line for line in self.lines if any(names <= set(_columns(line)) for names in wanted)), None)


def _columns(header: Line) -> list[str]:
    return [column_key(cell) for cell in header.cells]


def _table(tops: list[_Top], wanted: list[set[str]]) -> Table:
    parts = [(top, header) for top in tops if (header := top.header(wanted))]
    columns = tuple(dict.fromkeys(name for _, header in parts for name in _columns(header) if name))
    below = (_rows(top, header, top.sheet.name if len(parts) > 1 else "") for top, header in parts)
    if len(rows := list(islice(chain.from_iterable(below), MAX_ROWS + 1))) > MAX_ROWS:
        raise CalcMapError(f"the table has more than {MAX_ROWS:,} rows")
    if any(re.fullmatch(r"-?\d+,\d+", cell) for row in rows for cell in row.cells.values() if "," in cell):
        rows = [replace(row, decimal_comma=True) for row in rows]
    others = [top for top in tops if not top.header(wanted) and any(any(line.cells) for line in top.lines)]
    for top in others:
        # With most of the same headings, it is more of this table, and its rows must not go missing in silence.
        for line in top.lines:
            if len(set(columns) & set(_columns(line))) > max(len(columns) / 2, 1):
                missing = min((sorted(names - set(_columns(line))) for names in wanted), key=len)
                fault = f"this header has no column {missing[0]!r}, so the sheet’s rows were not read"
                rows.append(Row(line.number, {}, fault, top.sheet.name))
                break
    return Table(columns, tuple(rows), tuple(top.sheet.name for top in others))


def _rows(top: _Top, header: Line, sheet: str) -> Iterator[Row]:
    columns = _columns(header)
    if repeated := sorted({name for name in columns if name and columns.count(name) > 1}):
        raise CalcMapError(f"the header has more than one column named {repeated[0]!r}")
    for line in _unmerged(chain(top.lines[header.number - 1 :], top.sheet.lines), top.sheet.merged):
        if line.open_quote:
            raise CalcMapError(f'line {line.number} opens a quote (") that it does not close; close or remove it')
        if any(line.cells) and _columns(line) != columns:
            fault = "the row has more cells than the header" if any(line.cells[len(columns) :]) else ""
            yield Row(line.number, dict(zip(columns, line.cells, strict=False)), fault, sheet)


def _unmerged(lines: Iterator[Line], merged: Iterable[Span]) -> Iterator[Line]:
    """Below the first line, which is the header, a merged cell's value stands in every cell that it covers."""
    yield (header := next(lines))
    width, starting = len(header.cells), defaultdict(list)
    for top, bottom, left, right in merged:
        starting[top + 1].append((bottom, left, min(right, width)))
    covering: list[tuple[int, int, int, str]] = []
    for line in lines:
        cells = line.cells + [""] * (width - len(line.cells))
        covering = [span for span in covering if span[0] >= line.number]
        covering += [(*span, cells[span[1]]) for span in starting.get(line.number, ()) if span[1] < width]
        if any(cells):  # a row with nothing of its own is only the lower half of the one above
            for _, left, right, value in covering:
                cells[left:right] = [value] * (right - left)
        yield replace(line, cells=cells)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """CSV that Excel opens rightly, with no text that it would run as a formula."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row]
        for row in rows
    )
    return out.getvalue().encode("utf-8-sig")
