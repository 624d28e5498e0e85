"""How data frames write several labels: as a list in one cell, or as a column of ones and zeros for each."""

import re

FLAGS = dict.fromkeys(("1", "1.0", "true", "yes"), True)
FLAGS |= dict.fromkeys(("0", "0.0", "-1", "-1.0", "false", "no", ""), False)

_ITEM = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d++(?:\.\d+)?)"""
# NumPy writes no commas.
_ITEMS = rf"\s*+(?:{_ITEM}\s*+,?\s*+)*+"
_QUOTED = re.compile(rf"""\[{_ITEMS}\]|\((?=['"]){_ITEMS}\)|\{{(?=['"]){_ITEMS}\}}""")
_BARE = re.compile(r"\[[^][,]+(?:,[^][,]+)+\]")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")


def listed_labels(cell: str) -> list[str] | None:
    """The items of a cell such as ['cat', 'dog'], ["cat"], [3 7] or [cat, dog]. None if it is no list."""
    if _QUOTED.fullmatch(cell):
        return [_unquoted(item) if item[0] in "'\"" else item for item in re.findall(_ITEM, cell)]
    return cell[1:-1].split(",") if _BARE.fullmatch(cell) else None


def _unquoted(item: str) -> str:
    """JSON writes a character past U+FFFF as two escapes, which UTF-16 joins."""
    text = _ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), item[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
