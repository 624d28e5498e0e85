"""A file's content hash: its SHA-256 or, since a video may take minutes to read, a marked hash of a sample of it.

Two files with one sampled hash may still differ. Whoever relies on every byte must check more.
"""

import filecmp
import hashlib
import os
from typing import BinaryIO

SAMPLED_ABOVE = 32 * 2**20
_MARK = "sampled:"
# Headers and indexes, and so every change of metadata, are at the two ends.
_END, _BLOCK, _BLOCKS = 2**20, 2**16, 64


def is_sampled(content: str) -> bool:
    return content.startswith(_MARK)


def hash_of(path: str, *, sampled: bool = False) -> str:
    """Raises OSError."""
    with open(path, "rb") as file:
        return _sampled_hash(file) if sampled else hashlib.file_digest(file, "sha256").hexdigest()


def is_as_scanned(file: BinaryIO, content: str, size: int, mtime: int) -> bool:
    """For a sampled hash. Nothing but the file's time vouches for the bytes between the samples."""
    status = os.fstat(file.fileno())
    return (status.st_size, status.st_mtime_ns) == (size, mtime) and _sampled_hash(file) == content


def _sampled_hash(file: BinaryIO) -> str:
    size = os.fstat(file.fileno()).st_size
    between = [(size * step // (_BLOCKS + 1), _BLOCK) for step in range(1, _BLOCKS + 1)]
    digest = hashlib.sha256(size.to_bytes(8))
    for start, length in [(0, _END), *between, (max(size - _END, 0), _END)]:
        file.seek(start)
        digest.update(file.read(length))
    return _MARK + digest.hexdigest()


def are_equal(path: str, other: str) -> bool:
    """Byte for byte, as they are now. Raises OSError."""
    # `filecmp` would answer from its cache while the sizes and times stay the same.
    filecmp.clear_cache()
    return filecmp.cmp(path, other, shallow=False)
