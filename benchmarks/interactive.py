"""Browsing and moving over stdio: on 2,000 real photos, and on 10,000 to 1,000,000 images."""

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
from benchmarks.large import collection_of
from benchmarks.tree_baseline import best_f1, clusters_of, recursive_kmeans
from pibe_mcp.descriptors.projection import Projection
from pibe_mcp.ranking import Index
from pibe_mcp.tree.clusterers.ward import Ward

EMPTY_SERVER = "from mcp.server import MCPServer; MCPServer('empty').run()"


async def against_pillow(call, collection, views):
    """Medians over the views: the first visit, a warm one, and Pillow. The last two take turns."""
    first, warm, pillow = [], [], []
    for arguments in views:
        sheet = await call("browse", **arguments)
        first.append(call.seconds)
        jpegs = stored_thumbnails(collection, sheet)
        for _ in range(3):
            warm.append(await call.timed("browse", **arguments))
            pillow.append(pillow_sheet(sheet, jpegs))
    return median(first), median(warm), median(pillow)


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
            first, warm, pillow = await against_pillow(call, collection, views)
            race.at_most(f"Warm {kind} `browse` (first visit {first * 1000:.0f} ms)", warm, "Pillow", pillow, 1)
            baselines[kind] = pillow
        for kind, time_taken in zip(("move_image", "move_cluster"), await moves(call), strict=True):
            race.at_most(f"`{kind}`, preview and commit", time_taken, "Pillow, a sheet of 48", baselines["subtree"], 3)


def server_memory():
    """Resident megabytes, mapped files included, of the server that this process has started."""
    return max(child.memory_info().rss for child in psutil.Process().children() if "serve" in child.cmdline()) / 1e6


async def _at_size(setting, size):
    collection = await collection_of(setting, size)
    async with served(collection) as call:
        tops = [tile["ref"] for tile in (await call("browse"))["tiles"]]
        figures = dict(
            zip(
                ("first", "warm", "pillow"),
                await against_pillow(call, collection, [{"cluster": ref} for ref in tops]),
                strict=True,
            )
        )
        figures["image"], figures["cluster"] = await moves(call)
        queries = []
        for tile in await small_clusters(call, 8):
            found = [hit["ref"] for hit in (await call("search", like=[tile["image"]]))["tiles"]]
            queries.append(await call.timed("search", like=found[:8], unlike=found[-8:]))
        figures["search"], figures["memory"] = median(queries), server_memory()
        figures["log"] = await _log_growth(call, collection)
    return collection, figures


async def _log_growth(call, collection):
    tiles = await small_clusters(call, 40)
    before = (collection / "log.sqlite").stat().st_size
    for source, target in zip(tiles[::2], tiles[1::2], strict=True):
        preview = await call(
            "preview", actions=[{"do": "move_image", "images": [source["image"]], "to": target["ref"]}]
        )
        await call("commit", preview=preview["preview"])
    return ((collection / "log.sqlite").stat().st_size - before) / 20


def _search_baseline(collection):
    """Seconds of a float32 scan and of the index with feedback, and the share of the exact top 48 that it finds."""
    (path,) = (collection / "vectors").glob("model-*.i8")
    stored = np.memmap(path, np.int8, "r").reshape(-1, synthetic.WIDTH)
    vectors = stored.astype(np.float32)
    times = [seconds(lambda row: np.argpartition(-(vectors @ vectors[row]), 48), row) for row in range(1, 10)]
    index, everything, shares = Index(stored), np.arange(1, len(stored)), []
    ours = []
    for example in range(1, 6):
        found = index.rank(everything, like=[example], depth=48).ids
        marks = {"like": found[:8], "unlike": found[-8:]}
        ours.append(seconds(partial(index.rank, everything, depth=5_000, **marks)))
        fast, exact = (index.rank(everything, depth=depth, **marks).ids[:48] for depth in (5_000, len(everything)))
        shares.append(np.isin(exact, fast).mean())
    return median(times), median(ours), np.mean(shares)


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
    (_, ten), (_, hundred), (collection, million) = [
        await _at_size(setting, size) for size in (10_000, 100_000, 1_000_000)
    ]
    race.faster(
        f"Warm `browse`, 100,000 (first visit {hundred['first'] * 1000:.0f} ms)",
        hundred["warm"],
        "Pillow",
        hundred["pillow"],
        2,
    )
    for key, work in (("image", "Moving an image"), ("cluster", "Moving a small cluster")):
        race.faster(f"{work}, preview and commit, 100,000", hundred[key], "rebuilding with k-means", kmeans, 100)
    for key, work in (
        ("image", "Moving an image"),
        ("cluster", "Moving a small cluster"),
        ("warm", "Warm `browse`"),
        ("first", "First `browse` of a cluster"),
    ):
        race.at_most(f"{work}, 1,000,000", million[key], "the same at 10,000", ten[key], 2)
    scan, ranking, share = await asyncio.to_thread(_search_baseline, collection)
    race.faster(f"Ranking with feedback, 1,000,000 ({share:.3f} of the exact top 48)", ranking, "float32 scan", scan, 2)
    race.faster("The whole `search` call, with its new sheet, over stdio", million["search"], "the same", scan, 2)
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
