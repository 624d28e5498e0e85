"""The verbs that settle or dismiss groups of duplicates."""

import asyncio
from typing import ClassVar

from pibe_mcp.collection.conditions import at_or_below
from pibe_mcp.errors import PibeError
from pibe_mcp.log import settling
from pibe_mcp.service.call import number_of
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.changing.verbs import Verb
from pibe_mcp.service.refs import sheet_and_group
from pibe_mcp.service.showing import recall
from pibe_mcp.service.viewing.lookalikes.finding import find, keeping, open_comparisons
from pibe_mcp.service.viewing.lookalikes.groups import Group, Member
from pibe_mcp.text import counted, listed, quoted

SHOW = "`duplicates` shows the groups."


class DismissVerb(Verb, do="dismiss"):
    chosen: Chosen
    needs_images: ClassVar[bool] = True

    async def resolve(self, resolver: Resolver) -> Plannable:
        groups = await _groups(resolver, self.chosen)
        resolver.planner.notes.append("Every file of these groups stays, and none will be listed as removable.")
        return settling.Dismiss(ruled=[_ruled(group).replace(named=False, mark="", marks=[]) for group in groups])


class SettleVerb(Verb, do="settle"):
    chosen: Chosen
    image: str = ""
    text: str = ""

    async def resolve(self, resolver: Resolver) -> Plannable:
        chosen = self.chosen
        if not (chosen.images or chosen.where):
            if not self.image:
                raise PibeError("settle needs `images`, `where` or `image`.", SHOW, "bad_argument")
            chosen = chosen._replace(images=[self.image])
        groups = await _groups(resolver, chosen)
        if self.image or self.text:
            groups = await asyncio.to_thread(self._with_keepers, resolver, groups)
        resolver.planner.notes.extend(_effects(resolver, groups))
        return settling.Settle(ruled=list(map(_ruled, groups)))

    def _with_keepers(self, resolver: Resolver, groups: list[Group]) -> list[Group]:
        resolver.call.named_files |= bool(self.text)
        image, is_there = resolver.refs.image(self.image) if self.image else None, at_or_below(self.text)

        def picked(group: Group) -> Member | None:
            # The files of an exact group are all one image, so only a path can pick among them.
            if group.kind == "exact" and not self.text:
                return None
            fitting = (m for m in group.members if image in (None, m.image) and (not self.text or is_there(m.path)))
            return next(fitting, None)

        keepers = list(map(picked, groups))
        if not any(keepers) and (self.text or not any(image in group.images for group in groups)):
            what = quoted(self.text, 200) if self.text else self.image
            raise PibeError(f"None of these groups has {what}, so it can't be the one to keep.", SHOW, "not_found")
        collection = resolver.call.collection
        with open_comparisons(collection) as comparisons:
            return [
                keeping(collection, comparisons, group, keeper) if keeper else group
                for group, keeper in zip(groups, keepers, strict=True)
            ]


def _ruled(group: Group) -> settling.RuledGroup:
    keeper, marks = group.members[0], group.file_marks
    return settling.RuledGroup(
        topic=group.topic,
        keeper=keeper.image,
        others=sorted(group.images[1:]),
        named=group.named,
        mark=keeper.mark,
        files=len(marks),
        marks=marks,
    )


def _effects(resolver: Resolver, groups: list[Group]) -> list[str]:
    """They name no file, since a preview's notes are stored."""
    tree, extras = resolver.tree, [(group.members[0], extra) for group in groups for extra in group.extras]
    notes = [f"That leaves {counted(len(extras), 'extra file')} for the removable export. No file is touched."]
    if others := [(keeper.image, extra.image) for keeper, extra in extras if extra.image != keeper.image]:
        notes.append(f"Extras: {listed([f'i{extra} (of i{keeper})' for keeper, extra in others], 20)}.")
    albums = {image: tree.album_of(tree.leaf_of(image)) for pair in others for image in pair}
    if filed := [f"i{extra}" for keeper, extra in others if albums[extra] and albums[extra] != albums[keeper]]:
        notes.append(f"In an album that its keeper is not in, and so missing there once removed: {listed(filed, 20)}.")
    if kept := [member for group in groups if group.kind == "resized" for member in group.members[1:] if member.kept]:
        notes.append(f"Kept all the same: {listed([f'i{member.image} ({member.kept})' for member in kept], 8)}.")
    return notes


async def _groups(resolver: Resolver, chosen: Chosen) -> list[Group]:
    """Those of a sheet of duplicates, and those that lie wholly in any other selection."""
    groups, others = [], []
    for ref in dict.fromkeys(chosen.images):
        if (on_sheet := await _on_sheet(resolver, ref)) is None:
            others.append(ref)
        else:
            groups += on_sheet
    if others or not chosen.images:
        groups += await _within(
            resolver, chosen._replace(images=others, except_=[], where=None if others else chosen.where)
        )
    if chosen.where and chosen.images:
        matching = set(await resolver.images(Chosen([], [], chosen.where, None), "duplicates"))
        groups = [group for group in groups if matching.issuperset(group.images)]
    for ref in chosen.except_:
        if (spared := await _on_sheet(resolver, ref)) is None:
            images = set((await resolver.refs.images([ref])).images.tolist())
            spared = [group for group in groups if not images.isdisjoint(group.images)]
        keys = {group.key for group in spared}
        groups = [group for group in groups if group.key not in keys]
    if not groups:
        message = " ".join(["That selects no open group of duplicates.", *resolver.planner.notes])
        raise PibeError(message, f"{SHOW} With all=true it shows those that were ruled on, too.", "not_found")
    return list({group.key: group for group in groups}.values())


async def _on_sheet(resolver: Resolver, ref: str) -> list[Group] | None:
    """None for any other ref. One group may be ruled on again, and a whole sheet leaves earlier rulings alone."""
    if not (part := sheet_and_group(ref)):
        return None
    sheet, _ = await asyncio.to_thread(recall, resolver.call.collection.trail, part[0])
    if (keys := sheet.duplicates) is None:
        return None
    if (number := part[1]) and number not in keys:
        raise PibeError(f"{part[0]} has no group {number}.", "Take a group's number from its legend.", "not_found")
    keys = {number: keys[number]} if number else keys
    found = await find(resolver.call, resolver.tree, {tile.image for tile in sheet.tiles}, patient=True)
    now = {group.key: group for group in found.groups}
    if changed := [f"{part[0]}.{each}" for each, key in keys.items() if key not in now]:
        resolver.planner.notes.append(f"Left open, since its files changed after it was shown: {listed(changed)}.")
    return [now[key] for key in keys.values() if key in now and (number or not now[key].decision(resolver.tree))]


async def _within(resolver: Resolver, chosen: Chosen) -> list[Group]:
    tree, images = resolver.tree, set(await resolver.images(chosen, "duplicates"))
    by_hand = bool(chosen.images) and all(number_of(ref, "i") is not None for ref in chosen.images)
    found = await find(resolver.call, tree, images, patient=by_hand)
    whole = [group for group in found.groups if images.issuperset(group.images)]
    if by_hand:
        # One image stands for all the groups that it is in, and several for the groups that they make up.
        return found.groups if len(images) == 1 else whole or found.groups
    if found.unchecked:
        resolver.planner.notes.append(f"Not compared yet, and left open: {counted(found.unchecked, 'image')}.")
    # A group that was dismissed before it grew is for the user to see again.
    return [
        group
        for group in whole
        if not group.decision(tree) and not any(each and each.decision == "dismissed" for each in group.rulings(tree))
    ]
