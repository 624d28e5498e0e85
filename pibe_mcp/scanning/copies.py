"""Making sure that two files with one sampled hash are copies, since a user may delete either of them."""

from collections.abc import Set
from contextlib import suppress

from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.pictures.hashes import are_equal, is_sampled
from pibe_mcp.scanning.reading import Refused, whole_hash


class Copies:
    def __init__(self, catalog: Catalog, unread: Set[str]) -> None:
        """`unread` files have changed since they were catalogued."""
        self._catalog, self._unread = catalog, unread
        # For each sampled hash, a file that has it. That may not be in the catalog yet.
        self._holders: dict[str, str] = {}

    def proven(self, path: str, content: str) -> str | Refused:
        """The file's hash, or that of all its bytes if another file has the same sample and differs elsewhere.

        It may take minutes, so it runs outside any transaction and outside the workers' time limit.
        """
        if not is_sampled(content):
            return content
        holder = self._holders.setdefault(content, self._catalogued(content) or path)
        with suppress(OSError):
            if holder == path or are_equal(holder, path):
                return content
        return whole_hash(path)

    def _catalogued(self, content: str) -> str | None:
        known = self._catalog.images.with_content(content)
        files = self._catalog.files.of([known[0]]) if known else []
        present = (file for file in files if not file.missing and file.path not in self._unread)
        return next((file.path for file in present if file.hash == content), None)
