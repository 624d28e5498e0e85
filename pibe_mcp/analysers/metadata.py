"""When, with what and where a picture was taken, and its keywords and stars: from the file and from its sidecar."""

from pibe_mcp.analysers.analyser import Columns, Subject, TableAnalyser
from pibe_mcp.analysers.registry import register
from pibe_mcp.catalog.records import metadata_of, metadata_row
from pibe_mcp.pictures.metadata import overlay


class Details(TableAnalyser):
    name = "metadata"
    columns = "taken TEXT, utc_offset TEXT, camera TEXT, latitude REAL, longitude REAL, keywords TEXT, rating INTEGER"
    per_file = True

    def analyse(self, subject: Subject) -> Columns:
        from pibe_mcp.pictures.xmp import with_sidecar

        return metadata_row(with_sidecar(subject.metadata, subject.sidecar) if subject.sidecar else subject.metadata)

    def merged(self, known: Columns, added: Columns, *, leads: bool) -> Columns:
        """Each file fills in what the others lack."""
        below, above = (known, added) if leads else (added, known)
        return metadata_row(overlay(metadata_of(below), metadata_of(above)))


register(Details())
