"""What the state machine works on: its photos, a stand-in for the model, and a plain reading of a tree."""

import os
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np

from pibe_mcp.errors import PibeError
from pibe_mcp.tree import geometry
from tests import samples
from tests.state import state
from tests.stress.inline import InlinePool
from tests.stress.model import NO_ALBUM


class World:
    def __init__(self, folder, count):
        self.folder, self.photos, self.collection = folder, folder / "photos", folder / "collection"
        self.has_model = False
        self.rules = []
        # Each image's family, which gives its folder and its date.
        self.families = {}
        self.files, self.deleted = {}, {}
        self.add(count)

    def add(self, count):
        first = len(self.files)
        self.files.update(enumerate(samples.library(self.photos, count, first), first))

    def change_files(self, rng):
        seed = rng.choice(sorted(self.deleted) if self.deleted and rng.random() < 0.3 else sorted(self.files))
        path = self.files[seed]
        if seed in self.deleted:
            path.write_bytes(self.deleted.pop(seed))
            return f"restored {path.name}"
        what = rng.choice(["moved", "edited", "deleted"])
        if what == "moved":
            self.files[seed] = path.rename(path.with_name(f"m{path.name}"))
        elif what == "edited":
            taken = f"2021-{seed % 6 + 1:02}-10T12:00:00"
            samples.save(path, samples.picture(seed), taken=taken, camera=f"editor {rng.random()}")
        else:
            self.deleted[seed] = path.read_bytes()
            path.unlink()
        return f"{what} {path.name}"

    def new_rule(self, rng):
        rules = [*(f"{family}/" for family in samples.FAMILIES), *(f"*{digit}.jpg" for digit in range(10))]
        self.rules.append(rng.choice([rule for rule in rules if rule not in self.rules]))
        return self.rules[-1]

    async def note_families(self, pibe, present):
        if present - self.families.keys():
            for ref, image in (await state(pibe)).images.items():
                self.families.setdefault(int(ref[1:]), Path(image["paths"][0]).parent.name if image["paths"] else None)

    async def import_vectors(self, pibe, rng):
        paths = [image["paths"][0] for image in (await state(pibe)).images.values() if not image["missing"]]
        np.save(self.folder / "v.npy", np.random.default_rng(rng.getrandbits(32)).normal(size=(len(paths), 8)))
        (self.folder / "paths.txt").write_text("\n".join(paths), encoding="utf-8")
        # It is refused while photos wait outside the tree for their vectors.
        with suppress(PibeError):
            await pibe.import_vectors(self.folder / "v.npy", self.folder / "paths.txt")

    @staticmethod
    def is_model(collection, model):
        return collection.meaning.semantic(model) is not None


@contextmanager
def stand_in_model(is_there):
    """In place of SigLIP, a picture's vector is its pixels. Scans decode in this process, where that holds."""

    def prepare(*_, **__):
        if not is_there():
            raise PibeError("It has not been downloaded yet.")

    def describe(_, subject):
        return (np.asarray(subject.image.convert("RGB").resize((16, 16)), np.int16).ravel() - 128).astype(np.int8)

    with (
        patch("pibe_mcp.descriptors.siglip.files.prepare", prepare),
        patch("pibe_mcp.analysers.siglip.Siglip.analyse", describe),
        patch("pibe_mcp.analysers.siglip.Siglip.is_ready", lambda _: is_there()),
        patch("pibe_mcp.service.api._pool", lambda _: InlinePool()),
    ):
        yield


