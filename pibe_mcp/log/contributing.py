"""Which of some events still contribute anything to the collection. A revert takes back only those.

Inverting an event that has been taken back would take back someone else's work that happens to look like it.
"""

from collections.abc import Collection, Sequence

from pibe_mcp.log.effects import Effects
from pibe_mcp.log.steps import BackStep, Revert, RevertPart, Step
from pibe_mcp.log.store import Store


async def contributing(store: Store, events: Collection[int], base: int, earlier_steps: Sequence[Step]) -> list[int]:
    """The events to invert, for a revert of `events` that follows event `base` and some steps of its own change."""
    now, named = base + 1, set(events)
    effects = await Effects.of(store, 1, base)
    for step in earlier_steps:
        effects.go_back(now, step)
    # A later undo, redo or revert is a choice too. For each change: the last other event that turned it.
    overruled = {change: seq for seq in range(1, now + 1) if seq not in named for change in effects.turned_in(seq)}

    def stands(event: int, state: Effects) -> bool:
        turned = state.turned_in(event)
        if event in turned:
            return event in state.in_effect
        return any(overruled.get(change, 0) < event for change in turned)

    # First see which changes would be in effect without these events.
    goal = effects.copy()
    for event in sorted(named, reverse=True):
        if stands(event, goal):
            goal.revert(now, event)

    # Then invert only the events that lead there. That leaves out a change and its undo, which cancel.
    ignored = (
        effects.rebuilds | await _only_going_back(store, effects, named) | await _parts_of_named(store, named, base)
    )
    reverts: list[tuple[int, Revert]] = await store.steps(["change"], [Revert], min(named, default=base), base)
    reverted_by = {event: seq for seq, step in reverts if seq in effects.in_effect for event in step.events}
    needed = []
    for event in sorted(named, reverse=True):
        leads_there = any(
            (change in goal.in_effect) == was_in_effect != (change in effects.in_effect)
            for change, was_in_effect in effects.turned_in(event).items()
            if change not in ignored
        )
        was_reverted = event in reverted_by and event not in ignored and event in effects.turned_in(event)
        has_remains = was_reverted and effects.has_remains(event, reverted_by[event])
        if (leads_there and stands(event, effects)) or has_remains:
            effects.revert(now, event)
            needed.append(event)
    return sorted(needed)


async def _only_going_back(store: Store, effects: Effects, events: set[int]) -> set[int]:
    """The reverts and returns that contribute nothing but the turning of other changes."""
    turning = [event for event in events if event in effects.turned_in(event) and len(effects.turned_in(event)) > 1]
    intents = await store.intents(turning)
    return {event for event, intent in intents.items() if all(isinstance(step, BackStep) for step in intent.steps)}


async def _parts_of_named(store: Store, named: set[int], base: int) -> set[int]:
    """The events that did nothing but revert a part of the named ones. The two cancel in that part."""
    found: list[tuple[int, RevertPart]] = await store.steps(["change"], [RevertPart], min(named, default=base), base)
    intents = await store.intents(named.intersection(seq for seq, _ in found))
    return {
        event
        for event, intent in intents.items()
        if all(isinstance(step, RevertPart) and named.issuperset(step.events) for step in intent.steps)
    }
