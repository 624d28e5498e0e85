"""Asking as the page does, with no server and no browser."""

from pibe_mcp.service.page import answer


async def ask(pibe, name, key="page", **arguments):
    return await answer(pibe.collection, "the page", key, {"ask": name, "arguments": arguments})
