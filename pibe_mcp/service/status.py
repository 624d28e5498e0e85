"""`status`: what the collection holds, what a scan is doing, and everything that was skipped."""

import asyncio
from typing import Any

from pibe_mcp.catalog.documents import ScanReport
from pibe_mcp.collection.folder import command
from pibe_mcp.collection.jobs import Job
from pibe_mcp.errors import PibeError
from pibe_mcp.service.arguments import Status
from pibe_mcp.service.call import Call
from pibe_mcp.service.reply import Reply
from pibe_mcp.text import counted, duration, joined, listed, printable, quoted
from pibe_mcp.tree.albums import album_names
from pibe_mcp.tree.patch import ROOT

SKIPPED_SHOWN = 20


async def status(call: Call, _: Status | None = None) -> Reply:
    collection = call.collection
    # Asked first, so that "not scanning" is never reported beside a tree from before the scan's last event.
    scan = await asyncio.to_thread(collection.scanner.progress)
    call.head = await collection.current(needs_vectors=False)
    stacks = await collection.stacks.caught_up(collection.store, call.head.seq)
    turns = {"undo": stacks.undoable[-1:], "redo": stacks.redoable[-1:]}
    events = {turn: f"e{top[0]}" if top else None for turn, top in turns.items()}
    before = await call.log.before_latest_scans()
    return await asyncio.to_thread(_report, call, scan, events, before)


def _report(call: Call, scan: dict[str, Any] | None, turns: dict[str, str | None], before_scans: int | None) -> Reply:
    collection, tree = call.collection, call.head.tree
    visible, report, recipe = (
        collection.visible,
        collection.guard.shown_report(),
        collection.spaces.recipe(tree.space_id),
    )
    model, roots = collection.spaces.model(recipe.model), collection.guard.shown_roots()
    (known, missing), count = visible.counts(), tree[ROOT].count
    skipped, others = visible.skipped(SKIPPED_SHOWN), visible.other_files()
    albums = sorted(("/".join(album_names(tree, album)), album) for album in tree.names)
    problem = joined(collection.damage, report.problem, by=" ") or None
    add_folder = f"none; add one with `{command(collection.folder, 'scan', 'FOLDER')}`"
    next_for_waiting = "Import vectors for every image." if model.descriptor == "imported" else "Call `scan`."
    lines = [
        joined(
            joined(f"{counted(count, 'image')} in a {model.descriptor} tree", recipe.k and "paper preset", by=", "),
            f"head e{call.head.seq}",
            not collection.writable and "read-only",
        ),
        f"Folders: {listed(list(map(quoted, roots)), 20) or add_folder}",
        _scan_line(scan) if scan else "No scan is running.",
        before_scans and f'To select what the latest scans added: where={{"added_after": "e{before_scans}"}}',
        collection.scanner.failure and not scan and "The last scan stopped early. Call `scan` to resume it.",
        problem and f"Problem: {problem}",
        *_privacy_lines(call, report),
        albums
        and f"Albums: {listed([f'{quoted(name)} c{album} ({tree[album].count:,})' for name, album in albums], 40)}",
        tree.tags
        and f"Tags: {listed([f'{quoted(name)} ({len(tag.images):,})' for name, tag in sorted(tree.tags.items())], 40)}",
        known > count
        and not scan
        and f"Waiting for vectors of {model.label}: {counted(known - count, 'image')}. {next_for_waiting}",
        *(
            f"{name.partition('@')[0]} has yet to analyse {counted(number, 'image')}: {reason}. Later scans try again."
            for name, reason, number in visible.failures()
        ),
        missing and f"Missing: {counted(missing, 'image')}. They keep their places, and return with their files.",
        report.absent and f"Folders not found: {listed(list(map(quoted, report.absent)))}",
        skipped and f"Skipped {counted(others['unreadable'], 'unreadable file')} (`export json` lists all):",
        *(f"  {quoted(path, 160)}: {reason}" for path, reason in skipped),
        (others.keys() - {"unreadable"})
        and f"Left alone: {counted(others.get('video', 0), 'video')}, {counted(others.get('other', 0), 'other file')}.",
        report.passed
        and "Passed over: " + "; ".join(f"{number:,} × {reason}" for reason, number in report.passed.items()),
        (report.excluded or collection.guard.settings.excludes)
        and f"Excluded by your rules: {report.excluded:,} files or folders.",
        count > 4 * recipe.size > 0
        and not scan
        and "The collection has grown fourfold since its tree was built. `scan` with rebuild=true makes a better one.",
        *(_job_line(call, job) for job in collection.jobs.recent),
        any(turns.values()) and "Next to " + ", to ".join(f"{turn}: {event}" for turn, event in turns.items() if event),
    ]
    facts = {
        "images": count,
        "missing": missing,
        "waiting": max(known - count, 0),
        "digest": tree.digest,
        "descriptor": model.descriptor,
        "model": model.label if recipe.model else None,
        "k": recipe.k or None,
        "folders": list(map(printable, roots)),
        "scanning": scan is not None,
        "scan": scan,
        "problem": problem,
        "read_only": not collection.writable,
        "albums": [
            {"ref": f"c{album}", "name": tree.names[album], "path": name, "count": tree[album].count}
            for name, album in albums[:1_000]
        ],
        "tags": {name: len(tag.images) for name, tag in sorted(tree.tags.items())[:1_000]},
        "skipped": [{"path": printable(path), "reason": reason} for path, reason in skipped],
        "unreadable": others.get("unreadable", 0),
        "videos": others.get("video", 0),
        "other_files": others.get("other", 0),
        "passed": report.passed,
        "excluded": report.excluded,
        "hidden": len(collection.guard.hidden.images),
        "doubts": len(collection.guard.doubts),
        "unmatched_rules": len(report.unmatched),
        "session": call.session,
        **turns,
    }
    return Reply(joined(*lines, by="\n"), facts)


