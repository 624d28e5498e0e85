"""`undo`, `redo` and `mark`. Each is one more event, and repeating the call does not repeat it."""

import asyncio
from typing import Any, Literal

from pibe_mcp.errors import PibeError
from pibe_mcp.log import writing
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import Header, Intent, Proposal
from pibe_mcp.log.filing import File, Hold
from pibe_mcp.log.perform import Run
from pibe_mcp.log.stacks import Stacks
from pibe_mcp.log.steps import Revert
from pibe_mcp.results.changing import Marked, Turned
from pibe_mcp.service.arguments.changing import Mark, Undo
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.changing import wording
from pibe_mcp.service.changing.authors import is_own, other_author, sign_in
from pibe_mcp.service.changing.changes import appended
from pibe_mcp.service.changing.returns import follow_method, return_step
from pibe_mcp.service.changing.standing import check_stands
from pibe_mcp.service.sorting.collected import rule_steps
from pibe_mcp.text import folded, quoted, revert_call
from pibe_mcp.tree.patch import ROOT, Patch

Direction = Literal["undo", "redo"]
PAST = {"undo": "Undid", "redo": "Redid"}
# How far down the stack a refusal looks for the caller's own change.
SEARCHED = 200


async def undo(call: Call, args: Undo) -> Turned:
    return await _turn(call, "undo", args.event)


async def redo(call: Call, args: Undo) -> Turned:
    return await _turn(call, "redo", args.event)


async def _turn(call: Call, direction: Direction, ref: str | None) -> Turned:
    collection, timeline, store = call.collection, call.collection.timeline, call.collection.store
    collection.check_writable()
    named = await call.event(ref) if ref else None
    if named and (await store.header(named)).author.via == "rule":
        message = f"e{named} was made by an album's rule, and is on no undo stack."
        raise PibeError(message, f"To take it back, {revert_call(f'e{named}')}.", "not_allowed")
    await sign_in(call)
    notes: list[str] = []
    counts: dict[str, Any] = {}
    made_by: str | None = None
    # None if this call finds that it has been done already.
    space_before: int | None = None

    async def append() -> writing.Appended:
        nonlocal space_before, made_by
        stacks = await collection.stacks.caught_up(store, timeline.head.seq)
        change = await store.header(_change(stacks, direction, named))
        last = await store.header(stacks.latest[change.seq])
        if last.kind == direction:
            lead = f"e{last.seq} {PAST[direction].lower()} e{change.seq}, but then"
            await check_stands(call, change.seq, lead, in_effect=direction == "redo")
            return last, None
        if named is None and call.caller.via == "mcp":
            await _check_own(call, direction, stacks, change, last)
        proposal, remarks = await _proposal(call, f"{PAST[direction]} e{change.seq} ({change.summary})", last.seq)
        if not await is_own(call, change):
            made_by = other_author(call, change)
        notes.extend(remarks)
        counts.update(wording.counts(proposal))
        space_before = timeline.head.tree.space_id
        return await timeline.append(direction, call.author, proposal, target=change.seq)

    header = await writing.transact(timeline, append)
    if space_before is not None:
        await follow_method(collection, header, space_before)
    return Turned(
        **appended(header),
        **counts,
        direction=direction,
        target=f"e{header.target}",
        repeated=space_before is None,
        made_by=made_by,
        notes=notes,
    )


async def _proposal(call: Call, summary: str, event: int) -> tuple[Proposal, list[str]]:
    """Take back an event that only scans and rules have followed. Returns the proposal, and its remarks."""
    collection = call.collection
    # A rebuild or a return rearranged the whole tree, so it is taken back by returning to the tree before it.
    whole = await collection.store.rearranges_all(event)
    remarks: list[str] = []

    async def plan(run: Run) -> Proposal:
        collected = await rule_steps(call, event, run.base)
        if whole:
            await run.perform(await return_step(collection, run, event - 1))
            await _collect_again(run, collected)
        else:
            # What a rule filed would keep an album that is to go.
            earlier = await collection.timeline.tree_at(event - 1) if collected else run.draft.tree
            along = sorted({seq for seq, step in collected if step.to not in earlier.names})
            await run.perform(Revert(events=[event, *along], together=bool(along)))
        remarks[:] = run.remarks()
        return wording.with_effect(await asyncio.to_thread(run.proposal, summary))

    return await writing.propose(collection.timeline, plan, locked=True), remarks


