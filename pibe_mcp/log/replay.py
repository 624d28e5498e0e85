"""Checking a whole log from its first event: by its stored outcomes, or by running each intent again."""

import asyncio
import sys
from collections.abc import Callable, Container

from pydantic import ValidationError

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Intent
from pibe_mcp.log.mentions import WIDE, mentions
from pibe_mcp.log.perform import Run
from pibe_mcp.log.store import Damaged
from pibe_mcp.log.timeline import Head, Timeline
from pibe_mcp.tree.albums import caseless
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.patch import Patch
from pibe_mcp.tree.tree import Misfit, Tree


async def replay(
    timeline: Timeline, *, recompute: bool, progress: Callable[[int, int], None], lost_spaces: Container[int] = ()
) -> Head:
    """Uses no snapshot for the fold. Raises at the first event that does not hold.

    An intent can't run again in a space whose points are lost.
    """
    store = timeline.store
    last = await store.value("SELECT coalesce(max(seq), 0) FROM events")
    indexed = dict(await store.query("SELECT seq, group_concat(ref, ' ') FROM mentions GROUP BY seq"))
    head = Head(0, "", timeline.origin)
    async for row in store.rows(1, last):
        try:
            header, intent = row.parsed_header(), row.parsed_intent()
            outcome, inverse = row.parsed_outcome(), row.parsed_inverse()
            tree = head.tree.apply(outcome)
        except (ValidationError, Misfit) as error:
            raise Damaged(f"e{row.seq} was altered: it can't be applied") from error
        if tree.digest != header.digest or header.seq != row.seq:
            raise Damaged(f"e{row.seq} was altered: its outcome does not give the digest that it records")
        if difference(tree, head.tree, outcome.clusters) != inverse:
            raise Damaged(f"e{row.seq} was altered: its inverse does not take its outcome back")
        # Readers find an event by either form of its index, so each is sound, whatever MOST was when it was written.
        refs = sorted(indexed.get(row.seq, "").split())
        if refs != mentions(head.tree, tree, intent, outcome, inverse, -1 if WIDE in refs else sys.maxsize):
            raise Damaged(f"the index of what e{row.seq} concerns was altered")
        if recompute and tree.space_id not in lost_spaces:
            base = head.tree if intent.base == head.seq else await timeline.tree_at(intent.base)
            again = await _recomputed(timeline, base, intent)
            if again.clusters != outcome.clusters or (
                again != outcome and head.tree.apply(again).digest != tree.digest
            ):
                raise PibeError(
                    f"e{row.seq} is the first event whose intent now gives another tree. The log is intact, and the "
                    "collection opens from its stored outcomes.",
                    "Other versions of numpy, SciPy or scikit-learn can do this.",
                    "fault",
                )
        head = Head(row.seq, row.hash, tree)
        progress(row.seq, last)
    return head


async def _recomputed(timeline: Timeline, base: Tree, intent: Intent) -> Patch:
    run = Run(timeline, intent.base, base, intent.first_id, intent.seed)
    run.draft.fold = caseless
    for step in intent.steps:
        await run.perform(step)
    return await asyncio.to_thread(run.draft.patch)
