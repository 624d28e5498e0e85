"""What was worked out about past events. They never change, but what may be shown of them does."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from pibe_mcp.collection.collection import Collection
from pibe_mcp.privacy.guard import Sight

T = TypeVar("T")

_known = WeakKeyDictionary[Sight, dict[Hashable, Any]]()


async def remembered(collection: Collection, last: int, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
    """For small results that depend only on the trees and events up to `last`."""
    known = _known.setdefault(collection.guard.sight, {})
    if (key := (await collection.store.hash_of(last), key)) not in known:
        known[key] = await work()
    return cast(T, known[key])