def _scan_line(scan: dict[str, Any]) -> str:
    line = f"Scanning: {scan['stage']}" + f", {scan['done']:,} of {scan['total']:,}" * bool(scan["total"])
    if scan["rate"]:
        line += f", {scan['rate']:,.1f} a second, about {duration((scan['total'] - scan['done']) / scan['rate'])} left"
    return f"{line}. Browsing works meanwhile; unnamed clusters may get new refs when it ends."


def _privacy_lines(call: Call, report: ScanReport) -> list[str]:
    """A rule, or a folder that may be private, is named only to the user's own programs."""
    guard, local = call.collection.guard, call.caller.is_local
    ask = f"The user can see which, and what to do, with `{command(call.collection.folder, 'status')}`."
    lines = []
    if guard.hidden.images:
        lines.append(f"Hidden, and not erased: {counted(len(guard.hidden.images), 'image')}.")
    if guard.doubts:
        causes = "; ".join(dict.fromkeys(doubt.cause for doubt in guard.doubts))
        lines.append(f"PIBE can't tell whether some pictures are excluded, so it hides them: {causes}.")
        lines += [f"  {quoted(doubt.folder)}: {doubt.remedy}" for doubt in guard.doubts[:20]] if local else [ask]
    if report.unmatched:
        rules = [joined(quoted(rule), file and quoted(file), by=" in ") for rule, file in report.unmatched]
        which = f"{listed(rules, 20)}. Correct or remove any that is a mistake." if local else f"{len(rules):,}. {ask}"
        lines.append(f"Exclusions that match nothing: {which}")
    return lines


def _job_line(call: Call, job: Job) -> str:
    name = f"Job j{job.number} ({job.tool})"
    if not job.task or not job.task.done():
        return f"{name} is running: {job.done:,} of {job.total:,}." if job.total else f"{name} is running."
    if job.task.cancelled():
        return f"{name} was cancelled, and left nothing behind."
    error = job.task.exception()
    if job.privacy is not call.collection.guard.sight:
        return f"{name} {'failed' if error else 'is done'}. Its result is not shown, since exclusions have changed."
    if error:
        return f"{name} failed: {error if isinstance(error, PibeError) else type(error).__name__}"
    return f"{name} is done: {job.task.result().text}"
