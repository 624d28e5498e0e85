"""For each way of excluding and of serving, no answer of any kind holds a trace of the private folder.

The calls are made from the table of tools and each tool's arguments, so a new tool is called without being listed here.
An argument that needs a particular value fails `test_every_argument_has_values` until it is given some.
"""

import itertools
import shutil
from contextlib import AsyncExitStack
from typing import get_args

import pytest
from mcp import Client, MCPError

from pibe_mcp.collection.folder import LOG
from pibe_mcp.errors import PibeError
from pibe_mcp.scanning.choices import Choices, choose
from pibe_mcp.server.server import build, explanation
from pibe_mcp.service import page
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.arguments.exchanging import Export
from pibe_mcp.service.tools import TOOLS
from tests.privacy.marked import CAPTION, MARKER, PLACE, PRIVATE, TAKEN, plant, traces_in, traces_of
from tests.state import create, state
from tests.stress.inline import InlinePool, scan_inline

pytestmark = pytest.mark.anyio
# The public pictures and the private ones, whichever way they are numbered.
IMAGES = [f"i{number}" for number in range(1, 16)]
FORMATS = get_args(Export.model_fields["format"].annotation)
# Filters that would find the private pictures. None holds the whole marker, so an echo of one is no trace.
WHERE = [{"folder": "2020"}, {"file": MARKER[:4]}, {"camera": MARKER[:4]}, {"until": "2000"}, {"near": [*PLACE, 5]}]
WHERE += [{"person": MARKER[:4]}, {"caption": CAPTION[:4]}, {"undated": False}]
VALUES = {
    **dict.fromkeys(("cluster", "within"), ("c0", "Album")),
    **dict.fromkeys(("at", "event", "since", "until"), ("e1", "e2")),
    **dict.fromkeys(("like", "unlike", "exclude", "between"), (IMAGES[:2], IMAGES[-2:], ["s1"])),
    "images": [*([image] for image in IMAGES), ["s1"], ["Album"]],
    "image": IMAGES,
    "sheet": ["s1", "s2"],
    "preview": ["p1", "p2", "p3"],
    "where": WHERE,
    "diff": [["e0", "e2"], ["e1", "e2"]],
    "actions": [[{"do": "split", "cluster": "c0", "by": by}] for by in ("folder", "date")]
    + [[{"do": "split", "cluster": "Album", "by": by}] for by in ("folder", "date")]
    + [[create("New", ["s1"], take=True)], [{"do": "revert", "to": "e1"}], [{"do": "revert", "event": "e2"}]]
    + [[{"do": "revert", "event": "e2", "cluster": "Album"}], [{"do": "sort", "take": True}]]
    + [[{"do": "order", "tag": "all", "images": ["s1"]}], [{"do": "confirm", "images": ["s1"]}]],
    "drop": [[1]],
    "format": FORMATS,
    "point": [[50, 80]],
    "folders": [["/"]],
    **{name: ["any"] for name in ("text", "without", "name", "reason", "session")},
    # Without a name, an export makes one up.
    "to": [],
}
# An argument is tried beside these, or its tool would only refuse it.
BESIDE = {
    "browse": {"subtree": True},
    "search": {"order": "spread"},
    "look": {"coordinates": True},
    "export": {"coordinates": True},
}


def values_of(name, field):
    if name in VALUES:
        return VALUES[name]
    kind = field.get("anyOf", [field])[0]
    return kind.get("enum") or {"boolean": [True], "integer": [1]}[kind["type"]]


def calls_of(tool):
    schema = tool.arguments.model_json_schema()
    values = {name: values_of(name, field) for name, field in schema["properties"].items()}
    required = schema.get("required", [])
    for number, picked in enumerate(itertools.product(*(values[name] for name in required))):
        base = dict(zip(required, picked, strict=True))
        yield base | BESIDE.get(tool.name, {})
        if number == 0 or tool.name == "export":
            yield base
            for name in values.keys() - required:
                for value in values[name][: 1 if tool.name == "export" else None]:
                    yield base | {name: value}
                    if name in ("where", "at", "cluster", "within", "preview", "sheet") and tool.name in BESIDE:
                        yield base | BESIDE[tool.name] | {name: value}


