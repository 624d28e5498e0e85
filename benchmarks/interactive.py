"""Browsing, searching and moving over stdio: on real photos, and on 10,000 to 1,000,000 images."""

import asyncio
import math
import shutil
import sys
import time
from collections import deque
from functools import partial

import numpy as np
import psutil
from mcp import Client, StdioServerParameters
from threadpoolctl import threadpool_limits

from benchmarks import synthetic
from benchmarks.common import Race, Table, median, pillow_sheet, seconds, served, stored_thumbnails
from benchmarks.large import BATCH, PAUSE, collection_of, embedding
from benchmarks.tree_baseline import best_f1, clusters_of, recursive_kmeans
from pibe_mcp.descriptors.projection import Projection
from pibe_mcp.ranking import Index
from pibe_mcp.service.api import Pibe
from pibe_mcp.tree.clusterers.ward import Ward

EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"


async def against_pillow(call, collection, views):
    """Goes through all the views, and then through all again. For each round, the medians of PIBE and of Pillow."""
    rounds = []
    for _ in range(2):
        ours, pillow = [], []
        for arguments in views:
            sheet = await call("browse", **arguments)
            ours.append(call.seconds)
            pillow.append(pillow_sheet(sheet, stored_thumbnails(collection, sheet)))
        rounds.append((median(ours), median(pillow)))
    return rounds


async def full_sheets(collection):
    """Views of 30 clusters that each fill a sheet of 48 and share no image. They are found without the server."""
    async with Pibe.open(collection) as pibe:
        tree = (await pibe.collection.current()).tree
    full = {node.id: node.children for node in tree.walk() if node.count >= 48}
    lowest = [cluster for cluster, children in full.items() if full.keys().isdisjoint(children)]
    return [{"cluster": f"c{c}", "subtree": True} for c in np.random.default_rng(0).choice(lowest, 30, replace=False)]


async def sheets(setting):
    collection = await asyncio.to_thread(setting.scanned, "caltech")
    views, race = await full_sheets(collection), Race("30 different sheets of 48 photos")
    async with served(collection) as call:
        first, second = await against_pillow(call, collection, views)
    race.faster("First visit", first[0], "Pillow", first[1], 2)
    race.faster("Second visit, after the 29 others", second[0], "Pillow", second[1], 3)
    print(
        "\nPIBE's time is the client's, for a whole `browse` call over stdio. Pillow, in one thread, scales the same "
        "thumbnails into the same boxes, labels them and encodes a JPEG of the same quality. It is given the layout, "
        "has the thumbnails in memory and sends nothing. On a second visit PIBE has the sheet cached, and Pillow not."
    )


