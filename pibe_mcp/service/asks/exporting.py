"""`export` of only the images that a sheet stands for, such as a search's hits."""

import asyncio
from dataclasses import replace

import numpy as np

from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.jobs import Job
from pibe_mcp.progress import silent
from pibe_mcp.results.common import Result, StillRunning
from pibe_mcp.results.exchanging import Exported
from pibe_mcp.service import dispatch
from pibe_mcp.service.arguments import Ref
from pibe_mcp.service.arguments.exchanging import Export
from pibe_mcp.service.asks import as_of
from pibe_mcp.service.asks.images import Part, images_of
from pibe_mcp.service.call import Call, Caller
from pibe_mcp.service.exchanging import export as whole
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.tools import TOOLS
from pibe_mcp.tree.draft import Draft

TOOL = replace(TOOLS["export"], module="asks.exporting", model="asks.exporting.ExportOfHits")


class ExportOfHits(Export):
    sheet: Ref


async def export_hits(collection: Collection, caller: Caller, given: dict[str, object]) -> Result:
    """It runs as the tool does: as a job that an exclusion stops, with a line in the trail."""
    job = Job(TOOL.name, silent)
    work = dispatch._run(collection, caller, TOOL, given, job.progress, job)
    done = await collection.jobs.run(job, work, dispatch.PATIENCE_SECONDS)
    return done or StillRunning(head=f"e{collection.timeline.head.seq}", job=f"j{job.number}", tool=TOOL.name)


async def export(call: Call, args: ExportOfHits) -> Exported:
    """The export is given a tree that holds nothing else."""
    view = await call.view(args.at)
    cluster = await Refs(call, view.tree).cluster(args.cluster)
    hits, draft = await images_of(call, view, Part(cluster=f"c{cluster}", sheet=args.sheet)), Draft(view.tree, 0)
    await asyncio.to_thread(lambda: draft.take(np.setdiff1d(view.tree.members(), hits).tolist(), spare=cluster))
    return await whole.export(as_of(call, replace(view, tree=draft.tree)), args.model_copy(update={"at": None}))
