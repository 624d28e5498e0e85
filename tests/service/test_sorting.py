"""`sort`, `confirm` and the sheets of suggestions. The families of the samples are far apart, so no call is close."""

import re
import shutil

import pytest

from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.sorting.words import Words, texts_of
from tests import samples
from tests.models import Colours, registered
from tests.service.going_back import client
from tests.state import create, move, refs, state

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
async def scanned(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worded") / "collection"
    with registered(Colours()):
        async with Pibe.open(folder) as pibe:
            await pibe.scan(template / "photos")
    return folder


@pytest.fixture
async def worded(scanned, tmp_path):
    """180 pictures on a model that reads the families' names."""
    with registered(Colours()):
        async with Pibe.open(shutil.copytree(scanned, tmp_path / "worded")) as pibe:
            yield pibe


async def families(pibe):
    now = await state(pibe)
    return {name: now.in_folder(name) for name in samples.FAMILIES}


async def albums(pibe):
    return (await state(pibe)).albums()


def sort(*names, **fields):
    return {"do": "sort", **({"into": list(names)} if names else {}), **fields}


async def test_names_alone_sort_a_library_and_what_fits_nowhere_stays_out(worded):
    known, start = await families(worded), await state(worded)
    into = [{"name": "Warm/Red"}, {"name": "Cold / Sea", "about": "cyan, blue, but not green"}]
    preview = await worded.call("preview", actions=[sort(*into)])
    report = preview.facts["sort"]
    assert [(album["path"], album["count"]) for album in report["albums"]] == [("Warm/Red", 30), ("Cold/Sea", 60)]
    assert (report["filed"], report["unsure"] + report["nowhere"]) == (90, 90)
    assert report["headings"] == {"Warm": 30, "Cold": 60} and "In all: “Warm” 30, “Cold” 60." in preview.text
    assert all(album["least_sure"] for album in report["albums"])
    assert {tile["to"] for tile in preview.facts["tiles"]} == {album["ref"] for album in report["albums"]}
    assert (await state(worded)).digest == start.digest
    await worded.call("commit", preview=preview.facts["preview"])
    sea = {*known["cyan"], *known["blue"]}
    assert await albums(worded) == {"Warm": set(known["red"]), "Red": set(known["red"]), "Cold": sea, "Sea": sea}
    await worded.call("undo")
    assert (await state(worded)).digest == start.digest
    await worded.verify(recompute=True)


async def test_the_preview_guesses_what_fits_nowhere(worded, monkeypatch):
    known = await families(worded)
    guesses = {int(image[1:]): f"{name}?" for name in ("red", "green") for image in known[name]}
    meaning = worded.collection.meaning
    monkeypatch.setattr(meaning, "subjects", lambda _, images: {i: guesses[i] for i in images if i in guesses})
    preview = await worded.call("preview", actions=[sort({"name": "Red"})])
    ((subject, example),) = preview.facts["sort"]["nowhere_subjects"].items()
    assert (
        subject == "green?" and example in known["green"] and f"with an example each: green? {example}." in preview.text
    )
    amended = await worded.call("preview", preview=preview.facts["preview"], actions=[create("Green", known["green"])])
    assert not amended.facts["sort"]["nowhere_subjects"]
    left_out = [facts["sort"]["unsure"] + facts["sort"]["nowhere"] for facts in (preview.facts, amended.facts)]
    assert left_out == [150, 120]


async def test_all_says_how_many_it_files_that_fit_nowhere(worded):
    careful = await worded.call("preview", actions=[sort("red", "blue")])
    forced = await worded.call("preview", actions=[sort("red", "blue", all=True)])
    nowhere = re.search(r"(\d+) that fit nowhere", careful.text)[1]
    assert f"`all` files {nowhere} images that fit nowhere" in forced.text and "`all` files" not in careful.text
    assert "all=true files the rest" in careful.text and "all=true" not in forced.text


async def test_all_files_everything_and_a_filter_narrows_the_sort(worded):
    known = await families(worded)
    await worded.change(sort("red", "blue", all=True, where={"since": "2021-05"}))
    made = await albums(worded)
    assert made["red"] | made["blue"] == {*known["blue"], *known["pink"]} and made["blue"] >= set(known["blue"])


async def test_without_a_text_model_existing_albums_teach(pibe):
    known = await families(pibe)
    with pytest.raises(PibeError, match="no albums to learn from"):
        await pibe.change(sort())
    with pytest.raises(PibeError, match="Nothing is known of “Red”.*needs the semantic model.*Put a few images"):
        await pibe.change(sort("Red"))
    await pibe.change(create("One", known["red"][:4]), create("Two", known["blue"][:4]))
    assert "by colour alone" in (await pibe.call("preview", actions=[sort()])).text
    await pibe.change(sort())
    assert await albums(pibe) == {"One": set(known["red"]), "Two": set(known["blue"])}
    await pibe.verify(recompute=True)


async def test_a_name_that_describes_nothing_gives_way_to_the_members(worded):
    known = await families(worded)
    await worded.change(create("Red", known["green"][:15]), create("Summer", known["blue"][:15]), sort())
    assert await albums(worded) == {"Red": set(known["green"]), "Summer": set(known["blue"])}


async def test_other_albums_are_left_alone_unless_taken(worded):
    await worded.change(create("Mine", ["c0"], where={"until": "2021-01-10T12:04"}))
    preview = await worded.call("preview", actions=[sort("red", images=["c0"])])
    assert (preview.facts["moved"], preview.facts["left_in_other_albums"]) == (25, 5)
    assert (await worded.call("preview", actions=[sort("red", take=True)])).facts["moved"] == 30


async def test_an_album_is_sorted_into_albums_below_it(worded):
    known = await families(worded)
    await worded.change(create("Some", known["red"][:20] + known["blue"][:20]), sort("red", "blue", under="Some"))
    now = await state(worded)
    assert now.members("red") == set(known["red"][:20]) and now.named("Some") in now.path(now.named("blue"))


async def test_a_second_sort_keeps_every_correction_until_it_is_undone(worded):
    red = (await families(worded))["red"]
    await worded.change(sort("red", "blue"))
    few = (await worded.call("search", like=red[5:8], within="red", limit=3)).facts["sheet"]
    await worded.change(move([few], "c0", take=True))
    await worded.change(move([red[0]], "blue"), move([red[1]], "c0"))
    await worded.change(sort(take=True, all=True))
    made = await albums(worded)
    assert red[0] in made["blue"] and red[1] not in made["red"] | made["blue"] and made["red"].isdisjoint(red[5:8])
    for _ in range(3):
        await worded.call("undo")
    await worded.change(move(["red"], "c0"))
    await worded.change(sort())
    assert (await albums(worded))["red"] == set(red)


@pytest.mark.parametrize(
    ("into", "message"),
    [
        (["Home/red", "Away/red"], "“Home/red” and “Away/red” can't be told apart.*`about`"),
        ([{"name": "A", "about": "red"}, {"name": "B", "about": "Red."}], "can't be told apart"),
        (["red", "Red"], "twice"),
        ([{"name": "red", "about": "red " * 100}], "has 399 characters, and a sort takes 300"),
        ([f"album {number}" for number in range(201)], "at most 200"),
        (["?!"], "no words that the model can read"),
        ([" / "], "is not a name"),
        (["Trips/c12"], "would read as a ref"),
        ([{"name": "red", "abut": "x"}], "Did you mean `about`"),
    ],
)
async def test_albums_that_cannot_be_sorted_into_are_refused(worded, into, message):
    with pytest.raises(PibeError, match=message):
        await worded.call("preview", actions=[sort(*into)])


def test_a_description_is_read_in_parts_and_without_its_exceptions():
    assert texts_of("Sea_life", "Fish, corals and divers, but no boats. Wrecks") == [
        "fish, corals and divers, . wrecks",
        *("fish", "corals", "divers", "wrecks", "sea life"),
    ]


async def test_a_description_outranks_another_albums_name(worded):
    await worded.change(*({"do": "create", "name": name} for name in ("Red", "Mine", "Reds")))
    await worded.change(*({"do": "describe", "cluster": n, "text": t} for n, t in (("Mine", "red"), ("Reds", "blue"))))
    tree = (await worded.collection.current()).tree
    reds = as_ids(int(ref[1:]) for ref in (await families(worded))["red"])
    named, described, named_only = Words.of(worded.collection, tree, sorted(tree.names)).said(reds).T
    assert named == pytest.approx(described, abs=0.01) and (named_only < described - 1).all()


async def test_a_sample_teaches_the_rest(worded, monkeypatch):
    for name, value in {"SELECTED": 40, "SCOUTED": 100, "LEADS": 2}.items():
        monkeypatch.setattr(f"pibe_mcp.service.sorting.judging.{name}", value)
    monkeypatch.setattr("pibe_mcp.collection.examples.CHUNK", 50)
    monkeypatch.setattr("pibe_mcp.service.sorting.misfiled.EXAMPLES", 60)
    known = await families(worded)
    await worded.change(sort(*samples.FAMILIES, all=True))
    assert await albums(worded) == {name: set(images) for name, images in known.items()}
    await worded.call("undo")
    await worded.change(*(create(name, images) for name, images in known.items() if name not in ("red", "green")))
    await worded.change(create("Mostly red", known["red"] + known["green"][:1]), create("Green", known["green"][1:]))
    assert refs(await worded.call("search", order="misfiled")) == known["green"][:1]


@pytest.fixture
async def planted(pibe):
    """Three albums. Four blue pictures and two green ones are in Red."""
    known = await families(pibe)
    wrong = known["blue"][:4] + known["green"][:2]
    await pibe.change(
        create("Red", known["red"] + wrong), create("Blue", known["blue"][4:]), create("Green", known["green"][2:])
    )
    return wrong


async def test_the_misfiled_come_in_groups_and_a_group_is_accepted(pibe, planted):
    sheet, now = await pibe.call("search", order="misfiled"), await state(pibe)
    assert {tile["ref"]: now.clusters[tile["to"]]["name"] for tile in sheet.facts["tiles"]} == dict(
        zip(planted, ["Blue"] * 4 + ["Green"] * 2, strict=True)
    )
    blue, green = sheet.facts["groups"]
    assert f"{blue['ref']} “Red” → “Blue”, 4: " in sheet.text and "No more remain" in sheet.text
    await pibe.change({"do": "move_image", "images": [green["ref"]]})
    assert (await albums(pibe))["Green"] >= set(planted[4:])
    assert set(refs(await pibe.call("search", order="misfiled"))) == set(planted[:4])


async def test_outliers_that_the_user_has_decided_on_come_last(pibe, planted):
    async def outliers():
        return refs(await pibe.call("search", order="outliers", within="Red"))

    first, second, *rest = await outliers()
    await pibe.change({"do": "confirm", "images": [first]})
    assert await outliers() == [second, *rest, first]
    await pibe.call("undo")
    assert await outliers() == [first, second, *rest]
    await pibe.change(move([stray := (await families(pibe))["pink"][0]], "Red"))
    assert (await outliers())[-1] == stray


async def test_single_images_are_accepted_from_the_latest_suggestions_of_this_session(pibe, planted):
    await pibe.call("search", order="misfiled")
    await pibe.call("look", images=planted[:1])
    accept = {"do": "move_image", "images": [planted[0], planted[-1]]}
    for caller, action in ((client(pibe, "other"), accept), (pibe, accept | {"images": [planted[0], "i170"]})):
        with pytest.raises(PibeError, match="`to` is missing"):
            await caller.change(action)
    await pibe.change(accept)
    now = await albums(pibe)
    assert planted[0] in now["Blue"] and planted[-1] in now["Green"] and set(planted[1:-1]) <= now["Red"]


async def test_what_is_confirmed_or_placed_by_hand_is_not_offered_again(pibe, planted):
    sheet = (await pibe.call("search", order="misfiled")).facts["sheet"]
    accept = {"do": "move_image", "images": [sheet], "except": planted[:1]}
    await pibe.change(accept, {"do": "confirm", "images": planted[:1]})
    await pibe.change(move([(await families(pibe))["red"][0]], "Green"))
    await pibe.scan(rebuild=True)
    done = await pibe.call("search", order="misfiled")
    assert (done.facts["ranked"], done.facts["remaining"]) == (0, 0) and "Nothing looks misfiled" in done.text
    for _ in range(3):
        await pibe.call("undo")
    assert set(refs(await pibe.call("search", order="misfiled"))) == set(planted)


async def test_a_tally_tells_a_confirmation_from_its_end(pibe, planted):
    await pibe.change({"do": "confirm", "images": planted[:2]})
    assert "2 images confirmed" in (await pibe.call("history", sessions=True)).text
    event = (await pibe.call("undo")).facts["event"]
    assert "2 images no longer confirmed" in (await pibe.call("history", event=event)).text


async def test_suggestions_are_paged_filtered_and_cut(pibe, planted):
    first = await pibe.call("search", order="misfiled", limit=4)
    rest = await pibe.call("search", sheet=first.facts["sheet"], start=5)
    assert (first.facts["remaining"], rest.facts["remaining"]) == (2, 0)
    assert {*refs(first), *refs(rest)} == set(planted)
    assert set(refs(await pibe.call("search", order="misfiled", where={"folder": "green"}))) == set(planted[4:])
    assert not refs(await pibe.call("search", order="misfiled", within="Blue"))
    everything = {"do": "move_image", "images": [first.facts["sheet"]], "top": 6}
    assert (await pibe.call("preview", actions=[everything])).facts["moved"] == 6


async def test_an_old_sheet_does_not_overrule_what_happened_since(pibe, planted):
    accept = {"do": "move_image", "images": [(await pibe.call("search", order="misfiled")).facts["sheet"]]}
    await pibe.change(create("Kept", planted[:1]), {"do": "confirm", "images": planted[1:2]})
    await pibe.change({"do": "dissolve", "cluster": "Green"}, create("Green", (await families(pibe))["pink"]))
    assert planted[1] not in refs(await pibe.call("search", sheet=accept["images"][0]))
    preview = await pibe.call("preview", actions=[accept])
    assert preview.facts["moved"] == 2 and "Left out 4 images: since that sheet" in preview.text


async def test_suggestions_say_what_they_need(pibe):
    with pytest.raises(PibeError, match="needs two albums"):
        await pibe.call("search", order="misfiled")
    with pytest.raises(PibeError, match="Drop `text`"):
        await pibe.call("search", order="unsure", text="boats")
    with pytest.raises(PibeError, match="`to` is missing"):
        await pibe.change({"do": "move_image", "images": ["i1"]})
    with pytest.raises(PibeError, match="has no group 2"):
        await pibe.change(move([(await pibe.call("browse")).facts["sheet"] + ".2"], "c0"))


async def test_the_unsure_wait_until_someone_decides(worded):
    """The two albums have the same description among others, so every red picture could be in either."""
    into = [{"name": "One", "about": "red, blue"}, {"name": "Two", "about": "red, green"}]
    preview = await worded.call("preview", actions=[sort(*into, where={"until": "2021-01"})])
    assert preview.facts["sort"]["unsure"] == 30 and "Hard to tell apart: “One” and “Two”" in preview.text
    await worded.call("commit", preview=preview.facts["preview"])
    waiting = refs(await worded.call("search", order="unsure"))
    assert len(waiting) == 30
    await worded.change({"do": "confirm", "images": waiting[:1]}, move(waiting[1:2], "One"))
    await worded.change(move(waiting[1:2], "c0"))
    sheet = await worded.call("search", order="unsure")
    assert set(refs(sheet)) == set(waiting[2:])
    await worded.change({"do": "move_image", "images": [sheet.facts["sheet"]]})
    assert "Nothing waits" in (await worded.call("search", order="unsure")).text


async def test_a_sort_is_carried_to_another_collection_without_a_model(worded, pibe, tmp_path):
    await worded.change(sort({"name": "Warm/Red", "about": "red"}, "blue"), {"do": "confirm", "images": ["i1"]})
    with open(tmp_path / "history.jsonl", "w") as file:
        await worded.write(file, format="history_jsonl")
    assert not (await pibe.replay(tmp_path / "history.jsonl")).facts["report"]
    assert (await albums(pibe))["Red"] == set((await families(pibe))["red"])


async def test_a_move_that_was_partly_reverted_no_longer_teaches(pibe):
    blue = (await families(pibe))["blue"]
    await pibe.change(create("Blue", blue))
    event = (await pibe.change(move(blue[:2], "c0"))).facts["event"]
    await pibe.change({"do": "revert", "event": event, "images": blue[:1]})
    await pibe.change(move(["Blue"], "c0", **{"except": blue[-10:]}), sort())
    assert (await albums(pibe))["Blue"] == set(blue) - {blue[1]}


async def test_corrections_that_the_words_got_wrong_do_not_silence_the_words(worded):
    known = await families(worded)
    await worded.change(create("red", []), move(known["green"][:5], "red"), sort("red", "blue"))
    assert (await albums(worded))["red"] >= set(known["red"])


async def test_a_hand_picked_album_is_neither_sorted_away_nor_misfiled(worded):
    known = await families(worded)
    await worded.change(sort("red", "blue"), create("Loose picks", known["green"][:2]))
    await worded.change(create("Best", known["red"][:4], under="red"))
    assert not refs(await worded.call("search", order="misfiled"))
    await worded.change(sort("red", "blue", take=True, all=True))
    made = await albums(worded)
    assert (made["Best"], made["Loose picks"]) == (set(known["red"][:4]), set(known["green"][:2]))


async def test_reverting_a_sort_for_one_image_corrects_it_and_for_an_album_starts_over(worded):
    known = await families(worded)
    first = (await worded.change(sort("red"))).facts["event"]
    second = (await worded.change(sort("blue"))).facts["event"]
    await worded.change({"do": "revert", "event": first, "images": known["red"][:1]})
    await worded.change({"do": "revert", "event": second, "cluster": "blue"}, sort("red", "blue"))
    assert await albums(worded) == {"red": set(known["red"][1:]), "blue": set(known["blue"])}


async def test_a_sort_into_other_albums_leaves_the_unsure_waiting(worded):
    into = [{"name": "One", "about": "red, blue"}, {"name": "Two", "about": "red, green"}]
    preview = (await worded.call("preview", actions=[sort(*into, where={"until": "2021-01"})])).facts
    with pytest.raises(PibeError, match=f"only in a preview.*preview={preview['preview']}"):
        await worded.change({"do": "move_image", "images": [preview["sheet"]]})
    await worded.call("commit", preview=preview["preview"])
    await worded.change(sort("cyan", {"name": "", "about": ""}))
    assert (await worded.call("search", order="unsure")).facts["ranked"] == 30


async def test_a_search_that_found_nothing_files_nothing(worded):
    found = (await worded.call("search", text="pizza")).facts
    with pytest.raises(PibeError, match="found nothing that fits"):
        await worded.change(create("Pizza", [found["sheet"]], top=found["cut"]))
    assert (await worded.call("preview", actions=[create("Pizza", [found["sheet"]], top=2)])).facts["moved"] == 2


async def test_a_sort_is_stale_once_one_of_its_images_is_confirmed_where_it_is(worded):
    preview = await worded.call("preview", actions=[sort({"name": "Red"}, {"name": "Blue"})])
    await worded.change({"do": "confirm", "images": (await families(worded))["red"][:1]})
    with pytest.raises(PibeError, match="is stale"):
        await worded.call("commit", preview=preview.facts["preview"])


async def test_a_confirmation_is_stale_once_its_image_is_in_another_album(pibe):
    preview = await pibe.call("preview", actions=[{"do": "confirm", "images": ["i1"]}])
    await pibe.change(create("Album", ["i1"]))
    with pytest.raises(PibeError, match="is stale"):
        await pibe.call("commit", preview=preview.facts["preview"])


async def test_a_sort_counts_an_album_again_when_its_merging_is_dropped(worded):
    first = await worded.call("preview", actions=[sort({"name": "Red"}, {"name": "Blue"})])
    merge = {"do": "move_cluster", "cluster": "Red", "to": "Blue"}
    merged = await worded.call("preview", preview=first.facts["preview"], actions=[merge])
    again = await worded.call("preview", preview=merged.facts["preview"], drop=[2])
    assert again.facts["sort"]["filed"] == first.facts["sort"]["filed"] == 60


async def test_a_single_image_is_accepted_only_if_it_was_shown_and_not_confirmed_since(pibe, planted):
    shown = refs(await pibe.call("search", order="misfiled", limit=2))
    with pytest.raises(PibeError, match="`to` is missing"):
        await pibe.change({"do": "move_image", "images": sorted(set(planted) - set(shown))[:1]})
    preview = await pibe.call("preview", actions=[{"do": "move_image", "images": shown}])
    await pibe.change({"do": "confirm", "images": shown[:1]})
    with pytest.raises(PibeError, match="is stale"):
        await pibe.call("commit", preview=preview.facts["preview"])
