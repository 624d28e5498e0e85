"""Groups by the names that files carry. An image is in the group of everyone in it."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.grouping.group import Group, Grouping, others
from pibe_mcp.text import folded, printable


def by_person(people: Mapping[str, Ids], images: Ids) -> Grouping:
    """The most photographed first. Names that differ only in case are one, in its commonest spelling."""
    is_wanted = np.zeros(max(some.max(initial=0) for some in (images, *people.values())) + 1, bool)
    is_wanted[images] = True
    spellings: dict[str, dict[str, Ids]] = defaultdict(dict)
    for name, theirs in people.items():
        if len(some := theirs[is_wanted[theirs]]):
            spellings[folded(name)][name] = some
    groups = []
    for found in spellings.values():
        commonest = min((-len(some), name) for name, some in found.items())[1]
        groups.append(Group("person", printable(commonest), np.unique(np.concatenate(list(found.values())))))
    groups.sort(key=lambda group: (-len(group.images), group.name))
    for group in groups:
        is_wanted[group.images] = False
    return Grouping("by person", groups + others("Nobody named", np.flatnonzero(is_wanted)))
