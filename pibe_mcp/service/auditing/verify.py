"""`pibe verify` and `pibe replay`: whether a whole collection holds."""

import numpy as np

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log import replay
from pibe_mcp.log.queries import Queries
from pibe_mcp.log.store import Damaged
from pibe_mcp.progress import Progress
from pibe_mcp.service.reply import Reply
from pibe_mcp.text import counted
from pibe_mcp.tree.patch import ROOT

SHORTEST_HASH = 12


async def verify(collection: Collection, noted: str | None, *, recompute: bool, progress: Progress) -> Reply:
    """Needs no open tree, so that it can say what is wrong with a log that does not open."""
    log = Queries(collection.store)
    if noted is not None and len(noted := noted.strip().lower()) < SHORTEST_HASH:
        raise PibeError(f"A noted hash needs at least {SHORTEST_HASH} characters. `pibe verify` prints the head's.")
    if recompute:
        # On damaged vectors, an intent would give another tree and take the blame.
        await collection.soundness.check_all((await collection.timeline.catch_up()).tree)
    head = await replay.replay(
        collection.timeline, recompute=recompute, progress=lambda *numbers: progress("checking events", *numbers)
    )
    if finding := await log.damage():
        raise Damaged(f"SQLite reports {finding}")
    if len(np.unique(head.tree.members())) != head.tree[ROOT].count:
        raise Damaged(f"after e{head.seq}, an image is in two leaves")
    if not recompute:
        await collection.soundness.check_all(head.tree)
    how = (
        "Every intent, run again, reaches its digest"
        if recompute
        else "The chain and every digest hold, and the catalog and vectors match"
    )
    lines = [f"{how}: {counted(head.seq, 'event')}.", f"Head: e{head.seq} {head.hash}", f"Digest: {head.tree.digest}"]
    if noted:
        if not (event := await log.with_hash(noted)):
            raise Damaged(
                f"no event has the noted hash, so its end was cut off or it was rewritten (it now ends at e{head.seq})"
            )
        lines.append(f"The noted hash is that of e{event}: everything up to it is as it was then.")
    return Reply("\n".join(lines), {"head": f"e{head.seq}", "hash": head.hash, "digest": head.tree.digest})
