"""Planning a sort: its albums, the verdict on each image, and the steps that follow."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pibe_mcp.arrays import Ids, Mask, as_ids
from pibe_mcp.collection.examples import by_album
from pibe_mcp.collection.folder import command
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Doubts
from pibe_mcp.log.filing import File, Hold
from pibe_mcp.log.lessons import Lessons, lessons
from pibe_mcp.service.changing.resolving import Resolver
from pibe_mcp.service.sorting.suggestions import DEPTH, with_vectors
from pibe_mcp.service.sorting.words import Words
from pibe_mcp.text import counted, listed, quoted
from pibe_mcp.tree import filing
from pibe_mcp.tree.albums import album_names
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

if TYPE_CHECKING:
    from pibe_mcp.learning.sorting import Verdicts

# An image is filed if it is this likely to belong. One that is less likely than NOWHERE by every account fits nowhere.
SURE, NOWHERE = 0.8, 0.2
# A filed image below this is still worth a look.
CERTAIN = 0.97
# Two albums are said to be hard to tell apart if this share of the smaller one's images could be in either.
CONFUSED = 0.3


@dataclass
class Sort:
    resolver: Resolver
    albums: list[int]
    files_all: bool

    @property
    def tree(self) -> Tree:
        return self.resolver.tree

    async def plan(self, selected: Ids, pointed_at: set[int]) -> None:
        """An image that the user has placed is sorted again only if it is `pointed_at`."""
        # Imported here, since SciPy is slow to load and most previews hold no sort.
        from pibe_mcp.service.sorting.judging import judged

        planner, collection = self.resolver.planner, self.resolver.call.collection
        taught = await lessons(collection.timeline, planner.run.base, self.tree, planner.run.steps)
        taught.settled -= pointed_at
        placed = as_ids(taught.settled | (taught.picked - pointed_at))
        known = await asyncio.to_thread(with_vectors, collection, self.tree)
        images = self._without(selected, np.isin(selected, placed), "that you placed or confirmed")
        images = self._without(images, ~np.isin(images, known), "with no vector yet")
        words = await asyncio.to_thread(self._words, known)
        if not len(images):
            return
        verdicts = await asyncio.to_thread(judged, self.tree, self.albums, words, images, known, taught)
        await self._decide(images, verdicts, taught)

    def _without(self, images: Ids, left: Mask, why: str) -> Ids:
        if left.any():
            self.resolver.planner.notes.append(f"Not sorted: {counted(int(left.sum()), 'image')} {why}.")
        return images[~left]

    def _words(self, known: Ids) -> Words:
        """Every album must have something of its own to be known by."""
        collection, tree = self.resolver.call.collection, self.tree
        words, filled = Words.of(collection, tree, self.albums), by_album(tree, known)
        empty = [place for place, album in enumerate(self.albums) if album not in filled]
        if mute := [_path(tree, self.albums[place]) for place in empty if not words.worded[place]]:
            raise self._unknowable(words, mute)
        if alike := words.alike(empty):
            one, other = (_path(tree, self.albums[place]) for place in alike)
            raise PibeError(
                f"{one} and {other} can't be told apart: they have no images yet, and their words read the same.",
                "Give each an `about` that says how its pictures look, or drop one.",
                "ambiguous",
            )
        if not words.model:
            self.resolver.planner.notes.append("Sorted by colour alone: this tree is not semantic.")
        return words

    def _unknowable(self, words: Words, albums: list[str]) -> PibeError:
        collection, message = self.resolver.call.collection, f"Nothing is known of {listed(albums, 5)}:"
        if words.analyser:
            hint = "Give an `about`, such as “dogs on a beach”, or put a few images in first."
            return PibeError(f"{message} no images, and no words that the model can read.", hint, "bad_argument")
        step = "`status` says when the model is ready."
        if collection.settings.descriptor != "semantic":
            step = f"For words, the user can run `{command(collection.folder, 'rebuild', '--descriptor', 'semantic')}`."
        return PibeError(
            f"{message} sorting by name needs the semantic model.",
            f"Put a few images in each album first, and sort learns from those. {step}",
            "no_model",
        )

    async def _decide(self, images: Ids, verdicts: "Verdicts", taught: Lessons) -> None:
        planner, albums, homes = self.resolver.planner, as_ids(self.albums), self.tree.albums_of(images)
        best, second = albums[verdicts.album], albums[verdicts.second]
        # An image never goes back into an album that the user took it out of.
        barred = _taken_out(images, best, taught)
        best, sureness = np.where(barred, second, best), np.where(barred, 0, verdicts.sureness)
        allowed = ~_taken_out(images, best, taught)
        plausible = allowed & ~barred & (verdicts.hope >= NOWHERE)
        accepted = allowed & ((sureness >= SURE) | self.files_all)
        filed, left_out = accepted & (best != homes), ~accepted & (best != homes)
        unsure = left_out & plausible
        percent = np.floor(100 * sureness).astype(np.int64)
        waiting, planner.doubts = filing.waiting(self.tree), None
        # The steps would take these out album by album, and rewrite each leaf many times. The result is the same.
        await asyncio.to_thread(planner.run.draft.take, images[filed & (homes == ROOT)].tolist())
        for album in self.albums:
            if (some := filed & (best == album)).any():
                await planner.perform(File(to=album, images=images[some].tolist(), sureness=percent[some].tolist()))
        # An image that fits nowhere now may have waited for one of these albums. If for another, it goes on waiting.
        waiting = {image: album for image, album in waiting.items() if album in self.albums}
        for album in [*self.albums, ROOT]:
            some = images[left_out & (homes == ROOT) & (np.where(unsure, best, ROOT) == album)].tolist()
            if changed := [image for image in some if waiting.get(image, ROOT) != album]:
                await planner.perform(Hold(to=album, images=changed))
        # A correction teaches most where the choice between albums is open, so that counts before the fit.
        certainty = verdicts.choice * (3 + verdicts.fit) / 4
        order = np.lexsort((certainty, ~unsure & (certainty >= CERTAIN)))
        order = order[(unsure | (allowed & ~left_out))[order]]
        planner.doubts = Doubts(
            albums=self.albums,
            action=len(planner.action_sizes) + 1,
            unsure=dict(zip(images[unsure].tolist(), best[unsure].tolist(), strict=True)),
            doubtful=int((unsure | (certainty < CERTAIN))[order[:DEPTH]].sum()),
            nowhere=images[left_out & ~unsure].tolist(),
            images=images[order[:DEPTH]].tolist(),
            suggested=best[order[:DEPTH]].tolist(),
        )
        if not filed.any():
            planner.notes.append(
                f"The sort files nothing: {unsure.sum():,} unsure, {len(planner.doubts.nowhere):,} that fit nowhere. "
                "Once committed, the unsure wait in `search order=unsure`. all=true files everything."
            )
        if forced := int((filed & ~plausible & (sureness < SURE)).sum()):
            planner.notes.append(f"`all` files {counted(forced, 'image')} that fit nowhere, each in its nearest album.")
        self._note_confusion(best[plausible], second[plausible], (verdicts.sureness < SURE * verdicts.fit)[plausible])

    def _note_confusion(self, best: Ids, second: Ids, split: Mask) -> None:
        sizes = Counter(best.tolist())
        pairs = Counter(
            zip(np.minimum(best, second)[split].tolist(), np.maximum(best, second)[split].tolist(), strict=True)
        )
        confused = [
            f"{_path(self.tree, one)} and {_path(self.tree, other)} ({count:,} could be either)"
            for (one, other), count in pairs.most_common()
            if count >= max(4, CONFUSED * min(sizes[one], sizes[other]))
        ]
        if confused:
            self.resolver.planner.notes.append(
                f"Hard to tell apart: {listed(confused, 4)}. Move a few into each, describe them, or merge them."
            )


def _taken_out(images: Ids, albums: Ids, taught: Lessons) -> Mask:
    barred = np.zeros(len(images), bool)
    for album, taken in taught.taken_out.items():
        barred |= (albums == album) & np.isin(images, as_ids(taken))
    return barred


def _path(tree: Tree, album: int) -> str:
    return quoted("/".join(album_names(tree, album)))
