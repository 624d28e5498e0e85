"""Getting a change into the log while other tasks and processes do the same."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import BY_USERS, Author, Header, Kind, Proposal
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import Add, BackStep, PartStep, Rebuild, Removal, Return, Revert
from pibe_mcp.log.timeline import Head, Timeline
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.change import has_subject
from pibe_mcp.tree.conflicts import annotated_since, conflicts, surprises
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.tree import Misfit

Plan = Callable[[Run], Awaitable[Proposal]]
Appended = tuple[Header, Head | None]


class Stale(PibeError):
    """`refs` are the clusters, images and tags that have changed since event `base`, if it is down to some."""

    def __init__(self, base: int, refs: Sequence[str] = ()) -> None:
        super().__init__("The tree changed while this was being worked out.", "Try again.", "stale")
        self.base, self.refs = base, refs


async def propose(timeline: Timeline, plan: Plan, *, locked: bool = False) -> Proposal:
    """Work a change out at the head, and reserve the cluster ids that it uses.

    The plan first runs on the next free ids. If someone else takes them meanwhile, it runs again on reserved ones.
    """
    store, head = timeline.store, await timeline.catch_up()
    first, reserved = await store.value("SELECT next_id FROM counter"), 0
    while True:
        run = Run(timeline, head.seq, head.tree, first)
        proposal = await plan(run)
        if run.draft.next_id - first <= reserved:
            return proposal
        reserved = run.draft.next_id - first
        reserve = partial(store.reserve, reserved)
        granted = await (reserve() if locked else store.write(reserve))
        if granted == first:
            return proposal
        first = granted


async def transact(timeline: Timeline, work: Callable[[], Awaitable[Appended]]) -> Header:
    """Run `work` with the log locked and caught up. It appends one event, or finds that its event is there already."""

    async def caught_up() -> Appended:
        await timeline.catch_up()
        return await work()

    header, head = await timeline.store.write(caught_up)
    if head:
        await timeline.advance(head)
    return header


async def check_fresh(timeline: Timeline, proposal: Proposal) -> None:
    """Raise `Stale` unless the proposal would do at the head just what it did where it was worked out."""
    base = proposal.intent.base
    if base == timeline.head.seq:
        return
    then, now = await timeline.tree_at(base), timeline.head.tree
    if clusters := await asyncio.to_thread(conflicts, then, now, proposal.outcome, proposal.read):
        raise Stale(base, [f"c{cluster}" for cluster in clusters])
    images, albums = await asyncio.to_thread(surprises, then, now, proposal.outcome)
    if images or albums:
        raise Stale(base, [*(f"c{album}" for album in albums), *(f"i{image}" for image in images)])
    if keys := await asyncio.to_thread(annotated_since, then, now, proposal.outcome):
        # A revert also acts on the captions of excluded images, and their refs are not to be shown.
        raise Stale(base, [key for key in keys if not key.startswith("i") or has_subject(now, key)])
    if refs := await asyncio.to_thread(
        lambda: [ref for step in proposal.intent.steps for ref in step.upset(then, now)]
    ):
        raise Stale(base, refs)
    if await _overtaken(timeline, proposal):
        raise Stale(base)


async def _overtaken(timeline: Timeline, proposal: Proposal) -> bool:
    """Whether something happened since that matters to its steps, though their clusters are as they were."""
    store, head, intent = timeline.store, timeline.head.seq, proposal.intent
    kinds = set(map(type, intent.steps))
    if Return in kinds:
        return any(kind != "mark" for kind in (await store.kinds(intent.base, head)).values())
    if any(isinstance(step, Revert | PartStep) for step in intent.steps):
        # Going back since may have changed what its events contribute.
        if await store.steps(BY_USERS, [BackStep], intent.base, head):
            return True
        return not await _reverts_alike(timeline, proposal)
    # Going back can change where an excluded image belongs, which a scan that lets it in again has looked up.
    if kinds & {Add, Rebuild} and await store.steps(BY_USERS, [BackStep], intent.base, head):
        return bool(await store.exclusions(head))
    return False


async def _reverts_alike(timeline: Timeline, proposal: Proposal) -> bool:
    """What a revert takes back depends on all that came later, so it is run again and its albums and tags compared."""
    head, steps = timeline.head, proposal.intent.steps
    run = Run(timeline, head.seq, head.tree, await timeline.store.value("SELECT next_id FROM counter"))
    try:
        for step in steps:
            await run.perform(step)
    except (PibeError, Misfit):
        return False

    def alike() -> bool:
        previewed, again = head.tree.apply(proposal.outcome), run.draft.tree
        images, albums = refiled(previewed, again, {*proposal.outcome.clusters, *run.draft.touched})
        return not (len(images) or albums or difference(previewed, again, ()))

    removing = Revert | PartStep | Removal
    heirs = [[step.heirs for step in each if isinstance(step, removing)] for each in (steps, run.steps)]
    return heirs[0] == heirs[1] and await asyncio.to_thread(alike)


async def record(timeline: Timeline, kind: Kind, author: Author, plan: Plan) -> Header:
    """Append a scan or a rebuild. These are slow, so they hold the lock only after losing two races."""

    async def append(proposal: Proposal | None) -> Appended:
        proposal = proposal or await propose(timeline, plan, locked=True)
        await check_fresh(timeline, proposal)
        # New photos were given vectors in the space that they were planned in, and in no other.
        if (await timeline.tree_at(proposal.intent.base)).space_id != timeline.head.tree.space_id:
            raise Stale(proposal.intent.base)
        return await timeline.append(kind, author, proposal)

    for _ in range(2):
        with suppress(Stale):
            return await transact(timeline, partial(append, await propose(timeline, plan)))
    return await transact(timeline, partial(append, None))
