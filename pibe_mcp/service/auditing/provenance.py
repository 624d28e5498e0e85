"""Why an image is where it is: what each event did to it, telling people's moves from automatic re-clustering."""

import asyncio

from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import EventText
from pibe_mcp.log.steps import Nest, Rename, SetCover
from pibe_mcp.results.auditing import Placing
from pibe_mcp.service.call import Call
from pibe_mcp.text import quoted
from pibe_mcp.tree.patch import Patch


async def story(call: Call, image: int) -> tuple[dict[int, str], Placing | None]:
    """A sentence for each event that concerns the image, and the last choice that placed it."""
    store, tree = call.collection.store, call.head.tree
    above = [cluster for cluster in tree.path(tree.leaf_of(image)) if tree[cluster].shape.kept]
    refs = [f"i{image}", *(f"c{cluster}" for cluster in above)]
    in_effect = (await Effects.of(store, 1, call.head.seq)).in_effect
    effects, placed_by = {}, None
    for event in await call.log.mentioning(refs, 0, call.head.seq, or_wide=True):
        row = await store.row(event)
        effect, chosen = await asyncio.to_thread(_effect, row, image, above)
        header = row.parsed_header()
        if effect:
            effects[event] = effect
        if chosen and header.kind == "change" and event in in_effect:
            placed_by = Placing(event=f"e{event}", who=header.author.name, reason=header.reason)
    return effects, placed_by


def _leaf(patch: Patch, image: int) -> int | None:
    return next((cluster for cluster, shape in patch.clusters.items() if shape and image in shape.images), None)


def _effect(row: EventText, image: int, above: list[int]) -> tuple[str, bool]:
    """What an event did to the image, and whether someone meant that."""
    intent, outcome, inverse = row.parsed_intent(), row.parsed_outcome(), row.parsed_inverse()
    before, after = _leaf(inverse, image), _leaf(outcome, image)
    effects, chosen = [], image in intent.moved
    if chosen:
        effects.append("moved on purpose" if before == after else f"moved on purpose, from c{before} to c{after}")
    elif before != after:
        if before is None or after is None:
            effects.append("excluded" if after is None else f"scanned in, and placed automatically in c{after}")
        else:
            effects.append(f"regrouped by automatic re-clustering, from c{before} to c{after}")
    for step in intent.steps:
        if isinstance(step, Nest | Rename) and step.cluster in above and not chosen:
            effects.append(f"its cluster c{step.cluster} was {'moved whole' if isinstance(step, Nest) else 'named'}")
            earlier = inverse.clusters.get(step.cluster)
            chosen = bool(earlier and not earlier.kept)
        if image in step.mentioned():
            effects.append(
                f"made the cover of c{step.cluster}" if isinstance(step, SetCover) else "its file was edited"
            )
    for words, tags in (("tagged", outcome.tagged), ("lost the tag", outcome.untagged)):
        effects += [f"{words} {quoted(tag)}" for tag, images in tags.items() if image in images]
    return f"this image: {'; '.join(effects)}" if effects else "", chosen
