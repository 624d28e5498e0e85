"""Albums and tags from outside, as steps of a change. An image is in one album, and keeps its others as tags."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from pibe_mcp import limits
from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.log.steps import AddTag, Create, MoveImage
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.changing.splitting import album_name
from pibe_mcp.text import counted, folded, listed, quoted
from pibe_mcp.tree import actions
from pibe_mcp.tree.albums import album_called, album_names
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# Names, from the outermost.
Album = tuple[str, ...]
# Each album or tag is a step, which copies the names of those before it.
MAX_ALBUMS = 5_000
MAX_TAGS = 10_000
FAVOURITES = "Favourites"


@dataclass
class Incoming:
    """What a source says of its images."""

    # Whether an image with several albums goes to the one that it was given first, and not to the smallest.
    first_wins: bool = False
    albums: dict[int, list[Album]] = field(default_factory=dict)
    tags: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)
    # Names that look alike are one album, spelt as it was first.
    _spellings: dict[Album, Album] = field(default_factory=dict)
    _by_folded: dict[tuple[Album, str], Album] = field(default_factory=dict)

    def add_album(self, image: int, album: Album) -> None:
        if album and (album := self._spelt(album)) not in self.albums.setdefault(image, []):
            self.albums[image].append(album)

    def add_tags(self, image: int, tags: Iterable[str]) -> None:
        for tag in tags:
            self.tags[tag].append(image)

    def add_favourites(self, images: Iterable[int]) -> None:
        if favourites := list(images):
            self.tags[FAVOURITES] += favourites
            self.notes.append(f"The export's favourites get the tag {quoted(FAVOURITES)}.")

    def _spelt(self, album: Album) -> Album:
        if len(album) > limits.DEPTH:
            message = f"An album would lie {len(album)} deep, and the limit is {limits.DEPTH}."
            raise PibeError(message, "Import a deeper folder by itself.", "limit")
        if album and album not in self._spellings:
            heading, name = self._spelt(album[:-1]), album_name(album[-1])
            self._spellings[album] = self._by_folded.setdefault((heading, folded(name)), (*heading, name))
            _check_number(len(self._by_folded), MAX_ALBUMS, "albums")
        return self._spellings.get(album, ())


def _check_number(number: int, most: int, what: str) -> None:
    if number > most:
        raise PibeError(f"An import takes up to {most:,} {what}, and this has more.", "Import it in parts.", "limit")


@dataclass
class _Homes:
    members: dict[Album, list[int]] = field(default_factory=lambda: defaultdict(list))
    # The albums that images have besides their home.
    others: dict[Album, list[int]] = field(default_factory=lambda: defaultdict(list))
    # Those that stay in an album that the source does not give them.
    spared: list[int] = field(default_factory=list)


async def bring_in(planner: Planner, incoming: Incoming, remedy: str | None = None) -> None:
    """With a `remedy`, which says how to take them, images that are in other albums stay there."""
    planner.notes.extend(incoming.notes)
    planner.takes_names = True
    homes = await asyncio.to_thread(_homes, planner.tree, incoming, take=remedy is None)
    gains = await asyncio.to_thread(_new_tags, planner.tree, incoming, homes)
    if remedy is not None:
        planner.outside_other_albums(as_ids(homes.spared), {ROOT}, set(), remedy)
    if homes.others:
        planner.notes.append(_several_albums(incoming, homes))
    await _file_into(planner, homes.members)
    for name, images in gains.items():
        await planner.perform(AddTag(name=name, images=images))


def _homes(tree: Tree, incoming: Incoming, *, take: bool) -> _Homes:
    sizes = Counter(album for albums in incoming.albums.values() for album in albums)
    key = cache(lambda album: tuple(map(folded, album)))
    key_of_cluster = cache(lambda cluster: key(tuple(album_names(tree, cluster))))
    images = np.sort(as_ids(incoming.albums))
    images, homes = images[tree.present(images)], _Homes()
    for image, cluster in zip(images.tolist(), tree.albums_of(images).tolist(), strict=True):
        albums, now = _innermost(incoming.albums[image]), key_of_cluster(cluster)
        if not incoming.first_wins:
            # It stays where it is, if that is one of them, so that importing again moves nothing.
            albums = sorted(albums, key=lambda album: (key(album) != now, sizes[album], key(album)))
        home = next((album for album in albums if take or key(album)[: len(now)] == now), None)
        if home is None:
            homes.spared.append(image)
            continue
        homes.members[home].append(image)
        for album in albums:
            if album != home:
                homes.others[album].append(image)
    return homes


def _innermost(albums: list[Album]) -> list[Album]:
    """What is in Trips/Rome is in Trips too."""
    if len(albums) == 1:
        return albums
    headings = {album[:length] for album in albums for length in range(1, len(album))}
    return [album for album in albums if album not in headings]


def tag_for(album: Album) -> str:
    return "/".join(album)[-limits.NAME :].strip()


def _new_tags(tree: Tree, incoming: Incoming, homes: _Homes) -> dict[str, list[int]]:
    """The images that each tag gains, by the tree's spelling of it."""
    spellings = {folded(name): name for name in tree.tags}
    wanted: dict[str, list[int]] = defaultdict(list)
    for name, images in (*incoming.tags.items(), *((tag_for(album), some) for album, some in homes.others.items())):
        wanted[name if name in tree.tags else spellings.setdefault(folded(name), name)] += images
    _check_number(len(wanted), MAX_TAGS, "tags")
    gains = {}
    for name, images in wanted.items():
        new = np.setdiff1d(as_ids(images), tree.tagged(name))
        if held := new[tree.present(new)].tolist():
            gains[name] = held
    return gains


def _several_albums(incoming: Incoming, homes: _Homes) -> str:
    number = len({image for images in homes.others.values() for image in images})
    which = "the first that the table names" if incoming.first_wins else "the smallest, unless it is in one already"
    note = f"In several albums: {counted(number, 'image')}. Each goes to {which}, and keeps the others as tags."
    if emptied := [quoted(tag_for(album)) for album in homes.others if album not in homes.members]:
        note += f" Only a tag is left of {listed(emptied, 5)}."
    return note


async def _file_into(planner: Planner, members: dict[Album, list[int]]) -> None:
    before = planner.tree
    made: dict[Album, int] = {(): ROOT}
    for album in sorted({names[:length] for names in members for length in range(1, len(names) + 1)}):
        under, name, images = made[album[:-1]], album[-1], members.get(album, [])
        existing = album_called(before, name, under) if under == ROOT or under in before.names else ROOT
        made[album] = existing
        if not existing:
            made[album] = (await planner.perform(Create(name=name, to=under, images=images, bulk=True)))["cluster"]
        elif moving := actions.outside(planner.run.draft, images, existing):
            await planner.perform(MoveImage(to=existing, images=moving, bulk=True))
