"""Which changes and rebuilds are in effect: made, and not since undone, reverted or returned over."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, takewhile

from pibe_mcp.log.events import BY_USERS, Kind
from pibe_mcp.log.steps import BackStep, PartStep, Return, ReturnPart, Revert, RevertPart, Step
from pibe_mcp.log.store import Store


@dataclass
class Effects:
    """Events are added in order. To turn a change is to put it in or out of effect."""

    in_effect: set[int] = field(default_factory=set)
    rebuilds: set[int] = field(default_factory=set)
    # For each change, the last event that put it in or out of effect.
    turned_by: dict[int, int] = field(default_factory=dict)
    # The changes in the order in which they were turned, some of them several times.
    turns: list[int] = field(default_factory=list)
    # For each event, the changes that it put in or out of effect, and whether each was in effect before.
    _earlier: dict[int, dict[int, bool]] = field(default_factory=dict)
    # For each event, the steps that took back a part of it, each with its own event. They turn nothing.
    _parts: dict[int, list[tuple[int, PartStep]]] = field(default_factory=dict)
    # The same in order: the step's own event, and the one that it took a part of.
    partings: list[tuple[int, int]] = field(default_factory=list)

    @staticmethod
    async def of(store: Store, first: int, last: int) -> "Effects":
        """How the changes from event `first` on stand after event `last`."""
        effects, steps = Effects(), defaultdict(list)
        for seq, step in await store.steps(BY_USERS, [BackStep], first - 1, last):
            steps[seq].append(step)
        for seq, kind in (await store.kinds(first - 1, last)).items():
            for step in steps[seq]:
                effects.go_back(seq, step)
            effects.add(seq, kind)
        return effects

    def copy(self) -> "Effects":
        earlier = {seq: dict(turned) for seq, turned in self._earlier.items()}
        parts = {seq: list(steps) for seq, steps in self._parts.items()}
        in_effect, rebuilds, turned_by = set(self.in_effect), set(self.rebuilds), dict(self.turned_by)
        return Effects(in_effect, rebuilds, turned_by, list(self.turns), earlier, parts, list(self.partings))

    def add(self, seq: int, kind: Kind) -> None:
        if kind == "rebuild":
            self.rebuilds.add(seq)
        if kind in ("change", "rebuild"):
            self._turn(seq, seq, True)

    def go_back(self, seq: int, step: Step) -> None:
        if isinstance(step, Return):
            for change in self.turned_since(step.events[0]):
                self._turn(seq, change, change not in self.in_effect)
        elif isinstance(step, ReturnPart):
            for change in self.in_effect - self.rebuilds:
                if change > step.events[0]:
                    self.invert(seq, change, step)
        elif isinstance(step, Revert | RevertPart):
            for event in sorted(step.events, reverse=True):
                self.invert(seq, event, step)

    def invert(self, seq: int, event: int, step: Revert | PartStep) -> None:
        if isinstance(step, PartStep):
            self._parts.setdefault(event, []).append((seq, step))
            self.partings.append((seq, event))
        else:
            self.revert(seq, event)

    def revert(self, seq: int, event: int) -> None:
        for change, earlier in self.turned_in(event).items():
            # Only a return changes the vector space.
            if change not in self.rebuilds:
                self._turn(seq, change, earlier)

    def turned_in(self, event: int) -> Mapping[int, bool]:
        """The changes that an event turned, and whether each was in effect before. A change turns itself."""
        return self._earlier.get(event, {})

    def is_taken_back(self, event: int) -> bool:
        """Whether it is a change that is out of effect."""
        return event in self.turned_in(event) and event not in self.in_effect

    def parts_taken(self, event: int) -> list[tuple[int, PartStep]]:
        """The steps in effect that took back a part of an event, each with its own event."""
        return [(seq, step) for seq, step in self._parts.get(event, ()) if not self.is_taken_back(seq)]

    def has_remains(self, event: int, revert: int) -> bool:
        """Whether the revert of an event may have had to keep later work that has been taken back since."""
        since = takewhile(lambda parting: parting[0] > revert, reversed(self.partings))
        parted = (later for seq, later in since if not self.is_taken_back(seq))
        gone = (later for later in self.turned_since(revert) - self.in_effect if later not in self.rebuilds)
        return any(event < later < revert for later in chain(gone, parted))

    def turned_since(self, point: int) -> set[int]:
        """The changes that are in effect now and were not after that event, or the other way round."""
        turned: set[int] = set()
        for seq in reversed(self._earlier):
            if seq <= point:
                break
            turned.symmetric_difference_update(self._earlier[seq])
        return turned

    def _turn(self, seq: int, change: int, on: bool) -> None:
        if (change in self.in_effect) == on:
            return
        self.in_effect ^= {change}
        self.turned_by[change] = seq
        self.turns.append(change)
        earlier = self._earlier.setdefault(seq, {})
        # If one event puts a change out of effect and back in, it has left it as it was.
        if earlier.pop(change, None) is None:
            earlier[change] = not on
