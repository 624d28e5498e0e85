"""Every feature through each interface, on the libraries of library.py. Each is timed once, in the order below.

`python -m benchmarks.everything DATA WORK` runs some sizes or interfaces alone, and can count processor time instead.
"""

import argparse
import asyncio
import json
import os
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import psutil

from benchmarks.common import Setting, Table, command, served
from benchmarks.library import library_of
from pibe_mcp.service.api import Pibe
from tests.web import serving

SIZES = (10_000, 100_000)
COMMANDS = (["verify"], ["replay", "--recompute"], ["rebuild"], ["--help"])
YEAR = {"since": "2019", "until": "2019"}


async def browsing(timed, _):
    await timed("`status`", "status")
    await timed("`browse`", "browse")
    await timed("`look`", "look", images=["i5", "i6"])
    await timed("`subtree` of the root", "browse", subtree=True)
    await timed("`order` date", "browse", order="date")
    await timed("`at` an old event", "browse", at="e450")
    await timed("`by` date", "browse", by="date")
    year = await timed("`by` date, in one year", "browse", by="date", where=YEAR)
    await timed("Opening a month", "browse", cluster=year["tiles"][0]["ref"])
    await timed("`by` place", "browse", by="place")
    await timed("`by` person", "browse", by="person")
    for where in (
        {"since": "2019", "file": "IMG_*7.jpg"},
        {"place": "Italy"},
        {"person": "Person 7"},
        {"kind": "screenshot"},
        {"undated": True},
        {"caption": "dolphin"},
        {"tag": "dolphins"},
        {"camera": "canon"},
        {"folder": "0007"},
        {"near": [48.86, 2.35, 50]},
        {"in_album": False},
    ):
        await timed(f"`where` {' and '.join(where)}", "browse", where=where)


async def searching(timed, _):
    await timed("`text`, which loads the model", "search", text="elephants")
    await timed("Another `text`", "search", text="a boat")
    await timed("`text` and `without`", "search", text="flowers", without="yellow")
    await timed("`text` and `varied`", "search", text="birds", varied=True)
    await timed("`text` and `where`", "search", text="a piano", where=YEAR)
    for order in ("spread", "outliers", "unsure"):
        await timed(f"`order` {order}", "search", order=order)
    misfiled = await timed("`order` misfiled", "search", order="misfiled")
    await timed("Accepting that sheet", "preview", actions=[{"do": "move_image", "images": [misfiled["sheet"]]}])


async def changing(timed, _):
    async def previewed(name, **action):
        return (await timed(name, "preview", actions=[action]))["preview"]

    await previewed("`sort` all that is loose into 60 albums", do="sort")
    into = [{"name": "Pets", "about": "cats and dogs"}, {"name": "Music", "about": "instruments"}, {"name": "Food"}]
    sort = await previewed("`sort` a year into 3 new albums", do="sort", into=into, where=YEAR)
    await timed("Amending that preview", "preview", preview=sort, actions=[{"do": "tag", "tag": "A", "images": ["i5"]}])
    await timed("`commit` of that sort", "commit", preview=sort)
    await previewed("`confirm` an album", do="confirm", images=["Pets"])
    await previewed("`collect`", do="collect", cluster="Pets")
    twelve = [f"i{n}" for n in range(120, 0, -10)]
    await timed(None, "commit", preview=await previewed("`order` twelve", do="order", tag="Calendar", images=twelve))
    await timed("`browse` in that order", "browse", where={"tag": "Calendar"})
    await previewed("`split` an album by date", do="split", cluster="dolphins", by="date")
    await previewed("`describe`", do="describe", image="i5", text="Home again")
    await previewed("`revert` an old move", do="revert", event="e300")


async def auditing(timed, _):
    # The order of a tag came after the sort.
    last = f"e{int((await timed('`history`', 'history'))['head'][1:]) - 1}"
    await timed("Of an image", "history", image="i5")
    await timed("Of an album", "history", cluster="Pets")
    await timed("One `event`, a sort", "history", event=last)
    await timed("`sessions`", "history", sessions=True)
    await timed("`diff`", "history", diff=["e200", "e800"])
    await timed("`revert` one album of a sort", "preview", actions=[{"do": "revert", "event": last, "cluster": "Pets"}])


async def exporting(timed, exports):
    await timed("`duplicates`", "duplicates")
    settle = await timed("`settle` them", "preview", actions=[{"do": "settle", "where": {"folder": "backup"}}])
    await timed(None, "commit", preview=settle["preview"])
    for kind in ("removable", "csv", "json", "history_csv"):
        await timed(f"`export` {kind}", "export", format=kind, to=str(exports / kind))
    # The other images have no picture in their files.
    copies = {"format": "copies", "where": {"folder": "photos"}, "to": str(exports / "copies")}
    await timed("`export` copies of one image in 500", "export", **copies)
    await timed("A gallery of those", "export", **copies | {"format": "gallery", "to": str(exports / "gallery")})


