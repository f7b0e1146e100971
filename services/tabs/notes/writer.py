"""Writes elements as Markdown, escaped so that the page's own text never becomes markup."""

import re
import textwrap
from collections.abc import Sequence, Set
from html import escape
from typing import Any
from urllib.parse import quote

from bs4 import Tag
from markdownify import ATX, MarkdownConverter

from elbowroom.services.tabs.notes.elements import (
    BLOCKS,
    attribute,
    elements_in,
    filled,
    name_of,
    new_element,
    script_as_text,
    text_of,
)
from elbowroom.services.tabs.notes.lists import mark_items
from elbowroom.services.tabs.notes.tables import write_table

# Only where a character would start markup, so that snake_case, C# and "a < b" cost nothing extra.
_WOULD_BE_MARKUP = re.compile(
    r"""
    [`*\[\]$] | \\(?!\ ?[^\W_]) | <(?!\s) | &(?=\#?\w+;) | ~(?=~) | (?<![^\W_])_ | _(?![^\W_])
    | %(?=%) | (?<=%)% | =(?==) | (?<==)= | (?<![\w&/])\#(?=[^\s\d]|\d+(?:[^\W\d]|[-/]\w))
    | (?<=\s)\^(?=[\w-]+\s*$)
    """,
    re.VERBOSE,
)
_WOULD_OPEN_BLOCK = re.compile(r"^\s*(?:(?=\#+(?:\s|$)|>|[-+](?:[ -]|$)|=\s*$)|[0-9]{1,9}(?=[.)](?:\s|$)))")
_STYLING_TAG = re.compile(r"</?(span|label)\b[^>]*>")
# Two runs of backticks that touch are read as one.
_JOIN_OF_CODE = re.compile(r"</(code|kbd)><\1\b[^>]*>")
_FOLLOWABLE = ("http://", "https://", "mailto:")
_BLOCKS_WITHOUT_MARKUP = ("header", "footer", "main", "aside", "nav", "form", "figure", "dl", "dt", "dd")
# Obsidian's plugins run the code that starts so, and the blocks that have these labels.
_INLINE_QUERY = re.compile(r"\s*\$?=")
_QUERY_LANGUAGE = re.compile(r"data(view|core)|^(query|tasks|base)$", re.IGNORECASE)
_EMBED_LABELS = {"iframe": "Embedded page", "video": "Video", "audio": "Audio"}


def write_markdown(parts: Sequence[Tag], footnotes: Sequence[Tag]) -> str:
    """Writes the parts of an article, and then the footnotes that they cite."""
    converter = _Converter(footnotes)
    blocks = [converter.write(part) for part in parts]
    # A note can cite another, which lengthens the list while it is walked.
    for index in converter.cited:
        text = textwrap.indent(converter.write(footnotes[index]), "    ").strip()
        blocks.append(f"[^{converter.labels[index]}]: {text}")
    return "\n\n".join(filter(None, blocks))


def _destination(url: str) -> str:
    return quote(url, safe="!#$%&'*+,/:;=?@[]~")


def _drop_repeated_descriptions(figure: Tag) -> None:
    """Removes each image's description that the figure's caption repeats, so that it is paid for once."""
    caption = text_of(figure)
    for image in figure.find_all("img", src=True):
        if " ".join(attribute(image, "alt").split()) in caption:
            del image["alt"]


def _inert(latex: str) -> str:
    """Returns LaTeX on one line, unable to end its formula or to be read as HTML, a link or code."""
    latex = " ".join(re.sub(r"(?<!\\)%.*\n", "\n", latex).split())
    latex = re.sub(r"(?<!\\)\$(.*?)(?<!\\)\$", r"\\(\1\\)", latex)
    latex = re.sub(r"\\.|[$%]", lambda match: match[0] if len(match[0]) == 2 else f"\\{match[0]}", latex)
    latex = re.sub(r"<(?=[a-zA-Z/!%])|\[(?=\[)|\](?=\()", r"\g<0> ", latex).replace("`", "'")
    return f"{latex}," if (len(latex) - len(latex.rstrip("\\"))) % 2 else latex


