"""The verbs of `preview`. Each is a class with its own fields, which resolves to a step of the log.

A module in this folder adds its verbs by defining them.
"""

import pkgutil
from importlib import import_module
from typing import ClassVar

from pibe_mcp.log import steps
from pibe_mcp.service.changing.planning import Plannable
from pibe_mcp.service.changing.resolving import Resolver

_VERBS: dict[str, type["Verb"]] = {}


class Verb(steps.Frozen):
    """Its fields are the ones of `Action` that it takes. `chosen` stands for the four that select images."""

    needs_images: ClassVar[bool] = False

    def __init_subclass__(cls, do: str) -> None:
        _VERBS[do] = cls

    @classmethod
    def takes(cls) -> list[str]:
        """The names of its arguments, with ? after those that are optional."""
        names = []
        for name, field in cls.model_fields.items():
            if name == "chosen":
                names += ["images?", "except?", "where?", "top?"]
            else:
                names.append(name if field.is_required() else f"{name}?")
        return names

    async def resolve(self, resolver: Resolver) -> Plannable | None:
        """None if there turns out to be nothing to do, which does not spoil a batch."""
        raise NotImplementedError


def all_verbs() -> dict[str, type[Verb]]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return dict(sorted(_VERBS.items()))
