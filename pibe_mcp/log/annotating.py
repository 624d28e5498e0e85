"""The steps that set a caption, a description or a tag's order."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from pibe_mcp.errors import PibeError
from pibe_mcp.log.steps import Convert, OnCluster, OnImages
from pibe_mcp.text import counted, quoted
from pibe_mcp.tree import texts
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


class Caption(OnImages, do="caption"):
    text: str

    def act(self, draft: Draft) -> None:
        draft.annotate(texts.CAPTION, {f"i{image}": self.text for image in self.images})

    def with_images(self, convert: Convert) -> Self:
        """The caption of an image that is left out goes with it."""
        step = super().with_images(convert)
        return step if step.images else step.replace(text="")

    def sentence(self, before: Tree, after: Tree) -> str:
        """A summary stays readable after its image is excluded, so it never quotes the caption."""
        return f"{'Captioned' if self.text else 'Removed the caption of'} {counted(len(self.images), 'image')}"


class Describe(OnCluster, do="describe"):
    text: str

    def act(self, draft: Draft) -> None:
        if self.cluster != ROOT and self.cluster not in draft.tree.names:
            message = f"c{self.cluster} is not an album, and re-clustering may replace it."
            raise PibeError(message, "Name it first, with rename.", "not_allowed")
        draft.annotate(texts.ABOUT, {f"c{self.cluster}": self.text or None})

    def sentence(self, before: Tree, after: Tree) -> str:
        what = "the standing note" if self.cluster == ROOT else f"the description of {label(before, self.cluster)}"
        return f"{'Set' if self.text else 'Removed'} {what}"


class Order(OnImages, do="order"):
    name: str
    keeps_order = True

    def act(self, draft: Draft) -> None:
        draft.annotate(texts.ORDER, {texts.order_key(self.name): self._text(draft.tree, draft.base)})

    def _text(self, tree: Tree, base: Tree) -> str:
        return texts.order_text(tree, self.name, self.images, base.tagged(self.name))

    def mentioned(self) -> Iterable[int]:
        return self.images

    def upset(self, then: Tree, now: Tree) -> list[str]:
        same_images = np.array_equal(then.tagged(self.name), now.tagged(self.name))
        same_turn = self._text(then, then) == self._text(now, now)
        return [] if same_images and same_turn else [texts.order_key(self.name)]

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Put the {counted(len(self.images), 'image')} of the tag {quoted(self.name)} in order"
