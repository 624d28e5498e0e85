"""`status`: what the collection holds, what a scan is doing, and everything that was skipped."""

import asyncio
from typing import Literal

from pibe_mcp.analysers import registry
from pibe_mcp.analysers.analyser import QuickModel
from pibe_mcp.catalog.dates import all_dated
from pibe_mcp.catalog.files import LIVE
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import command
from pibe_mcp.collection.jobs import Job
from pibe_mcp.errors import PibeError
from pibe_mcp.results.common import Refusal
from pibe_mcp.results.status import (
    PAGE,
    DateSpan,
    JobReport,
    ListedAlbum,
    ListPage,
    Lists,
    PrivateNames,
    ScanProgress,
    SkippedFile,
    State,
    StatusReport,
    Unanalysed,
)
from pibe_mcp.service.arguments.status import Status
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.source_albums import albums_to_import
from pibe_mcp.service.sorting.collected import collecting
from pibe_mcp.service.viewing.tiling import paged
from pibe_mcp.text import joined, printable
from pibe_mcp.tree import texts
from pibe_mcp.tree.albums import album_path
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# How many skipped files, and how many albums and tags, a summary gives to programs.
SKIPPED_SHOWN = 20
LISTED = 1_000


async def scan_progress(collection: Collection) -> ScanProgress | None:
    progress = await asyncio.to_thread(collection.scanner.progress)
    return ScanProgress(**progress) if progress else None


async def status(call: Call, args: Status) -> StatusReport | ListPage:
    if args.show != "summary":
        return await asyncio.to_thread(_list_page, call, args.show, args.page)
    if args.page > 1:
        raise PibeError("The summary has one page.", "Add show=albums, show=tags or show=skipped.", "bad_argument")
    now = await state(call)
    dates = await asyncio.to_thread(_date_span, call.collection.visible, call.head.tree)
    return StatusReport(**vars(now), dates=dates, standing_note=texts.about(call.head.tree, ROOT))


def _date_span(visible: Visible, tree: Tree) -> DateSpan | None:
    dated = all_dated(visible)
    dated = dated[tree.present(dated)]
    ends = visible.capture_times([*dated[:1].tolist(), *dated[-1:].tolist()])
    if not ends:
        return None
    return DateSpan(earliest=ends[0][0], latest=ends[-1][0], undated=tree[ROOT].count - len(dated))


def _list_page(call: Call, show: Literal["albums", "tags", "skipped"], page: int) -> ListPage:
    tree, visible = call.head.tree, call.collection.visible
    skipped = visible.skipped() if show == "skipped" else []
    shown, pages = paged({"albums": len(tree.names), "tags": len(tree.tags), "skipped": len(skipped)}[show], PAGE, page)
    albums = _albums(tree)[shown] if show == "albums" else []
    tags = sorted(tree.tags)[shown] if show == "tags" else []
    lists = _lists(tree, albums, tags, skipped[shown], visible.other_files().get("unreadable", 0))
    return ListPage(**vars(lists), show=show, page=page, pages=pages)


def _albums(tree: Tree) -> list[list[int]]:
    """Each album's path. Upper levels come first, so that the start of a long list is an outline of all of it."""
    paths = (album_path(tree, album) for album in tree.names)
    return sorted(paths, key=lambda path: (len(path), [(tree.names[album].casefold(), album) for album in path]))


def _lists(
    tree: Tree, albums: list[list[int]], tags: list[str], skipped: list[tuple[str, str]], unreadable: int
) -> Lists:
    return Lists(
        albums=[
            ListedAlbum(
                ref=f"c{path[-1]}",
                name=tree.names[path[-1]],
                path="/".join(tree.names[album] for album in path),
                count=tree[path[-1]].count,
                heading=f"c{path[-2]}" if len(path) > 1 else None,
            )
            for path in albums
        ],
        album_count=len(tree.names),
        tags={tag: len(tree.tagged(tag)) for tag in tags},
        tag_count=len(tree.tags),
        ordered_tags=[tag for tag in tags if texts.given_order(tree, tag) is not None],
        skipped=[SkippedFile(path=printable(path), reason=reason) for path, reason in skipped],
        unreadable=unreadable,
    )


async def state(call: Call, since: int | None = None) -> State:
    """It also brings the call's head up to date. Rules are reported on `since` an event, or for the latest scans."""
    collection = call.collection
    # Asked first, so that "not scanning" is never reported beside a tree from before the scan's last event.
    scan = await scan_progress(collection)
    call.head = await collection.current(needs_vectors=False)
    stacks = await collection.stacks.caught_up(collection.store, call.head.seq)
    undo, redo = (f"e{stack[-1]}" if stack else None for stack in (stacks.undoable, stacks.redoable))
    before_scans = await call.log.before_latest_scans()
    if before_scans and not await collection.store.has_arrivals(before_scans):
        before_scans = None
    result = await asyncio.to_thread(_state, call, scan, undo, redo, before_scans)
    result.collecting = await collecting(call, before_scans if since is None else since)
    return result


def _state(
    call: Call, scan: ScanProgress | None, undo: str | None, redo: str | None, before_scans: int | None
) -> State:
    collection, tree = call.collection, call.head.tree
    visible, guard, recipe = collection.visible, collection.guard, collection.spaces.recipe(tree.space_id)
    model, roots, report = collection.spaces.model(recipe.model), guard.shown_roots(), guard.shown_report()
    (known, missing), count, others = visible.counts(), tree[ROOT].count, visible.other_files()
    albums, skipped = _albums(tree), visible.skipped(SKIPPED_SHOWN)
    result = State(
        **vars(_lists(tree, albums[:LISTED], sorted(tree.tags)[:LISTED], skipped, others.get("unreadable", 0))),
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
            # Once its tree is left, the quick model is not run again.
            if name == model.name or not isinstance(registry.known().get(name), QuickModel)
        ],
        read_only=not collection.writable,
        in_no_album=count - sum(tree[path[0]].count for path in albums if len(path) == 1),
        albums_to_import=albums_to_import(visible, tree),
        videos=int(tree.present(visible.of_kind("video")).sum()),
        live_photos=others.get(LIVE, 0),
        other_files=others.get("other", 0),
        passed=report.passed,
        has_exclusions=bool(report.excluded or guard.settings.excludes),
        excluded=report.excluded,
        hidden=len(guard.hidden.images),
        doubts=len(guard.doubts),
        doubt_causes=list(dict.fromkeys(doubt.cause for doubt in guard.doubts)),
        unmatched_rules=len(report.unmatched),
        scan_command=None if roots else command(collection.folder, "scan", "FOLDER"),
        jobs=[job_report(job, guard.sight) for job in collection.jobs.recent],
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


def job_report(job: Job, sight: object) -> JobReport:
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
