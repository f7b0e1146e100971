"""Reduces each code block to a `pre` that holds the code alone, with its language as `lang`."""

import itertools
import re

from bs4 import Tag

from elbowroom.services.tabs.notes.elements import (
    BLOCKS,
    HEADINGS,
    attribute,
    children_of,
    elements_in,
    filled,
    is_within,
    name_of,
    names_of,
    new_element,
    script_as_text,
    text_of,
)

_LANGUAGE_CLASS = re.compile(r"(?:\b(?:language|lang|highlight(?:-source)?)-|brush: ?|sourceCode )([\w+#]+)")
_LANGUAGE_LABEL = re.compile(
    r"bash|c|c#|c\+\+|console|cpp|csharp|css|dart|diff|dockerfile|elixir|go|graphql|haskell|html|ini|java"
    r"|javascript|js|json|jsx|kotlin|lua|markdown|perl|php|plain ?text|powershell|py|python|r|ruby|rust|scala"
    r"|scss|sh|shell|sql|swift|text|toml|ts|tsx|typescript|xml|ya?ml|zig|zsh",
    re.IGNORECASE,
)
_COPY_LABEL = re.compile(r"\s*\bcop(y|ied)( code| to clipboard)?\b!?\s*", re.IGNORECASE)
_GUTTER = re.compile(r"\b(gutter|line ?(no|num|number)s?|lnt?|blob num)\b")
_NUMBER_LITERAL = re.compile(r"\b(m[ifho]?|number|numeric|constant|literal|dv)\b")
_TOOLBAR = re.compile(r"\b(header|toolbar|copy|clipboard|(lang|language|code) (label|name|badge))\b")
_LINE_NUMBERS = re.compile(r"[0-9]+[.:|]?( [0-9]+[.:|]?)*")

# A toolbar holds a language, a file's name and a button or two.
_TOOLBAR_LENGTH = 80
_MAX_WRAPPERS = 6


def clean_code_blocks(page: Tag) -> None:
    for table in page.find_all("table"):
        _merge_numbered_table(table)
    _merge_lines(page)
    blocks = [block for block in page.find_all("pre") if not block.find_parent("pre")]
    for block in [block for block in blocks if not _is_gutter_of_next(block)]:
        language = _declared_language(block)
        labels = [*_remove_toolbars_within(block), *_remove_labels_around(block)]
        _remove_line_numbers(block)
        language = language or next(filter(_LANGUAGE_LABEL.fullmatch, labels), "").lower().replace(" ", "")
        for wrapper in list(block.parents):
            if wrapper.name == "code":
                wrapper.name = "div"
        block.replace_with(new_element("pre", _lines_of(block), lang=language))


def _merge_numbered_table(table: Tag) -> None:
    """Turns a table of line numbers beside code, in one row or a row a line, into one block."""
    rows = [children_of(row) for row in table.find_all("tr")]
    if not rows or any(len(cells) != 2 or cells[1].name != "td" for cells in rows):
        return
    for gutter, code in rows:
        is_named = _GUTTER.search(names_of(gutter))
        numbers = " ".join(gutter.stripped_strings).split()
        is_numbered = numbers and all(map(str.isdigit, numbers)) and gutter.find("pre")
        if not (is_named or is_numbered) or not (code.find(["pre", "code"]) or "code" in names_of(code)):
            return
    lines = [_lines_of(code).removesuffix("\n") for _, code in rows]
    language = _declared_language(rows[0][1].find("pre") or table)
    table.replace_with(new_element("pre", "\n".join(lines), lang=language))


def _merge_lines(page: Tag) -> None:
    """Makes one block of the `pre` elements that an editor draws for each line."""
    for line in page.find_all("pre"):
        if names_of(line).replace("presentation", "").strip().endswith(" line"):
            for holder in itertools.islice(line.parents, 2):
                if len(holder.find_all("pre", limit=2)) == 2 and not holder.find("p"):
                    holder.name = "pre"
                    break


