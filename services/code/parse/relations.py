"""Packs the names that a file imports and exports, and the types that its own types derive from."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from elbowroom.services.code.parse.definitions import BINDING_PARTS, Definition
from elbowroom.services.code.parse.lexicon import USE, Lexicon
from elbowroom.services.code.parse.outline import NONE, SymbolKind, UseForm
from elbowroom.services.code.parse.spans import Span

# What is imported from a URL is not the project's, and the URL may hold a password or a token.
URL_SIGN = b"://"

_LAST_NAME = re.compile(rb"(.*?)[.:\\]*([^.:\\]*)", re.DOTALL)
_PARENT = re.compile(rb"super\b")
_ARGUMENTS = re.compile(rb"""[<\[("'`].*""", re.DOTALL)


def pack_bindings(source: bytes, spans: Mapping[str, list[Span]], lexicon: Lexicon) -> bytes:
    """Returns the rows of `BINDING_COLUMNS` for a file's imports and exports."""
    rows = array("i")
    nested = sorted(spans["nested"])
    for parts in zip(*(spans[part] for part in BINDING_PARTS), strict=True):
        alias, export, original, module, submodule, default = (
            b"".join(source[start:end].split()) for start, end in parts
        )
        if submodule:
            module += b"::" + submodule
        if default and alias:
            original = b"default"
        elif default:
            export = b"default"
        if not module and (qualified := _LAST_NAME.fullmatch(_ARGUMENTS.sub(b"", original))):
            module, original = qualified.groups()
        if nested and _PARENT.match(module) and _is_within(max(parts), nested):
            module = b"self" + module.removeprefix(b"super")
        rows.append(lexicon.word_for(alias or export) if alias or export else NONE)
        rows.append(lexicon.word_for(original) if original else NONE)
        rows.append(lexicon.words[module.strip(b"\"'`").partition(URL_SIGN)[0]] if module else NONE)
        rows.append(bool(export))
    return rows.tobytes()


def _is_within(span: Span, ordered: Sequence[Span]) -> bool:
    before = bisect_right(ordered, span)
    return before > 0 and ordered[before - 1][1] >= span[1]


def imports_in(
    source: bytes, names: bytearray, spans: Sequence[Span], lexicon: Lexicon, first_use: int
) -> tuple[list[bytes], bytes]:
    """Returns the uses in a file's imports, and their `use_lines` if they are numbered from `first_use`.

    `names` is the source with its comments erased, and those of its strings that name no module.
    """
    uses: list[bytes] = []
    use_lines = array("i")
    line, counted_to = 1, 0
    for start, end in sorted(spans):
        line += source.count(b"\n", counted_to, start)
        counted_to = start
        for number, text in enumerate(source[start:end].split(b"\n"), line):
            found = lexicon.imports_in(bytes(names[start : start + len(text)]))
            start += len(text) + 1
            use_lines.append(-number)
            use_lines.extend(range(first_use + len(uses), first_use + len(uses) + len(found)))
            uses += found
    return uses, use_lines.tobytes()


def bases_in(
    source: bytes, spans: Sequence[Span], definitions: Sequence[Definition], lexicon: Lexicon
) -> Iterator[tuple[int, bytes]]:
    """Yields the word of each type that derives from another, with its use of the other's name."""
    starts = [definition.start for definition in definitions]
    for start, end in spans:
        earlier = (definitions[index] for index in reversed(range(bisect_right(starts, start))))
        subtype = next((definition for definition in earlier if definition.end >= end), None)
        use = lexicon.last_use_in(_ARGUMENTS.sub(b"", source[start:end]))
        if use and subtype and subtype.kind in (SymbolKind.TYPE, None):
            word_and_form, qualifier = use
            yield lexicon.word_for(subtype.name), USE.pack(word_and_form | UseForm.BASE, qualifier)
