"""Steps: what an event did, resolved to ids. Each kind is one class. `events` says how they are stored."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.text import counted, listed, quoted
from pibe_mcp.tree import actions, filing, texts
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.albums import album_names, caseless, tag_spellings
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.patch import ROOT, Patch
from pibe_mcp.tree.recluster import Contents, rebuild
from pibe_mcp.tree.tree import Tree

ANCHOR_IMAGES = 32
# A longer list of refs than a sheet shows was not picked one by one.
ONE_BY_ONE = 48
# Each kind of step, by the word that it is stored under.
STEPS: dict[str, type["Step"]] = {}
Convert = Callable[[list[int]], list[int]]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


class Anchor(Frozen):
    """A cluster by its content, so that another collection can find it. `names` are the albums from the root down."""

    names: list[str]
    named: bool
    count: int
    images: list[int]
    # If `images` are all of its own: the names of the albums directly inside it.
    albums: list[str]


class Step(Frozen):
    do: ClassVar[str]

    def __init_subclass__(cls, do: str = "") -> None:
        if do:
            cls.do, STEPS[do] = do, cls

    def clusters(self) -> dict[str, int]:
        """The clusters that it names, by field, other than the root."""
        return {field: getattr(self, field) for field in ("to", "cluster") if getattr(self, field, ROOT) != ROOT}

    def mentioned(self) -> Iterable[int]:
        """The images that it is about, though it neither moves nor tags them."""
        return ()

    def upset(self, then: Tree, now: Tree) -> list[str]:
        """The refs of what it takes for granted without changing it, and that differs between two trees."""
        return []

    def with_images(self, convert: Convert) -> Self:
        """A copy in which every list of images has been converted, for an export or for another collection."""
        return self


class TreeStep(Step):
    """A step that needs nothing but the tree."""

    def perform(self, draft: Draft) -> Self:
        step = self.recorded(draft)
        step.act(draft)
        return step

    def recorded(self, draft: Draft) -> Self:
        """The step as the log will hold it, given the draft before it acts."""
        return self

    def act(self, draft: Draft) -> None:
        raise NotImplementedError


class UserStep(TreeStep):
    anchors: dict[int, Anchor] = {}
    # Whether the user means the very images of an unnamed `cluster`. Its anchor then lists them all, not a sample.
    means_its_images: ClassVar[bool] = False

    def sentence(self, before: Tree, after: Tree) -> str:
        raise NotImplementedError

    def recorded(self, draft: Draft) -> Self:
        tree, anchors = draft.tree, {}
        for field, cluster in self.clusters().items():
            named, albums = cluster in tree.names, []
            if field == "cluster" and self.means_its_images and not named:
                contents = Contents.outside_albums(tree, cluster)
                images, albums = sorted(contents.loose), sorted(tree.names[album] for album in contents.kept)
            else:
                images = tree.sample(cluster, ANCHOR_IMAGES).tolist()
            names, count = album_names(tree, cluster), tree[cluster].count
            anchors[cluster] = Anchor(names=names, named=named, count=count, images=images, albums=albums)
        return self.replace(anchors=anchors)

    def with_images(self, convert: Convert) -> Self:
        return self.replace(anchors={c: old.replace(images=convert(old.images)) for c, old in self.anchors.items()})


class OnImages(UserStep):
    images: list[int]
    keeps_order: ClassVar[bool] = False

    def with_images(self, convert: Convert) -> Self:
        images = convert(self.images)
        return super().with_images(convert).replace(images=images if self.keeps_order else sorted(images))


class Placing(OnImages):
    """A step that puts images somewhere. What it records of the user's choice teaches later sorts."""

    to: int
    # Whether a cluster, a filter or a ranking chose the images, so that the user may not have seen each.
    bulk: bool = False
    # By album, the images that it takes out. Emptying half of an album or more corrects nothing, and is not listed.
    left: dict[int, list[int]] = {}

    def is_by_hand(self) -> bool:
        return not self.bulk and len(self.images) <= ONE_BY_ONE

    def leaving(self, tree: Tree, destination: int) -> dict[int, list[int]]:
        images = as_ids(self.images)
        albums = tree.albums_of(images)
        sources = {a: images[albums == a].tolist() for a in sorted(set(albums.tolist()) - {ROOT, destination})}
        return {album: some for album, some in sources.items() if 2 * len(some) < tree[album].count}

    def with_images(self, convert: Convert) -> Self:
        return super().with_images(convert).replace(left={})

    def only(self, images: Collection[int]) -> Self:
        return self.replace(images=list(images))


