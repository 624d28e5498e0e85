"""What every family of results shares."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.errors import Code, PibeError
from pibe_mcp.text import quoted


@dataclass(kw_only=True)
class Result:
    """Each subclass has a `kind` of its own, which also names the function that words it."""

    kind: str
    # The last event when the call ended. Whoever runs the use case fills it in.
    head: str = ""
    # With a date filter: how many images met all else, and have no date.
    undated: int | None = None
    # With `where.place`: the place that it was taken for, which for a district is its whole city.
    in_place: str | None = None
    # From a tool that goes by likeness, during a first look: how many images have had only that.
    provisional: int | None = None


@dataclass(kw_only=True)
class StillRunning(Result):
    kind: Literal["job"] = "job"
    job: str
    tool: str


@dataclass(kw_only=True)
class Refusal:
    kind: Literal["refusal"] = "refusal"
    code: Code
    message: str
    hint: str
    head: str | None = None

    @staticmethod
    def of(error: PibeError) -> "Refusal":
        """A file's name may hold what UTF-8 can't encode."""
        message, hint = (text.encode(errors="backslashreplace").decode() for text in (error.message, error.hint))
        return Refusal(code=error.code, message=message, hint=hint)

    @property
    def text(self) -> str:
        return f"{self.message} {self.hint}".strip()


@dataclass(kw_only=True)
class Cluster:
    ref: str
    name: str | None
    guess: str | None
    count: int

    @property
    def label(self) -> str:
        """A sheet's title names a cluster as the presenter does."""
        if self.name:
            return f"{quoted(self.name)} ({self.ref})"
        return f"{self.ref} ({self.guess}?)" if self.guess else self.ref


def way(path: list[Cluster]) -> str:
    return " › ".join(cluster.label for cluster in path)
