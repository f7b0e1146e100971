"""For any page, a CommonMark parser reads from its note the text and the numbers that the page shows."""

import random
from html import escape

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from elbowroom.services.tabs.notes.markdown import convert_page

PIECES = [
    *("kiln", "glaze", "窑温", "注意：", "。", "é", "31", "1986.", "2)", "snake_case", "C#", "a<b", "&amp;"),
    *(
        " ",
        " ",
        " ",
        "*",
        "**",
        "_",
        "`",
        "#",
        "-",
        "+",
        ">",
        "=",
        "~~",
        "|",
        "\\",
        "[x]",
        "(y)",
        "!",
        ":",
        '"',
    ),
]
INLINE = ("b", "strong", "i", "em", "code", "span", "sup", 'a href="https://a.test/"')
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def phrase(chance, depth=0, tags=INLINE):
    """Returns random inline markup, which always has a word."""
    parts = []
    for _ in range(chance.randint(1, 4)):
        if depth < 2 and tags and chance.random() < 0.4:
            tag = chance.choice(tags)
            inner = () if tag == "code" else [one for one in tags if one != tag]
            parts.append(f"<{tag}>{phrase(chance, depth + 1, inner)}</{tag.split()[0]}>")
        else:
            parts.append(escape("".join(chance.choices(PIECES, k=chance.randint(1, 3)))))
    parts.insert(chance.randint(0, len(parts)), "clay")
    return "".join(parts)


def block(chance, depth=0):
    kind = chance.choice(["p", "p", "h2", "pre", "table", *(["ol", "ol", "ul", "blockquote"] * (depth < 2))])
    if kind in ("ol", "ul"):
        items = (
            f"<li>{phrase(chance)}{block(chance, depth + 1) * (chance.random() < 0.3)}</li>"
            for _ in range(chance.randint(1, 3))
        )
        counting = chance.choice(["", "", 'start="7"', "reversed"]) if kind == "ol" else ""
        return f"<{kind} {counting}>{''.join(items)}</{kind}>"
    if kind == "table":
        rows = ("".join(f"<{cell}>{phrase(chance)}</{cell}>" for _ in range(2)) for cell in ("th", "td"))
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
    inner = (
        block(chance, depth + 1) if kind == "blockquote" else phrase(chance, tags=INLINE * (kind != "pre"))
    )
    return f"<{kind}>{inner}</{kind}>"


def shown(html):
    """Returns the characters that a browser draws, with each numbered item's number before it."""
    page = BeautifulSoup(html, "html.parser")
    for numbered in page.find_all("ol"):
        items = numbered.find_all("li", recursive=False)
        start = int(numbered.get("start", 1))
        numbers = (
            range(len(items), 0, -1) if numbered.has_attr("reversed") else range(start, start + len(items))
        )
        for number, item in zip(numbers, items, strict=True):
            item.insert(0, f"{number}.")
    return "".join(page.get_text().split())


@pytest.mark.parametrize("seed", range(4))
def test_a_rendered_note_shows_what_its_page_shows(seed):
    chance = random.Random(seed)
    for _ in range(40):
        html = "".join(block(chance) for _ in range(chance.randint(1, 3))) + "<p>End</p>"
        markdown = convert_page(html).markdown
        assert shown(PARSER.render(markdown)) == shown(html), (html, markdown)
