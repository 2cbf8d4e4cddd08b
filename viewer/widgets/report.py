"""A report's tables and plots, on screen and as files."""

import json
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QBoxLayout,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from calcmap.core.files.atomic import write_atomically
from calcmap.core.report import FigureTable, Plot, Report, Series
from calcmap.viewer import theme
from calcmap.viewer.qt import save_png
from calcmap.viewer.widgets.basics import boxed, column, label, row, scrolled

_PLOT_HEIGHT, _PLOT_MS = 300, 60


def report_view(report: Report) -> QWidget:
    plots = boxed(drawn := row())
    plots.setMinimumHeight(_PLOT_HEIGHT if report.plots else 0)
    for number, plot in enumerate(report.plots, start=1):  # one at a time, as each takes a while to build
        QTimer.singleShot(number * _PLOT_MS, plots, partial(_add_plot, drawn, plot))
    parts: list[QWidget] = [label(report.summary, wrap=True), plots]
    for table in report.tables:
        parts += [label(table.title, "heading"), _table_view(table), label(table.note, "dim", wrap=True)]
    return scrolled(boxed(column(*parts, None, margin=4)))


def _add_plot(layout: QBoxLayout, plot: Plot) -> None:
    layout.addWidget(plot_view(plot))


def _table_view(table: FigureTable) -> QTableWidget:
    headings, *rows = table.cells()
    view = QTableWidget(len(rows), len(headings))
    view.setHorizontalHeaderLabels(headings)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 8)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    for y, cells in enumerate(rows):
        for x, cell in enumerate(cells):
            item = QTableWidgetItem(cell)
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter if x else Qt.AlignmentFlag.AlignVCenter)
            view.setItem(y, x, item)
    view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
    view.setFixedHeight(view.horizontalHeader().sizeHint().height() + view.verticalHeader().length() + 4)
    return view


def plot_view(plot: Plot) -> QWidget:
    view = pg.PlotWidget(background=theme.CANVAS, enableMenu=False)
    view.setMinimumSize(260, _PLOT_HEIGHT)
    view.setTitle(escape(plot.title), color=theme.TEXT)
    for side, text in (("bottom", plot.x_label), ("left", plot.y_label)):
        view.setLabel(side, escape(text))
        view.getAxis(side).enableAutoSIPrefix(False)
    view.setMouseEnabled(False, False)
    view.hideButtons()
    view.getPlotItem().layout.setContentsMargins(4, 4, 14, 4)
    if all(series.style == "labelled" for series in plot.series):
        view.setAspectLocked(True)
        view.getViewBox().setDefaultPadding(0.18)
    else:
        # Below the axes, where it can hide no data.
        legend = pg.LegendItem(colCount=3 if len(plot.series) > 3 else 2, labelTextColor=theme.TEXT, verSpacing=-6)
        view.getPlotItem().layout.addItem(legend, 4, 1)
        view.getPlotItem().legend = legend
    for number, series in enumerate(plot.series):
        _draw(view, series, QColor(theme.SERIES[number % len(theme.SERIES)]))
    widget: QWidget = view
    return widget


def _draw(view: Any, series: Series, colour: QColor) -> None:
    name = escape(series.name)
    if series.style == "labelled":
        view.plot(series.x, series.y, pen=None, symbol="o", symbolBrush=colour, symbolPen=None, antialias=True)
        text = pg.TextItem(series.name, colour, anchor=(0.5, 1.15))
        text.setPos(series.x[0], series.y[0])
        view.addItem(text)
        return
    if series.band and np.isfinite(series.band).all():
        edges = (pg.PlotCurveItem(series.x, edge) for edge in series.band)
        view.addItem(pg.FillBetweenItem(*edges, brush=(*colour.getRgb()[:3], 34)))  # type: ignore[index]
    reference = series.style == "reference"
    pen = pg.mkPen(
        theme.DIM if reference else colour,
        width=1.6,
        style=Qt.PenStyle.DashLine if reference else Qt.PenStyle.SolidLine,
    )
    dots = (
        {"symbol": "o", "symbolSize": 5, "symbolBrush": colour, "symbolPen": None}
        if len(series.x) < 9 and not reference
        else {}
    )
    view.plot(series.x, series.y, pen=pen, name=name, antialias=True, connect="finite", **dots)


def plot_pictures(report: Report) -> dict[str, QImage]:
    pictures = {}
    for plot in report.plots:
        view = plot_view(plot)
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.resize(760, 620)
        view.show()
        QApplication.processEvents()
        pictures[plot.key] = view.grab().toImage()
        view.close()
    return pictures


def save_report(report: Report, pictures: dict[str, QImage], folder: Path) -> None:
    """Any thread may call it."""
    write_atomically(folder / "figures.json", json.dumps(report.to_json(), indent=1).encode())
    write_atomically(folder / "figures.txt", str(report).encode())
    for key, picture in pictures.items():
        save_png(picture, folder / f"{key}.png")
