"""From a file to the first picture, and each frame of windowing, panning and zooming."""

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate
from PySide6.QtCore import QEventLoop, QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from benchmarks import alternatives
from benchmarks.harness import film, library_of, report, timed, window_on
from calcmap.core.files.folders import data_folder
from support.data import DATA
from support.images import dicom

REPEATS = 7
ENCODERS = {
    uid.ExplicitVRLittleEndian: None,
    uid.RLELossless: None,
    uid.JPEGLosslessSV1: lambda pixels: imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1, bitspersample=12),
    uid.JPEGExtended12Bit: lambda pixels: imagecodecs.jpeg8_encode(pixels, level=90, bitspersample=12),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda pixels: imagecodecs.jpeg2k_encode(
        pixels, codecformat="j2k", reversible=True, bitspersample=12
    ),
}


def saved_as(syntax, pixels):
    path = data_folder() / f"{syntax.keyword}-{pixels.size}.dcm"
    if not path.exists():
        dataset = dicom(pixels, WindowCenter=2048, WindowWidth=4096)
        if syntax == uid.RLELossless:
            dataset.compress(syntax)
        elif encode := ENCODERS[syntax]:
            dataset.PixelData, dataset.file_meta.TransferSyntaxUID = encapsulate([bytes(encode(pixels))]), syntax
        dataset.save_as(path, enforce_file_format=True)
    return path


def first_pictures(app, view, item):
    def ours(path):
        before = app.state.images.active
        app.state.images.open([path])
        while app.state.images.active in (before, None) or not app.document.shown:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        app.pane.viewport().repaint()

    def compare(name, path):
        """The alternative always replaces a picture in a view that is laid out already."""
        try:
            theirs = timed(lambda _: alternatives.first_picture(path, view, item), REPEATS)
        except RuntimeError:
            name, theirs = f"{name} (pydicom has no decoder here)", None
        for start in ("from the start screen", "in place of another"):
            times = []
            for _ in range(REPEATS + 1):
                if start == "from the start screen":
                    app.state.images.show([])
                app.settle()
                times += timed(lambda run: run and ours(path), 1)
            report(f"{name}, {start}", times[1:], theirs)
        app.settle()

    # A crop, the smallest digital detector, and a whole film.
    for pixels in (film()[1800:2800, -1000:].copy(), film()[1200:3494, -1914:].copy(), film()):
        for syntax in ENCODERS:
            compare(f"First picture, {pixels.size / 1e6:.0f} MP, {syntax.keyword}", saved_as(syntax, pixels))
    if (real := DATA / "dicom" / "rsna-monochrome1-sigmoid-j2k.dcm").exists():
        compare("First picture, 26 MP, JPEG 2000", real)


def frames(app, view, box, item):
    for dialog in app.dialogs:
        dialog.close()
    app.state.images.open([saved_as(uid.ExplicitVRLittleEndian, film())])
    app.settle()
    item.setImage(film())
    viewport, document, zooms = app.state.viewport, app.document, np.geomspace(1, 12, 31)
    fit = viewport.scale

    def zoom(n):
        viewport.zoom_to(fit * zooms[n])
        app.pane.viewport().repaint()

    def their_zoom(n):
        box.autoRange() if n == 0 else box.scaleBy((zooms[0] / zooms[1],) * 2)
        view.viewport().repaint()

    def pan(n):
        app.pane.view.translateBy(QPointF(-7, -5) / viewport.scale)
        app.pane.view.sigRangeChangedManually.emit([True, True])
        app.pane.viewport().repaint()

    def their_pan(n):
        box.translateBy(x=7, y=5)
        view.viewport().repaint()

    def window(n):
        viewport.set_window(document, document.current_window.dragged(0.003, 1.003))
        app.pane.viewport().repaint()

    def their_window(n):
        item.setLevels((10 * n, 4000))
        view.viewport().repaint()

    for filtered in (True, False):
        view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, filtered)
        viewport.reset()
        times = {"zoom": (timed(zoom, 30), timed(their_zoom, 30))}
        viewport.zoom_to(3 * fit)
        box.autoRange()
        box.scaleBy((1 / 3, 1 / 3))
        times["pan"] = timed(pan, 30), timed(their_pan, 30)
        times["window"] = timed(window, 30), timed(their_window, 30)
        times["all three"] = tuple(np.concatenate(side).tolist() for side in zip(*times.values(), strict=True))
        for name, both in times.items():
            report(f"A frame of 13 MP, {name}, beside {'a filtered' if filtered else 'an unfiltered'} ImageItem", *both)


def main():
    app = window_on(library_of(2_000))
    view, box, item = alternatives.image_view((1920, 1080))
    first_pictures(app, view, item)
    frames(app, view, box, item)
    app.close()


if __name__ == "__main__":
    main()
