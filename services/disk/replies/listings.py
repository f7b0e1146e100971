"""Writes the replies that are lists: `top`, `types`, `find` and `aged`."""

from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import counted, quoted
from elbowroom.protocol.tree.terms import FileKind
from elbowroom.protocol.units import format_age, format_size
from elbowroom.services.disk import queries
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, columns, share, type_name
from elbowroom.services.disk.search import Search, matching
from elbowroom.services.toolkit.budget import Budget, tally

_NARROW = "Raise limit or token_budget, or narrow with path"


def top_folders(
    survey: Survey,
    folder: int,
    by: Literal["size", "count"],
    min_size: int,
    budget: Budget,
    older_than: int | None = None,
) -> str:
    tree = survey.tree
    selection = queries.heaviest_folders(tree, folder, by, min_size, _cutoff(survey, folder, older_than))
    totals = tree.bytes if by == "size" else tree.files

    def row(rank: int) -> str:
        place = selection.place(rank)
        if place.folder != folder and selection.weights[rank] == totals[place.folder]:
            return survey.row(place)
        own = f"[{counted(tree.own_files[place.folder], 'file')} here]"
        return columns(format_size(tree.own_bytes[place.folder]), survey.shown(place), own)

    about = (
        f"Folders by {by} in {_scope(survey, folder)}{_from(min_size)}{_idle(older_than)}. Rows may nest; "
        "a folder that is mostly one sub-folder gives way to it."
        + (" For old files in folders that are in use, give kind=files." if older_than else "")
    )
    return _listing(about, selection.matched, row, budget, lambda _: f"{_NARROW} or min_size.")


def top_files(
    survey: Survey, folder: int, min_size: int, budget: Budget, older_than: int | None = None
) -> str:
    selection = queries.largest_files(survey.tree, folder, min_size, _cutoff(survey, folder, older_than))
    about = (
        f"Largest files in {_scope(survey, folder)}{_from(min_size)}{_idle(older_than)}: {_total(selection)}."
    )
    return _places(survey, about, selection, budget.noting(*survey.names_caveat(min_size)))


def top_small_files(
    survey: Survey, folder: int, min_size: int, budget: Budget, older_than: int | None = None
) -> str:
    """Lists a folder's own small files."""
    tree = survey.tree
    files = queries.small_files(tree, folder)
    chosen = queries.narrowed(tree, files, files[:0], min_size, _cutoff(survey, folder, older_than))
    selection = queries.ranked_files(tree, chosen)
    about = (
        f"Files under 1 MiB, and whole series of rotated logs, directly in {survey.heading(folder)}"
        f"{_from(min_size)}{_idle(older_than)}: {_total(selection)}. Sub-folders are not included."
    )
    return _places(survey, about, selection, budget)


def types(survey: Survey, folder: int, budget: Budget) -> str:
    tree = survey.tree
    sizes, counts = tree.types_in(tree.subtree(folder))
    order = np.lexsort((-counts, -sizes))[: np.count_nonzero(counts)]
    in_files = int(sizes.sum())

    def row(rank: int) -> str:
        size, files = sizes[order[rank]], counts[order[rank]]
        name = type_name(tree, order[rank])
        return columns(format_size(size), name, share(size, in_files), counted(files, "file"))

    def rest(shown: int) -> str:
        left = order[shown:]
        return (
            f"They hold {format_size(sizes[left].sum())} in {counted(counts[left].sum(), 'file')}. {_NARROW}."
        )

    about = (
        f"File types in {survey.heading(folder)}: {format_size(in_files)} in {counted(counts.sum(), 'file')}."
    )
    return _listing(about, len(order), row, budget, rest)


