"""The page's exports: each is a job from the start, so that it can be watched, cancelled and downloaded."""

import asyncio
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.jobs import Job
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.download import stamps_of
from pibe_mcp.results.common import StillRunning
from pibe_mcp.results.exchanging import Exported, ExportSize
from pibe_mcp.results.page import ExportState
from pibe_mcp.service.arguments import Arguments, Ref
from pibe_mcp.service.arguments.exchanging import Export
from pibe_mcp.service.asks import as_of
from pibe_mcp.service.asks.images import Part, images_of
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.dispatch import start_job
from pibe_mcp.service.exchanging import export as whole
from pibe_mcp.service.exchanging import size
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.status import job_report
from pibe_mcp.service.tools import TOOLS
from pibe_mcp.tree.draft import Draft

TOOL = replace(TOOLS["export"], module="asks.exporting", model="asks.exporting.ExportWanted")


class ExportWanted(Export):
    # Only the images that it stands for, such as a search's hits.
    sheet: Ref | None = None


class JobWanted(Arguments):
    job: Ref


async def export_size(call: Call, args: ExportWanted) -> ExportSize:
    return await size.export_size(*await _narrowed(call, args))


async def export_start(call: Call, args: ExportWanted) -> StillRunning:
    call.collection.check_writable()
    given = args.model_dump(exclude_unset=True, exclude_none=True, by_alias=True)
    job = start_job(call.collection, call.caller, TOOL, given)
    return StillRunning(job=f"j{job.number}", tool=TOOL.name)


async def export_state(call: Call, args: JobWanted) -> ExportState:
    job = _own_job(call.collection, call.caller.key, args.job)
    return ExportState(report=job_report(job, call.collection.guard.sight))


async def export_cancel(call: Call, args: JobWanted) -> ExportState:
    """It answers once what was written is removed. An export that had finished stays, and is reported as done."""
    job = _own_job(call.collection, call.caller.key, args.job)
    # Unlike cancelling its task, this can't strike between the last write and the report of it.
    job.stop = job.stop or "It was cancelled."
    if job.task:
        await asyncio.wait([job.task])
    return await export_state(call, args)


async def export(call: Call, args: ExportWanted) -> Exported:
    """The work of `TOOL`."""
    if not args.to:
        args = args.model_copy(update={"to": _plain_name(args.format)})
    result = await whole.export(*await _narrowed(call, args))
    if result.path and args.format != "links":
        result.stamps = await asyncio.to_thread(stamps_of, Path(result.path))
    return result


def _plain_name(kind: str) -> str:
    """The tool's own name has refs in it. Milliseconds keep apart exports that start in the same second."""
    moment = datetime.now().astimezone()
    return f"pibe-{kind}-{moment:%Y-%m-%d-%H%M%S}-{moment.microsecond // 1_000:03}{whole.SUFFIXES.get(kind, '')}"


async def _narrowed(call: Call, args: ExportWanted) -> tuple[Call, Export]:
    """For a sheet, the export is given a tree that holds nothing else."""
    if not args.sheet:
        return call, args
    view = await call.view(args.at)
    cluster = await Refs(call, view.tree).cluster(args.cluster)
    hits, draft = await images_of(call, view, Part(cluster=f"c{cluster}", sheet=args.sheet)), Draft(view.tree, 0)
    await asyncio.to_thread(lambda: draft.take(np.setdiff1d(view.tree.members(), hits).tolist(), spare=cluster))
    return as_of(call, replace(view, tree=draft.tree)), args.model_copy(update={"at": None})


def _own_job(collection: Collection, key: str, ref: str) -> Job:
    for job in collection.jobs.recent:
        if (job.number, job.owner, job.tool) == (number_of(ref, "j"), key, TOOL.name):
            return job
    raise PibeError("This page has no such export, or it was too long ago.", "Export again.", "not_found")


def downloadable(collection: Collection, key: str, ref: str) -> Exported:
    """A view's own finished export, unless exclusions have changed since it began. It looks at the disk."""
    job = _own_job(collection, key, ref)
    collection.guard.refresh()
    report = job_report(job, collection.guard.sight)
    if report.state == "done" and not report.result:
        raise PibeError("Exclusions have changed since this was exported.", "Export again.", "private")
    if not isinstance(report.result, Exported) or not report.result.stamps:
        raise PibeError("This export has nothing to download.", "Let it finish, or export copies.", "not_found")
    return report.result
