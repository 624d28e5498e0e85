"""Colour spaces that a file names instead of embedding a profile: by ITU-T H.273 code, EXIF's mark or PNG's gamma."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Primaries = tuple[tuple[float, float], ...]
"""The x and y of red, green and blue. White is D65 in all of these."""

_SRGB = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
_CODED_PRIMARIES: dict[int, Primaries] = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),  # Display P3
}
Curve = float | Literal["sRGB", "PQ", "HLG"]
_CODED_CURVES: dict[int, Curve] = {8: 1.0, 16: "PQ", 18: "HLG"}
_D65 = np.array([0.9505, 1.0, 1.0891])
_HDR_WHITE = 203  # cd/m², from ITU-R BT.2408
_KNEE = 0.75  # HDR highlights are rolled off above this share of white
_SCENE_KNEE = 0.6
_STEPS = 4095


@dataclass(frozen=True, slots=True)
class ColorSpace:
    """A number for `curve` is a plain gamma."""

    curve: Curve
    primaries: Primaries = _SRGB
    # A phone's HDR video has whole skies and faces above white, which need a longer roll-off than highlights do.
    bright_scene: bool = False

    def to_srgb(self, rgb: Image.Image) -> Image.Image:
        matrix = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(self.primaries)).astype(np.float32)
        light = _light(self.curve).astype(np.float32)[np.asarray(rgb)]
        if self.curve == "HLG":
            # BT.2100's table 5, for a display of 1,000 cd/m². The gamma goes by luminance, which keeps the colours.
            light *= 1_000 / _HDR_WHITE * (light @ _to_xyz(self.primaries)[1])[..., None] ** 0.2
        if self.curve in ("PQ", "HLG"):
            light = self._rolled_off(light)
        light = light @ matrix.T
        steps = np.linspace(0, 1, _STEPS + 1)
        encoded = np.where(steps <= 0.0031308, 12.92 * steps, 1.055 * steps ** (1 / 2.4) - 0.055)
        table = (encoded * 255).round().astype(np.uint8)
        return Image.fromarray(table[(light.clip(0, 1) * _STEPS).round().astype(np.uint16)])

    def _rolled_off(self, light: NDArray[np.float32]) -> NDArray[np.float32]:
        knee = _SCENE_KNEE if self.bright_scene else _KNEE
        above = np.maximum(light - knee, 0) / (1 - knee)
        shoulder = above / (1 + above) if self.bright_scene else np.tanh(above)
        return np.asarray(np.minimum(light, knee) + (1 - knee) * shoulder)


ADOBE_RGB = ColorSpace(563 / 256, ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)))


def coded_space(primaries: int, transfer: int) -> ColorSpace | None:
    """None for the codes that viewers show as sRGB."""
    if primaries not in _CODED_PRIMARIES and transfer not in _CODED_CURVES:
        return None
    return ColorSpace(_CODED_CURVES.get(transfer, "sRGB"), _CODED_PRIMARIES.get(primaries, _SRGB))


def _to_xyz(primaries: Primaries) -> NDArray[np.float64]:
    columns = np.array([(x, y, 1 - x - y) for x, y in primaries]).T
    return np.asarray(columns * np.linalg.solve(columns, _D65))


def _light(curve: Curve) -> NDArray[np.float64]:
    """Linear light for each of the 256 levels, with white at 1. For HLG it is the scene's, with the peak at 1."""
    signal = np.linspace(0, 1, 256)
    if curve == "sRGB":
        return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    if curve == "PQ":  # ITU-R BT.2100, table 4
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
        return np.asarray(nits / _HDR_WHITE)
    if curve == "HLG":  # table 5
        return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return signal**curve
