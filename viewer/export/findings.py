"""One page on the present cluster."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.lexicon import Axis
from calcmap.core.library.crop import Crop, crop_of
from calcmap.core.library.library import Library
from calcmap.core.library.tiles import draw_tile, field_of
from calcmap.core.marks.model import Cluster
from calcmap.core.search import wording
from calcmap.core.search.findings import Findings, Neighbour
from calcmap.viewer.dialogs.base import Dialog, choose_destination
from calcmap.viewer.export.pages import FAINT, INK, Page, save_pdf, sharp_image
from calcmap.viewer.map.similar import SimilarMap
from calcmap.viewer.qt import grey_image
from calcmap.viewer.state import AppState
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.widgets.basics import column, label
from calcmap.viewer.widgets.outlines import draw_outlines
from calcmap.viewer.widgets.painting import draw_badge, draw_picture, draw_scale_bar, draw_text, painting, placing

_COLUMNS, _MAP_SIDE, _GAP, _CAPTION, _FOOTER, _FINENESS = 5, 410, 8, 54, 52, 3
_ENHANCED = "The similar cases are drawn with their background flattened and their calcifications raised."


class PdfDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, "Export a page as PDF", "Save…")
        self._parent, self._state = parent, state
        self.details = QCheckBox("Include the patient’s name, id and the date of the study")
        self.present(
            column(
                label(
                    "The page shows each view of the cluster, the map, the terms and the ten most similar cases.",
                    wrap=True,
                ),
                self.details,
            )
        )

    def act(self) -> None:
        state, details = self._state, self.details.isChecked()
        choose_destination(
            self._parent,
            "Save the page",
            "findings.pdf",
            "PDF (*.pdf)",
            lambda path: save_findings(path, state, details),
        )


def save_findings(path: Path, state: AppState, patient_details: bool = False) -> None:
    findings, document, library = state.searching.findings, state.images.active, state.libraries.library
    if not (findings and document and document.cluster and library) or state.searching.stale:
        raise CalcMapError("There are no current findings to export.")
    # All is taken from the window first, so the page shows this moment whatever the user does while it is written.
    visit, whole_map = document.image.visit, map_image(state)
    views = [(each.image, cluster) for each, cluster in state.marking.linked(document)]
    details = (visit.patient_name, visit.patient_id, f"{visit.day:%d %b %Y}" if visit.day else "")
    sentence = wording.report_sentence(document.image, document.cluster)
    credit = state.libraries.snapshot.credit if state.libraries.snapshot else ""

    def write(page: Page) -> None:
        page.text("CalcMap findings", 16, bold=True)
        page.text(", ".join(filter(None, details)) if patient_details else "")
        page.text(sentence, 10.5, gap=8)
        top, map_left = page.top, page.width - _MAP_SIDE
        page.picture(QRectF(map_left, top, _MAP_SIDE, _MAP_SIDE), whole_map)
        _write_views(page, QRectF(0, top, map_left - _GAP, _MAP_SIDE), views)
        page.top = top + _MAP_SIDE + _GAP
        write_findings(page, findings)
        page.text("Most similar simulated cases" if findings.simulated else "Most similar cases", 11, bold=True)
        _write_neighbours(page, library, findings.neighbours[: 2 * _COLUMNS])
        method = f"{findings.measure_title}. {findings.measure_training} {wording.encoder_text(findings.encoder)}"
        page.footer(f"{_ENHANCED} Similarity: {method} {credit} {wording.INTENDED_USE}")

    save_pdf(state, path, "CalcMap findings", write)


def write_findings(page: Page, findings: Findings) -> None:
    page.text("Pathology (simulated)" if findings.simulated and findings.malignancy else "Pathology", 11, bold=True)
    page.text(" ".join(wording.pathology_lines(findings)), gap=6)
    if findings.terms:
        page.text("Suggested terms", 11, bold=True)
        for axis in Axis:
            page.text(wording.suggestions_text(findings, axis), gap=1)
        page.top += 6


def _write_views(page: Page, area: QRectF, views: Sequence[tuple[Mammogram, Cluster]]) -> None:
    """Each in its true pixels and at one scale, with where it lies in the breast."""
    crops, columns = [crop_of(*view) for view in views], 1 if len(views) <= 2 else 2
    rows = math.ceil(len(views) / columns)
    size = QSizeF((area.width() + _GAP) / columns - _GAP, (area.height() + _GAP) / rows - _GAP)
    scale = min(size.width(), size.height()) / (1.15 * max(field_of(c.patch, c.cluster).side for c in crops))
    for number, ((image, _), crop) in enumerate(zip(views, crops, strict=True)):
        down, across = divmod(number, columns)
        corner = area.topLeft() + QPointF(across * (size.width() + _GAP), down * (size.height() + _GAP))
        page.picture(QRectF(corner, size), _view_image(crop, image.label or f"View {number + 1}", size, scale))


def _view_image(crop: Crop, title: str, size: QSizeF, scale: float) -> QImage:
    image, area = QImage((size * _FINENESS).toSize(), QImage.Format.Format_RGB32), QRectF(QPointF(), size)
    image.setDevicePixelRatio(_FINENESS)
    image.fill(0)
    picture, field, inner = CasePicture.of(crop), field_of(crop.patch, crop.cluster), area.adjusted(7, 5, -7, -7)
    centre = QPointF(field.left + field.side / 2, field.top + field.side / 2)
    with painting(image) as painter:
        draw_picture(painter, area, picture, to_screen := placing(centre, scale, area.center()))
        if picture.has_room_for_outlines(scale):
            draw_outlines(painter, area, picture, to_screen)
        draw_scale_bar(painter, inner, scale)
        draw_text(painter, inner, title)
        if picture.locator:
            small = QRectF(QPointF(), picture.locator.size().toSizeF() * min(0.75, size.height() / 330))
            small.moveBottomRight(area.bottomRight())
            painter.drawImage(small, picture.locator)
    return image


def _write_neighbours(page: Page, library: Library, neighbours: Sequence[Neighbour]) -> None:
    top, pitch = page.top, (page.width + _GAP) / _COLUMNS
    side = min(pitch - _GAP, (page.height - _FOOTER - top) / 2 - _CAPTION)
    for rank, neighbour in enumerate(neighbours):
        down, across = divmod(rank, _COLUMNS)
        case, tile = neighbour.case, QRectF(across * pitch, top + down * (side + _CAPTION), side, side)
        crop = library.crop(case.id)
        page.picture(tile, grey_image(draw_tile(crop.patch, crop.cluster, round(_FINENESS * side))))
        draw_badge(page.painter, tile.topLeft() + QPointF(10, 10), 7, case.labels.pathology)
        page.top, place = tile.bottom() + 2, {"left": tile.left(), "width": pitch - _GAP / 2, "gap": 0}
        outcome, terms = wording.outcome_text(case.labels.pathology).capitalize(), wording.terms_text(case)
        page.text(f"{rank + 1}. {outcome}", 7.5, True, INK, **place)
        page.text(f"{case.size_mm[0]:.0f} mm, similarity {neighbour.similarity:.1f}", 7, False, FAINT, **place)
        page.text(textwrap.shorten(terms, 48, placeholder="…"), 7, False, INK, **place)


def map_image(state: AppState, side: int = 580) -> QImage:
    whole = SimilarMap(state)
    whole.resize(side, side)
    image = sharp_image(whole, 2.2)
    whole.deleteLater()
    return image
