"""SigLIP: what a picture shows, in one space with text."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pibe_mcp.analysers.analyser import Subject
from pibe_mcp.analysers.dinov2 import DINOV2
from pibe_mcp.analysers.registry import register
from pibe_mcp.analysers.semantic import SemanticModel
from pibe_mcp.arrays import Floats, Vectors
from pibe_mcp.descriptors.projection import quantize
from pibe_mcp.descriptors.siglip import files
from pibe_mcp.errors import PibeError
from pibe_mcp.progress import Progress

if TYPE_CHECKING:
    from pibe_mcp.descriptors.siglip.towers import ImageTower


class Siglip(SemanticModel):
    name, _, version = files.MODEL_ID.partition("+")
    width = 768
    # As the model learnt them.
    scale, bias = 117.3, -12.93
    caption = "a photo of {}"
    quick = DINOV2

    def analyse(self, subject: Subject) -> Vectors:
        return np.asarray(quantize(_image_tower().embed([subject.image]))[0])

    def is_ready(self) -> bool:
        return files.prepared() is not None

    def prepare(self, folder: Path | None, progress: Progress) -> None:
        files.prepare(folder, progress)

    def text_encoder(self) -> Callable[[str], Floats]:
        from pibe_mcp.descriptors.siglip.towers import TextTower

        if (folder := files.prepared()) is None:
            raise PibeError(
                "The model is not on this machine.", "Call `scan` to fetch it, or search with `like`.", "no_model"
            )
        return TextTower(folder).embed

    def average_text(self) -> Floats:
        from pibe_mcp.descriptors.siglip.vocabulary import vocabulary

        return np.asarray(vocabulary().vectors.mean(axis=0))

    def kinds_of(self, text: str) -> Sequence[Floats]:
        from pibe_mcp.descriptors.siglip.vocabulary import vocabulary

        return list(vocabulary().under(text))

    def name_groups(self, groups: Sequence[Floats]) -> Sequence[str | None]:
        from pibe_mcp.descriptors.siglip.names import suggest

        return suggest([group.astype(np.float32, copy=False) for group in groups])

    def name_images(self, vectors: Floats) -> Sequence[str | None]:
        from pibe_mcp.descriptors.siglip.names import subjects

        return subjects(vectors.astype(np.float32, copy=False))


@cache
def _image_tower() -> "ImageTower":
    from pibe_mcp.descriptors.siglip.towers import ImageTower

    # A worker on another machine may have to build the model first.
    return ImageTower(files.prepared() or files.prepare())


register(Siglip())
