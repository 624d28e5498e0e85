"""What the use cases ask of the log."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pibe_mcp.log.events import BY_USERS, Header, Kind, Proposal
from pibe_mcp.log.mentions import WIDE
from pibe_mcp.log.store import Store
from pibe_mcp.storage import AMONG, as_json

# The events up to ?4 whose patches may list the cluster whose ref is ?2. ?3 is WIDE.
_MAY_PATCH = "seq IN (SELECT seq FROM mentions WHERE ref IN (?2, ?3) AND seq <= ?4)"


@dataclass
class EventFilter:
    """Conditions that must all hold. Times are UTC in ISO form, or the start of one, and both ends are included."""

    last: int
    after: int = 0
    session: str | None = None
    since: str | None = None
    until: str | None = None
    among: set[int] | None = None


@dataclass(frozen=True)
class Queries:
    store: Store

    async def _numbers(self, sql: str, *values: object) -> list[int]:
        return [seq for (seq,) in await self.store.query(sql, *values)]

    async def _headers(self, condition: str, *values: object) -> list[Header]:
        rows = await self.store.query(f"SELECT header FROM events WHERE {condition} ORDER BY seq", *values)
        return [Header.model_validate_json(header) for (header,) in rows]

    async def headers(self, events: Iterable[int]) -> list[Header]:
        """The oldest first, as in the next two."""
        return await self._headers(f"seq {AMONG}", as_json(list(events)))

    async def marks(self) -> list[Header]:
        return await self._headers("kind = 'mark'")

    async def of_session(self, session: str) -> list[Header]:
        return await self._headers("session = ? AND session != ''", session)

    async def edits_of_session(self, session: str, last: int) -> list[int]:
        """Its changes, undos and redos, the oldest first."""
        query = "SELECT seq FROM events WHERE session = ? AND kind IN ('change', 'undo', 'redo') AND seq <= ?"
        return sorted(await self._numbers(query, session, last))

    async def matching(self, wanted: EventFilter) -> list[int]:
        """The newest first."""
        conditions = {
            "seq > ?": wanted.after,
            "seq <= ?": wanted.last,
            "session = ?": wanted.session,
            "time >= ?": wanted.since,
            # "~" sorts after every character of a time, so a month or a day is included to its end.
            "time <= ? || '~'": wanted.until,
            f"seq {AMONG}": None if wanted.among is None else as_json(wanted.among),
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        query = f"SELECT seq FROM events WHERE {' AND '.join(given)} ORDER BY seq DESC"
        return await self._numbers(query, *given.values())

    async def mentioning(self, refs: Iterable[str], after: int, last: int, *, or_wide: bool) -> list[int]:
        """The oldest first. A wide event touched too much to list it, so it may concern any ref."""
        query = f"SELECT DISTINCT seq FROM mentions WHERE ref {AMONG} AND seq > ? AND seq <= ? ORDER BY seq"
        return await self._numbers(query, json.dumps([WIDE, *refs] if or_wide else list(refs)), after, last)

    async def moving(self, image: int, last: int) -> list[int]:
        """The events in which someone moved an image, or it changed album."""
        query = (
            "SELECT seq FROM events WHERE seq IN (SELECT seq FROM mentions WHERE ref IN (?2, ?3) AND seq <= ?4) "
            "AND EXISTS (SELECT 1 FROM json_each(intent, '$.moved') WHERE value = ?1)"
        )
        return await self._numbers(query, image, f"i{image}", WIDE, last)

    async def reshaping(self, cluster: int, last: int) -> list[int]:
        """The events that made or removed a cluster, or gave it another parent or name. The oldest first."""
        query = (
            f"SELECT seq FROM events WHERE {_MAY_PATCH} AND ("
            "json_extract(outcome, ?1 || '[0]') IS NOT json_extract(inverse, ?1 || '[0]') "
            "OR json_extract(outcome, ?1 || '[2]') IS NOT json_extract(inverse, ?1 || '[2]')) ORDER BY seq"
        )
        return await self._numbers(query, f'$.clusters."{cluster}"', f"c{cluster}", WIDE, last)

    async def last_as_album(self, cluster: int, last: int) -> int | None:
        """For a cluster that is no album now: the last event after which it was one."""
        query = f"SELECT max(seq) - 1 FROM events WHERE {_MAY_PATCH} AND json_extract(inverse, ?1) IS NOT NULL"
        event: int | None = await self.store.value(query, f'$.clusters."{cluster}"[2]', f"c{cluster}", WIDE, last)
        return event

    async def earlier_names(self, last: int) -> list[tuple[int, int, str]]:
        """Albums with names that they have had, each after an event, the latest first. No lost name is missing."""
        query = (
            "SELECT max(seq) - 1, CAST(shape.key AS INTEGER), json_extract(shape.value, '$[2]') AS name "
            "FROM events, json_each(inverse, '$.clusters') AS shape "
            f"WHERE kind {AMONG} AND seq <= ? AND name IS NOT NULL GROUP BY shape.key, name ORDER BY 1 DESC, 2"
        )
        return await self.store.query(query, json.dumps(BY_USERS), last)

    async def sessions(self, events: Iterable[int]) -> dict[str, list[int]]:
        """The changes, rebuilds, undos and redos among some events, by session. The latest of each comes first."""
        query = (
            f"SELECT session, seq FROM events WHERE seq {AMONG} AND +kind NOT IN ('scan', 'mark') AND session != '' "
            "ORDER BY seq DESC"
        )
        sessions: dict[str, list[int]] = {}
        for session, seq in await self.store.query(query, as_json(list(events))):
            sessions.setdefault(session, []).append(seq)
        return sessions

    async def commit_of(self, preview: int) -> int | None:
        event: int | None = await self.store.value("SELECT seq FROM events WHERE preview = ?", preview)
        return event

    async def open_preview(self, preview: int) -> Proposal | None:
        text = await self.store.value("SELECT proposal FROM previews WHERE id = ?", preview)
        return Proposal.model_validate_json(text) if text else None

    async def before_latest_scans(self) -> int | None:
        """The event before the latest unbroken run of scans."""
        # The + keeps SQLite off the index of kinds, so that it walks back from the scan.
        event: int | None = await self.store.value(
            "SELECT seq FROM events WHERE seq < (SELECT max(seq) FROM events WHERE kind = 'scan') "
            "AND +kind != 'scan' ORDER BY seq DESC LIMIT 1"
        )
        return event

    async def last(self) -> int:
        return int(await self.store.value("SELECT coalesce(max(seq), 0) FROM events"))

    async def by_rules(self, after: int, last: int) -> list[int]:
        """The changes that albums' rules made, the oldest first."""
        query = "SELECT seq FROM events WHERE seq > ? AND seq <= ? AND json_extract(header, '$.author.via') = 'rule'"
        return sorted(await self._numbers(query, after, last))

    async def with_hash(self, start: str) -> int | None:
        query = "SELECT seq FROM events WHERE substr(hash, 1, length(?1)) = ?1"
        event: int | None = await self.store.value(query, start)
        return event

    async def undos_and_redos(self) -> list[tuple[int, Kind, int]]:
        """Each with its kind and its target."""
        return await self.store.query("SELECT seq, kind, target FROM events WHERE kind IN ('undo', 'redo')")

    async def replayed(self) -> dict[str, int]:
        """The changes that replays made here, by the hash of their source."""
        query = (
            "SELECT seq, json_extract(intent, '$.source'), json_extract(header, '$.reason') FROM events "
            "WHERE kind = 'change'"
        )
        sources = {}
        for seq, source, reason in await self.store.query(query):
            if source:
                sources[source] = seq
            # The first release stored only the start of the hash, and only in the reason. Those events never change.
            elif found := re.match(r"Replay of e\d+ \[(\w{12})\]", reason):
                sources[found[1]] = seq
        return sources

    async def first_unused_cluster(self) -> int:
        return int(await self.store.value("SELECT next_id FROM counter"))

    async def damage(self) -> str | None:
        """What SQLite finds wrong with the file."""
        finding = str(await self.store.value("PRAGMA integrity_check(1)"))
        return None if finding == "ok" else finding
