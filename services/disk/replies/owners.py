"""The reply of `top by=owner`: whose files take the room."""

import pwd
from contextlib import suppress
from functools import cache

import numpy as np

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.places import shown_path
from elbowroom.protocol.text import clip, counted, escape
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.tables import Table
from elbowroom.protocol.tree.terms import UNKNOWN_OWNER
from elbowroom.protocol.units import format_size
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, columns, share
from elbowroom.services.toolkit.budget import Budget, tally

# The deepest folder that holds this much of an owner's bytes is named beside the owner.
_MOSTLY = 2 / 3


def top_owners(survey: Survey, folder: int, min_size: int, budget: Budget) -> str:
    """Ranks the owners of a subtree by their bytes. The rows of all owners add up to the subtree."""
    tree = survey.tree
    holdings = tree.owners_in(tree.subtree(folder))
    owners, numbers = np.unique(holdings["owner"], return_inverse=True)
    if owners.tolist() == [UNKNOWN_OWNER] and tree.files[folder]:
        raise Refusal(f"The owners in {survey.heading(folder)} are unknown: {_why_unknown(survey)}.")
    sizes, files = np.zeros((2, len(owners)), np.int64)
    np.add.at(sizes, numbers, holdings["bytes"])
    np.add.at(files, numbers, holdings["files"])
    present = (sizes > 0) | (files > 0)
    ranking = np.lexsort((-files, -sizes))[: np.count_nonzero(present & (sizes >= min_size))]

    @cache
    def row(number: int) -> str:
        return columns(
            format_size(sizes[number]),
            _name(int(owners[number]), survey.scan.local),
            share(sizes[number], tree.bytes[folder]),
            counted(files[number], "file"),
            _main_folder(tree, folder, holdings[numbers == number]),
        )

    about = f"Owners in {survey.heading(folder)} ({format_size(tree.bytes[folder])})"
    if smaller := np.count_nonzero(present) - len(ranking):
        about += f", without {smaller:,} under {format_size(min_size)}"
    about += "." if survey.scan.local else ", by the user ids of the machine that was scanned."

    def render(shown: int) -> str:
        lines = [tally(len(ranking), shown), f"{about} {DATA_NOTICE}", *map(row, ranking[:shown].tolist())]
        if len(rest := ranking[shown:]):
            lines.append(
                f"{len(rest):,} more not shown. They hold {format_size(sizes[rest].sum())}. "
                "Raise limit or token_budget, or narrow with path."
            )
        return "\n".join(lines)

    return budget.fit(len(ranking), render)


def _why_unknown(survey: Survey) -> str:
    if survey.scan.from_snapshot:
        return "this snapshot recorded none"
    return "its files came with no owners. An export holds them if ncdu wrote it with -e"


def _name(owner: int, local: bool) -> str:
    """Names an owner. This machine's accounts say nothing of another machine's user ids."""
    if owner == UNKNOWN_OWNER:
        return "[unknown]"
    if local:
        with suppress(KeyError):
            return f"{escape(pwd.getpwuid(owner).pw_name)} (uid {owner})"
    return f"uid {owner}"


def _main_folder(tree: Tree, top: int, holdings: Table) -> str | None:
    own = np.zeros(len(tree), np.int64)
    np.add.at(own, holdings["folder"], holdings["bytes"])
    totals = tree.total(own)
    deepest = int(np.flatnonzero(totals > totals[top] * _MOSTLY).max(initial=top))
    return f"mostly {clip(shown_path(tree, deepest, within=top), 200)}/" if deepest != top else None
