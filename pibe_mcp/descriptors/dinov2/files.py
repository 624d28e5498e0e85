"""DINOv2's published file, and the graph that is built from it."""

from pathlib import Path

from pibe_mcp.descriptors.cache import Conversion, ModelFolder
from pibe_mcp.descriptors.sources import Source
from pibe_mcp.progress import Progress, silent

NAME = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
WEIGHTS = Source(
    NAME, REVISION, "model.safetensors", 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
)
# Where its file is in a user's folder of models. SigLIP's has the same name.
SUBFOLDER = "dinov2-small"

# Raise this whenever the graph or its ranges change.
_GRAPH_VERSION = "int8.1"
MODEL_ID = f"{NAME}@{REVISION}+{_GRAPH_VERSION}"
GRAPH = "vision.onnx"


def prepared() -> Path | None:
    return _folder().prepared()


def prepare(folder: Path | None = None, progress: Progress = silent) -> Path:
    return _folder().prepare(folder / SUBFOLDER if folder else None, progress)


def _folder() -> ModelFolder:
    return ModelFolder(f"dinov2-{REVISION[:8]}-{_GRAPH_VERSION}", {GRAPH: Conversion(WEIGHTS, _converted)})


def _converted(weights: Path) -> bytes:
    from pibe_mcp.descriptors.dinov2.network import int8_network

    return bytes(int8_network(weights).SerializeToString())
