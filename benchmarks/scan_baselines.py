"""What a semantic scan is compared with. Each method returns the wall seconds that it spent on the pictures.

Building or loading a model is not timed, nor is one call to warm it up.
"""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from joblib import cpu_count
from PIL import Image, ImageOps

from pibe_mcp.descriptors.graph import LAYERS, Graph, ints
from pibe_mcp.descriptors.runtime import open_session
from pibe_mcp.descriptors.siglip.files import NAME, REVISION
from pibe_mcp.descriptors.siglip.networks import HEADS, WIDTH

SIDE, PATCH, BATCH = 256, 32, 8

TRANSFORMERS = """
import json, sys, time
from concurrent.futures import ThreadPoolExecutor
import torch
from PIL import Image
from transformers import AutoProcessor, SiglipVisionModel

name, revision, cores, size, paths = json.load(sys.stdin)
torch.set_num_threads(cores)
model = SiglipVisionModel.from_pretrained(name, revision=revision)
processor = AutoProcessor.from_pretrained(name, revision=revision)

def read(path):
    with Image.open(path) as image:
        return processor(images=image.convert("RGB"), return_tensors="pt").pixel_values

with torch.inference_mode(), ThreadPoolExecutor(cores) as pool:
    model(read(paths[0]))
    start = time.perf_counter()
    for first in range(0, len(paths), size):
        model(torch.cat(list(pool.map(read, paths[first : first + size]))))
    print(time.perf_counter() - start)
"""


def clip_shaped_graph():
    """CLIP ViT-B/32 at 256 px with random weights, in float32, with the same fused operators as PIBE's graph."""
    random = np.random.default_rng(0)

    def noise(*shape):
        return 0.02 * random.standard_normal(shape, np.float32)

    def weights(name):
        outputs, inputs = (4 * WIDTH if layer in name else WIDTH for layer in ("fc1", "fc2"))
        if name.endswith("bias"):
            return noise(outputs)
        return 1 + noise(WIDTH) if "norm" in name else noise(outputs, inputs)

    graph = Graph(weights, None, HEADS)
    x = graph.input("pixels", np.float32, "batch", 3, SIDE, SIDE)
    x = graph.op("Conv", x, noise(WIDTH, 3, PATCH, PATCH), strides=[PATCH, PATCH])
    x = graph.op("Transpose", graph.op("Reshape", x, ints(0, WIDTH, -1)), perm=[0, 2, 1])
    # One more token in front; its position's embedding stands in for the class token.
    x = graph.op("Add", graph.op("Pad", x, ints(0, 1, 0, 0, 0, 0)), noise((SIDE // PATCH) ** 2 + 1, WIDTH))
    x = graph.norm(x, *graph.affine("pre_norm"))
    for layer in LAYERS:
        x = graph.feed_forward(graph.attend(x, layer), layer)
    x = graph.norm(graph.op("Gather", x, ints(0), axis=1), *graph.affine("post_norm"))
    return graph.finish(graph.op("MatMul", x, noise(WIDTH, 512)))


def rclip_method(paths):
    """Pillow's full decode, then the graph above. Each core decodes and embeds batches of its own."""
    session = open_session(clip_shaped_graph().SerializeToString(), 1)

    def read(path):
        with Image.open(path) as image:
            square = ImageOps.fit(image.convert("RGB"), (SIDE, SIDE), Image.Resampling.BICUBIC)
        return np.asarray(square, np.float32).transpose(2, 0, 1) / 127.5 - 1

    def embed(batch):
        return session.run(None, {"pixels": np.stack([read(path) for path in batch])})

    embed(paths[:1])
    cores = cpu_count()
    # A multiple of the core count, so that no core idles at the end.
    batches = min(len(paths), cores * -(-len(paths) // (cores * BATCH)))
    start = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(embed, (paths[first::batches] for first in range(batches))))
    return time.perf_counter() - start


def transformers_method(paths, python):
    """The same SigLIP through transformers, in the interpreter `python`, which must have it and torch."""
    job = json.dumps([NAME, REVISION, cpu_count(), BATCH, [str(path) for path in paths]])
    done = subprocess.run([python, "-c", TRANSFORMERS], input=job, stdout=subprocess.PIPE, text=True, check=True)
    return float(done.stdout)
