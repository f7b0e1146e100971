"""Gives each item of a numbered list the number or letter that the page shows.

Markdown counts only upwards, in digits, from a list's first item. Any other list is written with bullets,
and with each item's label as text.
"""

from string import ascii_lowercase

from bs4 import Tag

from elbowroom.services.tabs.notes.elements import attribute, children_of, filled, name_of, number_in

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_LARGEST_ROMAN = 3999


def mark_items(root: Tag) -> None:
    """Sets `data-bullet`, or else `data-label`, on the items of every `ol`."""
    signs: dict[int, str] = {}
    for numbered in root.find_all("ol"):
        items = [item for item in children_of(numbered) if item.name == "li"]
        numbers = _numbers(numbered, items)
        labels = [_label(number, attribute(numbered, "data-numbering")) for number in numbers]
        shown = [label for item, label in zip(items, labels, strict=True) if _has_content(item)]
        is_plain = all(
            label.isdigit() and int(label) - place == int(shown[0]) for place, label in enumerate(shown)
        )
        # Two lists in a row would be read as one, unless their signs differ.
        sign = signs[id(numbered)] = ")" if signs.get(id(_list_before(numbered))) == "." else "."
        for item, label in zip(items, labels, strict=True):
            if is_plain:
                item["data-bullet"] = f"{label}{sign} "
            else:
                item["data-label"] = f"{label}." if label.isalpha() else f"{label}\\."


def _numbers(numbered: Tag, items: list[Tag]) -> list[int]:
    step = -1 if numbered.has_attr("reversed") else 1
    number = number_in(numbered, "start", len(items) if step < 0 else 1) - step
    return [number := number_in(item, "value", number + step) for item in items]


def _label(number: int, numbering: str) -> str:
    """Writes a number in a CSS list style. A style that is not of Latin letters is written in digits."""
    case, _, kind = numbering.partition("-")
    label = ""
    if kind in ("alpha", "latin"):
        while number > 0:
            number, letter = divmod(number - 1, len(ascii_lowercase))
            label = ascii_lowercase[letter] + label
    elif kind == "roman" and 0 < number <= _LARGEST_ROMAN:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            label += letters * count
    return (label.upper() if case == "upper" else label) or str(number)


def _has_content(item: Tag) -> bool:
    return any(item.stripped_strings) or item.find("img") is not None


def _list_before(numbered: Tag) -> Tag | None:
    """Returns the outermost list that ends where this one starts, if there is one."""
    for holder in [numbered, *numbered.parents]:
        if before := next(filled(holder.previous_siblings), None):
            while isinstance(before, Tag) and name_of(before) != "ol":
                before = next(filled(reversed(before.contents)), None)
            return before if isinstance(before, Tag) else None
        if name_of(holder.parent) == "li":
            break
    return None