def _declared_language(block: Tag) -> str:
    for element in [block, *block.find_all("code", limit=1), *itertools.islice(block.parents, 3)]:
        names = ("data-language", "data-lang", "language", *(["lang"] if element is block else []))
        declared = [attribute(element, name) for name in names]
        classes = attribute(element, "class")
        declared += _LANGUAGE_CLASS.findall(classes)
        if re.search(r"\b(highlight|hljs)\b", classes):
            declared += filter(_LANGUAGE_LABEL.fullmatch, classes.split())
        if language := next((name for name in declared if re.fullmatch(r"[\w+#-]+", name)), ""):
            return language
    return ""


def _remove_toolbars_within(block: Tag) -> list[str]:
    """Removes buttons, and the bars that hold them or name the language. Returns the bars' texts."""
    bars = [bar for bar in elements_in(block) if _is_toolbar(bar, block)]
    for button in block.find_all("button"):
        button.extract()
    whole = text_of(block)
    return [
        _COPY_LABEL.sub("", text_of(bar.extract()))
        for bar in bars
        if len(text_of(bar)) <= _TOOLBAR_LENGTH and text_of(bar) != whole
    ]


def _is_toolbar(element: Tag, block: Tag) -> bool:
    if element.name == "div":
        if _TOOLBAR.search(names_of(element)) and not element.find("code"):
            return True
        if element.find("button"):
            label = "".join(text for text in element.stripped_strings if not _COPY_LABEL.fullmatch(text))
            for button in element.find_all("button"):
                label = label.replace("".join(button.stripped_strings), "")
            if _LANGUAGE_LABEL.fullmatch(label):
                return True
    elif not element.attrs or element.name == "code":
        return False
    text = element.string or ""
    if _COPY_LABEL.fullmatch(text) and _TOOLBAR.search(names_of(element)):
        return True
    if not _LANGUAGE_LABEL.fullmatch(text) and not _COPY_LABEL.fullmatch(text):
        return False
    code = block.find("code")
    is_beside_code = code is not None and not element.find_parent("code") and not is_within(code, element)
    return is_beside_code or bool(re.search(r"\b(lang|language)( label| name| badge|$)", names_of(element)))


def _remove_labels_around(block: Tag) -> list[str]:
    """Removes language labels, Copy buttons and gutters from the block's wrappers. Returns their texts."""
    labels = []
    inner = block
    for wrapper in itertools.islice(block.parents, _MAX_WRAPPERS):
        if len(wrapper.contents) > 12 or wrapper.name not in ("div", "figure", "span", "code"):
            break
        beside = [child for child in children_of(wrapper) if child is not inner]
        if any(child.name in HEADINGS | {"p", "ul", "ol"} for child in beside):
            break
        for child in beside:
            is_named = _LINE_NUMBERS.fullmatch(_spaced_text(child)) and _GUTTER.search(names_of(child))
            if is_named or _counts_lines(child, block):
                child.extract()
            else:
                labels += _remove_labels(child)
        inner = wrapper
    for sibling in list(itertools.islice(filled(inner.previous_siblings), 2)):
        if not isinstance(sibling, Tag) or sibling.name not in ("div", "span", "button"):
            break
        labels += _remove_labels(sibling)
    return labels


def _remove_labels(bar: Tag) -> list[str]:
    """Removes from a bar the language and the word "Copy", and return the former. A file's name stays."""
    if bar.name == "pre" or bar.find(["pre", "p", *HEADINGS]) or len(text_of(bar)) > _TOOLBAR_LENGTH:
        return []
    texts = [text for text in bar.find_all(string=True) if text.strip()]
    languages = [text for text in texts if _LANGUAGE_LABEL.fullmatch(text.strip())]
    buttons = [text for text in texts if _COPY_LABEL.fullmatch(text)]
    others = len(texts) - len(languages) - len(buttons)
    if others > 1 or (others and not buttons):
        return []
    for text in [*languages, *buttons]:
        text.extract()
    return [text.strip() for text in languages]


