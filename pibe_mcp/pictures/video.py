"""What is known of a video beyond its picture. Times are milliseconds from its start."""

import json
from typing import NamedTuple


class Video(NamedTuple):
    duration: int
    codec: str
    # The frames that were taken from it, in order, and the one of them that is its picture.
    times: tuple[int, ...]
    poster: int
    # Whether damage or a limit kept some of its frames out of reach.
    partial: bool = False

    def stored(self) -> str:
        return json.dumps(self)


def video_of(stored: str | None) -> Video | None:
    if stored is None:
        return None
    duration, codec, times, poster, partial = json.loads(stored)
    return Video(duration, codec, tuple(times), poster, partial)
