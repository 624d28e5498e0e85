"""`pibe demo`: drawn pictures, a collection of its own, and the loop of browse, preview, commit and undo."""

import itertools
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from pibe_mcp.cli.output import Bars
from pibe_mcp.collection.folder import command
from pibe_mcp.demo.pictures import draw
from pibe_mcp.errors import PibeError
from pibe_mcp.presenter.reply import Reply
from pibe_mcp.service.api import Pibe
from pibe_mcp.storage import explained

LEGEND_LINES = 6


async def demo(named: str | None) -> None:
    free = (f"pibe-demo-{number}" if number > 1 else "pibe-demo" for number in itertools.count(1))
    folder = Path(named or next(name for name in free if not os.path.lexists(name)))
    with explained(folder):
        if folder.exists() and any(folder.iterdir()):
            raise PibeError(f"{folder} is not empty.", "Name a new folder for the demo.", "exists")
        (folder / "sheets").mkdir(parents=True)
        (folder / "pictures").mkdir()
    print(f"Drawing pictures in {folder / 'pictures'}")
    subjects = draw(folder / "pictures")
    numbers = itertools.count(1)

    async def step(pibe: Pibe, story: str, tool: str, **arguments: Any) -> Reply:
        reply, number = await pibe.call(tool, **arguments), next(numbers)
        lines = reply.text.splitlines()
        if len(lines) > LEGEND_LINES:
            lines[LEGEND_LINES:] = ["…"]
        print(f"\n{number}. {story}", *lines, sep="\n   ")
        if reply.jpeg:
            (path := folder / "sheets" / f"{number}-{tool}.jpg").write_bytes(reply.jpeg)
            print(f"   Sheet: {path}")
        return reply

    async with Pibe.open(folder / "collection", name="the demo") as pibe:
        with closing(Bars()) as pibe.progress:
            await pibe.scan(folder / "pictures", descriptor="color")
        root = await step(pibe, "Browse the root: each tile is a cluster of like colours.", "browse")
        first, second = (tile["ref"] for tile in root.facts["tiles"][:2])
        await step(pibe, "Open a cluster's images.", "browse", cluster=first, subtree=True)
        await step(
            pibe, "Browse sideways, between two tiles.", "browse", sheet=root.facts["sheet"], between=[first, second]
        )
        subject, files = next(iter(subjects.items()))
        found = await step(
            pibe, "Search by examples.", "search", like=[str(path.resolve()) for path in files[:4]], limit=24
        )
        album = {"do": "create", "name": subject.capitalize(), "images": [found.facts["sheet"]], "top": 12}
        preview = await step(
            pibe, "Preview an album of the best twelve.", "preview", actions=[album], reason="The demo's first album"
        )
        event = (await step(pibe, "Commit it.", "commit", preview=preview.facts["preview"])).facts["event"]
        await step(pibe, "The root now shows the album.", "browse")
    async with Pibe.open(folder / "collection", name="the demo") as pibe:
        await step(pibe, "Open the collection again, and undo.", "undo", event=event)
        await step(pibe, "Read the history.", "history")
    print(f"\nTo go on in a browser: {command((folder / 'collection').resolve(), 'open')}")
