"""What the user has decided about groups of duplicates. Each image of a group has the ruling as an annotation."""

import json
from typing import Literal, NamedTuple, get_args

from pibe_mcp.tree.tree import Tree

# An image is in at most one group of each. Copies of a RAW are a group apart from copies of its JPEG.
Topic = Literal["exact", "raw", "resized", "version", "burst"]
Decision = Literal["settled", "dismissed"]


class Ruling(NamedTuple):
    decision: Decision
    # The image that is kept. It also tells one dismissed group from another.
    keeper: int
    # Whether the user picked the keeper.
    named: bool
    # The log holds no paths, so a file is known by a mark, which is a short hash. This is the mark of the one to keep.
    mark: str
    # For exact copies: how many files there were, and their marks. Another collection is told only the number.
    files: int
    marks: list[str]


def kind_of(topic: Topic) -> str:
    return f"duplicates/{topic}"


KINDS = tuple(map(kind_of, get_args(Topic)))


def text_of(ruling: Ruling) -> str:
    return json.dumps(ruling, separators=(",", ":"))


def ruling_on(tree: Tree, topic: Topic, image: int) -> Ruling | None:
    text = tree.annotations.get(kind_of(topic), f"i{image}")
    return Ruling(*json.loads(text)) if text else None


def settled(tree: Tree, topic: Topic) -> dict[int, Ruling]:
    """By image, for those that the tree has."""
    texts = tree.annotations.of_kind(kind_of(topic))
    rulings = {int(key[1:]): Ruling(*json.loads(text)) for key, text in texts.items()}
    return {
        image: rulings[image] for image in sorted(rulings) if rulings[image].decision == "settled" and tree.holds(image)
    }
