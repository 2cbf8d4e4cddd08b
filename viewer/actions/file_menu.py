"""The File menu."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from calcmap.core.marks.document import marks_of, save_marks
from calcmap.core.search.wording import report_sentence
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.model import Action, Choices, MenuEntry
from calcmap.viewer.actions.paths import open_marks, open_paths
from calcmap.viewer.dialogs.base import choose_destination, choose_files, choose_folder
from calcmap.viewer.dialogs.marks import marks_filters
from calcmap.viewer.dialogs.names import when_checked
from calcmap.viewer.export.findings import PdfDialog
from calcmap.viewer.export.pages import sharp_image
from calcmap.viewer.qt import save_png

_PICTURE_PIXELS = 5_000_000  # more would hold up the window while it is drawn


def file_menu(host: Host) -> list[MenuEntry]:
    window, state = host.window, host.state
    return [
        Action("Open images…", partial(choose_images, host), "Ctrl+O", icon="open"),
        Action("Open a folder…", partial(choose_image_folder, host), "Ctrl+Shift+O"),
        Choices("Open recent", partial(_recent, host), lambda: not state.display.look.private),
        Action("Open the sample case", state.open_sample),
        Action("Close images", lambda: state.images.show([]), "Ctrl+W", host.has_image),
        None,
        Action(
            "Load marks…",
            lambda: choose_files(window, "Load marks", marks_filters(), lambda paths: open_marks(host, paths)),
            "Ctrl+L",
            host.has_image,
        ),
        Action("Save marks as JSON…", partial(_save_marks, host, "json"), "Ctrl+S", host.has_cluster),
        Action("Save marks as CSV…", partial(_save_marks, host, "csv"), enabled=host.has_cluster),
        None,
        Action("Copy the finding as a sentence", partial(_copy_sentence, host), "Ctrl+Shift+C", host.has_cluster),
        Action("Export a page as PDF…", partial(_offer_pdf, host), "Ctrl+P", host.has_findings),
        Choices("Save a picture of", partial(_pictures, host), host.has_image),
        None,
        Action("Quit", window.close, "Ctrl+Q"),
    ]


def choose_images(host: Host) -> None:
    choose_files(host.window, "Open images, a zip or a DICOMDIR", "", partial(open_paths, host), many=True)


def choose_image_folder(host: Host) -> None:
    choose_folder(host.window, "Open a folder of images", lambda folder: open_paths(host, [folder]))


def _recent(host: Host) -> list[Action]:
    paths = host.settings.recent("images")
    entries = [Action(f"{path.name}  —  {path.parent.name}", partial(open_paths, host, [path])) for path in paths]
    return entries and [*entries, Action("Clear this list", lambda: host.settings.set("recent/images", ""))]


def _save_marks(host: Host, suffix: str) -> None:
    if (document := host.state.images.active) is None:
        return

    def save(path: Path) -> None:
        image, clusters = document.image, document.clusters
        host.state.save(path, lambda _: save_marks(path, marks_of(image, clusters)))

    choose_destination(host.window, "Save marks", f"marks.{suffix}", f"{suffix.upper()} (*.{suffix})", save)


def _copy_sentence(host: Host) -> None:
    if (document := host.state.images.active) and document.cluster:
        sentence = report_sentence(document.image, document.cluster)
        QApplication.clipboard().setText(sentence)
        host.state.notices.tell(f"Copied: {sentence}")


def _pictures(host: Host) -> list[Action]:
    workspace = host.workspace
    parts = {
        "The mammogram…": workspace.images.hanging,
        "The map…": workspace.map.maps,
        "The comparison…": workspace.map.compare.pair,
        "The findings…": workspace.findings,
        "All the panes…": workspace,
    }
    return [Action(text, partial(_offer_picture, host, part)) for text, part in parts.items() if part.isVisible()]


def _offer_picture(host: Host, part: QWidget) -> None:
    save = partial(_save_picture, host, part)
    choose = partial(choose_destination, host.window, "Save a picture", "calcmap.png", "PNG (*.png)", save)
    when_checked(host.window, host.state, [(document, document.frame) for document in host.state.images.hung], choose)


def _offer_pdf(host: Host) -> None:
    if (document := host.state.images.active) and document.cluster:
        views = [(each, cluster.frame) for each, cluster in host.state.marking.linked(document)]
        when_checked(host.window, host.state, views, partial(PdfDialog, host.window, host.state))


def _save_picture(host: Host, part: QWidget, path: Path) -> None:
    state, private = host.state, host.state.display.look.private
    state.display.set(private=True, handles=False)
    picture = sharp_image(part, ratio=min(3.0, math.sqrt(_PICTURE_PIXELS / max(part.width() * part.height(), 1))))
    state.display.set(private=private, handles=True)
    state.save(path, lambda _: save_png(picture, path), note=", without patient details")
