"""Writes the page's types and the reference in docs/view-protocol.md from the protocol's own classes."""

import json
import re
import textwrap
import types
import typing
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import attrs

from elbowroom.protocol.fields import fields_by_name
from elbowroom.protocol.messages import ViewEvent
from elbowroom.protocol.units import Duration
from elbowroom.protocol.views.screen import VERSIONS
from elbowroom.services.daemon.system import VIEW_REQUESTS
from tests.support.manual import DOCS

TYPES = Path(__file__).parents[2] / "services/web/page/shell/protocol.d.ts"
PAGE = DOCS / "view-protocol.md"
MARKER = "<!-- `make docs` writes all that follows from the declarations. -->\n"

VIEWS = [*(request.view for request in VIEW_REQUESTS), VERSIONS]
# attrs replaces each class that it is given, and the first stays among the subclasses for a while.
EVENTS = {
    event.name: event
    for event in sorted(ViewEvent.__subclasses__(), key=lambda event: event.__name__)
    if "__attrs_attrs__" in vars(event) and event.__module__.startswith("elbowroom.")
}

_SCALARS = {
    str: "string",
    Duration: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    types.NoneType: "null",
}


def keys_of(shape):
    return fields_by_name(attrs.resolve_types(shape))


def shapes_in(annotation):
    """Yields the attrs classes that an annotation names."""
    if isinstance(annotation, type) and attrs.has(annotation):
        yield annotation
    for inner in typing.get_args(annotation):
        yield from shapes_in(inner)


def reply_shapes():
    """Returns every class that can be in a reply, by name."""
    found = {}
    pending = [shape for view in VIEWS for shape in shapes_in(view.reply)]
    for shape in pending:
        if shape.__name__ not in found:
            found[shape.__name__] = shape
            pending += (inner for field in keys_of(shape).values() for inner in shapes_in(field.type))
        assert found[shape.__name__] is shape, f"Two classes in replies are named {shape.__name__}."
    return found


def typescript(annotation):
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(typescript, inner))
    if origin is typing.Literal:
        return " | ".join(f'"{choice}"' for choice in inner)
    if origin in (dict, Mapping):
        return f"Record<{typescript(inner[0])}, {typescript(inner[1])}>"
    if origin is tuple and ... not in inner:
        return f"[{', '.join(map(typescript, inner))}]"
    if origin:
        return f"Array<{typescript(inner[0])}>"
    return annotation.__name__ if attrs.has(annotation) else _SCALARS[annotation]


def _members(shape, *, arguments=False):
    members = []
    for key, field in keys_of(shape).items():
        kind = typescript(field.type)
        if field.metadata.get("optional"):
            members.append(f"{key}?: {kind.removesuffix(' | null')}")
        else:
            members.append(f"{key}{'?' if arguments and field.default is not attrs.NOTHING else ''}: {kind}")
    return f"{{ {'; '.join(members)} }}" if members else "Record<string, never>"


def current_types():
    lines = [
        "// `make docs` writes this file from the classes in protocol/views/, which say what each key means.",
        "declare namespace View {",
        *(f"  type {name} = {_members(shape)};" for name, shape in sorted(reply_shapes().items())),
        "  interface Requests {",
        *(
            f"    {view.name}: {{ arguments: {_members(view.arguments, arguments=True)}; "
            f"reply: {typescript(view.reply)} }};"
            for view in VIEWS
        ),
        "  }",
        "  interface Events {",
        *(f'    "{name}": {_members(event)};' for name, event in EVENTS.items()),
        "  }",
        "}",
    ]
    return "\n".join(lines) + "\n"


def current_page():
    """A class that several replies hold is defined once, at the end. Any other is spelled out where it is."""
    shapes = reply_shapes()
    holders = [view.reply for view in VIEWS]
    holders += (
        field.type for shape in shapes.values() for field in _own_keys(shape, shapes.values()).values()
    )
    holders += (base for shape in shapes.values() for base in shape.__bases__)
    uses = Counter(shape for annotation in holders for shape in shapes_in(annotation))
    shared = [shape for _, shape in sorted(shapes.items()) if uses[shape] > 1 and len(keys_of(shape)) > 1]

    def spelled(shape):
        bases = [f"…{base.__name__}" for base in shape.__bases__ if base in shared]
        return ", ".join([*bases, *(key(name, field) for name, field in _own_keys(shape, shared).items())])

    def key(name, field):
        name += "?" * bool(field.metadata.get("optional"))
        for inner in shapes_in(field.type):
            content = inner.__name__ if inner in shared else spelled(inner)
            content = f"*{{{content}}}" if "Record" in typescript(field.type) else content
            return f"{name}[{content}]" if "Array" in typescript(field.type) else f"{name}{{{content}}}"
        return name + _choices(field)

    def request(answer):
        view, purpose = answer.view, (answer.run.__doc__ or "").split(". ")[0].split("\n")[0].rstrip(".")
        reply = view.reply.__name__ if view.reply in shared else spelled(view.reply)
        arguments = ", ".join(
            key + (_choices(field) or _default(field)) for key, field in keys_of(view.arguments).items()
        )
        return _wrapped(
            f"{view.name}({arguments}){': ' * bool(reply)}{reply}"
        ) + f"\n    # {purpose}." * bool(purpose)

    sections = {
        "Requests": map(request, VIEW_REQUESTS),
        "Shared shapes": (_wrapped(f"{shape.__name__}: {spelled(shape)}") for shape in shared),
        "Events": (f"{name}({', '.join(keys_of(event))})" for name, event in EVENTS.items()),
    }
    blocks = ["\n".join([f"## {title}\n\n```", *rows, "```"]) for title, rows in sections.items()]
    return "\n\n".join([PAGE.read_text().split(MARKER)[0] + MARKER.rstrip(), *blocks]) + "\n"


def _own_keys(shape, named):
    """Returns a class's fields, less those that it inherits from one of the `named` classes."""
    inherits = any(base in named for base in shape.__bases__)
    return {key: field for key, field in keys_of(shape).items() if not (inherits and field.inherited)}


def _choices(field):
    choices = re.findall(r'"([^"]+)"', typescript(field.type))
    return f"={'|'.join(choices)}" if choices and not typescript(field.type).startswith("Record") else ""


def _default(field):
    return f"={json.dumps(field.default)}" if field.default and field.default is not attrs.NOTHING else ""


def _wrapped(row):
    return textwrap.fill(row, 100, subsequent_indent="    ", break_on_hyphens=False, break_long_words=False)


def write_all():
    PAGE.write_text(current_page())
    TYPES.write_text(current_types())
