"""What albums' rules are, what they have lately filed, and what waits for review."""

import asyncio

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.filing import File, Hold
from pibe_mcp.results.sorting import AlbumRule, Collected, Collecting
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing.legends import named
from pibe_mcp.tree import filing

NAMED = 6


async def rule_steps(call: Call, after: int, last: int) -> list[tuple[int, File | Hold]]:
    """What rules did in a stretch of the log, where that is still in effect."""
    if not (events := await call.log.by_rules(after, last)):
        return []
    store = call.collection.store
    intents = await store.intents((await Effects.of(store, events[0], last)).in_effect.intersection(events))
    return [(seq, step) for seq in sorted(intents) for step in intents[seq].steps if isinstance(step, File | Hold)]


async def collecting(call: Call, since: int | None) -> Collecting | None:
    """`since` is the event before the scans to report on."""
    tree, by_event = call.head.tree, dict[int, Collected]()
    rules, waiting = filing.rules(tree), await asyncio.to_thread(filing.waiting, tree)
    for seq, step in [] if since is None else await rule_steps(call, since, call.head.seq):
        images = as_ids(step.images)
        if step.to in tree.names and len(images := images[tree.present(images)]):
            empty = Collected(event=f"e{seq}", album=named(tree, step.to), filed=0, unsure=0, images=[])
            entry = by_event.setdefault(seq, empty)
            if isinstance(step, File):
                entry.filed, entry.images = len(images), [f"i{image}" for image in images[:NAMED]]
            else:
                entry.unsure = len(images)
    collected = list(by_event.values())
    if not (rules or waiting or collected):
        return None
    return Collecting(
        rules=[
            AlbumRule(album=named(tree, album), learns=rule.learns, where=rule.where) for album, rule in rules.items()
        ],
        collected=collected,
        filed=sum(each.filed for each in collected),
        unsure=sum(each.unsure for each in collected),
        waiting=len(waiting),
    )
