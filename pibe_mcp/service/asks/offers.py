"""What the search box offers for some typed text: dates, places, people, albums, tags, cameras, captions and files."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
from pydantic import Field

from pibe_mcp.catalog.circumstances import circumstances, people, places
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.catalog.vocabulary import file_names, vocabulary
from pibe_mcp.collection.conditions import meeting
from pibe_mcp.collection.where import Where
from pibe_mcp.grouping.by_person import by_person
from pibe_mcp.grouping.names import period_name
from pibe_mcp.grouping.occasions import NONE
from pibe_mcp.grouping.timeline import by_period, newest_first
from pibe_mcp.pictures.dates import YEAR
from pibe_mcp.places.matching import choices_for
from pibe_mcp.results.offers import Offer, Offers, Topic
from pibe_mcp.service.arguments import Arguments
from pibe_mcp.service.call import Call
from pibe_mcp.text import folded, plain, printable
from pibe_mcp.tree.albums import album_names
from pibe_mcp.tree.tree import Tree

# For each topic, and for a topic that is asked for alone.
FEW, SEVERAL = 3, 10
# Labels with their values, the likeliest first.
Found = Iterator[tuple[str, str]]


class OffersWanted(Arguments):
    text: str = Field("", max_length=200)
    topic: Topic | None = None


async def offers(call: Call, args: OffersWanted) -> Offers:
    text, most = printable(args.text).strip(), SEVERAL if args.topic else FEW

    def found() -> list[Offer]:
        return [
            Offer(topic=topic, label=printable(label), value=printable(value))
            for topic, find in TOPICS.items()
            if args.topic in (None, topic)
            for label, value in islice(find(call.collection.visible, call.head.tree, text), most)
        ]

    return Offers(offers=await asyncio.to_thread(found))


def _begun_by(text: str) -> Callable[[str], bool]:
    """A test for a name in which each typed word begins a word, in any case, with or without accents."""
    patterns = [re.compile(rf"(?<![^\W_]){re.escape(word)}") for word in plain(text).replace(",", " ").split()]
    return lambda name: all(pattern.search(plain(name)) for pattern in patterns)


def _among(names: Iterable[str], text: str) -> Found:
    seen = set()
    for name in filter(_begun_by(text), names):
        if folded(name) not in seen:
            seen.add(folded(name))
            yield name, name


def _dates(visible: Visible, tree: Tree, text: str) -> Found:
    known, fits = circumstances(visible), _begun_by(text)
    periods = [period for period in by_period(known, newest_first(known, tree.members())) if period]
    for period in dict.fromkeys([*(period[:YEAR] for period in periods), *periods]):
        if period.startswith(text) or fits(period_name(period)):
            yield period_name(period), period


def _places(visible: Visible, _tree: Tree, text: str) -> Found:
    occurring, numbers = places(visible)
    photos, seen = Counter[str](), set()
    for place, count in zip(occurring, np.bincount(numbers[numbers != NONE]).tolist(), strict=True):
        photos.update(dict.fromkeys((area.name for area in place.areas), count))
    # The text itself may be a name in another language, or a district.
    for name in [text, *filter(_begun_by(text), (name for name, _ in photos.most_common()))]:
        choices = choices_for(name, occurring)
        for choice in choices:
            if choice.label not in seen:
                seen.add(choice.label)
                yield choice.label, name if name in photos and len(choices) == 1 else choice.label


def _people(visible: Visible, tree: Tree, text: str) -> Found:
    fits = _begun_by(text)
    fitting = {name: images for name, images in people(visible).items() if fits(name)}
    return ((group.name, group.name) for group in by_person(fitting, tree.members()).groups if group.kind == "person")


def _albums(_visible: Visible, tree: Tree, text: str) -> Found:
    fits = _begun_by(text)
    for album in sorted((album for album, name in tree.names.items() if fits(name)), key=lambda c: -tree[c].count):
        yield " › ".join(album_names(tree, album)), f"c{album}"


def _tags(visible: Visible, tree: Tree, text: str) -> Found:
    words, given = vocabulary(visible), [tag for tag in tree.tags if len(tree.tagged(tag))]
    return _among([*given, *(["Favourites"] if words.has_favourites else []), *words.keywords], text)


def _cameras(visible: Visible, _tree: Tree, text: str) -> Found:
    return _among(vocabulary(visible).cameras, text)


def _captions(visible: Visible, tree: Tree, text: str) -> Found:
    if text and len(meeting(visible, tree, Where.model_construct(caption=text), tree.members()).images):
        yield text, text


def _files(visible: Visible, _tree: Tree, text: str) -> Found:
    """If the names are too many to list, the text stands for all of them."""
    names = file_names(visible, text, FEW + 1) if text else []
    return ((name, name) for name in ([text] if len(names) > FEW else names))


TOPICS: dict[Topic, Callable[[Visible, Tree, str], Found]] = {
    "date": _dates,
    "place": _places,
    "person": _people,
    "album": _albums,
    "tag": _tags,
    "camera": _cameras,
    "caption": _captions,
    "file": _files,
}
