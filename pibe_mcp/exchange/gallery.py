"""Exports a static HTML gallery that can be given away: it holds no coordinates, paths or file names."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from itertools import count
from pathlib import Path

from pibe_mcp import clock
from pibe_mcp.exchange.manifest import MISSING, ExportedImage, ItemProgress, Written
from pibe_mcp.pictures import thumbnails
from pibe_mcp.pictures.metadata import plain_text
from pibe_mcp.text import counted, joined

SIDE = 1600
PAGE_SIZE = 300
_THUMBNAIL = (720, 360)
_FILES_A_FOLDER = 1000
# Typical of photos at the gallery's qualities.
_BYTES_A_PIXEL = 0.18
_ASSETS = ("gallery.css", "gallery.js")
# Some browsers do not count a neighbouring file as 'self' when the page is opened from a disk.
_POLICY = "default-src 'none'; img-src 'self' file: data:; style-src 'self' file:; script-src 'self' file:"


@dataclass(frozen=True, slots=True)
class _Picture:
    stem: str
    thumbnail_size: tuple[int, int]
    caption: str
    # Its day and tags.
    details: str


@dataclass(slots=True)
class _Album:
    """Pages are named by `number`, so no name of the user's becomes a file name or a link."""

    name: str
    number: int
    about: str
    cover: _Picture | None = None
    total: int = 0
    pictures: list[_Picture] = field(default_factory=list)
    children: dict[str, "_Album"] = field(default_factory=dict)

    @property
    def pages(self) -> range:
        return range(1, max(1, math.ceil(len(self.pictures) / PAGE_SIZE)) + 1)

    def file(self, page: int = 1) -> str:
        return "index.html" if (self.number, page) == (0, 1) else f"album-{self.number}-{page}.html"


def write(
    items: Sequence[ExportedImage],
    destination: Path,
    *,
    title: str,
    about: Mapping[tuple[str, ...], str],
    jpegs: Iterable[bytes | None],
    progress: ItemProgress,
) -> Written:
    """Creates `destination` with an index.html.

    `about` has albums' descriptions by their folders. `jpegs` has a picture without metadata, or None, for each item.
    """
    # Where all items share their first folder, it is the exported cluster, for which the title already stands.
    tops = {item.folders[:1] for item in items}
    shared = tops.pop() if len(tops) == 1 else ()
    root, numbers = _Album(title, 0, about.get(shared, "")), count(1)
    left_out = []
    destination.mkdir()
    for done, (item, jpeg) in enumerate(zip(items, jpegs, strict=True), 1):
        if jpeg is None:
            left_out.append((item.id, MISSING if item.missing else "the picture could not be read"))
        else:
            picture = _store(destination, root.total, item, jpeg)
            chain = [root]
            for depth, name in enumerate(item.folders[len(shared) :], len(shared) + 1):
                if name not in chain[-1].children:
                    chain[-1].children[name] = _Album(name, next(numbers), about.get(item.folders[:depth], ""))
                chain.append(chain[-1].children[name])
            chain[-1].pictures.append(picture)
            for album in chain:
                album.cover, album.total = album.cover or picture, album.total + 1
        progress(done, len(items))
    for asset in _ASSETS:
        _create(destination / asset, files(__package__).joinpath(asset).read_bytes())
    _write_pages(destination, [root])
    return Written(root.total, left_out)


def estimate(sample: Sequence[ExportedImage], scale: float) -> tuple[int, int]:
    """The files and bytes of a gallery that has `scale` times as many items as these."""
    pixels = sum(_pixels_within(item, box) for item in sample for box in ((SIDE, SIDE), _THUMBNAIL))
    albums = Counter(item.folders for item in sample)
    pages = sum(math.ceil(count * scale / PAGE_SIZE) for count in albums.values())
    return round(2 * len(sample) * scale) + max(1, pages) + len(_ASSETS), round(pixels * scale * _BYTES_A_PIXEL)


def _pixels_within(item: ExportedImage, box: tuple[int, int]) -> float:
    shrink = max(1, item.width / box[0], item.height / box[1])
    return item.width * item.height / shrink**2


def _store(destination: Path, number: int, item: ExportedImage, jpeg: bytes) -> _Picture:
    stem = f"pictures/{number // _FILES_A_FOLDER}/{number}"
    (destination / stem).parent.mkdir(parents=True, exist_ok=True)
    _create(destination / f"{stem}.jpg", jpeg)
    thumbnail = thumbnails.opened(jpeg)
    thumbnail.thumbnail(_THUMBNAIL, reducing_gap=1)
    with (destination / f"{stem}-small.jpg").open("xb") as file:
        thumbnail.save(file, "JPEG", quality=80)
    day = (item.metadata.taken or "")[:10]
    # A video's own file is not given away, since it holds its place. The label says why nothing moves.
    still = item.video and f"Still from a video of {clock.length(item.video.duration / 1_000)}"
    return _Picture(stem, thumbnail.size, joined(item.caption, still), joined(day, *item.tags))


def _create(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)


def _write_pages(destination: Path, chain: list[_Album]) -> None:
    album = chain[-1]
    for page in album.pages:
        _create(destination / album.file(page), _page(chain, page).encode())
    for child in album.children.values():
        _write_pages(destination, [*chain, child])


def _page(chain: list[_Album], page: int) -> str:
    album = chain[-1]
    total = counted(album.total, "picture")
    trail = "".join(f'<a href="{above.file()}">{_text(above.name)}</a>' for above in chain[:-1])
    cards = "\n".join(_card(child) for child in album.children.values() if page == 1)
    tiles = "\n".join(map(_tile, album.pictures[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]))
    about = f'<p class="about">{_text(album.about)}</p>' if album.about else ""
    pager = "".join(
        f'<a href="{album.file(other)}"{" aria-current=page" if other == page else ""}>{other}</a>'
        for other in album.pages
        if len(album.pages) > 1
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_text(album.name)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="gallery.css">
<script src="gallery.js" defer></script>
<header><nav class="trail">{trail}</nav><h1>{_text(album.name)}</h1>{about}<p>{total}</p></header>
<main>
<div class="albums">{cards}</div>
<div class="pictures">{tiles}</div>
<nav class="pager" aria-label="Pages">{pager}</nav>
</main>
<dialog>
<img alt=""><p></p>
<button data-step="-1" aria-label="Previous">‹</button><button data-step="1" aria-label="Next" autofocus>›</button>
<button aria-label="Close">×</button>
</dialog>
</html>
"""


def _tile(picture: _Picture) -> str:
    thumbnail = _thumbnail(picture, joined(picture.caption, picture.details) or "Picture")
    caption = f"<span>{_text(picture.caption)}</span>" if picture.caption else ""
    return f'<a href="{picture.stem}.jpg">{thumbnail}{caption}</a>'


def _card(album: _Album) -> str:
    total = counted(album.total, "picture")
    cover = _thumbnail(album.cover, "") if album.cover else ""
    return f'<a href="{album.file()}">{cover}<b>{_text(album.name)}</b><span>{total}</span></a>'


def _thumbnail(picture: _Picture, alt: str) -> str:
    width, height = picture.thumbnail_size
    return f'<img loading="lazy" src="{picture.stem}-small.jpg" width="{width}" height="{height}" alt="{_text(alt)}">'


def _text(text: str) -> str:
    return escape(plain_text(text))
