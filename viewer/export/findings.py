"""One page on the present cluster."""

from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.lexicon import Axis
from calcmap.core.search import wording
from calcmap.core.search.findings import Findings, Neighbour
from calcmap.viewer.dialogs.base import Dialog, choose_destination
from calcmap.viewer.export.pages import Page, save_pdf, sharp_image
from calcmap.viewer.map.similar import SimilarMap
from calcmap.viewer.state import AppState
from calcmap.viewer.state.pictures import Picture
from calcmap.viewer.widgets.basics import column, label
from calcmap.viewer.widgets.painting import draw_picture, draw_scale_bar, draw_tile, painting, placing

_LISTED = 10


class PdfDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, "Export a page as PDF", "Save…")
        self._parent, self._state = parent, state
        self.details = QCheckBox("Include the patient’s name, id and the date of the study")
        self.present(
            column(
                label(
                    "The page shows the cluster, the map, the terms and the ten most similar cases.",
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
    answer, document = state.searching.answer, state.images.active
    if answer is None or state.searching.stale or document is None or document.cluster is None:
        raise CalcMapError("There are no current findings to export.")
    # All is taken from the window first, so the page shows this moment whatever the user does while it is written.
    findings, visit, whole_map = answer.findings, document.image.visit, map_image(state)
    details = (visit.patient_name, visit.patient_id, f"{visit.day:%d %b %Y}" if visit.day else "")
    sentence = wording.report_sentence(document.image, document.cluster)
    listed = [(neighbour, state.pictures.thumbnail(neighbour.case)) for neighbour in findings.neighbours[:_LISTED]]
    credit = state.libraries.snapshot.credit if state.libraries.snapshot else ""

    def write(page: Page) -> None:
        page.text("CalcMap findings", 16, bold=True)
        page.text(", ".join(filter(None, details)) if patient_details else "")
        page.text(sentence, 10.5, gap=8)
        side = (page.width - 10) / 2
        page.picture(QRectF(0, page.top, side, side), cluster_image(answer.picture))
        page.picture(QRectF(side + 10, page.top, side, side), whole_map)
        page.top += side + 10
        write_findings(page, findings)
        page.text("Most similar simulated cases" if findings.simulated else "Most similar cases", 11, bold=True)
        _write_neighbours(page, listed)
        method = f"{findings.measure_title}. {findings.measure_training} {wording.encoder_text(findings.encoder)}"
        page.footer(f"Similarity: {method} {credit} {wording.INTENDED_USE}")

    save_pdf(state, path, "CalcMap findings", write)


def write_findings(page: Page, findings: Findings) -> None:
    page.text("Suggested terms", 11, bold=True)
    for axis in Axis:
        page.text(wording.suggestions_text(findings, axis), gap=1)
    page.top += 6
    page.text("Pathology (simulated)" if findings.simulated and findings.malignancy else "Pathology", 11, bold=True)
    page.text(" ".join(wording.pathology_lines(findings)), gap=9)


def _write_neighbours(page: Page, listed: list[tuple[Neighbour, QImage]]) -> None:
    top, width = page.top, page.width / 2
    pitch = min((page.height - 36 - top) / (_LISTED / 2), 72)
    for rank, (neighbour, thumbnail) in enumerate(listed):
        across, down = divmod(rank, _LISTED // 2)
        case, tile = neighbour.case, QRectF(across * width, top + down * pitch, pitch - 6, pitch - 6)
        draw_tile(page.painter, tile, thumbnail, None, outlines=False)
        page.top, left, room = tile.top(), tile.right() + 7, width - pitch - 8
        outcome = wording.outcome_text(case.labels.pathology).capitalize()
        page.text(
            f"{rank + 1}. {outcome}, similarity {neighbour.similarity:.1f}",
            8.5,
            bold=True,
            left=left,
            width=room,
            gap=0,
        )
        page.text(wording.terms_text(case)[:90], 8, left=left, width=room, gap=0)


def cluster_image(picture: Picture, outlines: bool = True, side: int = 340) -> QImage:
    image, area = QImage(3 * side, 3 * side, QImage.Format.Format_RGB32), QRectF(0, 0, side, side)
    image.setDevicePixelRatio(3)
    scale = side / (1.25 * max(picture.lesion.width(), picture.lesion.height()))
    with painting(image) as painter:
        draw_picture(painter, area, picture, placing(picture.lesion.center(), scale, area.center()), outlines)
        draw_scale_bar(painter, area.adjusted(10, 10, -10, -10), scale)
    return image


def map_image(state: AppState, side: int = 480) -> QImage:
    whole = SimilarMap(state)
    whole.resize(side, side)
    image = sharp_image(whole, 2.5)
    whole.deleteLater()
    return image
