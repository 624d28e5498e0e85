"""A session as one HTML page: each call with its time and result, and each sheet as it was seen."""

import base64
from datetime import UTC, datetime
from html import escape
from pathlib import Path

from pibe_mcp.exchange.draft import drafted
from pibe_mcp.exchange.manifest import ItemProgress
from pibe_mcp.log.events import Header
from pibe_mcp.log.trail import Entry
from pibe_mcp.results.exchanging import Storyboard
from pibe_mcp.service.call import Call
from pibe_mcp.service.exchanging.export import check_destination
from pibe_mcp.service.exchanging.stopping import in_thread
from pibe_mcp.service.recorded import recording, sheet_of
from pibe_mcp.sheets.painter import Painter
from pibe_mcp.sheets.sheet import Sheet
from pibe_mcp.text import duration, printable

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 1000px; margin: 2rem auto; padding: 0 1rem }
dl { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem } dt, time { color: GrayText } dd { margin: 0; font-size: 1.6rem }
section { border-left: 4px solid #8885; padding: 0 0 0 1rem; margin: 1.5rem 0 }
.preview { border-color: #d98a1f } .commit, .undo, .redo, .mark { border-color: #1f9d5c } .failed { border-color: #d33 }
h2 { font-size: 1.05rem; margin: 0 } time { font-weight: normal; margin-left: .6rem }
code, p { overflow-wrap: anywhere } p { margin: .3rem 0 } img { max-width: 100%; border-radius: 6px }
</style>
"""


async def storyboard(call: Call, session: str, destination: Path) -> Storyboard:
    collection = call.collection
    recorded = await recording(call, session)
    name, entries, events = recorded.who, recorded.calls, recorded.events

    def write(progress: ItemProgress) -> Storyboard:
        check_destination(collection, destination)
        sheets = {entry.sheet: sheet for entry in entries if (sheet := sheet_of(collection, entry))}
        result = Storyboard(
            path=printable(str(destination)),
            calls=len(entries),
            clicks=sum(entry.tool == "browse" and not entry.failed for entry in entries),
            tiles_seen=sum(len(sheet.tiles) for sheet in sheets.values()),
            events=len(events),
            errors=sum(entry.failed for entry in entries),
            duration=duration(entries[-1].time + entries[-1].seconds - entries[0].time if entries else 0),
        )
        with drafted(destination) as draft, open(draft.path, "x", encoding="utf-8") as page:
            page.write(_top(f"Session {session} of {name}", result))
            for number, entry in enumerate(entries, 1):
                page.write(_section(collection.painter, number, entry, sheets.get(entry.sheet)))
                progress(number, len(entries))
            page.write(_end(events))
        return result

    return await in_thread(call.progress, "drawing sheets", write)


def _top(title: str, result: Storyboard) -> str:
    totals = "".join(f"<div><dt>{words}</dt><dd>{value}</dd></div>" for words, value in result.totals.items())
    return f"{PAGE}<title>{escape(title)}</title><h1>{escape(title)}</h1><dl>{totals}</dl>"


def _section(painter: Painter, number: int, entry: Entry, sheet: Sheet | None) -> str:
    when = datetime.fromtimestamp(entry.time, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    picture = ""
    if sheet:
        jpeg = base64.b64encode(painter.paint(sheet, f"s{entry.sheet}", originals=entry.tool == "look")).decode()
        picture = f'<img loading="lazy" alt="{escape(sheet.title)}" src="data:image/jpeg;base64,{jpeg}">'
    return (
        f'<section class="{"failed" if entry.failed else escape(entry.tool)}">'
        f"<h2>{number}. {escape(entry.tool)}<time>{when}, {entry.seconds * 1000:,.0f} ms</time></h2>"
        f"<code>{escape(entry.arguments)}</code><p>{escape(entry.result)}</p>{picture}</section>\n"
    )


def _end(events: list[Header]) -> str:
    items = "".join(
        f"<li>e{e.seq} <time>{e.time[:19]}</time> {escape(e.summary)} <i>{escape(e.reason)}</i></li>" for e in events
    )
    return f"{'<h2>In the log</h2>' if events else ''}<ul>{items}</ul></html>\n"
