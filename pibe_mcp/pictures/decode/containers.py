"""The containers that hold videos, and what their bytes show before any decoder sees them."""

import os
import re
from typing import BinaryIO, NamedTuple

from pibe_mcp.pictures.decode.boxes import boxes, boxes_at
from pibe_mcp.pictures.decode.result import CUT_OFF, Unreadable

ELSEWHERE = "the file only refers to a video elsewhere, which PIBE does not open"


class Container(NamedTuple):
    signature: bytes
    # FFmpeg's name for it. FFmpeg never gets to guess, so no playlist reaches it.
    demuxer: str


# The first that fits.
CONTAINERS = {
    "MOV": Container(rb"....(?:ftypqt  |moov|mdat|wide|pnot)|\0\0..(?:free|skip)", "mov"),
    "M4V": Container(rb"....ftypM4V", "mov"),
    "3GP": Container(rb"....ftyp3g", "mov"),
    "MP4": Container(rb"....ftyp(?!M4[ABP])", "mov"),
    "AVI": Container(rb"RIFF....AVI ", "avi"),
    "WebM": Container(rb"\x1a\x45\xdf\xa3.{0,60}webm", "matroska"),
    "MKV": Container(rb"\x1a\x45\xdf\xa3", "matroska"),
    "MTS": Container(rb"(?:G[\0\x40\x1f].{186}G.{187}G)|(?:....G[\0\x40\x1f].{190}G.{191}G)", "mpegts"),
    "MPG": Container(rb"\0\0\x01\xba", "mpeg"),
    "WMV": Container(rb"\x30\x26\xb2\x75", "asf"),
    "FLV": Container(rb"FLV\x01", "flv"),
}
# HLS, FFmpeg's own list, PLS, SDP, DASH, ASX and SMIL
_PLAYLIST = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:#EXTM3U|ffconcat|\[playlist]|v=0\s)|.*<(?:MPD|asx|smil)\b", re.I | re.S
)
_SEGMENT = b"\x18\x53\x80\x67"
_SELF_CONTAINED = 1
# The sizes of a transport stream's packets. A camcorder puts a time before each.
_PACKET, _TIMED_PACKET = 188, 192


def container_of(head: bytes) -> str | None:
    return next((name for name, each in CONTAINERS.items() if re.match(each.signature, head, re.DOTALL)), None)


def is_playlist(head: bytes) -> bool:
    return bool(_PLAYLIST.match(head))


def check_whole(file: BinaryIO, format: str) -> None:
    """Raises `Unreadable` unless the video is all in this file, as far as its structure tells."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(1_024)
    match CONTAINERS[format].demuxer:
        case "mov":
            _check_movie(file, size)
        case "avi" if int.from_bytes(head[4:8], "little") + 8 > size + 1:  # The last chunk may lack its padding.
            raise Unreadable(CUT_OFF)
        case "mpegts" if size % (_PACKET if head[:1] == head[_PACKET : _PACKET + 1] == b"G" else _TIMED_PACKET):
            raise Unreadable(CUT_OFF)
        case "matroska" if _segment_end(head) > size:
            raise Unreadable(CUT_OFF)


def _check_movie(file: BinaryIO, size: int) -> None:
    # Phones add trailers that are no boxes, so only these have to fit.
    ends = {kind: end for kind, _, end in boxes(file) if kind in (b"moov", b"mdat", b"moof")}
    if b"moov" not in ends or max(ends.values()) > size:
        raise Unreadable(CUT_OFF)
    if any(boxes_at(file, b"moov", b"rmra")):
        raise Unreadable(ELSEWHERE)
    for start, end in boxes_at(file, b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        for _, entry, _ in boxes(file, start + 8, end):
            file.seek(entry)
            if not int.from_bytes(file.read(4)) & _SELF_CONTAINED:
                raise Unreadable(ELSEWHERE)


def _segment_end(head: bytes) -> int:
    """Where Matroska's segment ends, or 0 if its recorder did not know. A length's leading zeros give its width."""
    before, _, rest = head.partition(_SEGMENT)
    if not rest or not rest[0]:
        return 0
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(rest[:width]) & unknown
    return 0 if length == unknown else len(before) + len(_SEGMENT) + width + length
