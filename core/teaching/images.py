"""The images that a lesson carries: their pixels and grey scale, without a header or burned-in labels."""

import hashlib
import zlib
from dataclasses import dataclass, replace

import numpy as np

from calcmap.core.errors import CalcMapError, blaming, passing_over_damage
from calcmap.core.files.documents import from_document, to_document
from calcmap.core.imaging.breast import label_free_mask
from calcmap.core.imaging.erasure import cleared, erased, text_boxes, without_text
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.greyscale import CODES, GreyScale, Voi
from calcmap.core.imaging.mammogram import Frame, Frames, Mammogram
from calcmap.core.imaging.review import Review
from calcmap.core.imaging.text import find_text
from calcmap.core.lexicon import Acquisition
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.records import from_png, png
from calcmap.core.opencv.resampling import Interpolation, resized
from calcmap.core.progress import Progress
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
    searched: bool = False  # for burned-in text, which the first release did not look for


def store_image(store: CaseFile, image: Mammogram, index: int | None) -> str:
    """Keeps one frame, and gives its name. An image that may still hold a name is refused."""
    frame, grey = image.frame(index), image.frame(index).grey
    text = text_boxes(cleared(image, frame, image.bounds), frame)
    about = f"{image.fingerprint} {index} {image.spacing} {frame.negative} {text}"
    name = hashlib.sha256(about.encode()).hexdigest()[:20]
    if f"image/{name}" not in store.attachments("image/"):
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
        store.attach(f"pixels/{name}", png(pixels))
        store.attach(
            f"image/{name}",
            to_document(
                "image", _Stored(values, grey.inverted, grey.padding, frame.first_window, *facts, searched=True)
            ),
        )
    return name


def erase_stored(store: CaseFile, name: str, boxes: tuple[Box, ...]) -> None:
    stored = _stored(store, name)
    changes = {f"image/{name}": to_document("image", replace(stored, erased=stored.erased + boxes, searched=True))}
    if boxes:
        changes[f"pixels/{name}"] = png(erased(load_image(store, name).frame().pixels, boxes))
    store.attach_all(changes)


def erase_text_in_old_images(store: CaseFile, progress: Progress) -> int:
    """As an upgrade does for the crops. Gives how many images had not been searched before."""
    names, searched = [name.removeprefix("image/") for name in store.attachments("image/")], 0
    for done, name in enumerate(names):
        with passing_over_damage():  # such an image can be neither shown nor exported
            if not (stored := _stored(store, name)).searched:
                progress("Looking for names in the lesson’s images", done, len(names))
                found = () if stored.simulated else find_text(load_image(store, name).frame().pixels)
                erase_stored(store, name, tuple(text.box for text in found if text.sure))
                searched += 1
    return searched


def copy_image(source: CaseFile, target: CaseFile, name: str) -> None:
    if not _stored(source, name).searched:
        raise CalcMapError("An image of the lesson is damaged or read-only, so it could not be searched for names.")
    target.attach_all({part: source.attachment(part) or b"" for part in (f"image/{name}", f"pixels/{name}")})


def without_erased(store: CaseFile, step: Step) -> Step:
    """A step keeps marks and thumbnails of its own, which may show what has since been erased from the pixels."""
    panes = tuple(
        replace(pane, clusters=tuple(each.outside(_stored(store, pane.image).erased) for each in pane.clusters))
        for pane in step.panes
    )
    if (findings := step.findings) is None:
        return replace(step, panes=panes)
    now = {case.id: case.thumbnail for case in store.cases(n.case.id for n in findings.with_further)}
    cleaned = findings.with_each(lambda n: replace(n, case=replace(n.case, thumbnail=now.get(n.case.id, b""))))
    return replace(step, panes=panes, findings=cleaned)


def _stored(store: CaseFile, name: str) -> _Stored:
    return from_document("image", _Stored, store.attachment(f"image/{name}"), "The lesson")


def load_image(store: CaseFile, name: str) -> Mammogram:
    stored = _stored(store, name)
    with blaming("The lesson", "an image is damaged"):
        values = np.frombuffer(zlib.decompressobj().decompress(stored.values, 8 * CODES), "<f8", CODES).cumsum()
        pixels = from_png(store.attachment(f"pixels/{name}") or b"").astype(np.uint16, copy=False)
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
