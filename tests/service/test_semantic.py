import pytest

from pibe_mcp.analysers.siglip import Siglip
from pibe_mcp.demo.pictures import draw
from pibe_mcp.descriptors.siglip import files
from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import create, refs, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


async def test_without_the_model_it_is_said_plainly_and_colour_works(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("PIBE_MODEL_CACHE", str(tmp_path / "cache"))
    async with Pibe.open(tmp_path / "collection") as pibe:
        status = await pibe.scan(photos, model_folder=str(tmp_path))
        assert (status.facts["images"], status.facts["descriptor"]) == (36, "color")
        assert "The semantic model is not available" in status.text
        assert "colour alone" in (await pibe.call("search", like=["i1"])).text
        with pytest.raises(PibeError, match="needs the semantic model.*not available"):
            await pibe.call("search", text="boats")


@pytest.mark.skipif(files.prepared() is None, reason="the model is not on this machine")
async def test_embedding_resumes_and_the_scan_switches_over_by_itself(tmp_path, monkeypatch):
    (photos := tmp_path / "photos").mkdir()
    subjects, embedded, embed = draw(photos, 36), [], Siglip.analyse

    def counting(*arguments):
        embedded.append(arguments)
        if len(embedded) == 17:
            raise PibeError("the power failed")
        return embed(*arguments)

    monkeypatch.setattr(Siglip, "analyse", counting)
    monkeypatch.setattr("pibe_mcp.scanning.batching.BATCH_FILES", 1)
    async with Pibe.open(tmp_path / "collection") as pibe:
        with pytest.raises(PibeError, match="power"):
            await scan_inline(pibe, folders=[str(photos)])
        assert "Only 16 of 36 images are embedded" in (await pibe.call("search", text="fish")).text
        await pibe.change(create("Mine", ["i1", "i2"]))
        await scan_inline(pibe)
        now, status = await state(pibe), (await pibe.call("status")).facts
        assert len(embedded) == 37 and now.albums() == {"Mine": {"i1", "i2"}}
        assert (status["head"], status["descriptor"], status["model"]) == ("e3", "semantic", files.MODEL_ID)
        assert set(refs(await pibe.call("search", text="fish under water", limit=3))) == set(
            map(now.at, subjects["fish"])
        )
        assert any(tile.get("guess") for tile in (await pibe.call("browse")).facts["tiles"])
        looked = await pibe.call("look", images=list(map(now.at, subjects["fish"])))
        # Which word a drawn fish gets is a close call, and differs between processors.
        assert all(f"{image['guess']} " in looked.text for image in looked.facts["details"] if image["guess"])
        with pytest.raises(PibeError, match="(?i)shorten|shorter"):
            await pibe.call("search", text="a very long story " * 40)
        assert (await pibe.call("undo")).facts["target"] == "e2"
        samples.save(photos / "new.jpg", samples.picture(1))
        assert (await pibe.scan()).facts["descriptor"] == "semantic"
        await pibe.call("redo")
        now = await state(pibe)
        assert len(now.leaf) == 37 and now.albums() == {"Mine": {"i1", "i2"}}
        await pibe.verify(recompute=True)
