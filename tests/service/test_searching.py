import numpy as np
import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.models import Pixels, registered
from tests.state import create, refs, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


class Colours(Pixels):
    """A text may name several colours. The odds are set so that only a picture of that colour fits."""

    name, scale, bias = "colours", 60.0, -55.0

    def text_encoder(self):
        one = super().text_encoder()

        def embed(text):
            vector = sum(map(one, text.split()))
            return vector / np.linalg.norm(vector)

        return embed


@pytest.fixture
async def worded(tmp_path):
    """Twelve pictures each of red, yellow, green and blue."""
    for number in range(48):
        family = ("red", "yellow", "green", "blue")[number % 4]
        samples.save(tmp_path / "photos" / family / f"{number}.jpg", samples.picture(number, family))
    with registered(Colours()):
        async with Pibe.open(tmp_path / "collection") as pibe:
            await pibe.scan(tmp_path / "photos")
            yield pibe


async def test_what_is_not_there_is_said_and_no_album_is_offered(worded):
    blues = (await state(worded)).in_folder("blue")
    await worded.change(create("Blues", blues))
    assert (await worded.call("search", text="red")).facts["cut"] != 0
    for narrowing, searched in (
        ({"within": "Blues"}, 12),
        ({"where": {"folder": "green"}}, 12),
        ({"within": "Blues", "unlike": blues[:6], "varied": True}, 6),
    ):
        found = await worded.call("search", text="red", **narrowing)
        assert (found.facts["cut"], found.facts["ranked"], found.facts["clusters"]) == (0, searched, [])
        assert f"Nothing fits, of {searched} images" in found.text and "preview" not in found.text
    again = await worded.call("search", sheet=found.facts["sheet"], start=2)
    assert again.facts["cut"] == 0 and "Nothing fits" in again.text
    assert (await worded.call("search", text="red", within="Blues", like=blues[:1])).facts["cut"] != 0


async def test_one_picture_is_enough_for_a_subject_to_be_there(worded):
    reds = (await state(worded)).in_folder("red")
    found = await worded.call("search", text="red", exclude=reds[1:])
    assert found.facts["cut"] != 0 and refs(found)[0] == reds[0]


async def test_without_takes_words_beside_a_text_or_examples_or_alone(worded):
    now = await state(worded)
    reds, yellows = now.in_folder("red"), now.in_folder("yellow")
    for unwanted, others in (("yellow", reds), ("red", yellows)):
        assert set(refs(await worded.call("search", text="red yellow", without=unwanted, limit=6))) <= set(others)
        found = await worded.call("search", like=[*reds[:2], *yellows[:2]], without=unwanted, start=5, limit=8)
        assert len(set(refs(found)) & set(others)) > 4
    for varied in (False, True):
        found = await worded.call("search", without="red", varied=varied, limit=12)
        assert len(refs(found)) == 12 and set(refs(found)).isdisjoint(reds) and found.facts["cut"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"like": ["i1"], "without": "night"}, "needs the semantic model"),
        ({"text": "Night", "without": "night "}, "say the same"),
        ({"order": "spread", "without": "night"}, "Drop `order`"),
        ({"order": "outliers", "varied": True}, "Drop `order`"),
    ],
)
async def test_what_cannot_be_searched_is_refused(pibe, arguments, message):
    with pytest.raises(PibeError, match=message):
        await pibe.call("search", **arguments)


async def test_varied_needs_no_words_and_top_keeps_what_it_showed(pibe):
    now = await state(pibe)
    reds, blues = now.in_folder("red"), now.in_folder("blue")
    chosen = await pibe.call("search", varied=True, unlike=reds, limit=12)
    assert [family for family in samples.FAMILIES if set(refs(chosen)).isdisjoint(now.in_folder(family))] == ["red"]
    alike = await pibe.call("search", varied=True, like=[*reds[:5], *blues[:5]], limit=2)
    assert set(refs(alike)) & set(reds) and set(refs(alike)) & set(blues)
    for number, found in enumerate((chosen, alike)):
        assert f"top={len(refs(found))}," in found.text
        await pibe.change(create(f"Calendar {number}", [found.facts["sheet"]], top=2, take=True))
        assert (await state(pibe)).members(f"Calendar {number}") == set(refs(found)[:2])


async def test_ranked_counts_what_was_searched_however_much_is_kept(pibe, monkeypatch):
    monkeypatch.setattr("pibe_mcp.service.viewing.search.DEPTH", 20)
    for arguments in ({"like": ["i1"]}, {"order": "spread"}, {"order": "outliers"}):
        facts = (await pibe.call("search", **arguments, exclude=["i2"], limit=5)).facts
        assert facts["ranks"] < facts["ranked"] == 179
    nothing = (await pibe.call("search", like=["i1"], exclude=["c0"])).facts
    assert (nothing["ranked"], nothing["cut"]) == (0, 0)


async def test_the_legend_names_each_album_once_and_gives_every_rank(pibe):
    ranking = refs(await pibe.call("search", like=["i1"], limit=15))
    await pibe.change(create("Best", [*ranking[:12], ranking[13]]))
    lines = (await pibe.call("search", like=["i1"], limit=15)).text.splitlines()
    assert lines[2].startswith("In “Best” (c")
    assert lines[2].endswith(
        f"): #1–10 {' '.join(ranking[:10])}, #11–12 {ranking[10]} {ranking[11]}, #14 {ranking[13]}"
    )
    assert lines[3] == f"In no album: #13 {ranking[12]}, #15 {ranking[14]}"


async def test_images_without_a_guess_come_last_on_their_albums_line(pibe, monkeypatch):
    first, second, third = refs(await pibe.call("search", like=["i1"], limit=3))
    monkeypatch.setattr(pibe.collection.meaning, "subjects", lambda *_: {int(second[1:]): "boat?"})
    text = (await pibe.call("search", like=["i1"], limit=3)).text
    assert f"\nIn no album: boat? #2 {second}; no guess #1 {first}, #3 {third}\n" in text


async def test_no_cluster_is_offered_just_because_all_that_was_searched_is_shown(pibe):
    few = (await state(pibe)).in_folder("blue")[:6]
    await pibe.change(create("Few", few))
    found = (await pibe.call("search", like=["i1"], within="Few")).facts
    assert (found["cut"], found["ranked"], found["clusters"]) == (None, 6, [])


async def test_the_cut_of_an_earlier_search_counts_only_the_hits_that_are_left(worded):
    now, found = await state(worded), await worded.call("search", text="red")
    hits = refs(found)[: found.facts["cut"]]
    await scan_inline(worded, exclude=[now.images[hit]["paths"][0] for hit in hits[:-2]])
    again = await worded.call("search", sheet=found.facts["sheet"])
    assert refs(again)[: again.facts["cut"]] == hits[-2:]


async def test_a_search_mentions_take_only_if_it_shows_images_that_are_in_albums(worded):
    found = await worded.call("search", text="red")
    await worded.change(create("Reds", refs(found)[:2]))
    assert "take=true" not in found.text and "take=true" in (await worded.call("search", text="red")).text
