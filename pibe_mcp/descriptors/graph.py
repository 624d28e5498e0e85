"""Writing a transformer as an ONNX graph, in float32 or in int8.

`onnx` is slow to import, so only building imports this module.
"""

from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

Array = NDArray[Any]
Weights = Callable[[str], Array]
Ranges = Mapping[str, Array]
"""For each dense layer, the mean and the largest deviation from it of each input channel: shape (2, inputs)."""

LAYERS = [f"encoder.layers.{number}" for number in range(12)]
FUSED = "com.microsoft"
# How much of an input channel's range moves into the weights (SmoothQuant's α).
_SMOOTHING = 0.6


def tensors_of(path: Path, prefix: str = "") -> Weights:
    def read(name: str) -> Array:
        # Opened for each tensor, so that the mapped pages of 800 MB never pile up in memory.
        with safe_open(path, "numpy") as file:
            tensor: Array = file.get_tensor(prefix + name)
        return tensor

    return read


def measured_ranges(package: str, tower: str) -> Ranges:
    with (files(package) / f"{tower}_ranges.npz").open("rb") as file:
        return dict(np.load(file))


def quantize(weight: Array) -> tuple[Array, Array]:
    """Weights of shape (inputs, outputs) as int8, and a scale for each output.

    x86 without VNNI adds the products of two neighbouring inputs in 16 bits, saturating. Keeping each such pair's
    sum within 128 rules that out (255 × 128 < 2¹⁵), and costs less than the usual remedy of 7-bit weights.
    """
    reach = np.maximum(np.abs(weight).max(axis=0), np.abs(weight[::2] + weight[1::2]).max(axis=0))
    scale = np.maximum(reach / 127, 1e-12).astype(np.float32)
    return np.rint(weight / scale).astype(np.int8), scale


def ints(*values: int) -> Array:
    return np.array(values, np.int64)


class Graph:
    """A graph under construction. Values are known by name; tokens have the shape (batch, tokens, width).

    With `ranges` the encoder's dense layers are int8. Without, they are float32, and `taps` names their inputs so
    that the ranges can be measured.
    """

    def __init__(self, weights: Weights, ranges: Ranges | None, heads: int) -> None:
        self.weights = weights
        self.taps: dict[str, str] = {}
        self._ranges, self._heads = ranges, heads
        self._model = helper.make_model(
            helper.make_graph([], "tower", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=9,
        )

    def input(self, name: str, dtype: type[np.generic], *shape: int | str) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def finish(self, *outputs: str) -> ModelProto:
        self._model.graph.output.extend(helper.make_tensor_value_info(o, TensorProto.FLOAT, None) for o in outputs)
        return self._model

    def node(self, kind: str, count: int, *inputs: str | Array, **attributes: Any) -> list[str]:
        """Add an operator with `count` outputs. Arrays become constants."""
        graph = self._model.graph
        names = []
        for value in inputs:
            if isinstance(value, str):
                names.append(value)
            else:
                names.append(f"constant{len(graph.initializer)}")
                graph.initializer.append(numpy_helper.from_array(value, names[-1]))
        outputs = [f"{kind}{len(graph.node)}.{i}" for i in range(count)]
        graph.node.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        return self.node(kind, 1, *inputs, **attributes)[0]

    def affine(self, name: str) -> tuple[Array, Array]:
        """A layer's weight, inputs first, and its bias."""
        return self.weights(f"{name}.weight").T, self.weights(f"{name}.bias")

    def norm(self, x: str, gain: Array, shift: Array) -> str:
        return self.op("LayerNormalization", x, gain, shift, epsilon=1e-6)

    def dense(self, x: str, weight: Array, bias: Array) -> str:
        return self.op("Add", self.op("MatMul", x, weight), bias)

    def patches(self, side: int, kernel: Array, bias: Array, mean: Array, deviation: Array) -> str:
        """From the input `pixels`, uint8 of shape (side, side, 3), to a token for each patch.

        The convolution is one product. Each colour's `mean` and `deviation`, on a scale of 0 to 1, are folded into it.
        """
        width, patch = len(kernel), kernel.shape[-1]
        across = side // patch
        x = self.op("Reshape", self.input("pixels", np.uint8, side, side, 3), ints(across, patch, across, -1))
        x = self.op("Reshape", self.op("Transpose", x, perm=[0, 2, 1, 3]), ints(1, across**2, -1))
        kernel = kernel.transpose(2, 3, 1, 0) / deviation[:, None]
        bias = bias - (kernel * mean[:, None]).reshape(-1, width).sum(axis=0)
        return self.dense(self.op("Cast", x, to=TensorProto.FLOAT), kernel.reshape(-1, width) / 255, bias)

    def attend(self, x: str, layer: str, *, last_only: bool = False) -> str:
        """A layer's first half."""
        weights, biases = zip(*(self.affine(f"{layer}.self_attn.{part}_proj") for part in "qkv"), strict=True)
        y = self._project(x, f"{layer}.qkv", np.hstack(weights), np.hstack(biases), f"{layer}.layer_norm1")
        query, key, value = self.node("Split", 3, y, axis=-1)
        if last_only:
            x, query = (self.op("Gather", tokens, ints(-1), axis=1) for tokens in (x, query))
        y = self.op("MultiHeadAttention", query, key, value, num_heads=self._heads, domain=FUSED)
        return self.op("Add", x, self._project(y, f"{layer}.out", *self.affine(f"{layer}.self_attn.out_proj")))

    def feed_forward(self, x: str, layer: str) -> str:
        """A layer's second half."""
        y = self._project(x, f"{layer}.fc1", *self.affine(f"{layer}.mlp.fc1"), f"{layer}.layer_norm2")
        y = self.op("FastGelu", y, domain=FUSED)
        weight, bias = self.affine(f"{layer}.mlp.fc2")
        if self._ranges is None:
            return self.op("Add", x, self.dense(y, weight, bias))
        # A few tokens are hundreds of times larger than the rest here, so each token gets a scale of its own.
        peak = self.op("Max", self.op("ReduceMax", y, axes=[-1]), np.array(0.5, np.float32))
        y = self.op("Mul", y, self.op("Reciprocal", peak))
        y = self.op("DynamicQuantizeMatMul", y, *quantize(weight), domain=FUSED)
        return self.op("Add", x, self.op("Add", self.op("Mul", y, peak), bias))

    def _project(self, x: str, name: str, weight: Array, bias: Array, norm: str | None = None) -> str:
        """A dense layer, after the layer norm `norm` if there is one."""
        if self._ranges is None:
            self.taps[name] = self.norm(x, *self.affine(norm)) if norm else x
            return self.dense(self.taps[name], weight, bias)
        # Activations share one 8-bit scale, so wide channels are narrowed and their weights widened to match.
        mean, reach = self._ranges[name].astype(np.float32)
        strength = np.sqrt(np.mean(weight**2, axis=1))
        smooth = np.maximum(reach, 1e-4) ** _SMOOTHING / np.maximum(strength, 1e-6) ** (1 - _SMOOTHING)
        codes, scale = quantize(weight * smooth[:, None])
        if norm:
            gain, shift = self.affine(norm)
            x = self.norm(x, gain / smooth, (shift - mean) / smooth)
            bias = bias + mean @ weight
        else:
            x = self.op("Mul", x, 1 / smooth)
            bias = bias + mean @ weight - (mean / smooth) @ codes * scale
        return self.op("DynamicQuantizeMatMul", x, codes, scale, "", bias, domain=FUSED)
