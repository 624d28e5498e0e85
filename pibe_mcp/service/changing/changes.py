"""`preview` works a change out and shows it. `commit` appends exactly that change."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from pibe_mcp.errors import PibeError
from pibe_mcp.log import writing
from pibe_mcp.log.events import Header, Proposal
from pibe_mcp.log.perform import Run
from pibe_mcp.results.changing import Committed, Previewed
from pibe_mcp.service.arguments.changing import Commit
from pibe_mcp.service.call import Call, preview_number
from pibe_mcp.service.changing.actions import Preview
from pibe_mcp.service.changing.amending import carry_over
from pibe_mcp.service.changing.authors import sign_in
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.changing.resolving import Resolver
from pibe_mcp.service.changing.returns import follow_method
from pibe_mcp.service.changing.showing import Showing
from pibe_mcp.service.changing.standing import check_stands
from pibe_mcp.text import listed


async def preview(call: Call, args: Preview) -> Previewed:
    if not args.preview:
        return await previewed(call, lambda planner: args.plan(Resolver(call, planner)), args.reason)
    number = preview_number(args.preview)
    earlier = await _still_open(call, number)
    before = await call.collection.tree_at(earlier.intent.base)
    shown = (await call.view_of(0, number)).tree
    if not (args.actions or args.drop or args.reason):
        return await asyncio.to_thread(Showing(call, number, earlier, before, shown).page, args.page)

    async def amend(planner: Planner) -> None:
        await carry_over(planner, earlier, shown, args.drop)
        await args.plan(Resolver(call, planner, shown))

    return await previewed(call, amend, args.reason or earlier.reason)


async def _still_open(call: Call, number: int) -> Proposal:
    if event := await call.log.commit_of(number):
        message = f"p{number} was committed as e{event}."
        raise PibeError(message, "To change more, call `preview` without `preview`.", "stale")
    proposal = await call.proposal(number)
    try:
        await writing.check_fresh(call.collection.timeline, proposal)
    except writing.Stale as stale:
        raise await _staleness(call, number, stale) from None
    return proposal


async def previewed(call: Call, steps: Callable[[Planner], Awaitable[None]], reason: str) -> Previewed:
    call.collection.check_writable()
    planners, sight = [], call.collection.guard.sight.mark

    async def plan(run: Run) -> Proposal:
        planners.append(planner := Planner(call.collection, run))
        await steps(planner)
        # An import is one action.
        if not planner.action_sizes:
            planner.end_action()
        return await planner.proposal(reason)

    store = call.collection.store
    try:
        proposal = await writing.propose(call.collection.timeline, plan)
    except PibeError as error:
        if error.code == "no_change" and planners and planners[-1].left_in_other_albums:
            error.code = "in_other_albums"
        raise
    planner, run = planners[-1], planners[-1].run
    call.named_files |= planner.takes_names
    number = await store.write(lambda: store.keep(proposal.replace(sight=sight if planner.takes_names else None)))
    showing = Showing(call, number, proposal, run.draft.base, planner.tree)
    showing.left, showing.left_in_other_albums = run.left, planner.left_in_other_albums
    return await asyncio.to_thread(showing.page, 1)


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
    in_sight = [ref for ref in stale.refs if not ref.startswith("i") or call.head.tree.holds(int(ref[1:]))]
    what = listed(in_sight, 5) or "the collection"
    return PibeError(
        f"p{number} is stale, and nothing was changed: since it was made, {what} changed in {causes}.",
        "Call `preview` again.",
        "stale",
    )
