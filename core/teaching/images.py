"""The images that a lesson carries: their pixels and grey scale, without a header or burned-in labels."""

import hashlib
import zlib
from dataclasses import dataclass, replace

import numpy as np

from calcmap.core.errors import blaming
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.imaging.breast import label_free_mask
from calcmap.core.imaging.erasure import cleared, erased, text_boxes, without_text
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.greyscale import CODES, GreyScale, Voi
from calcmap.core.imaging.mammogram import Frame, Frames, Mammogram
from calcmap.core.imaging.review import Review
from calcmap.core.lexicon import Acquisition
from calcmap.core.library.library import Library
from calcmap.core.library.records import from_png, png
from calcmap.core.opencv.resampling import Interpolation, resized
from calcmap.core.teaching.steps import Step


@dataclass(frozen=True)
class _Stored:
    values: bytes
    inverted: bool
    padding: tuple[int, int] | None
    window: Voi
    spacing: Spacing | None
    side: str | None
    view: str | None
    modifiers: tuple[str, ...]
    acquisition: Acquisition | None
    for_processing: bool
    simulated: bool
    erased: tuple[Box, ...] = ()  # after it was stored, so that a step may still have marks there


def store_image(library: Library, image: Mammogram, index: int | None) -> str:
    """Keeps one frame, and gives its name. An image that may still hold a name is refused."""
    frame, grey = image.frame(index), image.frame(index).grey
    text = text_boxes(cleared(image, frame, image.bounds), frame)
    name = hashlib.sha256(f"{image.fingerprint} {index} {image.spacing} {frame.negative} {text}".encode()).hexdigest()[
        :20
    ]
    if f"image/{name}" not in library.attachments("image/"):
        pixels = without_text(frame, text).pixels
        if not image.origin and (mask := label_free_mask(frame, image.spacing)) is not None:
            darkest = pixels.flat[grey.analysis_table[pixels].argmin()]
            breast = resized(mask.view(np.uint8), pixels.shape[::-1], Interpolation.NEAREST)
            pixels = np.where(breast, pixels, darkest)
        facts = (
            image.spacing,
            image.side,
            image.view,
            image.modifiers,
            image.acquisition,
            image.for_processing,
            image.simulated,
        )
        values = zlib.compress(np.diff(grey.values, prepend=0).astype("<f8").tobytes())
        library.attach(f"pixels/{name}", png(pixels))
        library.attach(
            f"image/{name}",
            to_document("image", _Stored(values, grey.inverted, grey.padding, frame.first_window, *facts)),
        )
    return name


def erase_stored(library: Library, name: str, boxes: tuple[Box, ...]) -> None:
    stored = _stored(library, name)
    library.attach(f"pixels/{name}", png(erased(load_image(library, name).frame().pixels, boxes)))
    library.attach(f"image/{name}", to_document("image", replace(stored, erased=stored.erased + boxes)))


def without_erased(library: Library, step: Step) -> Step:
    """A step keeps marks and thumbnails of its own, which may show what has since been erased from the pixels."""
    panes = tuple(
        replace(pane, clusters=tuple(each.outside(_stored(library, pane.image).erased) for each in pane.clusters))
        for pane in step.panes
    )
    if (findings := step.findings) is None:
        return replace(step, panes=panes)
    now = {case.id: case.thumbnail for case in library.cases(n.case.id for n in findings.neighbours)}
    neighbours = (replace(n, case=replace(n.case, thumbnail=now.get(n.case.id, b""))) for n in findings.neighbours)
    return replace(step, panes=panes, findings=replace(findings, neighbours=tuple(neighbours)))


def _stored(library: Library, name: str) -> _Stored:
    return from_document("image", _Stored, library.attachment(f"image/{name}"), "The lesson")


def load_image(library: Library, name: str) -> Mammogram:
    stored = _stored(library, name)
    with blaming("The lesson", "an image is damaged"):
        values = np.frombuffer(zlib.decompressobj().decompress(stored.values, 8 * CODES), "<f8", CODES).cumsum()
        pixels = from_png(library.attachment(f"pixels/{name}") or b"").astype(np.uint16, copy=False)
        frame = Frame(pixels, GreyScale(values, stored.inverted, stored.padding, (stored.window,)))
        return Mammogram(
            "Lesson",
            pixels.shape[0],
            pixels.shape[1],
            Frames(lambda _: frame),
            stored.spacing and stored.spacing.checked(),
            stored.side,
            stored.view,
            stored.modifiers,
            acquisition=stored.acquisition,
            for_processing=stored.for_processing,
            simulated=stored.simulated,
            origin=name,
            review=Review(stored.erased) if stored.erased else None,
        )
