"""The log's SQLite file: events, open previews, and the counter of cluster ids."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar, cast, get_args

import aiosqlite
from pydantic_core import from_json

from pibe_mcp import storage
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import BY_SCANS, BY_USERS, EventText, Header, Intent, Kind, Proposal, upcast
from pibe_mcp.log.mentions import WIDE
from pibe_mcp.log.steps import STEPS, Add, Forget, Rebuild, Return, ScanStep, Step

T = TypeVar("T")
S = TypeVar("S", bound=Step)

OPEN_PREVIEWS = 200
BATCH = 64
SCHEMA = """
-- One row for each event: four JSON texts, and a hash of them and of the event before. The rest is read from `header`.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, hash TEXT NOT NULL, header TEXT NOT NULL,
    intent TEXT NOT NULL, outcome TEXT NOT NULL, inverse TEXT NOT NULL,
    kind AS (json_extract(header, '$.kind')), time AS (json_extract(header, '$.time')),
    session AS (json_extract(header, '$.author.session')), preview AS (json_extract(header, '$.preview')),
    target AS (json_extract(header, '$.target')));
-- A preview is committed at most once.
CREATE UNIQUE INDEX events_by_preview ON events (preview) WHERE preview IS NOT NULL;
CREATE INDEX events_by_kind ON events (kind, seq, target);
CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
-- The events that concern an image (i12) or a cluster (c3), or too many to list (*). See mentions.py.
CREATE TABLE mentions (ref TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (ref, seq)) WITHOUT ROWID;
-- Changes that wait for a commit, as JSON. AUTOINCREMENT never gives an id out twice.
CREATE TABLE previews (id INTEGER PRIMARY KEY AUTOINCREMENT, proposal TEXT NOT NULL);
-- One row: the first cluster id that no event or preview has reserved.
CREATE TABLE counter (next_id INTEGER NOT NULL);
INSERT INTO counter VALUES (1);
"""
COLUMNS = "seq, hash, header, intent, outcome, inverse"


class Damaged(PibeError):
    def __init__(self, finding: str) -> None:
        super().__init__(f"The log is damaged: {finding}.", storage.RESTORE, "damaged")


class Store:
    """Readers have a connection of their own, so they never see a transaction that is still open."""

    def __init__(self, path: Path, reader: aiosqlite.Connection, writer: aiosqlite.Connection) -> None:
        self.path, self._reader, self._writer = path, reader, writer
        self._lock = asyncio.Lock()
        self._writes: set[asyncio.Task[Any]] = set()
        self._exclusions: dict[int, list[int]] = {}
        self._exclusions_seen = 0

    @staticmethod
    @asynccontextmanager
    async def open(path: Path, *, writable: bool) -> AsyncIterator["Store"]:
        async with AsyncExitStack() as stack:
            with storage.explained(path):
                settings = storage.options(path)
                reader, writer = [await stack.enter_async_context(aiosqlite.connect(**settings)) for _ in range(2)]
                store = Store(path, reader, writer)
                storage.check_format(path, await store.value("PRAGMA user_version"))
                if writable:
                    await writer.executescript(storage.DURABLE)
            yield store

    async def drain(self) -> None:
        """Wait for writes whose callers were cancelled."""
        await asyncio.gather(*self._writes, return_exceptions=True)

    async def query(self, sql: str, *values: object) -> list[Any]:
        return list(await self._reader.execute_fetchall(sql, values))

    async def value(self, sql: str, *values: object) -> Any:
        rows = await self.query(sql, *values)
        return rows[0][0] if rows else None

    async def rows(self, first: int, last: int) -> AsyncIterator[EventText]:
        """Events `first` to `last`, each checked against the hash of the one before."""
        previous = await self.hash_of(first - 1)
        for start in range(first, last + 1, BATCH):
            end = min(start + BATCH - 1, last)
            found = {
                row[0]: EventText(*row)
                for row in await self.query(f"SELECT {COLUMNS} FROM events WHERE seq BETWEEN ? AND ?", start, end)
            }
            for seq in range(start, end + 1):
                if seq not in found:
                    raise Damaged(f"e{seq} was removed")
                if found[seq].hash_after(previous) != found[seq].hash:
                    stated = await self.value("SELECT json_extract(?, '$.seq') WHERE json_valid(?1)", found[seq].header)
                    moved = isinstance(stated, int) and stated != seq
                    raise Damaged(
                        f"e{seq} is out of order: e{stated} stands in its place" if moved else f"e{seq} was altered"
                    )
                previous = found[seq].hash
                yield found[seq]

    async def row(self, seq: int) -> EventText:
        (row,) = [row async for row in self.rows(seq, seq)]
        return row

    async def header(self, seq: int) -> Header:
        return (await self.row(seq)).parsed_header()

    async def intents(self, events: Iterable[int]) -> dict[int, Intent]:
        query = "SELECT seq, intent FROM events WHERE seq IN (SELECT value FROM json_each(?))"
        rows = await self.query(query, json.dumps(list(events)))
        return await asyncio.to_thread(lambda: {seq: Intent.model_validate_json(intent) for seq, intent in rows})

    async def annotated(self, events: Iterable[int]) -> dict[int, set[tuple[str, str]]]:
        """The kind and key of each annotation that each of some events changed."""
        query = (
            "SELECT seq, kinds.key, texts.key FROM events, json_each(outcome, '$.annotations') AS kinds, "
            "json_each(kinds.value) AS texts WHERE seq IN (SELECT value FROM json_each(?))"
        )
        found: dict[int, set[tuple[str, str]]] = {}
        for seq, kind, key in await self.query(query, json.dumps(list(events))):
            found.setdefault(seq, set()).add((kind, key))
        return found

    async def kinds(self, after: int, last: int) -> dict[int, Kind]:
        """The kind of each event in a stretch of the log, in order."""
        # The index holds each event's kind. Without it, SQLite would parse every header to find that.
        query = (
            "SELECT seq, kind FROM events INDEXED BY events_by_kind "
            "WHERE kind IN (SELECT value FROM json_each(?)) AND seq > ? AND seq <= ?"
        )
        return dict(sorted(await self.query(query, json.dumps(get_args(Kind)), after, last)))

    async def steps(self, kinds: Sequence[Kind], of: Sequence[type[S]], after: int, last: int) -> list[tuple[int, S]]:
        """The steps of some classes in a stretch of the log, in order, without their hashes and anchors."""
        query = (
            "SELECT seq, json_remove(step.value, '$.hashes', '$.anchors') "
            "FROM events, json_each(intent, '$.steps') AS step "
            "WHERE kind IN (SELECT value FROM json_each(?)) AND seq > ? AND seq <= ? "
            "AND json_extract(step.value, '$.do') IN (SELECT value FROM json_each(?)) ORDER BY seq, step.key"
        )
        verbs = [do for do, step in STEPS.items() if issubclass(step, tuple(of))]
        rows = await self.query(query, json.dumps(kinds), after, last, json.dumps(verbs))
        return await asyncio.to_thread(lambda: [(seq, cast(S, upcast(from_json(step)))) for seq, step in rows])

    async def rearranges_all(self, seq: int) -> bool:
        """Whether an event that someone asked for rebuilt the tree, or returned to an earlier one."""
        kinds: list[type[Step]] = [Rebuild, Return]
        return bool(await self.steps([*BY_USERS, "rebuild"], kinds, seq - 1, seq))

    async def has_arrivals(self, after: int) -> bool:
        """Whether any image has entered the tree since an event. It reads no list of images into Python."""
        query = (
            "SELECT 1 FROM events, json_each(intent, '$.steps') WHERE seq > ? "
            "AND json_extract(value, '$.do') IN (?, ?) AND json_array_length(value, '$.images') LIMIT 1"
        )
        return bool(await self.value(query, after, Add.do, Rebuild.do))

    async def hash_of(self, seq: int) -> str:
        """Empty if there is no such event."""
        return str(await self.value("SELECT hash FROM events WHERE seq = ?", seq) or "")

    async def last_scan(self) -> tuple[int, str]:
        """The last event that was made from the catalog, and its hash."""
        seq = max([await self.value("SELECT max(seq) FROM events WHERE kind = ?", kind) or 0 for kind in BY_SCANS])
        return seq, await self.hash_of(seq)

    async def arrivals(self, after: int, last: int) -> list[ScanStep]:
        """The steps that brought images, contents or spaces into a stretch of the log, with their hashes."""
        events = [seq for seq, kind in (await self.kinds(after, last)).items() if kind in BY_SCANS]
        intents = await self.intents(events)
        steps = [step for seq in events for step in intents[seq].steps if isinstance(step, ScanStep)]
        return [step for step in steps if step.hashes or isinstance(step, Rebuild)]

    async def exclusions(self, last: int) -> dict[int, list[int]]:
        """The images that each event up to `last` took out of the tree. Each scan is read for this only once."""
        if (seen := self._exclusions_seen) < last:
            found: dict[int, list[int]] = {}
            for seq, step in await self.steps(BY_SCANS, [Forget], seen, last):
                found.setdefault(seq, []).extend(step.images)
            self._exclusions |= found
            self._exclusions_seen = max(self._exclusions_seen, last)
        return {seq: images for seq, images in sorted(self._exclusions.items()) if seq <= last}

    async def patching(self, cluster: int, last: int) -> list[tuple[int, bool]]:
        """The events up to `last` that list a cluster in their outcome, latest first, and whether each deleted it."""
        query = (
            "SELECT seq, json_type(outcome, ?1) = 'null' FROM events "
            "WHERE seq IN (SELECT seq FROM mentions WHERE ref IN (?2, ?3) AND seq <= ?4) "
            "AND json_type(outcome, ?1) IS NOT NULL ORDER BY seq DESC"
        )
        rows = await self.query(query, f'$.clusters."{cluster}"', f"c{cluster}", WIDE, last)
        return [(seq, bool(deleted)) for seq, deleted in rows]

    async def spaces_around(self, seq: int) -> tuple[int, int] | None:
        """The vector spaces before and after an event, if it changed the space."""
        query = "SELECT json_extract(inverse, '$.space'), json_extract(outcome, '$.space') FROM events WHERE seq = ?"
        ((before, after),) = await self.query(query, seq)
        return None if after is None else (before, after)

    async def write(self, work: Callable[[], Awaitable[T]]) -> T:
        """Run `work` in one transaction. Once asked for, it runs to its end even if the caller is cancelled."""

        async def transaction() -> T:
            async with self._lock:
                await self._writer.execute_fetchall("BEGIN IMMEDIATE")
                try:
                    result = await work()
                    await self._writer.commit()
                except BaseException:
                    await self._writer.rollback()
                    raise
                return result

        task = asyncio.create_task(transaction())
        self._writes.add(task)
        task.add_done_callback(self._finished)
        return await asyncio.shield(task)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._writes.discard(task)
        # A refusal whose caller was cancelled has nobody to go to, and asyncio would log it.
        if not task.cancelled():
            task.exception()

    # The methods below belong inside `write`.

    async def insert(self, row: EventText, mentions: Iterable[str], preview: int | None) -> None:
        await self._writer.execute_fetchall("DELETE FROM previews WHERE id = ?", (preview,))
        await self._writer.execute_fetchall(f"INSERT INTO events ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", row)
        await self._writer.executemany("INSERT INTO mentions VALUES (?, ?)", [(ref, row.seq) for ref in mentions])

    async def reserve(self, count: int) -> int:
        """The first of `count` cluster ids that nothing else will ever use."""
        await self._writer.execute_fetchall("UPDATE counter SET next_id = next_id + ?", (count,))
        ((after,),) = await self._writer.execute_fetchall("SELECT next_id FROM counter")
        return int(after) - count

    async def erase_previews_with_names(self) -> None:
        """Those that took names from files, folders or places."""
        await self._writer.execute_fetchall("DELETE FROM previews WHERE json_extract(proposal, '$.sight') IS NOT NULL")

    async def keep(self, proposal: Proposal) -> int:
        text = proposal.model_dump_json(exclude_defaults=True)
        await self._writer.execute_fetchall("INSERT INTO previews (proposal) VALUES (?)", (text,))
        ((preview,),) = await self._writer.execute_fetchall("SELECT last_insert_rowid()")
        await self._writer.execute_fetchall("DELETE FROM previews WHERE id <= ?", (preview - OPEN_PREVIEWS,))
        return int(preview)
