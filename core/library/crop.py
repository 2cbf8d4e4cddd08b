"""The part of an image that a library keeps."""

from dataclasses import dataclass, replace

from calcmap.core.arrays import Array
from calcmap.core.imaging.breast import label_free_mask, locator, without_labels
from calcmap.core.imaging.greyscale import GreyScale
from calcmap.core.imaging.mammogram import Frame, Frames, Mammogram
from calcmap.core.imaging.patch import Patch, cut_patch
from calcmap.core.imaging.pictures import lesion_window
from calcmap.core.library.labels import Labels
from calcmap.core.marks.model import Cluster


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
    patch = without_labels(patch, frame, mask, cluster.box)
    return Crop(patch, cluster, image.fingerprint, locator(frame, mask, cluster.box) if with_locator else None)
