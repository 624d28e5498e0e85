"""From any mode, depth and colour profile to opaque 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from pibe_mcp.pictures.decode.spaces import ColorSpace

Profile = bytes | ColorSpace | None
"""An ICC profile, a colour space that the file only names, or sRGB."""

_WHITE, _DARK = (255, 255, 255), (64, 64, 64)
_INVISIBLE_ON_WHITE = 232
_SENSOR_BITS = 12
_BRIGHTEST_HIGHLIGHT = 64.0  # in multiples of white; floats beyond it are measurements, not light
_PROBE = bytes(level for colour in product((0, 40, 128, 200, 255), repeat=3) for level in colour)


def eight_bit(image: Image.Image) -> Image.Image:
    """The picture in a mode that can be averaged: L, LA, RGB, RGBA or CMYK."""
    key = image.info.get("transparency")
    if image.mode == "F" or image.mode.startswith("I"):
        samples = np.asarray(image)
        grey = Image.fromarray(levels(samples))
        if key is not None:
            grey.putalpha(Image.fromarray(samples != key))
        return grey
    if key is not None or image.mode in ("PA", "RGBa") or (image.mode == "P" and image.has_transparency_data):
        return image.convert("LA" if image.mode in ("1", "L") else "RGBA")
    if image.mode in ("L", "LA", "RGB", "RGBA", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def levels(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Samples of any type as 8 bits. Those with no agreed white are stretched over their own range."""
    if samples.dtype == np.uint8:
        return samples
    values = samples.astype(np.float32)
    finite = np.isfinite(values)
    low, high = float(values.min(where=finite, initial=0)), float(values.max(where=finite, initial=0))
    if samples.dtype.kind == "u" and samples.itemsize == 2:
        # Microscopes and scanners store 10 or 12 bits unscaled, which would look black.
        bits = int(high).bit_length()
        low, high = 0, 2 ** max(bits, 8) - 1 if bits <= _SENSOR_BITS else 65535
    elif samples.dtype.kind == "f" and low > -1 and high <= _BRIGHTEST_HIGHLIGHT:
        low, high = 0, 1
    elif low == 0 and high <= 255:
        high = 255
    values[~finite] = low
    values -= low
    values *= 255 / ((high - low) or 1)
    return values.clip(0, 255, out=values).round(out=values).astype(np.uint8)


def opaque_srgb(image: Image.Image, profile: Profile) -> Image.Image:
    """`image` is in one of the modes that `eight_bit` gives."""
    if image.mode not in ("LA", "RGBA"):
        return _srgb(image, profile)
    return _flatten(_srgb(image.convert(image.mode[:-1]), profile), image.getchannel("A"))


def _srgb(image: Image.Image, profile: Profile) -> Image.Image:
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    return profile.to_srgb(rgb) if isinstance(profile, ColorSpace) else rgb


@lru_cache(maxsize=16)
def _transform(icc: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, and for one that is broken or meant for another mode."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.getOpenProfile(BytesIO(icc)), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        # The many sRGB profiles go by many names, so they are told by their effect.
        moved = transform.apply(Image.frombytes("RGB", (len(_PROBE) // 3, 1), _PROBE)).tobytes()
        if all(abs(after - before) <= 3 for after, before in zip(moved, _PROBE, strict=True)):
            return None
    return transform


def _flatten(rgb: Image.Image, alpha: Image.Image) -> Image.Image:
    """Over white, unless that would hide the picture, as it would a white logo."""
    over_white = Image.composite(rgb, Image.new("RGB", rgb.size, _WHITE), alpha)
    if np.asarray(over_white).min() < _INVISIBLE_ON_WHITE or alpha.getbbox() is None:
        return over_white
    return Image.composite(rgb, Image.new("RGB", rgb.size, _DARK), alpha)
