"""From paths, names and ids as people write them in a file to the images that they mean."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from pibe_mcp.collection.folder import command, resolved, respelled
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.table_in import Table, TableRow
from pibe_mcp.service.call import Call
from pibe_mcp.text import counted, folded, listed, printable, quoted


def catalogued(call: Call) -> dict[str, int]:
    return {os.fsdecode(path): image for image, path in call.collection.visible.paths()}


def is_below(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip(os.sep) + os.sep)


def nothing_scanned(call: Call, folder: str) -> PibeError:
    scan = printable(command(call.collection.folder, "scan", folder))
    return PibeError(f"No scanned picture is in {quoted(folder)}.", f"Run `{scan}` first.", "not_found")


def scan_hint(call: Call) -> str:
    return f"add their folder with `{command(call.collection.folder, 'scan', 'FOLDER')}`"


def _stem(name: str) -> str:
    return os.path.splitext(name)[0]


def _unpadded(name: str) -> str:
    """A spreadsheet drops the zeros before a number."""
    stem, dot, ending = name.partition(".")
    return f"{stem.lstrip('0') or '0'}{dot}{ending}" if stem.isdecimal() else name


# How a written name is compared with a file's, the closest first: what is made of the one, and of the other.
_NAME_FORMS: tuple[tuple[Callable[[str], str], Callable[[str], str]], ...] = (
    (str, str),
    (str, _stem),
    (_unpadded, _unpadded),
    (_unpadded, lambda name: _unpadded(_stem(name))),
)


class Finder:
    """Finds what one file names, among all images or those `within` a folder.

    A relative path starts at that folder, beside the file, at a root or in the working folder. Failing that, it is the
    end of a picture's path, which may lack the extension.
    """

    def __init__(self, call: Call, source: Path, within: str | None = None) -> None:
        self._source, self._guard, self._roots = source, call.collection.guard, call.collection.settings.roots
        self._beside = respelled(str(source.resolve().parent), self._roots)
        self._images, bases = catalogued(call), [self._beside, *self._roots, os.getcwd()]
        if within:
            within = respelled(resolved(within), self._roots)
            self._images = {path: image for path, image in self._images.items() if is_below(path, within)}
        self._bases = list(dict.fromkeys([within] if within else bases))
        self._found: dict[str, int | None] = {}
        self._real_folder, self._index = cache(os.path.realpath), cache(self._by_ending)
        self._by_folded_path = cache(lambda: _grouped(self._images, folded))
        # The files that were found by the end of their paths.
        self.by_name: set[str] = set()

    @classmethod
    def given(cls, call: Call, source: Path, within: str | None) -> "Finder":
        """For a folder that the user named, which is a mistake if it holds no picture."""
        finder = cls(call, source, within)
        if within and not finder._images:
            raise nothing_scanned(call, resolved(within))
        return finder

    def find(self, place: str, text: str) -> int | None:
        """`place` says where the text stands in the file."""
        if text in self._images:
            return self._images[text]
        if text not in self._found:
            paths = [] if "\0" in text else self._at_path(text) or self._named(text)
            images = {self._images[path]: path for path in paths}
            if len(images) > 1:
                examples = listed([quoted(path, 120) for path in sorted(images.values())], 3)
                raise PibeError(
                    f"{self._source}, {place}: {quoted(text)} could be several pictures: {examples}.",
                    "Write more of its path or, for labels, name their folder with --within. Nothing was imported.",
                    "ambiguous",
                )
            self._found[text] = next(iter(images), None)
        return self._found[text]

    def is_excluded(self, text: str) -> bool:
        """Whether a path leads into what is excluded. A bare name leads nowhere."""
        if "\0" in text or not os.path.dirname(text.replace("\\", "/")):
            return False
        inside = (path for path in self._forms(text) if any(is_below(path, root) for root in self._roots))
        return not all(map(self._guard.shows, inside))

    def _forms(self, text: str) -> list[str]:
        spellings = {text, text.replace("\\", "/")}
        return [os.path.normpath(os.path.join(base, form)) for form in spellings for base in self._bases]

    def _at_path(self, text: str) -> list[str]:
        forms = self._forms(text)
        if exact := [path for path in forms if path in self._images]:
            return exact
        forms += [resolved(text)] if text.startswith("~") else []
        return [path for form in forms for path in self._by_folded_path().get(folded(self._real(form)), ())]

    def _real(self, path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.realpath(path) if os.path.islink(path) else os.path.join(self._real_folder(folder), name)

    def _named(self, text: str) -> list[str]:
        """Of namesakes, those in or below the file's own folder come first."""
        # The very file is there, but unscanned or excluded, so a namesake is not meant.
        if any(map(os.path.isfile, self._forms(text))):
            return []
        *folders, name = folded(text).replace("\\", "/").removeprefix("./").split("/")
        for written, stored in _NAME_FORMS:
            if paths := self._index(len(folders), stored).get("/".join([*folders, written(name)])):
                paths = [path for path in paths if is_below(path, self._beside)] or paths
                self.by_name.add(paths[0])
                return paths
        return []

    def _by_ending(self, depth: int, form: Callable[[str], str]) -> dict[str, list[str]]:
        def ending(path: str) -> str:
            *folders, name = folded(path).split(os.sep)[-depth - 1 :]
            return "/".join([*folders, form(name)])

        return _grouped(self._images, ending)


