"""Says what a choice of items would do: what goes, what stays and why, and the question to ask."""

from collections.abc import Sequence

from elbowroom.protocol.marks import MarkIndex, objection
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import in_tree_order, lineage
from elbowroom.protocol.text import counted
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.removal import Line, Method, Selection, Statement
from elbowroom.services.reclaim.copies.survivors import forecast
from elbowroom.services.reclaim.planning.plan import ONLY_TRASH, PlanItem, RemovalPlan
from elbowroom.services.reclaim.wording.lines import TRASH_NOTE, amount, shown

_LAST_COPY = "It stays, as the last copy."
_UNLISTED = "It is not a known cache or build output, so it can go only once you mark it safe."
_COPY_NOTE = (
    "A copy goes only if another with the same bytes stays. Whatever uses its path will not find the other."
)


def select(
    plan: RemovalPlan, paths: Sequence[str], method: Method | None, keeps: MarkIndex[Mark]
) -> Selection:
    """Foresees a batch, if nothing has changed on disk. With a method, it words the confirmation too."""
    picked = in_tree_order(paths)
    why_not = {path: why for path in picked if method and (why := _why_not(plan, path, method, keeps))}
    outermost, last_copies = forecast(plan, [path for path in picked if path not in why_not])
    why_not |= dict.fromkeys(last_copies, _LAST_COPY)
    going, freed = [plan.items[path] for path in picked if path not in why_not], plan.freed(outermost)
    total = amount(len(going), freed, plan.at_most)
    return Selection(
        freed=freed,
        staying=last_copies,
        unlisted=[path for path, why in why_not.items() if why == _UNLISTED],
        amount=f"{total} and {counted(len(last_copies), 'last copy', 'last copies')}"
        if last_copies
        else total,
        statement=_confirmation(plan.root, going, why_not, method, total) if method else None,
    )


def _why_not(plan: RemovalPlan, path: str, method: Method, keeps: MarkIndex[Mark]) -> str | None:
    if item := plan.items.get(path):
        if item.judgement.obstacle:
            return f"Not offered: {item.judgement.obstacle}"
        return ONLY_TRASH if method == "delete" and not item.judgement.regenerates else None
    if command := plan.commands.get(path):
        return f"Only its owner's command removes it: {command}"
    for outer in filter(None, map(plan.items.get, lineage(path))):
        if outer.judgement.mark and outer.judgement.mark.verdict == "safe":
            return f"It goes only with all of {shown(plan.root, outer.path)}."
    return objection(path, keeps.keep_against(path)) or _UNLISTED


def _confirmation(
    root: str, going: list[PlanItem], why_not: dict[str, str], method: Method, total: str
) -> Statement:
    lines = [Line(path, shown(root, path), "stays", (why,), stays=True) for path, why in why_not.items()]
    lines += (
        Line(item.path, shown(root, item.path), format_size(item.freed), item.judgement.cautions)
        for item in sorted(going, key=lambda item: -item.freed)
    )
    if not going:
        return Statement("Nothing will be removed.", [], lines)
    notes = [f"{counted(len(why_not), 'item')} will stay."] if why_not else []
    if method == "delete":
        notes.append("This skips the Trash, and cannot be undone.")
        return Statement(f"Delete {total} permanently?", notes, lines, "Delete")
    notes.append(TRASH_NOTE)
    if irreplaceable := sum(not (item.judgement.regenerates or item.judgement.spare) for item in going):
        notes.append(f"Nothing shows that {irreplaceable:,} of these would come back after that.")
    if any(item.judgement.spare for item in going):
        notes.append(_COPY_NOTE)
    return Statement(f"Move {total} to the Trash?", notes, lines, "Move to Trash")
