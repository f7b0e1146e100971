"""Records where each variable, field and function's result gets its type."""

from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from elbowroom.services.code.parse.lexicon import ScannedCode
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.parse.spans import Span

# One match declares the names in `variable`, with a type that is written out or is that of a value.
DECLARATION_PARTS = ("variable", "declared", "value")

# A pattern or a type with more words is generated, and pairing them all would take quadratic room.
_MOST_WORDS = 16


def pack_declarations(
    source: bytes, spans: Mapping[str, list[Span]], code: ScannedCode, symbol_at: Mapping[int, int]
) -> bytes:
    """Returns the rows of `DECLARATION_COLUMNS`. `symbol_at` gives a symbol by the offset of its name."""
    if not spans["variable"]:
        return b""
    starts, ends, used = (array("i", column) for column in (code.starts, code.ends, code.used))

    def within(span: Span) -> Sequence[int]:
        return range(bisect_left(starts, span[0]), bisect_left(starts, span[1]))

    rows: list[int] = []
    for variable, declared, value in zip(*(spans[part] for part in DECLARATION_PARTS), strict=True):
        origins = [used[each] for each in within(declared)[:_MOST_WORDS]]
        if words := within(value):  # Its type is that of the last link of its chain of calls.
            origins.append(used[max(words, key=ends.__getitem__)])
        names = within(variable)[:_MOST_WORDS]
        if len(names) > 1:  # In a pattern such as `Some(Item { name })`, a capital starts a type.
            types = [each for each in names if source[starts[each] : starts[each] + 1].isupper()]
            origins += [used[each] for each in types]
            names = [each for each in names if each not in types]
        holders = [~symbol_at[variable[0]]] if variable[0] in symbol_at else [used[each] for each in names]
        for holder in holders:
            for origin in origins or (NONE,):
                rows += holder, origin
    return array("i", rows).tobytes()
