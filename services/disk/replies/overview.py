"""Writes the reply of `overview`."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from elbowroom.protocol.messages.disk import Volume
from elbowroom.protocol.text import counted
from elbowroom.protocol.units import format_size
from elbowroom.services.disk import queries
from elbowroom.services.disk.accounting.accounts import Accounts
from elbowroom.services.disk.accounting.wording import gap_summary, gaps_on_other_volumes
from elbowroom.services.disk.replies import cleanup, judgement
from elbowroom.services.disk.replies.briefing import omission, skipped_places, totals
from elbowroom.services.disk.replies.digest import MAX_NODES, Digest
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, share, type_name
from elbowroom.services.host.volumes import Space
from elbowroom.services.toolkit.budget import Budget

# Enough to see where the space is, and leave most of an agent's attention for the next calls.
_OVERVIEW_LINES = 50
# An overview names the next project before it looks into one of about the same size.
_OVERVIEW_BREADTH = 5
_LINES_PER_EXAMPLE = 8
_OVERVIEW_EXAMPLES = 5


def overview_budget(token_budget: int | None) -> Budget:
    """An overview is short unless a budget is given, which it then fills."""
    return evolve(Budget.of(token_budget), rows=_OVERVIEW_LINES if token_budget is None else MAX_NODES)


def overview(
    survey: Survey, budget: Budget, accounts: Accounts | None = None, warnings: Sequence[str] = ()
) -> str:
    most_lines = min(budget.rows, MAX_NODES)
    repositories = queries.folders_named(survey.tree, ".git")
    closed = frozenset((*survey.examiner.findings.targets, *repositories.tolist()))
    digest = Digest(survey, 0, most_lines, closed, _OVERVIEW_BREADTH)
    opening = [
        *warnings,
        f"{totals(survey, 0)} {DATA_NOTICE}",
        *_volume(accounts.space if accounts else survey.scan.volume),
        *gap_summary(accounts, scanned_earlier=True),
        *gaps_on_other_volumes(survey.scan),
    ]
    types = main_types(survey, 0)
    files = queries.ranked_files(survey.tree, survey.tree.large_files)

    def render(detail: int) -> str:
        lines, unnamed = digest.render(detail)
        lines += omission(unnamed)
        examples = min(detail // _LINES_PER_EXAMPLE, _OVERVIEW_EXAMPLES)
        if types[:examples]:
            lines.append(f"Main types: {', '.join(types[:examples])}.")
        if shown := min(examples, files.matched):
            lines.append(f"Largest {shown} of {counted(files.matched, 'file')} from 1 MiB:")
            lines += (survey.row(files.place(rank)) for rank in range(shown))
        return "\n".join([*opening, *lines])

    budget = budget.noting(*skipped_places(survey, 0), *survey.caveats(0, in_full=True))
    return budget.noting(*judgement.marks_in(survey, 0), *cleanup.summary(survey)).fit(most_lines, render)


def _volume(volume: Space | Volume | None) -> list[str]:
    if not volume or not volume.total:
        return []
    total, used, free = map(format_size, (volume.total, volume.used, volume.free))
    return [f"Its volume: {used} used and {free} free, of {total}."]


def main_types(survey: Survey, folder: int) -> list[str]:
    tree = survey.tree
    sizes, _ = tree.types_in(tree.subtree(folder))
    total = sizes.sum()
    return [
        f"{type_name(tree, extension)} {format_size(sizes[extension])} ({share(sizes[extension], total)})"
        for extension in np.argsort(-sizes, kind="stable")[:_OVERVIEW_EXAMPLES]
        if sizes[extension]
    ]
