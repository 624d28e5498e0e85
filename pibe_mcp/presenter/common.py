"""The words for a job, and those that several families share."""

from collections.abc import Iterator

from pibe_mcp.results.common import StillRunning


def job(result: StillRunning) -> Iterator[str]:
    yield f"Job {result.job} ({result.tool}) is running. Don't repeat the call: `status` will show its result."


def first_of(words: list[str], total: int) -> str:
    """The start of a longer list."""
    return ", ".join(words) + (f" and {total - len(words):,} more" if total > len(words) else "")