class MoveImage(Placing, do="move_image"):
    def recorded(self, draft: Draft) -> Self:
        return super().recorded(draft).replace(left=self.leaving(draft.tree, draft.tree.album_of(self.to)))

    def act(self, draft: Draft) -> None:
        actions.move_image(draft, self.images, self.to)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Moved {counted(len(self.images), 'image')} to {label(before, self.to)}"

    def upset(self, then: Tree, now: Tree) -> list[str]:
        """The images that someone has confirmed where they are."""
        earlier, confirmed = (tree.annotations.of_kind(filing.CONFIRMED) for tree in (then, now))
        refs = (f"i{image}" for image in self.images)
        return [ref for ref in refs if ref in confirmed and confirmed[ref] != earlier.get(ref)]


class Create(Placing, do="create"):
    name: str
    # The new album, which gets the draft's next id.
    cluster: int = ROOT

    def recorded(self, draft: Draft) -> Self:
        step = UserStep.recorded(self.replace(cluster=ROOT), draft)
        return step.replace(cluster=draft.next_id, left=self.leaving(draft.tree, ROOT))

    def act(self, draft: Draft) -> None:
        actions.create(draft, self.name, self.images, self.to)

    def sentence(self, before: Tree, after: Tree) -> str:
        album = label(after, self.cluster)
        what = f"{album} with {counted(len(self.images), 'image')}" if self.images else f"the heading {album}"
        return f"Created {what}" if self.to == ROOT else f"Created {what} under {label(before, self.to)}"


class SetCover(OnImages, do="set_cover"):
    cluster: int

    def act(self, draft: Draft) -> None:
        actions.set_cover(draft, self.cluster, self.images[0])

    def mentioned(self) -> Iterable[int]:
        return self.images

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Set the cover of {label(before, self.cluster)}"


class Tagging(OnImages):
    name: str

    def changed(self, before: Tree, after: Tree) -> int:
        """How many images gained or lost the tag."""
        return abs(len(after.tagged(self.name)) - len(before.tagged(self.name)))

    def newcomers(self, draft: Draft) -> Ids:
        """Those of its images that lacked the tag when the change began, or that its order has since dropped.

        Only they take a turn in the tag's order. The others keep their places, since untagging and tagging is how a
        tag is respelt. So does an image that was not in the tree, which a scan is bringing back from an exclusion.
        """
        base = draft.base
        images, had = as_ids(self.images), base.tagged(tag_spellings(base).get(caseless(self.name), self.name))
        order = texts.stored_order(draft.tree, self.name)
        if order and order != texts.stored_order(base, self.name):
            had = np.intersect1d(had, order.images)
        return np.setdiff1d(images[base.present(images)], had)


class AddTag(Tagging, do="tag"):
    def act(self, draft: Draft) -> None:
        if turn := texts.next_turn(draft.tree, self.name):
            late = np.setdiff1d(self.newcomers(draft), draft.tree.tagged(self.name))
            draft.annotate(texts.turn_kind(self.name), {f"i{image}": str(turn) for image in late.tolist()})
        actions.tag(draft, self.images, self.name, present=True)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Tagged {counted(self.changed(before, after), 'image')} {quoted(self.name)}"


class RemoveTag(Tagging, do="untag"):
    def act(self, draft: Draft) -> None:
        """An image that the same change tagged gives its turn back."""
        if turns := draft.tree.annotations.of_kind(kind := texts.turn_kind(self.name)):
            refs = (f"i{image}" for image in self.newcomers(draft).tolist())
            draft.annotate(kind, {ref: draft.base.annotations.get(kind, ref) for ref in refs if ref in turns})
        actions.tag(draft, self.images, self.name, present=False)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Removed the tag {quoted(self.name)} from {counted(self.changed(before, after), 'image')}"


class OnCluster(UserStep):
    cluster: int

    def source(self, tree: Tree) -> str:
        return f"{label(tree, self.cluster)}, {counted(tree[self.cluster].count, 'image')}"


class Nest(OnCluster, do="nest"):
    to: int
    means_its_images = True

    def act(self, draft: Draft) -> None:
        actions.nest(draft, self.cluster, self.to)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Nested {self.source(before)}, under {label(before, self.to)}"


class Rename(OnCluster, do="rename"):
    name: str
    means_its_images = True

    def act(self, draft: Draft) -> None:
        actions.rename(draft, self.cluster, self.name)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Renamed {label(before, self.cluster)} to {quoted(self.name)}"


