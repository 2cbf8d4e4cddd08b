"""DINOv2-small (Oquab et al. 2023), from its published weights to an ONNX graph with 8-bit products.

Input `picture`: 1 × 1 × height × width greys from 0 to 1, each side a multiple of PATCH.
Output `whole`: the last block's class token. Output `parts`: a middle block's token for each patch, row by row.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from calcmap.core.arrays import Array
from calcmap.core.encoder.running import PATCH

_WIDTH, _HEADS, _BLOCKS, _MIDDLE_BLOCK, _TRAINED_SIDE = 384, 6, 12, 8, 37
_COLOUR_MEAN, _COLOUR_SD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
# Not 127: processors without VNNI add two products in 16 bits, which would overflow.
_LARGEST_WEIGHT = 63


def network_from(weights: Mapping[str, Array]) -> bytes:
    graph = _Graph(weights)
    tokens = graph.embedded("picture")
    for number in range(_BLOCKS):
        tokens = graph.block(tokens, f"encoder.layer.{number}")
        if number + 1 == _MIDDLE_BLOCK:
            graph.output("parts", tokens, 1, 2**31)
    graph.output("whole", tokens, 0, 1)
    return graph.serialised()


class _Graph:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embedded(self, picture: str) -> str:
        # The picture is grey, so the three colours' filters and their scaling fold into one.
        filters, bias = self._layer("embeddings.patch_embeddings.projection")
        filters = filters / _COLOUR_SD[:, None, None]
        bias = bias - filters.sum(axis=(2, 3)) @ _COLOUR_MEAN
        patches = self._node("Conv", picture, filters.sum(axis=1, keepdims=True), bias, strides=[PATCH, PATCH])
        positions = self._weights["embeddings.position_embeddings"]
        trained = positions[0, 1:].T.reshape(1, _WIDTH, _TRAINED_SIDE, _TRAINED_SIDE)
        places = self._node("Resize", trained, "", "", self._node("Shape", patches), mode="cubic")
        flat = self._node("Reshape", self._node("Add", patches, places), np.array([1, _WIDTH, -1]))
        first = self._weights["embeddings.cls_token"] + positions[:, :1]
        return self._node("Concat", first, self._node("Transpose", flat, perm=[0, 2, 1]), axis=1)

    def block(self, tokens: str, name: str) -> str:
        normal = self._normalised(tokens, f"{name}.norm1")
        asked = [self._linear(normal, f"{name}.attention.attention.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *asked, domain=_RUNTIME, num_heads=_HEADS)
        change = self._linear(attended, f"{name}.attention.output.dense", f"{name}.layer_scale1.lambda1")
        tokens = self._node("Add", tokens, change)
        wide = self._linear(self._normalised(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        bent = self._node("Gelu", wide, domain=_RUNTIME)
        return self._node("Add", tokens, self._linear(bent, f"{name}.mlp.fc2", f"{name}.layer_scale2.lambda1"))

    def output(self, name: str, tokens: str, start: int, end: int) -> None:
        chosen = self._node("Slice", self._normalised(tokens, "layernorm"), *np.array([[start], [end], [1]]))
        self._nodes.append(helper.make_node("Identity", [chosen], [name]))

    def serialised(self) -> bytes:
        picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 1, "height", "width"])
        whole, parts = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("whole", "parts"))
        graph = helper.make_graph(self._nodes, "dinov2-small", [picture], [whole, parts], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def _normalised(self, tokens: str, name: str) -> str:
        return self._node("LayerNormalization", tokens, *self._layer(name), epsilon=1e-6)

    def _linear(self, tokens: str, name: str, gain: str = "") -> str:
        matrix, bias = self._layer(name)
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        rounded, gains = np.rint(matrix.T / steps).astype(np.int8), self._weights[gain] if gain else 1
        return self._node("DynamicQuantizeMatMul", tokens, rounded, steps * gains, "", bias * gains, domain=_RUNTIME)

    def _layer(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Adds it, and gives the name of its result."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, names, [f"result{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def _constant(self, values: Array) -> str:
        values = values.astype(np.float32) if values.dtype.kind == "f" else values
        self._constants.append(numpy_helper.from_array(values, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)