async def page_asks(timed, _):
    first = await timed("`timeline`", "timeline")
    await timed("A further page", "timeline", page=50)
    months = [section["period"] for section in first["sections"][:3]]
    await timed("`occasions` of three months", "occasions", months=months)
    await timed("`offers` for a first letter", "offers", text="p")
    await timed("`offers` for a word", "offers", text="ital")
    await timed("`outline`", "outline")
    await timed("`stretch`: select all", "stretch")
    await timed("`gather` a year", "gather", parts=[{"where": YEAR}])
    await timed("`story` of a photo", "story", image="i5")
    await timed("`deeds` of 20 events", "deeds", events=[f"e{int(first['head'][1:]) - back}" for back in range(20)])
    await timed("`export_size`", "export_size", format="copies")
    session = (await timed("`session_list`", "session_list"))["sessions"][0]["session"]
    await timed("`session_step`", "session_step", session=session, step=2)


TOOLS = {
    "Browsing": browsing,
    "`search`": searching,
    "`preview` and `commit`": changing,
    "History": auditing,
    "Duplicates and exports": exporting,
}
PAGE_ONLY = {"What only the page asks": page_asks}


def processor_time():
    """Of this process, its servers and its finished commands. Other work on the machine hardly changes it."""
    servers = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return time.process_time() + servers + sum(os.times()[2:4])


class Times:
    """Seconds by table, row and interface, with one figure for each size."""

    def __init__(self, sizes, clock):
        self.sizes, self.clock = sizes, clock
        self.tables = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))

    async def run(self, scripts, interface, call, collection):
        """`call` takes a tool and its arguments, and returns the reply's facts. A row without a name is not shown."""

        async def timed(title, name, tool, /, **arguments):
            began = self.clock()
            facts = await call(tool, **arguments)
            if name:
                self.tables[title][name][interface].append(self.clock() - began)
            return facts

        for title, script in scripts.items():
            await script(partial(timed, title), collection / "exports")

    def show(self):
        print(f"\nMilliseconds, at {' / '.join(f'{size:,}' for size in self.sizes)} images.")
        for title, rows in self.tables.items():
            table = Table(title, "work", *next(iter(rows.values())))
            for name, cells in rows.items():
                table.row(name, *(" / ".join(f"{1000 * taken:,.0f}" for taken in cell) for cell in cells.values()))


def _options(arguments):
    for key, value in arguments.items():
        values = [] if value is True else value if isinstance(value, list) else [value]
        yield from (f"--{key}", *(part if isinstance(part, str) else json.dumps(part) for part in values))


async def _through_mcp(times, collection):
    async with served(collection) as call:
        await times.run(TOOLS, "MCP", call, collection)


async def _through_the_page(times, collection):
    # A server each, so that neither finds the other's work in memory.
    for scripts in (TOOLS, PAGE_ONLY):
        with serving.served(collection) as server:
            while server.ask("pulse")["scan"]:
                await asyncio.sleep(0.2)
            await times.run(scripts, "page", partial(asyncio.to_thread, server.ask), collection)


async def _through_python(times, collection):
    async def call(tool, **arguments):
        return (await pibe.call(tool, **arguments)).facts

    async with Pibe.open(collection) as pibe:
        await times.run(TOOLS, "Python", call, collection)


async def _through_commands(times, collection):
    async def call(tool, **arguments):
        return json.loads(command("--collection", collection, tool, *_options(arguments), "--json"))

    await times.run(TOOLS, "command", call, collection)
    for words in COMMANDS:
        began = times.clock()
        command("--collection", collection, *words)
        times.tables["Other commands"][f"`pibe {' '.join(words)}`"]["command"].append(times.clock() - began)


INTERFACES = {"mcp": _through_mcp, "page": _through_the_page, "python": _through_python, "command": _through_commands}


async def everything(setting, sizes=SIZES, interfaces=INTERFACES, clock=time.perf_counter):
    times = Times(sizes, clock)
    for size in sizes:
        for interface in interfaces:
            await INTERFACES[interface](times, await library_of(setting, size))
    times.show()


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.everything")
    parser.add_argument("data", type=Path, help="a folder with caltech/")
    parser.add_argument("work", type=Path, help="where the libraries are built, and found again by the next run")
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--cpu", action="store_true", help="processor time, in steps of 10 ms, for a busy machine")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    setting, clock = Setting(args.data.resolve(), args.work.resolve()), time.perf_counter
    asyncio.run(everything(setting, args.sizes, args.through, processor_time if args.cpu else clock))


if __name__ == "__main__":
    main()
