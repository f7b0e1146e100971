"""Stretches of a source, as byte offsets, and how to hide them without moving the rest."""

from collections.abc import Iterable, Iterator

from elbowroom.native.source_text import fill

Span = tuple[int, int]

# Stands in for a comment's bytes, so that offsets hold and a signature can drop them.
ERASED = b"\0"

_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blank(source: bytes, spans: Iterable[Span]) -> bytes:
    """Replaces the spans by spaces, keeping their line breaks."""
    blanked = bytearray(source)
    for start, end in spans:
        blanked[start:end] = blanked[start:end].translate(_TO_SPACES)
    return bytes(blanked)


def erase(source: bytes | bytearray, spans: Iterable[Span], filler: bytes = ERASED) -> bytearray:
    """Replaces every byte of the spans by `filler`, line breaks included."""
    return fill(source, list(spans), filler)


def gaps(spans: Iterable[Span], length: int) -> Iterator[Span]:
    """Yields what the spans, which must not overlap, leave uncovered of a source of that length."""
    at = 0
    for start, end in sorted(spans):
        yield at, start
        at = end
    yield at, length
