"""The steps of `sort`, `collect` and `confirm`. They hold each decision resolved, so a replay never asks a model."""

# ruff: noqa: RUF012 (pydantic copies a mutable default)
from collections.abc import Collection
from typing import Any, Self

from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.log.steps import Convert, MoveImage, OnCluster, OnImages
from pibe_mcp.text import counted
from pibe_mcp.tree import actions, filing
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.tree import Tree


class File(MoveImage, do="file"):
    """A move that a sort or a rule decided on."""

    # For each image, how sure that was, in per cent. Empty if a condition decided alone.
    sureness: list[int] = []
    keeps_order = True

    def is_by_hand(self) -> bool:
        return False

    def recorded(self, draft: Draft) -> Self:
        """It takes nothing out of an album on the user's word."""
        return OnImages.recorded(self, draft)

    def with_images(self, convert: Convert) -> Self:
        """If some images drop out, it is not known which figure was whose."""
        step = super().with_images(convert)
        return step if len(step.images) == len(self.images) else step.replace(sureness=[])

    def only(self, images: Collection[int]) -> Self:
        sure = dict(zip(self.images, self.sureness, strict=False))
        return self.replace(images=list(images), sureness=[sure[image] for image in images] if sure else [])

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Filed {counted(len(self.images), 'image')} in {label(before, self.to)}"


class Hold(OnImages, do="hold"):
    """The images wait for review, with `to` as their likely album. With the root, they wait no longer."""

    to: int

    def act(self, draft: Draft) -> None:
        draft.annotate(filing.UNSURE, {f"i{image}": str(self.to) if self.to else None for image in self.images})

    def sentence(self, before: Tree, after: Tree) -> str:
        if self.to:
            return f"Left {counted(len(self.images), 'unsure image')} to review for {label(before, self.to)}"
        return f"Took {counted(len(self.images), 'image')} off the list to review"


class Confirm(OnImages, do="confirm"):
    def act(self, draft: Draft) -> None:
        albums = draft.tree.albums_of(as_ids(self.images)).tolist()
        draft.annotate(filing.CONFIRMED, {f"i{i}": str(album) for i, album in zip(self.images, albums, strict=True)})
        actions.end_waiting(draft, self.images)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Confirmed the place of {counted(len(self.images), 'image')}"

    def upset(self, then: Tree, now: Tree) -> list[str]:
        images = as_ids(self.images)
        images = images[then.present(images) & now.present(images)]
        return [f"i{image}" for image in images[then.albums_of(images) != now.albums_of(images)].tolist()]


class Collect(OnCluster, do="collect"):
    """With no condition, and without learning, the album stops collecting."""

    where: dict[str, Any] = {}
    learns: bool = False

    def act(self, draft: Draft) -> None:
        tree, rule = draft.tree, None
        if self.cluster not in tree.names:
            raise PibeError(
                f"c{self.cluster} is not an album.", "Name an album, or make one with create.", "not_allowed"
            )
        if self.where or self.learns:
            earlier = filing.rule_of(tree, self.cluster)
            after = earlier.after if earlier else int(tree.members().max(initial=0))
            rule = filing.Rule(self.where, self.learns, after).stored()
        draft.annotate(filing.COLLECTS, {f"c{self.cluster}": rule})

    def sentence(self, before: Tree, after: Tree) -> str:
        album = label(before, self.cluster)
        return f"Set {album} to collect new photos" if self.where or self.learns else f"Stopped {album} collecting"
