"""DINOv2's small model: which pictures show alike things, for a tenth of SigLIP's work."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pibe_mcp.analysers.analyser import QuickModel, Subject
from pibe_mcp.analysers.registry import register
from pibe_mcp.arrays import Vectors
from pibe_mcp.descriptors.cache import checked
from pibe_mcp.descriptors.dinov2 import SIDE, files
from pibe_mcp.descriptors.projection import quantize
from pibe_mcp.descriptors.runtime import open_session, pixels
from pibe_mcp.progress import Progress


class Dinov2(QuickModel):
    name, _, version = files.MODEL_ID.partition("+")
    width = 768

    def analyse(self, subject: Subject) -> Vectors:
        (halves,) = _session().run(None, {"pixels": pixels(subject.small, SIDE)})
        return np.asarray(quantize(halves.reshape(1, self.width))[0])

    def is_ready(self) -> bool:
        return files.prepared() is not None

    def prepare(self, folder: Path | None, progress: Progress) -> None:
        files.prepare(folder, progress)


@cache
def _session() -> Any:
    # A worker on another machine may have to build the model first.
    return open_session(checked((files.prepared() or files.prepare()) / files.GRAPH), threads=1)


DINOV2 = Dinov2()
register(DINOV2)
