"""Annotations: what the log holds beside the tree and its tags, such as captions, descriptions and rules.

Each has a kind, a key and a text. The key is an image's ref, a cluster's ref, or `#` and a tag's caseless name.
One outlives its subject, so that it is there again if an undo or a lifted exclusion brings the subject back.
Whoever shows one must therefore start from an image, an album or a tag that the tree has.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

# By kind and key: the new text, or None to remove it.
Edits = dict[str, dict[str, str | None]]


@dataclass(frozen=True, eq=False)
class _OneKind:
    texts: Mapping[str, str]

    @cached_property
    def digest(self) -> bytes:
        return sha256(json.dumps(self.texts, sort_keys=True).encode()).digest()


@dataclass(frozen=True, eq=False)
class Annotations:
    """An immutable value. Its versions share every kind in which they don't differ."""

    _kinds: Mapping[str, _OneKind] = field(default_factory=dict)

    def of_kind(self, kind: str) -> Mapping[str, str]:
        return self._kinds[kind].texts if kind in self._kinds else {}

    def get(self, kind: str, key: str) -> str | None:
        return self.of_kind(kind).get(key)

    def kinds(self) -> list[str]:
        return sorted(self._kinds)

    @cached_property
    def digest(self) -> bytes:
        """Empty while there are none, so that a tree without any has the digest of its clusters and tags alone."""
        return b"".join(sha256(kind.encode()).digest() + self._kinds[kind].digest for kind in self.kinds())

    def edited(self, edits: Edits) -> "Annotations":
        if not edits:
            return self
        kinds = dict(self._kinds)
        for kind, changes in edits.items():
            texts = {**self.of_kind(kind), **changes}
            kinds[kind] = _OneKind({key: text for key, text in texts.items() if text is not None})
        return Annotations({kind: one for kind, one in kinds.items() if one.texts})

    def edits_to(self, other: "Annotations") -> Edits:
        edits: Edits = {}
        for kind in sorted({*self._kinds, *other._kinds}):
            old, new = self.of_kind(kind), other.of_kind(kind)
            if old is not new and (keys := {key for key, _ in old.items() ^ new.items()}):
                edits[kind] = {key: new.get(key) for key in sorted(keys)}
        return edits


def entries(edits: Edits) -> Iterator[tuple[str, str, str | None]]:
    """Each edit's kind, key and text."""
    for kind, changes in edits.items():
        for key, text in changes.items():
            yield kind, key, text


def keys_of(edits: Edits) -> set[str]:
    return {key for changes in edits.values() for key in changes}


def images_among(keys: Iterable[str]) -> list[int]:
    return [int(key[1:]) for key in keys if key.startswith("i")]


def clusters_among(keys: Iterable[str]) -> list[int]:
    return [int(key[1:]) for key in keys if key.startswith("c")]
