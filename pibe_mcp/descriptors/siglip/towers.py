"""Pictures and texts to unit vectors of one space."""

import os
import string
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pibe_mcp.descriptors.cache import checked
from pibe_mcp.descriptors.runtime import open_session, pixels
from pibe_mcp.descriptors.siglip import CONTEXT, SIDE
from pibe_mcp.descriptors.siglip.files import GRAPHS, PIECES
from pibe_mcp.errors import PibeError

DIMENSIONS = 768
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# Sixty-four tokens are too little work to share out further.
_TEXT_THREADS = 4


class ImageTower:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._session = open_session(checked(folder / GRAPHS["vision"]), threads)

    def embed(self, images: Sequence[Image.Image]) -> NDArray[np.float32]:
        """Unit rows, shape (n, 768)."""
        vectors = np.empty((len(images), DIMENSIONS), np.float32)
        # One at a time: a batch would share quantisation scales, and a vector would depend on its neighbours.
        for row, image in enumerate(images):
            vectors[row] = self._session.run(None, {"pixels": pixels(image, SIDE)})[0]
        return vectors


class Tokenizer:
    def __init__(self, pieces: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor(model_proto=pieces.read_bytes())

    def tokens(self, text: str) -> NDArray[np.int64]:
        """The text as the model saw its captions: lower case, no punctuation, padded. Shape (1, 64)."""
        words = " ".join(text.lower().translate(_NO_PUNCTUATION).split())
        # JSON can carry lone surrogates, which UTF-8 cannot.
        ids = self._pieces.encode(words.encode(errors="ignore"))
        if not ids:
            raise PibeError(
                "The search text has no words.", "Describe the picture, as in 'a dog on a beach'.", "bad_argument"
            )
        if len(ids) >= CONTEXT:
            raise PibeError(
                f"The search text is {len(ids)} tokens long and the model reads {CONTEXT - 1}.",
                "Shorten it to about 40 words.",
                "limit",
            )
        return np.array([ids + [self._pieces.eos_id()] * (CONTEXT - len(ids))], np.int64)


class TextTower:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer(checked(folder / PIECES.name))
        threads = min(_TEXT_THREADS, os.cpu_count() or 1)
        self._session = open_session(checked(folder / GRAPHS["text"]), threads)
        # Paging and feedback send the same text again and again. A sort repeats up to ten for each of 200 albums.
        self._remembered = lru_cache(maxsize=2_048)(self._run)

    def embed(self, text: str) -> NDArray[np.float32]:
        """A unit vector, shape (768,). The text goes in bare, which retrieves better than "a photo of …"."""
        return self._remembered(text).copy()

    def _run(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._session.run(None, {"tokens": self._tokenizer.tokens(text)})[0][0]
        return vector
