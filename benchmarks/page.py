"""How fast the page is: `python -m benchmarks.page [COLLECTION]`. It works on a copy, or draws its own pictures."""

import argparse
import asyncio
import shutil
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from pibe_mcp.demo.pictures import draw
from pibe_mcp.service.api import Pibe
from tests.web.serving import CHROMIUM, served

CLICKS, CLIENTS, SECONDS, SCROLLED_FRAMES, PIXELS_A_FRAME = 24, 20, 8, 300, 50
NEW_SERVERS = 3

# From the click's own time stamp until the last picture in the viewport is on the screen, by Element Timing.
TIME_NEXT_CLICK = """() => {
  const shown = new Map();
  const marker = new MutationObserver(() => {
    for (const img of sheet.querySelectorAll("img")) img.setAttribute("elementtiming", "tile");
  });
  marker.observe(sheet, { childList: true });
  window.painted = new Promise((resolve) => addEventListener("click", ({ timeStamp }) => {
    new PerformanceObserver((entries, observer) => {
      for (const { element, renderTime } of entries.getEntries()) shown.set(element, renderTime);
      const inView = [...sheet.querySelectorAll("img")].filter((img) => img.getBoundingClientRect().top < innerHeight);
      if (!inView.every((img) => shown.has(img))) return;
      observer.disconnect();
      marker.disconnect();
      resolve(Math.max(...inView.map((img) => shown.get(img))) - timeStamp);
    }).observe({ type: "element" });
  }, { once: true, capture: true }));
  window.painted = Promise.race([painted, new Promise((_, reject) => setTimeout(reject, 20000, "No paint"))]);
}"""
SCROLL = """async ([frames, pixels]) => {
  const times = [];
  let most = 0;
  while (times.length <= frames) {
    times.push(await new Promise(requestAnimationFrame));
    stage.scrollTop = (times.length * pixels) % (stage.scrollHeight - stage.clientHeight);
    most = Math.max(most, sheet.children.length);
  }
  return [times.slice(1).map((time, frame) => time - times[frame]), most];
}"""


# From going to an address, or to a year some way down the list, until the viewport has tiles and a frame has passed.
# The large synthetic collections have no pictures to wait for.
UNTIL_TILES = """async ([address, year]) => {
  const began = performance.now();
  const inView = (tile) => tile.offsetTop >= stage.scrollTop && tile.offsetTop < stage.scrollTop + stage.clientHeight;
  if (address) location.hash = address;
  else {
    const years = document.querySelector(".scrubber select");
    years.selectedIndex = Math.floor(year * years.length);
    years.dispatchEvent(new Event("change"));
  }
  const isShown = () => [...sheet.children].some(inView);
  while (!isShown()) await new Promise((resolve) => setTimeout(resolve, 2));
  await new Promise(requestAnimationFrame);
  return performance.now() - began;
}"""


def spread(milliseconds):
    return "median {:.0f} ms, 95th percentile {:.0f} ms".format(*np.percentile(milliseconds, [50, 95]))


async def build(folder):
    draw(folder / "photos", 400)
    async with Pibe.open(folder / "collection") as pibe:
        await pibe.scan(folder / "photos", descriptor="color")


def steps_down(server):
    """(parent, child) for the root's children, and then for one child of each."""
    first = [tile["ref"] for tile in server.ask("browse")["tiles"] if tile["count"]]
    second = [(ref, server.ask("browse", cluster=ref)["tiles"][0]["ref"]) for ref in first]
    return [*(("c0", ref) for ref in first), *(step for step in second if step[1][0] == "c")][:CLICKS]


def browse_calls(server, steps):
    async def work(client):
        times = []
        for parent, child in steps:
            await client.call_tool("browse", {"cluster": parent})
            began = time.perf_counter()
            assert not (await client.call_tool("browse", {"cluster": child})).is_error
            times.append(1000 * (time.perf_counter() - began))
        return times

    return server.over_mcp(work)


def in_the_browser(server, steps):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.url)
        clicks = []
        for parent, child in steps:
            page.goto(f"{server.origin}/#browse?cluster={parent}")
            page.hover(f"#sheet [data-ref={child}]")
            page.wait_for_timeout(150)
            page.evaluate(TIME_NEXT_CLICK)
            page.mouse.down()
            page.mouse.up()
            clicks.append(page.evaluate("painted"))
        page.goto(f"{server.origin}/#browse?subtree=true")
        page.wait_for_selector("#stage[aria-busy=false] .image img[src]")
        return clicks, *page.evaluate(SCROLL, [SCROLLED_FRAMES, PIXELS_A_FRAME])


def first_browse(server):
    async def work(client):
        began = time.perf_counter()
        assert not (await client.call_tool("browse", {})).is_error
        return 1000 * (time.perf_counter() - began)

    return server.over_mcp(work)