def _is_set_off(element: Tag, inner: str, *, at_start: bool) -> bool:
    """Says whether asterisks at one end of an element would mark emphasis. `inner` is its Markdown."""
    edge = inner[0] if at_start else inner[-1]
    beside = element.previous_sibling if at_start else element.next_sibling
    if edge.isspace():
        return True
    if beside is None or isinstance(beside, Tag):
        return name_of(beside or element.parent) in BLOCKS | {"br"} or (
            edge.isalnum() and name_of(beside or element.parent) in ("a", "footnote", "sup", "sub")
        )
    outer = str(beside)[-1:] if at_start else str(beside)[:1]
    return edge.isalnum() or outer in " \n.,;:!?()"


class _Converter(MarkdownConverter):
    """A markdownify converter that escapes little, keeps only web and mail links, and runs in linear time."""

    def __init__(self, footnotes: Sequence[Tag]) -> None:
        super().__init__(heading_style=ATX, wrap=True, wrap_width=None)
        self.cited: list[int] = []
        labels = [attribute(note, "label") for note in footnotes]
        keeps_numbers = all(map(str.isdigit, labels)) and len(set(labels)) == len(labels)
        self.labels = dict(enumerate(labels)) if keeps_numbers else {}
        self._cells: dict[int, str] = {}

    def write(self, part: Tag) -> str:
        holder = new_element("div")
        holder.append(part.extract())
        for figure in holder.find_all("figure"):
            _drop_repeated_descriptions(figure)
        for element in elements_in(holder):
            if element.has_attr("hidden"):
                element.extract()
            elif element.name in _BLOCKS_WITHOUT_MARKUP:
                element.name = "div"
        mark_items(holder)
        # Text that a style has split must be escaped as one. Unwrapping in the tree takes quadratic time.
        return self.convert(_JOIN_OF_CODE.sub("", _STYLING_TAG.sub("", holder.decode()))).strip()

    def process_text(self, el: Any, parent_tags: Any = None) -> str:
        text: str = super().process_text(el, parent_tags)  # type: ignore[misc]
        before = el.previous_sibling
        if "_noformat" in parent_tags:
            return text
        if name_of(el.next_sibling) in ("a", "footnote") and text.endswith(("!", "^")):
            text = f"{text[:-1]}\\{text[-1]}"
        if name_of(before) == "footnote" and text.startswith(("(", ":")):
            text = f"\\{text}"
        continues_line = name_of(before) in ("a", "b", "code", "em", "formula", "i", "strong")
        if continues_line or "_inline" in parent_tags:
            return text
        if name_of(before) in ("br", "hr", *_EMBED_LABELS):
            text = text.lstrip(" ")
        return _WOULD_OPEN_BLOCK.sub(r"\g<0>\\", text)

    def escape(self, text: str, parent_tags: Set[str]) -> str:
        return _WOULD_BE_MARKUP.sub(r"\\\g<0>", text)

    def convert_a(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        url = el.get("href", "")
        if "_noformat" in parent_tags or not url.startswith(_FOLLOWABLE) or not text.strip():
            return text
        if text_of(el).strip("\u200b") in ("¶", "§", "#", "🔗") or text.strip() == "\u200b":  # A permalink.
            return ""
        if el.find(["pre", "table", "li", "h1", "h2", "h3"]):
            return f"{text}\n\n<{_destination(url)}>\n\n"
        before, after = " " * text[0].isspace(), " " * text[-1].isspace()
        return f"{before}[{' '.join(text.split())}]({_destination(url)}){after}"

    def convert_img(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        label = self.escape(" ".join(el.get("alt", "").split()), parent_tags)
        url = el.get("src", "")
        return f"![{label}]({_destination(url)})" if url.startswith(_FOLLOWABLE) else label

    def convert_iframe(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        label = self.escape(" ".join(el.get("title", "").split()), parent_tags) or _EMBED_LABELS[el.name]
        url = el.get("src", "")
        return f"\n\n[{label}]({_destination(url)})\n\n" if url.startswith(_FOLLOWABLE) else ""

    convert_video = convert_audio = convert_iframe

    def convert_b(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        """Writes emphasis with asterisks where CommonMark reads them so, and elsewhere as HTML."""
        tag, marks = ("strong", "**") if el.name in ("b", "strong") else ("em", "*")
        if "_noformat" in parent_tags or not text.strip() or el.find(BLOCKS):
            return text
        is_plain = (
            _is_set_off(el, text, at_start=True)
            and _is_set_off(el, text, at_start=False)
            and not parent_tags & {"b", "strong", "i", "em"}
            and "\n" not in text.strip()
        )
        opening, closing = (marks, marks) if is_plain else (f"<{tag}>", f"</{tag}>")
        before, after = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
        return f"{before}{opening}{text.strip()}{closing}{after}"

    convert_strong = convert_i = convert_em = convert_b

    def convert_code(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        if "_noformat" not in parent_tags and _INLINE_QUERY.match(text):
            return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
        return super().convert_code(el, text, parent_tags)  # type: ignore[misc, no-any-return]

    convert_kbd = convert_code

    def convert_hN(self, n: int, el: Any, text: str, parent_tags: Set[str]) -> str:  # noqa: N802
        return super().convert_hN(n, el, text, parent_tags) if text.strip() else ""  # type: ignore[misc]

    def convert_sup(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        if "_noformat" in parent_tags:
            return script_as_text(el.name, text)
        if not text.strip() or el.find("footnote"):
            return text
        return f"<{el.name}>{text.strip()}</{el.name}>{' ' * text[-1].isspace()}"

    convert_sub = convert_sup

    def convert_formula(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        latex = _inert(el.get_text())
        if "_noformat" in parent_tags or not latex:
            return latex
        if parent_tags & {"td", "th"}:
            latex = latex.replace("\\|", "\\Vert ").replace("|", "\\vert ").strip()
        is_block = el.get("display") == "block" and "_inline" not in parent_tags
        # A digit or another formula right after the closing sign would keep it from closing.
        after = el.next_sibling
        gap = " " if after and (name_of(after) == "formula" or after.get_text()[:1].isdigit()) else ""
        return f"\n\n$$\n{latex}\n$$\n\n" if is_block else f"${latex}${gap}"

    def convert_footnote(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        index = int(el["note"])
        if index not in self.cited:
            self.cited.append(index)
        return f"[^{self.labels.setdefault(index, str(len(self.cited)))}]"

    def convert_input(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        if el.get("type") != "checkbox" or "li" not in parent_tags:
            return ""
        gap = "" if str(el.next_sibling).startswith(" ") else " "
        return f"[{'x' if el.has_attr('checked') else ' '}]{gap}"

    def convert_pre(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        code = el.get_text().strip("\n").rstrip()
        if parent_tags & {"td", "th"}:
            lines = [self.convert_code(el, line, set()) for line in code.splitlines()]
            return f" {'<br>'.join(lines)} "
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
        if _INLINE_QUERY.match(code):
            return f"\n\n<pre>{escape(code, quote=False)}</pre>\n\n"
        language = "" if _QUERY_LANGUAGE.search(el.get("lang", "")) else el.get("lang", "")
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n" if code else ""

    def convert_li(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        bullet, label = el.get("data-bullet", "- "), el.get("data-label", "")
        text = re.sub(r"^(\[[x ]\])\s+", r"\1 ", text.strip())
        if label and text:
            gap = "\n\n" if name_of(next(filled(el.children), None)) in BLOCKS - {"p"} else " "
            text = f"{label}{gap}{text}"
        indented = textwrap.indent(text, " " * len(bullet))
        return f"{bullet}{indented.lstrip()}\n" if indented else "\n"

    def convert_ol(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        # Only a list that starts at 1 can follow a line of text without a blank line.
        is_tight = "li" in parent_tags and text.lstrip().startswith(("- ", "1. "))
        return ("\n" if is_tight else "\n\n") + f"{text.strip()}\n\n"

    convert_ul = convert_ol

    def convert_br(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        if parent_tags & {"td", "th"} and el.previous_sibling and el.next_sibling:
            return "<br>"
        return " " if "_inline" in parent_tags else "  \n"

    def convert_td(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        self._cells[id(el)] = " ".join(text.split()).replace("|", "\\|")
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        return text

    def convert_table(self, el: Any, text: str, parent_tags: Set[str]) -> str:
        return f"\n\n{text.strip()}\n\n{write_table(el, self._cells)}\n\n"
