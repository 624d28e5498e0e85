"""What a model adds to an open collection: text queries, the search index and suggested names."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.analysers import registry
from pibe_mcp.analysers.analyser import Model, QuickModel
from pibe_mcp.analysers.semantic import SemanticModel
from pibe_mcp.arrays import Floats, Ids, Vectors, as_ids
from pibe_mcp.catalog.analyses import COLOR
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.following import Follower
from pibe_mcp.collection.spaces import Spaces
from pibe_mcp.ranking import Index
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

SAMPLE = 64
NUMBERED_LEVELS = 2
"""Down to this level, siblings that nothing tells apart are numbered. Below it, the path has said what they are."""
SUBJECTS_KEPT = 50_000


class Meaning:
    def __init__(self, visible: Visible, spaces: Spaces) -> None:
        self._visible, self._spaces = visible, spaces
        self._loading = threading.Lock()
        self._encoders: dict[tuple[str, str], Callable[[str], Floats]] = {}
        self._follower: Follower | None = None
        self._subjects: tuple[object, dict[int, str | None]] = None, {}

    def analyser(self, model: int) -> Model | None:
        """What computes a model's vectors. Nothing does for imported ones."""
        analyser = registry.known().get(self._spaces.model(model).name)
        return analyser if isinstance(analyser, Model) else None

    def semantic(self, model: int) -> SemanticModel | None:
        analyser = self.analyser(model)
        return analyser if isinstance(analyser, SemanticModel) else None

    def is_quick(self, model: int) -> bool:
        return model != COLOR and isinstance(self.analyser(model), QuickModel)

    def coming_model(self) -> int | None:
        """The semantic model, once a scan has begun on it."""
        return next((id for id, entry in self._spaces.models.items() if entry.name == registry.semantic().name), None)

    def embed(self, model: SemanticModel, text: str) -> Floats:
        with self._loading:
            if (key := (model.name, model.version)) not in self._encoders:
                self._encoders[key] = model.text_encoder()
        return self._encoders[key](text)

    def index(self, model: int) -> tuple[Index, Ids]:
        """The index as of now, and the sorted ids that have no vector in it. Not all of those are in sight."""
        return self._follower_of(model).current()

    def has_vectors(self, model: int) -> bool:
        return self._follower_of(model).has_vectors()

    def _follower_of(self, model: int) -> Follower:
        """Only the last one is kept, since an index can be large."""
        follower = self._follower
        if follower is None or follower.model != model:
            self._follower = follower = Follower(self._visible, model, self._spaces.descriptors(model))
        return follower

    def guess(self, tree: Tree, cluster: int) -> str | None:
        """A short name that sets an unnamed cluster apart from its siblings, if the model is confident of one."""
        model = self._spaces.recipe(tree.space_id).model
        if cluster == ROOT or cluster in tree.names or not (analyser := self.semantic(model)):
            return None
        parent = tree[tree[cluster].shape.parent]
        # A move can change a cluster's depth and leave its memo.
        numbered = len(tree.path(parent.id)) <= NUMBERED_LEVELS
        if (key := "numbered guesses" if numbered else "guesses") not in parent.memo:
            unnamed = [child for child in parent.children if tree[child].count and child not in tree.names]
            groups = [unit(self._spaces.descriptors(model).take(tree.sample(child, SAMPLE))) for child in unnamed]
            names = analyser.name_groups(groups) if unnamed else []
            albums = [tree.names[child] for child in parent.children if child in tree.names]
            parent.memo[key] = dict(zip(unnamed, _distinct(names, albums, numbered=numbered), strict=True))
        guess: str | None = parent.memo[key].get(cluster)
        return guess

    def subjects(self, tree: Tree, images: Sequence[int]) -> dict[int, str]:
        """A word for each image that the model is confident about, marked as a guess."""
        model = self._spaces.recipe(tree.space_id).model
        if not images or not (analyser := self.semantic(model)):
            return {}
        state, (earlier, known) = (model, self._visible.state()), self._subjects
        if state != earlier or len(known) > SUBJECTS_KEPT:
            self._subjects = _, known = state, {}
        if new := [image for image in images if image not in known]:
            vectors = unit(self._spaces.descriptors(model).take(as_ids(new)))
            known.update(zip(new, analyser.name_images(vectors), strict=True))
        return {image: f"{known[image]}?" for image in images if known[image]}


def _distinct(names: Sequence[str | None], albums: list[str], *, numbered: bool) -> list[str | None]:
    """A name that a sibling has too gets a number, or is dropped."""
    uses = Counter(album.casefold() for album in albums)
    if not numbered:
        uses.update(name.casefold() for name in names if name)
        return [name if name and uses[name.casefold()] == 1 else None for name in names]
    distinct: list[str | None] = []
    for name in names:
        guess, number = name, 1
        while guess and uses[guess.casefold()]:
            number += 1
            guess = f"{name} {number}"
        if guess:
            uses[guess.casefold()] = 1
        distinct.append(guess)
    return distinct


def unit(vectors: Vectors) -> NDArray[np.float32]:
    rows = vectors.astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1e-9)[:, None]
    return rows
