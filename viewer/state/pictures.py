"""Cases as pictures, ready to paint."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QImage

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.comparison import Dimensions
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.greyscale import GreyScale
from calcmap.core.imaging.pictures import lesion_window, picture
from calcmap.core.imaging.pyramid import Pyramid, enhanced
from calcmap.core.library.case import Case
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.crop import Crop
from calcmap.core.library.tiles import FieldOfView, draw_tile, field_of, shrunk_tile, thumbnail_pixels
from calcmap.core.opencv.filters import looked_up
from calcmap.core.progress import Progress
from calcmap.viewer.qt import grey_image
from calcmap.viewer.state.worker import Worker

_BUDGET_BYTES = 120 * 2**20
_BATCH = 12
_BYTES_PER_PIXEL = 5  # of the levels, the picture, its halves and the tile
_TILE_SIDE, _SIDE_STEP = 288, 64
_OUTLINES_APART = 9  # points between one calcification and the next
_WIDEST_FIELD = 1.75  # times the query's; or one large case would make specks of all the others
_MOST_THUMBNAILS = 1_000


class Tile:
    """A cluster with its background flattened."""

    def __init__(self, pixels: Array, field: QRectF | None = None, whole: bool = True) -> None:
        self.field = field or QRectF()  # in the millimetres of its picture; a thumbnail does not know it
        self.whole = whole  # no calcification lies outside it
        self._pixels = pixels
        self._images: dict[int, QImage] = {}

    @classmethod
    def of(cls, crop: Crop, side_px: int, side_mm: float | None = None) -> Self:
        field = field_of(crop.patch, crop.cluster)
        if side_mm is not None:
            field = _resized(field, crop, side_mm)
        area = QRectF(field.left, field.top, field.side, field.side)
        whole = all(area.contains(x, y) for x, y in _centres_mm(crop).tolist())
        return cls(draw_tile(crop.patch, crop.cluster, side_px, field), area, whole)

    def image(self, side_px: int) -> QImage:
        """No larger than this. Qt's own shrinking would lose the specks."""
        side_px = min(max(side_px, 1), max(self._pixels.shape))
        if side_px not in self._images:
            self._images = dict(list(self._images.items())[-1:])  # the map and a list may both be showing it
            self._images[side_px] = grey_image(shrunk_tile(self._pixels, side_px))
        return self._images[side_px]


def _centres_mm(crop: Crop) -> Array:
    spacing = crop.patch.spacing
    return np.reshape([(c.x * spacing.x, c.y * spacing.y) for c in crop.cluster.calcifications], (-1, 2))


