"""Reading arguments as clients send them.

Some models fill in every optional argument with an empty value, and some hosts send lists and objects as JSON text.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic_core import from_json

from pibe_mcp.text import folded


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


Ref = Annotated[str, Field(max_length=4_096), AfterValidator(_text)]


class Arguments(BaseModel):
    """An argument with an empty value is not given."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        return cls.without_blanks(given) if isinstance(given, Mapping) else given

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """An unknown argument stays, so that it is refused."""
        annotations = {name.rstrip("_"): field.annotation for name, field in cls.model_fields.items()}
        meant = {}
        for name, value in given.items():
            if name in annotations:
                value = _decoded(name, value, annotations[name])
                if isinstance(value, list | tuple) and str in _parts(annotations[name]):
                    value = [ref for ref in value if not is_empty([ref])]
            if name not in annotations or not is_empty(value):
                meant[name] = value
        return meant

    @property
    def given(self) -> set[str]:
        """The names of the arguments that differ from their defaults."""
        fields = type(self).model_fields
        return {name.rstrip("_") for name in self.model_fields_set if getattr(self, name) != fields[name].default}


def is_empty(value: Any) -> bool:
    """False is not: it can be a condition. Nor is a list of zeros, which can be a point."""
    if isinstance(value, str):
        return not folded(value)
    if isinstance(value, list | tuple):
        return all(part is None or (isinstance(part, str) and is_empty(part)) for part in value)
    return value is None or value == {} or (type(value) in (int, float) and value == 0)


def _decoded(name: str, value: Any, annotation: Any) -> Any:
    """A list or an object from its JSON text, and a list from its only member."""
    parts = _parts(annotation)
    is_list = list in parts
    if not (is_list or any(isinstance(part, type) and issubclass(part, BaseModel) for part in parts)):
        return value
    if isinstance(value, str) and not is_empty(value):
        value = _refs_in(value) if str in parts else _json_in(name, value)
    return [value] if is_list and isinstance(value, str | dict) and not is_empty(value) else value


def _parts(annotation: Any) -> list[Any]:
    return [get_origin(annotation) or annotation, *(part for inner in get_args(annotation) for part in _parts(inner))]


def _json_in(name: str, text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise ValueError(f"`{name}` is text, and not valid JSON ({error}). Send it as a list or an object") from None


def _refs_in(text: str) -> Any:
    """Albums may be called "[2020] Rome" or "[2020]", and those are not lists."""
    with suppress(ValueError):
        refs = from_json(text)
        if isinstance(refs, list) and (len(refs) != 1 or isinstance(refs[0], str)):
            return refs
    return text