def timeline_in(page, server):
    """It starts from an address that shows nothing, so that the server has laid out no sheet yet."""
    page.goto(f"{server.url}#nothing")
    page.wait_for_selector("#stage[aria-busy=false] .notice")
    page.wait_for_selector("#places [data-target]:not([data-target=c0])")
    opening = page.evaluate(UNTIL_TILES, ["#timeline", None])
    # A person looks before jumping, and the first month's occasions are worked out meanwhile.
    page.wait_for_timeout(1500)
    return opening, page.evaluate(UNTIL_TILES, [None, 0.5])


def measure_timeline(collection):
    firsts, runs = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 1440, "height": 900})
        for run in range(1, NEW_SERVERS + 1):
            with served(collection, "--read-only") as server:
                server.ask("status")
                firsts.append(first_browse(server))
            with served(collection, "--read-only") as server:
                runs.append(timeline_in(page, server))
                if run == NEW_SERVERS:
                    frames, tiles = page.evaluate(SCROLL, [SCROLLED_FRAMES, PIXELS_A_FRAME])
                page.goto("about:blank")
    first, (opening, jump) = np.median(firsts), np.median(runs, axis=0)
    print(f"| The timeline, median of {NEW_SERVERS} new servers | Result |\n|---|---|")
    print(f"| A first `browse` over MCP | {first:.0f} ms |")
    print(f"| Opening it, until its tiles are in the page | {opening:.0f} ms, {opening / first:.1f} times that |")
    print(f"| Jumping to its middle year | {jump:.0f} ms, {jump / first:.1f} times that |")
    print(f"| A frame, scrolling at {PIXELS_A_FRAME} px a frame | {spread(frames)}; at most {tiles} tiles |\n")


async def crowd(server, clusters):
    """Every client asks again as soon as it has its answer. The writer moves one image to and fro."""
    times, commits, errors, end = [], [], [], time.monotonic() + SECONDS

    async def call(client, tool, **arguments):
        result = await client.call_tool(tool, arguments)
        errors.extend([result.content[0].text] * result.is_error)
        return result.meta["pibe"]

    async def reader(first):
        async with server.client() as client:
            for cluster in cycle(clusters[first % len(clusters) :] + clusters):
                began = time.monotonic()
                if began > end:
                    return
                await call(client, "browse", cluster=cluster)
                times.append(1000 * (time.monotonic() - began))

    async def writer():
        async with server.client() as client:
            largest = sorted((await call(client, "browse"))["tiles"], key=lambda tile: -tile["count"])
            for target in cycle((largest[1]["ref"], largest[0]["ref"])):
                if time.monotonic() > end:
                    return
                move = {"do": "move_image", "images": [largest[0]["image"]], "to": target}
                preview = await call(client, "preview", actions=[move])
                commits.append(await call(client, "commit", preview=preview.get("preview")))

    await asyncio.gather(writer(), *map(reader, range(CLIENTS)))
    return times, len(commits), errors


def measure(collection):
    # A server each, so that neither finds the other's work in a cache. Read-only, so that no scan runs beside them.
    with served(collection, "--read-only") as server:
        images, steps = server.ask("status")["images"], steps_down(server)
    with served(collection, "--read-only") as server:
        calls = browse_calls(server, steps)
    with served(collection, "--read-only") as server:
        clicks, frames, tiles = in_the_browser(server, steps)
    with served(collection) as server:
        while server.ask("pulse")["scan"]:
            time.sleep(0.2)
        times, commits, errors = asyncio.run(crowd(server, ["c0", *(child for above, child in steps if above == "c0")]))
    print(f"| {images:,} images | Result |\n|---|---|")
    print(f"| `browse` over MCP, first visit to {len(steps)} clusters | {spread(calls)} |")
    print(f"| Click to painted tiles, the same clusters | {spread(clicks)} |")
    print(f"| Ratio of the medians | {np.median(clicks) / np.median(calls):.1f} |")
    print(f"| A frame, scrolling all images at {PIXELS_A_FRAME} px a frame | {spread(frames)}; at most {tiles} tiles |")
    print(f"| `browse` by {CLIENTS} clients while one commits | {len(times):,} calls, {spread(times)} |")
    print(f"| Commits and errors meanwhile | {commits} commits, {len(errors)} errors |")
    if errors:
        raise SystemExit(errors[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", nargs="?", type=Path)
    parser.add_argument("--timeline", action="store_true", help="measure only the timeline")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.collection:
            shutil.copytree(options.collection, folder / "collection")
        else:
            asyncio.run(build(folder))
        measure_timeline(folder / "collection")
        if not options.timeline:
            measure(folder / "collection")


if __name__ == "__main__":
    main()
