"""XMP sidecars that carry albums and tags to other photo programs."""

from collections.abc import Collection, Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pibe_mcp.exchange.manifest import ExportedImage
from pibe_mcp.pictures.decode.formats import RAW_NAME
from pibe_mcp.pictures.metadata import plain_text
from pibe_mcp.pictures.xmp import NAMESPACES

# Each program's property, its kind of list, its separator, and a look-alike for when a name holds the separator.
_HIERARCHIES = (("lr:hierarchicalSubject", "Bag", "|", "¦"), ("digiKam:TagsList", "Seq", "/", "∕"))


def endings(extensions: Collection[str]) -> list[str]:
    """What follows the stem in the sidecars' names: digiKam looks for a.cr2.xmp, and Lightroom for a RAW's a.xmp."""
    found = [f"{extension}.xmp" for extension in extensions]
    if any(map(RAW_NAME.search, extensions)):
        found.append(".xmp")
    return list(dict.fromkeys(found))


def packet(item: ExportedImage) -> bytes:
    """Albums as one hierarchical keyword, then tags and the picture's own keywords. It holds no coordinates."""
    metadata = item.metadata
    albums = tuple(filter(None, map(plain_text, item.albums)))
    # A sidecar's keywords replace the embedded ones in most programs, so those are repeated here.
    words = filter(None, map(plain_text, (*item.tags, *metadata.keywords)))
    paths = [albums] if albums else []
    paths += [(word,) for word in words if word not in albums]

    root = Element("x:xmpmeta", {"xmlns:x": "adobe:ns:meta/"})
    rdf = SubElement(root, "rdf:RDF", {f"xmlns:{prefix}": uri for prefix, uri in NAMESPACES.items()})
    description = SubElement(rdf, "rdf:Description", {"rdf:about": ""})
    if metadata.taken:
        description.set("exif:DateTimeOriginal", metadata.taken + (metadata.offset or ""))
    if metadata.rating is not None:
        description.set("xmp:Rating", str(metadata.rating))
    if item.caption:
        alternatives = SubElement(SubElement(description, "dc:description"), "rdf:Alt")
        SubElement(alternatives, "rdf:li", {"xml:lang": "x-default"}).text = plain_text(item.caption)
    if paths:
        _add_list(description, "dc:subject", "Bag", (name for path in paths for name in path))
        for name, kind, separator, look_alike in _HIERARCHIES:
            joined = (separator.join(part.replace(separator, look_alike) for part in path) for path in paths)
            _add_list(description, name, kind, joined)
    indent(root)
    body = tostring(root, encoding="unicode")
    return f'<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n{body}\n<?xpacket end="w"?>\n'.encode()


def _add_list(description: Element, name: str, kind: str, values: Iterable[str]) -> None:
    container = SubElement(SubElement(description, name), f"rdf:{kind}")
    for value in dict.fromkeys(values):
        SubElement(container, "rdf:li").text = value
