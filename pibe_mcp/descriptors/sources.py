"""The published files of a model: from a folder, the Hugging Face cache or huggingface.co, checked by hash."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from pibe_mcp.errors import PibeError
from pibe_mcp.progress import Progress


class Source(NamedTuple):
    model: str
    revision: str
    name: str
    size: int
    sha256: str

    @property
    def page(self) -> str:
        return f"https://huggingface.co/{self.model}/tree/{self.revision}"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def obtain(source: Source, folder: Path | None, progress: Progress) -> Path:
    """The path of an intact copy of `source`. With a folder, the network is never used."""
    if folder is None:
        return _from_hub(source, progress)
    path = folder / source.name
    if not path.is_file():
        raise PibeError(f"There is no {source.name} in {folder}.", f"Copy it there from {source.page}.", "no_model")
    if not _intact(path, source, progress):
        raise PibeError(
            f"{path} is damaged, incomplete or from another model.",
            f"Replace it with the one at {source.page}.",
            "no_model",
        )
    return path


def _intact(path: Path, source: Source, progress: Progress) -> bool:
    progress(f"Checking {source.name}", 0, 1)
    return sha256(path) == source.sha256


def _from_hub(source: Source, progress: Progress) -> Path:
    from huggingface_hub import constants, is_offline_mode, try_to_load_from_cache

    # The environment variable of this name would come too late if the library had been imported already.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    by_hand = f"put the model's files from {source.page} in a folder and name it as the model's folder"
    cached = try_to_load_from_cache(source.model, source.name, revision=source.revision)
    if isinstance(cached, str) and _intact(Path(cached), source, progress):
        return Path(cached)
    if is_offline_mode():
        state = "is damaged" if isinstance(cached, str) else "has not been downloaded"
        raise PibeError(
            f"The model's {source.name} {state}, and HF_HUB_OFFLINE is set.", f"Unset it, or {by_hand}.", "no_model"
        )
    try:
        path = _download(source, progress, again=isinstance(cached, str))
    # The HTTP client, the Xet client and the file system share no narrower base class.
    except Exception as error:
        raise PibeError(
            f"The model could not be downloaded ({error}).",
            f"Check the connection and the free disk space and try again, or {by_hand}.",
            "no_model",
        ) from error
    if not _intact(path, source, progress):
        raise PibeError(f"The model's {source.name} arrived damaged.", f"Try again, or {by_hand}.", "no_model")
    return path


def _download(source: Source, progress: Progress, *, again: bool) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    notice = f"Downloading {source.name} of {source.model} from huggingface.co, once ({source.size / 1e6:.0f} MB)"

    class Relay(tqdm):  # type: ignore[type-arg]
        """A bar that draws nothing and passes its count on."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(notice, int(self.n), source.size)

        def update_transfer(self, n: int = 1) -> None:
            """Having this method keeps Xet from opening a second bar for bytes on the wire."""

        def set_transfer_postfix_str(self, text: str, refresh: bool = True) -> None:
            """Xet calls this on a bar that has `update_transfer`."""

    # One request without retries: offline, the download itself would back off for a long while before giving up.
    get_hf_file_metadata(hf_hub_url(source.model, source.name, revision=source.revision), token=False)
    progress(notice, 0, source.size)
    return Path(
        hf_hub_download(
            source.model, source.name, revision=source.revision, token=False, force_download=again, tqdm_class=Relay
        )
    )
