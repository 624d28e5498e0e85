"""Reads a CSV of paths with albums or tags, as spreadsheets save it and as PIBE exports it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.text_in import NOT_UTF8, check_utf8, read_text
from pibe_mcp.text import UNPRINTABLE, folded, printable, quoted, tidied

_SEPARATORS = ",;\t|"
_SAVE_AS = '"CSV UTF-8"'
_HEADER_WITHIN = 50  # lines

# The headings of each column, without case, spaces or punctuation. An earlier set wins over a later one.
_HEADINGS = {
    "path": (
        {"path", "paths", "filepath", "fullpath", "imagepath", "photopath", "sourcefile"},
        {"file", "files", "filename", "filenames", "imagefile"},
        {"image", "photo", "picture", "imagename"},
    ),
    "album": ({"album", "albums", "albumname"}, {"label", "class", "classname", "category", "collection"}),
    "tags": ({"tags", "tag"}, {"keywords", "keyword", "labels"}),
}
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


class _LineError(Exception):
    """Its arguments are a line number, what is wrong there, and the next step."""


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    names: list[str]
    columns: dict[str, int]

    @property
    def exported(self) -> bool:
        """Whether PIBE wrote the table."""
        return {"id", "cluster"} <= set(self.names)


def read_table(path: Path) -> list[TableRow]:
    """The rows that name a picture. A path may come on several rows, but with only one album."""
    text = read_text(path)
    try:
        header = _find_header(text)
        # PIBE writes a file's name with the bytes that it has on the disk.
        if not (header and header.exported):
            check_utf8(path, text, _SAVE_AS)
        if not header:
            raise _LineError(
                1,
                "no header was found.",
                'Start the table with a row of headings: "path", and "album" or "tags" or both.',
            )
        rows = _rows(text, header)
        if not rows:
            raise _LineError(header.line, "there are no rows under the header.", "Add one row for each picture.")
        _check_one_album_each(rows)
    except _LineError as error:
        raise PibeError(f"{path}, line {error.args[0]}: {error.args[1]}", error.args[2], "bad_file") from None
    return rows


def _find_header(text: str) -> _Header | None:
    """The first line that some separator splits into known headings. That settles the separator too."""
    stated = _SEP_LINE.match(text)
    separators = dict.fromkeys((stated[1] if stated else "") + _SEPARATORS)
    separators.pop('"', None)
    for line, content in enumerate(islice(io.StringIO(text), _HEADER_WITHIN), 1):
        for separator in separators:
            names = _names(next(csv.reader([content[:10_000]], delimiter=separator, skipinitialspace=separator != " ")))
            found = {column: _matching(names, tiers) for column, tiers in _HEADINGS.items()}
            if found["path"] and (found["album"] or found["tags"]):
                for column, places in found.items():
                    if len(places) > 1:
                        both = f"columns {places[0] + 1} and {places[1] + 1}"
                        raise _LineError(line, f"{both} could each be the {column}.", "Rename or remove one.")
                return _Header(line, separator, names, {column: at[0] for column, at in found.items() if at})
    return None


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _matching(names: list[str], tiers: tuple[set[str], ...]) -> list[int]:
    return next((places for tier in tiers if (places := [at for at, name in enumerate(names) if name in tier])), [])


def _records(text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row under the header, with the line on which the row starts."""
    lines = islice(io.StringIO(text), header.line - 1, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=header.separator != " ", strict=True)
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


def _rows(text: str, header: _Header) -> list[TableRow]:
    at = header.columns
    table: list[tuple[int, str, str, str]] = []
    exported, hashes = header.exported, {}
    hash_at = header.names.index("sha256") if "sha256" in header.names else None
    for line, cells in _records(text, header):
        path, album, tags = (_text(line, cells[at[name]], exported) if name in at else "" for name in _HEADINGS)
        if path.lower()[:1] == header.names[at["path"]][0] and _names(cells) == header.names:
            continue  # the header again, where two tables were joined
        if "\n" in path + album and not exported:
            raise _LineError(line, "a path or an album runs over two lines.", "Check the quotation marks.")
        if path:
            table.append((line, path, album, tags))
            hashes[line] = "" if hash_at is None else cells[hash_at].strip().lower()
        elif (album or tags) and not exported:  # an export has no path for a missing file
            raise _LineError(line, "the row has an album or tags but no path.", "Fill in the path or delete the row.")
    # Where semicolons separate tags, a comma is part of one, as in "Paris, France".
    between = ";\n" if exported or any(";" in row[3] for row in table) else ",\n"
    rows = []
    for line, path, album, tags in table:
        distinct = {folded(tag): tag for tag in _parts(line, tags, between, exported)}
        rows.append(TableRow(line, path, _parts(line, album, "/", exported), tuple(distinct.values()), hashes[line]))
    return rows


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
    return names


def same_album(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return one == other or list(map(folded, one)) == list(map(folded, other))


def _check_one_album_each(rows: list[TableRow]) -> None:
    first: dict[str, TableRow] = {}
    for row in rows:
        if row.album and not same_album((earlier := first.setdefault(row.path, row)).album, row.album):
            raise _LineError(
                row.line,
                f"{printable(row.path)} is put in {'/'.join(row.album)!r}, but line {earlier.line} puts it in "
                f"{'/'.join(earlier.album)!r}.",
                "A picture is in one album; use tags for the others.",
            )
