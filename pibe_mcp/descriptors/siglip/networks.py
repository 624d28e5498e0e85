"""SigLIP's two networks, built straight from the published weights."""

from pathlib import Path

import numpy as np
from onnx import ModelProto, TensorProto

from pibe_mcp.descriptors.graph import FUSED, LAYERS, Graph, Ranges, ints, measured_ranges, tensors_of
from pibe_mcp.descriptors.siglip import CONTEXT, SIDE

WIDTH, HEADS = 768, 12
# The mean and the deviation of each colour.
_HALF = np.full(3, 0.5, np.float32)


def graph_of(path: Path, tower: str, ranges: Ranges | None) -> Graph:
    """For the tower "vision" or "text"."""
    return Graph(tensors_of(path, f"{tower}_model."), ranges, HEADS)


def int8_network(path: Path, tower: str) -> ModelProto:
    graph = graph_of(path, tower, measured_ranges(__package__, tower))
    return graph.finish(NETWORKS[tower](graph))


def vision(graph: Graph) -> str:
    """From `pixels`, uint8 of shape (224, 224, 3), to a unit vector of shape (1, 768)."""
    kernel, bias = (graph.weights(f"embeddings.patch_embedding.{kind}") for kind in ("weight", "bias"))
    x = graph.patches(SIDE, kernel, bias + graph.weights("embeddings.position_embedding.weight"), _HALF, _HALF)
    for layer in LAYERS:
        x = graph.feed_forward(graph.attend(x, layer), layer)
    x = _pool(graph, graph.norm(x, *graph.affine("post_layernorm")))
    y = graph.dense(graph.norm(x, *graph.affine("head.layernorm")), *graph.affine("head.mlp.fc1"))
    y = graph.dense(graph.op("FastGelu", y, domain=FUSED), *graph.affine("head.mlp.fc2"))
    return graph.op("LpNormalization", graph.op("Add", x, y))


def text(graph: Graph) -> str:
    """From `tokens`, int64 of shape (1, 64), to a unit vector of shape (1, 768)."""
    tokens = graph.input("tokens", np.int64, 1, CONTEXT)
    table = graph.weights("embeddings.token_embedding.weight").astype(np.float16)
    x = graph.op("Cast", graph.op("Gather", table, tokens), to=TensorProto.FLOAT)
    x = graph.op("Add", x, graph.weights("embeddings.position_embedding.weight"))
    for layer in LAYERS:
        # Only the last token is read out. The padding before it does real work and cannot be dropped.
        x = graph.feed_forward(graph.attend(x, layer, last_only=layer == LAYERS[-1]), layer)
    x = graph.norm(graph.op("Reshape", x, ints(1, WIDTH)), *graph.affine("final_layer_norm"))
    return graph.op("LpNormalization", graph.dense(x, *graph.affine("head")))


NETWORKS = {"vision": vision, "text": text}


def _pool(graph: Graph, x: str) -> str:
    """Attention pooling. Its one query is constant, so no token needs projecting to a key or a value."""
    size = WIDTH // HEADS
    query, key, value = graph.weights("head.attention.in_proj_weight").reshape(3, HEADS, size, WIDTH)
    query_bias, _, value_bias = graph.weights("head.attention.in_proj_bias").reshape(3, HEADS, size)
    probe = (query @ graph.weights("head.probe").ravel() + query_bias) / size**0.5
    scores = graph.op("MatMul", x, np.einsum("hs,hsw->wh", probe, key))
    mixed = graph.op("MatMul", graph.op("Softmax", graph.op("Transpose", scores, perm=[0, 2, 1])), x)
    x = graph.dense(graph.op("Reshape", mixed, ints(HEADS, 1, WIDTH)), value.transpose(0, 2, 1), value_bias[:, None])
    return graph.dense(graph.op("Reshape", x, ints(1, WIDTH)), *graph.affine("head.attention.out_proj"))
