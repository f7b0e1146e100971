"""Turns a file's bytes into its outline.

The grammar finds definitions, comments and strings. Every word in what remains is a *use*, and its *user*
is the innermost definition around it.
"""

import io
import re
from array import array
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
from elbowroom.services.code.parse.relations import bases_in, imports_in, pack_bindings
from elbowroom.services.code.parse.spans import ERASED, Span, erase

# Nobody writes lines this long on average. A bundler does, and its names mean nothing.
_MINIFIED_LINE = 1000
_MINIFIED_SIZE = 10_000

# A grammar leaves the text of a C macro whole, with these in it.
_COMMENT_OR_STRING = re.compile(rb'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"')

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
    code = scan(language, _only_code(source, spans), source, regions.tobytes())
    lexicon = Lexicon(language, code.words)
    symbols = listed.packed(lexicon)
    bases = list(bases_in(source, spans["base"], definitions, lexicon))
    imports, import_lines = imports_in(source, spans["import"], lexicon, len(code.uses) // USE.size)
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


def _only_code(source: bytes, spans: dict[str, list[Span]]) -> bytes:
    """Erases all in which no word is a use, and the imports."""
    in_macros = [
        text.span() for span in spans["macro"] for text in _COMMENT_OR_STRING.finditer(source, *span)
    ]
    code = erase(source, spans["string"])
    for start, end in spans["code"]:
        code[start:end] = source[start:end]
    return bytes(
        erase(code, chain(spans["comment"], spans["markup"], spans["import"], in_macros, spans["name"]))
    )


def _is_misread(content: bytes, has_errors: bool) -> bool:
    """Says whether a file's encoding, which is never guessed, may have hidden code from the grammar."""
    if content.isascii():
        return False
    text = content.decode(errors="surrogateescape")
    return bool((_UNDECODED if has_errors else _UNDECODED_BEFORE_BACKSLASH).search(text))
