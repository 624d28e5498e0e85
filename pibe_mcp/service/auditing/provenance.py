"""Why an image is where it is: what each event did to it, telling people's moves from automatic re-clustering."""

import asyncio

from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import EventText
from pibe_mcp.log.steps import Nest, Rename, SetCover
from pibe_mcp.results.auditing import Effect, Placing
from pibe_mcp.service.call import Call
from pibe_mcp.tree.patch import Patch


async def story(call: Call, image: int) -> tuple[dict[int, list[Effect]], Placing | None]:
    """What each event that concerns the image did to it, and the last choice that placed it."""
    store, tree = call.collection.store, call.head.tree
    above = [cluster for cluster in tree.path(tree.leaf_of(image)) if tree[cluster].shape.kept]
    refs = [f"i{image}", *(f"c{cluster}" for cluster in above)]
    in_effect = (await Effects.of(store, 1, call.head.seq)).in_effect
    effects, placed_by = {}, None
    for event in await call.log.mentioning(refs, 0, call.head.seq, or_wide=True):
        row = await store.row(event)
        found, chosen = await asyncio.to_thread(_effects, row, image, above)
        header = row.parsed_header()
        if found:
            effects[event] = found
        if chosen and header.kind == "change" and event in in_effect:
            placed_by = Placing(event=f"e{event}", who=header.author.name, reason=header.reason)
    return effects, placed_by


def _leaf(patch: Patch, image: int) -> str | None:
    return next((f"c{cluster}" for cluster, shape in patch.clusters.items() if shape and image in shape.images), None)


def _effects(row: EventText, image: int, above: list[int]) -> tuple[list[Effect], bool]:
    """What an event did to the image, and whether someone meant that."""
    intent, outcome, inverse = row.parsed_intent(), row.parsed_outcome(), row.parsed_inverse()
    before, after = _leaf(inverse, image), _leaf(outcome, image)
    effects, chosen = [], image in intent.moved
    if chosen:
        effects.append(Effect(what="moved", cluster=after, source=before if before != after else None))
    elif before and after and before != after:
        effects.append(Effect(what="regrouped", cluster=after, source=before))
    elif before != after:
        effects.append(Effect(what="added" if after else "excluded", cluster=after))
    for step in intent.steps:
        if isinstance(step, Nest | Rename) and step.cluster in above and not chosen:
            effects.append(Effect(what="nested" if isinstance(step, Nest) else "named", cluster=f"c{step.cluster}"))
            earlier = inverse.clusters.get(step.cluster)
            chosen = bool(earlier and not earlier.kept)
        if image in step.mentioned() and isinstance(step, SetCover):
            effects.append(Effect(what="cover", cluster=f"c{step.cluster}"))
        elif image in step.mentioned():
            effects.append(Effect(what="edited"))
    effects += [Effect(what="tagged", tag=tag) for tag, images in outcome.tagged.items() if image in images]
    effects += [Effect(what="untagged", tag=tag) for tag, images in outcome.untagged.items() if image in images]
    return effects, chosen
