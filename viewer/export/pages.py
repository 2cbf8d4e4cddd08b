"""A4 pages of text and pictures, as PDF."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPageLayout, QPageSize, QPainter, QPdfWriter, QRegion
from PySide6.QtWidgets import QWidget

from calcmap.core.files.atomic import write_atomically
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.painting import painting

INK, FAINT = QColor("#14171a"), QColor("#5d666f")
_DOTS_PER_INCH, _FOOTER, _FOOTER_SIZE = 100, 40, 7.5


def sharp_image(widget: QWidget, ratio: float = 3.0) -> QImage:
    """The widget drawn afresh at a finer resolution, not enlarged from the screen."""
    image = QImage(widget.size() * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(0)  # or whatever was in that memory would show in the seams between widgets
    QWidget.render(widget, image, sourceRegion=QRegion(widget.rect()))  # a graphics view has a `render` of its own
    return image


@dataclass
class Page:
    """Things are written downwards from `top`."""

    painter: QPainter
    writer: QPdfWriter
    top: float = 0.0

    @property
    def width(self) -> float:
        return float(self.writer.width())

    @property
    def height(self) -> float:
        return float(self.writer.height())

    def turn(self) -> None:
        self.writer.newPage()
        self.top = 0

    def text(
        self,
        text: str,
        size: float = 9.5,
        bold: bool = False,
        colour: QColor = INK,
        left: float = 0,
        width: float = 0,
        gap: float = 3,
    ) -> None:
        if not text:
            return
        self._use_font(size, bold)
        self.painter.setPen(colour)
        area, flags = (
            QRectF(left, self.top, width or self.width - left, self.height),
            int(Qt.TextFlag.TextWordWrap),
        )
        self.painter.drawText(area, flags, text)
        self.top += self.painter.boundingRect(area, flags, text).height() + gap

    def need(self, height: float) -> None:
        """Turn the page unless so much is left above its footer."""
        if self.top + height > self.height - _FOOTER:
            self.turn()

    def paragraphs(self, text: str, size: float) -> None:
        """Text of any length, over as many pages as it takes."""
        for paragraph in text.splitlines():
            for piece in textwrap.wrap(paragraph, 900):
                self.need(2 * size * (len(piece) / 80 + 1))
                self.text(piece, size, gap=6)

    def picture(self, area: QRectF, image: QImage) -> None:
        target = QRectF(area.topLeft(), image.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(area.center())
        self.painter.fillRect(area, Qt.GlobalColor.black)
        self.painter.drawImage(target, image)

    def footer(self, text: str) -> None:
        """It ends at the foot of the page, however long a library's credit makes it."""
        self._use_font(_FOOTER_SIZE)
        whole = QRectF(0, 0, self.width, self.height)
        self.top = self.height - self.painter.boundingRect(whole, int(Qt.TextFlag.TextWordWrap), text).height()
        self.text(text, _FOOTER_SIZE, colour=FAINT)

    def _use_font(self, size: float, bold: bool = False) -> None:
        font = QFont()
        font.setPointSizeF(size)
        font.setBold(bold)
        self.painter.setFont(font)


def save_pdf(state: AppState, path: Path, title: str, write: Callable[[Page], None]) -> None:
    """`write` runs off the UI thread. The file is written only when every page has been drawn."""
    state.save(path, lambda _: write_atomically(path, _pdf(title, write)), "Writing the PDF")


def _pdf(title: str, write: Callable[[Page], None]) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("CalcMap")
    writer.setResolution(_DOTS_PER_INCH)
    margins = QMarginsF(14, 14, 14, 10)
    writer.setPageLayout(
        QPageLayout(
            QPageSize(QPageSize.PageSizeId.A4),
            QPageLayout.Orientation.Portrait,
            margins,
            QPageLayout.Unit.Millimeter,
        )
    )
    with painting(writer) as painter:
        write(Page(painter, writer))
    return bytes(buffer.data().data())
