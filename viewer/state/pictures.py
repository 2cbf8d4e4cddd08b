"""Cases as pictures, ready to paint."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Self

from PySide6.QtCore import QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QImage, QPolygonF

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.pictures import picture
from calcmap.core.imaging.pyramid import Pyramid
from calcmap.core.library.case import Case
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.crop import Crop
from calcmap.core.library.tiles import thumbnail_pixels
from calcmap.core.progress import Progress
from calcmap.viewer.qt import grey_image
from calcmap.viewer.state.worker import Worker

_BUDGET_BYTES = 120 * 2**20
_BATCH = 12


@dataclass(frozen=True, eq=False)
class CasePicture:
    """A crop at its own resolution. Rectangles and outlines are in millimetres."""

    image: QImage
    extent: QRectF  # of the image
    lesion: QRectF
    outlines: tuple[QPolygonF, ...]
    locator: QImage | None = None
    halves: tuple[QImage, ...] = ()  # ever smaller copies, since Qt does not filter what it shrinks

    def image_for(self, width: float) -> QImage:
        return next((half for half in reversed(self.halves) if half.width() >= 0.75 * width), self.image)

    @classmethod
    def of(cls, crop: Crop) -> Self:
        patch, (dx, dy) = crop.patch, (crop.patch.spacing.x, crop.patch.spacing.y)

        def rectangle(box: Box) -> QRectF:
            return QRectF((box.x0 - 0.5) * dx, (box.y0 - 0.5) * dy, box.width * dx, box.height * dy)

        whole, *halves = map(grey_image, Pyramid.of(picture(patch, crop.cluster.box), smallest_side=32).levels)
        return cls(
            whole,
            rectangle(patch.box),
            rectangle(crop.cluster.box.within(patch.box) or patch.box),
            tuple(QPolygonF([QPointF(x * dx, y * dy) for x, y in c.outline]) for c in crop.cluster.calcifications),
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
        self._thumbnails: dict[int, QImage] = {}
        self._wanted_pictures: dict[int, None] = {}
        self._wanted_cases: dict[int, None] = {}

    def thumbnail(self, case: Case) -> QImage:
        if len(self._thumbnails) > 3_000:
            self._thumbnails.clear()
        if case.id not in self._thumbnails:
            self._thumbnails[case.id] = grey_image(thumbnail_pixels(case.thumbnail))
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
        sizes = [picture.image.sizeInBytes() if picture else 0 for picture in self._pictures.values()]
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
        self._worker.drop("pictures")
        for store in (
            self._pictures,
            self._cases,
            self._thumbnails,
            self._wanted_cases,
            self._wanted_pictures,
        ):
            store.clear()


def _read(source: CaseFile, case: int) -> CasePicture | None:
    try:
        return CasePicture.of(source.crop(case))
    except CalcMapError:  # deleted meanwhile, or damaged: its thumbnail stays, and opening it gives the reason
        return None
