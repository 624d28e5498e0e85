"""The model's folder in PIBE's cache: built once from the published files, and checked when it is read."""

import os
import shutil
from pathlib import Path

from pibe_mcp.descriptors.siglip import sources
from pibe_mcp.descriptors.siglip.sources import NAME, PIECES, REVISION, WEIGHTS, sha256
from pibe_mcp.errors import PibeError
from pibe_mcp.progress import Progress

# Raise this whenever the graphs or their ranges change: each picture is then embedded again, in the background.
_GRAPH_VERSION = "int8.1"
MODEL_ID = f"{NAME}@{REVISION}+{_GRAPH_VERSION}"

GRAPHS = {"vision": "vision.onnx", "text": "text.onnx"}
_FILES = (*GRAPHS.values(), PIECES.name)


def prepared() -> Path | None:
    """The model's folder if it has been built. Cheap: contents are checked by `prepare` and by the towers."""
    home = _home()
    return home if all((home / name).is_file() and _seal(home / name).is_file() for name in _FILES) else None


def prepare(folder: Path | None = None, progress: Progress | None = None) -> Path:
    """Build whatever is missing or damaged, from the published files in `folder` or else from huggingface.co."""
    from filelock import FileLock

    home = _home()
    try:
        if not all(_intact(home / name) for name in _FILES):
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "lock"):
                _build(home, folder, progress or (lambda stage, done, total: None))
    except OSError as error:
        raise PibeError(
            f"The model could not be prepared in {home} ({error}).",
            "It needs 300 MB and the right to write there; PIBE_MODEL_CACHE names another place.",
            "no_model",
        ) from error
    return home


def checked(path: Path) -> Path:
    """A built file, unless it is damaged: most damage would otherwise give wrong vectors and no error."""
    if _intact(path):
        return path
    # Without its seal the model no longer counts as prepared, so the next scan builds it again.
    _seal(path).unlink(missing_ok=True)
    raise PibeError(
        f"The model file {path} is missing or damaged.", "A scan builds it again; nothing is lost.", "no_model"
    )


def _home() -> Path:
    from platformdirs import user_cache_path

    cache = os.environ.get("PIBE_MODEL_CACHE") or user_cache_path("pibe", appauthor=False)
    return Path(cache).absolute() / f"siglip-{REVISION[:8]}-{_GRAPH_VERSION}"


def _seal(path: Path) -> Path:
    return path.with_suffix(".sha256")


def _intact(path: Path) -> bool:
    return path.is_file() and _seal(path).is_file() and _seal(path).read_bytes() == sha256(path).encode()


def _build(home: Path, folder: Path | None, progress: Progress) -> None:
    # Another process may have done the work while this one waited for the lock.
    partial = home / "partial"
    if not _intact(home / PIECES.name):
        shutil.copyfile(sources.obtain(PIECES, folder, progress), partial)
        _publish(partial, home / PIECES.name)
    towers = [tower for tower, name in GRAPHS.items() if not _intact(home / name)]
    if not towers:
        return
    weights = sources.obtain(WEIGHTS, folder, progress)
    from pibe_mcp.descriptors.siglip.networks import int8_network

    for done, tower in enumerate(towers):
        progress("Converting the model", done, len(towers))
        partial.write_bytes(int8_network(weights, tower).SerializeToString())
        _publish(partial, home / GRAPHS[tower])
    progress("Converting the model", len(towers), len(towers))


def _publish(partial: Path, path: Path) -> None:
    digest = sha256(partial)
    partial.replace(path)
    partial.write_bytes(digest.encode())
    partial.replace(_seal(path))
