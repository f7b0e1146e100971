"""Runs a language's tree-sitter query on a file, to find its definitions and the spans that are not code.

A pattern for a definition captures its `@name`. Where two patterns find one name, the first wins.

    @function @type @constant   A definition.
    @member @field              An enum's member or an attribute; a field. Both rank lower.
    @case @suite                A test block, and one that holds others. `@name` is its title.
    @scope                      A block that names its members' class and is not listed, such as `impl`.
    @owner                      The class of a member that is defined outside it.
    @unscoped                   A definition inside a type that is used without the type's name.
    @qualifier                  A word shown between the class and the name, such as Ruby's `self`.
    @prefix                     Text before the definition that belongs in its signature.
    @body @last                 The node before which, or after which, the signature ends. By default it ends
                                before the `body` field, or after a field's name.

Other patterns mark stretches of the source.

    @comment @string            Text in which no word is a use. Every other word is one.
    @word                       A string without quotes. It is a use only if the file defines it.
    @code                       Code inside a `@string`.
    @literal                    A string that is a type or a name, such as a module's, and so may be kept.
    @annotation                 A decorator or an attribute. It is in no signature, and its words are uses.
    @local                      A block whose definitions are not listed.
    @import @test               An import; test code inside a product's file.
    @exported                   The name of a definition that is exported where it stands.
    @base                       A type that the enclosing type or scope derives from.
    @variable                   A name, or a pattern of names, that gets the type `@declared`, or that of
                                `@value`. A function's name gets the type of its result.
    @alias @export              One imported or exported name: what this file calls it, what others do, what
    @original @module           its module does, and that module. With no `@original` it is the whole module,
                                and `@module` alone is a wildcard.
    @submodule                  The rest of the module's path, inside the braces of Rust's `use a::{b::C}`.
    @nested                     An import in a module inside the file, whose `super` is therefore the file.
    @default                    Stands for the `@original` or the `@export` of a default import or export.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pkgutil import resolve_name

import tree_sitter
from tree_sitter import Node

from elbowroom.services.code.parse.bodies import hide_bodies
from elbowroom.services.code.parse.declarations import DECLARATION_PARTS
from elbowroom.services.code.parse.languages import Language, languages
from elbowroom.services.code.parse.outline import FILE_NAME, SymbolKind
from elbowroom.services.code.parse.preprocessor import hidden_conditionals, without_macros
from elbowroom.services.code.parse.spans import Span, blank

# A scope, such as Rust's `impl`, gives its members an owner and is not itself listed.
_KINDS = {
    "function": SymbolKind.FUNCTION,
    "type": SymbolKind.TYPE,
    "constant": SymbolKind.CONSTANT,
    "member": SymbolKind.CONSTANT,
    "field": SymbolKind.FIELD,
    "case": SymbolKind.TEST_BLOCK,
    "suite": SymbolKind.TEST_BLOCK,
    "scope": None,
}
_SPANS = {
    "comment",
    "string",
    "literal",
    "word",
    "code",
    "local",
    "import",
    "test",
    "annotation",
    "base",
    "exported",
    "nested",
}

# Looking up an enum's member takes as long as a call.
_FIELD, _TEST_BLOCK = SymbolKind.FIELD, SymbolKind.TEST_BLOCK

_Captures = dict[str, list[Node]]

# One match is one imported or exported name. Each of these gets a span from it, empty if the part is absent.
BINDING_PARTS = ("alias", "export", "original", "module", "submodule", "default")

_TYPE_ARGUMENTS = re.compile(rb"<.*>", re.DOTALL)
_QUALIFIER = re.compile(rb"\.prototype\.|::?|\.")
_MODULE_PATH = re.compile(rb"[A-Z]\w*(?:\.[A-Z]\w*)+")
_MODULE_OBJECTS = (b"exports", b"module", b"window", b"this")


@dataclass(slots=True)
class Definition:
    """A symbol or a scope in a source file. Positions are byte offsets."""

    kind: SymbolKind | None  # None for a scope.
    start: int
    end: int
    head_end: int  # Where the body begins.
    prefixes: list[Span]
    name_span: Span
    name: bytes
    owner: bytes
    names_its_owner: bool  # The source itself spells the owner, as in `Cart::total`.
    qualifier: bytes = b""  # What stands between the owner and the name, such as Ruby's `self`.
    is_detail: bool = False
    is_unscoped: bool = False  # Code uses it without its owner, as it does a C enum's member or a C++ friend.
    has_members: bool = False  # What is defined inside it is not local.


def find_definitions(key: str, source: bytes) -> tuple[list[Definition], dict[str, list[Span]]]:
    """Returns the definitions that are not local to a function, in source order, and the spans by capture."""
    parser, query = _compiled(key)
    spans: dict[str, list[Span]] = defaultdict(list)
    language = languages()[key]
    if language.conditionals:
        spans["branch"] = list(hidden_conditionals(source))
        source = blank(source, spans["branch"])
    if language.unparsed:
        source = blank(source, (match.span(1) for match in re.finditer(language.unparsed.encode(), source)))
    if language.macros:
        source = without_macros(source)
    tree = _parse_around_bodies(parser, source, spans) if language.hides_bodies else parser.parse(source)
    if tree.root_node.has_error:
        spans["error"].append(tree.root_node.byte_range)
    named = _sort_matches(tree_sitter.QueryCursor(query).matches(tree.root_node), spans)
    imports = {start for start, _ in spans["import"]}
    found = [_define(captures, source) for captures in named]
    found.sort(key=lambda definition: (definition.start, -definition.end, definition.name_span))
    builtins = re.compile(language.builtins.encode())
    is_local = _inside(spans["local"])
    kept = _nest(
        language, [each for each in found if each.name and each.start not in imports and not is_local(each)]
    )
    spans["name"] = [each.name_span for each in found if not _may_be_use(each)]
    spans["name"] += [each.name_span for each in kept if _may_be_use(each) and each.kind is not _TEST_BLOCK]
    if spans["word"]:
        defined = {each.name for each in kept}
        spans["string"] += [(start, end) for start, end in spans["word"] if source[start:end] not in defined]
    if language.file_owners:
        for definition in kept:
            if definition.owner.decode(errors="replace") in language.file_owners:
                definition.owner = FILE_NAME.encode()
    return [each for each in kept if not builtins.fullmatch(each.name)], spans


def _may_be_use(definition: Definition) -> bool:
    """`self.total = 0` and `cart.onEmpty = () => {}` use a field, unless they are listed as its definition.

    A test block's title may be any code.
    """
    return definition.kind in (_FIELD, _TEST_BLOCK) or definition.names_its_owner


def _sort_matches(matches: list[tuple[int, _Captures]], spans: dict[str, list[Span]]) -> list[_Captures]:
    """Adds what a query captured to `spans`, and returns the first pattern's match for each defined name."""
    named: dict[int, tuple[int, _Captures]] = {}
    for match in matches:
        pattern, captures = match
        for capture, nodes in captures.items():
            if capture in _SPANS:
                for node in nodes:
                    spans[capture].append(node.byte_range)
            elif capture == "name":
                at = nodes[0].start_byte
                if at not in named or pattern < named[at][0]:
                    named[at] = match
        if "variable" in captures or "module" in captures or "original" in captures:
            for part in DECLARATION_PARTS if "variable" in captures else BINDING_PARTS:
                spans[part].append(captures[part][0].byte_range if part in captures else (0, 0))
    return [captures for _, captures in named.values()]


