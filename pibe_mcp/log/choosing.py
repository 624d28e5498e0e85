"""Which later changes chose something anew, found without going through all of them for each event that is reverted."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterator, Mapping
from typing import Generic, TypeVar

from pibe_mcp.log.effects import Effects

T = TypeVar("T", bound=Hashable)


class Choosers(Generic[T]):
    """For each subject, such as an image's album, the changes in effect that chose it. It keeps up with `effects`."""

    def __init__(
        self, effects: Effects, read: Callable[[Collection[int]], Awaitable[Mapping[int, Collection[T]]]]
    ) -> None:
        """`read` gives the subjects of some changes."""
        self._effects, self._read = effects, read
        self._changes: dict[T, list[int]] = defaultdict(list)
        self._subjects: dict[int, Collection[T]] = {}
        # It knows the changes after this event, as they stood after so many turns.
        self._after: int | None = None
        self._turns = 0

    async def cover(self, event: int) -> None:
        """Call this before `since`, and again whenever a change has been turned."""
        effects, known_after = self._effects, event if self._after is None else self._after
        self._after = after = min(event, known_after)
        due = {seq for seq in (*effects.turns[self._turns :], *range(after, known_after + 1)) if seq > after}
        self._turns = len(effects.turns)
        standing = {seq for seq in due if seq in effects.in_effect and seq not in effects.rebuilds}
        for seq in due - standing:
            for subject in self._subjects.pop(seq, ()):
                del self._changes[subject][bisect_left(self._changes[subject], seq)]
        if new := sorted(seq for seq in standing if seq not in self._subjects):
            found = await self._read(new)
            for seq in new:
                self._subjects[seq] = found.get(seq, ())
                for subject in self._subjects[seq]:
                    insort(self._changes[subject], seq)

    def since(self, event: int, subject: T) -> Iterator[int]:
        """The latest first."""
        changes = self._changes.get(subject, [])
        return map(changes.__getitem__, reversed(range(bisect_right(changes, event), len(changes))))
