"""What albums' rules are, what they have lately filed, and what waits for review."""

import asyncio

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.filing import File, Hold
from pibe_mcp.log.steps import Step
from pibe_mcp.results.sorting import AlbumRule, Collected, Collecting
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing.legends import named
from pibe_mcp.tree import filing


async def collecting(call: Call, since: int | None) -> Collecting | None:
    """`since` is the event before the scans to report on."""
    tree, collected = call.head.tree, []
    rules, waiting = filing.rules(tree), await asyncio.to_thread(filing.waiting, tree)
    if since is not None and (events := await call.log.by_rules(since, call.head.seq)):
        store = call.collection.store
        standing = (await Effects.of(store, events[0], call.head.seq)).in_effect.intersection(events)
        for event, intent in sorted((await store.intents(standing)).items()):
            if (album := intent.steps[0].clusters()["to"]) in tree.names:
                filed, unsure = (int(tree.present(as_ids(_images(intent.steps, kind))).sum()) for kind in (File, Hold))
                collected.append(Collected(event=f"e{event}", album=named(tree, album), filed=filed, unsure=unsure))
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


def _images(steps: list[Step], kind: type[File | Hold]) -> list[int]:
    return [image for step in steps if isinstance(step, kind) for image in step.images]
