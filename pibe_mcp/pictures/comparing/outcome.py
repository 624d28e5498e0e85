"""What goes into a comparison and what comes out. It imports no decoder, so that a server need not load them."""

from typing import Literal, NamedTuple

Likeness = Literal["copy", "edit", "different"]

# Raise it when a verdict may change, so that the cached ones are not used.
VERSION = 7
# The side of a sketch, in cells.
SKETCH = 384


class Source(NamedTuple):
    """A file as it was scanned. The width and height are as displayed."""

    path: str
    size: int
    mtime: int
    content: str
    format: str
    width: int
    height: int

    @property
    def pixels(self) -> int:
        return self.width * self.height


class Verdict(NamedTuple):
    """About two contents. Its texts name no value from either, so a cache may keep it after they are excluded."""

    likeness: Likeness
    # The place in the pair of the one that is nearer the original, unless they tie, and what makes it so.
    best: int | None = None
    reason: str = ""
    # For copies: why the other may yet be worth as much. Empty if it certainly is not.
    doubt: str = ""
    # For copies: what each holds beside its pixels that the other lacks.
    only_in: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())

    def reversed(self) -> "Verdict":
        return self._replace(best=None if self.best is None else 1 - self.best, only_in=self.only_in[::-1])
