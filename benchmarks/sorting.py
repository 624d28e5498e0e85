"""Sorting, filing new photos and finding what is misfiled, through MCP. Labels play the user, and judge the result."""

import csv
import json
import shutil
import time
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.common import Race, Table, command, exported, peak_memory, served
from benchmarks.large import collection_of
from pibe_mcp.collection.meaning import unit
from pibe_mcp.log.writing import record
from pibe_mcp.scanning.collecting import collect
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.dispatch import begin
from pibe_mcp.tree.filing import COLLECTS, Rule

# The themes of `stock` that are one subject. The other thirteen are mostly countries.
THEMES = {
    "1": "sunset",
    "12": "coral reef",
    "21": "race car",
    "33": "ruins",
    "100": "bear",
    "104": "deer",
    "109": "fox",
    "131": "garden",
    "153": "swimmers",
    "163": "bird nest",
    "182": "train",
    "276": "mountains",
}
SETS = ("caltech", "grocery", "stock")
PLANTED = 0.045


def labels_of(setting, name):
    """By path. Only photos that have a subject are listed."""
    if name != "stock":
        return {path: path.parent.name.replace("_", " ").replace("-", " ") for path in setting.photos(name)}
    with open(setting.data / name / "LABELS.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["theme"] in THEMES]
    return {setting.data / name / row["file"]: THEMES[row["theme"]] for row in rows}


def fresh_copy(setting, name):
    """A collection to change, and the label of each ref that has one."""
    shutil.rmtree(copy := setting.work / "sorting", ignore_errors=True)
    shutil.copytree(setting.scanned(name), copy)
    labels = labels_of(setting, name)
    paths = {image["id"]: Path(image["paths"][0]) for image in exported(copy)["images"]}
    return copy, {ref: labels[path] for ref, path in paths.items() if path in labels}


def albums_in(collection):
    """The name of each filed image's album."""
    clusters = {cluster["id"]: cluster for cluster in exported(collection)["clusters"]}
    albums = {}
    for cluster in clusters.values():
        above = cluster
        while above and not above["name"]:
            above = clusters.get(above["parent"])
        albums |= dict.fromkeys(cluster["images"] if above else (), above and above["name"])
    return albums


def grouped(labels):
    groups = defaultdict(list)
    for ref, label in labels.items():
        groups[label].append(ref)
    return dict(sorted(groups.items()))


async def change(call, actions):
    preview = await call("preview", actions=actions)
    await call("commit", preview=preview["preview"])
    return preview


async def sorting(setting):
    table = Table(
        "Sorted right, with `all`",
        *("set", "albums", "from names alone", "after one sheet of corrections", "after two"),
        "without `all`: filed, and right among those",
    )
    for name in SETS:
        collection, labels = fresh_copy(setting, name)
        into = [{"name": label} for label in grouped(labels)]
        async with served(collection) as call:
            # The photos that have a label, as a selection that points at none of them.
            await change(call, [{"do": "tag", "tag": "labelled", "images": list(labels)}])
            sort = {"do": "sort", "into": into, "where": {"tag": "labelled"}}
            await change(call, [sort])
            sure = albums_in(collection)
            await call("undo")
            shares, actions = [], []
            for _ in range(3):
                preview = await change(call, [*actions, sort | {"all": True, "take": True}])
                albums = albums_in(collection)
                shares.append(np.mean([albums.get(ref) == label for ref, label in labels.items()]))
                shown = [tile["ref"] for tile in preview["tiles"]]
                wrong = grouped({ref: labels[ref] for ref in shown if albums[ref] != labels[ref]})
                actions = [{"do": "move_image", "images": refs, "to": label} for label, refs in wrong.items()]
                actions.append({"do": "confirm", "images": shown})
        right = np.mean([labels[ref] == album for ref, album in sure.items()])
        table.row(name, len(into), *(f"{share:.3f}" for share in shares), f"{len(sure) / len(labels):.3f}, {right:.3f}")


def scanned_in_halves(setting, name):
    """A collection whose tree was built on a random half of a set, with the rest added later. Returns refs' labels."""
    labels, folder = labels_of(setting, name), setting.work / f"filing-{name}"
    paths = [list(labels)[row] for row in np.random.default_rng(7).permutation(len(labels))]
    if not (photos := folder / "photos").exists():
        photos.mkdir(parents=True)
        for half in (range(len(paths) // 2), range(len(paths) // 2, len(paths))):
            for number in half:
                shutil.copyfile(paths[number], photos / f"{number}.jpg")
            command("scan", photos, "--collection", folder / "collection")
    numbers = {image["id"]: int(Path(image["paths"][0]).stem) for image in exported(folder / "collection")["images"]}
    old = {ref: labels[paths[number]] for ref, number in numbers.items() if number < len(paths) // 2}
    return folder / "collection", old, {ref: labels[paths[n]] for ref, n in numbers.items() if ref not in old}


async def collect_from(pibe, after):
    """Every album gets a rule as if it had been set when image `after` was the newest. That spares embedding again."""
    collection, rule = pibe.collection, Rule({}, learns=True, after=after).stored()

    async def plan(run):
        run.draft.annotate(COLLECTS, {f"c{album}": rule for album in run.draft.tree.names})
        return run.proposal("Set the rules")

    await record(collection.timeline, "change", (await begin(collection, pibe.caller)).author, plan)
    collection.catalog.scan_state.update(collected_up_to=after, collected_seq=collection.timeline.head.seq)


async def filing(setting, seeds=5):
    """Half of the classes get an album of their older photos, so half of the new photos belong in none."""
    table = Table(
        f"New photos, filed by albums' rules (mean of {seeds} choices of albums)",
        *("set", "new", "precision", "recall", "left to review"),
    )
    for name in SETS:
        scanned, old, new = scanned_in_halves(setting, name)
        runs, classes = [], sorted(set(old.values()))
        for seed in range(seeds):
            shutil.rmtree(collection := setting.work / "sorting", ignore_errors=True)
            shutil.copytree(scanned, collection)
            chosen = np.random.default_rng(100 + seed).choice(classes, len(classes) // 2, replace=False)
            albums = {label: refs for label, refs in grouped(old).items() if label in chosen and len(refs) >= 3}
            async with Pibe.open(collection) as pibe:
                await pibe.change(*({"do": "create", "name": label, "images": refs} for label, refs in albums.items()))
                await collect_from(pibe, max(int(ref[1:]) for ref in old))
            async with served(collection) as call:
                unsure = (await call("search", order="unsure"))["ranked"]
            filed = {ref: album for ref, album in albums_in(collection).items() if ref in new}
            right = sum(new[ref] == album for ref, album in filed.items())
            runs.append([right / len(filed), right / sum(label in albums for label in new.values()), unsure])
        precision, recall, unsure = np.mean(runs, axis=0)
        table.row(name, len(new), f"{precision:.3f}", f"{recall:.3f}", f"{unsure:.0f}")


async def sorting_at_scale(setting):
    """Albums start from 40 images of the 50 largest clusters on the second level. Synthetic vectors have no words."""
    race = Race("A sort of everything into 50 albums, as a command")
    for size in (100_000, 1_000_000):
        collection = await collection_of(setting, size)
        rebuild, rebuild_memory = peak_memory("rebuild", "--collection", collection)
        await seed_albums(collection)
        actions = json.dumps([{"do": "sort", "all": True}])
        sort, memory = peak_memory("preview", "--actions", actions, "--collection", collection)
        race.at_most(f"{size:,}: `preview`, {memory}", sort, f"`pibe rebuild`, {rebuild_memory}", rebuild, 1)


async def seed_albums(collection):
    async with Pibe.open(collection) as pibe:
        tree = (await pibe.collection.current()).tree
        second = sorted((c for top in tree[0].children for c in tree[top].children), key=lambda c: -tree[c].count)
        for number, cluster in enumerate(second[:50]):
            images = [f"i{image}" for image in tree.sample(cluster, 40)]
            await pibe.change({"do": "create", "name": f"Album {number}", "images": images})


async def collecting_at_scale(setting):
    table = Table("Filing 100 new photos by 50 rules", "images", "time")
    import_module("pibe_mcp.learning.newcomers")
    for size in (10_000, 100_000, 1_000_000):
        await seed_albums(collection := await collection_of(setting, size))
        async with Pibe.open(collection) as pibe:
            await collect_from(pibe, size - 100)
            began = time.perf_counter()
            await collect(pibe.collection)
            table.row(f"{size:,}", time.perf_counter() - began)


def planted(labels, vectors, rng, *, most_alike):
    """The labels with some made wrong, and the refs of those."""
    groups, wrong = grouped(labels), dict(labels)
    names = list(groups)
    centres = np.array([np.mean([vectors[ref] for ref in refs], axis=0) for refs in groups.values()])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    alike = (centres @ centres.T - 2 * np.eye(len(names))).argmax(axis=1)
    chosen = rng.choice(list(labels), round(PLANTED * len(labels)), replace=False).tolist()
    for ref in chosen:
        own = names.index(labels[ref])
        wrong[ref] = names[alike[own] if most_alike else (own + rng.integers(1, len(names))) % len(names)]
    return wrong, set(chosen)


async def full_vectors(collection, refs):
    """The model's vectors, centred and of unit length."""
    async with Pibe.open(collection, read_only=True) as pibe:
        spaces, tree = pibe.collection.spaces, (await pibe.collection.current()).tree
        ids = np.array([int(ref[1:]) for ref in refs])
        vectors = unit(spaces.descriptors(spaces.recipe(tree.space_id).model).take(ids))
    return dict(zip(refs, unit(vectors - vectors.mean(axis=0)), strict=True))


def by_cleanlab(labels, vectors):
    """Its documented recipe: out-of-sample probabilities from logistic regression, then its label quality scores."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    refs, given = list(labels), np.unique(list(labels.values()), return_inverse=True)[1]
    points = np.array([vectors[ref] for ref in refs])
    chances = cross_val_predict(LogisticRegression(C=10, max_iter=200), points, given, cv=5, method="predict_proba")
    return [refs[row] for row in np.argsort(get_label_quality_scores(given, chances), kind="stable")]


async def misfiled(setting, seeds=3):

    table = Table(
        f"Planted mistakes among as many suspects (mean of {seeds} plantings)",
        *("set", "moved to", "PIBE", "cleanlab", "PIBE: among all its suspects", "suspects a mistake"),
        *("first `search`", "cleanlab's time"),
    )
    for name in SETS:
        collection, labels = fresh_copy(setting, name)
        vectors = await full_vectors(collection, list(labels))
        async with served(collection) as call:
            for most_alike in (False, True):
                runs = []
                for seed in range(seeds):
                    given, wrong = planted(labels, vectors, np.random.default_rng(seed), most_alike=most_alike)
                    await change(
                        call, [{"do": "create", "name": n, "images": refs} for n, refs in grouped(given).items()]
                    )
                    sheet = await call("search", order="misfiled", limit=100)
                    seconds, tiles = call.seconds, sheet["tiles"]
                    while sheet["remaining"]:
                        sheet = await call("search", sheet=sheet["sheet"], start=len(tiles) + 1, limit=100)
                        tiles += sheet["tiles"]
                    await call("undo")
                    ours = [tile["ref"] for tile in sorted(tiles, key=lambda tile: tile["rank"])]
                    began = time.perf_counter()
                    theirs = by_cleanlab(given, vectors)
                    found = [len(wrong.intersection(refs)) for refs in (ours[: len(wrong)], theirs[: len(wrong)], ours)]
                    runs.append([*(n / len(wrong) for n in (*found, len(ours))), seconds, time.perf_counter() - began])
                *shares, seconds, theirs = np.mean(runs, axis=0).tolist()
                how = "the most alike album" if most_alike else "a random album"
                table.row(name, how, *(f"{share:.3f}" for share in shares), seconds, theirs)
