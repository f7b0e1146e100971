"""Finds the keys and headings of a document, by which a reply names a place without quoting a value.

These scanners are not parsers, since templates and half-edited files must work too. Each passes over strings
and other values whole, so that text inside one is never taken for a key.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from elbowroom.protocol.text import clip, one_line
from elbowroom.services.code.parse.documents import PROSE, Syntax

_LONGEST_NAME = 60
_NAMES_IN_PATH = 6

# A key can be data too: an address, a hash or a token.
_NOT_A_NAME = re.compile(r"://|\w@\w|(?=[A-Za-z]{0,15}\d)[A-Za-z\d]{16}|[A-Za-z]{40}")

_INDENT = re.compile(r"[ \t]*+")
_STRING = r'"(?:[^"\\\n]|\\.)*+"' r"|'(?:[^'\\\n]|\\.)*+'"
_BLOCK_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)"
_LONG_STRING = r'"""(?:[^\\]|\\[\s\S]?)*?(?:"""|\Z)' r"|'''[\s\S]*?(?:'''|\Z)"

_JSON = re.compile(
    rf"(?P<key>{_STRING}|[\w$]++)\s*+:|{_STRING}|[\"'].*|[\w$]++|//.*|{_BLOCK_COMMENT}"
    r"|(?P<open>[{\[])|(?P<close>[}\]])"
)
_YAML_LINE = re.compile(
    rf"(?P<indent> *+)(?P<dashes>(?:- ++)*+)(?:(?P<key>{_STRING}|[\w$./<-][^\s:#]*+):(?:\s+|$))?(?P<value>.*)"
)
_YAML_NO_VALUE = re.compile(r"([&!]\S*\s*)*(#.*)?|---|\{\{.*\}\}")
_TOML_KEY = rf"(?:[\w-]++|{_STRING})(?: *\. *(?:[\w-]++|{_STRING}))*+"
_TOML = re.compile(
    rf"^\[\[? *(?=\w)(?P<table>{_TOML_KEY}) *\]\]?[ \t]*(?:#.*)?$|^[ \t]*+(?P<key>{_TOML_KEY}) *="
    rf"|{_LONG_STRING}|{_STRING}|[\"'#].*",
    re.MULTILINE,
)
_INI = re.compile(
    r"^\[(?P<table>[\w .:-]+)\][ \t]*$|^(?:(?P<key>[A-Za-z_][\w.-]*+)(?: +[=:]|[=:][^=/\n]))?(?:.*\\\n)*.*",
    re.MULTILINE,
)
_MARKUP_COMMENT = r"<!--[\s\S]*?(?:-->|\Z)"
_ATTRIBUTES = r"""(?P<attributes>(?:="[^"]*+"|='[^']*+'|[^<>])*+)(?P<closed>>)?"""
_XML = re.compile(
    rf"{_MARKUP_COMMENT}|<!\[CDATA\[[\s\S]*?(?:\]\]>|\Z)|(?P<close></[\w:.-]+>)"
    rf"|<(?P<tag>[\w:.-]++){_ATTRIBUTES}"
)
_ATTRIBUTE = re.compile(r"""([\w:.-]++)(?:=(?:"([^"]*+)"|'([^']*+)'))?""")

# Elsewhere, as in `<map key="…">`, a key is a credential.
_KEYED_ELEMENTS = ("add", "entry")
_TEMPLATE = re.compile(
    r"""\{[%{]-? *(?:(?P<block>(?:block|macro|define) +"?[\w.-]+)|(?P<close>end(?:block|macro)))"""
    rf"|{_MARKUP_COMMENT}|<(?P<tag>(?P<script>(?i:script|style)\b(?!-))|[a-zA-Z][\w.-]*+){_ATTRIBUTES}"
    r"(?(script)[\s\S]*?(?:</(?P=script)|\Z))"
)
_BLOCKS = re.compile(
    rf"{_LONG_STRING}|{_BLOCK_COMMENT}|(?<!:)//.*|<<-?(?P<word>\w+)\n[\s\S]*?(?:^[ \t]*+(?P=word)$|\Z)"
    r"|^[ \t]*+# .*"
    rf"|^[ \t]*+(?P<head>(?:[^\n{{}};\"'/]|{_STRING}){{1,200}}+)(?P<open>\n?[ \t]*+\{{)"
    rf"|^[ \t]*+(?P<key>[$@\w-]++)[ \t]*+[:=]|{_STRING}|[\"'].*|(?P<bare>\{{)|(?P<close>\}})",
    re.MULTILINE,
)
_AFTER_HEAD = re.compile(r"""\s*(?:[=(\[']|:\s).*|\s*:$""")
_LABELLED_BLOCK = re.compile(r'(?:resource|data|variable|output|module|provider)(?: +"[\w-]+")+')
_SQL = re.compile(
    rf"--.*|{_BLOCK_COMMENT}|'(?:[^'\\]|\\[\s\S])*+'?|(?P<close>;)"
    r"|\b(?:(?:create|alter|drop)(?:\s+\w+){0,3}?\s+(?P<kind>table|view|index|function|procedure|trigger|type)"
    r"(?:\s+if(?:\s+not)?\s+exists|\s+only|\s+concurrently)*|(?P<verb>insert\s+into|update|delete\s+from))"
    r"""\s+(?P<name>[\w."`\[\]]+)|"[^"]*+"?|(?P<quote>\$\w*+\$)[\s\S]*?(?:(?P=quote)|\Z)"""
    r"|\bfrom stdin;[\s\S]*?(?:\n\\\.|\Z)",
    re.IGNORECASE,
)
_MARKDOWN = re.compile(
    rf"\A\s*+(?P<matter>---|\+\+\+)\n[\s\S]*?\n(?P=matter)$|^{_MARKUP_COMMENT}|^<pre\b[\s\S]*?(?:</pre>|\Z)"
    r"|^[ \t]*+(?P<fence>```++|~~~++|----$)[\s\S]*?(?:^[ \t]*+(?P=fence)|\Z)"
    r"|^(?P<level>#{1,6}|={1,6}) +(?P<heading>.+)|^(?<![^\n]\n)(?P<underlined>\w.*)\n(?P<rule>===+|---+)$",
    re.MULTILINE,
)
_HEADING_MARKUP = re.compile(r"(?:!\[[^\[\]]*+)?\]\([^()]*+\)|\{#[\w-]++\}|\[")
_UNDERLINED = re.compile(r"^(?P<heading>\S.*+)\n(?P<rule>[=~^\"*#+-])(?P=rule){2,}$", re.MULTILINE)
_MAKE = re.compile(
    r"^define [\s\S]*?(?:^endef|\Z)|^(?:(?P<key>[\w./%-]++)[ \t]*[:?+]?[:=])?(?:.*\\\n)*.*", re.MULTILINE
)
_DOCKER = re.compile(
    r"^(?P<key>(?:ENV|ARG) +\w+(?=[= ]|$)|(?:FROM|RUN|CMD|COPY|ADD|ENTRYPOINT|EXPOSE|HEALTHCHECK|LABEL"
    r"|ONBUILD|SHELL|STOPSIGNAL|USER|VOLUME|WORKDIR)(?= ))?(?:.*\\\n)*.*",
    re.MULTILINE,
)


class Entry(NamedTuple):
    """A key or a heading. Lines count from 1, and an entry's lines include those of the entries inside it."""

    names: tuple[str, ...]  # Outermost first.
    first: int
    last: int


class _Mark(NamedTuple):
    """A place where entries at `depth` or deeper end, and where another begins if there is a `name`."""

    offset: int
    depth: int
    name: str = ""


def entries_in(text: str, syntax: Syntax) -> list[Entry]:
    """Lists a document's entries in order. `text` has plain line feeds."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    @cache
    def written_before(line: int) -> int:
        return next((each for each in range(line - 1, 0, -1) if not _is_filler(lines[each - 1], syntax)), 0)

    entries: list[Entry] = []
    inside: list[tuple[int, int]] = []  # The depth and the number of each entry that has not ended.
    for offset, depth, name in (*_SCANNERS[syntax](text), _Mark(len(text), -1)):
        line = last = bisect_right(starts, offset)
        if name or _INDENT.fullmatch(text, starts[line - 1], offset):
            last = written_before(line)
        while inside and inside[-1][0] >= depth:
            names, first, _ = entries[number := inside.pop()[1]]
            entries[number] = Entry(names, first, max(first, last))
        if name:
            outer = entries[inside[-1][1]].names[1 - _NAMES_IN_PATH :] if inside else ()
            inside.append((depth, len(entries)))
            entries.append(Entry((*outer, name), line, line))
    return entries


def name_of(entry: Entry, syntax: Syntax) -> str:
    """Returns an entry's name as a reply shows it: a key with those above it, or a heading."""
    names = entry.names[-1:] if syntax in PROSE else entry.names
    shown = ["…" if _NOT_A_NAME.search(name) else clip(one_line(name), _LONGEST_NAME) for name in names]
    return (" > " if syntax in (Syntax.BLOCKS, Syntax.TEMPLATE) else ".").join(shown)


def _is_filler(line: str, syntax: Syntax) -> bool:
    """Says whether a line is blank, or a comment, which belongs to what follows it."""
    return not line.strip() or (syntax not in PROSE and line.lstrip().startswith(("#", "//", "/*")))


def _json(text: str) -> Iterator[_Mark]:
    depth = 0
    for token in _JSON.finditer(text):
        if token["key"]:
            yield _Mark(token.start(), depth, token["key"].strip("\"'") or "…")
        elif token["close"]:
            yield _Mark(token.start(), depth)
        depth = max(depth + bool(token["open"]) - bool(token["close"]), 0)


def _yaml(text: str) -> Iterator[_Mark]:
    """Whatever is indented under a value belongs to that value, however much it looks like a key."""
    offset, parent, value_under = 0, -1, None
    for line in text.split("\n"):
        start, offset = offset, offset + len(line) + 1
        parts = _YAML_LINE.match(line)
        assert parts
        indent, column = parts.end("indent"), parts.end("dashes")
        if not line.strip() or (value_under is not None and indent > value_under):
            continue
        has_value = not _YAML_NO_VALUE.fullmatch(parts["value"].strip())
        value_under = None
        if parts["key"]:
            yield _Mark(start, column, parts["key"].strip("\"'") or "…")
            parent = column
        elif parts["dashes"]:
            parent = indent
        if has_value:
            value_under = parent if parts["key"] or parts["dashes"] else min(parent, indent - 1)


def _sectioned(pattern: re.Pattern[str]) -> Callable[[str], Iterator[_Mark]]:
    """Returns a scanner for keys, under tables if the pattern finds any."""

    def scan(text: str) -> Iterator[_Mark]:
        for token in pattern.finditer(text):
            if token.lastgroup:
                yield _Mark(token.start(), token.lastgroup == "key", token[token.lastgroup].replace('"', ""))

    return scan


def _element(token: re.Match[str]) -> str:
    """Returns an element's tag, with the attribute that names it."""
    naming = ("id", "name", "key") if token["tag"] in _KEYED_ELEMENTS else ("id", "name")
    for attribute, *quoted in _ATTRIBUTE.findall(token["attributes"]):
        is_name = attribute == "x:Key" or attribute.rpartition(":")[2].lower() in naming
        if is_name and re.fullmatch(r"[\w.:-]+", name := "".join(quoted)):
            return f"{token['tag']}#{name}"
    return token["tag"]


def _xml(text: str) -> Iterator[_Mark]:
    depth = 0
    for token in _XML.finditer(text):
        if token["closed"]:
            yield _Mark(token.start(), depth, _element(token))
            depth += 1
        if token["close"] or (token["attributes"] or "").endswith("/"):
            depth = max(depth - 1, 0)
            yield _Mark(token.end(), depth)


def _template(text: str) -> Iterator[_Mark]:
    """Tags need not balance in a template, so only its blocks hold others."""
    for token in _TEMPLATE.finditer(text):
        if token["closed"]:
            yield _Mark(token.start(), 1, _element(token))
        elif token["block"] or token["close"]:
            yield _Mark(token.end(), 0, (token["block"] or "").replace('"', ""))


def _blocks(text: str) -> Iterator[_Mark]:
    depth = 0
    for token in _BLOCKS.finditer(text):
        if head := (token["head"] or "").strip():
            labelled = _LABELLED_BLOCK.fullmatch(head)
            name = head.replace('"', "") if labelled else _AFTER_HEAD.sub("", head.partition('"')[0])
            yield _Mark(token.start(), depth, name.strip())
        elif token["key"]:
            yield _Mark(token.start(), depth, token["key"])
        elif token["close"]:
            yield _Mark(token.start(), depth)
            depth = max(depth - 1, 0)
            yield _Mark(token.end(), depth)
        depth += bool(token["open"] or token["bare"])


def _sql(text: str) -> Iterator[_Mark]:
    is_inside = False  # `ON UPDATE CASCADE` starts no statement.
    for token in _SQL.finditer(text):
        if token["kind"] or (token["verb"] and not is_inside):
            name = re.sub(r'["`\[\]]', "", token["name"])
            yield _Mark(token.start(), 0, f"{(token['kind'] or token['verb']).lower()} {name}")
            is_inside = True
        elif token["close"]:
            yield _Mark(token.end(), 0)
            is_inside = False


def _markdown(text: str) -> Iterator[_Mark]:
    for token in _MARKDOWN.finditer(text):
        if token["heading"]:
            yield _Mark(
                token.start(), len(token["level"]), _HEADING_MARKUP.sub("", token["heading"]).strip("# ")
            )
        elif token["underlined"]:
            yield _Mark(token.start(), 1 + token["rule"].startswith("-"), token["underlined"])


def _underlined(text: str) -> Iterator[_Mark]:
    """A heading's level is the order in which its underline first appeared."""
    levels: dict[str, int] = {}
    for token in _UNDERLINED.finditer(text):
        yield _Mark(token.start(), levels.setdefault(token["rule"], len(levels)), token["heading"])


_SCANNERS: dict[Syntax, Callable[[str], Iterator[_Mark]]] = {
    Syntax.JSON: _json,
    Syntax.YAML: _yaml,
    Syntax.TOML: _sectioned(_TOML),
    Syntax.INI: _sectioned(_INI),
    Syntax.XML: _xml,
    Syntax.TEMPLATE: _template,
    Syntax.BLOCKS: _blocks,
    Syntax.SQL: _sql,
    Syntax.MARKDOWN: _markdown,
    Syntax.UNDERLINED: _underlined,
    Syntax.MAKE: _sectioned(_MAKE),
    Syntax.DOCKER: _sectioned(_DOCKER),
}
