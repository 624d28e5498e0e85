from pathlib import Path

import numpy as np
import pytest

from pibe_mcp.analysers.dinov2 import DINOV2
from pibe_mcp.collection.meaning import unit
from pibe_mcp.errors import PibeError
from pibe_mcp.progress import silent
from pibe_mcp.scanning.reading import Metadata, Subject, Surroundings
from tests.descriptors.siglip_model import PICTURES


@pytest.mark.skipif(not DINOV2.is_ready(), reason="the quick model is not on this machine")
def test_it_agrees_with_transformers():
    vectors = np.array([DINOV2.analyse(Subject(Metadata(), Surroundings(""), image, image)) for image in PICTURES])
    reference = np.load(Path(__file__).parents[2] / "fixtures" / "dinov2_reference.npy")
    cosines = unit(vectors) @ unit(reference).T
    # Processors round int8 products differently. A wrong graph is far below this, as another picture is.
    assert cosines.diagonal().min() >= 0.95 and cosines[~np.eye(len(cosines), dtype=bool)].max() < 0.8


def test_a_folder_of_models_without_it_says_where_its_file_goes(tmp_path, monkeypatch):
    monkeypatch.setenv("PIBE_MODEL_CACHE", str(tmp_path / "cache"))
    (tmp_path / "model.safetensors").write_text("SigLIP's file has the same name")
    with pytest.raises(PibeError, match="no model.safetensors in .*dinov2-small"):
        DINOV2.prepare(tmp_path, silent)
    assert not DINOV2.is_ready()
