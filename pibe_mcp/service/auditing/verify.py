"""`pibe verify` and `pibe replay`: whether a whole collection holds."""

import asyncio

import numpy as np

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log import replay
from pibe_mcp.log.queries import Queries
from pibe_mcp.log.store import Damaged
from pibe_mcp.progress import Progress
from pibe_mcp.results.auditing import Verified
from pibe_mcp.tree.patch import ROOT

SHORTEST_HASH = 12


async def verify(collection: Collection, noted: str | None, *, recompute: bool, progress: Progress) -> Verified:
    """Needs no open tree, so that it can say what is wrong with a log that does not open."""
    log = Queries(collection.store)
    if noted is not None and len(noted := noted.strip().lower()) < SHORTEST_HASH:
        raise PibeError(
            f"A noted hash needs at least {SHORTEST_HASH} characters.",
            "`pibe verify` prints the head's.",
            "bad_argument",
        )
    if recompute:
        # Check the vectors first: if they are damaged, a sound intent gives another tree and would be called damaged.
        await collection.soundness.check_all((await collection.timeline.catch_up()).tree)
    lost = await asyncio.to_thread(collection.spaces.with_lost_estimates) if recompute else []
    head = await replay.replay(
        collection.timeline,
        recompute=recompute,
        progress=lambda *numbers: progress("checking events", *numbers),
        lost_spaces=lost,
    )
    if finding := await log.damage():
        raise Damaged(f"SQLite reports {finding}")
    if len(np.unique(head.tree.members())) != head.tree[ROOT].count:
        raise Damaged(f"after e{head.seq}, an image is in two leaves")
    if not recompute:
        await collection.soundness.check_all(head.tree)
    event = await log.with_hash(noted) if noted else None
    if noted and not event:
        raise Damaged(
            f"no event has the noted hash, so its end was cut off or it was rewritten (it now ends at e{head.seq})"
        )
    return Verified(
        head=f"e{head.seq}",
        hash=head.hash,
        digest=head.tree.digest,
        events=head.seq,
        recomputed=recompute,
        estimates_lost=True if lost else None,
        noted=f"e{event}" if event else None,
    )
