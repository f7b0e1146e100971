"""Lists the items that a plan shows, and describes each for a front end."""

import os
import posixpath

from attrs import evolve

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.places import shown_path
from elbowroom.protocol.text import quoted
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import format_age, format_size
from elbowroom.protocol.views.removal import ManagedOffer, Offer
from elbowroom.services.cleanup.catalogue.rules import Leftover
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.facts import Interruption
from elbowroom.services.cleanup.judging.item import Item, consequences, ranked
from elbowroom.services.reclaim.planning.plan import PlanItem
from elbowroom.services.reclaim.remnants import UnfinishedDeletions, remnant_path


def why_not_offered(scan: Scan, path: str) -> str:
    """Says why a path that was not on the list cannot be removed."""
    place = scan.tree.find(path)
    if place is None or scan.tree.path(*place) != path:
        return "It is not in this scan."
    return "It was not on the list: it was neither a cleanup target nor marked safe."


def describe_managed(examiner: Examiner) -> list[ManagedOffer]:
    """Returns what only its owner's command removes, as the `reclaimable` reply shows it. No plan has it."""
    tree = examiner.scan.tree
    return [
        ManagedOffer(
            path=tree.path(item.folder),
            shown=shown_path(tree, item.folder),
            what=f"{item.rule.what}: {item.name}" if item.name else item.rule.what,
            freed=item.freed,
            command=item.command,
            reasons=[item.rule.cost],
            cautions=list(item.cautions),
            returns=item.rule.returns,
        )
        for item in examiner.managed()
    ]


class Listing:
    """The cleanup targets, `safe` marks and half-deleted folders of one scan. Blocking."""

    def __init__(self, examiner: Examiner, unfinished: UnfinishedDeletions) -> None:
        self._examiner, self._tree = examiner, examiner.scan.tree
        self._remnants, self._in_place = unfinished.renamed, unfinished.in_place

    def items(self) -> list[Item]:
        """Returns all that is listed, ordered by the bytes that each would free, most first."""
        remnants = {path: place for path in self._remnants if (place := self._tree.find(path))}
        whole = [
            self._with_journal(item)
            for item in self._examiner.removable()
            if not any(contains_path(remnant, item.path) for remnant in remnants)
        ]
        return ranked((*whole, *map(self.item, remnants.values())))

    def item(self, place: Place) -> Item:
        """Returns a place with the examiner's facts about it, and the journal's."""
        return self._with_journal(self._examiner.item(place))

    def describe(self, item: Item, planned: PlanItem) -> Offer:
        """Returns an item as the `reclaimable` reply shows it."""
        remnant, judgement, mark = self._remnants.get(item.path), item.judgement, item.facts.mark
        target = None if remnant else item.facts.target
        what, reasons = None, []
        if remnant:
            what = f"what is left of {quoted(posixpath.basename(remnant.path))}"
            reasons.append("Remove it to finish the job.")
        if target:
            what = target.rule.what if target.path == item.path else f"part of {target.rule.what}"
            reasons.append(consequences(target))
            if isinstance(target.rule, Leftover):
                age = format_age(self._examiner.now - self._tree.last_write(item.place))
                reasons.append(f"Listed because {target.proof}. Last written {age} ago.")
            if target.project_written:
                age = format_age(self._examiner.now - target.project_written)
                reasons.append(f"Its project was last written {age} ago.")
        if shared := self._examiner.shared(item):
            reasons.append(
                f"{format_size(shared)} more is hard-linked elsewhere, and returns when its last name goes."
            )
        if item.sharing_note:
            reasons.append(item.sharing_note)
        if mark and mark.verdict == "safe":
            author = "You" if mark.author == "user" else "An agent"
            reasons.append(f'{author} marked it safe: "{mark.reason}"')
        written = max(self._tree.last_write(item.place), target.project_written if target else 0)
        return Offer(
            path=item.path,
            shown=shown_path(self._tree, *item.place),
            what=what,
            freed=item.freed,
            reasons=reasons,
            cautions=list(judgement.cautions),
            obstacle=judgement.obstacle,
            regenerates=judgement.regenerates,
            recommended=judgement.starred,
            copy=judgement.spare,
            state=planned.state,
            written=written or None,
            returns=target.rule.returns if target else None,
        )

    def _with_journal(self, item: Item) -> Item:
        interruption = self._interruption(item)
        return evolve(item, facts=evolve(item.facts, interruption=interruption)) if interruption else item

    def _interruption(self, item: Item) -> Interruption | None:
        if entry := self._remnants.get(item.path):
            return "remnant" if self._tree.last_write(item.place) <= entry.time else "rewritten"
        # A deletion that could not rename the item may have left part of it, unless it was built again since.
        entry = self._in_place.get(item.path)
        if entry is None or os.path.lexists(remnant_path(entry.path, entry.id)):
            return None
        return "in-place" if self._tree.last_write(item.place) <= entry.time else None
