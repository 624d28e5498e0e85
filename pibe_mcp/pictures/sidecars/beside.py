"""What lies beside a picture, and what comes of reading it."""

from typing import Literal, NamedTuple

from pibe_mcp.pictures.metadata import Metadata, overlay

DELETED = "a photo that its Takeout or iCloud export marks as deleted"
HIDDEN = "a photo that its Takeout or iCloud export marks as hidden or locked"


class Listing(NamedTuple):
    """One folder, as a walk saw it."""

    # The paths of all that may be pictures.
    files: list[str]
    # By name, all that may belong to one, each with a number that changes whenever the file does.
    attached: dict[str, int]
    # The paths of those that are CSV files.
    tables: list[str]
    # The names of the pictures and videos that are kept out.
    private: tuple[str, ...] = ()


class State(NamedTuple):
    """Of a folder, two digests: of its own sidecars' names, and of all that its files' matches depend on."""

    names: int
    everything: int


class Fault(NamedTuple):
    path: str
    reason: str


class Listed(NamedTuple):
    """What an export says of a picture in files that many pictures share, which the scan reads only once."""

    metadata: Metadata = Metadata()
    lists: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()

    def joined(self, other: "Listed") -> "Listed":
        lists = tuple(dict.fromkeys(self.lists + other.lists))
        return Listed(overlay(self.metadata, other.metadata), lists, self.faults + other.faults)


class Beside(NamedTuple):
    """The files that are one picture's, as far as their names tell."""

    xmp: str | None = None
    # One that is named by the stem alone, and the names of the pictures with that stem, this one first.
    stem_xmp: str | None = None
    namesakes: tuple[str, ...] = ()
    # The likeliest first. Where a name leaves a doubt, the title inside must agree with `title`.
    jsons: tuple[str, ...] = ()
    title: str = ""
    # If there is one, the JSON is this other picture's, and counts only if the two look alike.
    original: str | None = None
    # Those of `jsons` that are excluded, or may be such a picture's. They can keep this one out, and say nothing else.
    private_jsons: tuple[str, ...] = ()
    # Why an iCloud table leaves it out, if the excluded tables count too.
    private_mark: str | None = None
    aaes: tuple[str, ...] = ()
    clips: tuple[str, ...] = ()
    # For a clip, the pictures that have it among their `clips`.
    stills: tuple[str, ...] = ()
    # Whether a picture that is kept out would have it, too.
    has_private_still: bool = False
    # Whether one that is kept out in another folder has the name for it.
    has_private_namesake: bool = False
    listed: Listed = Listed()

    @property
    def paths(self) -> list[str]:
        return list(filter(None, (self.xmp, self.stem_xmp, *self.jsons, *self.aaes, *self.clips)))


class Companion(NamedTuple):
    """A file that goes with the picture at `owner`. A "list" is one that many pictures share."""

    owner: str
    path: str
    kind: Literal["xmp", "json", "aae", "video", "list"]


class Description(NamedTuple):
    metadata: Metadata
    companions: tuple[Companion, ...] = ()
    faults: tuple[Fault, ...] = ()
