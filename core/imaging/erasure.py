"""Which parts of an image are erased as text, how they are filled, and when a user must look first."""

from dataclasses import replace

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.breast import label_free_mask, mask_in
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.mammogram import Frame, Mammogram, once_for_each_frame
from calcmap.core.imaging.review import recall_review
from calcmap.core.imaging.text import Text, box_mask, find_text
from calcmap.core.opencv.filters import gaussian_blur
from calcmap.core.opencv.resampling import Interpolation, resized

_SURROUNDINGS = 12  # pixels
_GRAIN = 1.8  # times the median size of the detail round about; with less, more false specks appear beside a fill
_STATED = "its header says that text is burned into it"
_DOUBTFUL = "something in it may be text"


@once_for_each_frame
def _text_in(frame: Frame) -> tuple[Text, ...]:
    return find_text(frame.pixels)


def text_found(image: Mammogram, frame: Frame) -> tuple[Text, ...]:
    """A library's or a lesson's image was searched when it was stored."""
    return () if image.origin or image.simulated else _text_in(frame)


def text_boxes(image: Mammogram, frame: Frame, doubtful_too: bool = True) -> tuple[Box, ...]:
    """What is to be erased. Analysis keeps what is doubtful until the user has called it text."""
    found = text_found(image, frame)
    if image.review is None:
        return tuple(text.box for text in found if text.sure or doubtful_too)
    added = (box.within(image.bounds) for box in image.review.added)
    return *(text.box for text in found if text.box not in image.review.spared), *filter(None, added)


def _text_on_breast(image: Mammogram, frame: Frame) -> list[Text]:
    """All outside the breast is blacked out in any case."""
    found = text_found(image, frame)
    mask = label_free_mask(frame, image.spacing) if found else None
    return [text for text in found if mask is None or mask_in(text.box, mask, frame).any()]


def reason_to_review(image: Mammogram, frame: Frame) -> str:
    """Why a user who is at hand must see the image before any of it leaves, as a clause; or else empty."""
    if image.review is not None:
        return ""
    if found := _text_on_breast(image, frame):
        return "text was found in it" if all(text.sure for text in found) else _DOUBTFUL
    return _STATED if image.states_text else "it is a screenshot or a converted copy" if image.is_capture else ""


def cleared(image: Mammogram, frame: Frame, kept: Box) -> Mammogram:
    """The image, if that part may leave with no user to look at it; with her review, if she has made one."""
    if image.review is not None or image.origin:
        return image
    if review := recall_review(image.fingerprint):
        return replace(image, review=review)
    if doubtful := [text.box for text in _text_on_breast(image, frame) if not text.sure and text.box.within(kept)]:
        reason = f"{_DOUBTFUL}, at {doubtful[0]}"
    elif image.states_text and not any(text.sure for text in text_found(image, frame)):
        reason = f"{_STATED}, but none was found"
    else:
        return image
    raise CalcMapError(
        f"{image.name}: {reason}; open it in the window, choose Image > Check for names, and then try again"
    )


def without_text(frame: Frame, boxes: tuple[Box, ...]) -> Frame:
    return _without_text(frame, boxes) if boxes else frame


@once_for_each_frame
def _without_text(frame: Frame, boxes: tuple[Box, ...]) -> Frame:
    return replace(frame, pixels=erased(frame.pixels, boxes))


def erased(pixels: Array, boxes: tuple[Box, ...]) -> Array:
    """Each box filled from its surroundings alone, so that nothing of its content can be recovered.

    A black or a smooth patch would have edges and no noise, and the specks beside it would then pass for calcium.
    """
    result, bounds = pixels.copy(), Box.whole(pixels.shape)
    for box in boxes:
        if (area := box.padded(_SURROUNDINGS).within(bounds)) is None:
            continue
        known, own = ~box_mask(boxes, area), box_mask([box], area)
        result[area.slices][own] = _filled(pixels[area.slices], known)[own] if known.any() else 0
    return result


def _filled(pixels: Array, known: Array) -> Array:
    values = _spread(pixels.astype(np.float32), known)
    noise = np.random.default_rng(0).standard_normal(values.shape, np.float32)
    grain = np.zeros_like(values)
    for sigma in (0.7, 1.6):  # as strong as that of the surroundings, at both sizes at which specks are sought
        theirs, ours = _detail(values, sigma), _detail(noise, sigma)
        grain += np.clip(ours / max(ours.std(), 1e-6), -2, 2) * _GRAIN * np.median(np.abs(theirs[known]))
    return np.asarray(np.clip(np.rint(values + grain), pixels[known].min(), pixels[known].max()))


def _detail(values: Array, sigma: float) -> Array:
    return np.asarray(gaussian_blur(values, sigma) - gaussian_blur(values, 2.3 * sigma))


def _spread(values: Array, known: Array) -> Array:
    """The known values, and between them their averages over ever wider areas."""
    if known.all():
        return values
    rows, columns = values.shape
    half = (columns + 1) // 2, (rows + 1) // 2
    sums, weights = (resized(each, half, Interpolation.AREA) for each in (values * known, known.astype(np.float32)))
    coarse = _spread(sums / np.maximum(weights, 1e-6), weights > 1e-6)
    return np.where(known, values, resized(coarse, (columns, rows), Interpolation.LINEAR))
