"""Albums' names and descriptions as vectors, and what they say of images."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from pibe_mcp.analysers.semantic import SemanticModel
from pibe_mcp.arrays import Floats, Floats32, Ids, Mask
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.meaning import unit
from pibe_mcp.errors import PibeError
from pibe_mcp.text import folded
from pibe_mcp.tree import texts
from pibe_mcp.tree.tree import Tree

# Each text takes a pass of the model, so only so many parts of a description are read.
PARTS = 8
# "Dog" and "dogs" have a lower cosine than some names that differ in meaning, so this is for texts that read the same.
SAME = 0.995
# "Zebra" scores higher on a zebra than "animals" does, so it counts for "animals", less this much of the log-odds.
NARROWER = 4.0
# A name is often broader than its description: "small mammals" fits a fox, and "squirrels, rabbits" does not.
# So beside a description, the name counts for this much less.
BESIDE_DESCRIPTION = 2.0
_BETWEEN_PARTS = re.compile(r"[,;\n]|\.\s|\b(?:and|or)\b", re.IGNORECASE)
# The model does not understand "no": it would look for what follows.
_EXCEPTION = re.compile(r"\b(?:no|not|never|without|except|excluding|but)\b[^.;\n]*", re.IGNORECASE)


def texts_of(name: str, about: str | None) -> list[str]:
    """An album's description, the things that it lists, and its name. An image need match only one of them."""
    wanted = _EXCEPTION.sub("", about or "")
    parts = _BETWEEN_PARTS.split(wanted)[:PARTS]
    stripped = (folded(text).strip(" .,;") for text in (wanted, *parts, name.replace("_", " ")))
    return list(dict.fromkeys(filter(None, stripped)))


@dataclass
class Words:
    """Without a text model, no album has any."""

    collection: Collection
    model: int
    analyser: SemanticModel | None = None
    # For each album: a unit vector for each text, and what is taken off that text's log-odds.
    # The first text is the album's description or, if it has none, its name.
    texts: list[list[tuple[Floats, float]]] = field(default_factory=list)

    @staticmethod
    def of(collection: Collection, tree: Tree, albums: Sequence[int]) -> "Words":
        model = collection.spaces.recipe(tree.space_id).model
        words = Words(collection, model, text_model(collection, tree))
        words.texts = [words._read(tree.names[album], texts.about(tree, album)) for album in albums]
        return words

    def _read(self, name: str, about: str | None) -> list[tuple[Floats, float]]:
        if self.analyser is None:
            return []
        read: list[tuple[Floats, float]] = []
        described = texts_of("", about)
        for text in texts_of(name, about):
            less = BESIDE_DESCRIPTION if described and text not in described else 0
            # The model refuses a text that is too long, or has no words. The album's other texts then serve.
            with suppress(PibeError):
                read.append((self.collection.meaning.embed(self.analyser, text), less))
                read += [(vector, less + NARROWER) for vector in self.analyser.kinds_of(text)]
        return read

    @property
    def worded(self) -> Mask:
        return np.array([bool(read) for read in self.texts])

    def said(self, images: Ids) -> Floats32:
        """The log-odds that each album's words describe each image: shape (images, albums)."""
        said, worded = np.zeros((len(images), len(self.texts)), np.float32), self.worded
        if self.analyser and worded.any():
            vectors, less = (np.array(column, np.float32) for column in zip(*chain(*self.texts), strict=True))
            odds = unit(self.collection.spaces.descriptors(self.model).read_once(images)) @ vectors.T
            odds *= self.analyser.scale
            odds += self.analyser.bias - less
            starts = np.cumsum([0, *map(len, self.texts)])[:-1][worded]
            said[:, worded] = np.maximum.reduceat(odds, starts, axis=1)
        return said

    def alike(self, among: Sequence[int]) -> tuple[int, int] | None:
        """The places of two of these albums whose words read the same to the model."""
        places = [place for place in among if self.texts[place]]
        if len(places) < 2:
            return None
        first = np.array([self.texts[place][0][0] for place in places])
        pairs = np.argwhere(np.triu(first @ first.T, 1) >= SAME)
        return (places[pairs[0, 0]], places[pairs[0, 1]]) if len(pairs) else None


def text_model(collection: Collection, tree: Tree) -> SemanticModel | None:
    """The tree's model, if it reads text and is on this machine."""
    analyser = collection.meaning.semantic(collection.spaces.recipe(tree.space_id).model)
    return analyser if analyser and analyser.is_ready() else None
