"""Commands for a person to paste, into whichever shell they use."""

import platform
import re
from collections.abc import Iterable

_PLAIN = re.compile(r"[A-Za-z0-9_/][A-Za-z0-9_/.:=-]*|--?[A-Za-z][A-Za-z-]*")
# What some shell still reads between double quotes. PowerShell takes curly quotes for straight ones.
_ACTIVE_ON_WINDOWS = re.compile(r'["$`“”„]|%.*%')
_ACTIVE_ELSEWHERE = re.compile(r'["$`“”„\\!]')


def command_line(words: Iterable[str]) -> str:
    """Reads the same in cmd, PowerShell and a POSIX shell, unless `only_shell` names one."""
    return " ".join(map(_word, words))


def only_shell(words: Iterable[str]) -> str | None:
    """The shell that a command is written for, when no spelling of its words suits them all."""
    if not any(map(_is_active, words)):
        return None
    return "PowerShell" if platform.system() == "Windows" else "a POSIX shell, such as bash or zsh"


def _is_active(word: str) -> bool:
    return bool((_ACTIVE_ON_WINDOWS if platform.system() == "Windows" else _ACTIVE_ELSEWHERE).search(word))


def _word(word: str) -> str:
    """A bare `--` is not plain: PowerShell takes it for its own, and passes on a quoted one."""
    on_windows = platform.system() == "Windows"
    if on_windows:
        # Windows takes either slash, and a backslash would escape a closing quote.
        word = word.replace("\\", "/")
    if _PLAIN.fullmatch(word):
        return word
    if not _is_active(word):
        return f'"{word}"'
    return "'" + (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) if on_windows else word.replace("'", "'\\''")) + "'"
