"""The one pipeline from pixels and marks to numbers."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.detection.scene import Scene
from calcmap.core.encoder.protocol import Encoder
from calcmap.core.features.calcifications import calcification_features, measure
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.geometry import arrange, geometric_features
from calcmap.core.features.matrix import Features
from calcmap.core.features.own import form_features, pixel_features, spread_features
from calcmap.core.features.texture import region_textures
from calcmap.core.imaging.patch import GRID_MM, Patch
from calcmap.core.marks.model import Cluster


@dataclass(frozen=True, eq=False)
class Description:
    features: Features  # of one case
    textures: Array  # (25 regions, 120 values)


def describe(patch: Patch, cluster: Cluster, encoder: Encoder) -> Description:
    scene = Scene.of(patch, cluster)
    features = Features(_measured(scene)[None], encoder.encode(scene)[None], encoder)
    return Description(features, region_textures(scene.region()[0]))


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
