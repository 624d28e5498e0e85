"""An XMP packet that can be added to. Whatever else it holds is written back as it was read."""

from collections.abc import Iterable
from io import BytesIO
from itertools import count
from xml.etree.ElementTree import Element, ParseError, SubElement, TreeBuilder, indent, tostring

from defusedxml.ElementTree import DefusedXMLParser, iterparse

from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.xmp import NAMESPACES

_OURS = {"x": "adobe:ns:meta/", **NAMESPACES, "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"}
# Writers differ on the final slash.
_PREFIXES = {uri.rstrip("/"): prefix for prefix, uri in _OURS.items()} | {"http://www.w3.org/XML/1998/namespace": "xml"}
_DECLARATIONS = {f"xmlns:{prefix}": uri for prefix, uri in _OURS.items()}
# Real packets nest about ten deep. Writing one out takes a call for each level.
_DEEPEST = 100
_NOT_XMP = "is not well-formed XMP, or has a DTD"


class Packet:
    """Properties go by names such as `dc:subject`, whatever prefix the file has for them."""

    def __init__(self, content: bytes | None = None) -> None:
        """An empty one without `content`. Raises `Malformed`."""
        self._is_new = content is None
        if content is None:
            self._root = Element("x:xmpmeta", _DECLARATIONS)
            SubElement(self._root, "rdf:RDF")
        else:
            self._root = _parsed(content)
        if (rdf := next(self._root.iter("rdf:RDF"), None)) is None:
            raise Malformed(_NOT_XMP)
        described = [child for child in rdf if isinstance(child.tag, str)]
        self._descriptions = described or [SubElement(rdf, "rdf:Description", {"rdf:about": ""})]

    def has(self, name: str) -> bool:
        return self._element(name) is not None or any(name in each.attrib for each in self._descriptions)

    def add(self, name: str, value: str) -> None:
        """Unless it has a value already."""
        if not self.has(name):
            self._descriptions[0].set(name, value)

    def add_items(self, name: str, kind: str, values: Iterable[str]) -> None:
        """Those that the list lacks go to its end."""
        if wanted := dict.fromkeys(values):
            items = self._list(name, kind)
            known = {(item.text or "").strip() for item in items}
            for value in wanted:
                if value not in known:
                    SubElement(items, "rdf:li").text = value

    def set_text(self, name: str, text: str) -> None:
        """In the default language. Translations stay."""
        items = self._list(name, "Alt")
        items[:] = [item for item in items if item.get("xml:lang", "x-default") != "x-default"]
        items.insert(0, default := Element("rdf:li", {"xml:lang": "x-default"}))
        default.text = text

    def written(self) -> bytes:
        if self._is_new:
            indent(self._root)
        body = tostring(self._root, encoding="unicode")
        return f'<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n{body}\n<?xpacket end="w"?>\n'.encode()

    def _element(self, name: str) -> Element | None:
        return next((child for each in self._descriptions for child in each if child.tag == name), None)

    def _list(self, name: str, kind: str) -> Element:
        """A single value that stands where a list belongs becomes its first item."""
        if (element := self._element(name)) is None:
            element = SubElement(self._descriptions[0], name)
            element.text = "".join(each.attrib.pop(name, "") for each in self._descriptions)
        for child in element:
            if child.tag in ("rdf:Bag", "rdf:Seq", "rdf:Alt"):
                return child
        single, element.text = (element.text or "").strip(), None
        items = SubElement(element, f"rdf:{kind}")
        if single:
            SubElement(items, "rdf:li").text = single
        return items


def _parsed(content: bytes) -> Element:
    """Reading stops at the root's end, since a program that wrote over a longer packet may have left bytes there."""
    if b"\0" not in content[:4]:  # In UTF-16 a NUL is half of a character.
        content = content.lstrip()
    parser = DefusedXMLParser(target=TreeBuilder(insert_comments=True), forbid_dtd=True)
    depth, prefixes = 0, {}
    try:
        for event, value in iterparse(BytesIO(content), ("start-ns", "start", "end"), parser):
            if event == "start-ns":
                prefixes[value[1]] = value[0]
                continue
            depth += 1 if event == "start" else -1
            if depth > _DEEPEST:
                break
            if not depth:
                return _with_prefixes(value, prefixes)
    except (ParseError, ValueError, LookupError) as error:
        raise Malformed(_NOT_XMP) from error
    raise Malformed(_NOT_XMP)


def _with_prefixes(root: Element, in_file: dict[str, str]) -> Element:
    """ElementTree would write `ns0:` for `darktable:`, and some programs go by the prefix."""
    prefixes, declarations = {}, dict(_DECLARATIONS)
    numbers = count(2)
    for uri, prefix in in_file.items():
        if ours := _PREFIXES.get(uri.rstrip("/")):
            prefixes[uri] = ours
        elif uri:
            free = prefix or "ns"
            while f"xmlns:{free}" in declarations:
                free = f"{prefix or 'ns'}{next(numbers)}"
            prefixes[uri], declarations[f"xmlns:{free}"] = free, uri

    def prefixed(name: str) -> str:
        uri, brace, local = name[1:].rpartition("}")
        return f"{prefixes.get(uri) or _PREFIXES[uri]}:{local}" if brace else name

    for element in root.iter():
        # A comment's tag is a function.
        if isinstance(element.tag, str):
            element.tag = prefixed(element.tag)
            element.attrib = {prefixed(name): value for name, value in element.items()}
    root.attrib = declarations | root.attrib
    return root
