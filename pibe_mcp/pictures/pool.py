"""Runs a function over many items in other processes, so that a decoder that crashes or hangs costs one item.

multiprocessing imports the user's script again in each worker, and loky and concurrent.futures give up every task in
flight when one worker dies, so the workers here are plain subprocesses.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from pibe_mcp.cores import usable_cores
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import pool_worker

T = TypeVar("T")
R = TypeVar("R")


_DEPTH = 3  # tasks in a worker's hands, so that it has the next one while the parent is busy
_WINDOW = 16  # items in flight for each worker, so that one slow item does not idle the others
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@dataclass(frozen=True)
class Failed:
    """Stands in for the result of an item that took its worker down."""

    reason: str


class Pool(Protocol):
    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R | Failed]:
        """The results in input order, with a bounded number in flight. What `function` raises is raised here.

        `function` is one that the workers can import, or a `functools.partial` of one.
        """

    def close(self) -> None:
        """Stops the workers. A `map` that is still running raises PibeError."""


def closed() -> PibeError:
    return PibeError("The workers were stopped before this job finished.", "Run it again to resume.", "stopped")


@dataclass
class _Task:
    request: bytes
    reply: Future[bytes] = field(default_factory=Future)
    crashed: bool = False


@dataclass
class _Worker:
    process: subprocess.Popen[bytes]
    tasks: deque[_Task] = field(default_factory=deque)  # the first is running
    since: float = 0.0  # when the first began


class LocalPool:
    """Worker processes on this machine. They start when there is work for them and last until `close`."""

    def __init__(self, workers: int | None = None, timeout: float = 120, background: bool = True) -> None:
        self.workers = workers or usable_cores()
        self._timeout = timeout
        self._background = background
        self._lock = threading.Lock()
        self._running: list[_Worker] = []
        self._backlog: deque[_Task] = deque()
        self._closed = False

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R | Failed]:
        window: deque[_Task] = deque()
        try:
            for item in items:
                window.append(_Task(pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)))
                with self._lock:
                    self._backlog.append(window[-1])
                    self._dispatch()
                if len(window) >= _WINDOW * self.workers:
                    yield _outcome(window.popleft())
            while window:
                yield _outcome(window.popleft())
        finally:
            for task in window:
                task.reply.cancel()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            processes = [worker.process for worker in self._running]
            self._dispatch()
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()

    def _dispatch(self) -> None:
        """Hands the backlog to workers that have room. The lock is held."""
        while self._backlog:
            worker = min(self._running, key=lambda worker: len(worker.tasks), default=None)
            grow = worker is None or (worker.tasks and len(self._running) < self.workers)
            if worker and len(worker.tasks) >= _DEPTH and not (grow or self._closed):
                return
            task = self._backlog.popleft()
            if not (task.reply.running() or task.reply.set_running_or_notify_cancel()):
                continue
            if self._closed:
                task.reply.set_exception(closed())
                continue
            try:
                worker = self._start() if grow or worker is None else worker
            except OSError as error:
                task.reply.set_exception(_cannot_start(str(error)))
                continue
            if not worker.tasks:
                worker.since = time.monotonic()
            worker.tasks.append(task)
            assert worker.process.stdin
            with suppress(OSError):  # it has just died, which `_collect` deals with
                pool_worker.send(worker.process.stdin, task.request)

    def _start(self) -> _Worker:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | (subprocess.IDLE_PRIORITY_CLASS if self._background else 0)
        process = subprocess.Popen(
            [sys.executable, "-P", pool_worker.__file__, str(self._timeout), "19" if self._background else "0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            creationflags=flags,
        )
        worker = _Worker(process)
        self._running.append(worker)
        threading.Thread(target=self._collect, args=(worker,), name="pibe-pool", daemon=True).start()
        return worker

    def _collect(self, worker: _Worker) -> None:
        """Passes on one worker's replies until it ends."""
        replies = worker.process.stdout
        assert replies
        started = any(line.endswith(pool_worker.READY) for line in replies)
        while reply := pool_worker.receive(replies):
            with self._lock:
                task = worker.tasks.popleft()
                worker.since = time.monotonic()
                self._dispatch()
            task.reply.set_result(reply)
        with self._lock:
            self._running.remove(worker)
            if worker.tasks and not self._closed:
                self._blame(worker, started)
            self._backlog.extendleft(reversed(worker.tasks))
            self._dispatch()
        with suppress(OSError), worker.process:  # closes its pipes and reaps it
            worker.process.kill()

    def _blame(self, worker: _Worker, started: bool) -> None:
        """Settles the task that was running when its worker ended. Those behind it had not begun."""
        if not started:
            worker.tasks.popleft().reply.set_exception(_cannot_start(f"{sys.executable} ended at once"))
            return
        if time.monotonic() - worker.since >= self._timeout:
            reason = f"the decoder took longer than {self._timeout:g} s"
        elif worker.tasks[0].crashed:
            reason = "the decoder crashed"
        else:
            # An earlier file or a shortage of memory may have been the cause, so it gets a second try.
            worker.tasks[0].crashed = True
            return
        worker.tasks.popleft().reply.set_result(pickle.dumps((Failed(reason), None)))


def _outcome(task: _Task) -> Any:
    result, error = pickle.loads(task.reply.result())
    if error is not None:
        raise error
    return result


def _cannot_start(cause: str) -> PibeError:
    return PibeError(
        f"A worker process could not be started ({cause}).", "Check free memory and the Python installation.", "stopped"
    )
