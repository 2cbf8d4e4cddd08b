"""`calcmap self-test`: the parts that can go missing from an installation, each put to work."""

import os
import pkgutil
import tempfile
import time
from argparse import Namespace
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import pydicom
import tifffile
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate

from calcmap.core import api
from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.tables import read_table
from calcmap.core.library.builtin import fill_with_simulated
from calcmap.core.progress import in_processes
from calcmap.core.report import Plot, Series
from calcmap.core.teaching.shipped import shipped_lessons
from calcmap.viewer.bundled import seed_data_folder
from calcmap.viewer.cli.output import say
from calcmap.viewer.launch import start_qt

Check = Callable[[], object]

_RAMP = np.add.outer(150 * np.arange(16), 70 * np.arange(24)).astype(np.uint16)
_RAMP_8 = (_RAMP // 16).astype(np.uint8)
# The ramp in High-Throughput JPEG 2000, which not every build of imagecodecs can write.
_RAMP_HT = b64decode(
    "/0//UQApQAAAAAAYAAAAEAAAAAAAAAAAAAAAGAAAABAAAAAAAAAAAAABDwEB/1AACAACAAAACv9SAAwAAgABAAUEBEAB/1wAEyCIkJCQkJCQkJCQ"
    "kJCQiIiI/2QAFwABT3BlbkpQSCBWZXIgMC4yNi4wLv+QAAoAAAAAAJ0AAf+TwAAmG/YFB3QAwAATAF75Awd0AMAAEsAAE4DPAId0ALRKqwDCNADA"
    "ABPAABVAfvr5ggt0AFjFCqsAGMB3VgDAABUwAAV4Ojo6OtpxgnUAoooSJUqUqOAg9kIB7LgAwAAr4AAW4AqFQqFQKBTz+np6cQJ4ACpVVFRUVFRU"
    "VFRUVP7/EAMYHv2MYHv2MYHsvwD/2Q=="
)
# Each with its encoder, and the error that a lossy one may leave.
_COMPRESSED: dict[uid.UID, tuple[Callable[[Array], Any], int]] = {
    uid.JPEGBaseline8Bit: (lambda p: imagecodecs.jpeg8_encode(p, level=99), 2),
    uid.JPEGExtended12Bit: (lambda p: imagecodecs.jpeg8_encode(p, level=99, bitspersample=12), 8),
    uid.JPEGLossless: (lambda p: imagecodecs.jpeg8_encode(p, lossless=True, predictor=6, bitspersample=12), 0),
    uid.JPEGLosslessSV1: (lambda p: imagecodecs.jpeg8_encode(p, lossless=True, predictor=1, bitspersample=12), 0),
    uid.JPEGLSLossless: (lambda p: imagecodecs.jpegls_encode(p), 0),
    uid.JPEGLSNearLossless: (lambda p: imagecodecs.jpegls_encode(p, level=2), 2),
    uid.JPEG2000Lossless: (lambda p: imagecodecs.jpeg2k_encode(p, codecformat="j2k", reversible=True), 0),
    uid.JPEG2000: (lambda p: imagecodecs.jpeg2k_encode(p, codecformat="j2k", reversible=False), 8),
    **dict.fromkeys((uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K), (lambda _: _RAMP_HT, 0)),
}
_IMPORTED_LATE = ("scipy.stats:t", "skimage.measure:points_in_poly", "sklearn.cluster:DBSCAN", "sklearn.svm:SVR")
_LESIONS = 50  # in two views each, enough for an import to use worker processes


def run(options: Namespace) -> int:
    with _scratch_home() as scratch:
        out = options.out or scratch
        with accessing(out, "cannot be written"):
            out.mkdir(parents=True, exist_ok=True)
        return report(image_checks(scratch) | _program_checks(scratch, out))


def report(checks: dict[str, Check]) -> int:
    """Run them all, whatever fails, and give the exit status."""
    failed = 0
    for name, check in checks.items():
        started = time.monotonic()
        try:
            check()
        except Exception as error:
            failed += 1
            say(f"FAILED  {name}: {type(error).__name__}: {' '.join(str(error).split())}")
        else:
            say(f"ok      {name} ({time.monotonic() - started:.1f} s)")
    say(f"{len(checks) - failed} passed, {failed} failed")
    return int(failed > 0)


def image_checks(folder: Path) -> dict[str, Check]:
    syntaxes = (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *_COMPRESSED)
    return {
        **{f"DICOM, {syntax.name}": partial(_dicom, folder, syntax) for syntax in syntaxes},
        **{name: partial(_raster, folder, name) for name in ("PNG", "JPEG", "PPM")},
        **{f"TIFF, {name}": partial(_tiff, folder, name) for name in ("lzw", "zlib", "packbits", "zstd")},
    }


def _program_checks(scratch: Path, out: Path) -> dict[str, Check]:
    return {
        "Every module": _modules,
        "Excel tables": partial(_excel, scratch),
        "Certificates for downloads": _certificates,
        "The built-in library": _builtin,
        "A search": _search,
        "An import in worker processes": partial(_import, scratch),
        "The window": partial(_window, out),
        "A lesson": partial(_lesson, out),
        "Plots": partial(_plots, out),
    }


@contextmanager
def _scratch_home() -> Iterator[Path]:
    """A first start's data folder, so that the user's own is neither read nor changed."""
    own = os.environ.get("CALCMAP_HOME")
    with tempfile.TemporaryDirectory(prefix="calcmap-", ignore_cleanup_errors=True) as folder:
        os.environ["CALCMAP_HOME"] = str(Path(folder) / "home")
        try:
            yield Path(folder)
        finally:
            del os.environ["CALCMAP_HOME"]
            os.environ.update({} if own is None else {"CALCMAP_HOME": own})


def _expect(holds: object, fault: str) -> None:
    if not holds:
        raise CalcMapError(fault)


def _compare(path: Path, pixels: Array, tolerance: int = 0) -> None:
    error = np.abs(api.open_image(path).frame().pixels - pixels.astype(int)).max()
    _expect(error <= tolerance, f"pixels are off by up to {error}")


def _dicom(folder: Path, syntax: uid.UID) -> None:
    pixels, bits = (_RAMP_8, 8) if syntax == uid.JPEGBaseline8Bit else (_RAMP, 12)
    encode, tolerance = _COMPRESSED.get(syntax, (None, 0))
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.DigitalMammographyXRayImageStorageForPresentation
    dataset.set_pixel_data(pixels, "MONOCHROME2", bits)
    if syntax == uid.RLELossless:
        dataset.compress(syntax, encoding_plugin="pydicom")
    elif encode:
        dataset.PixelData = encapsulate([bytes(encode(pixels))])
    elif not syntax.is_little_endian:
        dataset.PixelData = pixels.byteswap().tobytes()
    dataset.file_meta.TransferSyntaxUID = syntax
    pydicom.dcmwrite(folder / syntax, dataset, enforce_file_format=True)
    _compare(folder / syntax, pixels, tolerance)


def _raster(folder: Path, kind: str) -> None:
    Image.fromarray(_RAMP_8).save(folder / kind, kind, quality=99)
    _compare(folder / kind, _RAMP_8, 2 if kind == "JPEG" else 0)


def _tiff(folder: Path, compression: str) -> None:
    tifffile.imwrite(folder / compression, _RAMP, compression=compression)
    _compare(folder / compression, _RAMP)


def _modules() -> None:
    for package in ("calcmap.core", "calcmap.viewer"):
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
    for name in _IMPORTED_LATE:
        pkgutil.resolve_name(name)


def _excel(folder: Path) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["image"], ["a.dcm"]):
        book.active.append(row)
    book.save(folder / "cases.xlsx")
    _expect(read_table(folder / "cases.xlsx", ["image"]).rows[0].text("image") == "a.dcm", "a cell was misread")


