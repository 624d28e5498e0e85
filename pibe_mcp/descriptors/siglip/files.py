"""SigLIP's published files, and what is built from them."""

from functools import partial
from pathlib import Path

from pibe_mcp.descriptors.cache import Conversion, ModelFolder
from pibe_mcp.descriptors.sources import Source
from pibe_mcp.progress import Progress, silent

NAME = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
WEIGHTS = Source(
    NAME, REVISION, "model.safetensors", 812_672_320, "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
)
PIECES = Source(
    NAME, REVISION, "spiece.model", 798_330, "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"
)

# Raise this whenever the graphs or their ranges change: each picture is then embedded again, in the background.
_GRAPH_VERSION = "int8.1"
MODEL_ID = f"{NAME}@{REVISION}+{_GRAPH_VERSION}"
GRAPHS = {"vision": "vision.onnx", "text": "text.onnx"}


def prepared() -> Path | None:
    return _folder().prepared()


def prepare(folder: Path | None = None, progress: Progress = silent) -> Path:
    return _folder().prepare(folder, progress)


def _folder() -> ModelFolder:
    towers = {name: Conversion(WEIGHTS, partial(_converted, tower)) for tower, name in GRAPHS.items()}
    pieces = {PIECES.name: Conversion(PIECES, Path.read_bytes)}
    return ModelFolder(f"siglip-{REVISION[:8]}-{_GRAPH_VERSION}", pieces | towers)


def _converted(tower: str, weights: Path) -> bytes:
    from pibe_mcp.descriptors.siglip.networks import int8_network

    return bytes(int8_network(weights, tower).SerializeToString())
