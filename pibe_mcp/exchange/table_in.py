"""Reads a CSV of paths with albums or tags, as spreadsheets save it and as PIBE exports it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pibe_mcp import limits
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.label_cells import FLAGS, listed_labels
from pibe_mcp.exchange.text_in import NOT_UTF8, check_utf8, read_text
from pibe_mcp.pictures.names import PICTURE_NAME
from pibe_mcp.text import UNPRINTABLE, folded, quoted, tidied

if TYPE_CHECKING:
    from _csv import Reader

MAX_LINES = 5_000_000
_SEPARATORS = ",;\t|"
_SAVE_AS = '"CSV UTF-8"'
_HEADER_WITHIN = 50  # lines

# The headings of each column, without case, spaces or punctuation. An earlier set wins over a later one.
_ALBUM = {"album", "albums", "albumname"}
_HEADINGS = {
    "path": (
        {"path", "paths", "filepath", "fullpath", "imagepath", "photopath", "sourcefile"},
        {"file", "files", "filename", "filenames", "imagefile"},
        {"image", "photo", "picture", "imagename"},
        {"images", "img", "imgname", "imgpath", "imagefilename", "fname"},
        {"imageid", "imgid", "photoid", "fileid", "idcode"},
        {"name"},
        {"id"},
    ),
    "album": (_ALBUM, {"label", "class", "classname", "category", "collection"}),
    "tags": ({"tags", "tag"}, {"keywords", "keyword", "labels"}),
}
# What data sets call their classes. Beside a column of albums or tags, these are mere remarks.
_OTHER_CLASSES = (
    {"labelname", "categoryname", "classes", "breed", "species", "diagnosis"},
    {"target", "level", "classid", "categoryid", "labelid"},
)
_SEP_LINE = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"\A'(?=[\t\n]|'*[\s\0\ufeff]*[=+\-@＝＋－＠])")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!)")


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    path: str  # as written, so it may be relative
    album: tuple[str, ...]  # outermost first; empty for none
    tags: tuple[str, ...]
    sha256: str = ""  # the picture's content, if the table says
    # These two are read only from PIBE's own export.
    caption: str = ""
    position: int | None = None


@dataclass(frozen=True)
class Table:
    rows: list[TableRow]
    # What the rows' `album` holds. A list has nothing but a column of files.
    kind: Literal["albums", "classes", "list"]


class _LineError(Exception):
    """Its arguments are a line number, what is wrong there, and the next step."""


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    names: list[str]
    columns: dict[str, int]
    # In a table with a column of ones and zeros for each class: the classes, by column.
    classes: dict[int, str] = field(default_factory=dict)

    @property
    def exported(self) -> bool:
        """Whether PIBE wrote the table."""
        return {"id", "cluster"} <= set(self.names)

    @property
    def kind(self) -> Literal["albums", "classes", "list"]:
        if self.classes:
            return "classes"
        if "album" in self.columns:
            return "albums" if self.names[self.columns["album"]] in _ALBUM else "classes"
        return "albums" if "tags" in self.columns else "list"


def read_table(path: Path) -> Table:
    """The rows that name a picture. A path may come on several rows."""
    text = read_text(path)
    if text.count("\n") > MAX_LINES:
        raise PibeError(f"{path} has more than {MAX_LINES:,} lines.", "Split it and import each part.", "limit")
    try:
        header = _find_header(text) or _find_files_alone(text)
        # PIBE writes a file's name with the bytes that it has on the disk.
        if not (header and header.exported):
            check_utf8(path, text, _SAVE_AS)
        if not header:
            raise _LineError(
                1,
                "no header was found.",
                'Start the table with a row of headings: "path" or "id", and "album", "label" or "tags".',
            )
        rows = list(_rows(text, header))
        if not rows:
            raise _LineError(header.line, "there are no rows under the header.", "Add one row for each picture.")
    except _LineError as error:
        raise PibeError(f"{path}, line {error.args[0]}: {error.args[1]}", error.args[2], "bad_file") from None
    return Table(rows, header.kind)


def _first_lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that may be the header, as each separator splits it."""
    stated = _SEP_LINE.match(text)
    separators = dict.fromkeys((stated[1] if stated else "") + _SEPARATORS)
    separators.pop('"', None)
    for line, content in enumerate(islice(_lines(text), _HEADER_WITHIN), 1):
        for separator in separators:
            cells = next(csv.reader([content[:10_000]], delimiter=separator, skipinitialspace=separator != " "))
            yield line, separator, _names(cells)