async def small_clusters(call, count):
    """Clusters of 12 to 150 images, none inside another, from under each top-level cluster in turn."""
    rng, found = np.random.default_rng(0), []
    branches = deque([tile] for tile in (await call("browse"))["tiles"] if not tile["name"])
    while branches and len(found) < count:
        pending = branches.popleft()
        while pending and (tile := pending.pop())["count"] > 150:
            pending += rng.permutation((await call("browse", cluster=tile["ref"]))["tiles"]).tolist()
        found += [tile] * (tile["count"] >= 12)
        branches += [pending] * bool(pending)
    return found[: len(found) // 2 * 2]


async def moves(call):
    """Medians of both moves, each from under one top-level cluster to under another."""
    tiles = await small_clusters(call, 24)
    pairs = list(zip(tiles[::2], tiles[1::2], strict=True))
    images = [await call.change({"do": "move_image", "images": [a["image"]], "to": b["ref"]}) for a, b in pairs]
    return median(images), median(
        [await call.change({"do": "move_cluster", "cluster": b["ref"], "to": a["ref"]}) for a, b in pairs]
    )


async def small(setting):
    photos, collection = setting.work / "2000", setting.work / "2000-collection"
    shutil.rmtree(collection, ignore_errors=True)
    photos.mkdir(exist_ok=True)
    for number, path in enumerate(np.random.default_rng(0).choice(setting.photos("caltech"), 2_000, replace=False)):
        shutil.copyfile(path, photos / f"{number}.jpg")
    began = time.perf_counter()
    async with served(collection, str(photos), "--descriptor", "color") as call:
        print(
            f"\nFrom the server's start to a finished colour scan of 2,000 photos: {time.perf_counter() - began:.1f} s"
        )
        race, root = Race("2,000 photos"), await call("browse")
        tops = [tile["ref"] for tile in root["tiles"]]
        baselines = {}
        for kind, views in (
            ("vertical", [{"cluster": ref} for ref in tops]),
            ("subtree", [{"cluster": ref, "subtree": True} for ref in tops]),
            ("horizontal", [{"sheet": root["sheet"], "point": tile["box"][:2]} for tile in root["tiles"]]),
        ):
            (first, pillow), (second, _) = await against_pillow(call, collection, views)
            race.at_most(f"A first {kind} `browse` (second visit {second * 1000:.0f} ms)", first, "Pillow", pillow, 1)
            baselines[kind] = pillow
        for kind, time_taken in zip(("move_image", "move_cluster"), await moves(call), strict=True):
            race.at_most(f"`{kind}`, preview and commit", time_taken, "Pillow, a sheet of 48", baselines["subtree"], 3)


def server_memory():
    """Resident megabytes, mapped files included, of the server that this process has started."""
    return max(child.memory_info().rss for child in psutil.Process().children() if "serve" in child.cmdline()) / 1e6


async def _at_size(setting, size):
    collection = await collection_of(setting, size)
    views = await full_sheets(collection)
    async with served(collection) as call:
        figures = dict(zip(("first", "second"), await against_pillow(call, collection, views), strict=True))
        figures["image"], figures["cluster"] = await moves(call)
        for marks in await _marks(call, 8):
            await call("search", **marks)
        figures["memory"] = server_memory()
        figures["log"] = await _log_growth(call, collection)
    return figures


async def _marks(call, count):
    """Searches with feedback on as many subjects: ranks 1 to 8 of an example are liked, and 41 to 48 are not.

    The sheets that find them have larger tiles, so the searches find none of theirs drawn.
    """
    searches = []
    for tile in await small_clusters(call, count):
        best = await call("search", like=[tile["image"]], limit=8)
        worse = await call("search", sheet=best["sheet"], start=41, limit=8)
        like, unlike = ([hit["ref"] for hit in sheet["tiles"]] for sheet in (best, worse))
        searches.append({"like": like, "unlike": unlike})
    return searches


async def _log_growth(call, collection):
    tiles = await small_clusters(call, 40)
    before = (collection / "log.sqlite").stat().st_size
    for source, target in zip(tiles[::2], tiles[1::2], strict=True):
        preview = await call(
            "preview", actions=[{"do": "move_image", "images": [source["image"]], "to": target["ref"]}]
        )
        await call("commit", preview=preview["preview"])
    return ((collection / "log.sqlite").stat().st_size - before) / 20


def _ranking_alone(stored):
    """Seconds of the index with feedback, and the share of the exact top 48 that it finds."""
    index, everything, times, shares = Index(stored), np.arange(1, len(stored)), [], []
    for example in range(1, 6):
        found = index.rank(everything, like=[example], depth=48).ids
        marks = {"like": found[:8], "unlike": found[-8:]}
        times.append(seconds(partial(index.rank, everything, depth=5_000, **marks)))
        fast, exact = (index.rank(everything, depth=depth, **marks).ids[:48] for depth in (5_000, len(everything)))
        shares.append(np.isin(exact, fast).mean())
    return median(times), np.mean(shares)


async def search_at_scale(setting):
    collection = await collection_of(setting, 1_000_000)
    (path,) = (collection / "vectors").glob("model-*.i8")
    stored = np.memmap(path, np.int8, "r").reshape(-1, synthetic.WIDTH)
    vectors, calls, scans = stored.astype(np.float32), [], []
    async with served(collection) as call:
        for number, marks in enumerate(await _marks(call, 30), 1):
            calls.append(await call.timed("search", **marks))
            scans.append(seconds(lambda row: np.argpartition(-(vectors @ vectors[row]), 48), number))
            # OpenBLAS's threads spin for a while after their work, and would take a core from the next call.
            await asyncio.sleep(0.2)
    # As in the server, where BLAS has one thread.
    with threadpool_limits(1):
        ranking, share = await asyncio.to_thread(_ranking_alone, stored)
    race, scan = Race("Search at 1,000,000, on synthetic vectors"), median(scans)
    race.faster(f"Ranking with feedback ({share:.3f} of the exact top 48)", ranking, "float32 scan", scan, 2)
    race.faster("The whole `search` call, with its new sheet, over stdio", median(calls), "the same", scan, 2)
    print(
        "\nThe scan is one NumPy product of a vector with all vectors, in memory as float32 and on all cores, and the "
        "choice of the best 48. It learns nothing and draws nothing. Each search has 8 likes and 8 unlikes."
    )


async def _by_turns(call, searches, running):
    """The seconds of searches while the writer stands still, and of as many others while it runs."""
    times = {False: [], True: []}
    for turn, some in enumerate(np.array_split(searches, 6)):
        writing = turn % 2 == 1
        if writing:
            running.set()
        else:
            running.clear()
            # This one builds the index, or takes in the writer's last batch.
            await asyncio.sleep(PAUSE)
            await call("search", **some[0], limit=1)
        for marks in some:
            await asyncio.sleep(1.2 * PAUSE)
            times[writing].append(await call.timed("search", **marks))
    return times[False], times[True]


async def search_in_a_scan(setting):
    race = Race("`search` at 300,000, each call after another process has stored vectors")
    for work, replacing in (("It adds new vectors", False), ("It replaces provisional ones", True)):
        collection = await collection_of(setting, 300_000)
        async with served(collection) as call:
            searches = await _marks(call, 30)
        with embedding(collection, replacing=replacing) as running:
            async with served(collection) as call:
                idle, busy = await _by_turns(call, searches, running)
        race.at_most(f"{work} (slowest call {max(busy) * 1000:.0f} ms)", median(busy), "idle", median(idle), 2)
    print(
        f"\nThe other process stores {BATCH} vectors every {PAUSE} s with a scan's own code, and runs no model. "
        "Idle is the same server, on other subjects, while that process stands still."
    )


async def _starts(collection):
    ours, empty = [], []
    for _ in range(7):
        began = time.perf_counter()
        async with served(collection, settle=False) as call:
            await call("browse")
            ours.append(time.perf_counter() - began)
        began = time.perf_counter()
        async with Client(StdioServerParameters(command=sys.executable, args=["-c", EMPTY_SERVER])) as client:
            await client.list_tools()
            empty.append(time.perf_counter() - began)
    return median(ours), median(empty)


async def scale(setting):
    race = Race("At scale, on synthetic vectors")
    vectors, labels = synthetic.vectors(100_000, 0)
    points, trees = Projection.fit(vectors).apply(vectors).astype(np.float32), []
    ward = seconds(lambda: trees.append(Ward().grow(points, 0)))
    kmeans = math.inf
    # Many small fits can lose by more threads, so the baseline gets whichever is faster.
    for threads in (1, None):
        with threadpool_limits(threads):
            kmeans = min(kmeans, seconds(lambda: trees.append(recursive_kmeans(points))))
    scores = [best_f1(clusters_of(tree), labels) for tree in trees]
    race.faster(
        f"Building the tree, 100,000 (best F1 {scores[0]:.2f})", ward, f"recursive k-means ({scores[1]:.2f})", kmeans, 2
    )
    ten, hundred, million = [await _at_size(setting, size) for size in (10_000, 100_000, 1_000_000)]
    for visit, target in (("first", 2), ("second", 3)):
        race.faster(f"A sheet of 48, {visit} visit, 100,000", hundred[visit][0], "Pillow", hundred[visit][1], target)
    for key, work in (("image", "Moving an image"), ("cluster", "Moving a small cluster")):
        race.faster(f"{work}, preview and commit, 100,000", hundred[key], "rebuilding with k-means", kmeans, 100)
        race.at_most(f"{work}, 1,000,000", million[key], "the same at 10,000", ten[key], 2)
    for visit in ("first", "second"):
        race.at_most(
            f"A sheet of 48, {visit} visit, 1,000,000", million[visit][0], "the same at 10,000", ten[visit][0], 2
        )
    ours, empty = await _starts(await collection_of(setting, 100_000, events=10_000))
    race.at_most("Start to first sheet, 100,000 and 10,000 events", ours, "an empty SDK server's start", empty, 2)
    table = Table("Serving", "images", "resident memory", "budget", "log growth for a small move")
    for size, figures in ((10_000, ten), (100_000, hundred), (1_000_000, million)):
        table.row(
            f"{size:,}",
            f"{figures['memory']:.0f} MB",
            f"{300 + size * 0.0015:.0f} MB",
            f"{figures['log'] / 1000:.1f} KB",
        )