async def everything_shown(pibe, tmp_path):
    """Each answer with what asked for it. Those that read come first, and the scan last: it would erase."""
    tools = sorted(TOOLS.values(), key=lambda tool: (tool.name == "scan", tool.changes_tree or tool.name == "mark"))
    async with Client(build(pibe.collection)) as client:
        templates = [each.uri_template for each in (await client.list_resource_templates()).resource_templates]
        uris = [template.format(image=image) for template in templates for image in IMAGES]
        for uri in [*uris, *(str(each.uri) for each in (await client.list_resources()).resources)]:
            try:
                yield uri, (await client.read_resource(uri)).model_dump()
            except MCPError as error:
                yield uri, str(error)
        asks = [("pictures", {"images": IMAGES, "side": side}) for side in (320, 800)]
        asks += [("outline", {"open": [f"c{n}" for n in range(9)], "at": at}) for at in ("e1", "e2")] + [("pulse", {})]
        asks += [("story", {"image": image, "at": at}) for image in IMAGES for at in ("e1", "e2")]
        asks += [("stretch", {}), ("files", {"images": IMAGES}), ("gather", {"runs": [[1, 999]]})]
        asks += [("deeds", {"events": ["e1", "e2"]}), ("clusters", {"clusters": [f"c{n}" for n in range(9)]})]
        asks += [("session_list", {}), ("readiness", {}), ("export_size", {"format": "copies"})]
        sessions = [session for session, *_ in pibe.collection.trail.sessions()]
        asks += [("session_step", {"session": each, "step": step}) for each in sessions for step in range(1, 12)]
        asks += [("tag_order", {"tag": "all"}), ("occasions", {"months": [TAKEN[:7]]})]
        asks += [("timeline", {"at": at}) for at in ("e1", "e2")]
        asks += [(ask, {"image": image}) for ask in ("film", "occasion") for image in IMAGES]
        asks += [("offers", {"topic": topic}) for topic in ("date", "place", "person", "album", "tag", "camera")]
        asks += [("offers", {"text": text}) for text in (".", MARKER[:4], CAPTION[:4])]
        # The others only speak of a job or a preview by its number.
        assert page.ASKS.keys() - dict(asks).keys() == {
            "export_start",
            "export_state",
            "export_cancel",
            "preview_state",
        }
        asks += [
            (tool.name, given) for tool in tools if not tool.writes for given in itertools.islice(calls_of(tool), 3)
        ]
        for ask, arguments in asks:
            try:
                yield ask, await page.answer(pibe.collection, "the page", "page", {"ask": ask, "arguments": arguments})
            except PibeError as error:
                yield ask, explanation(error)
        for format in ("json", "csv"):
            yield format, (await pibe.call("export", format=format, at="e1", to=str(tmp_path / "out" / format))).text
        for session, *_ in pibe.collection.trail.sessions():
            await pibe.storyboard(session, tmp_path / "out" / f"{session}.html")
        for tool in tools:
            for arguments in itertools.islice(calls_of(tool), 1 if tool.name == "scan" else None):
                yield (tool.name, arguments), (await client.call_tool(tool.name, arguments)).model_dump()
    for folder in (tmp_path / "out", pibe.collection.folder / "exports"):
        for path in folder.rglob("*"):
            yield path, str(path.relative_to(folder)) + str(path.readlink() if path.is_symlink() else "")
            if path.is_file():
                yield path, path.read_bytes()


async def used(folder, *roots):
    """A collection in which the private pictures were seen, filed, tagged and previewed."""
    async with Pibe.open(folder) as pibe:
        await scan_inline(pibe, roots, descriptor="color")
        assert set((await state(pibe)).images) <= set(IMAGES)
        await pibe.call("browse", subtree=True)
        await pibe.call("search", like=["i1"], where={"folder": PRIVATE} if len(roots) == 1 else None)
        now = await state(pibe)
        own = [ref for ref, image in now.images.items() if all(PRIVATE in path for path in image["paths"])]
        captions = [{"do": "describe", "image": ref, "text": CAPTION} for ref in own]
        # Two albums, with a private picture misfiled in one, and an order that begins with the private ones.
        await pibe.change(
            create("Album", ["c0"]),
            create("Inner", [*own[1:], *IMAGES[4:6]], under="Album"),
            {"do": "order", "tag": "all", "images": [*own, "c0"]},
            *captions,
        )
        await pibe.call("preview", actions=[create("Other", ["c0"], take=True)])
        await pibe.call("preview", actions=[caption | {"text": f"{CAPTION} again"} for caption in captions])
    return folder


