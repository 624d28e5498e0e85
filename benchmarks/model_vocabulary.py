"""Embed the words of vocabulary.txt and write their int8 vectors into the package.

python -m benchmarks.model_vocabulary
"""

from importlib.resources import files

import numpy as np

from pibe_mcp.descriptors.siglip.files import prepare
from pibe_mcp.descriptors.siglip.towers import TextTower
from pibe_mcp.descriptors.siglip.vocabulary import FACETS, Word, read_entries

if __name__ == "__main__":
    tower = TextTower(prepare())
    prompts = [Word.parse(entry).prompts for entry in read_entries()]
    prompts += [[prompt] for facet in FACETS for prompt in facet.values()]
    vectors = np.stack([np.mean([tower.embed(prompt) for prompt in own], axis=0) for own in prompts])
    # Most of every text vector is common to all of them; the 8 bits go to the rest.
    mean = vectors.mean(axis=0)
    scales = np.abs(vectors - mean).max(axis=1, keepdims=True) / 127
    codes = np.rint((vectors - mean) / scales).astype(np.int8)
    np.savez_compressed(files("pibe_mcp.descriptors.siglip") / "vocabulary.npz", mean=mean, scales=scales, codes=codes)
