"""A picture's fingerprint and sharpness, by which edits and duplicates are recognised."""

from pibe_mcp.analysers.analyser import Columns, Subject, TableAnalyser
from pibe_mcp.analysers.registry import register
from pibe_mcp.pictures.fingerprint import fingerprint, sharpness


class Fingerprints(TableAnalyser):
    name = "prints"
    columns = "print BLOB NOT NULL, sharpness REAL NOT NULL"

    def analyse(self, subject: Subject) -> Columns:
        return fingerprint(subject.small), sharpness(subject.small)


register(Fingerprints())
