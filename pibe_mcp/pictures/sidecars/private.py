"""Which files may be an excluded picture's or video's. That one is never opened, so only names can tell.

`takeout_private` decides on the JSON files that a Takeout's rules give to any picture.
"""

from collections.abc import Iterable

from pibe_mcp.pictures.names import (
    CLIP_ENDINGS,
    aae_names,
    clip_names,
    key_of,
    may_have_sidecars,
    numbered_after,
    stem_of,
)


class PrivateNames:
    def __init__(self, private: Iterable[str], shown: Iterable[str]) -> None:
        """The names of a folder's files that are kept out, and of the others."""
        owners = [key_of(name) for name in private if may_have_sidecars(name)]
        self._clips = {clip for name in owners for clip in clip_names(name)}
        self._private = {each for name in owners for each in (name, stem_of(name), *aae_names(name))} | self._clips
        self._shown_names = {key_of(name) for name in shown if may_have_sidecars(name)} if owners else set()
        self._shown = self._shown_names | set(map(stem_of, self._shown_names))

    def may_own(self, name: str) -> bool:
        """The longest start of the name that is a file's decides: a.png.xmp is a.png's, even if a.jpg is private."""
        key = key_of(name)
        if key.endswith(CLIP_ENDINGS):
            return key in self._clips
        if numbered_after(key) in self._private and stem_of(key) not in self._shown_names:
            return True
        while key not in self._private:
            if key in self._shown or key == stem_of(key):
                return False
            key = stem_of(key)
        return True
