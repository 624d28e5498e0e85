"""Picture files as examples for a search. Only files that a scan would reach are ever opened."""

import os
from collections.abc import Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.analysers.analyser import Filmed
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import inside, resolved
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.pool import LocalPool
from pibe_mcp.service.refs import albums_called
from pibe_mcp.text import quoted
from pibe_mcp.tree.tree import Tree

MOST_FILES = 16


def split_examples(collection: Collection, tree: Tree, given: Sequence[str]) -> tuple[list[str], list[str]]:
    """Refs, with catalogued files turned into theirs, and the files that no scan has seen yet."""
    refs, files = [], []
    for text in given:
        if not os.path.isabs(os.path.expanduser(text)) or albums_called(tree, text):
            refs.append(text)
        elif (image := collection.visible.image_at(path := resolved(text))) and tree.holds(image):
            refs.append(f"i{image}")
        else:
            files.append(path)
    if len(files) > MOST_FILES:
        raise PibeError(
            f"At most {MOST_FILES} examples can be files that are not scanned yet.", "Call `scan` first.", "limit"
        )
    if files:
        settings = collection.settings
        in_roots = all(any(inside(path, root) for root in settings.roots) for path in files)
        reached = collection.guard.walk().files if in_roots else {}
        if not all(path in reached for path in files):
            raise PibeError(
                "An example file must be inside a folder that this collection scans, and not excluded.",
                "Use a ref, or a file there.",
                "not_allowed",
            )
    return refs, files


def describe_files(collection: Collection, model: int, files: Sequence[str]) -> NDArray[np.float32]:
    from pibe_mcp.scanning.reading import Assignment, Reading, read

    if not (analyser := collection.meaning.analyser(model)) or not analyser.is_ready():
        raise PibeError(
            "That file is not scanned yet, and its vector can't be computed here.", "Use an image's ref.", "no_model"
        )
    vectors = []
    with closing(LocalPool(timeout=40, background=False)) as pool:
        for path, result in zip(files, pool.map(read, [Assignment(p, None, (analyser,)) for p in files]), strict=True):
            outcome = result.results[analyser.name] if isinstance(result, Reading) else result
            if isinstance(outcome, Filmed):
                outcome = outcome.vector
            if not isinstance(outcome, np.ndarray):
                raise PibeError(
                    f"{quoted(path)} can't be an example: {outcome.reason}.", "Pick another file.", "bad_file"
                )
            vectors.append(outcome)
    return np.array(vectors, np.float32)
