"""`status`: what the collection holds, what a scan is doing, and everything that was skipped."""

import asyncio

from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import command
from pibe_mcp.collection.jobs import Job
from pibe_mcp.errors import PibeError
from pibe_mcp.results.common import Refusal
from pibe_mcp.results.status import (
    JobReport,
    ListedAlbum,
    PrivateNames,
    ScanProgress,
    SkippedFile,
    StatusReport,
    Unanalysed,
)
from pibe_mcp.service.arguments.status import Status
from pibe_mcp.service.call import Call
from pibe_mcp.text import joined, printable
from pibe_mcp.tree.albums import album_names
from pibe_mcp.tree.patch import ROOT

SKIPPED_SHOWN = 20
LISTED = 1_000


async def scan_progress(collection: Collection) -> ScanProgress | None:
    progress = await asyncio.to_thread(collection.scanner.progress)
    return ScanProgress(**progress) if progress else None


async def status(call: Call, _: Status | None = None) -> StatusReport:
    collection = call.collection
    # Asked first, so that "not scanning" is never reported beside a tree from before the scan's last event.
    scan = await scan_progress(collection)
    call.head = await collection.current(needs_vectors=False)
    stacks = await collection.stacks.caught_up(collection.store, call.head.seq)
    undo, redo = (f"e{stack[-1]}" if stack else None for stack in (stacks.undoable, stacks.redoable))
    before_scans = await call.log.before_latest_scans()
    if before_scans and not await collection.store.has_arrivals(before_scans):
        before_scans = None
    return await asyncio.to_thread(_report, call, scan, undo, redo, before_scans)


def _report(
    call: Call, scan: ScanProgress | None, undo: str | None, redo: str | None, before_scans: int | None
) -> StatusReport:
    collection, tree = call.collection, call.head.tree
    visible, guard, recipe = collection.visible, collection.guard, collection.spaces.recipe(tree.space_id)
    model, roots, report = collection.spaces.model(recipe.model), guard.shown_roots(), guard.shown_report()
    (known, missing), count, others = visible.counts(), tree[ROOT].count, visible.other_files()
    albums = sorted(("/".join(album_names(tree, album)), album) for album in tree.names)
    result = StatusReport(
        head=f"e{call.head.seq}",
        images=count,
        missing=missing,
        waiting=max(known - count, 0),
        digest=tree.digest,
        descriptor=model.descriptor,
        vectors=model.label,
        model=model.label if recipe.model else None,
        k=recipe.k or None,
        outgrown=count > 4 * recipe.size > 0,
        folders=list(map(printable, roots)),
        absent_folders=list(map(printable, report.absent)),
        scanning=scan is not None,
        scan=scan,
        scan_stopped=bool(collection.scanner.failure) and not scan,
        added_after=f"e{before_scans}" if before_scans else None,
        problem=joined(collection.damage, report.problem, by=" ") or None,
        unanalysed=[
            Unanalysed(analyser=name.partition("@")[0], reason=reason, images=images)
            for name, reason, images in visible.failures()
        ],
        read_only=not collection.writable,
        albums=[
            ListedAlbum(ref=f"c{album}", name=tree.names[album], path=path, count=tree[album].count)
            for path, album in albums[:LISTED]
        ],
        album_count=len(albums),
        tags={name: len(tag.images) for name, tag in sorted(tree.tags.items())[:LISTED]},
        tag_count=len(tree.tags),
        skipped=[SkippedFile(path=printable(path), reason=reason) for path, reason in visible.skipped(SKIPPED_SHOWN)],
        unreadable=others.get("unreadable", 0),
        videos=others.get("video", 0),
        other_files=others.get("other", 0),
        passed=report.passed,
        has_exclusions=bool(report.excluded or guard.settings.excludes),
        excluded=report.excluded,
        hidden=len(guard.hidden.images),
        doubts=len(guard.doubts),
        doubt_causes=list(dict.fromkeys(doubt.cause for doubt in guard.doubts)),
        unmatched_rules=len(report.unmatched),
        scan_command=None if roots else command(collection.folder, "scan", "FOLDER"),
        jobs=[_job_report(job, guard.sight) for job in collection.jobs.recent],
        session=call.session,
        undo=undo,
        redo=redo,
    )
    # A rule, or a folder that may be private, is named only to the user's own programs.
    if call.caller.is_local:
        result.private = PrivateNames(
            doubts=[(printable(doubt.folder), doubt.remedy) for doubt in guard.doubts],
            unmatched_rules=[(printable(rule), printable(file or "")) for rule, file in report.unmatched],
        )
    elif result.doubts or result.unmatched_rules:
        result.status_command = command(collection.folder, "status")
    return result


def _job_report(job: Job, sight: object) -> JobReport:
    report = JobReport(job=f"j{job.number}", tool=job.tool, state="running", done=job.done, total=job.total)
    if not job.task or not job.task.done():
        return report
    if job.task.cancelled():
        report.state = "cancelled"
        return report
    error = job.task.exception()
    report.state = "failed" if error else "done"
    if job.privacy is not sight:
        return report
    if isinstance(error, PibeError):
        report.error = Refusal.of(error)
    elif error:
        report.error = Refusal(code="fault", message=type(error).__name__, hint="")
    else:
        report.result = job.task.result()
    return report
