"""Using all cores for a moment, on work that is mostly done outside the interpreter's lock."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


# With more, they would mostly wait for the interpreter's lock.
HELPERS = min(usable_cores(), 4) - 1
_helpers = ThreadPoolExecutor(max(HELPERS, 1), "pibe-helper")


def side_by_side(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map`, by the calling thread and whichever helpers are free. It never waits for one to become free."""
    pending = deque(enumerate(items))
    results: dict[int, R] = {}

    def work() -> None:
        while True:
            try:
                place, item = pending.popleft()
            except IndexError:
                return
            results[place] = function(item)

    helping = [_helpers.submit(work) for _ in range(min(HELPERS, len(pending) - 1))]
    try:
        work()
    finally:
        pending.clear()
        errors = [helper.exception() for helper in helping if not helper.cancel()]
    if error := next(filter(None, errors), None):
        raise error
    return [results[place] for place in range(len(results))]