def find(
    survey: Survey,
    folder: int,
    pattern: str | None,
    min_size: int,
    budget: Budget,
    older_than: int | None = None,
    kind: FileKind | None = None,
) -> str:
    search = Search(pattern, kind, _cutoff(survey, folder, older_than), min_size)
    selection = matching(survey.tree, folder, search)
    what = kind.replace("_", " ").capitalize() if kind else "Files" if pattern is None else "Names"
    like = "" if pattern is None else f" like {quoted(pattern)}"
    about = f"{what}{like} in {survey.heading(folder)}{_from(min_size)}{_idle(older_than)}: "
    if selection.matched:
        about += f"{_total(selection)}. A match inside another counts once."
    elif min_size and (smaller := matching(survey.tree, folder, evolve(search, min_size=0))).matched:
        about += f"{_only_smaller(smaller)}."
    elif older_than and (newer := matching(survey.tree, folder, evolve(search, written_before=None))).matched:
        about += f"none that old. Without older_than there are {newer.matched:,}, with {_total(newer)}."
    elif pattern is None:
        about += "none."
    else:
        about += "none. One glob, with no {a,b}, must fit a whole name: try *part*."
    by_name = " Kinds are judged by name." if kind else ""
    return _places(survey, about + by_name, selection, budget.noting(*survey.names_caveat(min_size)))


def aged(survey: Survey, folder: int, older_than: int, min_size: int, budget: Budget) -> str:
    tree = survey.tree
    _require_ages(survey, folder)
    selection = queries.cold_folders(tree, folder, survey.now - older_than, min_size)
    found = _total(selection)
    if not selection.matched:
        found = _only_smaller(queries.cold_folders(tree, folder, survey.now - older_than, 0))

    def row(rank: int) -> str:
        place = selection.place(rank)
        written = int(tree.newest[place.folder])
        return columns(
            survey.row(place), None if survey.cold_mark(written) else f"written {survey.age(written)}"
        )

    about = (
        f"Outermost folders{_from(min_size)} in {survey.heading(folder)} with no file written for "
        f"{format_age(older_than)}: {found}. Old does not mean unused or safe."
    )
    return _places(survey, about, selection, budget, row)


def _require_ages(survey: Survey, folder: int) -> None:
    if survey.tree.files[folder] and not survey.tree.newest[folder]:
        raise Refusal(f"The ages in {survey.heading(folder)} are unknown: its files came with no timestamps.")


def _cutoff(survey: Survey, folder: int, older_than: int | None) -> float | None:
    """Returns the time after which nothing in a match may have been written."""
    if older_than is None:
        return None
    _require_ages(survey, folder)
    return survey.now - older_than


def _idle(older_than: int | None) -> str:
    return "" if older_than is None else f", not written for {format_age(older_than)}"


def _scope(survey: Survey, folder: int) -> str:
    tree = survey.tree
    return (
        f"{survey.heading(folder)} ({format_size(tree.bytes[folder])}, {counted(tree.files[folder], 'file')})"
    )


def _from(min_size: int) -> str:
    return f" from {format_size(min_size)}" if min_size else ""


def _total(selection: queries.RankedPlaces) -> str:
    return f"{format_size(selection.total)} in all" if selection.matched else "none"


def _only_smaller(smaller: queries.RankedPlaces) -> str:
    """Says what lies below `min_size`, since a bare "none" would suggest that the folder has no match."""
    if not smaller.matched:
        return "none"
    return f"none that large. A lower min_size finds {smaller.matched:,}, with {_total(smaller)}"


def _places(
    survey: Survey,
    about: str,
    selection: queries.RankedPlaces,
    budget: Budget,
    row: Callable[[int], str] | None = None,
) -> str:
    def rest(shown: int) -> str:
        left = selection.total - selection.weights[:shown].sum()
        return f"They hold {format_size(left)}. {_NARROW} or min_size."

    return _listing(
        about, selection.matched, row or (lambda rank: survey.row(selection.place(rank))), budget, rest
    )


def _listing(
    about: str, matched: int, row: Callable[[int], str], budget: Budget, rest: Callable[[int], str]
) -> str:
    row = cache(row)

    def render(shown: int) -> str:
        lines = [tally(matched, shown), f"{about} {DATA_NOTICE}" if shown else about, *map(row, range(shown))]
        if shown < matched:
            lines.append(f"{matched - shown:,} more not shown. {rest(shown)}")
        return "\n".join(lines)

    return budget.fit(matched, render)
