"""A model that also reads text."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from pibe_mcp.analysers.analyser import Model, QuickModel
from pibe_mcp.arrays import Floats


class SemanticModel(Model):
    """Its vectors are int8 directions, and its other methods take unit rows."""

    # Of the semantic models, trees are built on the one with the highest rank.
    rank = 0
    # The log-odds that a text describes a picture are `scale` × their cosine + `bias`.
    scale, bias = 20.0, -10.0
    # How a subject would stand in the captions that it learnt from.
    caption = "{}"
    # The model that takes a first look at a large library, while this one is under way.
    quick: QuickModel | None = None

    @abstractmethod
    def text_encoder(self) -> Callable[[str], Floats]:
        """Loaded once for each open collection."""

    def average_text(self) -> Floats:
        """The mean vector of many texts on all kinds of subject."""
        return np.zeros(self.width)

    def kinds_of(self, text: str) -> Sequence[Floats]:
        """If the text is a broad word, such as "animals": a vector for each narrower word that the model has."""
        return []

    def name_groups(self, groups: Sequence[Floats]) -> Sequence[str | None]:
        """A short name for each group, where the model is confident. It sets the group apart from the others if it can.

        A group's rows are in the tree's order, so neighbours are alike.
        """
        return [None] * len(groups)

    def name_images(self, vectors: Floats) -> Sequence[str | None]:
        return [None] * len(vectors)
