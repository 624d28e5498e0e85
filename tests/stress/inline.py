"""A scan that decodes in its own process. It spends no time starting workers, so more of it is writing."""

from unittest.mock import patch


class InlinePool:
    map = staticmethod(map)

    def close(self):
        pass


async def scan_inline(pibe, folders=(), **choices):
    with patch("pibe_mcp.service.api._pool", lambda _: InlinePool()):
        return await pibe.scan(*folders, **choices)
