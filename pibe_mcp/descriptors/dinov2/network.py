"""DINOv2's network, built straight from the published weights."""

from pathlib import Path

import numpy as np
from onnx import ModelProto
from PIL import Image

from pibe_mcp.descriptors.dinov2 import SIDE
from pibe_mcp.descriptors.graph import LAYERS, Array, Graph, Ranges, Weights, ints, measured_ranges, tensors_of

_HEADS, _PATCH = 6, 14
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
# By the name that `Graph` asks for: the published name of a part of a layer, and the scale that follows that part.
_PARTS = {
    "layer_norm1": ("norm1", None),
    "self_attn.q_proj": ("attention.attention.query", None),
    "self_attn.k_proj": ("attention.attention.key", None),
    "self_attn.v_proj": ("attention.attention.value", None),
    "self_attn.out_proj": ("attention.output.dense", "layer_scale1"),
    "layer_norm2": ("norm2", None),
    "mlp.fc1": ("mlp.fc1", None),
    "mlp.fc2": ("mlp.fc2", "layer_scale2"),
}


def published_weights(path: Path) -> Weights:
    """Each layer's two scales are folded into the products before them, which leaves a layer like SigLIP's."""
    tensor = tensors_of(path)

    def read(name: str) -> Array:
        if not name.startswith("encoder."):
            return tensor(name)
        _, _, number, *part, kind = name.split(".")
        published, scale = _PARTS[".".join(part)]
        values = tensor(f"encoder.layer.{number}.{published}.{kind}")
        if scale:
            values = (values.T * tensor(f"encoder.layer.{number}.{scale}.lambda1")).T
        return values

    return read


def graph_of(path: Path, ranges: Ranges | None) -> Graph:
    return Graph(published_weights(path), ranges, _HEADS)


def int8_network(path: Path) -> ModelProto:
    graph = graph_of(path, measured_ranges(__package__, "vision"))
    return graph.finish(vision(graph))


def vision(graph: Graph) -> str:
    """From `pixels`, uint8 of shape (98, 98, 3), to the class token and the mean patch: unit rows, shape (2, 384)."""
    first, places = np.split(graph.weights("embeddings.position_embeddings")[0], [1])
    kernel, bias = (graph.weights(f"embeddings.patch_embeddings.projection.{kind}") for kind in ("weight", "bias"))
    x = graph.patches(SIDE, kernel, bias + _resized(places), _MEAN, _DEVIATION)
    x = graph.op("Concat", graph.weights("embeddings.cls_token") + first, x, axis=1)
    for layer in LAYERS:
        x = graph.feed_forward(graph.attend(x, layer), layer)
    x = graph.norm(graph.op("Squeeze", x, ints(0)), *graph.affine("layernorm"))
    class_token, patches = graph.node("Split", 2, x, ints(1, (SIDE // _PATCH) ** 2), axis=0)
    return graph.op(
        "LpNormalization", graph.op("Concat", class_token, graph.op("ReduceMean", patches, axes=[0]), axis=0)
    )


def _resized(places: Array) -> Array:
    """The positions' embeddings, which were learnt for 37 × 37 patches, read at the centres of ours."""
    learnt, across = round(len(places) ** 0.5), SIDE // _PATCH
    planes = [Image.fromarray(plane) for plane in np.ascontiguousarray(places.T).reshape(-1, learnt, learnt)]
    # Unlike `resize`, a transform does not average over what it skips, and nor did the model's training.
    whole, bicubic = (0, 0, learnt, learnt), Image.Resampling.BICUBIC
    resized = [plane.transform((across, across), Image.Transform.EXTENT, whole, bicubic) for plane in planes]
    return np.array(resized).reshape(len(planes), -1).T
