"""Why an image is where it is: what each event did to it, telling people's moves from automatic re-clustering."""

import asyncio
from dataclasses import dataclass, field

from pibe_mcp.log.annotating import Order
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import EventText, Intent
from pibe_mcp.log.filing import File
from pibe_mcp.log.steps import Add, Create, FileEdited, MoveImage, Nest, Rename, SetCover
from pibe_mcp.results.auditing import Effect, Placing, Provenance
from pibe_mcp.results.common import Cluster
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing import legends
from pibe_mcp.tree import filing, texts
from pibe_mcp.tree.patch import ROOT, Patch
from pibe_mcp.tree.tree import Tree


@dataclass
class Happened:
    """What one event did to an image. Naming albums takes the trees around it, so that waits until it is shown."""

    effects: list[Effect] = field(default_factory=list)
    # Whether someone, or a rule, meant to put the image where it went.
    chosen: bool = False
    # The effects that lack their `album`, each with a cluster in that album. None stands for the image's own.
    unnamed: list[tuple[Effect, int | None]] = field(default_factory=list)

    def add(self, effect: Effect, cluster: int | None) -> None:
        self.effects.append(effect)
        self.unnamed.append((effect, cluster))


@dataclass
class ImageStory:
    call: Call
    image: int
    # The newest first. None stands for a move, which is read only if it is shown.
    events: dict[int, Happened | None]

    @staticmethod
    async def of(call: Call, image: int) -> "ImageStory":
        tree, last = call.head.tree, call.head.seq
        above = [cluster for cluster in tree.path(tree.leaf_of(image)) if tree[cluster].shape.kept]
        events = set(await call.log.mentioning([f"i{image}"], 0, last, or_wide=True))
        for cluster in above:
            events.update(await call.log.reshaping(cluster, last))
        story, moves = ImageStory(call, image, {}), set(await call.log.moving(image, last))
        for event in sorted(events, reverse=True):
            if event in moves:
                # Before this, the image was elsewhere, and what happened to today's clusters did not concern it.
                story.events[event], above = None, []
            elif (happened := await story._read(event, above)).effects:
                story.events[event] = happened
        return story

    def telling(self) -> list[int]:
        """Its events but for automatic re-clustering, which explains nothing to a person."""
        return [
            event
            for event, happened in self.events.items()
            if happened is None or any(effect.what != "regrouped" for effect in happened.effects)
        ]

    async def _read(self, event: int, above: list[int]) -> Happened:
        return await asyncio.to_thread(_happened, await self.call.collection.store.row(event), self.image, above)

    async def effects(self, event: int) -> list[Effect]:
        happened, collection = self.events[event] or await self._read(event, []), self.call.collection
        self.events[event] = happened
        if happened.unnamed:
            after, before = await collection.tree_at(event), await collection.tree_at(event - 1)
            for effect, cluster in happened.unnamed:
                effect.album = _album(after, after.leaf_of(self.image) if cluster is None else cluster)
                if effect.what in ("moved", "filed"):
                    effect.former_album = _album(before, before.leaf_of(self.image))
            if not filing.waiting_among(after, [f"i{self.image}"]):
                happened.effects = [effect for effect in happened.effects if effect.what != "held"]
            happened.unnamed = []
        return happened.effects

    async def provenance(self) -> Provenance:
        call, tree = self.call, self.call.head.tree
        path = await asyncio.to_thread(legends.path_to, call.collection.meaning, tree, tree.leaf_of(self.image))
        return Provenance(image=f"i{self.image}", path=path, placed_by=await self._last_choice())

    async def _last_choice(self) -> Placing | None:
        call = self.call
        chosen = [event for event, happened in self.events.items() if happened is None or happened.chosen]
        # The latest is usually in effect, and then only the log since that is read.
        for some in (chosen[:1], chosen[1:]):
            effects = await Effects.of(call.collection.store, min(some, default=call.head.seq), call.head.seq)
            if event := max((effects.in_effect - effects.rebuilds).intersection(some), default=None):
                break
        else:
            return None
        (header,) = await call.log.headers([event])
        filed = next((effect for effect in await self.effects(event) if effect.what == "filed"), None)
        return Placing(
            event=f"e{event}", who=header.author.name, via=header.author.via, reason=header.reason, filed=filed
        )


