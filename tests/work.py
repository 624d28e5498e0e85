"""Work counted in steps, so that a test of how it grows does not depend on the machine."""

import sqlite3
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

SQL_TICK = 100


@dataclass
class Work:
    # Lines of Python that were run, in any thread, and instructions of SQLite.
    lines: int = 0
    sql: int = 0


class Meter:
    """It sees the threads and connections that are made after `installed` is entered."""

    def __init__(self):
        self._work = None

    @contextmanager
    def installed(self):
        connect = sqlite3.connect

        def metered(*arguments, **options):
            db = connect(*arguments, **options)
            db.set_progress_handler(self._tick, SQL_TICK)
            return db

        threading.settrace(self._enter)
        sys.settrace(self._enter)
        try:
            with patch("sqlite3.connect", metered):
                yield self
        finally:
            sys.settrace(None)
            threading.settrace(None)

    @contextmanager
    def counting(self):
        self._work = work = Work()
        try:
            yield work
        finally:
            self._work = None

    def _tick(self):
        if work := self._work:
            work.sql += SQL_TICK

    def _enter(self, frame, event, argument):
        return self._line if self._work and "pibe_mcp" in frame.f_code.co_filename else None

    def _line(self, frame, event, argument):
        if work := self._work:
            work.lines += 1
        return self._line


def grown_over(times, small, large):
    """Of the pieces of work in two dicts, those that have grown by more than a factor, each with its factors."""
    factors = {
        what: (large[what].lines / small[what].lines, large[what].sql / max(small[what].sql, SQL_TICK))
        for what in small
    }
    print(factors)
    return {what: both for what, both in factors.items() if max(both) > times}