def _lines(text: str) -> Iterator[str]:
    """`io.StringIO` would take four bytes for each character."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))


def _find_header(text: str) -> _Header | None:
    """The first line that some separator splits into known headings. That settles the separator too."""
    for line, separator, names in _first_lines(text):
        found = {column: _matching(names, tiers) for column, tiers in _HEADINGS.items()}
        if not (found["album"] or found["tags"]):
            found["album"] = _matching(names, _OTHER_CLASSES)
        if found["path"] and (found["album"] or found["tags"]):
            for column, places in found.items():
                if len(places) > 1:
                    both = f"columns {places[0] + 1} and {places[1] + 1}"
                    raise _LineError(line, f"{both} could each be the {column}.", "Rename or remove one.")
            return _Header(line, separator, names, {column: at[0] for column, at in found.items() if at})
    return None


def _find_files_alone(text: str) -> _Header | None:
    """A heading of files with no other beside it, as in an album of iCloud's, or with one for each class."""
    for _, splits in groupby(_first_lines(text), key=lambda split: split[0]):
        line, separator, names = max(splits, key=lambda split: len(split[2]))
        if places := _matching(names, _HEADINGS["path"]):
            header = _Header(line, separator, names, {"path": places[0]})
            return header if sum(map(bool, names)) == 1 else replace(header, classes=_flagged_classes(text, header))
    return None


def _flagged_classes(text: str, header: _Header) -> dict[int, str]:
    headings = next(_reader(text, header, strict=False))
    classes = {at: headings[at].strip() for at, name in enumerate(header.names) if name}
    del classes[header.columns["path"]]
    for line, cells in _records(text, header):
        for at, name in classes.items():
            if cells[at].strip().lower() not in FLAGS:
                raise _LineError(
                    header.line,
                    f"no heading names albums, labels or tags, and {quoted(name, 60)} is no class with 0 or 1 for "
                    f"each picture: line {line} has {quoted(cells[at], 60)}.",
                    'Give the heading "album", "label" or "tags" to a column, or remove the columns that are no class.',
                )
    return classes


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _matching(names: list[str], tiers: tuple[set[str], ...]) -> list[int]:
    return next((places for tier in tiers if (places := [at for at, name in enumerate(names) if name in tier])), [])


def _reader(text: str, header: _Header, *, strict: bool) -> "Reader":
    lines = islice(_lines(text), header.line - 1, None)
    return csv.reader(lines, delimiter=header.separator, skipinitialspace=header.separator != " ", strict=strict)


