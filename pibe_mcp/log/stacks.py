"""What can be undone and redone next. It follows from the events alone, so it survives a restart.

The stacks hold only what someone asked for: no change that a rule made, and no rebuild that a scan made by itself.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from pibe_mcp.log.store import Store

SIGLIP = "google/siglip"


@dataclass
class Stacks:
    # The name of a vector space's model. It may read the catalog.
    model_of: Callable[[int], str]
    undoable: list[int] = field(default_factory=list)
    redoable: list[int] = field(default_factory=list)
    # For each change, the last event that applied it or took it back.
    latest: dict[int, int] = field(default_factory=dict)
    # For each change, undo and redo, the change that it is about.
    origin: dict[int, int] = field(default_factory=dict)
    undone: set[int] = field(default_factory=set)
    redos: set[int] = field(default_factory=set)
    # Switches of model that the first release wrote as rebuilds. They, their undos and their redos are on no stack.
    switches: set[int] = field(default_factory=set)
    seen: int = 0
    _catching_up: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def caught_up(self, store: Store, head: int) -> "Stacks":
        query = (
            "SELECT seq, kind, target FROM events WHERE kind IN ('change', 'rebuild', 'undo', 'redo') AND seq > ? "
            "AND seq <= ? AND json_extract(header, '$.author.via') != 'rule'"
        )
        async with self._catching_up:
            for seq, kind, target in sorted(map(tuple, await store.query(query, self.seen, head))):
                if kind == "rebuild" and await self._is_switch(store, seq):
                    self.switches.add(seq)
                elif target not in self.switches:
                    self._take(seq, kind, target or seq)
                self.seen = seq
        return self

    async def _is_switch(self, store: Store, seq: int) -> bool:
        # A rebuild lists every image, so parsing it would take long. Inside a JSON string, these quotes are escaped.
        asked = """SELECT instr(intent, '"asked":true') FROM events WHERE seq = ?"""
        if await store.value(asked, seq) or not (spaces := await store.spaces_around(seq)):
            return False
        before, after = await asyncio.to_thread(lambda: [self.model_of(space) for space in spaces])
        return after.startswith(SIGLIP) and after != before

    def _take(self, seq: int, kind: str, change: int) -> None:
        self.latest[change] = seq
        self.origin[seq] = change
        if kind == "undo":
            _remove(self.undoable, change)
            self.redoable.append(change)
            self.undone.add(change)
        elif kind == "redo":
            _remove(self.redoable, change)
            self.undoable.append(change)
            self.undone.discard(change)
            self.redos.add(seq)
        else:
            self.undoable.append(seq)
            self.redoable.clear()


def _remove(stack: list[int], change: int) -> None:
    """The change is on top, unless the first release, which stacked other events, also wrote to this log."""
    if stack[-1:] == [change]:
        stack.pop()
    elif change in stack:
        stack.remove(change)
