"""Which JSON file of a Google Takeout is which picture's.

The JSON of IMG_1.jpg is IMG_1.jpg.json or IMG_1.jpg.supplemental-metadata.json, cut to about 51 characters. A second
IMG_1.jpg becomes IMG_1(1).jpg, with IMG_1.jpg(1).json. IMG_1-edited.jpg has none of its own. Any of them may be in
another part of the export.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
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


class Fit(IntEnum):
    """How a JSON's name fits a picture's, the closest first."""

    WHOLE = 0
    # Without the extension, unless another name is cut to the same.
    STEM = 1
    CUT = 2
    # It is named for another file: the original of an edit, or one with another extension or number.
    BORROWED = 3


class Claim(NamedTuple):
    fit: Fit
    # What the JSON's own title must agree with.
    title: str


def match_jsons(files: Mapping[str, Sequence[str]], jsons: Iterable[str]) -> dict[str, Match]:
    """By path. `files` has the paths in one folder of an export, for each part that has that folder."""
    index = _Index(files, jsons)
    matches, edits = {}, {}
    for folder, path, name in index.files:
        if match := index.own(folder, name):
            matches[path] = match
        elif edit := index.of_original(folder, name):
            edits[path] = edit
    owners = {match.jsons[0]: path for path, match in matches.items()}
    for path, (word, match) in edits.items():
        if _means_edited(word, os.path.basename(path)):
            matches[path] = match
        elif original := owners.get(match.jsons[0]):
            matches[path] = match._replace(original=original)
    return matches


def claims_on(files: Mapping[str, Sequence[str]], jsons: Iterable[str]) -> Iterator[tuple[str, str, Claim]]:
    """Each file with every JSON that may be its, where `match_jsons` stops at the likeliest."""
    index = _Index(files, jsons)
    for folder, path, name in index.files:
        for json, claim in index.claims(folder, name).items():
            yield path, json, claim


def agree(title: str, expected: str) -> bool:
    """Whether a JSON's title is that of a name, which may have been cut and had signs replaced."""
    first, second = ("".join(filter(str.isalnum, key_of(text))) for text in (title, expected))
    return first.startswith(second) or second.startswith(first)


class _Index:
    def __init__(self, files: Mapping[str, Sequence[str]], jsons: Iterable[str]) -> None:
        self.files = [(folder, path, _plain(os.path.basename(path))) for folder in files for path in files[folder]]
        self._names = {(folder, name) for folder, _, name in self.files}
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
        for found, (fit, title) in self._uncut(folder, name):
            is_certain = fit == Fit.WHOLE and os.path.dirname(found[0]) == folder
            return Match(found[:1], "" if is_certain else title)
        stem, extension = os.path.splitext(name)
        for base, number in reversed(_readings(stem)):
            lists = self._cut_from(base + extension, number)
            if found := tuple(path for paths in lists for path in self._usable(folder, name, paths)):
                return Match(found[:_MOST_CANDIDATES], base)
        return None

    def claims(self, folder: str, name: str) -> dict[str, Claim]:
        """By JSON, the closest."""
        found: dict[str, Claim] = {}
        for paths, claim in (*self._uncut(folder, name), *self._cut_claims(folder, name)):
            for path in paths:
                found.setdefault(path, claim)
        # Google may have converted the picture, and left the JSON's name.
        for key in _readings(os.path.splitext(name)[0]):
            for path in self._by_stem.get(key, ()):
                found.setdefault(path, Claim(Fit.BORROWED, key[0]))
        if edit := self.of_original(folder, name):
            word, (paths, title, _) = edit
            # Of the word, the cut may have left so little that the name passes for the original's.
            if paths[0] not in found or _means_edited(word, name):
                found[paths[0]] = Claim(Fit.BORROWED, title)
        return found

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

    def _usable(self, folder: str, name: str, paths: Iterable[str]) -> tuple[str, ...]:
        """A JSON in another part is not this picture's if that part has a picture of the same name."""
        free = [path for path in paths if (at := os.path.dirname(path)) == folder or (at, name) not in self._names]
        return _nearest_first(folder, free)

    def _uncut(self, folder: str, name: str) -> Iterator[tuple[tuple[str, ...], Claim]]:
        stem, extension = os.path.splitext(name)
        readings = _readings(stem)
        for base, number in readings:
            if found := self._usable(folder, name, self._whole.get((base + extension, number), ())):
                yield found, Claim(Fit.WHOLE, base)
        # Some titles, and some older exports' names, have no extension.
        for base, number in readings:
            if found := self._usable(folder, name, self._whole.get((base.rstrip("._"), number), ())):
                yield found, Claim(Fit.CUT if base.rstrip("_") in self._shared_cuts else Fit.STEM, base + extension)

    def _cuts_of(self, name: str) -> list[str]:
        return [name[:length] for length in self._cut_lengths if length <= len(name) and name[:length] in self._cut]

    def _cut_from(self, name: str, number: str) -> Iterator[list[str]]:
        """Names that differ only past the cut give JSON files that differ by a number, which the pictures may lack."""
        for cut in self._cuts_of(name):
            by_number = self._cut[cut]
            if number in by_number:
                yield by_number[number]
            if not number:
                yield from islice((paths for other, paths in by_number.items() if other), _MOST_CANDIDATES)
            elif by_number.keys() == {""}:
                # The word "edited" was cut away too, and a number took its place.
                yield by_number[""]

    def _cut_claims(self, folder: str, name: str) -> Iterator[tuple[tuple[str, ...], Claim]]:
        """Where different names have one cut, a JSON's number says nothing of its picture's."""
        stem, extension = os.path.splitext(name)
        for base, number in reversed(_readings(stem)):
            for cut in self._cuts_of(base + extension):
                by_number = self._cut[cut]
                for other in dict.fromkeys([number, "", *islice(by_number, _MOST_CANDIDATES + 1)]):
                    fit = Fit.CUT if other == number or cut in self._shared_cuts else Fit.BORROWED
                    yield self._usable(folder, name, by_number.get(other, ())), Claim(fit, base)

    @cached_property
    def _shared_cuts(self) -> set[str]:
        splits = (os.path.splitext(name) for _, name in self._names)
        unnumbered = {_unnumbered(stem)[0] + extension for stem, extension in splits}
        counts = Counter(cut for name in unnumbered for cut in self._cuts_of(name))
        return {cut for cut, count in counts.items() if count > 1}


def is_json(name: str) -> bool:
    return name.lower().endswith(".json")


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


def _readings(stem: str) -> list[Key]:
    """A number in brackets may be part of the title, or Google's."""
    return list(dict.fromkeys([(stem, ""), _unnumbered(stem)]))


def _means_edited(word: str, name: str) -> bool:
    return word in _EDIT_WORDS or (_may_be_cut(name) and any(known.startswith(word) for known in _EDIT_WORDS))


def _may_be_cut(name: str) -> bool:
    return len(name.encode(errors="replace")) >= _SHORTEST_CUT


def _nearest_first(folder: str, paths: Sequence[str]) -> tuple[str, ...]:
    """The parts of one export have names that begin alike, so paths are compared letter by letter."""
    if len(paths) < 2:
        return tuple(paths)
    inside = os.path.join(folder, "")
    return tuple(sorted(paths, key=lambda path: -len(os.path.commonprefix([inside, path]))))  # noqa: RUF071
