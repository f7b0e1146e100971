"""Which of the listed items the user means: by number, by path, by age, or by a goal."""

import os
import re
from collections.abc import Callable
from itertools import groupby

import click
from attrs import evolve, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.paths import contains_path, outermost_paths
from elbowroom.protocol.text import quoted
from elbowroom.protocol.units import MONTH, YEAR
from elbowroom.protocol.views.removal import Offer

# From the least trouble to the most: how an item comes back.
_RETURNS = ("itself", "on-command", "never", None)
# Items between the same two of these ages are taken to be as likely to be missed.
_AGES = (MONTH, 3 * MONTH, YEAR)


JointTotal = Callable[[list[Offer]], int]
"""Says how many bytes some items free together."""


@frozen
class Criteria:
    """The options that pick items. An item must meet all that are given."""

    only: tuple[str, ...] = ()
    older_than: int | None = None
    goal: int | None = None


def read_picks(answer: str, offered: list[Offer]) -> list[Offer]:
    """Returns the items that an answer such as `1 3 5-7` or `all` names."""
    numbers: set[int] = set()
    for word in re.sub(r"\s*[-–]\s*", "-", answer.lower()).replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if word in ("all", "*"):
            numbers.update(number for number, item in enumerate(offered, 1) if item.recommended)
        elif match and 1 <= int(match[1]) <= int(match[2] or match[1]) <= len(offered):
            numbers.update(range(int(match[1]), int(match[2] or match[1]) + 1))
        elif word != "none":
            raise click.BadParameter(f"{quoted(word)} is not a number or a range from 1 to {len(offered)}.")
    return [offered[number - 1] for number in sorted(numbers)]


def pick(items: list[Offer], criteria: Criteria, root: str, now: float, total: JointTotal) -> list[Offer]:
    """Returns the items that meet the criteria. One without a star must be named exactly by `only`."""
    picked = _matching(items, criteria, root, now)
    return picked if criteria.goal is None else least_costly(picked, criteria.goal, now, total)


def passed_over(items: list[Offer], criteria: Criteria, root: str, now: float) -> list[Offer]:
    """Returns the items that `only` and `older_than` would let through, but for their lack of a star."""
    as_starred = [evolve(item, recommended=True) for item in items]
    paths = {item.path for item in _matching(as_starred, criteria, root, now)}
    return [item for item in items if item.path in paths and not item.recommended]


def _matching(items: list[Offer], criteria: Criteria, root: str, now: float) -> list[Offer]:
    if criteria.only:
        paths = {item.path for typed in criteria.only for item in _named(typed, items, root)}
        found = [item for item in items if item.path in paths]
    else:
        found = starred(items)
    if criteria.older_than is None:
        return found
    latest = now - criteria.older_than
    return [item for item in found if item.written is not None and item.written <= latest]


def starred(items: list[Offer]) -> list[Offer]:
    """Returns the items that are recommended and can be removed."""
    return [item for item in items if item.recommended and not item.obstacle]


def least_costly(items: list[Offer], goal: int, now: float, total: JointTotal) -> list[Offer]:
    """Picks the cheapest items that free `goal` bytes, none of them needless; or all, if they fall short.

    What returns by itself goes before what takes a command, and then the long unused before the recent.
    Among equals, few items are taken, and the last is the smallest that is enough.
    """

    def cost(item: Offer) -> tuple[int, int]:
        age = 0 if item.written is None else now - item.written
        return _RETURNS.index(item.returns), sum(age < limit for limit in _AGES)

    by_path = {item.path: item for item in items}
    outermost = (by_path[path] for path in outermost_paths(by_path))
    chosen, missing = [], goal
    for _, group in groupby(sorted(outermost, key=cost), key=cost):
        equals = sorted(group, key=lambda item: item.freed)
        while equals and missing > 0:
            enough = (index for index, item in enumerate(equals) if item.freed >= missing)
            chosen.append(equals.pop(next(enough, -1)))
            missing -= chosen[-1].freed
    if total(chosen) < goal:
        return chosen
    # A large, costly item can make cheaper ones needless, and so can items that free more together.
    for item in sorted(chosen, key=lambda item: (cost(item), item.freed), reverse=True):
        if total(rest := [other for other in chosen if other is not item]) >= goal:
            chosen = rest
    return chosen


def _named(typed: str, items: list[Offer], root: str) -> list[Offer]:
    """Returns the items that `--only` names. A relative path starts at the working folder or the root."""
    if not typed:
        raise Refusal("--only needs a path.")
    spellings = (os.path.join(base, os.path.expanduser(typed)) for base in (".", root))
    readings = {os.path.realpath(spelling): spelling for spelling in spellings}
    matches = {
        path: found
        for path in sorted(readings)
        if (found := [item for item in items if contains_path(path, item.path)])
    }
    if not matches:
        raise Refusal(f"--only {quoted(typed)}: nothing that is listed lies there. Nothing was removed.")
    if len(matches) > 1:
        raise Refusal(
            f"--only {quoted(typed)} could be {' or '.join(map(quoted, matches))}. Give it in full."
        )
    path, found = matches.popitem()
    exact = [item for item in found if item.path == path]
    if exact and exact[0].obstacle:
        raise Refusal(f"--only {quoted(typed)} is not offered: {exact[0].obstacle}")
    # Naming an item accepts its cautions. Whoever names a link may mean the link alone.
    if exact and not exact[0].recommended and os.path.islink(os.path.normpath(readings[path])):
        raise Refusal(f"--only {quoted(typed)} is a link to {quoted(path)}. To pick that, give its own path.")
    return exact or starred(found)
