"""Replaying an exported history onto another collection. Images are matched by content, and intents run again."""

import asyncio
from collections import defaultdict
from pathlib import Path

from pydantic import ValidationError

from pibe_mcp.errors import PibeError
from pibe_mcp.log import writing
from pibe_mcp.log.events import BY_USERS, Proposal
from pibe_mcp.log.perform import Run
from pibe_mcp.results.auditing import Replayed
from pibe_mcp.service.arguments.changing import Mark, Undo
from pibe_mcp.service.auditing.translation import Counterparts, Line, Translator
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.changing import undo
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.changing.returns import follow_method
from pibe_mcp.storage import FORMAT, explained
from pibe_mcp.tree.patch import ROOT


def read_lines(path: Path) -> list[Line]:
    lines = []
    with explained(path), open(path, encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(file, 1):
            try:
                if text.strip():
                    lines.append(Line.model_validate_json(text))
            except ValidationError as error:
                problem = error.errors()[0]
                raise PibeError(
                    f"Line {number} of {path} is not an event ({'.'.join(map(str, problem['loc']))} {problem['msg']}).",
                    "Export it with `pibe export history_jsonl`.",
                    "bad_file",
                ) from None
    if not lines or any(line.format > FORMAT for line in lines):
        raise PibeError(
            f"{path} is empty, or from a newer PIBE.",
            "Export it again with `pibe export history_jsonl`, or upgrade pibe-mcp.",
            "bad_file",
        )
    return lines


async def transfer(call: Call, path: Path) -> Replayed:
    collection, timeline = call.collection, call.collection.timeline
    collection.check_writable()
    lines = await asyncio.to_thread(read_lines, path)
    if not call.head.tree[ROOT].count:
        raise PibeError("This collection has no images to replay onto.", "Run `pibe scan FOLDER` first.", "not_found")
    known, changes = Counterparts(), _changes(lines)
    done = await _replayed_before(call, lines, known)
    report: list[str] = []
    for place, line in enumerate(lines[done:], done + 1):
        call.head = await call.collection.current()
        notes: list[str] = []
        try:
            if line.event in changes or line.kind == "mark":
                await _carry(call, line, known, notes)
        except PibeError as error:
            notes.append(f"not carried over: {error}")
        known.points[_number(line.event)] = timeline.head.seq
        report += [f"{line.event}: {note}" for note in notes]
        call.progress("replaying", place, len(lines))
    if done:
        report.append(f"Up to {lines[done - 1].event}, this history had been replayed here before.")
    return Replayed(carried=len(known.events), changes=len(changes), report=report)


def _changes(lines: list[Line]) -> set[str]:
    """The events to carry over. A rebuild is each collection's own, and so are its undo and redo."""
    rebuilds = {line.event for line in lines if line.kind == "rebuild"}
    return {line.event for line in lines if line.kind in BY_USERS and line.target not in rebuilds}


def _number(event: str | None) -> int:
    return number_of(event or "", "e") or 0


async def _carry(call: Call, line: Line, known: Counterparts, notes: list[str]) -> None:
    there, target = _number(line.event), _number(line.target)

    async def plan(run: Run) -> Proposal:
        notes.clear()
        return await Translator(Planner(call.collection, run), line, known, notes).perform()

    if line.kind == "change":
        # A rule's change stays off the undo stack here too, or the undos that follow it would miss their mark.
        author = call.author.replace(name="a replayed rule", via="rule") if line.via == "rule" else call.author
        header = await writing.record(call.collection.timeline, "change", author, plan)
        await follow_method(call.collection, header, call.head.tree.space_id)
        known.events[there] = header.seq
        await known.note_albums(call.collection.store, header.seq)
    elif line.kind == "mark" and line.name:
        await undo.mark(call, Mark(name=line.name, event=f"e{known.points.get(target, call.head.seq)}"))
    elif line.kind in ("undo", "redo") and target in known.events:
        turn = undo.undo if line.kind == "undo" else undo.redo
        known.events[there] = _number((await turn(call, Undo(event=f"e{known.events[target]}"))).event)
    elif line.kind in ("undo", "redo"):
        notes.append(f"not carried over, as {line.target} was not")


async def _replayed_before(call: Call, lines: list[Line], known: Counterparts) -> int:
    """Fill `known` with what earlier replays of these lines did, and return how many lines they got through.

    A replayed change records the hash of its source. An undo or a redo does not: it is the first one here with the
    same kind and target that follows the last event matched. A backup has the very events.
    """
    store, changes = call.collection.store, await call.log.replayed()
    for line in lines:
        if line.kind == "change" and line.hash and line.hash == await store.hash_of(_number(line.event)):
            changes[line.hash] = _number(line.event)
    turns: dict[tuple[str, int | None], list[int]] = defaultdict(list)
    for seq, kind, target in await call.log.undos_and_redos():
        turns[kind, target].append(seq)
    done = last = 0
    for place, line in enumerate(lines, 1):
        later = [seq for seq in turns[line.kind, known.events.get(_number(line.target))] if seq > last]
        if here := changes.get(line.hash) or changes.get(line.hash[:12]) or min(later, default=0):
            known.events[_number(line.event)] = last = here
            done = place
            if line.kind == "change":
                await known.note_albums(store, here)
    point = min(known.events.values(), default=1) - 1
    for line in lines[:done]:
        known.points[_number(line.event)] = point = known.events.get(_number(line.event), point)
    return done
