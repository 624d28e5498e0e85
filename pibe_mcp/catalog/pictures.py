"""Pictures to show: cached thumbnails, or larger ones that a worker decodes from the originals."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from pibe_mcp.catalog.visible import Visible
from pibe_mcp.pictures import thumbnails
from pibe_mcp.pictures.pool import LocalPool
from pibe_mcp.pictures.rendering import StampedPath, render
from pibe_mcp.pictures.thumbnails import Thumbnails, key_of
from pibe_mcp.pictures.video import Video


class Pictures:
    """Excluded images have no picture."""

    def __init__(self, visible: Visible, cache: Thumbnails) -> None:
        self._visible, self.cache = visible, cache
        self._pool = LocalPool(timeout=40, background=False)

    def stamps(self, ids: Iterable[int]) -> dict[int, tuple[str, bool]]:
        """For each image, a value that changes whenever its picture does."""
        return self._visible.stamps(ids)

    def small(self, ids: Iterable[int]) -> dict[int, bytes]:
        """Thumbnails. Those that the cache has lost are made again."""
        hashes = {image: stamp[0] for image, stamp in self.stamps(ids).items()}
        jpegs = self.cache.get(hashes.values())
        lost = [image for image, content in hashes.items() if content not in jpegs]
        remade = {hashes[i]: jpeg for i, jpeg in zip(lost, self._render(lost, thumbnails.SIDE), strict=True) if jpeg}
        self.cache.put(remade)
        jpegs |= remade
        return {image: jpegs[content] for image, content in hashes.items() if content in jpegs}

    def videos(self, ids: Iterable[int]) -> dict[int, Video]:
        return self._visible.videos(ids)

    def frames(self, image: int, times: Sequence[int]) -> dict[int, bytes]:
        """Thumbnails of a video's frames, by time. Those that the cache has lost are made again."""
        if not (stamp := self.stamps([image]).get(image)):
            return {}
        keys = {time: key_of(stamp[0], time) for time in times}
        jpegs = self.cache.get(keys.values())
        lost = [time for time, key in keys.items() if key not in jpegs]
        rendered = self._render_at([(image, time) for time in lost], thumbnails.SIDE)
        remade = {keys[time]: jpeg for time, jpeg in zip(lost, rendered, strict=True) if jpeg}
        self.cache.put(remade)
        jpegs |= remade
        return {time: jpegs[key] for time, key in keys.items() if key in jpegs}

    def large(self, ids: Sequence[int], side: int) -> Iterator[bytes | None]:
        """In order. A thumbnail stands in for a missing original."""
        for image, jpeg in zip(ids, self._render(ids, side), strict=True):
            yield jpeg or self.small([image]).get(image)

    def fetch(self, ids: Sequence[int], side: int) -> dict[int, bytes]:
        if side <= thumbnails.SIDE:
            return self.small(ids)
        return {image: jpeg for image, jpeg in zip(ids, self.large(ids, side), strict=True) if jpeg}

    def _render(self, ids: Sequence[int], side: int) -> Iterator[bytes | None]:
        posters = {image: video.poster for image, video in self.videos(ids).items()} if ids else {}
        return self._render_at([(image, posters.get(image)) for image in ids], side)

    def _render_at(self, wanted: Sequence[tuple[int, int | None]], side: int) -> Iterator[bytes | None]:
        def sources(image: int) -> list[StampedPath]:
            return [(file.path, file.size, file.mtime) for file in self._visible.files_of([image]) if not file.missing]

        for result in self._pool.map(partial(render, side), ((sources(image), time) for image, time in wanted)):
            yield result if isinstance(result, bytes) else None

    def close(self) -> None:
        self._pool.close()
        self.cache.close()
