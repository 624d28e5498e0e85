"""`preview` works a change out and shows it. `commit` appends exactly that change."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.log import writing
from pibe_mcp.log.events import Header, Proposal
from pibe_mcp.log.mentions import relocated
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import Create, Split
from pibe_mcp.results.changing import Committed, Previewed
from pibe_mcp.service.arguments.changing import Commit
from pibe_mcp.service.call import Call, View, preview_number
from pibe_mcp.service.changing import wording
from pibe_mcp.service.changing.actions import Preview
from pibe_mcp.service.changing.authors import sign_in
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.changing.resolving import Resolver
from pibe_mcp.service.changing.returns import follow_method
from pibe_mcp.service.changing.standing import check_stands
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing.comparison import Comparison
from pibe_mcp.text import listed
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.draft import difference


async def preview(call: Call, args: Preview) -> Previewed:
    return await previewed(call, lambda planner: args.plan(Resolver(call, planner)), args.reason)


async def previewed(call: Call, steps: Callable[[Planner], Awaitable[None]], reason: str) -> Previewed:
    call.collection.check_writable()
    planners = []

    async def plan(run: Run) -> Proposal:
        planners.append(planner := Planner(call.collection, run))
        await steps(planner)
        return await planner.proposal(reason)

    store = call.collection.store
    try:
        proposal = await writing.propose(call.collection.timeline, plan)
    except PibeError as error:
        if error.code == "no_change" and planners and planners[-1].left_in_other_albums:
            error.code = "in_other_albums"
        raise
    number = await store.write(lambda: store.keep(proposal))
    return await asyncio.to_thread(_show, call, planners[-1], proposal, number)


def _show(call: Call, planner: Planner, proposal: Proposal, number: int) -> Previewed:
    before, after, outcome, steps = planner.run.draft.base, planner.tree, proposal.outcome, proposal.intent.steps
    moved, changed_album = proposal.intent.moved, len(refiled(before, after, outcome.clusters).images)
    tagged = sorted({image for images in (*outcome.tagged.values(), *outcome.untagged.values()) for image in images})
    shuffled = relocated(outcome, difference(after, before, outcome.clusters)).keys() - moved
    focus = [c for step in steps for c in step.clusters().values()]
    focus += [c for c in outcome.clusters if before.names.get(c) != after.names.get(c)]
    focus += [
        c
        for step in steps
        if isinstance(step, Split) and after.find(step.cluster)
        for c in after[step.cluster].children
    ]
    marked = as_ids(() if all(isinstance(step, Split) for step in steps) else moved or tagged)
    comparison = Comparison(
        call.collection.meaning, before, after, marked, focus, "Moved" if moved else "Tags change on"
    )
    sheet, sections = comparison.arranged(f"Preview p{number}: {proposal.summary}", planner.cuts)
    counts = wording.counts(proposal)
    return Previewed(
        **vars(show(call, View(after, proposal.intent.base, number), sheet)),
        preview=f"p{number}",
        summary=proposal.summary,
        notes=planner.run.remarks(),
        digest=after.digest,
        moved=counts["moved"],
        tagged=counts["tagged"],
        untagged=counts["untagged"],
        changed_album=changed_album,
        regrouped=len(shuffled),
        left_in_other_albums=planner.left_in_other_albums,
        clusters_touched=len(outcome.clusters),
        clusters_added=sum(not before.find(cluster) for cluster in outcome.clusters),
        clusters_removed=sum(not after.find(cluster) for cluster in outcome.clusters),
        created=[f"c{step.cluster}" for step in steps if isinstance(step, Create)],
        left=[f"i{image}" for image in sorted(planner.run.left)],
        sections=sections,
    )


async def commit(call: Call, args: Commit) -> Committed:
    collection, timeline = call.collection, call.collection.timeline
    collection.check_writable()
    number = preview_number(args.preview)
    await sign_in(call)
    # None if the preview had been committed before.
    space_before: int | None = None

    async def append() -> writing.Appended:
        nonlocal space_before
        if event := await call.log.commit_of(number):
            lead = f"p{number} was committed as e{event}, but is no longer in effect:"
            await check_stands(call, event, lead, in_effect=True)
            return await timeline.store.header(event), None
        proposal = await call.proposal(number)
        await writing.check_fresh(timeline, proposal)
        space_before = timeline.head.tree.space_id
        return await timeline.append("change", call.author, proposal, preview=number)

    try:
        header = await writing.transact(timeline, append)
    except writing.Stale as stale:
        raise await _staleness(call, number, stale) from None
    if space_before is not None:
        await follow_method(collection, header, space_before)
    repeated, next_to_undo = space_before is None, True
    if repeated:
        stacks = await collection.stacks.caught_up(collection.store, timeline.head.seq)
        next_to_undo = stacks.undoable[-1:] == [header.seq]
    return Committed(**appended(header), preview=f"p{number}", repeated=repeated, next_to_undo=next_to_undo)


def appended(header: Header) -> dict[str, Any]:
    return {"event": f"e{header.seq}", "digest": header.digest, "summary": header.summary}


async def _staleness(call: Call, number: int, stale: writing.Stale) -> PibeError:
    head = call.collection.timeline.head.seq
    blamed = await call.log.mentioning(stale.refs[:200], stale.base, head, or_wide=True) if stale.refs else []
    events = reversed(await call.log.headers((blamed or range(stale.base + 1, head + 1))[-3:]))
    causes = "; ".join(f"e{event.seq} by {event.author.name} ({event.summary})" for event in events)
    what = listed(list(stale.refs), 5) or "the collection"
    return PibeError(
        f"p{number} is stale, and nothing was changed: since it was made, {what} changed in {causes}.",
        "Call `preview` again.",
        "stale",
    )
