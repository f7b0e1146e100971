"""Defines `Item`, a judged place of a scan, which is what every listing has as a row."""

from collections.abc import Iterable
from functools import cached_property

from attrs import frozen

from elbowroom.protocol.messages.verdicts import Verdict
from elbowroom.protocol.text import escape
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import format_size
from elbowroom.services.cleanup.finding.findings import Target
from elbowroom.services.cleanup.judging.facts import Facts
from elbowroom.services.cleanup.judging.judge import Judgement, judge

# A difference smaller than this share of a size does not show in three significant figures.
NOTICEABLE = 1 / 100

RETURNS = {
    "itself": "Comes back by itself",
    "on-command": "Comes back only on command",
    "never": "Does not come back",
}


@frozen
class Item:
    """A place in a tree, with the facts about it and the bytes that its removal frees."""

    place: Place
    facts: Facts
    freed: int
    unfreed: int = 0
    """The bytes left out of `freed`, because reflinked copies or snapshots hold the same blocks."""

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self.facts)

    @property
    def path(self) -> str:
        return self.facts.path

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def sharing_note(self) -> str | None:
        """How much removal would not free for shared blocks, if that is enough to mention."""
        if self.unfreed <= self.freed * NOTICEABLE:
            return None
        shared = f"{format_size(self.unfreed)} of its size is shared with reflinked copies or snapshots"
        return f"{shared}, so removing it frees {'that much less' if self.freed else 'nothing'}."


def ranked(items: Iterable[Item]) -> list[Item]:
    """Sorts items by the bytes that each would free, most first."""
    return sorted(items, key=lambda item: (-item.freed, item.path))


def consequences(target: Target) -> str:
    """Says whether a target comes back, at what cost, and which of its tool's commands would remove it."""
    rule, command = target.rule, escape(target.command) or target.rule.clean
    return f"{RETURNS[rule.returns]}. {rule.cost}" + (f" Its own command: {command}" if command else "")
