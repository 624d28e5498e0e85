"""The paper's descriptor: a histogram of 8 hues by 4 saturations, in ten-thousandths of the picture."""

import numpy as np
from PIL import Image

from pibe_mcp.analysers.analyser import Model, Subject
from pibe_mcp.analysers.registry import register
from pibe_mcp.arrays import Vectors


class Histogram(Model):
    name = "color"
    width = 32

    def analyse(self, subject: Subject) -> Vectors:
        hsv = np.asarray(subject.small.resize((80, 80), Image.Resampling.NEAREST).convert("HSV"))
        counts = np.bincount((hsv[..., 0] // 32 * 4 + hsv[..., 1] // 64).ravel(), minlength=self.width)
        return np.asarray(np.rint(counts * 10_000 / counts.sum()), np.int16)


register(Histogram())