@contextmanager
def small_and_fast(world, *, small_leaves, repack_often):
    """Limits are lowered, so that a small collection meets what otherwise takes a large one."""
    values = {
        "scanning.scan.FIRST_SECONDS": 10**6,
        "scanning.scan.LATER_SECONDS": 10**6,
        "scanning.deciding.OUTGROWN_TIMES": 1,
        "scanning.deciding.OUTGROWN_BY": 20,
        "service.dispatch.PATIENCE_SECONDS": 10**6,
        "tree.geometry.LARGE": 40,
    }
    if small_leaves:
        values |= {"tree.clusterers.ward.Ward.leaf_size": 6, "tree.clusterers.ward.FAN_OUT": 4}
        values |= {"tree.clusterers.ward.PER_CHILD": (60, 2)}
    if repack_often:
        values["tree.tree.REPACK_NODES"] = 6
    home = dict.fromkeys(("HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(world.folder / "home"))
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, home))
        stack.enter_context(stand_in_model(lambda: world.has_model))
        for name, value in values.items():
            stack.enter_context(patch(f"pibe_mcp.{name}", value))
        yield


class Seen:
    """A tree, read from its clusters' stored shapes alone."""

    def __init__(self, tree):
        self.digest = tree.digest
        self.parent, self.names, self.album, self.leaf, self.images = {}, {}, {-1: NO_ALBUM}, {}, {}
        self.children = defaultdict(list)
        for node in tree.walk():
            shape = node.shape
            self.parent[node.id], self.images[node.id] = shape.parent, shape.images
            self.children[shape.parent].append(node.id)
            self.album[node.id] = node.id if shape.name else self.album[shape.parent]
            self.leaf.update(dict.fromkeys(shape.images, node.id))
            if shape.name:
                self.names[node.id] = shape.name
        assert len(self.leaf) == sum(map(len, self.images.values())), "an image is in two leaves"
        self.tags = {(name.lower(), image) for name, tag in tree.tags.items() for image in tag.images.tolist()}
        assert len({name.lower() for name in tree.tags}) == len(tree.tags), "a tag has two spellings"

    def upwards(self, cluster):
        return [] if cluster < 0 else [cluster, *self.upwards(self.parent[cluster])]

    def members(self, cluster):
        return [*self.images[cluster], *(image for child in self.children[cluster] for image in self.members(child))]

    def outside_albums(self, cluster):
        """The images of a cluster that are in no album inside it, and the outermost of those albums."""
        images, albums = list(self.images[cluster]), []
        for child in self.children[cluster]:
            more, inner = ([], [child]) if child in self.names else self.outside_albums(child)
            images += more
            albums += inner
        return images, albums

    def new_albums(self, old, created):
        ids = {("new", name): album for album, name in self.names.items() if album not in old.names}
        if created:
            ids["new", 0] = int(created[0][1:])
        return ids

    def check(self, wanted, present):
        assert self.leaf.keys() == present
        assert self.names == wanted.names, f"albums {self.names} should be {wanted.names}"
        headings = {album: self.album[self.parent[album]] for album in self.names}
        assert headings == wanted.headings, f"headings {headings} should be {wanted.headings}"
        assert not wanted.has_namesakes(), "two albums under one heading have the same name"
        albums = {image: (self.album[leaf], wanted.album(image)) for image, leaf in self.leaf.items()}
        wrong = [f"i{image} is in c{got}, not c{meant}" for image, (got, meant) in albums.items() if got != meant]
        assert not wrong, f"wrong album: {'; '.join(wrong)}"
        tags = {pair for pair in wanted.tags if pair[1] in present}
        assert self.tags == tags, f"wrong tags: {self.tags - tags} too many, {tags - self.tags} lacking"


def check_tree(tree, *, statistics):
    for node in tree.walk():
        assert all(tree.leaf_of(image) == node.id for image in node.shape.images)
        assert node.count or node.children or node.shape.name or node.id == 0, f"c{node.id} is an empty husk"
        assert len(node.shape.images) <= tree.space.clusterer.leaf_size, f"c{node.id} overflows"
        if statistics:
            vectors, known = tree.space.vectors(tree.members(node.id)).astype(int), geometry.statistics(tree, node.id)
            assert known.size == node.count == len(vectors)
            assert (known.sums == vectors.sum(axis=0)).all() and (known.squares == (vectors**2).sum(axis=0)).all()
            assert not node.count or tree.holds(geometry.representative(tree, node.id), node.id)
