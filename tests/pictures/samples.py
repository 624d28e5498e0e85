"""Builds picture files for the decoding tests, including the kinds that no library here writes."""

import json
import struct
from datetime import datetime
from io import BytesIO

import numpy as np
from PIL import Image

RED, GREEN, BLUE, YELLOW = QUARTERS = (200, 40, 40), (40, 180, 60), (40, 60, 200), (230, 220, 50)
_TYPES = {"B": 1, "s": 2, "H": 3, "I": 4, "R": 5, "u": 7, "r": 10}


def card(width=96, height=64):
    """Four coloured quarters, which tell every rotation and mirroring apart."""
    return Image.frombytes("RGB", (2, 2), bytes(sum(QUARTERS, ()))).resize((width, height), Image.Resampling.NEAREST)


def quarters(image):
    return np.array([image.getpixel((image.width * x // 4, image.height * y // 4)) for y in (1, 3) for x in (1, 3)])


def shows(image, colours=QUARTERS, within=12):
    return np.abs(quarters(image) - np.array(colours)).max() <= within


def noise(width=320, height=240):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def encoded(image, format="JPEG", **options):
    buffer = BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def tiff(*directories, payload=b"", magic=b"II*\0"):
    """A chain of directories, each {tag: (type, values) or a nested directory}. `payload` lies at offset 8."""
    out = bytearray(magic + bytes(4) + payload)

    def append(data):
        out.extend(bytes(len(out) % 2))
        out.extend(data)
        return len(out) - len(data)

    def write(tags, following=0):
        entries = b""
        for tag, value in sorted(tags.items()):
            kind, values = ("I", [write(value)]) if isinstance(value, dict) else value
            if kind in "Rr":
                data = b"".join(struct.pack("<ii", *pair) for pair in values)
            else:
                data = values if isinstance(values, bytes) else struct.pack(f"<{len(values)}{kind}", *values)
            field = data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", append(data))
            entries += struct.pack("<HHI", tag, _TYPES[kind], len(values)) + field
        return append(struct.pack("<H", len(tags)) + entries + struct.pack("<I", following))

    following = 0
    for tags in reversed(directories):
        following = write(tags, following)
    out[4:8] = struct.pack("<I", following)
    return bytes(out)


def text(value):
    return "s", value.encode() + b"\0"


def exif(tags, thumbnail=None):
    rest = [{0x201: ("I", [8]), 0x202: ("I", [len(thumbnail)])}] if thumbnail else []
    return b"Exif\0\0" + tiff(tags, *rest, payload=thumbnail or b"")


def with_second_image(jpeg, second, kind):
    """A Multi-Picture Format file."""

    def segment(offset):
        entries = struct.pack("<4I", 0x030000, 0, 0, 0) + struct.pack("<4I", kind, len(second), offset, 0)
        body = b"MPF\0" + tiff({0xB001: ("I", [2]), 0xB002: ("u", entries)})
        return b"\xff\xe2" + struct.pack(">H", len(body) + 2) + body

    return jpeg[:2] + segment(len(jpeg) + len(segment(0)) - 10) + jpeg[2:] + second


def dng(picture, preview, tags=None, sensor_tags=None):
    """A Bayer DNG whose sensor sees sRGB, with an uncompressed preview as its first image."""
    light = (np.asarray(picture) / 255) ** 2.2 * 65535
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    small, sensor = preview.tobytes(), mosaic.astype("<u2").tobytes()

    def image(size, bits, photometric, offset, length):
        shorts = {256: [size[0]], 257: [size[1]], 258: bits, 259: [1], 262: [photometric], 277: [len(bits)]}
        return {tag: ("H", values) for tag, values in shorts.items()} | {273: ("I", [offset]), 279: ("I", [length])}

    def build(start):
        raw = image(picture.size, [16], 32803, start + len(small), len(sensor))
        raw |= {254: ("I", [0]), 33421: ("H", [2, 2]), 33422: ("B", [0, 1, 1, 2])} | (sensor_tags or {})
        from_xyz = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
        first = image(preview.size, [8, 8, 8], 2, start, len(small)) | {
            254: ("I", [1]),
            271: text("Acme"),
            272: text("One"),
            330: raw,
            50706: ("B", [1, 4, 0, 0]),
            50721: ("r", [(value, 10_000) for value in from_xyz]),
            50728: ("R", [(1, 1)] * 3),
        }
        return tiff(first | (tags or {}))

    return build(len(build(0))) + small + sensor


def xmp(body="", attributes=""):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xap="http://ns.adobe.com/xap/1.0/"
 xmlns:ps="http://ns.adobe.com/photoshop/1.0/" xmlns:dk="http://www.digikam.org/ns/1.0/"
 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
 xmlns:rs="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/" {attributes}>{body}
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def bag(name, *values):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{value}</rdf:li>' for value in values)}</rdf:Bag></{name}>"


def iptc(*datasets):
    return b"".join(struct.pack(">3BH", 0x1C, 2, number, len(value)) + value for number, value in datasets)


def with_iptc(jpeg, block):
    resource = b"Photoshop 3.0\0" + b"8BIM" + struct.pack(">HHI", 0x404, 0, len(block)) + block + bytes(len(block) % 2)
    return jpeg[:2] + struct.pack(">HH", 0xFFED, len(resource) + 2) + resource + jpeg[2:]


def box(kind, content):
    return struct.pack(">I", len(content) + 8) + kind + content


def movie(seconds):
    header = box(b"mvhd", struct.pack(">12xII", 600, 600 * seconds).ljust(100, b"\0"))
    return box(b"ftyp", b"qt  " + bytes(4)) + box(b"mdat", bytes(64)) + box(b"moov", header)


def gif_xmp(packet):
    """The extension that holds a packet in a GIF."""
    return b"!\xff\x0bXMP DataXMP" + packet + b"\1" + bytes(range(255, -1, -1)) + b"\0"


def takeout(title, utc="2018-03-11T12:00:00", **more):
    """A picture's JSON, as Google Takeout writes it."""
    seconds = int(datetime.fromisoformat(f"{utc}Z").timestamp())
    times = {"creationTime": {"timestamp": "1700000000"}, "photoTakenTime": {"timestamp": str(seconds)}}
    return json.dumps(
        {"title": title, "description": "", **times, "geoData": {"latitude": 0.0, "longitude": 0.0}} | more
    )


def details(*rows):
    """iCloud's table. A row is a name, a date, and any of "favorite", "hidden" and "deleted"."""
    lines = ["imgName,fileChecksum,favorite,hidden,deleted,originalCreationDate,viewCount"]
    for name, date, *marks in rows:
        flags = ",".join("yes" if flag in marks else "no" for flag in ("favorite", "hidden", "deleted"))
        lines.append(f'{name},AbC=,{flags},"{date}",0')
    return "\r\n".join(lines)


def write(folder, files):
    """`files` has each one's text or bytes by its path from the folder."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
