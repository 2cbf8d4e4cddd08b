"""The cells of a workbook or a text table, as text and before any header is known."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any
from xml.etree.ElementTree import iterparse

# Among more candidates, a short Western table is often taken for another language's.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")

Span = tuple[int, int, int, int]  # the start and stop of its rows, then of its columns, as in a slice


@dataclass(frozen=True)
class Line:
    number: int
    cells: list[str]
    open_quote: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str
    lines: Iterator[Line]
    merged: Iterable[Span] = ()


def readings_of(content: bytes) -> Iterator[list[Sheet]]:
    """A workbook has one reading, with all its sheets. Text has one for each separator that it might use."""
    # By the first bytes and not by the file's ending, since ImageJ's ".xls" is text.
    if sheets_of := {b"PK\x03\x04": _xlsx_sheets, b"\xd0\xcf\x11\xe0": _xls_sheets}.get(content[:4]):
        yield list(sheets_of(content))
        return
    import chardet  # only text tables need it

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    lines = io.StringIO(content.decode(found["encoding"] or "utf-8"), newline=None).readlines()
    for separator in ",;\t|":
        yield [Sheet("", _split(lines, separator))]


def _xlsx_sheets(content: bytes) -> Iterator[Sheet]:
    import openpyxl  # slow to import, and only spreadsheets need it

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in sorted(book.worksheets, key=lambda each: each.sheet_state != "visible"):
        sheet.reset_dimensions()  # some writers record a wrong size, which would cut the table short
        yield Sheet(sheet.title, _lines(sheet.values), _xlsx_merges(sheet))


def _xlsx_merges(sheet: Any) -> Iterator[Span]:
    """From the sheet's XML, as openpyxl offers them only where it holds every cell in memory."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                left, top, right, bottom = range_boundaries(element.get("ref"))
                yield top - 1, bottom, left - 1, right
            element.clear()


def _xls_sheets(content: bytes) -> Iterator[Sheet]:
    import xlrd  # only old spreadsheets need it

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO())

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    for sheet in sorted(book.sheets(), key=lambda each: each.visibility):
        yield Sheet(sheet.name, _lines(map(value, row) for row in sheet.get_rows()), sheet.merged_cells)


def _lines(rows: Iterable[Iterable[object]]) -> Iterator[Line]:
    return (Line(number, list(map(_text, row))) for number, row in enumerate(rows, start=1))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():  # the id 1234 may be stored as 1234.0
        return str(int(cell))
    return "" if cell is None else str(cell).strip()


def _split(lines: list[str], separator: str) -> Iterator[Line]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for number in count(1):
        start = reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:  # a cell of over 128 kB
            yield Line(number, [], open_quote=True)
            return
        source = lines[start : reader.line_num]
        yield Line(
            number, [cell.replace("\0", "").strip() for cell in cells], _has_open_quote(source, cells, separator)
        )


def _has_open_quote(source: list[str], cells: list[str], separator: str) -> bool:
    """Whether a cell has swallowed its neighbours or the rows below it. `source` is the lines that gave `cells`."""
    if not any(separator in cell or "\n" in cell.rstrip() for cell in cells):
        return False
    # Two stray quotes close each other, with whole rows between them.
    if len(cells) > 2 and sum(line.count(separator) >= len(cells) - 1 for line in source) > 1:
        return True
    tidied = (re.sub(r'" +', '"', line) for line in source)
    try:
        list(csv.reader(tidied, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False
