"""Running a graph on ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def open_session(model: Path | bytes, threads: int) -> Any:
    # Read when the library loads. Without it ONNX Runtime stores a device id and uploads usage events.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    # Builds that report through Windows' own tracing ignore the variable.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning threads double the cost of a search when a scan keeps the cores busy.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def pixels(image: Image.Image, side: int) -> NDArray[np.uint8]:
    """The whole picture, squashed to a square: shape (side, side, 3)."""
    return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC))
