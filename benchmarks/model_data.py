"""Labelled pictures and their vectors, for the benchmarks of the model."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from pibe_mcp.descriptors import sources
from pibe_mcp.descriptors.runtime import open_session, pixels
from pibe_mcp.descriptors.siglip import SIDE
from pibe_mcp.descriptors.siglip.files import WEIGHTS, prepare
from pibe_mcp.descriptors.siglip.networks import graph_of, vision
from pibe_mcp.descriptors.siglip.towers import ImageTower


def parser(description):
    arguments = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("folders", nargs="+", type=Path, help="sets of JPEGs, each in a folder named for its class")
    arguments.add_argument("--vectors", type=Path, required=True, help="a folder that keeps vectors between runs")
    return arguments


def published(source):
    return sources.obtain(source, None, lambda stage, done, total: None)


def labelled(folder, per_class=None):
    """Paths and labels of the first pictures of each class."""
    classes = {}
    for path in sorted(folder.rglob("*.jpg")):
        classes.setdefault(path.parent.name, []).append(path)
    paths = [path for members in classes.values() for path in members[:per_class]]
    return paths, np.array([path.parent.name for path in paths])


def int8():
    tower = ImageTower(prepare())
    return lambda image: tower.embed([image])[0]


def float32():
    graph = graph_of(published(WEIGHTS), "vision", None)
    session = open_session(graph.finish(vision(graph)).SerializeToString(), 1)
    return lambda image: session.run(None, {"pixels": pixels(image, SIDE)})[0][0]


def vectors(paths, tower, store):
    """Vectors from the tower `int8` or `float32`. Only pictures that are not in the store yet are embedded."""
    folder = store / tower.__name__
    folder.mkdir(parents=True, exist_ok=True)
    kept = {path: folder / f"{sources.sha256(path)}.npy" for path in paths}
    if missing := [path for path in paths if not kept[path].exists()]:
        embed = tower()
        for path in missing:
            with Image.open(path) as image:
                np.save(kept[path], embed(image))
    return np.stack([np.load(kept[path]) for path in paths])
