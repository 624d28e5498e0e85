"""A group of duplicates, and whether a ruling still covers it."""

import hashlib
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pibe_mcp.results.duplicates import DuplicateKind
from pibe_mcp.tree.rulings import Decision, Ruling, Topic, ruling_on
from pibe_mcp.tree.tree import Tree

_MARK = 6


class Member(NamedTuple):
    image: int
    path: str
    # What the log knows it by: for an exact copy its `file_mark`, and otherwise the start of its content's hash.
    mark: str
    # Why it is no extra, if it is a copy that is not the best.
    kept: str = ""


def file_mark(path: str, roots: Sequence[str]) -> str:
    """Its first half is for the path below the root, and outlasts a move of the library. The second is for the root."""
    root = max((root for root in roots if path.startswith(os.path.join(root, ""))), key=len, default="")
    parts = path.removeprefix(root).replace(os.sep, "/"), root
    return "".join(hashlib.sha256(os.fsencode(part)).hexdigest()[:_MARK] for part in parts)


def content_mark(content: str) -> str:
    return content[: 2 * _MARK]


def first_merit(ranked: Sequence[Mapping[str, float]], otherwise: str) -> str:
    """What puts the first of some members, each with its merits in order of weight, before the second."""
    return next((why for second in ranked[1:2] for why in second if ranked[0][why] > second[why]), otherwise)


@dataclass(frozen=True)
class Group:
    """The best comes first. Exact copies are the files of one image, and other members are one image each."""

    topic: Topic
    members: list[Member]
    reason: str
    # Whether the user picked the first.
    named: bool = False

    @property
    def kind(self) -> DuplicateKind:
        return "exact" if self.topic == "raw" else self.topic

    @property
    def images(self) -> list[int]:
        return list(dict.fromkeys(member.image for member in self.members))

    @property
    def extras(self) -> list[Member]:
        """A version and a frame of a burst are pictures in their own right."""
        return [member for member in self.members[1:] if not member.kept] if self.kind in ("exact", "resized") else []

    @property
    def key(self) -> str:
        """It changes when a member does."""
        members = sorted((member.image, member.mark) for member in self.members)
        return hashlib.sha256(repr((self.topic, members)).encode()).hexdigest()[:12]

    @property
    def file_marks(self) -> list[str]:
        return sorted(member.mark[:_MARK] for member in self.members) if self.kind == "exact" else []

    def led_by(self, member: Member) -> "Group":
        others = [other for other in self.members if other != member]
        return Group(self.topic, [member, *others], "it was picked", named=True)

    def keeper_by(self, ruling: Ruling) -> Member | None:
        """None if it is gone, or has changed."""
        if not ruling.mark:
            return self.members[0]
        same = [m for m in self.members if m.image == ruling.keeper and m.mark[:_MARK] == ruling.mark[:_MARK]]
        exactly = [member for member in same if member.mark == ruling.mark]
        if exactly or self.kind != "exact":
            return next(iter(exactly), None)
        # The library has moved, unless the others were at this place under their own roots all along.
        return same[0] if len(same) == 1 and ruling.marks.count(ruling.mark[:_MARK]) <= 1 else None

    def seen_by(self, ruling: Ruling) -> list[Member]:
        """Of exact copies, those that were there when the user ruled."""
        if not ruling.marks:
            return self.members if len(self.members) <= ruling.files else []
        now, then = Counter(self.file_marks), Counter(ruling.marks)
        return [member for member in self.members if now[member.mark[:_MARK]] <= then[member.mark[:_MARK]]]

    def rulings(self, tree: Tree) -> list[Ruling | None]:
        return [ruling_on(tree, self.topic, image) for image in self.images]

    def decision(self, tree: Tree) -> Decision | None:
        """None while it is open: nobody has ruled, a member has come since, or the one to keep has gone."""
        ruling, *others = self.rulings(tree)
        if ruling is None or any(other != ruling for other in others):
            return None
        if ruling.decision == "dismissed":
            return "dismissed" if self.kind != "exact" or len(self.members) <= ruling.files else None
        if self.kind == "exact" and self.seen_by(ruling) != self.members:
            return None
        return "settled" if self.keeper_by(ruling) else None
