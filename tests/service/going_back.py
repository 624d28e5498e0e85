"""What the tests of going back share: short actions, and a collection as its user thinks of it."""

from dataclasses import dataclass

from pibe_mcp.service.api import Pibe
from pibe_mcp.service.call import Caller
from pibe_mcp.sheets.canvas import Canvas
from pibe_mcp.tree import texts
from pibe_mcp.tree.albums import album_names
from tests.state import state


def revert(**what):
    return {"do": "revert", **what}


def rename(cluster, name):
    return {"do": "rename", "cluster": cluster, "name": name}


def nest(cluster, under):
    return {"do": "nest", "cluster": cluster, "under": under}


def merge(cluster, to):
    return {"do": "move_cluster", "cluster": cluster, "to": to}


def dissolve(cluster):
    return {"do": "dissolve", "cluster": cluster}


def tag(name, images, do="tag"):
    return {"do": do, "tag": name, "images": list(images)}


def caption(image, text):
    return {"do": "describe", "image": image, "text": text}


def describe(cluster, text):
    return {"do": "describe", "cluster": cluster, "text": text}


def client(pibe, name):
    """Another author, with a session of their own. A canvas spares the drawing of sheets."""
    return Pibe(pibe.collection, Caller(name, "python", name, Canvas(1_000, 800)))


@dataclass
class Meant:
    """Albums go by their paths, and have the images that are in none of their sub-albums."""

    albums: dict
    tags: dict
    captions: dict
    descriptions: dict
    orders: dict

    @staticmethod
    def of(tree):
        ref = "i{}".format
        paths = {album: "/".join(album_names(tree, album)) for album in (0, *tree.names)}
        albums, images = {path: set() for path in paths.values()}, tree.members()
        for image, album in zip(images.tolist(), tree.albums_of(images).tolist(), strict=True):
            albums[paths[album]].add(ref(image))
        del albums[""]
        orders = {name: texts.given_order(tree, name) for name in tree.tags}
        return Meant(
            albums,
            {name: set(map(ref, tree.tagged(name).tolist())) for name in tree.tags},
            {ref(image): text for image in images.tolist() if (text := texts.caption_of(tree, image, None))},
            {path: text for album, path in paths.items() if (text := texts.about(tree, album))},
            {name: list(map(ref, order.tolist())) for name, order in orders.items() if order is not None},
        )


async def meant(pibe):
    return Meant.of((await pibe.collection.current()).tree)


async def replay_onto(target, source, folder):
    with open(path := folder / "history.jsonl", "w", encoding="utf-8") as stream:
        await source.write(stream, format="history_jsonl")
    return (await target.replay(path)).facts


async def session_of(pibe):
    return (await pibe.call("status")).facts["session"]


async def paths_of(pibe, *images):
    known = (await state(pibe)).images
    return [known[image]["paths"][0] for image in images]
