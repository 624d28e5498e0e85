"""Arguments as models and hosts send them. Driven by the table of tools, so a new tool or field is covered."""

import json

import jsonschema
import pytest
from mcp import Client

from pibe_mcp.errors import PibeError
from pibe_mcp.server.schemas import listed
from pibe_mcp.server.server import build
from pibe_mcp.service.changing.actions import VERBS
from pibe_mcp.service.tools import TOOLS
from tests.state import create, refs

EMPTY = {"string": "", "array": [], "integer": 0, "number": 0, "boolean": False}
SAMPLES = {"images": ["i1"], "format": "csv", "actions": [{"do": "create", "name": "New"}]}
ACTION = listed(TOOLS["preview"]).input_schema["properties"]["actions"]["items"]
WHERE = ACTION["properties"]["where"]


def typed(field):
    if field["type"] == "object":
        return {name: typed(part) for name, part in field["properties"].items()}
    return field["enum"][0] if "enum" in field else EMPTY[field["type"]]


FILLERS = {
    "the type's empty value": typed,
    "the schema's default": lambda field: field.get("default", typed(field)),
    "null": lambda field: None,
    "empty text": lambda field: "",
    "spaces": lambda field: " \xa0\n",
    "empty containers": lambda field: {"array": [""], "object": {}}.get(field["type"], []),
    "JSON text": lambda field: {"array": " [ ] ", "object": json.dumps(typed(field))}.get(field["type"]),
}
each_filler = pytest.mark.parametrize("filler", FILLERS.values(), ids=FILLERS)


def filled(schema, filler, given):
    return {name: filler(field) for name, field in schema["properties"].items()} | given


def required(tool):
    names = ["actions"] if tool.name == "preview" else listed(tool).input_schema.get("required", ())
    return {name: SAMPLES.get(name, "x1") for name in names}


def understood(tool, given):
    return tool.arguments.model_validate(given).model_dump()


@each_filler
@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_an_empty_value_or_a_default_is_not_given(tool, filler):
    given = filled(listed(tool).input_schema, filler, required(tool))
    assert understood(tool, given) == understood(tool, required(tool))


@each_filler
@pytest.mark.parametrize("do", VERBS)
def test_nor_in_an_action(do, filler):
    action = {"do": do} | {name: "x1" for name in VERBS[do].takes() if "?" not in name}
    action |= {"revert": {"event": "e2"}, "create": {}, "describe": {"image": "i1"}}.get(
        do, {"images": ["i1"]} if "images?" in VERBS[do].takes() else {}
    )
    padded = {"actions": [filled(ACTION, filler, action)]}
    assert understood(TOOLS["preview"], padded) == understood(TOOLS["preview"], {"actions": [action]})


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_the_published_schema_admits_each_types_empty_value(tool):
    schema = listed(tool).input_schema
    given = filled(schema, typed, required(tool))
    if "actions" in given:
        given["actions"] = [filled(ACTION, typed, action) for action in given["actions"]]
    jsonschema.validate(given, schema)


@pytest.mark.anyio
async def test_a_client_that_fills_in_everything_gets_the_same_answers(pibe):
    await pibe.change(create("Album", ["i1", "i2"]))
    async with Client(build(pibe.collection)) as client:

        async def tiles(tool, **given):
            plain = await client.call_tool(tool, given)
            padded = await client.call_tool(tool, filled(listed(TOOLS[tool]).input_schema, typed, given))
            assert not plain.is_error and not padded.is_error, padded.content[0].text
            assert padded.meta["pibe"].get("tiles") == plain.meta["pibe"].get("tiles")
            return padded.meta["pibe"]

        await tiles("search", sheet=(await tiles("search", like=["i1"]))["sheet"], start=49)
        await tiles("browse", sheet=(await tiles("browse"))["sheet"], point=[0, 0])
        for tool in ("duplicates", "history", "status"):
            await tiles(tool)


@pytest.mark.anyio
async def test_false_is_a_condition_unless_every_key_was_filled_in(pibe):
    await pibe.change(create("Album", ["i1", "i2"]))

    async def total(where):
        return (await pibe.call("browse", subtree=True, where=where)).facts["total"]

    assert await total({"in_album": False}) == await total({"in_album": False, "tag": "", "rating": 0}) == 178
    assert await total(dict.fromkeys(WHERE["properties"]) | {"in_album": False}) == 178
    assert await total(typed(WHERE)) == await total({"rating": 0}) == await total({"rating": "0"}) == 180
    assert await total(typed(WHERE) | {"in_album": True}) == 2
    assert await total(typed(WHERE) | {"file": "0000"}) == 10


@pytest.mark.anyio
@pytest.mark.parametrize("where", [{}, {"tag": ""}, {"rating": 0}, "{ }", typed(WHERE)], ids=str)
async def test_a_blank_filter_never_selects_everything(pibe, where):
    for action in ({"do": "tag", "tag": "all"}, {"do": "untag", "tag": "all"}, {"do": "move_image", "to": "c1"}):
        with pytest.raises(PibeError, match="no condition|needs `images` or `where`"):
            await pibe.call("preview", actions=[action | {"where": where, "images": []}])
    heading = await pibe.call("preview", actions=[{"do": "create", "name": "Trips", "where": where, "images": []}])
    assert "Created the heading" in heading.text


@pytest.mark.anyio
async def test_lists_as_text_and_names_that_look_like_them(pibe):
    for text in ('[ "i1",\n "i2" ]', ' ["i1","i2"]'):
        assert refs(await pibe.call("look", images=text)) == ["i1", "i2"]
    names = ["[2020]", "[2020] Rome", '["Best"] of', "{x}"]
    actions = [create(name, [f"i{image}"]) for image, name in enumerate(names, 1)]
    await pibe.call(
        "commit", preview=(await pibe.call("preview", actions=json.dumps(actions, indent=2))).facts["preview"]
    )
    for image, name in enumerate(names, 1):
        assert (
            refs(await pibe.call("look", images=name)) == refs(await pibe.call("browse", cluster=name)) == [f"i{image}"]
        )


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("tool", "given", "message"),
    [
        ("look", {"images": [1, 2]}, r'`images\[0\]`: this is a number.*"i345" for an image'),
        ("look", {"images": "[1, 2]"}, "this is a number"),
        ("look", {"images": []}, "`images` is missing or empty"),
        ("look", {"images": ["i1"], "imgs": ""}, "Unknown argument `imgs`"),
        ("browse", {"where": '{"tag": '}, "`where` is text, and not valid JSON"),
        ("browse", {"where": {"near": [1, 2]}}, "exactly 3 values"),
        ("history", {"diff": ["e1", "e1", "e1"]}, "exactly 2 values"),
        ("mark", {"name": "\u200b"}, "`name` is missing or empty"),
    ],
)
async def test_what_cannot_be_read_is_refused_in_its_own_terms(pibe, tool, given, message):
    with pytest.raises(PibeError, match=message):
        await pibe.call(tool, **given)
