"""Writes a definition's signature as one line, with no body and no value."""

import re
from itertools import pairwise

from elbowroom.protocol.text import clip, one_line
from elbowroom.services.code.parse.languages import Language
from elbowroom.services.code.parse.outline import SymbolKind

# The longest signature that is stored, and shown for a seed. Generated ones can run to thousands.
LONGEST = 400

# A bracketed list shorter than this is not worth replacing by an ellipsis.
_SHORT_LIST = 20

_PUNCTUATION = re.compile(r"[-=]>|<:|[(\[<{=,}>\])]")
_NEEDLESS_SPACING = re.compile(r" (?:(?<=[(\[] )|(?<=\w< )|(?=[,)\]]))|, (?=[)\]>])|(?<!\\)\\ ")
_STATEMENT_END = re.compile(r""""(?:\\.|[^"\\])*"|'\\?.'|\{…?\}|([;{}])""")

# In TypeScript's `{ a: string` and `b: number }`, only the line break parts the members.
_MEMBER_BREAK = re.compile(r"""(?<=[\w\]>)}'"])(?<!=>)\s*\n\s*(?=(?:readonly )?\w+\??:)""")

# Words parted by single spaces, and perhaps one list of such parameters.
_PLAIN_HEAD = re.compile(
    rb"(\w++(?:(?:[ .]|::)\w++)*+(?:\((?:[\w*&.=]++(?:[,:]? [\w*&.=]++)*+)?\))?):?[ \t\n\0]*+"
)

_TYPE = SymbolKind.TYPE


def signature(language: Language, kind: SymbolKind, before: str, owner: str, rest: str) -> str:
    """Returns the signature line.

    `before` precedes the name, `rest` starts with it, and `owner` goes between.
    """
    if kind is not SymbolKind.FUNCTION and ("=" in rest or "{" in rest):
        rest = rest[
            : next((at for at, mark, depth in _punctuation(rest) if mark in "{=" and not depth), None)
        ]
    if kind is SymbolKind.FIELD and "=" in before:  # As in `var width = 80, height`.
        before = ""
    if "{" in rest:
        rest = _without_blocks(rest, kind)
    if language.conditionals:
        # Macros can still mislead the grammar, but no head in these languages holds a statement's end.
        before = before[max(_statement_ends(before), default=-1) + 1 :]
        rest = rest[: min(_statement_ends(rest), default=None)]
    elif "{" in rest:
        rest = _MEMBER_BREAK.sub("; ", rest)
    # In Kotlin's `fun Source.readName()` the name is qualified already, by its receiver.
    if before.endswith("."):
        owner = ""
    if owner:
        owner += (kind is SymbolKind.TYPE and language.type_separator) or language.separator
    line = _NEEDLESS_SPACING.sub("", one_line(before + owner + rest))
    return abbreviate(line.rstrip(" {:;\\").removesuffix(" ="), LONGEST)


def plain_signature(language: Language, kind: SymbolKind, before: bytes, owner: bytes, rest: bytes) -> str:
    """Returns what `signature` would for a head with nothing to cut or tidy, as most are, and else ""."""
    if owner:
        owner += ((kind is _TYPE and language.type_separator) or language.separator).encode()
    plain = _PLAIN_HEAD.fullmatch(before + owner + rest)
    is_plain = plain and len(plain[1]) <= LONGEST and not before.endswith(b".")
    return plain[1].decode() if plain and is_plain else ""


def abbreviate(line: str, length: int) -> str:
    """Shortens a signature to `length` characters.

    Generic bounds are dropped first, then the last parameters: what a function returns says more than its
    ninth option.
    """
    if len(line) <= length:
        return line
    if " where " in line:
        line = line.partition(" where ")[0] + " …"
    for bracket in "<(":
        if len(line) > length:
            line = _shorten_list(line, bracket, length)
    return clip(line, length)


def _statement_ends(text: str) -> list[int]:
    return [match.start() for match in _STATEMENT_END.finditer(text) if match[1]]


def _without_blocks(head: str, kind: SymbolKind) -> str:
    """Replaces by `{…}` each block in a parameter's default, or in the arguments of a type's base."""
    value_depth = block_start = block_depth = 0
    blocks = []
    for at, mark, depth in _punctuation(head):
        if block_start:
            if mark == "}" and depth <= block_depth:
                blocks.append((block_start, at))
                block_start = 0
        elif depth < value_depth or (mark == "," and depth == value_depth and kind is not SymbolKind.TYPE):
            value_depth = 0
        elif mark == "{" and value_depth:
            block_start, block_depth = at + 1, depth
        elif mark == "=" and not value_depth:
            value_depth = depth
        elif mark == "(" and kind is SymbolKind.TYPE and not value_depth:
            value_depth = depth + 1
    for start, end in reversed([*blocks, (block_start, len(head))] if block_start else blocks):
        head = head[:start] + "…" * bool(head[start:end].strip()) + head[end:]
    return head


def _shorten_list(line: str, bracket: str, length: int) -> str:
    """Drops items from the end of the longest outermost list that `bracket` opens."""
    marks = _punctuation(line)
    edges = [(at, mark) for at, mark, depth in marks if not depth and mark in "([<{}>])"]
    lists = [(end - start, start, end) for (start, mark), (end, _) in pairwise(edges) if mark == bracket]
    size, start, end = max(lists, default=(0, 0, 0))
    if size < _SHORT_LIST:
        return line
    room = length - len(line[end:]) - len(", …")
    commas = [at for at, mark, depth in marks if mark == "," and depth == 1 and start < at < min(end, room)]
    return f"{line[: commas[-1] + 2 if commas else start + 1]}…{line[end:]}"


def _punctuation(text: str) -> list[tuple[int, str, int]]:
    """Lists each bracket, comma and equals sign as its offset, its text and its depth in brackets."""
    marks = []
    opened = ""
    for match in _PUNCTUATION.finditer(text):
        mark = match[0]
        # `<` and `>` are also operators, as in Scala's `List[_ <: Cart]`, so they need not pair.
        if mark == ">":
            opened = opened.removesuffix("<")
        elif mark in ("}", "]", ")"):
            opened = opened.rstrip("<")[:-1]
        marks.append((match.start(), mark, len(opened)))
        if mark in ("{", "<", "[", "("):
            opened += mark
    return marks
