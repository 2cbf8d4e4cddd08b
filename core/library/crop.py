"""The part of an image that a library keeps."""

from dataclasses import dataclass, replace

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.breast import label_free_mask, mask_in
from calcmap.core.imaging.erasure import cleared, erased, text_boxes, without_text
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.greyscale import GreyScale
from calcmap.core.imaging.mammogram import Frame, Frames, Mammogram
from calcmap.core.imaging.patch import MARGIN_MM, Patch, cut_patch
from calcmap.core.imaging.pictures import lesion_window
from calcmap.core.imaging.text import find_text
from calcmap.core.library.labels import Labels
from calcmap.core.marks.model import Cluster
from calcmap.core.opencv.resampling import Interpolation, resized

_LOCATOR_SIDE = 96


@dataclass(frozen=True, eq=False)
class Crop:
    """All that is kept of a case's image."""

    patch: Patch
    cluster: Cluster
    fingerprint: str  # of the whole image
    locator: Array | None = None  # (rows, columns): a small 8-bit picture of the breast, with the lesion boxed

    def without(self, boxes: tuple[Box, ...]) -> "Crop":
        """With these boxes erased, and the marks in them. They are counted from the crop's own corner."""
        if not boxes:
            return self
        patch = self.patch
        cluster = self.cluster.outside(tuple(box.shifted(patch.box.x0, patch.box.y0) for box in boxes))
        # The locator shows the same place, and cannot be cleaned without the whole image.
        return Crop(replace(patch, levels=erased(patch.levels, boxes)), cluster, self.fingerprint)

    def without_text(self) -> "Crop":
        """For one that was stored before text was looked for. It is this very crop where there is none."""
        return self.without(tuple(text.box for text in find_text(self.patch.levels) if text.sure))

    def as_image(self, name: str, labels: Labels | None = None, simulated: bool = False) -> tuple[Mammogram, Cluster]:
        """The crop as an image of its own, to view and to search with."""
        patch, labels = self.patch, labels or Labels()
        frame = Frame(patch.levels, GreyScale.linear(presets=(lesion_window(patch, self.cluster.box),)))
        image = Mammogram(
            name,
            patch.box.height,
            patch.box.width,
            Frames(lambda _: frame),
            patch.spacing,
            side=labels.side or None,
            view=labels.view or None,
            acquisition=labels.acquisition,
            simulated=simulated,
            origin=self.fingerprint,
        )
        return image, replace(self.cluster.moved(shift=(-patch.box.x0, -patch.box.y0)), frame=0)


def crop_of(image: Mammogram, cluster: Cluster) -> Crop:
    """To be stored. An image that may still hold a name is refused."""
    frame = image.frame(cluster.frame)
    image = cleared(image, frame, cluster.box.grown(MARGIN_MM, image.known_spacing()))
    crop = crop_on_screen(image, cluster)
    if image.origin or (mask := label_free_mask(frame, image.spacing)) is None:
        return crop
    return replace(crop, locator=_locator(without_text(frame, text_boxes(image, frame)), mask, cluster.box))


def crop_on_screen(image: Mammogram, cluster: Cluster) -> Crop:
    """Without labels or anything that may be text, and with no locator."""
    patch, frame = cut_patch(image, cluster.box, cluster.frame), image.frame(cluster.frame)
    if not image.origin and (mask := label_free_mask(frame, patch.spacing)) is not None:
        patch = _without_labels(patch, frame, mask, cluster.box)
    sure = text_boxes(image, frame, doubtful_too=False)
    cluster = replace(cluster, terms=(), lesion="")  # a case's terms are labels, which a blinded copy leaves out
    crop = Crop(patch, cluster.outside(sure), image.origin or image.fingerprint)
    doubtful = (box for box in text_boxes(image, frame) if box not in sure and box.within(patch.box))
    return crop.without(tuple(box.shifted(-patch.box.x0, -patch.box.y0) for box in doubtful))


def _without_labels(patch: Patch, frame: Frame, mask: Array, lesion: Box) -> Patch:
    """Blacks out what lies outside a `label_free_mask`. A lesion's own box is spared."""
    kept = mask_in(patch.box, mask, frame)
    spared = lesion.within(patch.box)
    if spared and spared.width * spared.height < frame.pixels.size / 2:
        kept[spared.shifted(-patch.box.x0, -patch.box.y0).slices] = True
    return patch if kept.all() else replace(patch, levels=np.where(kept, patch.levels, 0).astype(np.uint16))


def _locator(frame: Frame, mask: Array, lesion: Box) -> Array:
    """A small picture of what lies inside a `label_free_mask`, with the lesion boxed."""
    shrink = _LOCATOR_SIDE / max(mask.shape)
    size = max(1, round(mask.shape[1] * shrink)), max(1, round(mask.shape[0] * shrink))
    step = max(1, max(frame.pixels.shape) // (3 * _LOCATOR_SIDE))
    shown = frame.grey.display_table(frame.first_window)[frame.pixels[::step, ::step]]
    picture = resized(shown, size, Interpolation.AREA)
    picture *= resized(mask.view(np.uint8), size, Interpolation.NEAREST)
    picture = (picture * 0.7).astype(np.uint8)
    scale = np.array(size) / frame.pixels.shape[::-1]
    corners = (np.array([(lesion.x0, lesion.y0), (lesion.x1, lesion.y1)]) * scale + [[-1], [1]]).astype(int)
    (x0, y0), (x1, y1) = np.clip(corners, 0, np.array(size) - 1)
    picture[[y0, y1], x0 : x1 + 1] = picture[y0 : y1 + 1, [x0, x1]] = 255
    return picture
