"""What an analyser is. There are two kinds: one gives a row of a table, and a model gives a vector."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from pibe_mcp.arrays import Vectors
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.progress import Progress

if TYPE_CHECKING:
    from pibe_mcp.pictures.sidecars.reading import Surroundings

Columns = tuple[Any, ...]


@dataclass(frozen=True)
class FileSubject:
    """One file without its pixels. `metadata` is what it says itself."""

    metadata: Metadata
    surroundings: "Surroundings"


@dataclass(frozen=True)
class Subject(FileSubject):
    """One decoded file. `image` has at least 224 pixels a side where the picture does, and `small` is the thumbnail."""

    image: Image.Image
    small: Image.Image


class Filmed(NamedTuple):
    """A model's result for a video. Its picture's vector places it in the tree, and search reads the others too."""

    vector: Vectors
    # By time, those of the frames that show something else.
    frames: dict[int, Vectors]


class Analyser(ABC):
    """`analyse` runs in worker processes, so an analyser must pickle.

    Give it a new `version` when its results improve. Those of the old version serve until each is replaced, so the two
    must be comparable. A model whose vectors are not comparable is a new analyser, with a name of its own.
    The old one stays registered, and serves until the tree switches.
    """

    name: str
    version: str = "1"
    # Whether it reads a file's own details and not its pixels. An image's result then draws on all of its files,
    # and `analyse` may be given a `FileSubject`.
    per_file = False

    @abstractmethod
    def analyse(self, subject: Subject) -> Any: ...

    def is_ready(self) -> bool:
        """Whether what it needs is on this machine. This must be cheap."""
        return True

    def prepare(self, folder: Path | None, progress: Progress) -> None:  # noqa: B027
        """Fetch and check what it needs, from the user's `folder` if there is one. Raises PibeError if it can't."""


class TableAnalyser(Analyser):
    """Its results are rows of a table that has the analyser's name. `image` is added in front of `columns`.

    A new version may add columns at the end. They are NULL in the rows of the old one.
    """

    columns: str
    # The columns that images are looked up by.
    indexed: tuple[str, ...] = ()

    @abstractmethod
    def analyse(self, subject: Subject) -> Columns: ...

    def merged(self, known: Columns, added: Columns, *, leads: bool) -> Columns:
        """With `per_file`: an image's row with one more file's, which `leads` if it is now the image's picture."""
        return known


class Model(Analyser):
    """Its results are vectors of `width` integers, which keeps cluster statistics exact. A tree is built on one."""

    width: int

    @abstractmethod
    def analyse(self, subject: Subject) -> Vectors: ...


class QuickModel(Model):
    """A model for a first look at a large library. It is cheap, a thumbnail is enough for it, and it gives int8."""

    # Fewer images than this are embedded soon enough without it.
    worth_from = 2_000