def _resized(field: FieldOfView, crop: Crop, side_mm: float) -> FieldOfView:
    """About its middle; or, if it becomes too small for the cluster, about the most crowded part."""
    centre, points = np.array([field.left, field.top]) + field.side / 2, _centres_mm(crop)
    if side_mm < field.side and len(points):
        tried = np.vstack([centre, points[:: 1 + len(points) // 200]])
        near = np.abs(tried[:, None] - points).max(axis=2) < 0.45 * side_mm
        held = points[near[near.sum(axis=1).argmax()]]
        centre = (held.min(axis=0) + held.max(axis=0)) / 2
    left, top = (centre - side_mm / 2).tolist()
    return FieldOfView(left, top, side_mm)


@dataclass(frozen=True)
class Greys:
    """How a picture is shown, against the window that suits its lesion."""

    darker: float = 0.0  # in widths of that window
    wider: float = 1.0
    enhanced: bool = False
    inverted: bool = False


OneScale = tuple[Tile, dict[int, Tile]]  # the query's, and each case's by its id


@dataclass(frozen=True, eq=False)
class CasePicture:
    """A crop at its own resolution. Rectangles and outlines are in millimetres."""

    crop: Crop
    tile: Tile
    dimensions: Dimensions
    image: QImage
    extent: QRectF  # of the image
    lesion: QRectF
    outlines: tuple[Array, ...]  # each (n_points, 2)
    locator: QImage | None = None
    halves: tuple[QImage, ...] = ()  # ever smaller copies, since Qt does not filter what it shrinks

    def image_for(self, width: float) -> QImage:
        return next((half for half in reversed(self.halves) if half.width() >= 0.75 * width), self.image)

    def has_room_for_outlines(self, points_per_mm: float) -> bool:
        """Further out, the lines would bury the calcifications between them."""
        return (self.dimensions.spacing_mm or math.inf) * points_per_mm >= _OUTLINES_APART

    def pixels_in(self, greys: Greys) -> Array:
        """(rows, columns), of 8 bits."""
        patch = self.crop.patch
        window = lesion_window(patch, self.crop.cluster.box).dragged(greys.darker, greys.wider)
        table = GreyScale.linear().display_table(window, greys.inverted)
        return looked_up(table, self._enhanced if greys.enhanced else patch.levels)

    @cached_property
    def _enhanced(self) -> Array:
        levels = self.crop.patch.levels
        return enhanced(levels, levels == 0, self.crop.patch.spacing.x)

    @classmethod
    def of(cls, crop: Crop) -> Self:
        patch, (dx, dy) = crop.patch, (crop.patch.spacing.x, crop.patch.spacing.y)

        def rectangle(box: Box) -> QRectF:
            return QRectF((box.x0 - 0.5) * dx, (box.y0 - 0.5) * dy, box.width * dx, box.height * dy)

        whole, *halves = map(grey_image, Pyramid.of(picture(patch, crop.cluster.box), smallest_side=32).levels)
        return cls(
            crop,
            Tile.of(crop, _TILE_SIDE),
            Dimensions.of(crop.cluster, patch.spacing),
            whole,
            rectangle(patch.box),
            rectangle(crop.cluster.box.within(patch.box) or patch.box),
            tuple(np.array(c.outline) * (dx, dy) for c in crop.cluster.calcifications),
            None if crop.locator is None else grey_image(crop.locator),
            tuple(halves),
        )


class Pictures(QObject):
    """The cases of one `CaseFile`. Asking for one that is not here yet fetches it; `arrived` then says so."""

    arrived = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._source: CaseFile | None = None
        self._pictures: OrderedDict[int, CasePicture | None] = OrderedDict()
        self._cases: dict[int, Case | None] = {}
        self._thumbnails: dict[int, Tile] = {}
        self._scaled_for: tuple[object, int] = None, 0
        self._scaled: OneScale | None = None
        self._wanted_pictures: dict[int, None] = {}
        self._wanted_cases: dict[int, None] = {}

    def thumbnail(self, case: Case) -> Tile:
        if len(self._thumbnails) > _MOST_THUMBNAILS:
            self._thumbnails.clear()
        if case.id not in self._thumbnails:
            self._thumbnails[case.id] = Tile(thumbnail_pixels(case.thumbnail))
        return self._thumbnails[case.id]

    def picture(self, case: int) -> CasePicture | None:
        if case in self._pictures:
            self._pictures.move_to_end(case)
        else:
            self._want(self._wanted_pictures, case)
        return self._pictures.get(case)

    def case(self, case: int) -> Case | None:
        if case not in self._cases:
            self._want(self._wanted_cases, case)
        return self._cases.get(case)

    def at_one_scale(self, query: CasePicture, cases: Sequence[int], side_px: float) -> OneScale | None:
        """Tiles that all span as many millimetres, to be drawn about so large."""
        subject, side = (query, tuple(cases)), _SIDE_STEP * math.ceil(side_px / _SIDE_STEP)
        if (source := self._source) and self._scaled_for != (subject, side):
            self._scaled = self._scaled if self._scaled_for[0] == subject else None
            self._scaled_for = subject, side
            self._worker.submit(
                "one scale", lambda _: _at_one_scale(source, query.crop, cases, side), self._keep_scaled
            )
        return self._scaled

    def _keep_scaled(self, scaled: OneScale) -> None:
        self._scaled = scaled
        self.arrived.emit()

    def _want(self, wanted: dict[int, None], case: int) -> None:
        wanted.pop(case, None)  # the latest wish is served first
        wanted[case] = None
        self._fetch()

    def _fetch(self) -> None:
        source = self._source
        if (
            source is None
            or self._worker.is_working_on("pictures")
            or not (self._wanted_cases or self._wanted_pictures)
        ):
            return
        cases, crops = list(self._wanted_cases)[-50 * _BATCH :], list(self._wanted_pictures)[-_BATCH:]

        def read(_: Progress) -> tuple[dict[int, Case | None], dict[int, CasePicture | None]]:
            found = {case.id: case for case in source.cases(cases)}
            return {case: found.get(case) for case in cases}, {case: _read(source, case) for case in crops}

        self._worker.submit(
            "pictures",
            read,
            self._arrive,
            on_failure=lambda _: self._arrive((dict.fromkeys(cases), dict.fromkeys(crops))),
        )

    def _arrive(self, found: tuple[dict[int, Case | None], dict[int, CasePicture | None]]) -> None:
        if len(self._cases) > 10_000:
            self._cases.clear()
        self._cases |= found[0]
        self._pictures |= found[1]
        sizes = [
            _BYTES_PER_PIXEL * picture.image.sizeInBytes() if picture else 0 for picture in self._pictures.values()
        ]
        while sum(sizes) > _BUDGET_BYTES and len(sizes) > 3 * _BATCH:
            self._pictures.popitem(last=False)
            del sizes[0]
        self._wanted_cases = {case: None for case in self._wanted_cases if case not in found[0]}
        self._wanted_pictures = {case: None for case in self._wanted_pictures if case not in found[1]}
        self._fetch()
        # Whoever still needs one asks again as it repaints, so what has left the screen is soon forgotten.
        self._wanted_cases.clear()
        self._wanted_pictures.clear()
        self.arrived.emit()

    def read_from(self, source: CaseFile | None) -> None:
        """All that was fetched before is forgotten."""
        self._source = source
        self._scaled_for, self._scaled = (None, 0), None
        for channel in ("pictures", "one scale"):
            self._worker.drop(channel)
        for store in (
            self._pictures,
            self._cases,
            self._thumbnails,
            self._wanted_cases,
            self._wanted_pictures,
        ):
            store.clear()


def _crop(source: CaseFile, case: int) -> Crop | None:
    try:
        return source.crop(case)
    except CalcMapError:  # deleted meanwhile, or damaged: its thumbnail stays, and opening it gives the reason
        return None


def _read(source: CaseFile, case: int) -> CasePicture | None:
    return CasePicture.of(crop) if (crop := _crop(source, case)) else None


def _at_one_scale(source: CaseFile, query: Crop, cases: Sequence[int], side_px: int) -> OneScale:
    crops = {case: crop for case in cases if (crop := _crop(source, case))}
    sides = [field_of(crop.patch, crop.cluster).side for crop in (query, *crops.values())]
    side_mm = min(max(sides), _WIDEST_FIELD * sides[0])
    tiles = {case: Tile.of(crop, side_px, side_mm) for case, crop in crops.items()}
    return Tile.of(query, side_px, side_mm), tiles
