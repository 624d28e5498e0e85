"""A collection as an outside script sees it: through `export json`."""

import io
import json
import os


class State:
    def __init__(self, data):
        self.data, self.digest, self.head = data, data["digest"], data["head"]
        self.clusters = {cluster["id"]: cluster for cluster in data["clusters"]}
        self.images = {image["id"]: image for image in data["images"]}
        self.leaf = {image: cluster["id"] for cluster in data["clusters"] for image in cluster["images"]}

    def has_all_of(self, earlier):
        """Whether it says just what an earlier release's export said. It may have more keys."""

        def narrowed(new, old):
            if isinstance(old, dict):
                return {key: narrowed(new[key], value) for key, value in old.items()}
            if isinstance(old, list):
                return [narrowed(*pair) for pair in zip(new, old, strict=True)]
            return new

        return narrowed(self.data, earlier) == earlier

    def children(self, ref):
        return [child for child, cluster in self.clusters.items() if cluster["parent"] == ref]

    def path(self, ref):
        return [*self.path(parent), ref] if (parent := self.clusters[ref]["parent"]) else [ref]

    def named(self, name):
        (ref,) = (ref for ref, cluster in self.clusters.items() if name in (ref, cluster["name"]))
        return ref

    def members(self, name):
        ref = self.named(name)
        return {image for image, leaf in self.leaf.items() if ref in self.path(leaf)}

    def albums(self):
        return {cluster["name"]: self.members(ref) for ref, cluster in self.clusters.items() if cluster["name"]}

    def in_folder(self, name):
        return [
            ref for ref, image in self.images.items() if any(f"{os.sep}{name}{os.sep}" in p for p in image["paths"])
        ]

    def at(self, path):
        (ref,) = (ref for ref, image in self.images.items() if str(path) in image["paths"])
        return ref


async def state(pibe, **arguments):
    stream = io.StringIO()
    await pibe.write(stream, format="json", **arguments)
    return State(json.loads(stream.getvalue()))


def refs(reply, section=None):
    return [tile["ref"] for tile in reply.facts["tiles"] if section in (None, tile.get("section"))]


def create(name, images, **fields):
    return {"do": "create", "name": name, "images": list(images), **fields}


def move(images, to, **fields):
    return {"do": "move_image", "images": list(images), "to": to, **fields}