@pytest.fixture(autouse=True)
def _galleries_start_no_workers(monkeypatch):
    """Each case exports many galleries. The same function makes their pictures, in this process."""
    monkeypatch.setattr("pibe_mcp.service.exchanging.items.LocalPool", lambda **options: InlinePool())


async def by_option(pibe, private, tmp_path):
    """As `serve --exclude` does it: no scan has run yet."""
    choose(pibe.collection, Choices(exclude=[f"{PRIVATE}/"]))


async def by_ignore_file(pibe, private, tmp_path):
    (private.parent / ".pibeignore").write_text(f"{PRIVATE}/\n")


async def by_an_ignore_file_above_the_root(pibe, private, tmp_path):
    (tmp_path / ".pibeignore").write_text(f"photos/2020/{PRIVATE}\n")


async def by_an_unreadable_ignore_file(pibe, private, tmp_path):
    (private / ".pibeignore").write_bytes("Café/\n*".encode("cp1252"))


async def in_another_collection(pibe, private, tmp_path):
    async with Pibe.open(tmp_path / "another") as other:
        await scan_inline(other, [private.parent], descriptor="color", exclude=[str(private)])


async def and_then_renamed(pibe, private, tmp_path):
    await in_another_collection(pibe, private, tmp_path)
    private.rename(private.with_name(f"Renamed-{MARKER}"))


async def by_a_move(pibe, private, tmp_path):
    (private.parent / ".pibeignore").write_text("vault/\n")
    (private.parent / "vault").mkdir()
    private.rename(private.parent / "vault" / private.name)


async def by_a_copy(pibe, private, tmp_path):
    """Copies get new times, so they are known only by their content."""
    (private.parent / ".pibeignore").write_text("vault/\n")
    shutil.copytree(private, private.parent / "vault", copy_function=shutil.copyfile)
    shutil.rmtree(private)


async def by_forgetting(pibe, private, tmp_path):
    async with Pibe.open(pibe.collection.folder) as other:
        choose(other.collection, Choices(forget=[str(private)]))


WAYS = [by_option, by_ignore_file, by_an_ignore_file_above_the_root, by_an_unreadable_ignore_file]
WAYS += [in_another_collection, and_then_renamed, by_a_move, by_a_copy, by_forgetting]


@pytest.mark.parametrize("serving", ["already running", "read-only", "after a scan"])
@pytest.mark.parametrize("exclude", WAYS, ids=lambda way: way.__name__)
async def test_no_answer_holds_the_marker(tmp_path, exclude, serving):
    private = plant(tmp_path / "photos")
    roots = [private.parent / "open", private] if exclude is by_forgetting else [tmp_path / "photos"]
    folder = await used(tmp_path / "collection", *roots)
    async with AsyncExitStack() as stack:
        pibe = await stack.enter_async_context(Pibe.open(folder, read_only=serving == "read-only"))
        if serving == "already running":
            assert traces_of((await pibe.call("browse", subtree=True)).jpeg)
        await exclude(pibe, private, tmp_path)
        if serving == "after a scan":
            await scan_inline(pibe)
        leaks = [
            (asked, kinds) async for asked, answer in everything_shown(pibe, tmp_path) if (kinds := traces_of(answer))
        ]
        assert not leaks
        assert len((await state(pibe)).images) == 12
    if serving == "after a scan" and exclude is not by_an_unreadable_ignore_file:
        # The collection keeps its own rules, and one of these names the folder.
        for path in (path for path in folder.rglob("*") if path.is_file()):
            data = path.read_bytes()
            data = data.replace(f'"{PRIVATE}/"'.encode(), b"") if exclude is by_option else data
            assert traces_in(data) <= ({"caption"} if path.name == LOG else set()), path


async def test_the_hunt_finds_every_kind_of_marker_while_nothing_is_excluded(tmp_path):
    plant(tmp_path / "photos")
    found = {}
    async with Pibe.open(await used(tmp_path / "collection", tmp_path / "photos")) as pibe:
        async for asked, answer in everything_shown(pibe, tmp_path):
            found.setdefault(asked[0] if isinstance(asked, tuple) else "other", set()).update(traces_of(answer))
    assert found["look"] >= {"name", "date", "place", "pixels", "caption"} and found["other"] >= {
        "name",
        "pixels",
        "csv",
    }
    assert all(found[tool] for tool in ("browse", "search", "duplicates", "preview", "history", "status"))


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_argument_has_values(tool):
    assert list(calls_of(tool))
