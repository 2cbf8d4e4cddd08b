"""CalcNet, the small network that turns a cluster's picture into numbers. packaging/train_encoder.py makes it."""

import hashlib
import json
import os
import threading
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.special import softmax

from calcmap.core.arrays import Array
from calcmap.core.detection.scene import Scene
from calcmap.core.encoder import picture
from calcmap.core.lexicon import TERMS, Axis

_loading = threading.Lock()


class CalcNet:
    """Turning or mirroring a scene does not change its encoding. One object can serve many threads."""

    title: str = "CalcNet"
    width: int = 64
    terms: tuple[str, ...] = tuple(name for name in TERMS if name != "pleomorphic")

    def __init__(self) -> None:
        self.id: str = f"calcnet-{_fingerprint()}-{picture.VERSION}"

    def encode(self, scene: Scene) -> Array:
        """(width,). Once a library's mean is taken away, cosine or Euclidean distance compares encodings."""
        shown = picture.Picture.of(scene)
        inputs = {"planes": shown.planes[None], "pixel_mm": np.array([shown.pixel_mm], np.float32)}
        return np.asarray(_session().run(None, inputs)[0][0])

    def term_scores(self, encodings: Array) -> Array:
        """From (n_cases, width) to (n_cases, n_terms): each term's probability, if all were equally common.

        The morphologies add up to 1, and so do the distributions. They rest on simulated lesions alone.
        """
        weights, biases = self._term_model
        scores = encodings @ weights + biases
        for axis in Axis:
            on_axis = [TERMS[name].axis is axis for name in self.terms]
            scores[:, on_axis] = softmax(scores[:, on_axis], axis=1)
        return np.asarray(scores)

    @cached_property
    def _term_model(self) -> tuple[Array, Array]:
        """The file's metadata holds each term's weights, followed by its bias."""
        by_term = json.loads(_session().get_modelmeta().custom_metadata_map["terms"])
        table = np.array([by_term[name] for name in self.terms]).T
        return table[:-1], table[-1]


def _weights() -> bytes:
    return (files("calcmap.resources") / "encoder.onnx").read_bytes()


@cache
def _fingerprint() -> str:
    return hashlib.sha256(_weights()).hexdigest()[:10]


def _session() -> Any:
    with _loading:
        return _loaded()


@cache
def _loaded() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or, from the import on, it reports to its makers
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # the older kind, on Windows
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers encode several clusters at once
    return onnxruntime.InferenceSession(_weights(), options, providers=["CPUExecutionProvider"])
