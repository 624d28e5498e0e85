import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import onnx
import pytest

from pibe_mcp.descriptors.siglip import files, networks
from pibe_mcp.descriptors.siglip.towers import ImageTower
from pibe_mcp.errors import PibeError


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A folder of two tiny files that pass for the published ones, and an empty cache."""
    folder = tmp_path / "published"
    folder.mkdir()
    for constant in ("WEIGHTS", "PIECES"):
        source = getattr(files, constant)
        name = source.name
        (folder / name).write_text(name)
        monkeypatch.setattr(
            files, constant, source._replace(size=len(name), sha256=hashlib.sha256(name.encode()).hexdigest())
        )
    monkeypatch.setenv("PIBE_MODEL_CACHE", str(tmp_path / "cache"))
    return folder


@pytest.fixture(autouse=True)
def built(monkeypatch):
    """The towers converted so far; each is a tiny graph."""
    towers = []

    def convert(path, tower):
        towers.append(tower)
        return onnx.ModelProto(doc_string=tower)

    monkeypatch.setattr(networks, "int8_network", convert)
    return towers


def test_the_model_is_built_once_however_many_ask_at_once(published, built, capsys):
    assert files.prepared() is None
    with ThreadPoolExecutor(4) as pool:
        homes = set(pool.map(files.prepare, [published] * 4))
    assert homes == {files.prepared()}
    assert built == ["vision", "text"]
    assert capsys.readouterr().out == ""


def test_a_prepared_model_no_longer_needs_its_source(published, tmp_path):
    assert files.prepare(published) == files.prepare(tmp_path / "gone")


def test_a_folder_without_the_model_is_refused(published, tmp_path):
    with pytest.raises(PibeError, match=r"There is no spiece\.model"):
        files.prepare(tmp_path)
    assert files.prepared() is None


def test_damaged_weights_in_a_folder_are_refused_and_left_alone(published):
    (published / "model.safetensors").write_text("half")
    with pytest.raises(PibeError, match="damaged, incomplete or from another model"):
        files.prepare(published)
    assert files.prepared() is None
    assert (published / "model.safetensors").read_text() == "half"


def test_a_damaged_tower_is_refused_and_then_built_again(published, built):
    home = files.prepare(published)
    (home / "vision.onnx").write_text("damaged")
    with pytest.raises(PibeError, match="damaged"):
        ImageTower(home)
    assert files.prepared() is None
    assert files.prepare(published) == files.prepared()
    assert built == ["vision", "text", "vision"]


def test_an_interrupted_build_carries_on(published, built):
    def interrupt(stage, done, total):
        if stage.startswith("Converting") and done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        files.prepare(published, interrupt)
    assert files.prepared() is None
    assert files.prepare(published) == files.prepared()
    assert built == ["vision", "text"]


def test_a_cache_that_cannot_be_written_is_explained(published, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(PibeError, match="PIBE_MODEL_CACHE"):
        files.prepare(published)


def test_asking_whether_the_model_is_prepared_imports_nothing_heavy(tmp_path):
    code = "import sys; from pibe_mcp.descriptors.siglip.files import prepared; prepared(); print(*sys.modules)"
    env = os.environ | {"PIBE_MODEL_CACHE": str(tmp_path)}
    modules = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "onnx", "onnxruntime", "huggingface_hub"} & set(modules.split())
