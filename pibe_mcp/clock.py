"""Times within a video, as players write them."""

# In seconds. The frames of a shorter video may lie within one second of each other.
_FINE_BELOW = 20


def length(seconds: float) -> str:
    """As in 0:07 and 1:02:03."""
    return _clock(max(round(seconds), 1))


def position(seconds: float, duration: float) -> str:
    whole, tenths = divmod(round(seconds * 10), 10)
    return f"{_clock(whole)}.{tenths}" if duration < _FINE_BELOW else _clock(whole)


def _clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"