def _album(tree: Tree, cluster: int) -> Cluster | None:
    album = tree.album_of(cluster) if tree.find(cluster) else ROOT
    return None if album == ROOT else legends.named(tree, album)


def _leaf(patch: Patch, image: int) -> str | None:
    return next((f"c{cluster}" for cluster, shape in patch.clusters.items() if shape and image in shape.images), None)


def _happened(row: EventText, image: int, above: list[int]) -> Happened:
    intent, outcome, inverse = row.parsed_intent(), row.parsed_outcome(), row.parsed_inverse()
    before, after = _leaf(inverse, image), _leaf(outcome, image)
    happened = Happened(chosen=image in intent.moved)
    if happened.chosen:
        move = _move(intent, image, by_rule=row.parsed_header().author.via == "rule")
        move.cluster, move.source = after, before if before != after else None
        happened.add(move, None)
    elif before and after and before != after:
        happened.effects.append(Effect(what="regrouped", cluster=after, source=before))
    elif any(isinstance(step, Add) and step.to != ROOT and image in step.images for step in intent.steps):
        happened.add(Effect(what="added", cluster=after), None)
    elif before != after:
        happened.effects.append(Effect(what="added" if after else "excluded", cluster=after))
    _add_steps(happened, intent, inverse, image, above)
    happened.effects += [Effect(what="tagged", tag=tag) for tag, some in outcome.tagged.items() if image in some]
    happened.effects += [Effect(what="untagged", tag=tag) for tag, some in outcome.untagged.items() if image in some]
    _add_annotations(happened, outcome, f"i{image}")
    return happened


def _move(intent: Intent, image: int, *, by_rule: bool) -> Effect:
    """A later step of the same event may have corrected a sort."""
    steps = [step for step in intent.steps if isinstance(step, MoveImage | Create) and image in step.images]
    if not steps or not isinstance(step := steps[-1], File):
        return Effect(what="moved")
    sureness = step.sureness[step.images.index(image)] if step.sureness else None
    return Effect(what="filed", by="rule" if by_rule else "sort", sureness=sureness)


def _add_steps(happened: Happened, intent: Intent, inverse: Patch, image: int, above: list[int]) -> None:
    """What only the steps tell."""
    for step in intent.steps:
        if isinstance(step, Nest | Rename) and step.cluster in above and not happened.chosen:
            effect = Effect(what="nested" if isinstance(step, Nest) else "named", cluster=f"c{step.cluster}")
            happened.add(effect, step.cluster)
            earlier = inverse.clusters.get(step.cluster)
            happened.chosen = bool(earlier and not earlier.kept)
        elif isinstance(step, SetCover) and image in step.images:
            happened.add(Effect(what="cover", cluster=f"c{step.cluster}"), step.cluster)
        elif isinstance(step, Order) and image in step.images:
            happened.effects.append(Effect(what="ordered", tag=step.name))
        elif isinstance(step, FileEdited) and image in step.images:
            happened.effects.append(Effect(what="edited"))


def _add_annotations(happened: Happened, outcome: Patch, key: str) -> None:
    noted = {kind: edits[key] for kind, edits in outcome.annotations.items() if key in edits}
    if texts.CAPTION in noted:
        caption = noted[texts.CAPTION]
        happened.effects.append(Effect(what="captioned", text=caption) if caption else Effect(what="uncaptioned"))
    if filing.CONFIRMED in noted:
        happened.effects.append(Effect(what="confirmed" if noted[filing.CONFIRMED] else "unconfirmed"))
    if likely := noted.get(filing.UNSURE):
        happened.add(Effect(what="held"), int(likely))