def _grouped(paths: Mapping[str, int], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


def images_at(call: Call, source: Path, written: Mapping[str, str]) -> list[int]:
    """The image for each path, by where it stands in the file."""
    finder = Finder(call, source)
    found = {place: finder.find(place, text) for place, text in written.items()}
    if unknown := [f"{place} {quoted(written[place], 120)}" for place, image in found.items() if image is None]:
        raise _not_held(call, source, unknown)
    return [image for image in found.values() if image is not None]


def _not_held(call: Call, source: Path, places: list[str]) -> PibeError:
    return PibeError(
        f"{source} names {counted(len(places), 'path')} that this collection does not hold: {listed(places, 5)}. "
        "Nothing was imported.",
        f"Correct or remove them, or {scan_hint(call)}.",
        "not_found",
    )


def images_of_rows(
    call: Call, source: Path, table: Table, within: str | None
) -> tuple[list[tuple[TableRow, int]], list[str]]:
    """Rows with their images, and notes. A hash goes before a path, which may have been given to another picture."""
    visible, finder = call.collection.visible, Finder.given(call, source, within)
    with_content = cache(lambda sha256: visible.with_contents([sha256]) if sha256 else [])
    found, unknown, changed, reused, passed_over = [], [], [], [], []
    for row in table.rows:
        if len(matches := with_content(row.sha256)) == 1:
            found.append((row, matches[0]))
            if visible.image_at(row.path) not in (None, matches[0]):
                reused.append(_place(row))
        elif not row.path:
            continue  # It was missing when the table was exported.
        elif image := finder.find(f"line {row.line}", row.path):
            found.append((row, image))
            if row.sha256 and image not in matches:
                changed.append(_place(row))
        # A list may be an album of iCloud's, which also has videos, and photos that were deleted.
        elif table.kind == "list" or finder.is_excluded(row.path):
            passed_over.append(str(row.line))
        else:
            unknown.append(_place(row))
    if unknown or (passed_over and not found):
        raise _not_held(call, source, unknown or [f"line {line}" for line in passed_over])
    if changed:
        raise PibeError(
            f"{source} names {counted(len(changed), 'file')} whose content is not what its sha256 column says: "
            f"{listed(changed, 5)}. Nothing was imported.",
            "Remove those rows, or empty their sha256 cells to take the files as they are now.",
            "bad_file",
        )
    return found, _notes(finder, reused, passed_over)


def _notes(finder: Finder, reused: list[str], passed_over: list[str]) -> list[str]:
    notes = []
    if finder.by_name:
        folders = counted(len(set(map(os.path.dirname, finder.by_name))), "folder")
        notes.append(f"Found by name or id: {counted(len(finder.by_name), 'file')}, in {folders}.")
    if reused:
        notes.append(f"Matched by sha256, as another picture has the path now: {listed(reused, 5)}.")
    if passed_over:
        rows = f"{counted(len(passed_over), 'row')} (line {listed(passed_over, 5)})"
        notes.append(f"Excluded or not in this collection, and passed over: {rows}.")
    return notes


def _place(row: TableRow) -> str:
    return f"line {row.line} {quoted(row.path, 120)}"
