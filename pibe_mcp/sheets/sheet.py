"""A sheet as data. The trail stores it, and it can be drawn again from this alone."""

from dataclasses import dataclass, field
from typing import Literal

Mark = Literal["", "moved", "new", "out", "best"]


@dataclass(frozen=True)
class Tile:
    ref: str
    image: int
    count: int = 1
    # A few more of a cluster's images. The first `arrivals` of them are marked as moved.
    members: tuple[int, ...] = ()
    arrivals: int = 0
    name: str | None = None
    guess: str | None = None
    note: str = ""
    mark: Mark = ""
    section: str = ""
    rank: int | None = None
    # The album that an image is judged against.
    album: str = ""
    # The album that is suggested for an image, whose `name` is then the album that it is in. Alike tiles are a group.
    to: int = 0
    to_name: str = ""
    group: int = 0
    # The time, in milliseconds, of the frame that it shows in place of a video's own picture.
    at: int | None = None
    box: tuple[int, int, int, int] = (0, 0, 0, 0)

    @property
    def is_cluster(self) -> bool:
        """Whether it is drawn as one, with a count and a few members."""
        return self.ref.startswith("c") or self.is_group

    @property
    def is_group(self) -> bool:
        """Whether it stands for a whole group, such as a year or a town. `section` is then the group's kind."""
        return self.ref.startswith("s")


@dataclass(frozen=True)
class Sheet:
    title: str
    width: int
    height: int
    tiles: list[Tile]
    headings: list[tuple[str, int]] = field(default_factory=list)
    # The tree that it shows: after this event, with this preview applied.
    head: int = 0
    preview: int | None = None
    # The rest is for a search: its title without the ranks, how many images it searched,
    # and how many of the first ranks count as hits.
    query: str = ""
    searched: int = 0
    hits: int | None = None
    cut: int | None = None
    # Whether the ranking goes on past what the trail keeps.
    deeper: bool = False
    # Whether it was made from provisional vectors.
    estimated: bool = False
    # Whether each image is judged against its own album, which its tile then names.
    by_album: bool = False
    # The album that is suggested for each image of the ranking, if any is.
    suggested: list[int] = field(default_factory=list)
    # For the videos of the ranking that another frame than their picture has put there, that frame's time.
    moments: dict[int, int] = field(default_factory=dict)
    # On a sheet of duplicates: by number, the key of each group.
    duplicates: dict[int, str] | None = None
