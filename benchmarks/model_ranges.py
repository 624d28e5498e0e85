"""Measure the activation ranges that the int8 towers are balanced with, and write them into the package.

    python -m benchmarks.model_ranges

The inputs are generated pictures and a few captions, so the model is fitted to no collection of photos.
"""

from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.model_data import published
from pibe_mcp.descriptors import dinov2, siglip
from pibe_mcp.descriptors.dinov2 import network
from pibe_mcp.descriptors.dinov2.files import WEIGHTS as SMALL_WEIGHTS
from pibe_mcp.descriptors.runtime import open_session, pixels
from pibe_mcp.descriptors.siglip.files import PIECES, WEIGHTS
from pibe_mcp.descriptors.siglip.networks import NETWORKS, graph_of
from pibe_mcp.descriptors.siglip.towers import Tokenizer

CAPTIONS = [
    "a photo of a cat",
    "harbour",
    "old man reading a newspaper on a park bench",
    "invoice 2019",
    "pizza with olives",
    "northern lights over a frozen lake in finland",
    "graduation",
    "blue car",
]


def overlapping_shapes(seed):
    """Shapes of every size hiding each other, which gives edges and scales like those of a photograph."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(0, 256, (3, 3, 3), np.uint8)).resize((448, 448), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for _ in range(2 * 4 ** (1 + seed % 4)):
        x, y = random.integers(0, 448, 2)
        width, height = np.minimum(8 / random.random(2), 150)
        grey = random.integers(0, 256)
        shape = draw.ellipse if random.random() < 0.6 else draw.rectangle
        colour = tuple(int(value) for value in np.clip(grey + random.normal(0, 45, 3), 0, 255))
        shape([x - width, y - height, x + width, y + height], fill=colour)
    if seed % 2:
        draw.text((30, 180), f"Summer {seed}", font_size=60)
    return image


def measure(package, tower, graph, build, feeds):
    build(graph)
    session = open_session(graph.finish(*graph.taps.values()).SerializeToString(), 1)
    runs = [session.run(None, feed) for feed in feeds]
    ranges = {}
    for name, outputs in zip(graph.taps, zip(*runs, strict=True), strict=True):
        tokens = np.vstack([output[0] for output in outputs])
        mean = tokens.mean(axis=0)
        ranges[name] = np.stack([mean, np.abs(tokens - mean).max(axis=0)]).astype(np.float16)
    np.savez_compressed(files(package) / f"{tower}_ranges.npz", **ranges)


def pictures(side):
    return [{"pixels": pixels(overlapping_shapes(seed), side)} for seed in range(8)]


if __name__ == "__main__":
    tokenizer = Tokenizer(published(PIECES))
    captions = [{"tokens": tokenizer.tokens(caption)} for caption in CAPTIONS]
    for tower, feeds in (("vision", pictures(siglip.SIDE)), ("text", captions)):
        measure(siglip, tower, graph_of(published(WEIGHTS), tower, None), NETWORKS[tower], feeds)
    measure(dinov2, "vision", network.graph_of(published(SMALL_WEIGHTS), None), network.vision, pictures(dinov2.SIDE))
