"""Groups of pictures that are each worth keeping: the versions of one photo, and the frames of a burst."""

import os
from collections.abc import Callable, Iterator

import numpy as np

from pibe_mcp.catalog.comparisons import Comparisons
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.pictures import near_duplicates
from pibe_mcp.service.viewing.lookalikes.families import Photo, Sorted, likely_original_first, photos_of
from pibe_mcp.service.viewing.lookalikes.groups import Group, first_merit
from pibe_mcp.tree.rulings import Topic


def reframed(comparisons: Comparisons, moment: list[Photo], on_each: Callable[[], None]) -> Sorted:
    """Among the photos of one second, those that are cropped from the largest."""
    found, ranked = Sorted(), sorted(moment, key=likely_original_first)
    for other in ranked[1:]:
        on_each()
        images, sources = (ranked[0].record.id, other.record.id), [ranked[0].source, other.source]
        if sources[0].pixels != sources[1].pixels and comparisons.is_reframed(images, sources):
            found.edits.append(images)
    return found


def versions_and_bursts(visible: Visible, outcomes: list[Sorted], bursts: list[list[int]]) -> list[Group]:
    """A picture that has copies is there once, as the best of them."""
    best = {image: group.images[0] for outcome in outcomes for group in outcome.copies for image in group.images}
    versions = _joined([(best.get(a, a), best.get(b, b)) for outcome in outcomes for a, b in outcome.edits])
    edited = {image for outcome in outcomes for image in outcome.edited}
    photo_of = {image: images[0] for images in versions for image in images}
    frames = [sorted({best.get(image, image) for image in images}) for images in bursts]
    frames = [images for images in frames if len({photo_of.get(image, image) for image in images}) > 1]
    return [*_versions(visible, versions, edited), *_bursts(visible, frames)]


def _joined(pairs: list[tuple[int, int]]) -> list[list[int]]:
    if not pairs:
        return []
    images, places = np.unique(pairs, return_inverse=True)
    return [images[rows].tolist() for rows in near_duplicates.components(len(images), places.reshape(-1, 2).T)]


def _versions(visible: Visible, lists: list[list[int]], edited: set[int]) -> Iterator[Group]:
    def merits(photo: Photo) -> dict[str, float]:
        return {
            "the others were made from it": photo.record.id not in edited,
            "names its camera": bool(photo.record.metadata.camera),
            "most pixels": photo.source.pixels,
            "it has the plainest name": -len(os.path.basename(photo.source.path)),
            "it is the oldest": -photo.source.mtime,
        }

    return _ranked(visible, "version", lists, merits)


def _bursts(visible: Visible, lists: list[list[int]]) -> Iterator[Group]:
    prints = visible.results("prints", [image for images in lists for image in images])

    def merits(photo: Photo) -> dict[str, float]:
        return {"highest rating": photo.record.metadata.rating or 0, "sharpest": prints[photo.record.id][1]}

    return _ranked(visible, "burst", lists, merits)


def _ranked(
    visible: Visible, topic: Topic, lists: list[list[int]], merits: Callable[[Photo], dict[str, float]]
) -> Iterator[Group]:
    photos = photos_of(visible, {image for images in lists for image in images})
    for images in lists:
        members = [photos[image] for image in images if image in photos]
        members.sort(key=lambda photo: tuple(merits(photo).values()), reverse=True)
        if len(members) > 1:
            reason = first_merit([merits(photo) for photo in members], "a tie; scanned first")
            yield Group(topic, [photo.member() for photo in members], reason)
