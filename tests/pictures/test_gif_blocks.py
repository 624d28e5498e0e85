"""A GIF's XMP is found wherever it stands among the blocks."""

import io

import pytest
from PIL import Image

from pibe_mcp.pictures.decode.raster import gif_metadata
from pibe_mcp.pictures.metadata import MAX_XMP_BYTES
from tests.pictures.samples import bag, gif_xmp, xmp

PACKET = gif_xmp(xmp(bag("dc:subject", "Ferry")))


def start():
    """A GIF of one frame, without its last byte."""
    Image.radial_gradient("L").save(file := io.BytesIO(), "GIF")
    return file.getvalue()[:-1]


def test_a_packet_is_found_after_long_frames():
    frame = b",\0\0\0\0\1\0\1\0\x80" + bytes(6) + b"\2" + b"\xff" * 256 * (MAX_XMP_BYTES // 256) + b"\0"
    assert gif_metadata(io.BytesIO(start() + frame + PACKET + b";")).keywords == ("Ferry",)


@pytest.mark.parametrize("end", [b"", b"!", b",\0", b"!\xfe\x20Hel", b"junk"])
def test_a_broken_end_costs_only_what_comes_after_it(end):
    assert gif_metadata(io.BytesIO(start() + PACKET + end)).keywords == ("Ferry",)
    assert gif_metadata(io.BytesIO(start() + end)).keywords == ()
