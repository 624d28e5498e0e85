"""What a whole change does, in words and in counts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.events import Proposal
from pibe_mcp.log.parts import Part
from pibe_mcp.service.viewing.differences import as_shown
from pibe_mcp.text import counted, joined, listed, quoted
from pibe_mcp.tree import filing, rulings, texts
from pibe_mcp.tree.albums import album_at
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT

# A batch with more steps than this gets a tally for its summary. A tally names up to so many albums or tags.
FEW = 3


class Deed(Enum):
    """What a tally counts, in the order in which it says it."""

    MADE = "album", "made"
    REMOVED = "album", "removed"
    RENAMED = "album", "renamed"
    NESTED = "album", "moved"
    FILED = "image", "filed"
    REFILED = "image", "moved to another album"
    TAKEN_OUT = "image", "taken out of albums"
    REGROUPED = "image", "moved between unnamed clusters"
    PINNED = "unnamed cluster", "changed"
    COVERED = "cover", "changed"
    TAGGED = "image", "tagged"
    UNTAGGED = "image", "untagged"
    CAPTIONED = "caption", "changed"
    FIRST_DESCRIBED = "description", "written"
    DESCRIBED = "description", "changed"
    UNDESCRIBED = "description", "removed"
    ORDERED = "order", "changed"
    RULED = "rule", "set"
    STOPPED = "rule", "stopped"
    CONFIRMED = "image", "confirmed"
    UNCONFIRMED = "image", "no longer confirmed"
    HELD = "image", "left to review"
    DECIDED = "duplicate", "ruled on"
    REOPENED = "duplicate", "opened again"


ANNOTATING = {
    texts.CAPTION: Deed.CAPTIONED,
    texts.ABOUT: Deed.DESCRIBED,
    texts.ORDER: Deed.ORDERED,
    filing.COLLECTS: Deed.RULED,
    filing.CONFIRMED: Deed.CONFIRMED,
    filing.UNSURE: Deed.HELD,
    **dict.fromkeys(rulings.KINDS, Deed.DECIDED),
}
# Where taking an annotation away has words of its own.
ENDING = {
    Deed.DESCRIBED: Deed.UNDESCRIBED,
    Deed.RULED: Deed.STOPPED,
    Deed.CONFIRMED: Deed.UNCONFIRMED,
    Deed.DECIDED: Deed.REOPENED,
}
# A deed, the images, clusters or annotations' keys that it was done to, and the name of its album or tag.
Done = tuple[Deed, Collection[int | str], str | None]


@dataclass
class Tally:
    """What some changes did, counted from their trees, so that it covers any step."""

    _subjects: dict[Deed, set[int | str]] = field(default_factory=dict)
    _names: dict[Deed, set[str]] = field(default_factory=dict)

    def add(self, change: Change, part: Part | None = None) -> bool:
        """Returns whether there was anything to count."""
        return self.count([*_to_clusters(change, part), *_to_images(change, part), *_to_annotations(change, part)])

    def count(self, deeds: Iterable[Done]) -> bool:
        done = [(deed, subjects, name) for deed, subjects, name in deeds if subjects]
        for deed, subjects, name in done:
            self._subjects.setdefault(deed, set()).update(subjects)
            self._names.setdefault(deed, set()).update([name] if name else [])
        return bool(done)

    def words(self) -> str:
        return ", ".join(self._phrase(deed) for deed in Deed if deed in self._subjects)

    def _phrase(self, deed: Deed) -> str:
        (noun, verb), names = deed.value, sorted(self._names[deed])
        # The albums have just been named.
        if deed is Deed.FILED and self._names[deed] == self._names.get(Deed.MADE):
            names = []
        phrase = f"{counted(len(self._subjects[deed]), noun)} {verb}"
        return f"{phrase} ({', '.join(map(quoted, names))})" if 0 < len(names) <= FEW else phrase


def _to_clusters(change: Change, part: Part | None) -> Iterator[Done]:
    before, after = change.before, change.after
    for album in change.refiled.albums:
        was, became = album_at(before, album), album_at(after, album)
        if was and became and was.heading != became.heading and (part is None or album in part.headings):
            yield Deed.NESTED, [album], became.name
    for cluster, old in change.inverse.clusters.items():
        if part is not None and cluster not in part.clusters:
            continue
        new, had, has = after.shape(cluster), before.names.get(cluster), after.names.get(cluster)
        if had != has:
            yield Deed.RENAMED if had and has else Deed.MADE if has else Deed.REMOVED, [cluster], has or had
        elif old and new and old.cover != new.cover:
            yield Deed.COVERED, [cluster], None
        elif bool(old and old.pinned) != bool(new and new.pinned):
            yield Deed.PINNED, [cluster], None


def _to_images(change: Change, part: Part | None) -> Iterator[Done]:
    images, within = change.refiled.images, np.setdiff1d(as_ids(change.moved), change.refiled.images)
    if part is not None:
        images, within = (np.intersect1d(some, as_ids(part.images)) for some in (images, within))
    was_loose, albums = change.before.albums_of(images) == ROOT, change.after.albums_of(images)
    for album in np.unique(albums).tolist():
        arrived, name = albums == album, change.after.names.get(album)
        yield Deed.FILED, images[arrived & was_loose].tolist(), name
        yield Deed.TAKEN_OUT if album == ROOT else Deed.REFILED, images[arrived & ~was_loose].tolist(), name
    yield Deed.REGROUPED, within.tolist(), None
    for deed, tags in ((Deed.TAGGED, change.inverse.untagged), (Deed.UNTAGGED, change.inverse.tagged)):
        for tag, tagged in tags.items():
            yield deed, tagged if part is None else part.tagged.intersection(tagged), tag


def _to_annotations(change: Change, part: Part | None) -> Iterator[Done]:
    held = []
    for kind, key in as_shown(change).annotated():
        if part is not None and (kind, key) not in part.annotations:
            continue
        deed = ANNOTATING[kind]
        if deed is Deed.HELD:
            held.append(key)
        elif deed is Deed.DESCRIBED and change.before.annotations.get(kind, key) is None:
            yield Deed.FIRST_DESCRIBED, [key], None
        elif change.after.annotations.get(kind, key) is not None:
            yield deed, [key], None
        else:
            yield ENDING.get(deed, deed), [key], None
    # An image waits no longer once it is filed or confirmed, which is counted already.
    yield Deed.HELD, filing.waiting_among(change.after, held), None


def batch_summary(change: Change, sentences: Sequence[str], going_back: Sequence[str]) -> str:
    """A tally does not tell that something was taken back, so those sentences come before it."""
    tally = Tally()
    tally.add(change)
    lead = going_back if len(going_back) <= FEW else [*going_back[:FEW], f"and {len(going_back) - FEW:,} more"]
    if words := tally.words():
        return joined("; ".join(lead), words, by="; in all, ")
    return "; ".join(lead) or f"{counted(len(sentences), 'step')} that changed no album, tag or text"


def with_effect(proposal: Proposal, change: Change | None = None) -> Proposal:
    """Going back quotes what an event did then. This adds what happens now, which may be less or more."""
    moved, outcome = proposal.intent.moved, proposal.outcome
    added, removed = (
        listed([f"{quoted(tag)} {word} {counted(len(images), 'image')}" for tag, images in tags.items()], 3)
        for word, tags in (("to", outcome.tagged), ("from", outcome.untagged))
    )
    effect = joined(
        bool(moved) and f"moves {counted(len(moved), 'image')}",
        added and f"adds the tag {added}",
        removed and f"removes the tag {removed}",
        by="; ",
    )
    rest = Tally()
    if change:
        rest.count(done for done in _to_clusters(change, None) if done[0] is Deed.REMOVED)
        rest.count(_to_annotations(change, None))
    summary = joined(proposal.summary, effect, by=", which " if len(proposal.intent.steps) == 1 else "; all of which ")
    return proposal.replace(summary=joined(summary, rest.words(), by="; "))


def counts(proposal: Proposal) -> dict[str, int]:
    """For programs: how many images move, and how many times a tag is added to or removed from an image."""
    return {
        "moved": len(proposal.intent.moved),
        "tagged": sum(map(len, proposal.outcome.tagged.values())),
        "untagged": sum(map(len, proposal.outcome.untagged.values())),
    }
