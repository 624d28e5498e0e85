"""What a scan knows of an image's other files, of which there may be thousands, without going through them for each."""

from collections.abc import Iterable
from contextlib import suppress

from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.files import File
from pibe_mcp.catalog.images import Content
from pibe_mcp.pictures.hashes import are_equal, is_sampled
from pibe_mcp.scanning.reading import Refused, whole_hash


class Copies:
    def __init__(self, catalog: Catalog, unread: Iterable[str]) -> None:
        """`unread` files have changed since they were catalogued."""
        self._catalog, self._unread = catalog, set(unread)
        # For each sampled hash, a file that has it. That may not be in the catalog yet.
        self._holders: dict[str, str] = {}
        # For the images that were asked about: the hash of each of their current files, and whether it is a RAW.
        self._contents: dict[int, set[tuple[str | None, bool]]] = {}

    def note_saved(self, file: File, old: File | None) -> None:
        if old and old.image and file.path not in self._unread:
            self._contents.pop(old.image, None)
        self._unread.discard(file.path)
        if file.image in self._contents and not file.missing:
            self._contents[file.image].add((file.hash, file.raw))

    def have_other_content(self, image: int, content: Content) -> bool:
        """Whether a current file of the image is of the content's kind, RAW or not, and has other bytes."""
        if image not in self._contents:
            self._contents[image] = {(file.hash, file.raw) for file in self._current(image)}
        return any(raw == content.raw and other != content.hash for other, raw in self._contents[image])

    def proven(self, path: str, content: str) -> str | Refused:
        """The file's hash, or that of all its bytes if another file has the same sample and differs elsewhere.

        A user may delete either of two copies, so this must be certain. It may take minutes, so it runs outside any
        transaction and outside the workers' time limit.
        """
        if not is_sampled(content):
            return content
        if content not in self._holders:
            self._holders[content] = self._catalogued(content) or path
        with suppress(OSError):
            if self._holders[content] == path or are_equal(self._holders[content], path):
                return content
        return whole_hash(path)

    def _catalogued(self, content: str) -> str | None:
        known = self._catalog.images.with_content(content)
        files = self._current(known[0]) if known else []
        return next((file.path for file in files if file.hash == content), None)

    def _current(self, image: int) -> list[File]:
        """Its files that are there, as the catalog has them."""
        return [file for file in self._catalog.files.present(image) if file.path not in self._unread]
