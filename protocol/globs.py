"""Translates globs into regular expressions that match in time proportional to the text.

A plain translation backtracks at every star, so twenty stars can take years. But the earliest fit of what
lies between two stars is as good as any other, and an atomic group never gives it up.
"""

import re
from collections.abc import Sequence

_PART = re.compile(r"\[[!^]?+\]?+[^\]]*+\]|.", re.DOTALL)
_PART_OR_ESCAPE = re.compile(r"\\.|\[[!^]?+\]?+(?:\[:[a-z]++:\]|\\.|[^\]])*+\]|.", re.DOTALL)
_IN_BRACKETS = re.compile(r"\[:([a-z]+):\]|\\(.)|(.)", re.DOTALL)

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


def name_expression(glob: str, separator: str, *, as_git: bool = False) -> str:
    """Returns an expression for one name, which never crosses `separator`. The caller anchors both ends.

    With `as_git`, a backslash quotes the next character, and brackets may hold classes like `[:digit:]`.
    """
    return with_gaps(list(map("".join, name_runs(glob, separator, as_git=as_git))), f"[^{separator}]")


def name_runs(glob: str, separator: str, *, as_git: bool = False) -> list[list[str]]:
    """Splits a glob at its stars into runs, which have an expression for each character."""
    runs: list[list[str]] = [[]]
    for part in (_PART_OR_ESCAPE if as_git else _PART).findall(glob):
        if part == "*":
            runs.append([])
        else:
            runs[-1].append(_one_character(part, separator, as_git))
    return runs


def with_gaps(runs: Sequence[str], filler: str) -> str:
    """Joins expressions of fixed length, allowing any number of `filler` between each two."""
    middle = "".join(f"(?>{filler}*?{run})" for run in runs[1:-1] if run)
    return runs[0] + middle + (f"{filler}*{runs[-1]}" if len(runs) > 1 else "")


def _one_character(part: str, separator: str, as_git: bool) -> str:
    if part == "?":
        return f"[^{separator}]"
    if len(part) == 1 or part[0] == "\\":
        return re.escape(part[-1])
    negated = part[1] in "!^"
    inside = part[1 + negated : -1]
    members = _IN_BRACKETS.sub(_git_member, inside) if as_git else "".join(map(_member, inside))
    return f"(?!{separator})[{'^' * negated}{members}]"


def _git_member(found: re.Match[str]) -> str:
    if found[1]:
        return _CLASSES.get(found[1], "")
    return re.escape(found[2]) if found[2] else _member(found[3])


def _member(character: str) -> str:
    return character if character == "-" else re.escape(character)
