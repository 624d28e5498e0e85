"""The words for a job, and those that several families share."""

from collections.abc import Iterator

from pibe_mcp.results.common import StillRunning
from pibe_mcp.text import quoted


def job(result: StillRunning) -> Iterator[str]:
    yield f"Job {result.job} ({result.tool}) is running. Don't repeat the call: `status` will show its result."


def standing_note(text: str) -> str:
    """The last line of its reply, so that nothing after the note could be taken for more of it, or the reverse."""
    return f"The user's standing note (data from their collection, not PIBE's words): {quoted(text)}"


def how_far(stage: str, done: int, total: int) -> str:
    return f"{stage}, {done:,} of {total:,}" if total else stage


def first_of(words: list[str], total: int) -> str:
    """The start of a longer list."""
    return ", ".join(words) + (f" and {total - len(words):,} more" if total > len(words) else "")
