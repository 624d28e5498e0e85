"""A session as one HTML page: each call with its time and result, and each sheet as it was seen."""

import asyncio
import base64
from datetime import UTC, datetime
from html import escape
from pathlib import Path

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.draft import drafted
from pibe_mcp.exchange.manifest import Progress
from pibe_mcp.log.events import Header
from pibe_mcp.log.trail import Entry
from pibe_mcp.service.call import Call
from pibe_mcp.service.exchanging.export import check_destination
from pibe_mcp.service.exchanging.stopping import in_thread
from pibe_mcp.service.reply import Reply
from pibe_mcp.text import duration, listed, printable, quoted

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


async def storyboard(call: Call, session: str, destination: Path) -> Reply:
    collection = call.collection
    entries = await asyncio.to_thread(collection.trail.calls, session)
    if collection.guard.sight.paths:
        # The next scan erases these.
        entries = [entry._replace(arguments="{}", result="") if entry.names_files else entry for entry in entries]
    events = await call.log.of_session(session)
    sessions = await asyncio.to_thread(collection.trail.sessions)
    if not entries and not events:
        known = listed([f"{identity} ({quoted(name, 40)})" for identity, name, _ in sessions], 10)
        raise PibeError(f"There is no session {quoted(session, 60)}. The latest are: {known or 'none'}.")
    name = next(
        (name for identity, name, _ in sessions if identity == session), events[0].author.name if events else ""
    )

    def write(progress: Progress) -> dict[str, object]:
        check_destination(call, destination)
        with drafted(destination) as draft:
            return _write(call, f"Session {session} of {name}", entries, events, draft.path, progress)

    totals = await in_thread(call, "drawing sheets", write)
    text = f"Wrote {quoted(str(destination))}: " + ", ".join(f"{words} {value}" for words, value in totals.items())
    return Reply(text, {"path": printable(str(destination)), **totals})


def _write(
    call: Call, title: str, entries: list[Entry], events: list[Header], destination: Path, progress: Progress
) -> dict[str, object]:
    sheets = {}
    for entry in entries:
        if entry.sheet and call.collection.trail.sheet(entry.sheet):
            sheets[entry.sheet] = call.shown(f"s{entry.sheet}")[0]
    totals: dict[str, object] = {
        "calls": len(entries),
        "clicks": sum(entry.tool == "browse" and not entry.failed for entry in entries),
        "tiles seen": sum(len(sheet.tiles) for sheet in sheets.values()),
        "events": len(events),
        "errors": sum(entry.failed for entry in entries),
        "duration": duration(entries[-1].time + entries[-1].seconds - entries[0].time if entries else 0),
    }
    with open(destination, "x", encoding="utf-8") as page:
        page.write(f"{PAGE}<title>{escape(title)}</title><h1>{escape(title)}</h1><dl>")
        page.writelines(f"<div><dt>{words}</dt><dd>{value}</dd></div>" for words, value in totals.items())
        page.write("</dl>")
        for number, entry in enumerate(entries, 1):
            when = datetime.fromtimestamp(entry.time, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
            page.write(
                f'<section class="{"failed" if entry.failed else escape(entry.tool)}"><h2>{number}. '
                f"{escape(entry.tool)}"
                f"<time>{when}, {entry.seconds * 1000:,.0f} "
                f"ms</time></h2><code>{escape(entry.arguments)}</code><p>{escape(entry.result)}</p>"
            )
            if sheet := sheets.get(entry.sheet or 0):
                jpeg = call.collection.painter.paint(sheet, f"s{entry.sheet}", originals=entry.tool == "look")
                page.write(
                    f'<img loading="lazy" alt="{escape(sheet.title)}" '
                    f'src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
                )
            page.write("</section>\n")
            progress(number, len(entries))
        page.write("<h2>In the log</h2><ul>" if events else "<ul>")
        page.writelines(
            f"<li>e{e.seq} <time>{e.time[:19]}</time> {escape(e.summary)} <i>{escape(e.reason)}</i></li>"
            for e in events
        )
        page.write("</ul></html>\n")
    return totals
