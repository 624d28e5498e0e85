"""Exclusion rules: `--exclude` values and the lines of `.pibeignore` files.

They follow .gitignore, except that letter case and Unicode form never matter and that a line may be an absolute
path. A rule that fails to match would show private pictures, so each doubt is settled towards excluding.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

# Notepad adds ".txt" unasked, and Explorer hides it.
IGNORE_FILES = (".pibeignore", ".pibeignore.txt")

# A backslash that escapes nothing is a Windows separator.
_SEPARATOR = re.compile(r"\\(?![\[\]*?!# ])")
_WILDCARD = re.compile(r"\[.*\]|\\.|[*?]")


def fold(text: str) -> str:
    """The form in which paths and patterns are compared."""
    return unicodedata.normalize("NFC", text).lower().replace("ς", "σ").replace(os.sep, "/")


@dataclass(frozen=True)
class Rule:
    """One pattern. It speaks of an entry itself; what lies in an excluded folder is never asked about."""

    regex: re.Pattern[str]
    base: str  # the folded folder that the pattern is relative to, with its final slash
    excludes: bool
    folders_only: bool
    hint: str  # text that every matching name contains, which is far cheaper to look for than the regex
    text: str = ""  # the line that it is from
    source: str = ""  # the ignore file with that line, if it was not given as an option

    def matches(self, folded: str, is_folder: bool) -> bool:
        if (self.folders_only and not is_folder) or not folded.startswith(self.base):
            return False
        match = self.regex.search(folded[len(self.base) :])
        # pathspec captures a slash when it was a folder above the entry that matched.
        return match is not None and match.lastindex is None


def parse(lines: Iterable[str], folders: Sequence[str], source: str = "") -> list[Rule]:
    """The rules that the lines give in each of the folders. Raises ValueError for a line that is no pattern."""
    bases = [fold(folder).rstrip("/") + "/" for folder in folders]
    rules: list[Rule] = []
    for line in lines:
        try:
            rules += (replace(rule, text=line.strip(), source=source) for rule in _rules(line, bases))
        except (ValueError, re.error) as error:
            raise ValueError(f"{line!r} is not a valid pattern") from error
    return rules


def exact(path: str) -> Rule:
    """The rule for one absolute path, whatever signs it holds."""
    folded = fold(path)
    return Rule(re.compile(rf"\A{re.escape(folded)}\Z"), "", True, False, folded.rpartition("/")[2], path)


def lines_of(path: str) -> list[str]:
    """Of an ignore file. Raises OSError or ValueError when they cannot be known."""
    if not os.path.isfile(path):
        raise ValueError("it is not a file")
    with open(path, encoding="utf-8-sig") as file:
        return file.read().splitlines()


def excluding(rules: Sequence[Rule], path: str, is_folder: bool) -> Rule | None:
    """The last rule that matches this entry, if that excludes it."""
    folded = fold(path)
    for rule in reversed(rules):
        if rule.hint in folded and rule.matches(folded, is_folder):
            return rule if rule.excludes else None
    return None


def suspects(rules: Sequence[Rule], names: Sequence[str]) -> set[str]:
    """The file names that might be excluded. One search of the joined names clears most folders."""
    hints = {rule.hint for rule in rules if rule.excludes and not rule.folders_only}
    if not hints or not names:
        return set()
    joined = fold("\0".join(names))
    return {
        name
        for hint in hints
        if hint in joined
        for name, folded in zip(names, joined.split("\0"), strict=True)
        if hint in folded
    }


def _rules(line: str, bases: Sequence[str]) -> Iterator[Rule]:
    text = line.strip()
    if not text or text.startswith("#"):
        return
    if "\0" in text:
        raise ValueError(text)
    excludes = not text.startswith("!")
    text = text.removeprefix("!")
    pattern = _SEPARATOR.sub("/", text)
    if pattern.startswith("./"):
        pattern = pattern[1:]
    for base in bases:
        yield _rule(pattern, base, excludes)
        # People paste names such as "Party [private]" without escaping them.
        if excludes and "[" in pattern and "\\" not in pattern:
            yield _rule(pattern.replace("[", "\\[").replace("]", "\\]"), base, excludes)
    # "/private" can mean the top of the folder or of the disk, so it means both.
    path = os.path.expanduser(text)
    if os.path.isabs(path):
        for spelling in dict.fromkeys(map(fold, (os.path.normpath(path), os.path.realpath(path)))):
            yield replace(exact(spelling), excludes=excludes)
            if _WILDCARD.search(spelling) and not _WILDCARD.search(spelling.lstrip("/").partition("/")[0]):
                yield _rule(spelling, "/" if spelling.startswith("/") else "", excludes, anchored=True)


def _rule(pattern: str, base: str, excludes: bool, anchored: bool = False) -> Rule:
    # Backslashes here are escapes, which `fold` would take for separators on Windows.
    body = "\\".join(map(fold, pattern.rstrip("/").split("\\")))
    anchored = anchored or "/" in body
    regex, _ = GitIgnoreSpecPattern.pattern_to_regex(("/" if anchored else "**/") + body.lstrip("/"))
    if regex is None:
        regex = "(?!)"
    hint = max(_WILDCARD.split(body.rpartition("/")[2]), key=len)
    return Rule(re.compile(regex, re.DOTALL), base, excludes, pattern.endswith("/"), hint)