@cache
def _compiled(key: str) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    language = languages()[key]
    grammar = tree_sitter.Language(resolve_name(language.grammar)())
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, language.query + language.own_query)


def _parse_around_bodies(
    parser: tree_sitter.Parser, source: bytes, spans: dict[str, list[Span]]
) -> tree_sitter.Tree:
    """Parses a source without its plain function bodies, whose strings and comments it adds to `spans`."""
    hidden = hide_bodies(source)
    tree = parser.parse(hidden.source)
    if tree.root_node.has_error and hidden.source != source:  # What looked like a body may not be one.
        return parser.parse(source)
    spans["string"] += hidden.strings
    spans["comment"] += hidden.comments
    return tree


def _inside(spans: list[Span]) -> Callable[[Definition], bool]:
    """Returns a test of whether a definition starts within any of the spans, which may nest."""
    spans = sorted(spans)
    furthest = [0, *accumulate((end for _, end in spans), max)]
    return lambda definition: definition.start < furthest[bisect_left(spans, (definition.start,))]


def _define(captures: _Captures, source: bytes) -> Definition:
    (capture,) = _KINDS.keys() & captures
    kind, node, name_node = _KINDS[capture], captures[capture][0], captures["name"][0]
    is_compound = name_node.named_child_count and kind is not _TEST_BLOCK
    if is_compound:
        name_node = _declared_name(name_node)
    name_start, name_end = name_node.byte_range
    name = source[name_start:name_end].lstrip(b":")  # Ruby writes `attr_reader :total`.
    name_start = name_end - len(name)
    if kind is _FIELD and name.endswith((b":", b" ", b"\n")):  # Elixir writes `defstruct total: 0`.
        name = name.rstrip(b": \n")
        name_end = name_start + len(name)
    owner = b""
    if "owner" in captures:
        owner = captures["owner"][0].text or b""
    elif (is_compound and name_node.named_child_count) or (b"." in name and _MODULE_PATH.fullmatch(name)):
        *qualifiers, name = _QUALIFIER.split(_TYPE_ARGUMENTS.sub(b"", name))
        if qualifiers and qualifiers[-1] not in _MODULE_OBJECTS:
            owner = qualifiers[-1]
    start, end = node.byte_range
    head_end = name_end if kind is _FIELD and "last" not in captures else _head_end(node, captures)
    if "body" in captures:
        end = max(end, captures["body"][-1].end_byte)
    return Definition(
        kind,
        name_start if node == name_node else start,
        end,
        head_end,
        [prefix.byte_range for prefix in captures["prefix"]] if "prefix" in captures else [],
        (name_start, name_end),
        name,
        owner,
        bool(owner) and kind is not _FIELD,
        captures["qualifier"][0].text or b"" if "qualifier" in captures else b"",
        capture in ("member", "field"),
        "unscoped" in captures,
        capture in ("type", "scope", "suite"),
    )


