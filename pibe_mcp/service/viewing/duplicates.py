"""`duplicates`: groups of copies, versions and bursts, side by side. Nothing is ever deleted."""

import asyncio
from collections import Counter
from dataclasses import dataclass, replace

from pibe_mcp.errors import PibeError
from pibe_mcp.results.common import Cluster
from pibe_mcp.results.duplicates import DUPLICATE_KINDS, DuplicateGroup, DuplicateRole, DuplicatesFound, LeakedFiles
from pibe_mcp.service.arguments.duplicates import Duplicates
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing import legends, tiling
from pibe_mcp.service.viewing.lookalikes import leaks
from pibe_mcp.service.viewing.lookalikes.finding import Found, find
from pibe_mcp.service.viewing.lookalikes.groups import Group, Member
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.text import counted, joined, printable
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

COLUMNS, ROWS = 6, 5


async def duplicates(call: Call, args: Duplicates) -> DuplicatesFound:
    view = await call.view()
    cluster = await Refs(call, view.tree).cluster(args.within)
    within = None if cluster == ROOT else set((await asyncio.to_thread(view.tree.members, cluster)).tolist())
    if args.between:
        found, sides = await leaks.between(call, view.tree, args.between, within)
        return await asyncio.to_thread(_Showing(call, view, args, found, sides).page)
    found = await find(call, view.tree, within)
    if within is not None:
        # The original may lie outside, and is then shown too.
        found.groups = [group for group in found.groups if sum(each.image in within for each in group.members) > 1]
    return await asyncio.to_thread(_Showing(call, view, args, found, {}).page)


def _pages(groups: list[Group]) -> list[list[int | None]]:
    """For each page, the group in each cell. A group is never broken over two rows; a long one is cut to one row."""
    cells: list[int | None] = []
    for number, group in enumerate(groups, 1):
        size, room = min(len(group.members), COLUMNS), -len(cells) % COLUMNS
        if room < size:
            cells += [None] * room
        cells += [number] * size
    return [cells[start : start + COLUMNS * ROWS] for start in range(0, len(cells), COLUMNS * ROWS)] or [[]]


def _album(tree: Tree, image: int) -> Cluster | None:
    return legends.named(tree, album) if (album := tree.album_of(tree.leaf_of(image))) else None


@dataclass
class _Showing:
    call: Call
    view: View
    args: Duplicates
    found: Found
    # With `between`: for each file, which of the two folders it is in.
    sides: dict[str, int]

    def page(self) -> DuplicatesFound:
        tree, args = self.view.tree, self.args
        decisions = [None if args.between else group.decision(tree) for group in self.found.groups]
        listed = [each for each in zip(self.found.groups, decisions, strict=True) if args.all or not each[1]]
        groups = [group for group, _ in listed]
        pages = _pages(groups)
        (cells,) = pages[tiling.paged(len(pages), 1, args.page)[0]]
        here = {number: listed[number - 1] for number in cells if number}
        records = self.call.collection.visible.records_without_files(
            [image for group, _ in here.values() for image in group.images]
        )
        if any(image not in records for group, _ in here.values() for image in group.images):
            raise PibeError("A scan changed these files a moment ago.", "Call `duplicates` again.", "stale")
        described = {
            number: DuplicateGroup(
                group=number,
                kind=group.kind,
                best=f"i{group.members[0].image}",
                reason=group.reason,
                decision=decision,
                images=[f"i{member.image}" for member in group.members],
                paths=[printable(member.path) for member in group.members],
                sizes=[(records[member.image].width, records[member.image].height) for member in group.members],
                albums=[_album(tree, member.image) for member in group.members],
                roles=[self._role(group, member, is_dismissed=decision == "dismissed") for member in group.members],
                kept_because=[member.kept if place else "" for place, member in enumerate(group.members)],
            )
            for number, (group, decision) in here.items()
        }
        tiles = {number: iter(_tiles(group)) for number, group in described.items()}
        section = Section([next(tiles[number]) if number else None for number in cells], columns=COLUMNS)
        extras = sum(len(group.extras) for group, decision in listed if decision != "dismissed" and not args.between)
        sheet = arrange(self._title(groups, extras, len(pages)), [section])
        if not args.between:
            sheet = replace(sheet, duplicates={number: group.key for number, (group, _) in here.items()})
        return DuplicatesFound(
            **vars(show(self.call, self.view, sheet)),
            groups=list(described.values()),
            total=len(groups),
            extras=extras,
            settled=decisions.count("settled"),
            dismissed=decisions.count("dismissed"),
            unchecked=self.found.unchecked,
            unread=self.found.unread,
            leaks=self._leaks(),
            page=args.page,
            pages=len(pages),
        )

    def _role(self, group: Group, member: Member, *, is_dismissed: bool) -> DuplicateRole:
        if self.args.between:
            return "second folder" if self.sides[member.path] else "first folder"
        if member is group.members[0]:
            return "best"
        if group.kind == "version" or group.kind == "burst":
            return group.kind
        return "kept" if member.kept or is_dismissed else "extra"

    def _leaks(self) -> list[LeakedFiles] | None:
        counts = Counter(self.sides.values())
        return [
            LeakedFiles(folder=printable(name), files=counts[n]) for n, name in enumerate(self.args.between)
        ] or None

    def _title(self, groups: list[Group], extras: int, pages: int) -> str:
        """It names no folder, since the trail keeps it after that folder is excluded."""
        counts = Counter[str](group.kind for group in groups)
        kinds = ", ".join(f"{words}: {counts[kind]:,}" for kind, words in DUPLICATE_KINDS.items() if counts[kind])
        what = "In both folders" if self.args.between else "Duplicates"
        return joined(
            joined(f"{what}: {counted(len(groups), 'group')}", kinds and f"({kinds})", by=" "),
            groups and not self.args.between and counted(extras, "extra"),
            pages > 1 and f"page {self.args.page} of {pages}",
        )


def _tiles(group: DuplicateGroup) -> list[Tile]:
    tiles = []
    for ref, role in zip(group.images, group.roles, strict=True):
        # An exact copy has the ref of its original, so nothing that is done to a ref can reach it alone.
        is_same_image = group.kind == "exact" and role == "extra"
        tile = Tile(
            ref,
            legends.id_of(ref),
            note=f"group {group.group}: {'copy' if is_same_image else role.removesuffix(' folder')}",
            mark="best" if role == "best" else "",
            section=f"group {group.group}",
            group=group.group if role == "extra" and not is_same_image else 0,
        )
        tiles.append(tile)
    return tiles