async def _collect_again(run: Run, collected: list[tuple[int, File | Hold]]) -> None:
    """A return takes back all that came later. An undo keeps what rules did, as it keeps what scans found."""
    for _, step in collected:
        tree = run.draft.tree
        images = [i for i in step.images if tree.holds(i) and tree.album_of(tree.leaf_of(i)) == ROOT]
        if images and step.to in tree.names:
            await run.perform(step.only(images) if isinstance(step, File) else step.replace(images=images))


async def _check_own(call: Call, direction: Direction, stacks: Stacks, change: Header, last: Header) -> None:
    """An assistant that says just `undo` means its own latest change, and may not know that someone else has acted."""
    if not await is_own(call, change):
        whose = f"by {other_author(call, change)}"
    elif not await is_own(call, last):
        whose = f"which is yours, but was {'redone' if direction == 'undo' else 'undone'} by {other_author(call, last)}"
    elif call.caller.may_be_several:
        whose = "by a client of your name, and this connection can't tell whether that is you"
    else:
        return
    message = f"Nothing was changed: the next to {direction} is e{change.seq} ({change.summary}), {whose}."
    hint = f"To {direction} it on purpose, call {direction} event=e{change.seq}."
    if (
        direction == "undo"
        and not call.caller.may_be_several
        and (own := await _latest_own(call, stacks.undoable[:-1]))
    ):
        hint += (
            f" Your own latest change before it is e{own.seq} ({own.summary}). "
            f"To take back only that, {revert_call(f'e{own.seq}')}."
        )
    raise PibeError(message, hint, "other_author")


async def _latest_own(call: Call, changes: list[int]) -> Header | None:
    store = call.collection.store
    recent = changes[-SEARCHED:]
    effects = await Effects.of(store, min(recent, default=call.head.seq), call.collection.timeline.head.seq)
    for header in reversed(await call.log.headers(effects.in_effect.intersection(recent))):
        if header.kind == "change" and await is_own(call, header):
            return header
    return None


def _change(stacks: Stacks, direction: Direction, named: int | None) -> int:
    """The change that is meant. It is next in line, or has been turned this way already."""
    stack = stacks.undoable if direction == "undo" else stacks.redoable
    following = f"The next to {direction} is e{stack[-1]}." if stack else f"There is nothing to {direction}."
    if named is None:
        if not stack:
            why = (
                "Scans are not undone."
                if direction == "undo"
                else "A new change ends what could be redone; revert the undo instead."
            )
            raise PibeError(following, f"{why} `history` lists the events.", "no_change")
        return stack[-1]
    if named not in stacks.origin:
        raise PibeError(
            f"e{named} is a mark or part of a scan, and those are not undone or redone.", following, "not_allowed"
        )
    change = stacks.origin[named]
    undone, last = change in stacks.undone, stacks.latest[change]
    if direction == "undo" and undone and named != change and named not in stacks.redos:
        raise PibeError(
            f"e{named} is itself an undo.", f"To bring e{change} back, call redo with event=e{change}.", "bad_argument"
        )
    if (stack and change == stack[-1]) or (last != change and undone == (direction == "undo")):
        return change
    if direction == "redo" and not undone:
        raise PibeError(f"e{change} has not been undone.", following, "no_change")
    raise PibeError(
        f"e{change} is not next in line. {following}",
        f"To {direction} e{change} alone and keep later work, {revert_call(f'e{last}')}.",
        "not_allowed",
    )


async def mark(call: Call, args: Mark) -> Marked:
    timeline = call.collection.timeline
    call.collection.check_writable()
    if number_of(args.name, "e") is not None:
        raise PibeError(f"{quoted(args.name)} would read as an event's ref.", "Pick another name.", "bad_argument")
    event = await call.event(args.event) if args.event else None

    async def append() -> writing.Appended:
        head = timeline.head.seq
        for earlier in await call.log.marks():
            if folded(earlier.name or "") == folded(args.name):
                if earlier.target == event or (event is None and earlier.digest == timeline.head.tree.digest):
                    return earlier, None
                raise PibeError(f"{quoted(args.name)} already names e{earlier.target}.", "Pick another name.", "exists")
        target = head if event is None else event
        proposal = Proposal(
            intent=Intent(base=head), outcome=Patch(), read=[], summary=f"Named e{target} {quoted(args.name)}"
        )
        return await timeline.append("mark", call.author, proposal, target=target, name=args.name)

    header = await writing.transact(timeline, append)
    return Marked(**appended(header))
