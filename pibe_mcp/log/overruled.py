"""What a revert of several events must leave alone, because someone has changed it since one of them.

Say one event renames A to Z, a second returns to A, and the user then picks Z. Inverting the second finds that the name
is no longer as it left it. The first would take Z for its own work, unless that is remembered.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from pibe_mcp.log.places import Moves, Place
from pibe_mcp.tree.albums import album_at
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.membership import Spared
from pibe_mcp.tree.tree import Tree


@dataclass
class Overruled:
    images: set[int] = field(default_factory=set)
    tags: set[tuple[str, int]] = field(default_factory=set)
    albums: Spared = field(default_factory=Spared)
    # By kind and key.
    annotations: set[tuple[str, str]] = field(default_factory=set)

    def without(self, moves: Moves) -> Moves:
        return Moves(
            {image: both for image, both in moves.albums.items() if image not in self.images},
            {
                tag: {image: had for image, had in changed.items() if (tag, image) not in self.tags}
                for tag, changed in moves.tags.items()
            },
        )

    def note_images(self, moves: Moves, places: Mapping[int, Place]) -> None:
        """Call these three before an event is inverted, with the state of that moment."""
        self.images.update(image for image, (_, became) in moves.albums.items() if places[image].album != became)
        for tag, changed in moves.tags.items():
            self.tags.update((tag, image) for image, had in changed.items() if (tag in places[image].tags) == had)

    def note_removed(self, change: Change, albums: Collection[int]) -> None:
        made = change.after.names.keys() - change.before.names.keys()
        self.albums.removed.update(album for album in made if album not in albums)

    def note_altered(self, change: Change, altered: Iterable[int], today: Tree) -> None:
        for album in altered:
            was, became, now = (album_at(tree, album) for tree in (change.before, change.after, today))
            if was and became and now:
                if was.name != became.name != now.name:
                    self.albums.names.add(album)
                if was.heading != became.heading != now.heading:
                    self.albums.headings.add(album)
