"""A walk of a collection's folders under all of the user's exclusions, and the rules that it shows to match nothing."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.ignore import Rule, fold
from pibe_mcp.pictures.rules import Doubt, Rules, is_away
from pibe_mcp.pictures.walk import Walk, everything_in, walk
from pibe_mcp.privacy import renames
from pibe_mcp.privacy.landmarks import has_its_line, noted
from pibe_mcp.privacy.register import Exclusions, Register, overlaps

MOVED = "a folder or file looks like an excluded one that was moved"
MOVED_REMEDY = "Keep it out with `pibe scan --exclude PATH`, or show it with `pibe scan --forget PATH`."


def rules_for(contents: Exclusions, roots: Sequence[str], doubts: Sequence[Doubt] = ()) -> Rules:
    patterns, followed = contents.patterns(roots), contents.followed(roots)
    for landmark in followed:
        if landmark.rest:
            patterns.setdefault(landmark.path, []).append(landmark.rest)
    return Rules(patterns, [each.path for each in followed if not each.rest], doubts, contents.ignore_files)


def digest(contents: Exclusions, roots: Sequence[str]) -> str:
    """Equal digests give equal walks of equal folders, and the same places for a vanished file to have gone to."""
    landmarks = [
        (each.path, each.rest) for each in contents.landmarks if each.followed or not overlaps(each.path, roots)
    ]
    return sha256(json.dumps([sorted(roots), contents.patterns(roots), landmarks]).encode()).hexdigest()


def look_over(register: Register, roots: Sequence[str], own: Sequence[str]) -> tuple[Walk, str]:
    """The walk, and the digest of its rules. The register is told where each excluded folder is now."""
    before = register.contents()
    now = replace(before, landmarks=[each for each in before.landmarks if not each.followed or has_its_line(each)])
    found = walk(roots, rules_for(now, roots), own)
    if moves := renames.moves(found, now.landmarks):
        certain = [move for move in moves if move.certain]
        now.landmarks = [each for each in now.landmarks if all(each is not move.landmark for move in certain)]
        now.landmarks += [replace(move.landmark, path=move.to, followed=True) for move in certain]
        doubts = [Doubt(move.to, MOVED, MOVED_REMEDY) for move in moves if not move.certain]
        found = walk(roots, rules_for(now, roots, doubts), own)
    now.landmarks, now.ignore_files = noted(found, now.landmarks), _ignore_files(found, now.ignore_files)
    if now != before:
        # Where the register can't be written, the next walk works this out again.
        with suppress(PibeError):
            with register.editing() as stored:
                if unchanged := stored.landmarks == before.landmarks:
                    stored.landmarks, stored.ignore_files = now.landmarks, _ignore_files(found, stored.ignore_files)
            return found, digest(now if unchanged else before, roots)
    return found, digest(before, roots)


def _ignore_files(found: Walk, known: dict[str, list[str] | None]) -> dict[str, list[str] | None]:
    removed = {path for path in known if not is_away(os.path.dirname(path)) and not os.path.lexists(path)}
    return {path: lines for path, lines in (known | found.rules.lines).items() if path not in removed}


def unmatched(found: Walk, register: Register, patterns: Sequence[str]) -> list[tuple[str, str]]:
    """The idle rules, but for those that are still at work through a folder that was renamed."""
    followed = {each.rule for each in register.contents().followed(found.roots)}
    return [(text, source) for text, source in idle_rules(found, patterns) if text not in followed]


def idle_rules(found: Walk, patterns: Sequence[str]) -> list[tuple[str, str]]:
    """Of these patterns and the lines of the roots' ignore files, those that keep nothing out, with their files."""
    if found.rules.away:
        return []
    from_files = (rule for path, rules in found.rules.read.items() if found.reaches(path) for rule in rules)
    waiting: dict[tuple[str, str], list[Rule]] = {}
    for rule in (*(rule for rule in found.rules.given if rule.text in patterns), *from_files):
        if rule.excludes:
            waiting.setdefault((rule.text, rule.source), []).append(rule)
    for entry in found.kept_out:
        if isinstance(entry.by, Rule):
            waiting.pop((entry.by.text, entry.by.source), None)
    # One rule may match only what another keeps out already.
    for path, is_folder in _kept_out(found):
        if not waiting:
            break
        folded = fold(path)
        waiting = {key: rules for key, rules in waiting.items() if not any(r.matches(folded, is_folder) for r in rules)}
    return list(waiting)


def _kept_out(found: Walk) -> Iterator[tuple[str, bool]]:
    for path, is_folder, _ in found.kept_out:
        yield path, is_folder
    for path, is_folder, _ in found.kept_out:
        if is_folder:
            yield from ((entry.path, entry.is_dir(follow_symlinks=False)) for entry in everything_in(path))
    yield from ((path, os.path.isdir(path)) for path, _ in found.passed)
