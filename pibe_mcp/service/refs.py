"""From refs and names to ids, with errors that say what became of a ref."""

import asyncio
import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.dates import by_date
from pibe_mcp.errors import PibeError
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.groups import WHOLE, images_of
from pibe_mcp.service.showing import recall
from pibe_mcp.sheets.sheet import Sheet
from pibe_mcp.text import folded, listed, quoted
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.albums import album_names, caseless, counterpart, spelt
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


@dataclass
class Selection:
    """Sorted images, and what the user pointed at directly: single images, and the albums of named clusters."""

    images: Ids
    singled: set[int] = field(default_factory=set)
    albums: set[int] = field(default_factory=set)
    # The rankings that `top` was applied to.
    rankings: list[Ids] = field(default_factory=list)


@dataclass(frozen=True)
class Scope:
    """What to look in: a cluster, or a group or a whole sheet, which count as parts of the root."""

    cluster: int
    # The rest is for a group or a sheet. Its images are sorted.
    ref: str | None = None
    images: Ids | None = None
    # Such as "year" or "town", for a group of `browse by`.
    kind: str | None = None

    def narrowed(self, images: Ids) -> Ids:
        """Those of the cluster's images that are in scope, in their order."""
        return images if self.images is None else images[np.isin(images, self.images)]


def albums_called(tree: Tree, ref: str) -> list[int]:
    """By name, or by the last names on the way to it, as in Trips/Italy."""
    wanted = caseless(spelt(ref, tree.names.values()))
    if exact := [cluster for cluster, name in tree.names.items() if caseless(name) == wanted]:
        return exact
    names = [folded(name) for name in re.split("[/›]", ref)]
    last = (cluster for cluster, name in tree.names.items() if folded(name) == names[-1])
    return [cluster for cluster in last if list(map(folded, album_names(tree, cluster)))[-len(names) :] == names]


def sheet_and_group(ref: str) -> tuple[str, int] | None:
    """s7.2 is the second group of s7. The group is 0 for a whole sheet."""
    found = re.fullmatch(r"(s[0-9]{1,12})(?:\.([1-9][0-9]{0,3}))?", ref.strip(), re.IGNORECASE | re.ASCII)
    return (found[1], int(found[2] or 0)) if found else None


