"""The conditions of `where`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from pibe_mcp.lenient import Arguments, Ref

# A host may send 0 as text, which gets past the check for empty values.
Rating = Annotated[int, Field(ge=-1, le=5), AfterValidator(lambda stars: stars or None)]


class Where(Arguments):
    since: Ref | None = Field(None, description="Taken: 2019, 2019-07 or 2019-07-04")
    until: Ref | None = None
    undated: bool | None = None
    folder: Ref | None = None
    file: Ref | None = Field(None, description="Part of the name, or a glob")
    camera: Ref | None = None
    tag: Ref | None = Field(None, description="Tag or keyword")
    person: Ref | None = None
    place: Ref | None = Field(None, description="Town, region or country")
    caption: Ref | None = Field(None, description="Words")
    # A model that fills in every key takes the first choice.
    kind: Literal["any", "photo", "video", "screenshot"] = "any"
    rating: Rating | None = Field(None, description="At least")
    near: list[float] | None = Field(None, min_length=3, max_length=3, description="[latitude, longitude, km]")
    missing: bool | None = None
    in_album: bool | None = None
    added_after: Ref | None = Field(None, description="An event: new photos")

    @property
    def names_files(self) -> bool:
        """Whether it holds a path or a file's metadata."""
        return any((self.folder, self.file, self.camera, self.tag, self.near, self.place, self.person, self.caption))

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """False is a condition, unless it comes from a client that fills in every key and has no null to do it with."""
        meant = super().without_blanks(given)
        if meant.get("near") in ([0, 0, 0], (0, 0, 0)):
            del meant["near"]
        if all(given.get(name) is not None for name in cls.model_fields) and len(meant) < len(given):
            return {name: value for name, value in meant.items() if value is not False or name not in cls.model_fields}
        return meant


Filter = Annotated[Where, AfterValidator(lambda where: where if where.given else None)]
