"""The one exception that users are meant to see."""

from typing import Literal

Code = Literal[
    "bad_argument",
    "bad_file",
    "not_found",
    "ambiguous",
    "exists",
    "limit",
    "no_change",
    "in_other_albums",
    "not_allowed",
    "stale",
    "other_author",
    "read_only",
    "private",
    "no_model",
    "damaged",
    "format",
    "disk",
    "stopped",
    "fault",
]


class PibeError(Exception):
    """A refusal, after which nothing has changed. `message` names the cause, and `hint` the next step."""

    def __init__(self, message: str, hint: str = "", code: Code = "stopped") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.message, self.hint = message, hint
        self.code: Code = code