def _spaced_text(element: Tag) -> str:
    return " ".join(" ".join(element.stripped_strings).split())


def _counts_lines(gutter: Tag, block: Tag) -> bool:
    """Says whether an element holds nothing but the numbers of a block's lines, from 1."""
    numbers = _spaced_text(gutter).split()
    if numbers[:2] != ["1", "2"] or _spaced_text(block).split() == numbers:
        return False
    return numbers == [str(line + 1) for line in range(len(_lines_of(block).rstrip().splitlines()))]


def _is_gutter_of_next(block: Tag) -> bool:
    after = block.find_next_sibling()
    return after is not None and after.name == "pre" and _counts_lines(block, after)


def _remove_line_numbers(block: Tag) -> None:
    """Removes numbers that are styled or named as a gutter, or that count the block's lines."""
    unnamed = []
    for element in elements_in(block):
        if not _LINE_NUMBERS.fullmatch(_spaced_text(element)):
            continue
        names = names_of(element)
        is_gutter = _GUTTER.search(names) or element.has_attr("data-unselectable")
        is_gutter = is_gutter or (element.has_attr("data-apart") and _numbers_a_line(element, block))
        if is_gutter and element.name != "code":
            element.extract()
        elif not _NUMBER_LITERAL.search(names) and not children_of(element) and _opens_line(element):
            unnamed.append(element)
    numbers = [int(text) for text in map(text_of, unnamed) if text.isdigit() and len(text) < 8]
    if len(numbers) != len(unnamed) or len(numbers) < 2:
        return
    counts_lines = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    # A gutter is set apart by its style. Numbers in the code itself are followed by a space or a comma.
    abuts = any(re.match(r"[^\s,.:;)|]", one.next_sibling.get_text()) for one in unnamed if one.next_sibling)
    if counts_lines and abuts:
        for element in unnamed:
            element.extract()


def _numbers_a_line(element: Tag, block: Tag) -> bool:
    """Says whether a number opens a line, is no literal, and is not all that the line or block holds."""
    is_literal = _NUMBER_LITERAL.search(names_of(element))
    is_whole = element.next_sibling is None or text_of(element) == text_of(block)
    return _opens_line(element) and not is_literal and not is_whole


def _opens_line(element: Tag) -> bool:
    before = element.previous_sibling
    return before is None or before.get_text().endswith("\n") or name_of(before) == "br"


def _lines_of(block: Tag) -> str:
    """Returns a block's text with its lines as they are drawn. Highlighters often make each an element."""
    pieces = ["\n"]

    def end_line() -> None:
        if not pieces[-1].endswith("\n"):
            pieces.append("\n")

    def write(element: Tag) -> None:
        follows_block = False
        for child in element.children:
            if not isinstance(child, Tag):
                text = str(child).removeprefix("\n") if follows_block else str(child)
                pieces.extend([text] if text else [])
            elif child.has_attr("hidden"):
                continue
            elif child.name == "br":
                pieces.append("\n")
            elif child.name in ("sup", "sub"):
                pieces.append(script_as_text(child.name, child.get_text()))
            elif child.name in BLOCKS and (child.get_text() or child.find("br")):
                end_line()
                write(child)
                end_line()
            elif child.name in BLOCKS:
                if _is_blank_line(child):
                    end_line()
                    pieces.append("\n")
            else:
                write(child)
            follows_block = isinstance(child, Tag) and child.name in BLOCKS

    write(block)
    return "".join(pieces[1:]).replace("\u00a0", " ").replace("\u200b", "")


def _is_blank_line(element: Tag) -> bool:
    """Says whether an empty block is a line, being of one kind with its neighbour, and not a decoration."""
    neighbour = element.find_previous_sibling()
    return (
        neighbour is not None
        and neighbour.name == element.name
        and attribute(neighbour, "class").split()[:1] == attribute(element, "class").split()[:1]
    )
