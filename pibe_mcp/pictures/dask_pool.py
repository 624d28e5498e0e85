"""The same work as `LocalPool`, on the machines of a Dask cluster.

Each Dask worker hands its items to a `LocalPool` of its own. A decoder that crashes or hangs therefore never takes a
Dask worker down, and a file gets the same verdict as in a local scan.
"""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.pool import Failed, LocalPool, closed

T = TypeVar("T")
R = TypeVar("R")

_BATCH = 16  # a Dask task costs a few milliseconds, which is more than a small picture does
_WINDOW = 4  # batches in flight for each thread of the cluster
_POLL = 1.0

_pools: dict[float, LocalPool] = {}  # in a Dask worker, by time limit; they keep the model loaded between batches


def _run_batch(batch: bytes, timeout: float) -> bytes:
    """The results up to the first exception, and that exception, which Dask must not mistake for one of its own."""
    from distributed import get_worker

    function, items = pickle.loads(batch)
    pool = _pools.setdefault(timeout, LocalPool(get_worker().state.nthreads, timeout, background=False))
    results: list[Any] = []
    try:
        results.extend(pool.map(function, items))
    except Exception as error:
        return pickle.dumps((results, error))
    return pickle.dumps((results, None))


class DaskPool:
    """`timeout` limits one item. `patience` limits the wait for the scheduler, or for a worker when it has none."""

    def __init__(self, address: str, timeout: float = 120, patience: float = 30) -> None:
        try:
            import distributed
        except ImportError as error:
            raise PibeError(
                "Dask is not installed.", 'Install it with: pip install "pibe-mcp[dask]"', "stopped"
            ) from error
        self._address, self._timeout, self._patience = address, timeout, patience
        self._closed = threading.Event()
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=patience, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise PibeError(
                f"No Dask scheduler answers at {address} ({error}).",
                "Start one with `dask scheduler` and give the address that it prints.",
                "stopped",
            ) from error

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R | Failed]:
        remaining = iter(items)
        window: deque[Any] = deque()  # Dask drops a task once nothing refers to its future
        threads, counted = 0, 0.0
        while True:
            if not threads or time.monotonic() - counted > _POLL:  # workers come and go
                threads, counted = self._threads(), time.monotonic()
            while len(window) < _WINDOW * threads and (batch := list(islice(remaining, _BATCH))):
                # As bytes, so that Dask does not take a tuple or a string among the items for a task or a key.
                window.append(self._submit(pickle.dumps((function, batch))))
            if not window:
                return
            results, error = pickle.loads(self._reply(window.popleft()))
            yield from results
            if error is not None:
                raise error

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _threads(self) -> int:
        """How many the cluster has. It waits for the first."""
        deadline = time.monotonic() + self._patience
        while not self._closed.is_set():
            with suppress(OSError):
                if self._client.status == "running" and (threads := sum(self._client.nthreads().values())):
                    return int(threads)
            if time.monotonic() > deadline:
                raise self._lost("has no workers or no longer answers")
            self._closed.wait(_POLL / 10)
        raise closed()

    def _submit(self, batch: bytes) -> Any:
        try:
            return self._client.submit(_run_batch, batch, self._timeout, pure=False)
        except Exception as error:
            raise self._lost(f"took no more work ({error})") from error

    def _reply(self, future: Any) -> bytes:
        while True:
            try:
                return bytes(future.result(self._patience if future.done() else _POLL))
            except Exception as error:
                if not isinstance(error, TimeoutError) or future.status == "error":
                    raise self._lost(f"lost part of the work ({error})") from error
            self._threads()

    def _lost(self, what: str) -> PibeError:
        if self._closed.is_set():
            return closed()
        return PibeError(
            f"The Dask scheduler at {self._address} {what}.",
            "Check it and its workers, which need the same version of pibe-mcp, then scan again to resume.",
            "stopped",
        )
