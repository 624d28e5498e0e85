"""Prints the JSON Schema of every result's facts. build.js makes src/results.d.ts from it."""

import json
import pkgutil
from importlib import import_module

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from pibe_mcp import results
from pibe_mcp.results.common import Result


class AsSent(GenerateJsonSchema):
    """As `facts_of` sends it: a field whose default is None is absent and never null, and any other is present."""

    def field_is_required(self, field, total):
        return field["schema"].get("default", ...) is not None

    def default_schema(self, schema):
        inner = schema["schema"]
        return self.generate_inner(inner["schema"] if inner["type"] == "nullable" else inner)

    def field_title_should_be_set(self, schema):
        return False

    def tuple_schema(self, schema):
        """In the older form, which is the one that json-schema-to-typescript reads."""
        made = super().tuple_schema(schema)
        made["items"] = made.pop("prefixItems")
        return made


def kinds_of(base):
    for each in base.__subclasses__():
        if "kind" in vars(each):
            yield each
        yield from kinds_of(each)


for module in pkgutil.iter_modules(results.__path__):
    import_module(f"{results.__name__}.{module.name}")
kinds = sorted(kinds_of(Result), key=lambda each: each.__name__)
inputs = [(each, "serialization", TypeAdapter(each)) for each in kinds]
refs, schema = TypeAdapter.json_schemas(inputs, schema_generator=AsSent)
# Where a field holds a `Result`, it holds one of these.
schema["$defs"]["Result"] = {"title": "Result", "anyOf": list(refs.values())}
print(json.dumps({"title": "Sent", "anyOf": [{"$ref": "#/$defs/Result"}, {"$ref": "#/$defs/Refusal"}], **schema}))
