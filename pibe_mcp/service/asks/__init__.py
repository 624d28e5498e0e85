"""What only the page asks for. Each ask is a function of a call and its checked arguments, listed in `page.ASKS`."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from pibe_mcp.service.arguments import Arguments, Ref
from pibe_mcp.service.call import Call, View

ImageRef = Annotated[str, Field(pattern="^i[0-9]{1,12}$")]
ClusterRef = Annotated[str, Field(pattern="^c[0-9]{1,12}$")]


class InVersion(Arguments):
    """An ask about the tree on show, which may be a past or a previewed one."""

    at: Ref | None = None
    preview: Ref | None = None


def as_of(call: Call, view: View) -> Call:
    """The call as if that version of the tree were the latest."""
    return replace(call, head=call.head._replace(seq=view.event, tree=view.tree))
