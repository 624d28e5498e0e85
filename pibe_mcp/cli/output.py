"""What a command shows: progress on standard error, and its result on standard output."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pibe_mcp.collection.folder import inside, resolved
from pibe_mcp.errors import PibeError
from pibe_mcp.presenter.reply import Reply
from pibe_mcp.sheets.painter import SIGNATURE
from pibe_mcp.storage import explained

if TYPE_CHECKING:
    from tqdm import tqdm


def notify(message: str) -> None:
    print(message, file=sys.stderr)


class Bars:
    """One bar for each stage that has a known length."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: tqdm[Any] | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self.close()
            self._stage = stage
        if total and self._bar is None:
            from tqdm import tqdm

            pace = 0.1 if sys.stderr.isatty() else 10
            self._bar = tqdm(desc=stage, total=total, unit="", unit_scale=total > 10**7, delay=0.5, mininterval=pace)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


def check_sheet_path(path: str, roots: list[str]) -> None:
    """A sheet may replace an earlier sheet, but never a photo."""
    target = Path(resolved(path))
    if any(inside(str(target), root) for root in roots):
        raise PibeError(
            f"{path} is inside a scanned folder, and PIBE never writes there.",
            "Save the sheet somewhere else.",
            "not_allowed",
        )
    if target.is_dir() or not os.access(target.parent, os.W_OK):
        raise PibeError(f"{path} can't be written.", "Name a file in a folder that exists.", "disk")
    with explained(target):
        if target.is_file() and target.stat().st_size:
            with open(target, "rb") as file:
                if SIGNATURE not in file.read(64):
                    raise PibeError(f"{path} exists and is not a sheet.", "Pick a new name.", "exists")


def show(reply: Reply, *, as_json: bool, save: str | None) -> None:
    if save and reply.jpeg:
        with explained(Path(save)):
            Path(resolved(save)).write_bytes(reply.jpeg)
    elif save:
        notify(f"This result has no sheet, so {save} was not written.")
    print(json.dumps({**reply.facts, "text": reply.text}) if as_json else reply.text)
