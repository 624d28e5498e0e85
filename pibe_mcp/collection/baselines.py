"""From when `scan` tells a client what was found.

A server scans by itself as soon as files change, so the scan that a client asks for often finds nothing left to do.
The client is therefore told of all that was found since it last asked or, the first time, since the server began.
"""

from pibe_mcp.catalog.census import Census

CLIENTS = 8


class Baselines:
    def __init__(self) -> None:
        self.first: Census | None = None
        self._by_client: dict[str, Census] = {}

    @property
    def needs_first(self) -> bool:
        """That of an empty collection is replaced, or its whole first import would be news at every later one."""
        return self.first is None or not len(self.first.places)

    def of(self, client: str) -> Census | None:
        return self._by_client.get(client, self.first)

    def set(self, client: str, census: Census) -> None:
        """A census takes 8 bytes a file, so only those of the latest clients are kept."""
        self._by_client.pop(client, None)
        self._by_client[client] = census
        if len(self._by_client) > CLIENTS:
            del self._by_client[next(iter(self._by_client))]
