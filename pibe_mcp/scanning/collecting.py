"""After a scan, each album with a rule takes its new photos, as an event of its own. A photo is judged only once."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from pibe_mcp.arrays import Floats32, Ids, as_ids
from pibe_mcp.catalog.analyses import COLOR
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.conditions import meeting
from pibe_mcp.collection.examples import in_parts, numbered, sample_of, sample_of_each, unit_points
from pibe_mcp.collection.where import Where
from pibe_mcp.log import writing
from pibe_mcp.log.events import Author, Proposal
from pibe_mcp.log.filing import Confirm, File, Hold
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import OnImages, Placing
from pibe_mcp.text import joined, quoted
from pibe_mcp.tree import filing
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.filing import Rule
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# How many images of each kind are learnt from, whatever the size of the library.
MEMBERS, NEIGHBOURS, OTHERS = 2_500, 2_000, 5_000

logger = logging.getLogger(__name__)


class Overtaken(Exception):
    """Meanwhile someone has changed the rule, or placed its photos."""


@dataclass
class Catch:
    """What one rule takes, each with how sure it is in per cent, and what it asks about."""

    filed: dict[int, int] = field(default_factory=dict)
    unsure: list[int] = field(default_factory=list)


async def collect(collection: Collection) -> None:
    catalog, head = collection.catalog, await collection.timeline.catch_up()
    state, tree, rules = catalog.scan_state.load(), head.tree, filing.rules(head.tree)
    newest, model = catalog.images.newest(), collection.spaces.recipe(tree.space_id).model
    new = np.concatenate([as_ids(state.not_collected), np.arange(state.collected_up_to + 1, newest + 1)])
    if not len(new) or (any(rule.learns for rule in rules.values()) and _awaits_model(collection, tree)):
        return
    lacking = catalog.analyses.lacking(model)
    is_ready = tree.present(new) & ~np.isin(new, lacking)
    if rules:
        images = await _undecided(collection, tree, new[is_ready], state.collected_seq, head.seq)
        for album, catch in (await asyncio.to_thread(_catches, collection, tree, rules, images, new, lacking)).items():
            author = Author(name=f"the rule of {quoted(tree.names[album])}", via="rule", session="")
            with suppress(Overtaken):
                plan = partial(_plan, album, rules[album], catch)
                header = await writing.record(collection.timeline, "change", author, plan)
                logger.info("e%d: %s", header.seq, header.summary)
    waiting = np.intersect1d(new[~is_ready], catalog.images.all()) if rules and not is_ready.all() else new[:0]
    catalog.scan_state.update(
        collected_up_to=newest, not_collected=waiting.tolist(), collected_seq=collection.timeline.head.seq
    )


def _awaits_model(collection: Collection, tree: Tree) -> bool:
    """A rule that learns judges only by true vectors."""
    recipe = collection.spaces.recipe(tree.space_id)
    if recipe.model == COLOR:
        return collection.settings.descriptor != "color"
    return recipe.provisional or collection.meaning.is_quick(recipe.model)


async def _undecided(collection: Collection, tree: Tree, images: Ids, after: int, last: int) -> Ids:
    """Without those that the user has placed since they came, or that a rule dealt with before a scan was killed."""
    kinds: list[type[OnImages]] = [Placing, Confirm, Hold]
    steps = await collection.store.steps(["change"], kinds, after, last)
    images = np.setdiff1d(images, as_ids(image for _, step in steps for image in step.images))
    return images[np.flatnonzero(tree.albums_of(images) == ROOT)]


def _catches(
    collection: Collection, tree: Tree, rules: dict[int, Rule], images: Ids, new: Ids, lacking: Ids
) -> dict[int, Catch]:
    # Imported here, since SciPy is slow to load and most scans have no rule to apply.
    from pibe_mcp.learning import newcomers

    images = images[images > min(rule.after for rule in rules.values())]
    if not len(images):
        return {}
    learning = [album for album, rule in rules.items() if rule.learns]
    scores, worth_asking = _scores(tree, learning, images, np.union1d(new, lacking))
    # For each image, the albums that claim it. A condition that decides alone gives the full score.
    claims: dict[int, dict[int, float]] = defaultdict(dict)
    for album, rule in rules.items():
        allowed = images[images > rule.after]
        if rule.where:
            allowed = meeting(collection.visible, tree, Where.model_validate(rule.where), allowed).images
        own, least = np.ones(len(allowed), np.float32), 0
        if rule.learns:
            column = learning.index(album)
            own, least = scores[images.searchsorted(allowed), column], worth_asking[column]
        for image, score in zip(allowed[own >= least].tolist(), own[own >= least].tolist(), strict=True):
            claims[image][album] = score
    catches: dict[int, Catch] = defaultdict(Catch)
    for image, claim in sorted(claims.items()):
        sure = [album for album, score in claim.items() if score >= newcomers.SURE]
        # An album yields to one inside it. Any other tie is the user's to break.
        sure = [album for album in sure if not any(album in tree.path(other)[:-1] for other in sure)]
        if len(sure) == 1:
            catches[sure[0]].filed[image] = newcomers.percent(claim[sure[0]])
        else:
            catches[max(sure or claim, key=claim.__getitem__)].unsure.append(image)
    return dict(sorted(catches.items()))


def _scores(tree: Tree, albums: list[int], images: Ids, unknown: Ids) -> tuple[Floats32, Floats32]:
    """The images' scores for the albums, and each album's least that is worth asking about."""
    from pibe_mcp.learning import newcomers

    if not albums:
        return np.zeros((len(images), 0), np.float32), np.zeros(0, np.float32)
    members = sample_of_each([tree.sample(album, MEMBERS) for album in albums], MEMBERS)
    # The older photos in the leaves that new ones went to are their closest rivals, which a sample could miss.
    leaves = sample_of(np.unique(tree.leaves_of(images)), NEIGHBOURS // 8).tolist()
    neighbours = sample_of(np.concatenate([tree.members(leaf) for leaf in leaves]), NEIGHBOURS)
    examples = np.unique(np.concatenate([*members, neighbours, tree.sample(ROOT, OTHERS)]))
    homes = tree.albums_of(examples)
    # A photo that waits for review is no evidence either way, and nor is a new one that is still loose.
    is_open = (homes == ROOT) & (np.isin(examples, unknown) | np.isin(examples, as_ids(filing.waiting(tree))))
    examples, homes = examples[~is_open], homes[~is_open]
    if not len(examples):
        return np.zeros((len(images), len(albums)), np.float32), np.ones(len(albums), np.float32)
    learnt = newcomers.Newcomers(unit_points(tree, examples), numbered(albums, homes), len(albums))
    return np.concatenate([learnt.scores(unit_points(tree, some)) for some in in_parts(images)]), learnt.worth_asking


async def _plan(album: int, rule: Rule, catch: Catch, run: Run) -> Proposal:
    tree = run.draft.tree

    def still_loose(images: list[int]) -> list[int]:
        return [image for image in images if tree.holds(image) and tree.album_of(tree.leaf_of(image)) == ROOT]

    filed, unsure = still_loose(list(catch.filed)), still_loose(catch.unsure)
    if filing.rule_of(tree, album) != rule or not (filed or unsure):
        raise Overtaken
    if filed:
        sureness = [catch.filed[image] for image in filed] if rule.learns else []
        await run.perform(File(to=album, images=filed, sureness=sureness))
    if unsure:
        await run.perform(Hold(to=album, images=unsure))
    counts = joined(filed and f"{len(filed):,} filed", unsure and f"{len(unsure):,} unsure", by=", ")
    test = joined(rule.learns and "look like its own", rule.where and "meet its condition", by=" and ")
    summary, reason = f"{label(tree, album)} collected new photos: {counts}", f"It takes new photos that {test}."
    return await asyncio.to_thread(run.proposal, summary, reason)
