"""Defines the view protocol: what a front end may ask of the daemon, and the shape of each reply.

The page's types and the manual's reference are generated from these declarations, by `make docs`.
Sizes are in bytes. Times are in seconds since the epoch, and 0 is unknown.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, cast

import attrs
from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument, fields_by_name
from elbowroom.protocol.units import Duration
from elbowroom.protocol.wire import Json

if TYPE_CHECKING:
    import cattrs

Keys = ParamSpec("Keys")
Reply = TypeVar("Reply")
Reply_co = TypeVar("Reply_co", covariant=True)


@frozen
class Question(Generic[Reply_co]):
    """A question is a request with its arguments, ready for a front end to send."""

    name: str
    arguments: Json
    reply: type[Reply_co]

    def read(self, result: Json) -> Reply_co:
        try:
            return _converter().structure(result, self.reply)
        except KeyError as key:
            raise Refusal(
                f"The daemon's reply to {self.name} has no {key}, so it is of an older release. "
                "Run `elbowroom stop`, and try again."
            ) from None


@frozen
class View(Generic[Keys, Reply]):
    """A view declares one request: its name, and the attrs classes of its arguments and of its reply."""

    name: str
    arguments: Callable[Keys, object]
    reply: type[Reply]

    def __call__(self, *values: Keys.args, **named: Keys.kwargs) -> Question[Reply]:
        return Question(self.name, to_json(self.arguments(*values, **named)), self.reply)


def optional(default: Any = None) -> Any:
    """Declares a key of a reply that is left out of the JSON while it holds this default."""
    return attrs.field(default=default, metadata={"optional": True})


def to_json(value: object) -> Json:
    """Returns the JSON form of a request's arguments or of a reply."""
    return cast(Json, _converter().unstructure(value))


@frozen
class Nothing:
    """The arguments of a request that takes none, or the reply of one that only acts."""


@frozen
class Text:
    text: str


@frozen
class PathArguments:
    path: str | None = argument(default=None)
    """This is absolute or relative to the root, and by default the root. Backslashes in it are escapes."""


@cache
def _converter() -> "cattrs.Converter":
    """Builds the converter, which compiles one function for each class, so that large replies are cheap."""
    import cattrs  # Imported late, since most commands ask for no view.
    from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

    def keys_of(shape: type) -> dict[str, Any]:
        return {
            field.name: override(rename=key, omit_if_default=field.metadata.get("optional", False))
            for key, field in fields_by_name(attrs.resolve_types(shape)).items()
        }

    converter = cattrs.Converter(detailed_validation=False, unstruct_collection_overrides={tuple: list})
    converter.register_unstructure_hook(Duration, lambda seconds: f"{seconds}s")
    converter.register_unstructure_hook_factory(
        attrs.has, lambda shape: make_dict_unstructure_fn(shape, converter, **keys_of(shape))
    )
    converter.register_structure_hook_factory(
        attrs.has, lambda shape: make_dict_structure_fn(shape, converter, **keys_of(shape))
    )
    return converter
