"""Resources: pictures by id, and the history."""

import asyncio
import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager

from mcp import MCPError
from mcp_types import INVALID_PARAMS, BlobResourceContents, Resource, ResourceTemplate, TextResourceContents

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import thumbnails
from pibe_mcp.presenter.reply import text_of
from pibe_mcp.service.call import Caller
from pibe_mcp.service.dispatch import begin, dispatch
from pibe_mcp.storage import explained
from pibe_mcp.text import printable

SIDES = {"thumbnail": thumbnails.SIDE, "image": 1_280}
RESOURCES = [
    Resource(uri="pibe://history", name="history", description="The latest events", mime_type="text/plain"),
    Resource(
        uri="pibe://status", name="status", description="Counts, albums and scan progress", mime_type="text/plain"
    ),
]
TEMPLATES = [
    ResourceTemplate(
        uri_template="pibe://image/{image}",
        name="image",
        description="A picture, such as i345, without metadata",
        mime_type="image/jpeg",
    ),
    ResourceTemplate(
        uri_template="pibe://thumbnail/{image}", name="thumbnail", description="A small picture", mime_type="image/jpeg"
    ),
    ResourceTemplate(
        uri_template="pibe://history/{image}",
        name="image history",
        description="Why an image is where it is",
        mime_type="text/plain",
    ),
]


@contextmanager
def refusals(collection: Collection) -> Iterator[None]:
    """Outside a tool, a refusal is a JSON-RPC error."""
    try:
        with explained(collection.folder):
            yield
    except PibeError as error:
        raise MCPError(code=INVALID_PARAMS, message=printable(str(error))) from None


async def read(collection: Collection, caller: Caller, uri: str) -> TextResourceContents | BlobResourceContents:
    found = re.fullmatch(r"pibe://(history|status|image|thumbnail)(?:/i([0-9]{1,12}))?", uri)
    kind, image = found.groups() if found else (None, None)
    with refusals(collection):
        if kind in SIDES and image:
            await begin(collection, caller)
            for jpeg in (await asyncio.to_thread(collection.pictures.fetch, [int(image)], SIDES[kind])).values():
                return BlobResourceContents(uri=uri, mime_type="image/jpeg", blob=base64.b64encode(jpeg).decode())
        elif kind and kind not in SIDES:
            result = await dispatch(collection, caller, kind, {"image": f"i{image}"} if image else {})
            return TextResourceContents(uri=uri, mime_type="text/plain", text=text_of(result))
    raise MCPError(
        code=INVALID_PARAMS,
        message="There is no such resource. Take an image's ref from a sheet, as in pibe://image/i345.",
    )
