"""A tool is declared once. Its schema, its validation and its reference page all come from that."""

import inspect
import typing
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import Any, Literal

import attrs
from attrs import frozen

from elbowroom.protocol import fields
from elbowroom.protocol.wire import Hello, Json
from elbowroom.services.runtime.mesh import Mesh

# Clients give up on a call after 30 to 60 s, so slow work answers with what it has by now.
MAX_WAIT_SECONDS = 15.0

Toolset = Literal["disk", "marks", "code", "tabs"]
Progress = Callable[[float, str], Awaitable[None]]


async def ignore_progress(done: float, message: str) -> None:
    pass


class Effect(Enum):
    """An effect says whether a tool only reads, changes something or removes something."""

    READS = auto()
    CHANGES = auto()  # Adds or rearranges something; nothing is lost.
    REMOVES = auto()


@frozen
class Call:
    """A call is what a tool knows of its caller. `progress` takes a rising count, and a sentence."""

    mesh: Mesh
    client: Hello
    progress: Progress = ignore_progress
    standalone_because: str | None = None
    beside_app: bool = False
    """Whether the client shows the map beside the reply."""
    connection: str = ""
    """What tells this connection from all others. It is empty over HTTP, where calls share no session."""


@frozen
class Tool:
    """A declared tool: its name, description, arguments and function."""

    name: str
    toolset: Toolset
    effect: Effect
    description: str
    arguments: type
    run: Callable[[Any, Call], Awaitable[str]]

    @property
    def schema(self) -> Json:
        """A plain JSON schema, since many clients cannot read `$ref`, `anyOf` or a list of types."""
        named = fields.fields_by_name(self.arguments)
        required = [name for name, field in named.items() if field.default is attrs.NOTHING]
        return {
            "type": "object",
            "properties": {name: _describe(field) for name, field in named.items()},
            **({"required": required} if required else {}),
        }


def tool(
    toolset: Toolset, effect: Effect = Effect.READS
) -> Callable[[Callable[[Any, Call], Awaitable[str]]], Tool]:
    """Declares `async def name(arguments: SomeAttrsClass, call: Call) -> str`. Agents read its docstring."""

    def declare(run: Callable[[Any, Call], Awaitable[str]]) -> Tool:
        arguments, _ = inspect.signature(run).parameters.values()
        description = " ".join((run.__doc__ or "").split())
        return Tool(run.__name__, toolset, effect, description, arguments.annotation, run)

    return declare


def _describe(field: "attrs.Attribute[Any]") -> Json:
    schema = _schema_of(fields.plain_type(field.type))
    if description := field.metadata.get("description"):
        schema["description"] = description
    if "enum" in schema and isinstance(field.default, str):
        schema["default"] = field.default
    return schema


def _schema_of(annotation: Any) -> Json:
    if typing.get_origin(annotation) is Literal:
        return {"type": "string", "enum": list(typing.get_args(annotation))}
    if typing.get_origin(annotation) is tuple:
        return {"type": "array", "items": _schema_of(typing.get_args(annotation)[0])}
    return {"type": {int: "integer", bool: "boolean", float: "number"}.get(annotation, "string")}
