"""Turns a file's bytes into its outline.

The grammar finds definitions, comments and strings. Every word in what remains is a *use*, and its *user*
is the innermost definition around it.
"""

import io
import re
from array import array
from bisect import bisect_left
from itertools import chain

from elbowroom.services.code.parse.components import split_component
from elbowroom.services.code.parse.declarations import pack_declarations
from elbowroom.services.code.parse.definitions import Definition, find_definitions
from elbowroom.services.code.parse.documents import outline_document
from elbowroom.services.code.parse.languages import DOCUMENT, Language, languages
from elbowroom.services.code.parse.lexicon import USE, Lexicon, scan
from elbowroom.services.code.parse.listing import list_symbols
from elbowroom.services.code.parse.notebooks import NotebookError, code_of_notebook
from elbowroom.services.code.parse.outline import FILE_NAME, NONE, Outline, SymbolKind
from elbowroom.services.code.parse.passages import gather_terms
from elbowroom.services.code.parse.relations import URL_SIGN, bases_in, imports_in, pack_bindings
from elbowroom.services.code.parse.spans import ERASED, Span, erase

# Nobody writes lines this long on average. A bundler does, and its names mean nothing.
_MINIFIED_LINE = 1000
_MINIFIED_SIZE = 10_000

# The grammar never sees inside C's macros and conditions, which may hold these.
_COMMENT_OR_STRING = re.compile(rb"""//.*|/\*(?s:.*?(?:\*/|\Z))|'\\?.'|"(?:\\(?s:.)|[^"\\\n])*+"?""")

# `parse<Order>(text)` is a call, which the scanner sees once it is respelled as `parse(Order, text)`.
_TYPE_ARGUMENTS = re.compile(rb"<(?<=\w<)((?:[^<>()\n;=&]|<[^<>()\n]{0,100}+>){0,100}+)>\(")

# In Shift-JIS, GBK and Big5 a character can end in the byte of a backslash. In C that joins the next line
# to a comment, with no syntax error.
_UNDECODED = re.compile("[\udc80-\udcff]")
_UNDECODED_BEFORE_BACKSLASH = re.compile("[\udc80-\udcff]\\\\")


def extract(language: Language, content: bytes) -> Outline:
    """Outlines one file. A binary or minified file gives an empty outline that says why it was skipped."""
    if ERASED in content:
        return Outline(skipped_because="not UTF-8 text")
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace").read()
    try:
        source = (code_of_notebook(text) if language.notebook else text).encode(errors="replace")
    except NotebookError as error:
        return Outline(skipped_because=str(error))
    if len(source) > max(_MINIFIED_SIZE, _MINIFIED_LINE * source.count(b"\n")):
        return Outline(skipped_because="minified")
    if language is DOCUMENT:
        return outline_document(source)
    if not re.search(language.signs.encode(), source):
        return Outline(skipped_because=f"not {language.name}")
    if language.dialect and re.search(language.dialect_signs.encode(), source):
        language = languages()[language.dialect]
    if language.component:
        component = split_component(language.component, source)
        source = component.source
        definitions, spans = find_definitions(language.key, component.script)
        spans["markup"] = component.text
        name = FILE_NAME.encode()
        whole = Definition(SymbolKind.TYPE, 0, len(source), 0, [], (0, 0), name, b"", names_its_owner=False)
        definitions = [whole, *definitions] if source else []
    else:
        definitions, spans = find_definitions(language.key, source)
    outline = _outline(language, source, definitions, spans)
    return outline._replace(is_misread=True) if _is_misread(content, bool(spans["error"])) else outline


def _outline(
    language: Language, source: bytes, definitions: list[Definition], spans: dict[str, list[Span]]
) -> Outline:
    listed = list_symbols(language, source, definitions, spans)
    regions = array("i", [column for user, start, each in listed.texts for column in (user, start, each.end)])
    code = scan(language, _only_code(language, source, spans), source, regions.tobytes())
    lexicon = Lexicon(language, code.words)
    symbols = listed.packed(lexicon)
    bases = list(bases_in(source, spans["base"], definitions, lexicon))
    names = _without_text(
        source, spans, but=[span for span in spans["literal"] if source.find(URL_SIGN, *span) < 0]
    )
    imports, import_lines = imports_in(source, names, spans["import"], lexicon, len(code.uses) // USE.size)
    outside_code = [*imports, *(use for _, use in bases)]
    bindings = pack_bindings(source, spans, lexicon)
    terms, passage_lengths = gather_terms(source, listed.texts, spans["string"])
    return Outline(
        language=language.key,
        words=b"\n".join(lexicon.words).decode(errors="replace"),
        names="\n".join(listed.names),
        signatures="\n".join(listed.signatures),
        symbols=symbols,
        uses=b"".join((code.uses, *outside_code)),
        runs=code.runs + array("i", (NONE, len(outside_code))).tobytes(),
        terms=terms,
        passages=passage_lengths,
        bindings=bindings,
        subtypes=array("i", (subtype for subtype, _ in bases)).tobytes(),
        receivers=code.receivers,
        use_lines=code.use_lines + import_lines,
        declarations=pack_declarations(source, spans, code, listed.symbol_at),
    )


def _only_code(language: Language, source: bytes, spans: dict[str, list[Span]]) -> bytes:
    """Erases all but the code that can use a name: comments, strings, markup, imports and defined names."""
    code = _without_text(source, spans, but=spans["code"])
    if spans["code"]:
        strings = sorted(spans["string"])
        for start, end in spans["code"]:
            for first, last in strings[bisect_left(strings, (start + 1,)) : bisect_left(strings, (end,))]:
                code[first:last] = ERASED * (last - first)
    code = erase(code, chain(spans["markup"], spans["import"], spans["name"]))
    unseen = [text.span() for text in _COMMENT_OR_STRING.finditer(code)] if language.macros else []
    if spans["error"]:
        unseen += _unclosed_strings(code, language.quotes)
    return _TYPE_ARGUMENTS.sub(rb"(\1, ", bytes(erase(code, unseen)))


def _unclosed_strings(code: bytearray, quotes: str) -> list[Span]:
    """Returns the rest of each line after a quote that is never closed, which a grammar takes for code."""
    closed = "|".join(rf"{quote}[^{quote}\n]*+{quote}" for quote in quotes)
    matches = re.finditer(rf"'\\?.'|{closed}|([{quotes.replace('`', '')}].*)".encode(), code)
    return [match.span() for match in matches if match[1]]


def _without_text(source: bytes, spans: dict[str, list[Span]], but: list[Span]) -> bytearray:
    """Erases the comments, and the strings outside the spans `but`."""
    code = erase(source, spans["string"])
    for start, end in but:
        code[start:end] = source[start:end]
    return erase(code, spans["comment"])


def _is_misread(content: bytes, has_errors: bool) -> bool:
    """Says whether a file's encoding, which is never guessed, may have hidden code from the grammar."""
    if content.isascii():
        return False
    text = content.decode(errors="surrogateescape")
    return bool((_UNDECODED if has_errors else _UNDECODED_BEFORE_BACKSLASH).search(text))
