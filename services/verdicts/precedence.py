"""Which marks are in force where several meet, and what an agent may not mark."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from elbowroom.protocol.marks import paths_above
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import quoted
from elbowroom.services.verdicts.store import StoredMark


def in_force(marks: Iterable[StoredMark]) -> list[Mark]:
    """Returns the strongest mark on each path, sorted by path, less those that a keep above overrules."""
    strongest, keeps = {}, defaultdict(list)
    for each in sorted(marks, key=_strength):
        strongest[each.mark.path] = each
        if each.mark.verdict == "keep":
            keeps[each.mark.path].append(each)

    def is_overruled(stored: StoredMark) -> bool:
        above = paths_above(stored.mark.path) if keeps and stored.mark.verdict != "keep" else ()
        return any(_overrules(keep, stored) for step in above if step in keeps for keep in keeps[step])

    return [strongest[path].mark for path in sorted(strongest) if not is_overruled(strongest[path])]


def conflict_with_user(mark: Mark, near: Sequence[Mark]) -> str | None:
    """Says why an agent's mark would go against one of the user's, of those on, above and in its path."""
    users = [each for each in near if each.author == "user"]
    for own in users:
        if own.path == mark.path:
            return (
                f"The user marked {quoted(own.path)} {own.verdict} ({quoted(own.reason)}). "
                "Only they can change that."
            )
    for keep in users:
        if (keep.verdict, mark.verdict) == ("keep", "safe"):
            relation = "contains" if contains_path(mark.path, keep.path) else "lies in"
            return (
                f"Not marked safe: {quoted(mark.path)} {relation} {quoted(keep.path)}, "
                f"which the user marked keep ({quoted(keep.reason)}). {keep.advice}".rstrip()
            )
    return None


def conflict_with_agent(new: StoredMark, old: StoredMark | None) -> str | None:
    """Says why an agent's mark may not take the place of the row that is on its path."""
    if old and old.mark.verdict == "keep" != new.mark.verdict and not new.shares_connection(old):
        return (
            f"{quoted(new.mark.path)} stays kept: an agent marked it keep ({quoted(old.mark.reason)}) "
            "on another connection. Only the user can end that."
        )
    return None


def _strength(stored: StoredMark) -> tuple[bool, bool, float]:
    return stored.mark.verdict == "keep", stored.mark.author == "user", stored.made


def _overrules(keep: StoredMark, below: StoredMark) -> bool:
    """Says whether a keep cancels a mark below it. An exception must be later, and by one who may undo it.

    An agent's `review` shows inside an agent's keep, where it lets nothing go.
    """
    earlier = below.made <= keep.made
    if keep.mark.author == "user":
        return earlier or below.mark.author == "agent"
    is_own_exception = not earlier and keep.root == below.root and below.shares_connection(keep)
    return (below.mark.author, below.mark.verdict) == ("agent", "safe") and not is_own_exception