def _declared_name(node: Node) -> Node:
    """Returns the name inside a C declarator, which may wrap it in pointers, arrays and parameter lists."""
    while node.type.endswith("declarator") and node.named_child_count:
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    return node


def _head_end(node: Node, captures: _Captures) -> int:
    if "last" in captures:
        return captures["last"][0].end_byte
    body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
    return node.end_byte if body is None else body.start_byte


def _nest(language: Language, definitions: list[Definition]) -> list[Definition]:
    """Gives each member the name of what encloses it, and drops whatever is local."""
    constructors = {name.encode() for name in language.constructors}
    kept = []
    fields = set()
    around: list[Definition] = []
    for definition in definitions:
        while around and around[-1].end <= definition.start:
            around.pop()
        if around and around[-1].start != definition.start:
            outer = around[-1]
            if not (outer.has_members or (definition.kind is _FIELD and outer.name in constructors)):
                continue
            if definition.is_detail or not definition.is_unscoped:
                is_class = outer.has_members and outer.kind is not _TEST_BLOCK
                definition.owner = definition.owner or (outer.name if is_class else outer.owner)
        if definition.kind is not _FIELD:
            around.append(definition)
        elif definition.owner and (definition.owner, definition.name) not in fields:
            fields.add((definition.owner, definition.name))
        else:
            continue
        kept.append(definition)
    return kept