def _certificates() -> None:
    """Nothing is sent."""
    import ssl

    _expect(ssl.create_default_context().get_ca_certs() or ssl.get_default_verify_paths().capath, "there are none")


def _builtin() -> None:
    seed_data_folder()
    _expect(len(api.builtin_library().snapshot().index), "it is empty")


def _search() -> None:
    image, box = api.sample_case()
    _expect(api.survey(image).proposals, "no cluster was found in the sample case")
    findings = api.search(api.Query.of([(image, api.mark_region(image, box))]), api.builtin_library())
    _expect(findings.neighbours and findings.terms, "it found nothing")


def _import(folder: Path) -> None:
    workers = set(in_processes(lambda _: os.getpid(), range(2 * _LESIONS), 2 * _LESIONS))
    _expect(os.getpid() not in workers, "the work stayed in this process")
    library = api.Library.create(folder / "imported", simulated=True)
    fill_with_simulated(library, _LESIONS)
    _expect(len(library.snapshot().index) == 2 * _LESIONS, "cases are missing")


def _window(out: Path) -> None:
    application = start_qt(offscreen=True)
    from calcmap.viewer.screenshot import save_screenshot

    _expect(not application.windowIcon().pixmap(32).isNull(), "the icon cannot be drawn")
    image, box = api.sample_case()
    save_screenshot(out / "window.png", image, api.mark_region(image, box), api.builtin_library(), api.Options(), None)
    _expect_a_picture(out / "window.png")


def _lesson(out: Path) -> None:
    start_qt(offscreen=True)
    from PySide6.QtCore import Qt

    from calcmap.viewer.qt import save_png
    from calcmap.viewer.screenshot import settle
    from calcmap.viewer.teaching.presenter import Presenter

    lessons = shipped_lessons()
    _expect(lessons and all(lesson.outline.steps for lesson in lessons), "a lesson has no steps")
    presenter = Presenter(lessons[0])
    try:
        presenter.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        presenter.resize(1600, 950)
        presenter.show()
        for _ in range(3):  # each drawing asks for the pictures that it lacks
            settle(presenter.state)
            picture = presenter.grab()
        _expect(presenter.state.images.active, "its image did not open")
        save_png(picture.toImage(), out / "lesson.png")
    finally:
        presenter.close()
    _expect_a_picture(out / "lesson.png")


def _plots(out: Path) -> None:
    start_qt(offscreen=True)
    from calcmap.viewer.qt import save_png
    from calcmap.viewer.widgets.report import plot_view

    line = np.linspace(0, 1, 9)
    view = plot_view(Plot("plot", "A plot", "x", "y", (Series("square", line, line**2),)))
    save_png(view.grab().toImage(), out / "plot.png")
    _expect_a_picture(out / "plot.png")


def _expect_a_picture(path: Path) -> None:
    with Image.open(path) as picture:
        _expect(len(np.unique(np.asarray(picture.convert("L")))) > 32, f"{path.name} is blank")
