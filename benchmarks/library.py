"""A large collection that has something for every feature to work on.

It is one of large.py, with a family's dates, places, people and captions, some duplicates, and albums with rules. Its
vectors are blends of real photos' and are entered as the model's own, so that words find and sort them.
"""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
from PIL import Image

from benchmarks.common import command
from benchmarks.family import family_life
from benchmarks.large import collection_of
from pibe_mcp.analysers import registry
from pibe_mcp.collection.meaning import unit
from pibe_mcp.descriptors.projection import quantize
from pibe_mcp.service.api import Pibe

EVENTS = 1_000
# The photos that the model embeds: for the vectors that are blended, and for the albums' rules to file.
REAL, NEW = 400, 40
SUBJECTS = (
    *("airplanes", "motorbikes", "watches", "leopards", "bonsai", "cars", "sailing boats", "chandeliers", "pianos"),
    *("butterflies", "helicopters", "kangaroos", "starfish", "sunflowers", "laptops", "llamas", "umbrellas"),
    *("crabs", "lotus flowers", "dolphins"),
)
CAMERAS = ("Apple iPhone 11", "Google Pixel 4", "Canon EOS 80D")
# For `misfiled` to find. What was moved one by one, or out of its album, would never be offered.
MISTAKE = {"do": "move_image", "where": {"file": "*77.jpg", "in_album": False}, "to": "motorbikes"}
CHUNK = 8_192


def give_a_life(folder, size):
    """Each image gets the time and the place of one of a family's photos.

    Half get people, a fifth a caption, and a tenth keywords. Those without a date are screenshots.
    """
    known, rng = family_life(1_000, eagerness=30).known, np.random.default_rng(0)
    photos = np.sort(rng.choice(len(known.seconds), size, replace=False))
    pairs = [[f"Person {one}", f"Person {other}"] for one in range(30) for other in range(one)]

    def row(image, photo):
        taken, subject = known.iso(photo) or None, SUBJECTS[photo % len(SUBJECTS)]
        return (
            taken,
            *known.coordinates[photo],
            json.dumps(pairs[photo % len(pairs)]) if image % 2 else None,
            None if image % 5 else f"Looking at the {subject} after lunch, picture {image}",
            None if image % 10 else json.dumps(["family", subject]),
            CAMERAS[photo % len(CAMERAS)] if taken else None,
            taken is None,
            image,
        )

    columns = "taken, latitude, longitude, people, caption, keywords, camera, screenshot"
    with closing(sqlite3.connect(folder / "catalog.sqlite")) as db, db:
        query = f"UPDATE metadata SET ({columns}) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE image = ?"
        db.executemany(query, (row(image, photo) for image, photo in enumerate(photos.tolist(), 1)))


def _duplicates(setting, count):
    """A folder of real photos, each with an exact copy. Every tenth has a smaller one too."""
    folder = setting.work / f"duplicates-{count}"
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("photos", "backup", "sent"):
        (folder / name).mkdir(parents=True)
    for number, photo in enumerate(np.random.default_rng(0).choice(setting.photos("caltech"), count, replace=False)):
        for name in ("photos", "backup"):
            shutil.copyfile(photo, folder / name / f"{number}.jpg")
        if number % 10 == 0:
            with Image.open(photo) as picture:
                picture.reduce(2).save(folder / "sent" / f"{number}.jpg", quality=90)
    return folder


def _sample(setting, count):
    """A folder of photos taken evenly from all classes."""
    photos, folder = setting.photos("caltech"), setting.work / f"sample-{count}"
    folder.mkdir(exist_ok=True)
    for number in np.linspace(0, len(photos) - 1, count, dtype=int):
        if not (copy := folder / f"{number}.jpg").exists():
            shutil.copyfile(photos[number], copy)
    return folder


async def _real_vectors(setting):
    await asyncio.to_thread(command, "scan", _sample(setting, REAL), "--collection", folder := setting.work / "sample")
    async with Pibe.open(folder, read_only=True) as pibe:
        spaces, tree = pibe.collection.spaces, (await pibe.collection.current()).tree
        return unit(spaces.descriptors(spaces.recipe(tree.space_id).model).take(tree.members()))


async def _give_meaning(pibe, real):
    """Each image gets a real photo's vector, with some of another's and some noise."""
    collection, analyser, rng = pibe.collection, registry.semantic(), np.random.default_rng(0)
    model, images = registry.install(collection.catalog, analyser), collection.catalog.images.all()
    for some in np.split(images, range(CHUNK, len(images), CHUNK)):
        own, other = real[rng.integers(len(real), size=(2, len(some)))]
        blend = own + rng.beta(1, 6, (len(some), 1)) * (other - own) + rng.normal(0, 0.005, own.shape)
        collection.spaces.descriptors(model).write(some, quantize(blend.astype(np.float32)))
    collection.catalog.analyses.note_results(model, analyser.version, images, final=True)
    await pibe.scan(descriptor="semantic", rebuild=True)


async def _build(setting, folder, size):
    give_a_life(folder, size)
    real = await _real_vectors(setting)
    async with Pibe.open(folder) as pibe:
        await pibe.scan(_duplicates(setting, size // 500))
        await _give_meaning(pibe, real)
        await pibe.change({"do": "sort", "into": [{"name": name} for name in SUBJECTS], "where": {"until": "2019"}})
        await pibe.change(MISTAKE)
        await pibe.change(*({"do": "collect", "cluster": name} for name in SUBJECTS))
        await pibe.scan(_sample(setting, NEW))
        # This leaves the files' comparisons in the cache. benchmarks/duplicates.py times those.
        await pibe.call("duplicates")


async def library_of(setting, size):
    """A fresh copy each time, of one that is built once. Delete `library-SIZE` to have it built anew."""
    built = setting.work / f"library-{size}"
    if not built.exists():
        await _build(setting, partial := await collection_of(setting, size, EVENTS), size)
        partial.rename(built)
    copy = built.with_suffix(".copy")
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(built, copy)
