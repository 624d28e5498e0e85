import pytest

from pibe_mcp.exchange.packet import Packet
from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.xmp import read_xmp
from tests.pictures.samples import bag, xmp

OLD = xmp(bag("dc:subject", "old"))
RDF = 'xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
DC = "http://purl.org/dc/elements/1.1/"
FORMS = {
    "a list": OLD,
    "an attribute": xmp(attributes='dc:subject="old"'),
    "a single text": xmp("<dc:subject>old</dc:subject>"),
    "leftover bytes": b"\n" + OLD + b'<?xpacket end="w"?>li></rdf:Bag>\0',
    "UTF-16": OLD.decode().encode("utf-16"),
    "a second description, and our prefix for another thing": (
        f'<r:RDF {RDF}><r:Description xmlns:dc="urn:other" dc:subject="theirs"/>'
        f'<r:Description><subject xmlns="{DC}"><r:Seq><r:li>old</r:li></r:Seq></subject></r:Description></r:RDF>'
    ).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_keywords_are_added_to_however_they_were_written(form):
    packet = Packet(FORMS[form])
    packet.add_items("dc:subject", "Bag", ["new", "old"])
    written = packet.written()
    assert read_xmp(written).keywords == ("old", "new") and written.count(b"old") == 1
    assert (b"theirs" in written) == (b"theirs" in FORMS[form])


@pytest.mark.parametrize(
    "content",
    [OLD[:-9], b"<html/>", b'<!DOCTYPE x [<!ENTITY a "b">]>' + OLD, xmp("<dc:a>" * 2_000 + "</dc:a>" * 2_000), b"\xff"],
    ids=["cut", "other XML", "a DTD", "too deep", "no text"],
)
def test_what_is_no_packet_is_refused(content):
    with pytest.raises(Malformed):
        Packet(content)
