"""The words that clusters are named with, how they nest, and their text vectors."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PLACES = (
    "indoors",
    "in snow",
    "on grass",
    "on a beach",
    "on sand",
    "on rocks",
    "in water",
    "by the water",
    "underwater",
    "in a forest",
    "in a tree",
    "in a garden",
    "in the mountains",
    "in a street",
    "in a shop",
    "at a table",
    "in a car",
)
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey")
FACETS: list[dict[str, str]] = [
    {f"{{}} {place}": f"a photo taken {place}" for place in PLACES}
    | {"{} in flight": "a photo of something flying in the sky", "": "a photo of the sky"},
    {"": "a photo taken in daylight"}
    | {f"{{}} {time}": f"a photo taken {time}" for time in ("at night", "at sunset", "in fog", "in autumn")},
    {
        "": "a photo",
        "{} close up": "a close-up photo",
        "{} from afar": "a photo taken from far away",
        "{} from above": "a photo taken from above",
        "{} in hand": "a photo of something held in a hand",
        "{} with people": "a photo with people in it",
        "{} on white": "a product photo on a plain white background",
        "drawn {}": "a drawing or illustration",
        "{} in black and white": "a black and white photo",
    },
    {f"{colour} {{}}": f"a photo of something {colour} in color" for colour in COLOURS},
]
"""Ways in which pictures of one subject differ. In each facet, looks compete: a name's pattern, and its prompt.

An empty pattern is the ordinary case, which is not worth a word.
"""
LOOKS = [pattern for facet in FACETS for pattern in facet]


class Word(NamedTuple):
    """An entry of vocabulary.txt. Both names are empty if it only counts for its headings."""

    singular: str
    plural: str
    prompts: list[str]
    vague: bool = False

    @staticmethod
    def parse(entry: str) -> "Word":
        if entry.startswith("("):
            return Word("", "", [f"a photo of {entry[1:-1]}"])
        vague = entry.endswith("*")
        phrase, bracket, sense = entry.removesuffix("*").partition(" (")
        phrase, _, irregular = phrase.partition("/")
        article, _, noun = phrase.partition(" ")
        prompts = [f"a photo of {phrase}{bracket}{sense}"]
        if article in ("a", "an"):
            plural = irregular or _plural(noun)
            return Word(noun, plural, [*prompts, f"a photo of {plural}{bracket}{sense}"], vague)
        name = noun if article == "the" else phrase
        return Word(name, name, prompts, vague)


def _plural(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return f"{noun[:-1]}ies"
    return f"{noun}s"


@dataclass(frozen=True)
class Vocabulary:
    words: list[Word]
    headings: NDArray[np.intp]
    covers: NDArray[np.float32]
    """1 where a word is a heading or lies under it: shape (words, headings)."""
    lineage: list[list[int]]
    """For each word, its broadest heading down to the word itself."""
    breadth: NDArray[np.intp]
    """How many names each word covers, its own included. It is 0 for a word that is never a name."""
    vectors: NDArray[np.float32]
    looks: NDArray[np.float32]

    def under(self, heading: str) -> NDArray[np.float32]:
        """The vectors of the words below a heading, which is given in lower case. There are none for other text."""
        meant = {row for row in self.headings.tolist() if heading in (self.words[row].singular, self.words[row].plural)}
        return self.vectors[[row for row, path in enumerate(self.lineage) if meant.intersection(path[:-1])]]


def read_entries() -> dict[str, list[str]]:
    """Every word and heading as it is written, with the headings above it."""
    entries: dict[str, list[str]] = {}
    for line in (files(__package__) / "vocabulary.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            path, listed = line.split(": ")
            headings = path.split(" > ")
            entries |= {heading: headings[:depth] for depth, heading in enumerate(headings)}
            entries |= dict.fromkeys(listed.split(", "), headings)
    return entries


@cache
def vocabulary() -> Vocabulary:
    entries = read_entries()
    number = {entry: row for row, entry in enumerate(entries)}
    lineage = [[number[step] for step in (*above, entry)] for entry, above in entries.items()]
    words = [Word.parse(entry) for entry in entries]
    breadth = np.bincount([step for path in lineage if words[path[-1]].singular for step in path], minlength=len(words))
    column = {heading: place for place, heading in enumerate({step for path in lineage for step in path[:-1]})}
    covers = np.zeros((len(words), len(column)), np.float32)
    credits = [(path[-1], column[step]) for path in lineage for step in path if step in column]
    covers[tuple(np.transpose(credits))] = 1
    with (files(__package__) / "vocabulary.npz").open("rb") as file:
        stored = np.load(file)
        vectors = stored["codes"] * stored["scales"] + stored["mean"]
    return Vocabulary(words, np.array(list(column)), covers, lineage, breadth, *np.split(vectors, [len(words)]))
