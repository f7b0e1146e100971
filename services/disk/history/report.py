"""Writes the reply of the `growth` tool."""

from datetime import datetime

import numpy as np

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.history import Baseline
from elbowroom.protocol.places import resolve_folder, shown_path
from elbowroom.protocol.text import clip, escape
from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.units import format_age, format_size
from elbowroom.services.disk.history.changes import Change, ChangeType, Comparison, Part, large_files
from elbowroom.services.disk.replies.survey import DATA_NOTICE, Survey, columns
from elbowroom.services.toolkit.budget import Budget

# Change has a long tail of logs and caches. Only a larger budget than the default reaches into it.
_USUAL_ROWS = 40
_TOKENS_PER_FURTHER_ROW = 100

# One file or sub-folder that makes up this much of a row is named beside it.
_MOSTLY = 2 / 3


def growth_report(survey: Survey, baseline: Baseline, path: str | None, budget: Budget) -> str:
    comparison = Comparison(baseline.scan.tree, survey.tree, baseline.counterparts)
    dates = f"from {moment(baseline.scan.dated)} to {moment(survey.scan.changed)}"
    dates += f" ({format_age(survey.scan.changed - baseline.scan.dated)})"
    try:
        folder = resolve_folder(survey.scan, path)
    except Refusal as refusal:
        gone = _gone_folder(comparison, baseline, path, refusal)
        text = _opening(
            baseline.scan.tree.path(gone), dates, baseline.scan.tree.bytes[gone], 0, -comparison.stayed[gone]
        )
        return budget.noting(*survey.age_caveat()).fit(0, lambda _: f"{text} It is gone.")

    earlier = int(comparison.counterparts[folder])
    was = comparison.before.bytes[earlier] if earlier >= 0 else 0
    opening = _opening(
        survey.tree.path(folder), dates, was, survey.tree.bytes[folder], comparison.net[folder]
    )
    budget = budget.noting(*survey.within(folder).caveats(folder))
    if earlier < 0:
        word = comparison.change_type_of(folder)
        return budget.fit(0, lambda _: f"{opening} All of it is {word}: tree shows what it holds.")
    if comparison.before.gaps[earlier]:
        budget = budget.noting("The earlier scan could not read every folder here.")

    changes = comparison.within(folder)
    amounts = changes.amounts
    if not len(amounts):
        return budget.fit(0, lambda _: f"{opening} No folder changed in size.")
    unseen = -int(comparison.not_counted_now[folder])
    up, down = amounts[amounts > 0].sum(), -amounts[amounts < 0].sum() - unseen
    opening += f" Up {format_size(up)}, down {format_size(down)}."
    if newly_counted := comparison.newly_counted[folder]:
        opening += f" Of that, {format_size(newly_counted)} is newly counted, and may have been there before."
    if unseen:
        opening += f" Another {format_size(unseen)} of the net is not counted now, and may still be there."

    def render(rows: int) -> str:
        digest = changes.digest(rows)
        lines = [f"{opening} Rows do not overlap, and add up to the net. {DATA_NOTICE}"]
        lines += (_row(comparison, change, folder) for change in digest)
        if rows < len(amounts):
            rest = int(comparison.net[folder]) - sum(change.amount for change in digest)
            lines.append(columns(signed(rest), "[all other changes]"))
            lines.append(
                f"{len(amounts):,} places changed, and the smaller are rolled up. "
                "growth(path=...) opens any line; a larger token_budget shows more."
            )
        return "\n".join(lines)

    return budget.fit(min(len(amounts), max(_USUAL_ROWS, budget.tokens // _TOKENS_PER_FURTHER_ROW)), render)


def moment(time: float) -> str:
    """Formats a time in this machine's time zone, in a form that `since` accepts."""
    return datetime.fromtimestamp(int(time)).astimezone().isoformat(sep=" ")


def signed(amount: int) -> str:
    return ("+" if amount > 0 else "") + format_size(amount)


def _opening(path: str, dates: str, was: int, size: int, net: int) -> str:
    opening = f"{escape(path)} {dates}: net {signed(net)}, {format_size(was)} to {format_size(size)}."
    if shifted := abs(size - was - net):
        opening += f" The net leaves out {format_size(shifted)} that only moved between hard links."
    return opening


def _gone_folder(comparison: Comparison, baseline: Baseline, path: str | None, otherwise: Refusal) -> int:
    """Returns the earlier tree's folder at this path, if the later scan shows that it is gone."""
    try:
        folder = resolve_folder(baseline.scan, path)
    except Refusal:
        raise otherwise from None
    lost = [step for step in comparison.before.lineage(folder) if comparison.successors[step] < 0]
    if not lost or comparison.change_type(Change(-1, Part.GONE, lost[0])) is not ChangeType.GONE:
        raise otherwise
    return folder


def _row(comparison: Comparison, change: Change, top: int) -> str:
    tree = comparison.after
    if change.part is Part.GONE:
        tree, top = comparison.before, int(comparison.counterparts[top])
    change_type = comparison.change_type(change)
    if change.part is Part.REST:
        detail: str | None = "[smaller changes beneath it]"
    elif change.part is Part.OWN_FILES:
        detail = columns("[files here]", _main_file(comparison, change))
    elif change_type is ChangeType.NOT_COUNTED_NOW:
        detail = None  # The user may have excluded it to keep its names from agents.
    else:
        detail = _main_folder(tree, change.folder, top)
    return columns(
        signed(change.amount), change_type, shown_path(tree, change.folder, within=top) + "/", detail
    )


def _main_folder(tree: Tree, folder: int, top: int) -> str | None:
    span = tree.subtree(folder)
    deepest = folder + int(np.flatnonzero(tree.bytes[span] > tree.bytes[folder] * _MOSTLY)[-1])
    return f"mostly {clip(shown_path(tree, deepest, within=top), 200)}/" if deepest != folder else None


def _main_file(comparison: Comparison, change: Change) -> str | None:
    was = comparison.earlier_large_files(change.folder)
    now = large_files(comparison.after, change.folder)
    shares = {name: (now.get(name, 0) - was.get(name, 0)) / change.amount for name in was | now}
    main = max(shares, key=shares.__getitem__, default=None)
    return f"mostly {escape(main)}" if main and shares[main] > _MOSTLY else None
