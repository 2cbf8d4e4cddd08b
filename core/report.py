"""Figures, tables and plots as plain data, which the window and the command line each show in their own way."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from calcmap.core.arrays import Array


@dataclass(frozen=True)
class Figure:
    """A value, and its 95% interval where it has one. NaN where it cannot be measured."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "–"
        if isinstance(self.value, int):
            return f"{self.value:,}"
        value = (
            "<0.001"
            if 0 < self.value < 0.001
            else f"{self.value:.3f}"
            if 0 < self.value < 0.01
            else f"{self.value:.2f}"
        )
        return value if math.isnan(self.low) else f"{value} ({self.low:.2f}–{self.high:.2f})"

    def to_json(self) -> dict[str, float | None]:
        return {name: round(number, 4) if math.isfinite(number) else None for name, number in vars(self).items()}


@dataclass(frozen=True)
class FigureTable:
    key: str
    title: str
    note: str
    columns: Mapping[str, str]  # key: heading
    rows: Mapping[str, Mapping[str, Figure]]  # by name, then by column key

    def cells(self) -> list[list[str]]:
        """As text, with the headings first."""
        body = [[name, *(str(row.get(key, "–")) for key in self.columns)] for name, row in self.rows.items()]
        return [["", *self.columns.values()], *body]


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array  # (n_points,)
    y: Array  # (n_points,)
    band: tuple[Array, Array] | None = None  # (n_points,) each: its lower and upper edge
    style: str = "line"  # or "points", "labelled" (one point, named beside it), "reference" (dashed and grey)


@dataclass(frozen=True)
class Plot:
    key: str
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]


@dataclass(frozen=True)
class Report:
    summary: str
    tables: tuple[FigureTable, ...]
    plots: tuple[Plot, ...] = ()

    def __str__(self) -> str:
        return "\n\n".join([self.summary, *(f"{t.title}\n{aligned(t.cells())}\n{t.note}" for t in self.tables)])

    def to_json(self) -> dict[str, Any]:
        tables = {
            table.key: {
                name: {key: figure.to_json() for key, figure in row.items()} for name, row in table.rows.items()
            }
            for table in self.tables
        }
        curves = {p.key: {s.name: {"x": _listed(s.x), "y": _listed(s.y)} for s in p.series} for p in self.plots}
        return {"summary": self.summary, **tables, "plots": curves}


def _listed(values: Array) -> list[float | None]:
    return [round(value, 4) if math.isfinite(value) else None for value in values.tolist()]


def aligned(cells: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
