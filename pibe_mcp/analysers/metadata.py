"""When, with what and where a picture was taken, and what people wrote of it: from the file, its name and sidecars."""

from dataclasses import replace

from pibe_mcp.analysers.analyser import Columns, FileSubject, TableAnalyser
from pibe_mcp.analysers.registry import register
from pibe_mcp.catalog.records import COLUMNS, description_of, description_row
from pibe_mcp.pictures.dates import DAY, Source, in_local_time
from pibe_mcp.pictures.metadata import overlay
from pibe_mcp.pictures.sidecars.beside import Description


class Details(TableAnalyser):
    name = "metadata"
    version = "6"
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    indexed = ("shot", "faults")
    per_file = True

    def analyse(self, subject: FileSubject) -> Columns:
        return description_row(_in_local_time(subject.surroundings.describe(subject.metadata)))

    def merged(self, known: Columns, added: Columns, *, leads: bool) -> Columns:
        """Each file fills in what the others lack. Where they differ, one with a sidecar is believed."""
        other, picture = map(description_of, (known, added) if leads else (added, known))
        below, above = (each.metadata for each in sorted((other, picture), key=_standing))
        metadata = replace(
            overlay(below, above),
            shot=picture.metadata.shot or other.metadata.shot,
            left_out=below.left_out and above.left_out,
        )
        # A copy that is named for a later day was saved or sent on that day.
        day, other_day = str(below.taken)[:DAY], str(above.taken)[:DAY]
        if below.dated_by == above.dated_by == Source.NAME and day < other_day[: len(day)]:
            metadata = replace(metadata, taken=below.taken, offset=below.offset)
        companions, faults = sorted({*picture.companions, *other.companions}), sorted({*picture.faults, *other.faults})
        return description_row(_in_local_time(Description(metadata, tuple(companions), tuple(faults))))


def _in_local_time(description: Description) -> Description:
    known = description.metadata
    if not known.date:
        return description
    local = in_local_time(known.date, known.place)
    return description._replace(metadata=replace(known, taken=local.taken, offset=local.offset))


def _standing(description: Description) -> tuple[bool, bool]:
    kinds = {companion.kind for companion in description.companions}
    return "xmp" in kinds, "json" in kinds


register(Details())
