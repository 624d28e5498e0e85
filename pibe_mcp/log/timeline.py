"""The tree at the head of the log and at any earlier event, by folding stored outcomes onto a snapshot."""

import asyncio
from collections import OrderedDict
from datetime import UTC, datetime
from typing import NamedTuple

from pibe_mcp.log.events import Author, EventText, Header, Kind, Proposal
from pibe_mcp.log.mentions import mentions
from pibe_mcp.log.sessions import LiveSessions
from pibe_mcp.log.snapshots import Snapshots
from pibe_mcp.log.store import Damaged, Store
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.patch import Patch, compose
from pibe_mcp.tree.tree import Misfit, Tree

RECENT = 8
# Loading a snapshot takes about as long as folding this many events.
FILE_EVENTS = 8
# A snapshot is due after this many events, or this much stored outcome.
SNAPSHOT_EVENTS = 128
SNAPSHOT_BYTES = 200_000


class Head(NamedTuple):
    seq: int
    hash: str
    tree: Tree


class Timeline:
    def __init__(self, store: Store, snapshots: Snapshots) -> None:
        self.store, self.snapshots = store, snapshots
        self.sessions = LiveSessions(snapshots.folder.with_name("sessions"))
        self.origin = Tree.empty(snapshots.spaces)
        self.head = Head(0, "", self.origin)
        self._recent: OrderedDict[int, Tree] = OrderedDict()
        self._catching_up = asyncio.Lock()
        self._snapshot_seq = self._unsaved_bytes = 0
        self._saving: asyncio.Task[None] | None = None

    async def catch_up(self) -> Head:
        """Take in what any process has appended."""
        async with self._catching_up:
            rows = await self.store.query("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1")
            seq, event_hash = rows[0] if rows else (0, "")
            if seq < self.head.seq or (seq == self.head.seq and event_hash != self.head.hash):
                raise Damaged(f"e{self.head.seq} was there a moment ago and is gone")
            if seq > self.head.seq:
                self._remember(self.head.seq, self.head.tree)
                self.head = Head(seq, event_hash, await self.tree_at(seq))
                self._snapshot_if_due()
            return self.head

    async def forget(self) -> None:
        """Drop the trees in memory, and with them all that was derived from their vectors."""
        async with self._catching_up:
            self._recent.clear()
            seq, self.head = self.head.seq, Head(0, "", self.origin)
            self.head = Head(seq, await self.store.hash_of(seq), await self.tree_at(seq))

    async def tree_at(self, seq: int) -> Tree:
        known = {0: self.origin, **self._recent, self.head.seq: self.head.tree}
        start = min(known, key=lambda other: abs(other - seq))
        if start == seq:
            return known[seq]
        tree = known[start]
        # A few events fold faster than a snapshot loads, except from the empty tree: the first events are whole scans.
        file_cost = FILE_EVENTS if start else 0
        saved = await asyncio.to_thread(self.snapshots.listed) if abs(start - seq) > file_cost else []
        for other in sorted(saved, key=lambda other: abs(other - seq)):
            if abs(other - seq) + file_cost >= abs(start - seq):
                break
            if loaded := await asyncio.to_thread(self.snapshots.load, other, await self.store.hash_of(other)):
                start, tree = other, loaded
                self._snapshot_seq = max(self._snapshot_seq, other)
                break
        tree = await self._fold(tree, start, seq)
        self._remember(seq, tree)
        return tree

    async def change(self, seq: int) -> Change:
        row, after, before = await self.store.row(seq), await self.tree_at(seq), await self.tree_at(seq - 1)
        return await asyncio.to_thread(lambda: Change(before, after, row.parsed_inverse(), row.parsed_intent().moved))

    async def between(self, start: int, end: int) -> Patch:
        """The patch that leads from one event to another, in either direction."""
        rows = [row async for row in self.store.rows(min(start, end) + 1, max(start, end))]
        self._unsaved_bytes += sum(len(row.outcome) for row in rows if row.seq > self.head.seq)
        patches = map(EventText.parsed_outcome, rows) if start < end else map(EventText.parsed_inverse, reversed(rows))
        return await asyncio.to_thread(compose, patches)

    async def _fold(self, tree: Tree, start: int, end: int) -> Tree:
        try:
            tree = await asyncio.to_thread(tree.apply, await self.between(start, end))
        except Misfit as error:
            raise Damaged(f"the events up to e{end} do not fit together ({error})") from error
        header = await self.store.value("SELECT header FROM events WHERE seq = ?", end)
        if tree.digest != Header.model_validate_json(header).digest:
            raise Damaged(f"the tree after e{end} does not have the digest that e{end} records")
        return tree

    def _remember(self, seq: int, tree: Tree) -> None:
        self._recent[seq] = tree
        self._recent.move_to_end(seq)
        # Trees share memory only if they have the same packed arrays, so at most two sets of those are kept.
        while len(self._recent) > RECENT or len({id(other.packed) for other in self._recent.values()}) > 2:
            self._recent.popitem(last=False)

    async def append(
        self,
        kind: Kind,
        author: Author,
        proposal: Proposal,
        *,
        preview: int | None = None,
        target: int | None = None,
        name: str | None = None,
    ) -> tuple[Header, Head]:
        """Add an event inside `store.write`, after `catch_up`. Once that commits, pass the new head to `advance`."""
        head = self.head

        def build() -> tuple[Header, EventText, Tree, list[str]]:
            tree = head.tree.apply(proposal.outcome)
            outcome = difference(head.tree, tree, proposal.outcome.clusters)
            inverse = difference(tree, head.tree, proposal.outcome.clusters)
            header = Header(
                seq=head.seq + 1,
                kind=kind,
                time=datetime.now(UTC).isoformat(timespec="milliseconds"),
                author=author,
                summary=proposal.summary,
                reason=proposal.reason,
                preview=preview,
                target=target,
                name=name,
                digest=tree.digest,
            )
            row = EventText.chained(head.hash, header, proposal.intent, outcome, inverse)
            return (
                header,
                row,
                tree,
                mentions(head.tree, tree, proposal.intent, outcome, inverse),
            )

        header, row, tree, refs = await asyncio.to_thread(build)
        await self.store.insert(row, refs, preview)
        self._unsaved_bytes += len(row.outcome)
        return header, Head(row.seq, row.hash, tree)

    async def advance(self, head: Head) -> None:
        async with self._catching_up:
            if head.seq > self.head.seq:
                self._remember(self.head.seq, self.head.tree)
                self.head = head
                self._snapshot_if_due()

    def _snapshot_if_due(self) -> None:
        due = self.head.seq - self._snapshot_seq >= SNAPSHOT_EVENTS or self._unsaved_bytes >= SNAPSHOT_BYTES
        if due and self.snapshots.writable and (self._saving is None or self._saving.done()):
            self._saving = asyncio.create_task(self.snapshot())

    async def snapshot(self) -> None:
        head = self.head
        self._snapshot_seq, self._unsaved_bytes = head.seq, 0
        if head.seq not in await asyncio.to_thread(self.snapshots.listed):
            await asyncio.to_thread(self.snapshots.save, *head)

    async def close(self) -> None:
        while self._saving:
            await asyncio.gather(self._saving, return_exceptions=True)
            self._saving = None
            self._snapshot_if_due()
        await asyncio.to_thread(self.sessions.close)
