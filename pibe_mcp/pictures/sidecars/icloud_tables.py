"""Reads the tables in a copy of iCloud Photos from Apple: "Photo Details.csv", and one list of names for each album."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from pibe_mcp.pictures.dates import UTC_OFFSET, Date, Source, date_from
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.names import key_of
from pibe_mcp.pictures.opening import Malformed, content_of, start_of
from pibe_mcp.pictures.sidecars.beside import DELETED, HIDDEN, Fault

MAX_BYTES = 64 * 2**20
_HEADER_WITHIN = 2_048
# The headings of the file names: in the details and Apple's own lists; in an album; in an album or a memory.
_NAMES = ("imgname", "images", "imagename")
_DELIMITERS = ",;\t|"
_FLAGS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0", ""), False)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Tuesday July 4,2017 1:05 PM GMT
_DATE = re.compile(
    rf"(?:[a-z]+,? )?({'|'.join(_MONTHS)})[a-z]* (\d\d?), ?(\d{{4}}),?"
    r" (\d\d?):(\d\d)(?::(\d\d))? ?(am|pm)? ?(?:gmt|utc)"
)


class Header(NamedTuple):
    """Headings are in lower case, without spaces."""

    lines_before: int
    delimiter: str
    columns: list[str]


@dataclass
class Table:
    path: str
    rows: list[tuple[str, Metadata]] = field(default_factory=list)
    fault: Fault | None = None


def columns_of(path: str) -> list[str]:
    """None at all unless one is a heading that Apple gives to names. Only the file's start is read."""
    try:
        return _header(start_of(path, _HEADER_WITHIN).decode("utf-8-sig", "replace")).columns
    except Malformed:
        return []


def read_table(path: str) -> Table:
    """A value that can't be understood says nothing, and the first such is the table's fault."""
    table = Table(path)
    try:
        problems = list(_fill(table, content_of(path, MAX_BYTES).decode("utf-8-sig")))
    except UnicodeDecodeError:
        problems = [Malformed("is not UTF-8 text")]
    except Malformed as error:
        problems = [error]
    table.fault = Fault(path, problems[0].reason) if problems else None
    return table


def _header(text: str) -> Header:
    """A spreadsheet may have saved it with another delimiter, or with a title above it."""
    for number, line in enumerate(io.StringIO(text[:_HEADER_WITHIN], newline=None)):
        delimiter = max(_DELIMITERS, key=line.count)
        columns = [re.sub(r'[\s_"]', "", cell.lower()) for cell in line.rstrip(f"{delimiter} \n").split(delimiter)]
        if not set(columns).isdisjoint(_NAMES):
            return Header(number, delimiter, columns)
    raise Malformed("does not begin with the headings that Apple writes")


def _fill(table: Table, text: str) -> Iterator[Malformed]:
    """Yields what is wrong."""
    lines_before, delimiter, columns = _header(text)
    names = next(column for column in _NAMES if column in columns)
    lines = islice(io.StringIO(text, newline=None), lines_before + 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=len(columns) > 1, strict=True)
    try:
        for cells in reader:
            line = f"line {lines_before + 1 + reader.line_num}"
            if len(columns) == 1:
                # A name with a comma may lack its quotation marks.
                cells = [delimiter.join(cells).rstrip(delimiter)]
            row = dict(zip(columns, map(str.strip, cells), strict=False))
            if any(map(str.strip, cells[len(columns) :])):
                yield Malformed(f"has more cells than headings in {line}")
            elif row.get(names):
                metadata, wrong = _metadata(row)
                table.rows.append((key_of(row[names]), metadata))
                yield from (Malformed(f"has a wrong value for {column} in {line}") for column in wrong)
                if len(cells) < len(columns):
                    yield Malformed(f"has fewer cells than headings in {line}")
    except csv.Error:
        yield Malformed(f"is not valid CSV from line {lines_before + 1 + reader.line_num} on")


def _metadata(row: dict[str, str]) -> tuple[Metadata, list[str]]:
    """With the columns whose values are wrong."""
    flags = {column: _FLAGS.get(row.get(column, "").lower()) for column in ("favorite", "hidden", "deleted")}
    wrong = [column for column, value in flags.items() if value is None]
    metadata = Metadata(
        favourite=bool(flags["favorite"]), left_out=DELETED if flags["deleted"] else HIDDEN if flags["hidden"] else None
    )
    try:
        return metadata.dated(_date(row.get("originalcreationdate", ""))), wrong
    except ValueError:
        return metadata, [*wrong, "originalCreationDate"]


def _date(text: str) -> Date | None:
    """None for an empty cell or a clock that was never set. Raises ValueError for what is not a date."""
    if found := _DATE.fullmatch(" ".join(text.lower().split())):
        day, year, hour, minute, second = (int(part or 0) for part in found.groups()[1:6])
        if found[7] and hour <= 12:
            hour = hour % 12 + (12 if found[7] == "pm" else 0)
        return date_from([year, _MONTHS.index(found[1]) + 1, day, hour, minute, second], Source.ICLOUD, UTC_OFFSET)
    if text:
        raise ValueError(text)
    return None
