"""The one pipeline from pixels and marks to numbers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.detection.scene import Scene
from calcmap.core.encoder.running import encoder_file
from calcmap.core.features.calcifications import calcification_features, measure
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.encoding import encode
from calcmap.core.features.geometry import arrange, geometric_features
from calcmap.core.features.own import form_features, pixel_features, spread_features
from calcmap.core.features.texture import region_textures
from calcmap.core.imaging.patch import GRID_MM, Patch
from calcmap.core.marks.model import Cluster


@dataclass(frozen=True, eq=False)
class Description:
    features: Array  # in the order of FEATURES; then the encoding, on a machine that has the encoder
    textures: Array  # 25 regions by 120 values


def describe(patch: Patch, cluster: Cluster) -> Description:
    scene = Scene.of(patch, cluster)
    with ThreadPoolExecutor(1) as beside:
        encoding = beside.submit(encode, *scene.region(), scene.confidence) if encoder_file() else None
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
