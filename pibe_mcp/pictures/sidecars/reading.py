"""All that is known of one file: what it says itself, and what its name and its sidecars add."""

import os
from dataclasses import replace
from functools import cached_property

from pibe_mcp.pictures.metadata import Metadata, overlay
from pibe_mcp.pictures.name_dates import date_in_name
from pibe_mcp.pictures.names import CLIP_ENDINGS
from pibe_mcp.pictures.opening import Malformed
from pibe_mcp.pictures.screenshots import is_named_so
from pibe_mcp.pictures.sidecars.beside import Beside, Companion, Description, Fault
from pibe_mcp.pictures.sidecars.takeout_names import agree


class Surroundings:
    def __init__(self, path: str, beside: Beside | None = None) -> None:
        self._path, self._beside = path, beside or Beside()

    @property
    def left_out(self) -> str | None:
        """Why its export has it out of sight, if it does."""
        exported, mark = self._exported
        return exported.metadata.left_out or mark or self._beside.private_mark

    @cached_property
    def live_clips(self) -> tuple[str, ...]:
        """The videos that are part of this picture."""
        from pibe_mcp.pictures.sidecars.live import is_part_of

        return tuple(clip for clip in self._beside.clips if is_part_of(clip, self._path))

    @property
    def is_live_clip(self) -> bool:
        """Whether this is a video that is part of a picture."""
        from pibe_mcp.pictures.sidecars.live import is_live

        return self._path.lower().endswith(CLIP_ENDINGS) and is_live(self._path, self._beside)

    def describe(self, own: Metadata) -> Description:
        """An export fills in what the file lacks, and has the later caption. An XMP sidecar outranks both."""
        from pibe_mcp.pictures.xmp import with_sidecar

        path, beside, (exported, _) = self._path, self._beside, self._exported
        metadata = own.dated(date_in_name(os.path.basename(path)))
        if is_named_so(path):
            metadata = replace(metadata, screenshot=True)
        if exported.metadata != Metadata():
            metadata = replace(overlay(exported.metadata, metadata), caption=exported.metadata.caption or own.caption)
        companions, faults = list(exported.companions), list(exported.faults)
        for sidecar, namesakes in ((beside.stem_xmp, beside.namesakes), (beside.xmp, ())):
            if sidecar:
                try:
                    if (with_it := with_sidecar(metadata, sidecar, namesakes)) is None:
                        continue
                    metadata = with_it
                except Malformed as error:
                    faults.append(Fault(sidecar, error.reason))
                companions.append(Companion(path, sidecar, "xmp"))
        companions += [Companion(path, aae, "aae") for aae in beside.aaes]
        companions += [Companion(path, clip, "video") for clip in self.live_clips]
        return Description(metadata, tuple(companions), tuple(faults))

    @cached_property
    def _exported(self) -> tuple[Description, str | None]:
        """A private JSON's mark of a deleted or locked photo comes apart, so that no description has it."""
        listed, title, original = self._beside.listed, self._beside.title, self._beside.original
        lists, faults = tuple(Companion(self._path, path, "list") for path in listed.lists), listed.faults
        without_json = Description(listed.metadata, lists, faults)
        for path in self._beside.jsons:
            from pibe_mcp.pictures.sidecars.takeout_json import read_photo

            with_it, is_private = (*lists, Companion(self._path, path, "json")), path in self._beside.private_jsons
            try:
                photo = read_photo(path)
            except Malformed as error:
                if original or is_private:
                    continue
                return Description(listed.metadata, with_it, (*faults, Fault(path, error.reason))), None
            if is_private:
                if photo and agree(photo.title, title):
                    return without_json, photo.metadata().left_out
            elif photo and agree(photo.title, title) and (not original or _look_alike(original, self._path)):
                return Description(overlay(listed.metadata, photo.metadata()), with_it, faults), None
            # Another program's JSON says nothing, and still travels with the picture that it is named for.
            elif not photo and os.path.splitext(path)[0] in (self._path, os.path.splitext(self._path)[0]):
                return Description(listed.metadata, with_it, faults), None
        return without_json, None


def _look_alike(*paths: str) -> bool:
    from pibe_mcp.pictures.decode import NotAPicture, Unreadable, decode
    from pibe_mcp.pictures.fingerprint import same_picture
    from pibe_mcp.pictures.thumbnails import SIDE, shrink

    try:
        return same_picture(*(shrink(decode(path, SIDE).image, SIDE) for path in paths))
    except (NotAPicture, Unreadable):
        return False