@dataclass
class Refs:
    call: Call
    tree: Tree
    # The tree of a preview that is being amended. The refs of its new albums stand for the same albums here.
    amended: Tree | None = None

    async def cluster(self, ref: str | None) -> int:
        if not ref:
            return ROOT
        if (cluster := number_of(ref, "c")) is not None:
            if self.tree.find(cluster):
                return cluster
            is_new = cluster not in self.call.head.tree.names
            if self.amended and is_new and (album := counterpart(self.amended, cluster, self.tree)):
                return album
            raise await self._gone(cluster)
        if (image := number_of(ref, "i")) is not None:
            raise PibeError(
                f"{ref} is an image, and a cluster is needed here.",
                f"It is in c{self.tree.leaf_of(self.image(f'i{image}'))}.",
                "bad_argument",
            )
        found = albums_called(self.tree, ref)
        if not found and sheet_and_group(ref):
            raise PibeError(
                f"{ref.strip()} stands for images, and a cluster is needed here.",
                f'Make an album of them first: {{"do": "create", "name": NAME, "images": ["{ref.strip()}"]}}.',
                "bad_argument",
            )
        if len(found) > 1:
            options = [f"c{c} ({quoted('/'.join(album_names(self.tree, c)))})" for c in found]
            raise PibeError(f"Several albums are called {quoted(ref)}: {listed(options)}.", "Use a ref.", "ambiguous")
        if not found:
            close = difflib.get_close_matches(ref[:200], list(self.tree.names.values()), 3)
            hint = (
                f"Did you mean {' or '.join(map(quoted, close))}?"
                if close
                else "A guessed name (with ?) is not an album."
            )
            raise PibeError(
                f"{quoted(ref, 80)} is neither a cluster's ref, such as c12, nor an album's name.",
                f"{hint} `browse` shows the refs.",
                "not_found",
            )
        return found[0]

    async def scope(self, ref: str | None) -> Scope:
        if not ref or not (part := sheet_and_group(ref)) or albums_called(self.tree, ref):
            return Scope(await self.cluster(ref))
        sheet = await self._recalled(part[0])
        kind = next((tile.section for tile in sheet.tiles if tile.is_group and tile.group == part[1]), None)
        return Scope(ROOT, ref.strip().lower(), (await self.images([ref])).images, kind)

    async def around(self, group: str) -> Ids:
        """All the images that a group of `browse by` was drawn from."""
        return await self._groups(group.partition(".")[0], [WHOLE])

    def image(self, ref: str) -> int:
        if (image := number_of(ref, "i")) is None:
            raise PibeError(
                f"{quoted(ref, 80)} is not an image's ref, such as i345.",
                "Take one from a sheet's legend.",
                "bad_argument",
            )
        if not self.tree.holds(image):
            raise PibeError(
                f"There is no image i{image} in this tree.",
                "Take a ref from a current sheet: `browse` or `search`.",
                "not_found",
            )
        return image

    async def images(self, refs: Sequence[str], top: int | None = None) -> Selection:
        """A cluster stands for all its images, and a sheet for those of its tiles, as they were when it was shown."""
        selection, clusters, shown = Selection(as_ids(())), set(), as_ids(())
        for ref in dict.fromkeys(refs):
            if number_of(ref, "i") is not None:
                selection.singled.add(self.image(ref))
            elif part := sheet_and_group(ref):
                shown = np.union1d(shown, await self._sheet(*part, top, selection))
            else:
                clusters.add(await self.cluster(ref or "?"))
        selection.albums = set(map(self.tree.album_of, clusters))
        outermost = [cluster for cluster in clusters if clusters.isdisjoint(self.tree.path(cluster)[:-1])]
        if top and not selection.rankings:
            raise PibeError(
                "`top` needs a search's sheet in `images`, such as s7.", "Search first, or drop `top`.", "bad_argument"
            )
        images = np.concatenate([as_ids(selection.singled), shown, *map(self.tree.members, outermost)])
        selection.images = await asyncio.to_thread(np.unique, images) if len(images) else images
        return selection

    async def in_order(self, refs: Sequence[str]) -> list[int]:
        """The images as they are named, each at its first place. Those of a sheet are in the order of its tiles."""
        images: list[int] = []
        for ref in refs:
            if number_of(ref, "i") is not None:
                images.append(self.image(ref))
                continue
            some = (await self.images([ref])).images.tolist()
            if part := sheet_and_group(ref):
                some = await self._as_shown(part[0], some)
            images += some
        return list(dict.fromkeys(images))

    async def _as_shown(self, ref: str, images: list[int]) -> list[int]:
        """A sheet of groups shows no order of images, so theirs are by date."""
        sheet = await self._recalled(ref)
        if any(tile.is_group for tile in sheet.tiles):
            dated, _ = await asyncio.to_thread(by_date, self.call.collection.visible, as_ids(images))
            return list(dated.tolist())
        places = {tile.image: place for place, tile in enumerate(sheet.tiles)}
        return sorted(images, key=lambda image: places.get(image, len(places)))

    async def _recalled(self, ref: str) -> Sheet:
        return (await asyncio.to_thread(recall, self.call.collection.trail, ref))[0]

    async def _groups(self, sheet: str, numbers: list[int]) -> Ids:
        def read() -> Ids:
            images = np.concatenate([as_ids(()), *images_of(self.call.collection.trail, int(sheet[1:]), numbers)])
            return np.unique(images[self.tree.present(images)])

        return await asyncio.to_thread(read)

    async def _sheet(self, ref: str, group: int, top: int | None, selection: Selection) -> Ids:
        sheet, stored = await asyncio.to_thread(recall, self.call.collection.trail, ref)
        tiles = [tile for tile in sheet.tiles if not group or tile.group == group]
        if group and not tiles:
            raise PibeError(f"{ref} has no group {group}.", "Take a group's ref from its legend.", "not_found")
        if any(tile.is_group for tile in tiles):
            return await self._groups(ref, [tile.group for tile in tiles])
        if group:
            images = as_ids(tile.image for tile in tiles)
        elif sheet.duplicates is not None:
            # Only its extras have a group, so what is meant for copies can't reach an original.
            images = as_ids(tile.image for tile in sheet.tiles if tile.group)
        elif top and sheet.hits is not None and stored is not None:
            if top > len(stored) and sheet.deeper:
                raise PibeError(
                    f"{ref} ranked only the best {len(stored):,}.",
                    f"Search again with start={top} and use that sheet.",
                    "limit",
                )
            selection.rankings.append(stored)
            images = stored[:top]
        else:
            images = as_ids(tile.image for tile in sheet.tiles if not tile.is_cluster and tile.mark != "out")
            if clusters := [int(tile.ref[1:]) for tile in sheet.tiles if tile.is_cluster and not tile.section]:
                then = (await self.call.view_of(sheet.head, sheet.preview)).tree
                images = np.concatenate([images, *(then.members(c) for c in clusters if then.find(c))])
                images = images if stored is None else np.intersect1d(images, stored)
        return images[self.tree.present(images)]

    async def _gone(self, cluster: int) -> PibeError:
        collection = self.call.collection
        events = await collection.store.patching(cluster, self.call.head.seq)
        if not events:
            return PibeError(
                f"There is no cluster c{cluster}.",
                "`browse` shows the current refs; a preview's new clusters need its `preview` ref until commit.",
                "not_found",
            )
        event, deleted = events[0]
        if not deleted:
            return PibeError(
                f"c{cluster} is not in this version of the tree: it is newer, or an earlier action here removed it.",
                "Browse this version for its refs.",
                "not_found",
            )
        before, header = await collection.tree_at(event - 1), await collection.store.header(event)
        images = before.sample(cluster, 200).tolist() if before.find(cluster) else []
        return PibeError(
            f"c{cluster} was removed by e{event} ({header.summary}). {self._whereabouts(images)}",
            f"To see it as it was, browse with at=e{event - 1}.",
            "not_found",
        )

    def _whereabouts(self, images: list[int]) -> str:
        paths = [self.tree.path(self.tree.leaf_of(image)) for image in images if self.tree.holds(image)]
        if not paths:
            return "It left no images."
        shared = sum(len(set(level)) == 1 for level in zip(*paths, strict=False))
        if shared > 1:
            home = paths[0][shared - 1]
            album = self.tree.album_of(home)
            return f"Its images are now in {label(self.tree, home)}" + (
                "." if album in (ROOT, home) else f", in {label(self.tree, album)}."
            )
        homes = Counter(self.tree.album_of(path[-1]) or path[min(1, len(path) - 1)] for path in paths)
        return f"Its images are now in {listed([label(self.tree, home) for home, _ in homes.most_common()], 5)}."
