"""The real window as a picture, without patient details."""

from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, Qt
from PySide6.QtWidgets import QApplication

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.erasure import cleared, text_boxes
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.library.library import Library
from calcmap.core.marks.model import Cluster
from calcmap.core.search.query import Options
from calcmap.viewer.qt import save_png
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.window import MainWindow


def settle(state: AppState) -> None:
    """Run the event loop until no work is left. Only for commands, which have no user to keep waiting."""
    QApplication.processEvents()
    while not state.worker.idle:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def save_screenshot(
    path: Path,
    image: Mammogram,
    cluster: Cluster,
    library: Library,
    options: Options,
    patient_id: str | None,
    size: tuple[int, int] = (1600, 950),
) -> list[dict[str, object]]:
    """Gives where each neighbour is drawn in the picture, best first."""
    frame = image.frame(cluster.frame)
    image = cleared(image, frame, image.bounds)
    cluster = cluster.outside(text_boxes(image, frame))
    window = MainWindow(remembers=False)
    state = window.state
    try:
        window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        window.setFixedSize(*size)
        window.show()
        window.progress.setMaximumSize(0, 0)
        state.display.set(private=True)
        state.searching.options = options
        state.libraries.set(library, library.snapshot())
        state.images.show([Document(image, clusters=(cluster,), patient_id=patient_id or "")])
        settle(state)
        if state.searching.answer is None:
            raise CalcMapError(state.searching.obstacle or state.notices.text)
        state.viewport.show_box(state.images.documents[0], cluster.box, room=6)
        glide = window.workspace.map.similar.glide
        glide.setCurrentTime(glide.duration())
        for _ in range(options.top + 2):  # each drawing asks for the sharp pictures that it lacks
            picture = window.grab()
            if state.worker.idle:
                break
            settle(state)
        save_png(picture.toImage(), path)
        return _tiles(window, picture.devicePixelRatio())
    finally:
        window.close()


def _tiles(window: MainWindow, pixels_per_point: float) -> list[dict[str, object]]:
    board = window.workspace.map.similar
    tiles: list[dict[str, object]] = []
    corner = board.mapTo(window, QPoint()).toPointF()
    for card in board.cards:
        if card.case:
            area = board.tile(card.neighbour).translated(corner)
            x, y, side = (round(each * pixels_per_point) for each in (area.x(), area.y(), area.width()))
            tiles.append({"case_id": card.case.case_id, "box": [x, y, x + side, y + side]})
    return tiles
