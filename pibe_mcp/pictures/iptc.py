"""Reads IPTC's older, binary metadata (IIM), which Photoshop, Picasa and agencies' programs write."""

import struct
from collections import defaultdict

from pibe_mcp.pictures.dates import Date, Source, date_of
from pibe_mcp.pictures.metadata import Metadata, caption_among, names_of, text_of

# A marker, the record, the dataset, and the length of the value.
_HEADER = struct.Struct(">BBBH")
_MARKER, _APPLICATION, _EXTENDED = 0x1C, 2, 0x8000
_TITLE, _KEYWORDS, _HEADLINE, _CAPTION = 5, 25, 105, 120
_CREATED, _DIGITISED = (55, 60), (62, 63)


def read_iptc(block: bytes) -> Metadata:
    """What comes after a broken dataset is lost, and what comes before it is kept."""
    found: dict[int, list[str]] = defaultdict(list)
    position = 0
    while position + _HEADER.size <= len(block):
        marker, record, dataset, length = _HEADER.unpack_from(block, position)
        position += _HEADER.size + length
        if marker != _MARKER or length & _EXTENDED or position > len(block):
            break
        if record == _APPLICATION:
            found[dataset].append(text_of(block[position - length : position]))

    def date(datasets: tuple[int, int], source: Source) -> Date | None:
        """From 20060812 and 154114+0200."""
        day, time = ("".join(found[dataset][:1]).replace(":", "").strip() for dataset in datasets)
        day = day.replace("-", "")
        return date_of(f"{day[:4]}:{day[4:6]}:{day[6:8]} {time[:2]}:{time[2:4]}:{time[4:]}", source)

    return Metadata(
        keywords=names_of(found[_KEYWORDS]), caption=caption_among(*found[_CAPTION], *found[_HEADLINE], *found[_TITLE])
    ).dated(date(_CREATED, Source.IPTC), date(_DIGITISED, Source.DIGITISED))
