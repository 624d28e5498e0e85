"""Snapshots: the packed tree after some event, as a cache. One that fails its checksum is deleted."""

import json
import os
import uuid
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from pibe_mcp.tree import geometry
from pibe_mcp.tree.annotations import Annotations
from pibe_mcp.tree.names import Names
from pibe_mcp.tree.packed import Packed
from pibe_mcp.tree.space import VectorSpace
from pibe_mcp.tree.statistics import Statistics
from pibe_mcp.tree.tree import Tag, Tree

KEPT = 8


class Snapshots:
    def __init__(self, folder: Path, spaces: Callable[[int], VectorSpace], *, writable: bool) -> None:
        self.folder, self.spaces, self.writable = folder, spaces, writable

    def listed(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("*.npz") if path.stem.isdecimal())

    def load(self, seq: int, event_hash: str) -> Tree | None:
        """None unless the file is whole and was made after this very event."""
        try:
            with open(self.folder / f"{seq}.npz", "rb") as file, np.load(file) as arrays:
                about = json.loads(arrays["about"].tobytes())
                if about["hash"] == event_hash:
                    names = Names({int(cluster): name for cluster, name in about["names"].items()})
                    large = zip(arrays["large"].tolist(), arrays["sums"], arrays["squares"], strict=True)
                    known = {cluster: Statistics(size, sums, squares) for (cluster, size), sums, squares in large}
                    tagged = np.split(arrays["tagged"], np.cumsum(list(about["tags"].values()), dtype=int))
                    tags = {name: Tag(images) for name, images in zip(about["tags"], tagged, strict=False)}
                    packed = Packed(arrays["rows"], arrays["images"], arrays["bonds"], names, known)
                    annotations = Annotations().edited(about.get("annotations", {}))
                    return Tree(self.spaces, about["space"], packed, names, tags, annotations=annotations)
        except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
            pass
        self._drop(seq)
        return None

    def save(self, seq: int, event_hash: str, tree: Tree) -> None:
        """A failure to write costs only time at the next opening."""
        rows = (packed := tree.repacked().packed).rows
        large = rows["id"][rows["count"] > geometry.LARGE].tolist()
        known = [geometry.statistics(tree, cluster) for cluster in large]
        tags = {name: len(tag.images) for name, tag in tree.tags.items()}
        about = {"hash": event_hash, "space": tree.space_id, "names": dict(tree.names), "tags": tags}
        about["annotations"] = {kind: tree.annotations.of_kind(kind) for kind in tree.annotations.kinds()}
        partial = self.folder / f"{uuid.uuid4().hex}.partial"
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with open(partial, "wb") as file:
                np.savez(
                    file,
                    about=np.frombuffer(json.dumps(about).encode(), np.uint8),
                    rows=rows,
                    images=packed.images,
                    bonds=packed.bonds,
                    large=np.array([(cluster, value.size) for cluster, value in zip(large, known, strict=True)]),
                    sums=np.array([value.sums for value in known]),
                    squares=np.array([value.squares for value in known]),
                    tagged=np.concatenate([packed.images[:0], *(tag.images for tag in tree.tags.values())]),
                )
            os.replace(partial, self.folder / f"{seq}.npz")
        with suppress(OSError):
            for abandoned in self.folder.glob("*.partial"):
                abandoned.unlink()
        self._thin()

    def _thin(self) -> None:
        """Keep the newest, and older ones spread as evenly as possible over the history."""
        seqs = [0, *self.listed()]
        while len(seqs) > KEPT + 1:
            self._drop(seqs.pop(min(range(1, len(seqs) - 1), key=lambda i: seqs[i + 1] - seqs[i - 1])))

    def _drop(self, seq: int) -> None:
        if self.writable:
            with suppress(OSError):
                (self.folder / f"{seq}.npz").unlink()
