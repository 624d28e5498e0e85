"""A before-and-after sheet of two trees, for previews and for diffs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pibe_mcp.arrays import Ids, evenly
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.log.events import Cut
from pibe_mcp.ranking import outliers
from pibe_mcp.results.sheets import ComparedSection
from pibe_mcp.service.showing import shown_tile
from pibe_mcp.service.viewing import tiling
from pibe_mcp.service.viewing.legends import id_of, named
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.sheets.tiles import MEMBERS
from pibe_mcp.text import counted, listed, quoted
from pibe_mcp.tree import texts
from pibe_mcp.tree.albums import tag_spellings
from pibe_mcp.tree.annotations import clusters_among, images_among
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

CLUSTERS, IMAGES, EDGE, CUTS = 6, 27, 9, 6


def cut_at(ranking: Ids, top: int, action: int, purpose: str) -> Cut:
    top = min(top, len(ranking))
    first = max(top - EDGE, 0)
    around = dict(enumerate(ranking[first : top + EDGE].tolist(), first + 1))
    return Cut(action=action, purpose=purpose, top=top, around=around)


@dataclass
class Comparison:
    meaning: Meaning
    before: Tree
    after: Tree
    # The images to mark, and the clusters that the change is about, the most telling first.
    moved: Ids
    focus: Sequence[int]
    verb: str = "Moved"
    # For a change of tags: each gain or loss in words, with its images.
    retagged: Mapping[str, set[int]] = field(default_factory=dict)

    def homes(self, tree: Tree, other: Tree) -> list[int]:
        """Where the moved images are in one tree: their albums, or else their leaves."""
        sample = self.moved[evenly(len(self.moved), 200)]
        leaves = tree.leaves_of(sample[tree.present(sample)]).tolist()
        homes = Counter[int]()
        for leaf, count in Counter(leaves).items():
            homes[tree.album_of(leaf) or next(c for c in tree.path(leaf) if c == leaf or not other.find(c))] += count
        return [cluster for cluster, _ in homes.most_common()]

    def arranged(self, title: str, cuts: Sequence[Cut] = ()) -> tuple[Sheet, list[ComparedSection]]:
        """With several cuts, each gets a row, and those rows are the whole sheet. The sections list everything."""
        before, after = self.before, self.after
        homes = self.homes(before, after) if self.focus else [*self.homes(after, before), *self.homes(before, after)]
        # A revert does not name the albums that its images return to.
        homes += [c for c in self.homes(after, before) if c in after.names]
        shown = [c for c in dict.fromkeys([*self.focus, *homes]) if c != ROOT or not self.focus]
        earlier = [c for c in shown if before.find(c)]
        some = f", {CLUSTERS} of the clusters that change" if len(earlier) > CLUSTERS else ""
        earlier = earlier[:CLUSTERS]
        later = [c for c in shown if after.find(c) and (c in earlier or not before.find(c))]
        more = f", {CLUSTERS} of {len(later):,} clusters" if len(later) > CLUSTERS else ""
        sections = [
            Section([self._before(cluster) for cluster in earlier], f"Before{some}", scale=1.5),
            Section([self._after(cluster) for cluster in later[:CLUSTERS]], f"After{more}", scale=1.5),
            self._moved(IMAGES - 2 * EDGE if cuts else IMAGES),
        ]
        sheet, compared = self._with_edges(title, sections, cuts)
        compared[1].others = [named(after, cluster) for cluster in later[CLUSTERS:]]
        return sheet, [section for section in compared if section.tiles]

    def of_annotations(self, title: str, change: Change, cuts: Sequence[Cut]) -> tuple[Sheet, list[ComparedSection]]:
        """For a change that leaves every cluster as it is, and so has no before and after: just what it is about."""
        after, most = self.after, IMAGES - 2 * EDGE if cuts else IMAGES
        keys = {key: kind for kind, key in change.annotated()}
        tags = tag_spellings(after)
        orders = {
            tags[key[1:]]: texts.given_order(after, tags[key[1:]]) for key in keys if key[1:] in tags and key[0] == "#"
        }
        sections, in_order = [], set[int]()
        for tag, order in list(orders.items())[:CUTS]:
            if order is not None:
                images = order[:most].tolist()
                tiles = [Tile(f"i{i}", i, note=f"#{n}", rank=n, section="in order") for n, i in enumerate(images, 1)]
                sections.append(Section(tiles, f"{quoted(tag)} in order"))
                in_order.update(order.tolist())
        if not in_order.issuperset(self.moved.tolist()):
            sections.append(self._moved(most))
        if images := [image for image in images_among(keys) if after.holds(image) and image not in in_order][:most]:
            sections.append(
                Section([Tile(f"i{image}", image, section="noted") for image in images], "Changed in place")
            )
        albums = [album for album in clusters_among(keys) if after.find(album)][:CLUSTERS]
        sections.append(Section([self._after(album) for album in albums], "Albums", scale=1.5))
        sheet, compared = self._with_edges(title, sections, cuts)
        return sheet, [section for section in compared if section.tiles]

    def _with_edges(
        self, title: str, sections: list[Section], cuts: Sequence[Cut]
    ) -> tuple[Sheet, list[ComparedSection]]:
        edges = [section for cut in cuts[:CUTS] for section in self._edges(cut, alone=len(cuts) == 1)]
        sheet = arrange(title, edges if len(cuts) > 1 else [*sections, *edges], widest=200)
        boxes = {(tile.section, tile.ref, tile.rank): tile.box for tile in sheet.tiles}
        return sheet, [self._compared(section, boxes) for section in (*sections, *edges)]

    def _moved(self, most: int) -> Section:
        moved = self.moved[self.after.present(self.moved)]
        heading = f"{self.verb}: {counted(len(moved), 'image')}"
        if len(moved) > most:
            moved = moved[evenly(len(moved), 2_000)]
            moved = moved[outliers(self.after.space.vectors(moved).astype(np.float32))[:most]]
            heading += f", of which these {most} are the least typical"
        tiles = [Tile(f"i{image}", image, mark="moved", section="moved") for image in moved.tolist()]
        if len(self.retagged) > 1:
            tiles = [replace(tile, note=self._tags_of(id_of(tile.ref))) for tile in tiles]
        if self._has_several_destinations:
            names = (self.after.names.get(album, "no album") for album in self.after.albums_of(moved).tolist())
            tiles = [replace(tile, album=f"→ {name}") for tile, name in zip(tiles, names, strict=True)]
        return Section(tiles, heading)

    def _tags_of(self, image: int) -> str:
        return listed([words for words, images in self.retagged.items() if image in images], 3)

    @cached_property
    def _has_several_destinations(self) -> bool:
        moved = self.moved[self.before.present(self.moved) & self.after.present(self.moved)]
        was, became = self.before.albums_of(moved), self.after.albums_of(moved)
        return len(np.unique(became[was != became])) > 1

    def _edges(self, cut: Cut, *, alone: bool) -> list[Section]:
        reach, top = EDGE if alone else EDGE // 2, cut.top
        above, below = [], []
        for rank, image in cut.around.items():
            if top - reach < rank <= top + reach and self.after.holds(image):
                tile = Tile(f"i{image}", image, note=f"#{rank}", rank=rank, section="above the cut")
                if rank <= top:
                    above.append(replace(tile, mark="moved" if image in self.moved else ""))
                else:
                    below.append(replace(tile, section="below the cut", mark="out"))
        if alone:
            return [
                Section(above, f"Last ranks above the cut for {cut.purpose}"),
                Section(below, "First ranks below it"),
            ]
        return [Section([*above, *below], f"The cut for {cut.purpose}, after #{top:,} (red is below it)")]

    def _compared(self, section: Section, boxes: Mapping[Any, tuple[int, int, int, int]]) -> ComparedSection:
        tiles = [shown_tile(tile) for tile in section.tiles if tile]
        for tile in tiles:
            tile.box = boxes.get((tile.section, tile.ref, tile.rank), tile.box)
        images = {id_of(tile.ref): tile for tile in tiles if not tile.is_cluster}
        subjects = self.meaning.subjects(self.after, list(images))
        for image, tile in images.items():
            tile.subject = subjects.get(image)
            tile.stays = image not in self.moved and tile.section not in ("in order", "noted")
            if image in self.moved and (len(self.focus) > 1 or self._has_several_destinations):
                tile.home = named(self.after, self.after.album_of(self.after.leaf_of(image)))
        return ComparedSection(title=section.title, tiles=tiles, others=[])

    def _before(self, cluster: int) -> Tile:
        tile = replace(tiling.cluster_tile(self.meaning, self.before, cluster), section="before")
        return tile if self.after.find(cluster) else replace(tile, mark="out", note=f"{tile.count:,}, goes")

    def _after(self, cluster: int) -> Tile:
        tile = replace(tiling.cluster_tile(self.meaning, self.after, cluster), section="after")
        if not (old := self.before.find(cluster)):
            return replace(tile, mark="new", note=f"{tile.count:,}, new")
        sample = self.moved[evenly(len(self.moved), 24)].tolist()
        arrived = [i for i in sample if self.after.holds(i, cluster) and not self.before.holds(i, cluster)][:MEMBERS]
        members = tuple(dict.fromkeys([*arrived, *tile.members]))[:MEMBERS]
        note = f"{tile.count:,} ({tile.count - old.count:+,})" if tile.count != old.count else ""
        return replace(tile, members=members, arrivals=len(arrived), note=note)
