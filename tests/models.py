"""A semantic model for tests: a picture's vector is its pixels, and a text names one of the samples' colours."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from pibe_mcp.analysers import registry
from pibe_mcp.analysers.analyser import QuickModel
from pibe_mcp.analysers.semantic import SemanticModel
from pibe_mcp.descriptors.projection import quantize
from pibe_mcp.errors import PibeError
from tests import samples
from tests.stress.inline import InlinePool


class Pixels(SemanticModel):
    name, width, rank = "pixels", 48, 1
    is_fetched = True

    def vector(self, image):
        pixels = np.asarray(image.convert("RGB").resize((4, 4)), float)
        return (pixels - pixels.mean(axis=2, keepdims=True)).ravel()

    def analyse(self, subject):
        return quantize(self.vector(subject.image)[None])[0]

    def is_ready(self):
        return self.is_fetched

    def prepare(self, folder, progress):
        self.is_fetched = True

    def text_encoder(self):
        def embed(family):
            vector = sum(self.vector(samples.picture(seed, family)) for seed in range(8))
            return vector / np.linalg.norm(vector)

        return embed


class Colours(Pixels):
    """It reads any text, as the families that the text names. One that names none matches no picture."""

    scale, bias = 100.0, -95.0

    def text_encoder(self):
        of_family = super().text_encoder()

        def embed(text):
            if not any(map(str.isalnum, text)):
                raise PibeError("The search text has no words.", "Describe the picture.", "bad_argument")
            # Grey has no part in a picture's vector.
            vector = sum((of_family(name) for name in samples.FAMILIES if name in text), np.zeros(self.width))
            vector = vector if vector.any() else np.random.default_rng(list(text.encode())).normal(size=16).repeat(3)
            return vector / np.linalg.norm(vector)

        return embed


class Glimpse(QuickModel):
    """A picture's colours at 2 × 2, in a space of its own."""

    name, width, worth_from = "glimpse", 12, 60

    def analyse(self, subject):
        pixels = np.asarray(subject.small.resize((2, 2)), float)
        return quantize((pixels.mean(axis=2, keepdims=True) - pixels).reshape(1, -1))[0]


@contextmanager
def registered(analyser):
    """Scans decode in this process meanwhile, so that a test can see and steer what the analyser does."""
    with (
        patch.dict(registry.known(), {analyser.name: analyser}),
        patch("pibe_mcp.service.api._pool", lambda _: InlinePool()),
    ):
        yield analyser
