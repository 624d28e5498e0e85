"""How long work reports on its way."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told a stage's name, and how much of it is done out of how much. It may raise, to stop the work."""


def silent(_stage: str, _done: int, _total: int) -> None:
    pass
