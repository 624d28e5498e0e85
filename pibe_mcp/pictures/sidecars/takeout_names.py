"""Which JSON file of a Google Takeout is which picture's.

The JSON of IMG_1.jpg is IMG_1.jpg.json or IMG_1.jpg.supplemental-metadata.json, cut to about 51 characters. A second
IMG_1.jpg becomes IMG_1(1).jpg, with IMG_1.jpg(1).json. IMG_1-edited.jpg has none of its own. Any of them may be in
another part of the export.
"""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import NamedTuple

from pibe_mcp.pictures.names import PICTURE_NAME, VIDEO_NAME, key_of, stem_of

_SUPPLEMENT = "supplemental-metadata"
_NUMBERED = re.compile(r"(.*)\((\d+)\)", re.DOTALL)
# A sign that some systems forbid may be replaced in one of the two names and not in the other.
_REPLACED = re.compile(r"""['"&;%?:*<>|]""")
# Google's limit has changed over time, and does not count all characters alike. In bytes, no cut name is shorter.
_SHORTEST_CUT = 40
_MOST_CANDIDATES = 64
_EDITED = """
    edited, effects, smile, mix, bearbeitet, modifié, modifiée, ha editado, editado, editada,
    editat, modificato, bewerkt, edytowane, edytowany, redigerad, redigeret, redigert, muokattu,
    upraveno, upravené, szerkesztve, szerkesztett, düzenlendi, uređeno, urejeno, redaguota,
    rediģēts, muudetud, diedit, đã chỉnh sửa, измененный, изменено, отредактировано, змінено,
    редактирано, επεξεργασμένο, ערוך, معدلة, แก้ไข, 編集済み, 已修改, 已编辑, 已編輯, 수정됨, 편집됨
"""
_EDIT_WORDS = frozenset(word.strip() for word in _EDITED.split(","))

# A picture's name as far as the JSON's has it, and the number that tells namesakes apart.
Key = tuple[str, str]


class Match(NamedTuple):
    """The likeliest first. If `title` is not empty, the names leave a doubt that the JSON's own title must settle."""

    jsons: tuple[str, ...]
    title: str = ""
    # For a name that may be an edit's in a language that is not listed: the picture that it must look like.
    original: str | None = None


def match_jsons(files: Mapping[str, Sequence[str]], jsons: Iterable[str]) -> dict[str, Match]:
    """By path. `files` has the paths in one folder of an export, for each part that has that folder."""
    names = {folder: {_plain(os.path.basename(path)) for path in paths} for folder, paths in files.items()}
    index = _Index(jsons, names)
    matches, edits = {}, {}
    for folder, paths in files.items():
        for path in paths:
            name = _plain(os.path.basename(path))
            if match := index.own(folder, name):
                matches[path] = match
            elif edit := index.of_original(folder, name):
                edits[path] = edit
    owners = {match.jsons[0]: path for path, match in matches.items()}
    for path, (word, match) in edits.items():
        is_cut = _may_be_cut(os.path.basename(path)) and any(known.startswith(word) for known in _EDIT_WORDS)
        if word in _EDIT_WORDS or is_cut:
            matches[path] = match
        elif original := owners.get(match.jsons[0]):
            matches[path] = match._replace(original=original)
    return matches


def agree(title: str, expected: str) -> bool:
    """Whether a JSON's title is that of a name, which may have been cut and had signs replaced."""
    first, second = ("".join(filter(str.isalnum, key_of(text))) for text in (title, expected))
    return first.startswith(second) or second.startswith(first)


class Owners:
    """To ask whether a JSON may be that of one of some pictures. Any sign in its name may have been replaced."""

    def __init__(self, names: Iterable[str], others: Iterable[str]) -> None:
        self._names = sorted(map(_plain, names))
        self._own = {each for name in self._names for each in (name, stem_of(name))}
        self._others = {each for name in map(_plain, others) for each in (name, stem_of(name))}

    def may_own(self, json: str) -> bool:
        name, number = _subject(json)
        stem, extension = os.path.splitext(name)
        whole = f"{stem}({number}){extension}" if number else name
        if whole in self._own:
            return True
        if whole in self._others or _is_an_item(name) or not _may_be_cut(name):
            return False
        start = name.rstrip("_\ufffd")
        place = bisect_left(self._names, start)
        return place < len(self._names) and self._names[place].startswith(start)


