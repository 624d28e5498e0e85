"""A scan that decodes in its own process. It spends no time starting workers, so more of it is writing."""

from pibe_mcp.service.dispatch import begin, silent
from pibe_mcp.service.scanning.choices import Choices, choose
from pibe_mcp.service.scanning.scan import run_scan


class InlinePool:
    map = staticmethod(map)

    def close(self):
        pass


async def scan_inline(pibe, **choices):
    author = (await begin(pibe.collection, pibe.caller)).author
    choose(pibe.collection, Choices(**choices), author)
    await run_scan(pibe.collection, author, InlinePool(), silent)