class Split(OnCluster, do="split"):
    """Into `groups`, each with a name and images, or else by look into so many `parts`."""

    parts: int = 0
    groups: list[tuple[str | None, list[int]]] = []

    def act(self, draft: Draft) -> None:
        actions.split(draft, self.cluster, self.groups or actions.parts_by_look(draft, self.cluster, self.parts))

    def with_images(self, convert: Convert) -> Self:
        return super().with_images(convert).replace(groups=[(name, convert(images)) for name, images in self.groups])

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Split {label(before, self.cluster)} into {counted(len(self.groups) or self.parts, 'part')}"


class Removal(OnCluster):
    # If the cluster is an album: {album: heir}, where the heir is the album that takes its excluded images.
    heirs: list[dict[int, int]] = []

    def destination(self, tree: Tree) -> int:
        return tree[self.cluster].shape.parent

    def recorded(self, draft: Draft) -> Self:
        tree = draft.tree
        heirs = [{self.cluster: tree.album_of(self.destination(tree))}] if self.cluster in tree.names else []
        return super().recorded(draft).replace(heirs=heirs)


class Dissolve(Removal, do="dissolve"):
    def act(self, draft: Draft) -> None:
        actions.dissolve(draft, self.cluster)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Dissolved {self.source(before)}"


class MoveCluster(Removal, do="move_cluster"):
    to: int
    means_its_images = True

    def destination(self, tree: Tree) -> int:
        return self.to

    def act(self, draft: Draft) -> None:
        actions.move_cluster(draft, self.cluster, self.to)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Merged {self.source(before)}, into {label(before, self.to)}"


class BackStep(Step):
    """A step that goes back. It needs the log, so `going_back` performs it."""

    events: list[int]
    # False in those that the first release stored, which run again by its rules.
    exact: bool = True


class Revert(BackStep, do="revert"):
    # For each of its events, the latest first: the albums that it removed, each with its heir.
    heirs: list[dict[int, int]] = []
    # Whether what someone has changed since one of its events is safe from the earlier ones too. See `Overruled`.
    together: bool = False

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Reverted {listed([f'e{event}' for event in self.events])}"


class Return(BackStep, do="return"):
    """To the tree after its one event, in the vector space `space`."""

    space: int = 0

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Returned to e{self.events[0]}"


class PartStep(BackStep):
    """Goes back in only what concerns the album `cluster`, or else `images`. `parts` says what that is."""

    cluster: int = ROOT
    images: list[int] = []
    # The album's anchor, from the last tree that had it, and its name there.
    anchors: dict[int, Anchor] = {}
    name: str = ""
    heirs: list[dict[int, int]] = []

    def with_images(self, convert: Convert) -> Self:
        return self.replace(images=sorted(convert(self.images)))

    def as_revert(self, events: list[int]) -> "RevertPart":
        return RevertPart(**self._scope(), events=events, together=len(events) > 1)

    def as_return(self, event: int) -> "ReturnPart":
        return ReturnPart(**self._scope(), events=[event])

    def _scope(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in ("cluster", "images", "anchors", "name")}

    def subject(self) -> str:
        return counted(len(self.images), "image") if self.cluster == ROOT else f"{quoted(self.name)} (c{self.cluster})"


class RevertPart(PartStep, do="revert_part"):
    """`heirs` and `together` are as in `Revert`."""

    together: bool = False

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Reverted what {listed([f'e{event}' for event in self.events])} did to {self.subject()}"


class ReturnPart(PartStep, do="return_part"):
    """To how they were after its one event."""

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"Returned {self.subject()} to e{self.events[0]}"


class ScanStep(TreeStep):
    images: list[int]
    # The content hash of each image, if the step brings the image or a new version of it into the log.
    hashes: list[str] = []


class Add(ScanStep, do="add"):
    to: int = ROOT

    def act(self, draft: Draft) -> None:
        place(draft, dict.fromkeys(self.images, 0), self.to)


class Forget(ScanStep, do="forget"):
    def act(self, draft: Draft) -> None:
        actions.forget(draft, self.images)


class FileEdited(ScanStep, do="edit"):
    def act(self, draft: Draft) -> None:
        """An edited picture stays where it is."""

    def mentioned(self) -> Iterable[int]:
        return self.images


class Rebuild(ScanStep, do="rebuild"):
    """The whole tree anew in the vector space `space`, with new `images`. `asked` means that a user wanted it."""

    space: int
    asked: bool

    def act(self, draft: Draft) -> None:
        draft.read.add(ROOT)
        draft.apply(Patch(space=self.space))
        actions.pile(draft, self.images)
        rebuild(draft, ROOT)