def _records(text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row under the header, with the line on which the row starts."""
    reader = _reader(text, header, strict=True)
    line, width = header.line, 0
    try:
        for cells in reader:
            if line == header.line:
                width = len(cells)
            elif "".join(cells[width:]).strip():
                fix = f"Put quotation marks round a cell that contains {header.separator!r}."
                raise _LineError(line, f"the row has more cells than the header's {width}.", fix)
            else:
                yield line, cells + [""] * (width - len(cells))
            line = header.line + reader.line_num
    except csv.Error as error:
        fix = "End each quoted cell just before its separator, and double any quotation mark inside it."
        raise _LineError(line, f"the quotation marks do not pair up ({error}).", fix) from error


def _rows(text: str, header: _Header) -> Iterator[TableRow]:
    at, exported = header.columns, header.exported
    extras: tuple[str, ...] = ("sha256", "caption", "position") if exported else ("sha256",)
    if "labelname" in header.names:
        extras += ("confidence",)
    at = at | {name: header.names.index(name) for name in extras if name in header.names}
    # Where semicolons separate tags, a comma is part of one, as in "Paris, France".
    semicolons = exported or ("tags" in at and any(";" in cells[at["tags"]] for _, cells in _records(text, header)))

    # Many rows say the same, and can share one tuple.
    known: dict[tuple[str, str], tuple[tuple[str, ...], tuple[str, ...]]] = {}
    for line, cells in _records(text, header):
        row = {name: _text(line, cells[column], exported) for name, column in at.items()}
        path, album, tags, sha256 = row["path"], row.get("album", ""), row.get("tags", ""), row.get("sha256", "")
        if path.lower()[:1] == header.names[at["path"]][0] and _names(cells) == header.names:
            continue  # the header again, where two tables were joined
        if re.fullmatch(r"0+([.,]0*)?", row.get("confidence", "")):
            continue  # in Open Images, a class that the picture was found not to show
        if "\n" in path + album and not exported:
            raise _LineError(line, "a path or an album runs over two lines.", "Check the quotation marks.")
        albums = _albums(header, album, cells)
        if not path and (any(albums) or tags) and not exported:
            raise _LineError(line, "the row has an album or tags but no path.", "Fill in the path or delete the row.")
        if header.names[at["path"]] == "id":
            _check_id(line, path, cells)
        # An export has no path for a missing file.
        if path or (exported and sha256):
            caption, position = _caption(line, row.get("caption", "")), _position(line, row.get("position", ""))
            for album in albums:
                if (album, tags) not in known:
                    known[album, tags] = _parts(line, album, "/", exported), _tags(line, tags, semicolons, exported)
                yield TableRow(line, path, *known[album, tags], sha256.lower(), caption, position)


def _albums(header: _Header, cell: str, cells: list[str]) -> list[str]:
    """A row with several classes counts as a row for each."""
    if header.classes:
        return [name for at, name in header.classes.items() if FLAGS[cells[at].strip().lower()]] or [""]
    if header.kind == "classes" and (labels := listed_labels(cell)) is not None:
        return labels or [""]
    return [cell]


def _tags(line: int, cell: str, semicolons: bool, exported: bool) -> tuple[str, ...]:
    separators = ";\n" if semicolons else ",\n"
    if not exported and (labels := listed_labels(cell)) is not None:
        cell, separators = "\n".join(labels), "\n"
    return tuple({folded(tag): tag for tag in _parts(line, cell, separators, exported)}.values())


def _check_id(line: int, identity: str, cells: list[str]) -> None:
    """An id may be a mere row number, beside a column of files whose heading is not known."""
    for column, cell in enumerate(map(str.strip, cells), 1):
        if PICTURE_NAME.search(cell.lower()) and "://" not in cell and identity not in (cell, Path(cell).stem):
            problem = f"the id is {quoted(identity, 60)}, but column {column} names the file {quoted(cell, 60)}."
            raise _LineError(line, problem, 'Give the heading "path" to the column that names the pictures.')


def _caption(line: int, text: str) -> str:
    if len(text) > limits.TEXT:
        raise _LineError(line, f"the caption is longer than {limits.TEXT:,} characters.", "Shorten it.")
    if text and UNPRINTABLE.search(" ".join(text.split())):
        raise _LineError(line, "the caption holds a control character, or is not UTF-8.", "Type it again.")
    return text


def _position(line: int, text: str) -> int | None:
    if not text:
        return None
    # A data frame writes 3.0 in a column that has empty cells.
    if not (whole := re.fullmatch(r"([0-9]{1,12})(\.0)?", text)):
        raise _LineError(line, f"the position {quoted(text, 60)} is not a whole number.", "Correct or empty the cell.")
    return int(whole[1])


def _text(line: int, cell: str, exported: bool) -> str:
    text = cell.strip()
    if not exported and _SPREADSHEET_ERROR.fullmatch(text):
        raise _LineError(line, f"{text} is a spreadsheet's error value.", "Repair the formula or empty the cell.")
    return _FORMULA_GUARD.sub("", text)


def _parts(line: int, cell: str, separators: str, exported: bool) -> tuple[str, ...]:
    """In PIBE's own export, a backslash makes the next character part of a name."""
    if exported:
        parts = [re.sub(r"\\(.)", r"\1", part) for part in re.findall(rf"(?:\\.|[^{separators}])+", cell)]
    else:
        parts = list(map(tidied, re.split(f"[{separators}]", cell)))
    names = tuple(part.strip() for part in parts if tidied(part))
    for name in names:
        if NOT_UTF8.search(name):
            raise _LineError(line, "this is not UTF-8 text.", f"Save the file as {_SAVE_AS}.")
        if UNPRINTABLE.search(name):
            raise _LineError(line, f"the name {quoted(name, 60)} holds a control character.", "Remove it.")
        if len(name) > limits.NAME:
            raise _LineError(line, f"a name is longer than {limits.NAME} characters.", "Shorten it.")
    return names
