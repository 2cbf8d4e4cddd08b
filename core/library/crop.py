"""The part of an image that a library keeps."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.breast import label_free_mask, mask_in
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.greyscale import GreyScale
from calcmap.core.imaging.mammogram import Frame, Frames, Mammogram
from calcmap.core.imaging.patch import Patch, cut_patch
from calcmap.core.imaging.pictures import lesion_window
from calcmap.core.library.labels import Labels
from calcmap.core.marks.model import Cluster

_LOCATOR_SIDE = 96


@dataclass(frozen=True, eq=False)
class Crop:
    """All that is kept of a case's image."""

    patch: Patch
    cluster: Cluster
    fingerprint: str  # of the whole image
    locator: Array | None = None  # a small 8-bit picture of the breast, with the lesion boxed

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


def crop_of(image: Mammogram, cluster: Cluster, with_locator: bool = True) -> Crop:
    patch, frame = cut_patch(image, cluster.box, cluster.frame), image.frame(cluster.frame)
    cluster = replace(cluster, terms=(), lesion="")  # a case's terms are labels, which a blinded copy leaves out
    if image.origin or (mask := label_free_mask(frame, patch.spacing)) is None:
        return Crop(patch, cluster, image.origin or image.fingerprint)
    patch = _without_labels(patch, frame, mask, cluster.box)
    return Crop(patch, cluster, image.fingerprint, _locator(frame, mask, cluster.box) if with_locator else None)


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
    picture: Array = cv2.resize(shown, size, interpolation=cv2.INTER_AREA)
    picture *= cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    picture = (picture * 0.7).astype(np.uint8)
    scale = np.array(size) / frame.pixels.shape[::-1]
    corners = (np.array([(lesion.x0, lesion.y0), (lesion.x1, lesion.y1)]) * scale + [[-1], [1]]).astype(int)
    return np.asarray(cv2.rectangle(picture, corners[0].tolist(), corners[1].tolist(), 255))
