"""Sorting pictures that look the same at a glance into copies, edits and strangers, by their pixels."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from pibe_mcp.catalog.comparisons import Comparisons
from pibe_mcp.catalog.records import Record
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.pictures import dates
from pibe_mcp.pictures.comparing.outcome import Source, Verdict
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.service.viewing.lookalikes.groups import Group, Member, content_mark
from pibe_mcp.service.viewing.lookalikes.whereabouts import is_known
from pibe_mcp.text import listed

# Up to this many are simply compared with each other. More are sketched first, to find each one's nearest.
_FEW = 3
# In a family of more than this, forms outnumber copies, and the search for a picture's original is cut short.
_SOME = 24
# The sketches of this many take 150 MB. A larger family is sorted in parts, and copies in two parts are not found.
MOST_AT_ONCE = 1_000
# In degrees: about a metre, which covers the rounding of one place in different formats.
_SAME_PLACE = 1e-5


class Photo(NamedTuple):
    """An image with the file that shows it."""

    record: Record
    source: Source

    def member(self, kept: str = "") -> Member:
        return Member(self.record.id, self.source.path, content_mark(self.source.content), kept)


def photos_of(visible: Visible, images: Iterable[int]) -> dict[int, Photo]:
    """Those that have a file."""
    records, photos = visible.records_without_files(list(images)), {}
    for image, _, path, content, size, mtime in visible.originals(list(records)):
        record = records[image]
        if image not in photos and content == record.hash:
            source = Source(os.fsdecode(path), size, mtime, content, record.format, record.width, record.height)
            photos[image] = Photo(record, source)
    return photos


def why_kept(comparisons: Comparisons, keeper: Photo, other: Photo, *, named: bool) -> str:
    """Why one picture can't go in favour of another. Empty if it can.

    A user who names the keeper has judged the pixels, but can't have seen what else the files hold.
    """
    verdict = comparisons.verdict(keeper.source, other.source)
    if verdict is None:
        return "it or the best can't be read as it was scanned"
    if verdict.likeness != "copy":
        return "it is not a copy of the best"
    if lost := list(dict.fromkeys([*verdict.only_in[1], *_only_in(other.record.metadata, keeper.record.metadata)])):
        return f"it has {listed(lost)}, which the best lacks"
    if named:
        return ""
    return "it is nearer the original than the best" if verdict.best == 1 else verdict.doubt


def _only_in(one: Metadata, other: Metadata) -> list[str]:
    lacking = {
        "a capture time": not _has_date_of(other, one),
        "a time zone": one.offset and one.offset != other.offset and not _is_of_a_saving(one),
        "a place": not _has_place_of(other, one),
        "a caption": one.caption and one.caption != other.caption,
        "a rating": (one.rating and one.rating != other.rating) or (one.favourite and not other.favourite),
        "keywords": {*one.keywords, *one.hierarchy} - {*other.keywords, *other.hierarchy},
        "an export's album": set(one.albums) - set(other.albums),
        "people's names": set(one.people) - set(other.people),
    }
    return [name for name, lacks in lacking.items() if lacks]


def _is_of_a_saving(metadata: Metadata) -> bool:
    """Whether its date may be only the day on which a copy was sent or saved."""
    return metadata.dated_by in (dates.Source.NAME, dates.Source.MODIFIED)


def _has_date_of(keeper: Metadata, copy: Metadata) -> bool:
    return not copy.taken or is_known(
        copy.taken, keeper.taken, captured=keeper.taken if _is_of_a_saving(copy) else None
    )


def _has_place_of(keeper: Metadata, copy: Metadata) -> bool:
    if copy.latitude is None or copy.longitude is None:
        return True
    if keeper.latitude is None or keeper.longitude is None:
        return False
    return math.dist((copy.latitude, copy.longitude), (keeper.latitude, keeper.longitude)) <= _SAME_PLACE


@dataclass
class Sorted:
    copies: list[Group] = field(default_factory=list)
    # Pairs of images of which one is an edit of the other, and those that are known to be the edit.
    edits: list[tuple[int, int]] = field(default_factory=list)
    edited: set[int] = field(default_factory=set)
    unread: set[int] = field(default_factory=set)


def likely_original_first(photo: Photo) -> tuple[object, ...]:
    source = photo.source
    name = os.path.basename(source.path)
    return not photo.record.metadata.camera, -source.pixels, len(name), source.mtime, photo.record.id


def sort_out(comparisons: Comparisons, family: list[Photo], on_each: Callable[[], None]) -> Sorted:
    """`on_each` is called before each slow step, and raises to stop the work."""
    sorting = _Sorting(comparisons, on_each)
    for start in range(0, len(family), MOST_AT_ONCE):
        sorting.take(sorted(family[start : start + MOST_AT_ONCE], key=likely_original_first))
    return sorting.found


class _Sorting:
    """Each picture is compared with the best of a few sets of copies, never with all the others."""

    def __init__(self, comparisons: Comparisons, on_each: Callable[[], None]) -> None:
        self._comparisons, self._on_each, self.found = comparisons, on_each, Sorted()
        self._edits: list[tuple[Photo, Photo]] = []

    def take(self, photos: list[Photo]) -> None:
        nearest: list[list[int] | None] = [list(range(place)) for place in range(len(photos))]
        if len(photos) > _FEW:
            nearest = self._comparisons.nearest([photo.source for photo in photos], self._on_each)
        # For each photo its set, which has the best first.
        sets: list[list[Photo]] = []
        for photo, near in zip(photos, nearest, strict=True):
            if near is None:
                self.found.unread.add(photo.record.id)
            tried = {id(sets[place]): sets[place] for place in near or ()}
            sets.append(self._join(photo, tried.values(), hurried=len(photos) > _SOME))
        for copies in {id(each): each for each in sets if len(each) > 1}.values():
            self._note(*copies)
        best = {photo.record.id: copies[0] for photo, copies in zip(photos, sets, strict=True)}
        while self._edits:
            self._note_edit(*(best[photo.record.id] for photo in self._edits.pop()))

    def _join(self, photo: Photo, sets: Iterable[list[Photo]], *, hurried: bool) -> list[Photo]:
        for copies in islice(sets, _FEW):
            best, verdict = copies[0], self._verdict(copies[0], photo)
            if verdict.likeness == "copy":
                copies.insert(0 if verdict.best == 1 else len(copies), photo)
                return copies
            if verdict.likeness == "edit":
                self._edits.append((best, photo))
            # Sketches of one size tell reliably which is the nearest.
            elif hurried and best.source.pixels == photo.source.pixels:
                break
        return [photo]

    def _note(self, best: Photo, *others: Photo) -> None:
        """Being alike does not carry over from one pair to the next, so each is held against the best itself."""
        verdicts = [(other, self._verdict(best, other)) for other in others]
        if copies := [(other, verdict) for other, verdict in verdicts if verdict.likeness == "copy"]:
            members = [other.member(why_kept(self._comparisons, best, other, named=False)) for other, _ in copies]
            reason = next((verdict.reason for _, verdict in copies if verdict.best == 0), "it has the plainest name")
            self.found.copies.append(Group("resized", [best.member(), *members], reason))

    def _note_edit(self, a: Photo, b: Photo) -> None:
        """The best of each set tells which is the original, whichever of its copies showed that they are related."""
        if a != b:
            self.found.edits.append(pair := (a.record.id, b.record.id))
            if (better := self._verdict(a, b).best) is not None:
                self.found.edited.add(pair[1 - better])

    def _verdict(self, a: Photo, b: Photo) -> Verdict:
        self._on_each()
        if verdict := self._comparisons.verdict(a.source, b.source):
            return verdict
        self.found.unread.add(b.record.id)
        return Verdict("different")
