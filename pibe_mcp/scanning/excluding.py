"""From what the user types after --exclude and --forget to changes in the register of exclusions."""

import difflib
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from pibe_mcp.collection.folder import below, inside, resolved, respelled
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.ignore import fold
from pibe_mcp.pictures.rules import Rules
from pibe_mcp.pictures.walk import Walk, walk
from pibe_mcp.privacy import exclusions, renames
from pibe_mcp.privacy.register import Exclusion, Exclusions, Register
from pibe_mcp.text import quoted

ALIKE = 0.75


def readings(text: str, roots: Sequence[str]) -> list[str]:
    """What one --exclude stands for. A name such as "Private [2020]" is a pattern, and that very folder too."""
    typed = respelled(resolved(text), roots)
    if text.startswith(("~", "./", "../", ".\\")) or (os.path.isabs(text) and os.path.exists(typed)):
        return [typed]
    literal = [resolved(os.path.join(root, text)) for root in roots]
    places = literal if re.search(r"[][*?#!\\]", text) else []
    places = places if typed in literal else [*places, typed]
    return [text, *(p for p in places if os.path.exists(p) and any(inside(p, root) for root in roots))]


def carried(contents: Exclusions, old_roots: Sequence[str], new_roots: Sequence[str], *, moving: bool) -> list[str]:
    """A new folder may be an old one on another disk, so what any rule excluded there is excluded here."""
    in_force = sorted(contents.in_force(old_roots))
    paths = [rule for rule in in_force if os.path.isabs(rule)]
    for landmark in contents.landmarks:
        # An ignore file inside the library goes along with it, and so does a pattern of the collection's own.
        goes_along = any(inside(landmark.source, root) for root in old_roots) or any(
            Exclusion(root, landmark.rule) in contents.exclusions and not os.path.isabs(landmark.rule)
            for root in old_roots
        )
        if not landmark.rest and (landmark.followed or not goes_along):
            paths.append(landmark.path)
    ways = [way for path in paths for root in old_roots if (way := below(path, root)) and way.parts]
    found = [path for root in new_roots for way in ways if os.path.exists(path := os.path.join(root, way))]
    return [*found, *(rule for rule in in_force if moving and "/" not in rule.rstrip("/"))]


def checked_rules(contents: Exclusions, roots: Sequence[str], texts: Sequence[str]) -> list[str]:
    """The rules that the texts stand for. One that looks like a typing mistake is refused, before any scan."""
    groups = {text: readings(text, roots) for text in texts}
    rules = [rule for group in groups.values() for rule in group]
    Rules({"": rules})
    in_force = contents.patterns(roots)
    new = [rule for rule in rules if not all(rule in in_force.get(root, ()) for root in roots)]
    if not new:
        return rules
    trial = replace(contents)
    trial.add(roots, new)
    found = walk(roots, exclusions.rules_for(trial, roots))
    idle = {text for text, _ in exclusions.idle_rules(found, new)}
    for text, group in groups.items():
        if idle.issuperset(group) and (meant := _meant(found, text)):
            raise PibeError(
                f"The exclusion {quoted(text)} matches nothing. Did you mean {quoted(meant)}? Nothing was changed "
                "or scanned.",
                "Correct it, or, for a folder that is yet to come, make that folder first.",
                "ambiguous",
            )
    # Of a text's readings, those that match are the ones that were meant.
    return [rule for group in groups.values() for rule in group if rule not in idle or idle.issuperset(group)]


def _meant(found: Walk, text: str) -> str | None:
    """A folder or file with much the same name. Names such as 2026 and 2027 are alike, and no slip."""
    name = fold(text).replace("\\", "/").rstrip("/*").rpartition("/")[2]
    if not name or "*" in name:
        return None
    paths = {fold(os.path.basename(path)): path for path in found.inodes}
    if "." in name:
        paths = {fold(os.path.basename(path)): path for path in found.files} | paths
    if name in paths:
        return paths[name]
    others = [other for other in paths if re.sub(r"\d", "", other) != re.sub(r"\d", "", name)]
    return next((paths[other] for other in difflib.get_close_matches(name, others, 1, ALIKE)), None)


def liftable(register: Register, roots: Sequence[str]) -> dict[str, set[str]]:
    """All that --forget can name besides a folder, each with the rules and places that it stands for."""
    contents = register.contents()
    names = {pattern: {pattern} for patterns in contents.patterns(roots).values() for pattern in patterns}
    names |= {each.path: {each.path} for each in contents.followed(roots)}
    if contents.landmarks:
        for move in renames.moves(walk(roots, exclusions.rules_for(contents, roots)), contents.landmarks):
            names.setdefault(move.to, set()).add(move.landmark.path)
    return names
