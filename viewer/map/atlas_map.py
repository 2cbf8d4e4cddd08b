"""The whole library: dots from afar, thumbnails as room allows, and real pixels close in."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QToolTip

from calcmap.core.arrays import Array
from calcmap.core.lexicon import Pathology
from calcmap.core.search.atlas import OTHER, UNKNOWN, Atlas
from calcmap.core.search.wording import outcome_text
from calcmap.viewer import theme
from calcmap.viewer.map.tiles import draw_case, draw_frame, draw_query, square, tooltip_of
from calcmap.viewer.qt import polygon
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.painting import Align, draw_badge, draw_hint, draw_text, painting, use_pen
from calcmap.viewer.widgets.plane import Plane

_MARKERS_UP_TO = 2_500  # more dots than this are set as pixels
_THUMBNAILS_FROM_ZOOM = 1.7
_MARKER_SIDE = 9
_OUTCOMES = {outcome_text(pathology): pathology for pathology in (*Pathology, None)}


def group_colour(name: str, number: int) -> QColor:
    if name in _OUTCOMES:
        return theme.BADGES[_OUTCOMES[name]].colour
    return theme.DIM.darker(130) if name in (UNKNOWN, OTHER) else QColor(theme.SERIES[number % len(theme.SERIES)])


@lru_cache(maxsize=200)
def marker(name: str, number: int, ratio: float) -> QPixmap:
    """Groups differ in shape as well as in colour."""
    made = QPixmap(round(_MARKER_SIDE * ratio), round(_MARKER_SIDE * ratio))
    made.setDevicePixelRatio(ratio)
    made.fill(Qt.GlobalColor.transparent)
    centre = QPointF(_MARKER_SIDE, _MARKER_SIDE) / 2
    with painting(made) as painter:
        if name in _OUTCOMES:
            draw_badge(painter, centre, 3.2, _OUTCOMES[name])
        else:
            corners = (24, 4, 3)[number % 3]
            angles = 2 * np.pi * np.arange(corners) / corners - np.pi / 2
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(group_colour(name, number))
            painter.drawPolygon(
                polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * (3.3 if corners > 4 else 4.4)).translated(
                    centre
                )
            )
    return made


class AtlasMap(Plane):
    def __init__(self, state: AppState) -> None:
        super().__init__(closest=3000)
        self._state = state
        self._lasso: list[QPointF] = []
        self._framed: Atlas | None = None
        self._low = self._high = np.zeros(2)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.clicked.connect(lambda position: state.atlas.choose(np.array(self.rows_at(position), int)))
        for signal in (state.atlas.changed, state.searching.changed, state.pictures.arrived):
            signal.connect(self.update)

    @property
    def _scale(self) -> float:
        if (atlas := self._state.atlas.atlas) and atlas is not self._framed:
            self._framed, self._low, self._high = atlas, atlas.plane.places.min(axis=0), atlas.plane.places.max(axis=0)
        return self.zoom * float(
            ((np.array([self.width(), self.height()]) - 30) / np.maximum(self._high - self._low, 0.1)).min()
        )

    @property
    def _tile_side(self) -> float:
        return (
            min(46 * (self.zoom / _THUMBNAILS_FROM_ZOOM) ** 0.45, self.height() * 0.8)
            if self.zoom >= _THUMBNAILS_FROM_ZOOM
            else 0
        )

    def on_screen(self, places: Array) -> Array:
        scale = np.float32(self._scale)
        return np.asarray(
            places * scale + (self.origin.x(), self.origin.y()) - (self._low + self._high) / 2 * scale, np.float32
        )

    def _visible(self, atlas: Atlas, rows: Array) -> tuple[Array, Array]:
        points, margin = self.on_screen(np.take(atlas.plane.places, rows, axis=0)), self._tile_side / 2
        x, y = points.T
        seen = np.flatnonzero(
            (x >= -margin) & (x < self.width() + margin) & (y >= -margin) & (y < self.height() + margin)
        )
        return rows[seen], np.take(points, seen, axis=0)

    def _tiled(self, atlas: Atlas, rows: Array) -> Array:
        return np.asarray((atlas.clearances[rows] * self._scale >= 1.1 * self._tile_side) & (self._tile_side > 0))

    def rows_at(self, position: QPointF) -> list[int]:
        """The case under the pointer, if there is one: a thumbnail before a dot."""
        if (atlas := self._state.atlas.atlas) is None:
            return []
        rows, points = self._visible(atlas, self._state.atlas.shown)
        gaps = np.abs(points - (position.x(), position.y())).max(axis=1, initial=0)
        gaps[self._tiled(atlas, rows) & (gaps <= self._tile_side / 2)] = -1
        return [int(rows[gaps.argmin()])] if gaps.min(initial=np.inf) <= _MARKER_SIDE else []

    def paintEvent(self, event: QPaintEvent) -> None:
        chosen, atlas = self._state.atlas.chosen, self._state.atlas.atlas
        with painting(self) as painter:
            painter.fillRect(self.rect(), theme.CANVAS)
            if atlas is None:
                draw_hint(painter, QRectF(self.rect()), self._state.atlas.obstacle)
                return
            rows, points = self._visible(atlas, self._state.atlas.shown)
            painter.setOpacity(0.25 if len(chosen) > 1 else 1)
            self._paint_dots(painter, rows, points)
            painter.setOpacity(1)
            if len(chosen) > 1:
                self._paint_dots(painter, *self._visible(atlas, chosen))
            self._paint_tiles(painter, atlas, rows, points)
            self._paint_names(painter, atlas)
            use_pen(painter, theme.LIT, 1.5, dashed=bool(self._lasso))
            painter.drawPolyline(self._lasso)
            if len(chosen) == 1:
                side = self._tile_side + 5 if self._tiled(atlas, chosen)[0] else 15
                draw_frame(
                    painter,
                    square(QPointF(*self.on_screen(atlas.plane.places[chosen[0]]).tolist()), side),
                    theme.LIT,
                    1.5,
                )

    def _paint_dots(self, painter: QPainter, rows: Array, points: Array) -> None:
        grouping = self._state.atlas.grouping
        groups = grouping.of_case[rows]
        if len(rows) <= _MARKERS_UP_TO:
            markers = [marker(name, number, self.devicePixelRatioF()) for number, name in enumerate(grouping.names)]
            for (x, y), group in zip((points - _MARKER_SIDE / 2).astype(int).tolist(), groups.tolist(), strict=True):
                painter.drawPixmap(x, y, markers[group])
            return
        width, height = self.width() // 2 + 1, self.height() // 2 + 1
        colours = np.array([group_colour(name, number).rgba() for number, name in enumerate(grouping.names)], np.uint32)
        x, y = (
            np.clip(points[:, axis] / 2, 0, limit - 1).astype(np.int32) for axis, limit in enumerate((width, height))
        )
        dots = np.zeros(width * height, np.uint32)
        dots[y * width + x] = colours[groups]
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, on=False)
        painter.drawImage(
            QRectF(0, 0, 2 * width, 2 * height),
            QImage(dots.data, width, height, QImage.Format.Format_ARGB32_Premultiplied),
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

    def _paint_tiles(self, painter: QPainter, atlas: Atlas, rows: Array, points: Array) -> None:
        state, tiled = self._state, self._tiled(atlas, rows)
        lit = np.isin(rows[tiled], state.atlas.chosen) | (len(state.atlas.chosen) < 2)
        for row, (x, y), is_lit in zip(rows[tiled], points[tiled].tolist(), lit, strict=True):
            if case := state.pictures.case(int(atlas.index.examples.ids[row])):
                group = int(state.atlas.grouping.of_case[row])
                painter.setOpacity(1 if is_lit else 0.25)
                draw_case(
                    painter,
                    state,
                    square(QPointF(x, y), self._tile_side),
                    case,
                    group_colour(state.atlas.grouping.names[group], group),
                )
        painter.setOpacity(1)

    def _paint_names(self, painter: QPainter, atlas: Atlas) -> None:
        taken: list[QRectF] = []
        for centre, name in atlas.regions if self._state.display.look.overlays and self.zoom < 4 else ():
            area = QRectF(self.fontMetrics().boundingRect(name)).adjusted(-6, -1, 6, 1)
            area.moveCenter(QPointF(*self.on_screen(np.array(centre)).tolist()))
            if not any(area.intersects(other) for other in taken):
                draw_text(painter, area, name, Align.AlignCenter, theme.LIT)
                taken.append(area)
        answer = None if self._state.searching.stale else self._state.searching.answer
        if answer and (place := atlas.place_of(answer.findings)):
            tile = square(QPointF(*self.on_screen(np.array(place)).tolist()), max(self._tile_side, 44))
            draw_query(painter, self._state, tile, answer.picture)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._lasso = [event.position()]
        else:
            super().mousePressEvent(event)

    def hover(self, position: QPointF) -> None:
        if self._lasso:
            self._lasso.append(position)
            self.update()
        elif atlas := self._state.atlas.atlas:
            for row in self.rows_at(position):
                self._state.pictures.case(int(atlas.index.examples.ids[row]))  # ready by the time of its tooltip

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        lasso, self._lasso = [*self._lasso, event.position()], []
        if len(lasso) > 2:
            self._state.atlas.lasso(
                (np.array([(p.x(), p.y()) for p in lasso]) - self.on_screen(np.zeros(2))) / self._scale
            )
        super().mouseReleaseEvent(event)
        self.update()

    def _id_at(self, position: QPointF) -> int | None:
        atlas = self._state.atlas.atlas
        return next((int(atlas.index.examples.ids[row]) for row in self.rows_at(position)), None) if atlas else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        case = self._id_at(event.position())
        self._state.open_case(case) if case else self.reset()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        if (case_id := self._id_at(event.pos().toPointF())) and (case := self._state.pictures.case(case_id)):
            QToolTip.showText(event.globalPos(), tooltip_of(self._state, case), self)
        return True
