"""Reading a sidecar's bytes, within a limit."""

import os

# The walk saw a regular file. Should it have become a link or a pipe since, it is neither followed nor waited for.
_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class Malformed(Exception):
    """Its argument follows "the sidecar", and holds nothing from the file."""

    @property
    def reason(self) -> str:
        return f"the sidecar {self}"


def start_of(path: str, length: int) -> bytes:
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _FLAGS)) as file:
            return file.read(min(length, os.fstat(file.fileno()).st_size))
    except OSError as error:
        raise Malformed(f"cannot be read: {(error.strerror or 'input error').lower()}") from error


def content_of(path: str, most: int) -> bytes:
    content = start_of(path, most + 1)
    if len(content) > most:
        raise Malformed(f"is larger than the limit of {most // 2**20} MB")
    if not content:
        raise Malformed("is empty")
    return content
