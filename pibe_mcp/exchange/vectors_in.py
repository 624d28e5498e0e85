"""Reads an engineer's own vectors: a .npy matrix, and a list with the path of each row's picture."""

from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.text_in import check_utf8, read_text

MIN_DIMENSIONS, MAX_DIMENSIONS = 2, 4096

_NUMBERS_AT_ONCE = 1 << 22


def read_vectors(npy: Path, paths: Path) -> tuple[NDArray[Any], list[str]]:
    """The matrix [n, D], memory-mapped and of the type it was saved with, and the n paths as written.

    Every row has a length that is finite and above zero in float32. Messages count rows from 0, as NumPy does.
    """
    vectors = _open(npy)
    names = _read_paths(paths)
    if len(names) != len(vectors):
        hint = "Give one path a line, in the order of the rows, with no header."
        if len(names) == vectors.shape[1]:
            hint = "The matrix seems to be transposed: save it with one row for each picture."
        raise PibeError(f"{npy} has {len(vectors):,} rows, but {paths} has {len(names):,} paths.", hint, "bad_file")
    step = _NUMBERS_AT_ONCE // vectors.shape[1]
    for start in range(0, len(vectors), step):
        with np.errstate(over="ignore", invalid="ignore"):
            lengths = np.linalg.norm(vectors[start : start + step].astype(np.float32), axis=1)
        if len(bad := np.flatnonzero(~np.isfinite(lengths) | (lengths == 0))):
            row = start + int(bad[0])
            raise PibeError(
                f"{npy}, row {row} (counting from 0; {names[row]}) {_fault(vectors[row])}.",
                "Compute it again, or remove the row and its path.",
                "bad_file",
            )
    return vectors, names


def _open(npy: Path) -> NDArray[Any]:
    try:
        # Unlike `np.load`, this takes nothing but a plain array: no pickle and no archive.
        vectors: NDArray[Any] = np.lib.format.open_memmap(npy, mode="r")
    except OSError as error:
        raise PibeError(f"{npy} cannot be read: {error.strerror}.", "Check its name.", "disk") from error
    except (ValueError, OverflowError, SyntaxError, TokenError) as error:
        raise PibeError(
            f"{npy} is not a whole .npy file of numbers ({error}).",
            "Save one matrix with numpy.save(file, matrix).",
            "bad_file",
        ) from error
    if vectors.dtype.kind not in "fiu":
        raise PibeError(f"{npy} holds {vectors.dtype} values, not real numbers.", "Save it as float32.", "bad_file")
    if vectors.ndim != 2 or not len(vectors) or not MIN_DIMENSIONS <= vectors.shape[1] <= MAX_DIMENSIONS:
        raise PibeError(
            f"{npy} has the shape {vectors.shape}.",
            f"Save a matrix with one row for each picture and {MIN_DIMENSIONS} to {MAX_DIMENSIONS} columns.",
            "bad_file",
        )
    return vectors


def _read_paths(paths: Path) -> list[str]:
    lines: dict[str, int] = {}
    listing = read_text(paths)
    check_utf8(paths, listing, "UTF-8, one path a line")
    for line, text in enumerate(listing.rstrip().split("\n"), 1):
        name = text.strip()
        # Passing over it could pair every later path with the wrong row.
        if not name:
            raise PibeError(
                f"{paths}, line {line} is empty.", "Give one path a line, in the order of the rows.", "bad_file"
            )
        if lines.setdefault(name, line) != line:
            raise PibeError(
                f"{paths}, line {line} (row {line - 1}) repeats {name} from line {lines[name]}.",
                "Remove one of them and its row.",
                "bad_file",
            )
    return list(lines)


def _fault(row: NDArray[Any]) -> str:
    if np.isnan(row).any():
        return "contains NaN"
    if np.isinf(row).any():
        return "contains an infinite value"
    return "is too large or too small for float32" if row.any() else "is all zeros"
