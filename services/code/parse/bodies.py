"""Hides the bodies of Python functions from the grammar, which would spend most of its time on them.

All that an outline takes from most bodies is where their comments and strings are, and a plain scan finds
those far faster.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from elbowroom.native.source_text import python_strings
from elbowroom.services.code.parse.spans import Span, erase

# These two read lowercased code, its strings and comments erased. A body is the blank or deeper lines.
# A constructor's is never hidden, since it defines fields.
_FUNCTION = re.compile(
    rb"\n([ \t]*)(?:async )?def (?!__(?:post_)?init__).*:[ \0]*" rb"(?P<body>(?:\n\1[ \t].*|\n[ \t\0]*$)+)",
    re.M,
)

# Each alternative starts with a literal, which makes the search several times faster than `\b` would.
_NEEDS_GRAMMAR = re.compile(
    rb"""import(?<!\wimport)\b|def(?<!\wdef)\b|class(?<!\wclass)\b|type(?<!\wtype)\s+\w|@|\\"""
    rb"""|fr?["']|tr?["']"""
)

_BLANK = b" \t\n\0"
_ROUND_BRACKETS = bytes.maketrans(b"[{]}", b"(())")


class HiddenBodies(NamedTuple):
    """A source with one long number in place of each plain body, and the spans that those bodies held."""

    source: bytes
    strings: list[Span]
    comments: list[Span]


def hide_bodies(source: bytes) -> HiddenBodies:
    """Hides each body that has no import, definition or f-string in it. Offsets are kept."""
    if b"def " not in source or (found := python_strings(source)) is None:
        return HiddenBodies(source, [], [])
    strings, comments = found
    bodies = list(_plain_bodies(erase(source, strings + comments)))
    hidden = bytes(erase(source, bodies, b"1"))
    return HiddenBodies(hidden, _within(bodies, strings), _within(bodies, comments))


def _plain_bodies(code: bytearray) -> Iterator[Span]:
    for function in _FUNCTION.finditer(code.lower().translate(_ROUND_BRACKETS)):
        body = function["body"]
        # Between brackets, a line may be indented less and still belong to the body.
        is_whole = body.count(b"(") == body.count(b")")
        if is_whole and body.strip(_BLANK) and not _NEEDS_GRAMMAR.search(body):
            start, end = function.span("body")
            yield end - len(body.lstrip(_BLANK)), start + len(body.rstrip(_BLANK))


def _within(bodies: list[Span], spans: list[Span]) -> list[Span]:
    return [
        span
        for start, end in bodies
        for span in spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]
    ]
