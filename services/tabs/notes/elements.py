"""Questions that every step of a conversion asks about HTML elements.

Beautiful Soup compares and hashes elements by their content, so sets and tables of them hold `id(element)`.
"""

import re
from collections.abc import Iterator

from bs4 import Tag
from bs4.element import PageElement

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | frozenset(
    {"[document]", "article", "aside", "blockquote", "body", "caption", "dd", "div", "dl", "dt", "figcaption"}
    | {"figure", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "table"}
    | {"tbody", "td", "tfoot", "th", "thead", "tr", "ul"}
)

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


def attribute(element: Tag, name: str) -> str:
    """Returns an attribute's text, or "" if the element has none of that name."""
    value = element.get(name) or ""
    return value if isinstance(value, str) else " ".join(value)


def number_in(element: Tag, name: str, default: int) -> int:
    """Returns an attribute's value as a whole number, or `default` if it is none."""
    value = attribute(element, name).strip()
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else default


def name_of(node: PageElement | None) -> str:
    """Returns an element's tag, or "" for text and for no node."""
    return node.name if isinstance(node, Tag) else ""


def names_of(element: Tag) -> str:
    """Returns the words of an element's class, id and role in lower case: `postBody-x` is "post body x"."""
    return words_in(" ".join(attribute(element, name) for name in ("class", "id", "role", "itemprop")))


def words_in(names: str) -> str:
    return _WORD_BREAK.sub(" ", names).lower().strip()


def text_of(node: PageElement) -> str:
    """Returns a node's text on one line."""
    return " ".join(node.get_text().split())


def script_as_text(tag: str, text: str) -> str:
    """Writes a `sup` or a `sub` where no markup can stand, as in `2^31` or `x_(i+1)`."""
    if not text.strip():
        return text
    return ("^" if tag == "sup" else "_") + (text if re.fullmatch(r"[-−]?\w+", text) else f"({text})")


def elements_in(root: Tag) -> list[Tag]:
    """Returns the elements below `root` in the page's order. The list is safe to walk while editing."""
    return [node for node in root.descendants if isinstance(node, Tag)]


def children_of(element: Tag) -> list[Tag]:
    return [node for node in element.children if isinstance(node, Tag)]


def filled(nodes: Iterator[PageElement]) -> Iterator[PageElement]:
    """Yields those of the nodes that hold text."""
    return (node for node in nodes if next(iter(node.stripped_strings), None))


def starts(node: PageElement) -> bool:
    """Says whether no text comes before a node within its parent."""
    return next(filled(node.previous_siblings), None) is None


def is_within(node: PageElement, ancestor: Tag) -> bool:
    return node is ancestor or any(parent is ancestor for parent in node.parents)


def new_element(name: str, text: str = "", **attributes: str) -> Tag:
    element = Tag(name=name, attrs=attributes)
    element.append(text)
    return element
