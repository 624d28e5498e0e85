"""The albums' names in one version of the tree."""

from collections import defaultdict
from collections.abc import Callable, Mapping

Fold = Callable[[str], str]


class Names(dict[int, str]):
    """By album. It is not changed once it is in a tree."""

    def __init__(self, names: Mapping[int, str]) -> None:
        super().__init__(names)
        # For each way of comparing names that has been asked for, the albums by name. Later versions inherit these.
        self._indexes: dict[Fold, dict[str, frozenset[int]]] = {}

    def called(self, name: str, fold: Fold) -> frozenset[int]:
        """The albums that have this name, under any heading."""
        if fold not in self._indexes:
            albums = defaultdict(list)
            for album, text in self.items():
                albums[fold(text)].append(album)
            self._indexes[fold] = {key: frozenset(some) for key, some in albums.items()}
        return self._indexes[fold].get(fold(name), frozenset())

    def edited(self, changes: Mapping[int, str | None]) -> "Names":
        """None takes a name away."""
        if not changes:
            return self
        names = Names(self)
        for album, name in changes.items():
            if name:
                names[album] = name
            else:
                names.pop(album, None)
        # An index is not worth keeping up through a change to most names.
        for fold, old in list(self._indexes.items()) if 8 * len(changes) < len(self) else ():
            index = names._indexes[fold] = old.copy()
            for album, name in changes.items():
                if album in self:
                    index[fold(self[album])] -= {album}
                if name:
                    index[fold(name)] = index.get(fold(name), frozenset()) | {album}
        return names
