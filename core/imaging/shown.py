"""A frame made ready for the screen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.breast import label_free_mask, skin_lines
from calcmap.core.imaging.erasure import text_boxes
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.greyscale import Voi
from calcmap.core.imaging.hanging import Turn, turn_for
from calcmap.core.imaging.mammogram import Frame, Mammogram
from calcmap.core.imaging.pyramid import Pyramid
from calcmap.core.opencv.morphology import Vertices, contours

_SHORTEST_ROUGH_SIDE = 450


@dataclass(frozen=True, eq=False)
class Cover:
    """What hides a frame's patient details."""

    breasts: list[Array] | None  # polygons, each (n_points, 2), outside which all is hidden; None for a crop
    text: tuple[Box, ...]


@dataclass(frozen=True, eq=False)
class Shown:
    index: int
    frame: Frame
    pyramid: Pyramid
    turn: Turn
    first_window: Voi

    @property
    def rough(self) -> bool:
        """A stand-in, until the whole frame is decoded."""
        return self.pyramid.step > 1

    @classmethod
    def first(cls, image: Mammogram) -> Self:
        """As quickly as can be, and so perhaps rough."""
        step = next((step for step in (4, 2) if min(image.rows, image.columns) >= step * _SHORTEST_ROUGH_SIDE), None)
        rough = image.read_rough(step) if step else None
        return cls._of(image, image.in_its_polarity(rough), 0, None, step) if rough and step else cls.of(image)

    @classmethod
    def of(cls, image: Mammogram, index: int | None = None, turn: Turn | None = None) -> Self:
        return cls._of(image, image.frame(index), image.frames.middle if index is None else index, turn, 1)

    @classmethod
    def _of(cls, image: Mammogram, frame: Frame, index: int, turn: Turn | None, step: int) -> Self:
        pyramid = Pyramid.of(frame.pixels, step=step)
        return cls(index, frame, pyramid, turn or turn_for(image, frame), frame.first_window)

    def tissue(self, image: Mammogram) -> list[Array] | None:
        """Polygons, each (n_points, 2), outside which there is only air. None where there is no air."""
        return [] if self.rough else None if image.origin else skin_lines(self.frame, image.spacing)

    def cover(self, image: Mammogram) -> Cover:
        """It follows the image's spacing and review, which may change. The first call is slow."""
        if self.rough:  # small letters cannot be found in it
            return Cover([], ())
        text = text_boxes(image, self.frame)
        if image.origin or (mask := label_free_mask(self.frame, image.spacing)) is None:
            return Cover(None, text)
        scale = np.array([image.columns, image.rows]) / np.maximum(np.array(mask.shape[::-1]) - 1, 1)
        return Cover([contour * scale - 0.5 for contour in contours(mask, Vertices.DOMINANT)], text)
