"""The one pipeline from pixels and marks to numbers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.detection.regions import outline_points, region_mask
from calcmap.core.encoder.running import encoder_file
from calcmap.core.features.calcifications import calcification_features, measure
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.encoding import encode
from calcmap.core.features.geometry import arrange, geometric_features
from calcmap.core.features.own import form_features, pixel_features, spread_features
from calcmap.core.features.texture import region_textures
from calcmap.core.imaging.patch import GRID_MM, Patch
from calcmap.core.marks.model import Calcification, Cluster


@dataclass(frozen=True, eq=False)
class Description:
    features: Array  # in the order of FEATURES; then the encoding, on a machine that has the encoder
    textures: Array  # 25 regions by 120 values


@dataclass(frozen=True, eq=False)
class Scene:
    """A cluster on the millimetre grid."""

    values: Array
    inside: Array  # the mask of its region
    centres: Array
    outlines: list[Array]
    confidence: Array

    @classmethod
    def of(cls, patch: Patch, cluster: Cluster) -> Self:
        grid = patch.grid()
        # With nothing marked, the likeliest speck stands in, so that every case has finite features.
        marked = cluster.calcifications or outline_points(patch, np.array([cluster.box.centre]), snap_mm=3)
        confidence = np.array([_confidence(c) if cluster.calcifications else 0.05 for c in marked])
        centres = grid.from_image(np.array([(c.x, c.y) for c in marked]))
        inside = region_mask(grid, cluster.region)
        x, y = np.clip(np.rint(centres), 0, np.array(inside.shape[::-1]) - 1).astype(int).T
        inside[y, x] = True
        return cls(grid.values, inside, centres, [grid.from_image(np.array(c.outline)) for c in marked], confidence)

    def region(self) -> tuple[Array, list[Array]]:
        """The samples of the box round the region, and the outlines as counted from its corner."""
        left, top, width, height = cv2.boundingRect(self.inside.view(np.uint8))
        return self.values[top : top + height, left : left + width], [each - (left, top) for each in self.outlines]

    def encoding(self) -> Array:
        return encode(*self.region(), self.confidence)


def describe(patch: Patch, cluster: Cluster) -> Description:
    scene = Scene.of(patch, cluster)
    with ThreadPoolExecutor(1) as beside:
        encoding = beside.submit(scene.encoding) if encoder_file() else None
        features, textures = _measured(scene), region_textures(scene.region()[0])
        return Description(np.concatenate([features, encoding.result()]) if encoding else features, textures)


def _measured(scene: Scene) -> Array:
    bands, centres_mm = Bands(scene.values), scene.centres * GRID_MM
    each = measure(bands, scene.outlines)
    named = (
        geometric_features(arrange(centres_mm, [outline * GRID_MM for outline in scene.outlines]))
        | calcification_features(each)
        | form_features(each, scene.confidence)
        | spread_features(centres_mm, each, scene.confidence)
        | pixel_features(bands, scene.inside)
    )
    return np.array([named[feature.name] for feature in FEATURES], np.float32)


def _confidence(calcification: Calcification) -> float:
    return 1.0 if calcification.by_hand else float(np.clip((calcification.score + 0.3) / 4, 0.05, 1))
