"""Runs a language's tree-sitter query on a file, to find its definitions and the spans that are not code."""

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
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import FILE_NAME, SymbolKind
from elbowroom.services.code.parse.preprocessor import hidden_conditionals, without_macros
from elbowroom.services.code.parse.spans import Span, blank

# A scope, such as Rust's `impl`, gives its members an owner and is not itself listed.
_KINDS = {
    "function": SymbolKind.FUNCTION,
    "type": SymbolKind.TYPE,
    "constant": SymbolKind.CONSTANT,
    "member": SymbolKind.CONSTANT,
    "scope": None,
}
_SPANS = ("comment", "string", "literal", "code", "local", "import", "test", "annotation", "macro", "base")

# One match is one imported or exported name. Each of these gets a span from it, empty if the part is absent.
BINDING_PARTS = ("alias", "export", "original", "module", "default")

_TYPE_ARGUMENTS = re.compile(rb"<.*>", re.DOTALL)
_QUALIFIER = re.compile(rb"\.prototype\.|::?|\.")
_MODULE_PATH = re.compile(rb"[A-Z]\w*(?:\.[A-Z]\w*)+")
_MODULE_OBJECTS = (b"exports", b"module", b"window", b"this")


@dataclass(slots=True)
class Definition:
    """A function, type, constant or scope in a source file. Positions are byte offsets."""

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
    named: dict[int, tuple[int, dict[str, list[Node]]]] = {}
    for pattern, captures in tree_sitter.QueryCursor(query).matches(tree.root_node):
        if "module" in captures or "original" in captures:
            for part in BINDING_PARTS:
                spans[part].append(captures[part][0].byte_range if part in captures else (0, 0))
        for capture, nodes in captures.items():
            if capture in _SPANS:
                for node in nodes:
                    spans[capture].append(node.byte_range)
            elif capture == "name":
                at = nodes[0].start_byte
                if at not in named or pattern < named[at][0]:
                    named[at] = pattern, captures
    imports = {start for start, _ in spans["import"]}
    found = [_define(captures, source) for _, captures in named.values()]
    found.sort(key=lambda definition: (definition.start, -definition.end, definition.name_span))
    spans["name"] = [each.name_span for each in found]
    builtins = re.compile(language.builtins.encode())
    is_local = _inside(spans["local"])
    kept = _nest([each for each in found if each.name and each.start not in imports and not is_local(each)])
    for definition in kept:
        if definition.owner.decode(errors="replace") in language.file_owners:
            definition.owner = FILE_NAME.encode()
    return [each for each in kept if not builtins.fullmatch(each.name)], spans


@cache
def _compiled(key: str) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    language = languages()[key]
    grammar = tree_sitter.Language(resolve_name(language.grammar)())
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, language.query)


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


def _define(captures: dict[str, list[Node]], source: bytes) -> Definition:
    capture = next(capture for capture in captures if capture in _KINDS)
    node = captures[capture][0]
    name_node = _declared_name(captures["name"][0])
    name = source[name_node.start_byte : name_node.end_byte].lstrip(b":")  # Ruby writes `attr_reader :total`.
    name_start = name_node.end_byte - len(name)
    owner = b""
    if "owner" in captures:
        owner = captures["owner"][0].text or b""
    elif name_node.named_child_count or _MODULE_PATH.fullmatch(name):
        *qualifiers, name = _QUALIFIER.split(_TYPE_ARGUMENTS.sub(b"", name))
        if qualifiers and qualifiers[-1] not in _MODULE_OBJECTS:
            owner = qualifiers[-1]
    return Definition(
        kind=_KINDS[capture],
        start=name_start if node == name_node else node.start_byte,
        end=max(each.end_byte for each in (node, *captures.get("body", ()))),
        head_end=_head_end(node, captures),
        prefixes=[prefix.byte_range for prefix in captures.get("prefix", ())],
        name_span=(name_start, name_node.end_byte),
        name=name,
        owner=owner,
        names_its_owner=bool(owner),
        qualifier=b"".join(each.text or b"" for each in captures.get("qualifier", ())),
        is_detail=capture == "member",
        is_unscoped="unscoped" in captures,
    )


def _declared_name(node: Node) -> Node:
    """Returns the name inside a C declarator, which may wrap it in pointers, arrays and parameter lists."""
    while node.type.endswith("declarator") and node.named_child_count:
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    return node


def _head_end(node: Node, captures: dict[str, list[Node]]) -> int:
    if "last" in captures:
        return captures["last"][0].end_byte
    body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
    return node.end_byte if body is None else body.start_byte


def _nest(definitions: list[Definition]) -> list[Definition]:
    """Gives each member the name of what encloses it, and drops whatever is local."""
    kept = []
    around: list[Definition] = []
    for definition in definitions:
        while around and around[-1].end <= definition.start:
            around.pop()
        if around and around[-1].start != definition.start:
            if around[-1].kind in (SymbolKind.FUNCTION, SymbolKind.CONSTANT):
                continue
            if definition.is_detail or not definition.is_unscoped:
                definition.owner = definition.owner or around[-1].name
        around.append(definition)
        kept.append(definition)
    return kept
