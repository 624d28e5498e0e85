"""Running a step on a draft. Previews, scans, undo and both replays all come through here."""

import asyncio

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.log import first_release
from pibe_mcp.log.events import GOING_BACK, USER_STEPS, Anchor, Intent, Proposal, Step
from pibe_mcp.log.going_back import GoingBack
from pibe_mcp.log.past import Past, ever_excluded
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.text import listed
from pibe_mcp.tree import actions
from pibe_mcp.tree.albums import album_path, refiled
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.patch import ROOT, Patch
from pibe_mcp.tree.recluster import Contents, rebuild
from pibe_mcp.tree.tree import Tree

ANCHOR_IMAGES = 32


class Run:
    """Steps applied to the tree as it stood after event `base`."""

    def __init__(self, timeline: Timeline, base: int, tree: Tree, first_id: int, seed: int = 0) -> None:
        self.timeline, self.base = timeline, base
        self.draft = Draft(tree, first_id, seed)
        self.steps: list[Step] = []
        self.moved: set[int] = set()
        # Images that a revert had to leave where a later change put them.
        self.left: set[int] = set()

    async def perform(self, step: Step) -> Step:
        """Returns the step as it is recorded: for `create`, with the new cluster's id."""
        if step.do not in GOING_BACK:
            step = await asyncio.to_thread(self._act, step)
        elif step.exact:
            going = GoingBack(self.timeline, self.base, self.draft, self.steps)
            step = await going.perform(step)
            self.moved |= going.moved
            self.left = (self.left - going.moved) | going.left
        else:
            await first_release.go_back(self.timeline, self.base, self.draft, step)
        self.steps.append(step)
        return step

    def _act(self, step: Step) -> Step:
        draft = self.draft
        anchors = {step.to: anchor(draft.tree, step.to, whole=False)} if step.to != ROOT else {}
        if step.do != "create" and step.cluster != ROOT:
            anchors[step.cluster] = anchor(
                draft.tree, step.cluster, whole=step.do in ("move_cluster", "nest", "rename")
            )
        step = step.model_copy(update={"anchors": anchors, "heirs": _heirs(draft.tree, step)})
        match step.do:
            case "move_image":
                self.moved.update(step.images)
                actions.move_image(draft, step.images, step.to)
            case "move_cluster":
                self.moved.update(Contents.of(draft.tree, step.cluster).loose)
                actions.move_cluster(draft, step.cluster, step.to)
            case "create":
                self.moved.update(step.images)
                return step.model_copy(update={"cluster": actions.create(draft, step.name, step.images, step.to)})
            case "nest":
                actions.nest(draft, step.cluster, step.to)
            case "split":
                groups = step.groups or actions.parts_by_look(draft, step.cluster, step.parts)
                self.moved.update(image for _, images in groups for image in images)
                actions.split(draft, step.cluster, groups)
            case "rename":
                actions.rename(draft, step.cluster, step.name)
            case "dissolve":
                self.moved.update(draft.tree[step.cluster].shape.images)
                actions.dissolve(draft, step.cluster)
            case "set_cover":
                actions.set_cover(draft, step.cluster, step.images[0])
            case "tag" | "untag":
                actions.tag(draft, step.images, step.name, present=step.do == "tag")
            case "add":
                place(draft, dict.fromkeys(step.images, 0), step.to)
            case "forget":
                actions.forget(draft, step.images)
            case "rebuild":
                draft.read.add(ROOT)
                draft.apply(Patch(space=step.space))
                actions.pile(draft, step.images)
                rebuild(draft, ROOT)
        return step

    async def moves_excluded(self) -> bool:
        """Whether going back changes where an excluded image belongs, which the draft does not show."""
        steps = [step for step in self.steps if step.do in GOING_BACK]
        if not steps or not (excluded := await ever_excluded(self.timeline.store, self.base)):
            return False
        past = await Past.of(self.timeline, 1, self.base, excluded)
        await past.follow(self.base + 1, steps)
        return past.moved_excluded(self.base + 1)

    def remarks(self) -> list[str]:
        left = listed([f"i{image}" for image in sorted(self.left)], 40)
        return [*self.draft.notes, *([f"Left where a later change put them: {left}."] if left else [])]

    def _moved(self) -> Ids:
        """The images that changed album, and those that a step moved and that did end up in another leaf."""
        before, after = self.draft.base, self.draft.tree
        # A scan moves nothing on purpose, and its patch may be the whole tree.
        if any(step.do not in USER_STEPS for step in self.steps):
            return as_ids(())
        chosen = as_ids(self.moved)
        chosen = chosen[before.leaves_of(chosen) != after.leaves_of(chosen)]
        return np.union1d(chosen, refiled(before, after, self.draft.touched).images)

    def proposal(self, summary: str, reason: str = "") -> Proposal:
        draft = self.draft
        intent = Intent(
            steps=self.steps,
            base=self.base,
            first_id=draft.first_id,
            seed=draft.seed,
            moved=self._moved().tolist(),
        )
        return Proposal(intent=intent, outcome=draft.patch(), read=sorted(draft.read), summary=summary, reason=reason)


def _heirs(tree: Tree, step: Step) -> list[dict[int, int]]:
    if step.do not in ("dissolve", "move_cluster") or step.cluster not in tree.names:
        return []
    return [{step.cluster: tree.album_of(tree[step.cluster].shape.parent if step.do == "dissolve" else step.to)}]


def album_names(tree: Tree, cluster: int) -> list[str]:
    return [tree.names[album] for album in album_path(tree, cluster)]


def anchor(tree: Tree, cluster: int, *, whole: bool) -> Anchor:
    named = cluster in tree.names
    if whole and not named:
        images = sorted(Contents.outside_albums(tree, cluster).loose)
    else:
        images = tree.sample(cluster, ANCHOR_IMAGES).tolist()
    return Anchor(names=album_names(tree, cluster), named=named, count=tree[cluster].count, images=images)
