"""docs/tools.md, from what the server lists. Run this module to write it again."""

import asyncio
import tempfile
from pathlib import Path

from mcp import Client

from pibe_mcp.server.server import build
from pibe_mcp.service.api import Pibe

PAGE = Path(__file__).parents[1] / "docs" / "tools.md"
INTRODUCTION = """# Tools

This page is generated from the server's listing. Each tool is also a command, with its arguments as options,
and `--json`.

## Refs

`c12` is a cluster (`c0` the root), `i345` an image, `s7` a sheet, `p3` a preview and `e41` an event. An album's name
works wherever a cluster does, and a mark's wherever an event does. Where images are expected, a cluster stands for all
of its images, and a sheet for those of its tiles as they were shown. With `top`, a search's sheet stands for its
ranking down to that rank.

## Arguments

An empty value or an argument's own default means "not given": `null`, blank text, `[]`, `{}` and the number 0. A list
or an object may come as JSON text. An unknown argument is refused.

In `where`, `false` is a condition: `{"in_album": false}` selects what is in no album. The exception is a `where` that
has every key, with some of them empty and none `null`, as sent by a model that fills in everything. There, `false` is
not given either. A `where` without a condition never selects images for an action.

## Results

A result is a text block and, for a sheet, one JPEG of at most 1,280 × 896 pixels. The text is usable alone. Facts for
programs are in `_meta.pibe`, with the keys that apply; `box` is x, y, width and height.

```json
{"head": "e41", "sheet": "s7", "preview": "p3", "event": "e41",
 "tiles": [{"ref": "c12", "image": "i345", "count": 87, "name": "Fish", "box": [0, 0, 300, 260]}]}
```

`kind` says which kind of result it is.

## Refusals

A refusal is a tool error, and changes nothing. Its text is a `message` that gives the cause, and then a `hint` that
gives the next step. Both are in `_meta.pibe` with a `code`. With `--json` they are beside the whole text, `error`, and
in Python they are attributes of `PibeError`. Go by the code: the words may change. See also [limits](limits.md).

| code | |
|---|---|
| `bad_argument` | An argument is wrong, or does not go with another |
| `bad_file` | A file that was given can't be used |
| `not_found` | There is no such ref, name, page or folder |
| `ambiguous` | A name or a path fits several things |
| `exists` | The name or the destination is taken |
| `limit` | It is over a limit |
| `no_change` | There is nothing to do |
| `in_other_albums` | There is nothing to do without `take`, because the images are in other albums |
| `not_allowed` | PIBE never does that, or not for this caller |
| `stale` | Something has changed since; look again |
| `other_author` | The next change to undo or redo is someone else's |
| `read_only` | The collection is open read-only |
| `private` | It could show what is excluded |
| `no_model` | The model, or the vectors that it makes, are not there |
| `damaged` | The collection is damaged |
| `format` | The collection's format is another version's |
| `disk` | A file can't be read or written |
| `stopped` | The work was stopped before its end |
| `fault` | A fault in PIBE |
"""


def _table(schema):
    yield from ("", "| argument | type | |", "|---|---|---|")
    for name, field in schema["properties"].items():
        kind = ", ".join(f"`{value}`" for value in field["enum"]) if "enum" in field else field["type"]
        kind = (
            f"list of {field['items']['type']}s" if kind == "array" else "[filter](#where)" if name == "where" else kind
        )
        notes = ["Required" if name in schema.get("required", ()) else None, field.get("description")]
        notes += [f"Default `{field['default']}`"] if "default" in field else []
        yield f"| `{name}` | {kind} | {'. '.join(filter(None, notes))} |".replace("?.", "?")


async def render(folder):
    async with Pibe.open(folder) as pibe, Client(build(pibe.collection)) as client:
        tools, prompts = (await client.list_tools()).tools, (await client.list_prompts()).prompts
        resources = [(r.uri, r.description) for r in (await client.list_resources()).resources]
        resources += [
            (t.uri_template, t.description) for t in (await client.list_resource_templates()).resource_templates
        ]
    lines = [INTRODUCTION]
    for tool in tools:
        first, *rest = tool.description.splitlines()
        effect = "Changes nothing." if tool.annotations.read_only_hint else "Writes."
        lines += [f"## {tool.name}", "", f"{effect} {first}"]
        if rest:
            lines += ["", *(f"- {line}" for line in rest)]
        properties = tool.input_schema["properties"]
        lines += _table(tool.input_schema) if properties else ()
        lines += ["", "An action has:", *_table(properties["actions"]["items"])] if "actions" in properties else ()
        lines.append("")
    lines += ["## where", "", "An image must meet every condition. One whose value is unknown meets none."]
    lines += _table(tools[0].input_schema["properties"]["where"])
    lines += ["", "## Prompts and resources", "", "| | |", "|---|---|"]
    lines += [f"| `{name}` | {about} |" for name, about in [*((p.name, p.description) for p in prompts), *resources]]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PAGE.write_text(asyncio.run(render(scratch)), encoding="utf-8")
