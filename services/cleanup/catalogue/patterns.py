"""Matches the patterns with which a rule describes the paths inside its target."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from elbowroom.protocol.globs import name_expression

# Each stands in as one private character while a name is translated as a glob.
_PLACEHOLDERS = {
    "<hex>": ("\ue000", "[0-9a-fA-F]{8,}+"),
    "<number>": ("\ue001", "[0-9]++"),
    "<word>": ("\ue002", "[0-9A-Za-z_-]++"),
}

_CHOICE = re.compile(r"\{([^{}]*)\}")


@cache
def path_matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    """Returns a function that says whether a relative path fits any of these patterns."""
    expressions = (_expression(plain) for pattern in patterns for plain in _without_choices(pattern))
    return re.compile("|".join(expressions) or "(?!)", re.DOTALL).fullmatch


def _without_choices(pattern: str) -> Iterator[str]:
    if choice := _CHOICE.search(pattern):
        for option in choice[1].split(","):
            yield from _without_choices(pattern[: choice.start()] + option + pattern[choice.end() :])
    else:
        yield pattern


def _expression(pattern: str) -> str:
    for placeholder, (character, _) in _PLACEHOLDERS.items():
        pattern = pattern.replace(placeholder, character)
    *folders, last = pattern.split("/")
    expression = "".join(
        "(?:[^/]++/)*" if name == "**" else name_expression(name, "/") + "/" for name in folders
    )
    expression += ".+" if last == "**" else name_expression(last, "/")
    for character, meaning in _PLACEHOLDERS.values():
        expression = expression.replace(character, meaning)
    return expression
