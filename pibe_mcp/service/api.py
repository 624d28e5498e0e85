"""The Python API: every tool, and what only the user's own programs may do."""

import asyncio
import os
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import resolved
from pibe_mcp.collection.opening import open_collection
from pibe_mcp.pictures.pool import LocalPool, Pool
from pibe_mcp.presenter.reply import Reply, present
from pibe_mcp.progress import Progress, silent
from pibe_mcp.results.common import Result
from pibe_mcp.service.arguments.exchanging import Export
from pibe_mcp.service.call import Call, Caller
from pibe_mcp.service.checking import checked
from pibe_mcp.service.dispatch import begin, reply_to
from pibe_mcp.service.tools import TOOLS
from pibe_mcp.storage import explained
from pibe_mcp.text import printable

AnyPath = str | os.PathLike[str]


@dataclass
class Pibe:
    """An open collection. Refusals raise `PibeError`."""

    collection: Collection
    caller: Caller
    progress: Progress = silent

    @staticmethod
    @asynccontextmanager
    async def open(
        folder: AnyPath, *, read_only: bool = False, name: str = "a Python program"
    ) -> AsyncIterator["Pibe"]:
        """Open the collection in a folder, making it if need be. `name` is the author in the history."""
        async with open_collection(folder, create=True, read_only=read_only) as collection:
            yield Pibe(collection, Caller(name, "python", uuid.uuid4().hex))

    async def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Run a tool with the arguments that it takes over MCP."""
        return await reply_to(self.collection, self.caller, tool, arguments, self.progress)

    async def change(self, *actions: dict[str, Any], reason: str = "") -> Reply:
        """Preview and commit in one go."""
        preview = await self.call("preview", actions=list(actions), reason=reason)
        return await self.call("commit", preview=preview.facts["preview"])

    async def scan(
        self, *folders: AnyPath, scheduler: str | None = None, repair: bool = False, **choices: Any
    ) -> Reply:
        """Add or refresh folders, and say what was found when all is done. The keywords are those of `pibe scan`."""
        from pibe_mcp.scanning.choices import Choices
        from pibe_mcp.scanning.findings import take_census
        from pibe_mcp.scanning.scan import scan_with
        from pibe_mcp.service.scan import scanned

        chosen = Choices([os.fspath(folder) for folder in folders], **choices)
        author = self.caller.author(await asyncio.to_thread(self.collection.trail.session, self.caller.key))
        with explained(self.collection.folder), closing(await asyncio.to_thread(_pool, scheduler)) as pool:
            before = await take_census(self.collection)
            await scan_with(self.collection, chosen, author, pool, self.progress, repair=repair)
            after = await take_census(self.collection, before)
        return await self._run(lambda call: scanned(call, before, after, "finished"))

    async def write(self, stream: TextIO, **arguments: Any) -> Reply:
        """Export `json`, `csv`, `history_csv` or `history_jsonl` to a stream."""
        from pibe_mcp.service.exchanging.export import export_to_stream

        async def work(call: Call) -> Result:
            args = checked(TOOLS["export"], arguments)
            assert isinstance(args, Export)
            return await export_to_stream(call, args, stream)

        return await self._run(work)

    async def import_folders(self, folders: Sequence[AnyPath] = (), *, take: bool = False) -> Reply:
        """Preview folders as albums. Commit the preview to keep them."""
        from pibe_mcp.service.exchanging.import_albums import import_folders

        return await self._run(
            lambda call: import_folders(call, [os.fspath(folder) for folder in folders], take=take), changes_tree=True
        )

    async def import_table(self, path: AnyPath, *, within: AnyPath | None = None) -> Reply:
        """Preview the albums and tags of a CSV. `within` is the folder whose pictures it names."""
        from pibe_mcp.service.exchanging.import_table import import_table

        folder = os.fspath(within) if within else None
        return await self._run(lambda call: import_table(call, Path(path), folder), changes_tree=True)

    async def import_yolo(self, path: AnyPath) -> Reply:
        """Preview a YOLO data set's classes as tags. Name its data.yaml, its classes.txt or its folder."""
        from pibe_mcp.service.exchanging.import_labels import import_yolo

        return await self._run(lambda call: import_yolo(call, Path(resolved(path))), changes_tree=True)

    async def import_coco(self, path: AnyPath, *more: AnyPath, within: AnyPath | None = None) -> Reply:
        """Preview the categories of COCO files as tags. Name the files, or the data set's folder."""
        from pibe_mcp.service.exchanging.import_labels import import_coco

        paths, folder = [Path(resolved(each)) for each in (path, *more)], os.fspath(within) if within else None
        return await self._run(lambda call: import_coco(call, paths, folder), changes_tree=True)

    async def import_vectors(self, matrix: AnyPath, paths: AnyPath) -> Reply:
        """Rebuild the tree on your own vectors: a .npy matrix, and a text file with each row's path."""
        from pibe_mcp.service.exchanging.import_vectors import import_vectors

        return await self._run(lambda call: import_vectors(call, Path(matrix), Path(paths)), changes_tree=True)

    async def verify(self, head: str | None = None, *, recompute: bool = False) -> Reply:
        """Check the whole log, and that it holds the event with a hash noted earlier."""
        from pibe_mcp.service.auditing.verify import verify

        with explained(self.collection.folder):
            return present(await verify(self.collection, head, recompute=recompute, progress=self.progress))

    async def replay(self, history: AnyPath) -> Reply:
        """Run the changes of another collection's `history_jsonl` export here."""
        from pibe_mcp.service.auditing.transfer import transfer

        return await self._run(lambda call: transfer(call, Path(history)), changes_tree=True)

    async def storyboard(self, session: str, to: AnyPath) -> Reply:
        """Write a session as one HTML page."""
        from pibe_mcp.service.exchanging.storyboard import storyboard

        return await self._run(lambda call: storyboard(call, printable(session), Path(resolved(to))))

    async def backup(self, to: AnyPath) -> Reply:
        """Copy the collection, without its caches, to a new folder. Safe while others use it."""
        from pibe_mcp.service.exchanging.backup import backup

        return await self._run(lambda call: backup(call.collection, Path(resolved(to))))

    async def _run(self, work: Callable[[Call], Awaitable[Result]], *, changes_tree: bool = False) -> Reply:
        with explained(self.collection.folder):
            result = await work(await begin(self.collection, self.caller, self.progress, changes_tree=changes_tree))
        result.head = result.head or f"e{self.collection.timeline.head.seq}"
        return present(result)


def _pool(scheduler: str | None) -> Pool:
    if scheduler is None:
        return LocalPool(background=False)
    from pibe_mcp.pictures.dask_pool import DaskPool

    return DaskPool(scheduler)
