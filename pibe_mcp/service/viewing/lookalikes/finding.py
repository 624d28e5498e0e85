"""All the groups of a collection. Fingerprints name the candidates, and the files' pixels decide."""

import asyncio
import math
import threading
import time
from collections.abc import Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.comparisons import Comparisons
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import CACHE
from pibe_mcp.cores import usable_cores
from pibe_mcp.pictures import fingerprint, near_duplicates
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing.lookalikes import exact
from pibe_mcp.service.viewing.lookalikes.beside import Beside
from pibe_mcp.service.viewing.lookalikes.exact import Copy
from pibe_mcp.service.viewing.lookalikes.families import (
    Sorted,
    photos_of,
    sort_out,
    why_kept,
)
from pibe_mcp.service.viewing.lookalikes.groups import Group, Member
from pibe_mcp.service.viewing.lookalikes.kin import reframed, versions_and_bursts
from pibe_mcp.tree.tree import Tree

# A remote caller is answered with what has been compared by then. The user's own programs wait for all.
PATIENCE_SECONDS = 10
STAGE = "comparing"
# A worker holds up to three pictures at full size.
_MOST_AT_ONCE = 8


def open_comparisons(collection: Collection) -> closing[Comparisons]:
    path = collection.folder / CACHE / "comparisons.sqlite"
    return closing(Comparisons(path, collection.pictures, writable=collection.writable))


@dataclass
class Found:
    groups: list[Group]
    # Images that look like others, and have not been compared yet, or can't be read.
    unchecked: int
    unread: int


@dataclass
class _Survey:
    """What holds for some images in one state of the catalog, however they are arranged. Its lists are of images."""

    state: object
    images: Ids
    exact: list[Group]
    # The files of the images that are in groups of copies.
    files: dict[int, list[Copy]]
    candidates: near_duplicates.Candidates
    # By the place of a family, or after those of a moment.
    outcomes: dict[int, Sorted] = field(default_factory=dict)


_surveys = WeakKeyDictionary[Visible, _Survey]()


async def find(call: Call, tree: Tree, among: Set[int] | None = None, *, patient: bool = False) -> Found:
    """The groups, open or not, with at least one of these images. Exact copies come first, and bursts last."""
    deadline = math.inf if patient or call.caller.is_local else time.monotonic() + PATIENCE_SECONDS
    stopped = threading.Event()
    try:
        return await asyncio.to_thread(_find, call, tree, among, deadline, stopped)
    finally:
        stopped.set()


def _find(call: Call, tree: Tree, among: Set[int] | None, deadline: float, stopped: threading.Event) -> Found:
    def concerns(images: list[int]) -> bool:
        return among is None or not among.isdisjoint(images)

    collection, survey = call.collection, _survey(call.collection, tree)
    families, bursts, moments = survey.candidates
    bursts = list(filter(concerns, bursts))
    # Which frames of a burst are only copies of others depends on their families.
    related = {image for images in (*bursts, *filter(concerns, moments)) for image in images}
    jobs = {
        place: images for place, images in enumerate([*families, *moments]) if concerns(images) or related & {*images}
    }
    with open_comparisons(collection) as comparisons:
        _compare(call, comparisons, survey, jobs, deadline, stopped)
        outcomes = [survey.outcomes[place] for place in jobs if place in survey.outcomes]
        unchecked = {image for place, images in jobs.items() if place not in survey.outcomes for image in images}
        as_ruled = partial(_as_ruled, collection, comparisons, tree)
        copies = [as_ruled(group) for outcome in outcomes for group in outcome.copies]
        others = versions_and_bursts(collection.visible, outcomes, [b for b in bursts if unchecked.isdisjoint(b)])
        groups = _by_their_best_files([*map(as_ruled, survey.exact), *copies, *map(as_ruled, others)])
    unseen = {image for group in copies for image in group.images if image not in survey.files}
    survey.files.update(_files_of(collection, sorted(unseen)))
    groups = [exact.with_reasons(group, survey.files) for group in groups if concerns(group.images)]
    unread = {image for outcome in outcomes for image in outcome.unread}
    return Found(groups, len(unchecked), len(unread))


