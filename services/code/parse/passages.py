"""Divides a file into passages, one for each symbol and one for the rest, and gathers their search terms."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from elbowroom.services.code.parse.definitions import Definition
from elbowroom.services.code.parse.spans import Span
from elbowroom.services.code.parse.terms import TERM_BYTES, as_names, phrases_in, terms_in

# A longer string is documentation or data rather than a message.
_LONGEST_MESSAGE = 300

# How a decorator, an annotation or an attribute starts, where the rules have not marked it.
_PREAMBLE_STARTS = (b"@", b"#[")


class SourceLines:
    """The lines of a source whose comments have been replaced by NUL bytes. They count from 1."""

    def __init__(self, source: bytes, uncommented: bytearray) -> None:
        self._starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
        self._uncommented = uncommented

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def preamble_start(self, definition: Definition) -> int:
        """Returns the offset of the comments and decorators just above a definition, or else its own."""
        start = definition.start
        for line in range(self.at(start) - 1, 0, -1):
            text = self._uncommented[self._starts[line - 1] : self._starts[line]]
            code = text.replace(b"\0", b"").strip()
            if not (code.startswith(_PREAMBLE_STARTS) if code else b"\0" in text):
                break
            start = self._starts[line - 1]
        return start


def gather_terms(
    source: bytes, definitions: Sequence[tuple[int, int, Definition]], strings: Iterable[Span]
) -> tuple[bytes, bytes]:
    """Returns an outline's `terms` and `passages`.

    Each of `definitions` comes after its symbol's number and the start of its preamble. A class's passage
    excludes its members'.
    """
    messages = sorted(
        (start, end)
        for start, end in strings
        if end - start <= _LONGEST_MESSAGE and source.count(b" ", start, end) >= 2
    )
    message_starts = [start for start, _ in messages]
    rest = bytearray(source)

    def take(start: int, end: int) -> bytes:
        terms = [terms_in(bytes(rest[start:end]))]
        for first, last in messages[bisect_left(message_starts, start) : bisect_left(message_starts, end)]:
            terms.append(phrases_in(bytes(rest[first:last])))
        rest[start:end] = b" " * (end - start)
        return b"".join(terms)

    passages = [b""] * len({symbol for symbol, _, _ in definitions})
    for symbol, start, definition in reversed(definitions):
        text = take(start, definition.end) if start < definition.end else b""
        passages[symbol] += text + as_names(terms_in(definition.name))
    passages.append(take(0, len(source)))
    return b"".join(passages), array("i", (len(passage) // TERM_BYTES for passage in passages)).tobytes()
