"""A search's words: the model that reads them, their directions, and whether any image shows them."""

from dataclasses import dataclass

import numpy as np

from pibe_mcp.analysers.semantic import SemanticModel
from pibe_mcp.arrays import Floats32, Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import command
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.errors import PibeError
from pibe_mcp.ranking import Index
from pibe_mcp.ranking.cut import is_absent

# Some images match any text better than others do. Taking this much of the average text away evens that out.
COMMON = 0.6
# Only the first ranks add anything to the odds that a subject is there.
WITNESSES = 1_000
# A text of this many characters is a caption already, and more words could pass the model's limit.
CAPTION = 56


@dataclass
class Reader:
    meaning: Meaning
    model: int
    analyser: SemanticModel

    def direction(self, text: str | None) -> Floats32 | None:
        if not text:
            return None
        return np.asarray(self._embed(text) - COMMON * self.analyser.average_text(), np.float32)

    def finds_nothing(self, text: str, index: Index, ranking: Ids, searched: int) -> bool:
        """The odds are low for many a bare word, such as "cars", so the text gets a second chance as a caption."""
        analyser = self.analyser
        wordings = dict.fromkeys([text, analyser.caption.format(text) if len(text) < CAPTION else text])
        cosines = (index.cosines(ranking[:WITNESSES], self._embed(wording)) for wording in wordings)
        return all(is_absent(analyser.scale * each + analyser.bias, searched) for each in cosines)

    def _embed(self, text: str) -> Floats32:
        return self.meaning.embed(self.analyser, text).astype(np.float32)


def reader_of(collection: Collection, of_tree: int) -> Reader:
    """The tree's model or, before the tree has switched, the one that is being embedded."""
    meaning = collection.meaning
    if analyser := meaning.semantic(of_tree):
        return Reader(meaning, of_tree, analyser)
    coming = meaning.coming_model()
    if coming and (analyser := meaning.semantic(coming)) and meaning.has_vectors(coming):
        return Reader(meaning, coming, analyser)
    settings = collection.settings
    why, step = "no image is embedded yet", collection.guard.shown_report().problem or "`status` shows the progress."
    if settings.descriptor != "semantic":
        why = f"this collection uses {settings.descriptor} vectors"
        step = f"The user can run `{command(collection.folder, 'rebuild', '--descriptor', 'semantic')}`."
    message = f"Search by text needs the semantic model, and {why}."
    raise PibeError(message, f"{step} Search with `like` and `unlike` works now.", "no_model")
