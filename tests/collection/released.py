"""Writes a collection with the first release's code, in a process that has that code on its path.

python released.py KIND FOLDER
"""

import asyncio
import io
import json
import sys
from pathlib import Path

import numpy as np

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.scanning import batching, refining


def stop_at(stage, count):
    def progress(now, done, total):
        if now == stage and done >= count:
            raise PibeError("stopped")

    return progress


async def exported(pibe, **arguments):
    await pibe.write(stream := io.StringIO(), format="json", **arguments)
    return json.loads(stream.getvalue())


async def main(kind, folder):
    photos, batching.BATCH_FILES = folder / "photos", 4
    choices = {"descriptor": "semantic" if kind in ("semantic", "embedding", "left on colour") else "color"}
    choices |= {"preset": "paper"} if kind == "paper" else {}
    async with Pibe.open(folder / "collection") as pibe:
        if kind in ("reading", "embedding"):
            pibe.progress = stop_at(f"{kind} pictures", 8)
        try:
            await pibe.scan(photos, **choices)
        except PibeError:
            assert kind in ("reading", "embedding")
        if kind == "left on colour":
            await pibe.call("undo")
        if kind != "reading":
            album = {"do": "create", "name": "Album", "images": ["i1", "i2", "i9"]}
            await pibe.change(album, {"do": "tag", "tag": "kept", "images": ["i1", "i9"]})
        if kind == "exclusions":
            await pibe.scan(exclude=["blue/"])
        if kind == "imported":
            paths = [image["paths"][0] for image in (await exported(pibe))["images"]]
            np.save(folder / "v.npy", np.random.default_rng(0).normal(size=(len(paths), 8)))
            (folder / "paths.txt").write_text("\n".join(paths))
            await pibe.import_vectors(folder / "v.npy", folder / "paths.txt")
        facts = {"state": await exported(pibe), "hash": (await pibe.verify()).facts["hash"]}
        if kind != "reading":
            facts["like"] = [tile["ref"] for tile in (await pibe.call("search", like=["i9"])).facts["tiles"]]
        model = pibe.collection.settings.model if choices["descriptor"] == "semantic" else 0
        facts["to embed"] = len(refining.pending(pibe.collection.catalog, model))
    print(json.dumps(facts))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