def _files_of(collection: Collection, images: list[int]) -> dict[int, list[Copy]]:
    return exact.copies_of(collection.visible, images, Beside(collection.visible, images))


def _by_their_best_files(groups: list[Group]) -> list[Group]:
    """An image that has exact copies goes by the file that those give way to, so that no file is best and extra."""
    paths = {group.members[0].image: group.members[0].path for group in groups if group.topic == "exact"}
    return [
        group
        if group.kind == "exact"
        else replace(group, members=[each._replace(path=paths.get(each.image, each.path)) for each in group.members])
        for group in groups
    ]


def _survey(collection: Collection, tree: Tree) -> _Survey:
    visible, members = collection.visible, np.sort(tree.members())
    state, known = visible.state(), _surveys.get(visible)
    if known and known.state == state and np.array_equal(known.images, members):
        return known
    images, roots = members.tolist(), collection.settings.roots
    copied = sorted({image for image, _, _ in visible.copies(images)})
    beside = Beside(visible, copied)
    copies = exact.copies_of(visible, copied, beside)
    groups = [group for image, files in copies.items() for group in exact.groups_of(image, files, roots, beside)]
    several = [group for group in groups if len(group.members) > 1]
    _surveys[visible] = survey = _Survey(state, members, several, copies, _candidates(collection, images))
    return survey


def _candidates(collection: Collection, images: list[int]) -> near_duplicates.Candidates:
    if not (rows := collection.visible.prints(images)):
        return near_duplicates.Candidates([], [], [])
    ids, prints, aspects, seconds, cameras = zip(*rows, strict=True)
    table = np.frombuffer(b"".join(prints), np.uint8).reshape(-1, fingerprint.SIZE)
    numbered = np.unique(["", *cameras], return_inverse=True)[1][1:]
    found = near_duplicates.candidates(table, np.array(aspects), np.array(seconds, float), numbered)
    return near_duplicates.Candidates(*([[ids[row] for row in rows] for rows in lists] for lists in found))


def _compare(
    call: Call,
    comparisons: Comparisons,
    survey: _Survey,
    jobs: dict[int, list[int]],
    deadline: float,
    stopped: threading.Event,
) -> None:
    """Fills in the survey's outcomes, in order, so that the groups that were shown keep their places."""
    due = [place for place in jobs if place not in survey.outcomes]
    photos = photos_of(call.collection.visible, {image for place in due for image in jobs[place]})

    def check() -> None:
        if stopped.is_set():
            raise asyncio.CancelledError

    def work(place: int) -> None:
        if place == due[0] or time.monotonic() < deadline:
            members = [photos[image] for image in jobs[place] if image in photos]
            is_family = place < len(survey.candidates.families)
            survey.outcomes[place] = (sort_out if is_family else reframed)(comparisons, members, check)

    with ThreadPoolExecutor(min(usable_cores(), _MOST_AT_ONCE)) as threads:
        try:
            for done, _ in enumerate(threads.map(work, due), 1):
                call.progress(STAGE, done, len(due))
        except BaseException:
            stopped.set()
            raise


def _as_ruled(collection: Collection, comparisons: Comparisons, tree: Tree, group: Group) -> Group:
    """The one that the user picked leads a group, also after a new copy has come."""
    for ruling in group.rulings(tree):
        if ruling and ruling.named and (keeper := group.keeper_by(ruling)):
            return _led_by(collection, comparisons, group, keeper)
    return group


def keeping(collection: Collection, comparisons: Comparisons, group: Group, keeper: Member) -> Group:
    """The group with the keeper that the user picked."""
    return exact.with_reasons(_led_by(collection, comparisons, group, keeper), _files_of(collection, group.images))


def _led_by(collection: Collection, comparisons: Comparisons, group: Group, keeper: Member) -> Group:
    group = group.led_by(keeper)
    if group.kind != "resized":
        return group
    photos = photos_of(collection.visible, group.images)
    kept = partial(why_kept, comparisons, photos[keeper.image], named=True)
    return replace(
        group, members=[keeper, *(each._replace(kept=kept(photos[each.image])) for each in group.members[1:])]
    )