class _Index:
    def __init__(self, jsons: Iterable[str], names: Mapping[str, Set[str]]) -> None:
        self._names = names
        self._whole: dict[Key, list[str]] = defaultdict(list)
        self._by_stem: dict[Key, list[str]] = defaultdict(list)
        self._cut: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for path in jsons:
            name, number = _subject(os.path.basename(path))
            if PICTURE_NAME.search(name):
                self._by_stem[stem_of(name), number].append(path)
            elif _may_be_cut(name) and not VIDEO_NAME.search(name):
                self._cut[name.rstrip("_\ufffd")][number].append(path)
            self._whole[name.rstrip("._"), number].append(path)
        self._cut_lengths = sorted(set(map(len, self._cut)), reverse=True)

    def own(self, folder: str, name: str) -> Match | None:
        """A JSON in another part is not this picture's if that part has a picture of the same name."""

        def usable(paths: Iterable[str]) -> tuple[str, ...]:
            free = (p for p in paths if (at := os.path.dirname(p)) == folder or name not in self._names[at])
            return _nearest_first(folder, free)

        stem, extension = os.path.splitext(name)
        readings = list(dict.fromkeys([(stem, ""), _unnumbered(stem)]))
        for base, number in readings:
            if found := usable(self._whole.get((base + extension, number), ())):
                return Match(found[:1], "" if os.path.dirname(found[0]) == folder else base)
        # Some titles, and some older exports' names, have no extension.
        for base, number in readings:
            if found := usable(self._whole.get((base.rstrip("._"), number), ())):
                return Match(found[:1], base + extension)
        for base, number in reversed(readings):
            if found := tuple(path for paths in self._cut_from(base + extension, number) for path in usable(paths)):
                return Match(found[:_MOST_CANDIDATES], base)
        return None

    def of_original(self, folder: str, name: str) -> tuple[str, Match] | None:
        """If the name is another picture's with a word added: that word, and the other's JSON."""
        stem, extension = os.path.splitext(name)
        stem, number = _unnumbered(stem)
        base, _, word = stem.rpartition("-")
        if not base or any(map(str.isdigit, word)):
            return None
        for key in dict.fromkeys([(base, number), _unnumbered(base) if not number else (base, number)]):
            # The edit of a HEIC is a JPEG.
            whole = self._whole.get((key[0] + extension, key[1])) or self._by_stem.get(key) or self._whole.get(key)
            if paths := whole or next(self._cut_from(key[0] + extension, key[1]), None):
                return word, Match(_nearest_first(folder, paths)[:1], key[0])
        return None

    def _cut_from(self, name: str, number: str) -> Iterator[list[str]]:
        """Names that differ only past the cut give JSON files that differ by a number, which the pictures may lack."""
        for length in self._cut_lengths:
            if length <= len(name) and (by_number := self._cut.get(name[:length])):
                if number in by_number:
                    yield by_number[number]
                if not number:
                    yield from islice((paths for other, paths in by_number.items() if other), _MOST_CANDIDATES)
                elif by_number.keys() == {""}:
                    # The word "edited" was cut away too, and a number took its place.
                    yield by_number[""]


def _subject(json: str) -> Key:
    name, number = _unnumbered(stem_of(_plain(json)))
    rest, dot, last = name.rpartition(".")
    if dot and (_SUPPLEMENT.startswith(last) or (_is_an_item(rest) and not _is_an_item(name))):
        return rest, number
    return name, number


def _is_an_item(name: str) -> bool:
    return bool(PICTURE_NAME.search(name) or VIDEO_NAME.search(name))


def _plain(name: str) -> str:
    return _REPLACED.sub("_", key_of(name))


def _unnumbered(stem: str) -> Key:
    return (found[1], found[2]) if (found := _NUMBERED.fullmatch(stem)) else (stem, "")


def _may_be_cut(name: str) -> bool:
    return len(name.encode(errors="replace")) >= _SHORTEST_CUT


def _nearest_first(folder: str, paths: Iterable[str]) -> tuple[str, ...]:
    """The parts of one export have names that begin alike, so paths are compared letter by letter."""
    inside = os.path.join(folder, "")
    return tuple(sorted(paths, key=lambda path: -len(os.path.commonprefix([inside, path]))))  # noqa: RUF071
