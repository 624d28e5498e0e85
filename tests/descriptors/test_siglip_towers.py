import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pibe_mcp.descriptors.graph import FUSED, Graph, quantize
from pibe_mcp.descriptors.runtime import open_session
from pibe_mcp.descriptors.siglip.towers import ImageTower, TextTower, Tokenizer
from pibe_mcp.errors import PibeError
from tests.descriptors.siglip_model import FOLDER, PICTURES, REFERENCE, needs_model


@pytest.fixture(scope="module")
def images():
    return ImageTower(FOLDER)


@pytest.fixture(scope="module")
def texts():
    return TextTower(FOLDER)


def test_the_int8_product_does_not_saturate_on_the_largest_inputs():
    codes, scale = quantize(np.random.default_rng(0).uniform(-1, 1, (768, 64)).astype(np.float32))
    graph = Graph(None, None, 1)
    product = graph.op("DynamicQuantizeMatMul", graph.input("x", np.float32, 8, 768), codes, scale, domain=FUSED)
    [result] = open_session(graph.finish(product).SerializeToString(), 1).run(None, {"x": np.ones((8, 768), "f")})
    assert np.allclose(result, codes.sum(axis=0) * scale, atol=1e-3)
    assert 255 * np.abs(codes[::2].astype(int) + codes[1::2]).max() < 2**15


@needs_model
def test_the_image_tower_agrees_with_transformers(images):
    vectors = images.embed(PICTURES)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    # Processors round int8 products differently, and a flat drawing feels that most. A wrong graph is far below both.
    cosines = np.sum(vectors * REFERENCE["image_vectors"], axis=1)
    assert cosines.mean() >= 0.98 and cosines.min() >= 0.95


@needs_model
def test_a_pictures_vector_depends_on_neither_its_batch_nor_its_mode(images):
    assert np.array_equal(images.embed(PICTURES[2:])[1], images.embed([PICTURES[3].convert("L")])[0])
    assert images.embed([]).shape == (0, 768)


@needs_model
def test_the_tokenizer_agrees_with_transformers():
    tokenizer = Tokenizer(FOLDER / "spiece.model")
    assert np.vstack([tokenizer.tokens(text) for text in REFERENCE["texts"]]).tolist() == REFERENCE["tokens"].tolist()


@needs_model
def test_the_text_tower_agrees_with_transformers_from_several_threads(texts):
    with ThreadPoolExecutor(3) as pool:
        vectors = np.stack(list(pool.map(texts.embed, REFERENCE["texts"])))
    assert np.sum(vectors * REFERENCE["text_vectors"], axis=1).min() >= 0.98


@needs_model
def test_a_text_finds_its_picture(texts):
    found = [(REFERENCE["image_vectors"] @ texts.embed(name)).argmax() for name in REFERENCE["names"]]
    assert found == [0, 1, 2, 3]


@needs_model
def test_changing_a_returned_vector_does_not_change_the_next_answer(texts):
    texts.embed("house")[:] = 0
    assert np.linalg.norm(texts.embed("house")) == pytest.approx(1)


@needs_model
@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no words"), (" \n?!", "no words"), ("\ud800", "no words"), ("dog " * 64, "64 tokens")],
    ids=["empty", "punctuation", "surrogate", "long"],
)
def test_text_that_the_model_cannot_read_is_refused(texts, text, cause):
    with pytest.raises(PibeError, match=cause):
        texts.embed(text)


@needs_model
def test_the_longest_text_is_read_whole(texts):
    assert not np.array_equal(texts.embed("dog " * 62 + "cat"), texts.embed("dog " * 63))


@needs_model
def test_running_the_model_writes_no_file_and_prints_nothing(tmp_path):
    code = (
        "import pathlib, sys; from pibe_mcp.descriptors.siglip.towers import TextTower;"
        "TextTower(pathlib.Path(sys.argv[1])).embed('dog')"
    )
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "TMPDIR"], str(tmp_path))
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")} | places
    done = subprocess.run([sys.executable, "-c", code, FOLDER], env=env, cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout == b""
    assert list(tmp_path.iterdir()) == []
