"""The annotations about filing: albums' rules, confirmed places, and images that wait for review."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pibe_mcp.arrays import as_ids
from pibe_mcp.tree.annotations import images_among
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

COLLECTS, CONFIRMED, UNSURE = "collects", "confirmed", "unsure"


@dataclass(frozen=True)
class Rule:
    """An album takes the new photos that meet `where` and, if it `learns`, that look like its members."""

    where: dict[str, Any]
    learns: bool
    # Ids only grow, so a photo is new to the rule if its id is above this one.
    after: int

    def stored(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)


def rule_of(tree: Tree, album: int) -> Rule | None:
    text = tree.annotations.get(COLLECTS, f"c{album}") if album in tree.names else None
    return Rule(**json.loads(text)) if text else None


def rules(tree: Tree) -> dict[int, Rule]:
    albums = sorted(int(key[1:]) for key in tree.annotations.of_kind(COLLECTS))
    return {album: rule for album in albums if (rule := rule_of(tree, album))}


def confirmed(tree: Tree) -> set[int]:
    """The images that are still in the album in which they were confirmed, or still in none."""
    noted = tree.annotations.of_kind(CONFIRMED)
    return {image for image, said, now in _with_albums(tree, noted) if said == now}


def newly_confirmed(before: Tree, after: Tree) -> Counter[int]:
    """By album, how many of its images have a confirmation there that they lacked."""
    edits = before.annotations.edits_to(after.annotations).get(CONFIRMED, {})
    noted = {key: album for key, album in edits.items() if album}
    return Counter(said for _, said, now in _with_albums(after, noted) if said == now)


def waiting(tree: Tree) -> dict[int, int]:
    """The images that a sort or a rule was unsure of, and that are still in no album. Each has its likely one."""
    return _waiting(tree, tree.annotations.of_kind(UNSURE))


def waiting_among(tree: Tree, keys: Iterable[str]) -> list[int]:
    """An image's note may outlast its wait, as when the likely album is removed."""
    return list(_waiting(tree, {key: said for key in keys if (said := tree.annotations.get(UNSURE, key))}))


def _waiting(tree: Tree, noted: Mapping[str, str]) -> dict[int, int]:
    return {image: said for image, said, now in _with_albums(tree, noted) if now == ROOT and said in tree.names}


def _with_albums(tree: Tree, noted: Mapping[str, str]) -> list[tuple[int, int, int]]:
    """Each image that the tree holds, with the album that is noted for it and the one that it is in."""
    images, said = as_ids(images_among(noted)), as_ids(map(int, noted.values()))
    present = tree.present(images)
    images, said = images[present], said[present]
    return list(zip(images.tolist(), said.tolist(), tree.albums_of(images).tolist(), strict=True))
