"""Decides whether a place may be removed. Tools, listings, the last check and the Trash all ask `judge`.

A place is `safe`, and so starred, only on proof that all of it comes back and that nothing needs it.
"""

from collections.abc import Iterator
from typing import Literal

from attrs import evolve, frozen

from elbowroom.protocol.marks import objection
from elbowroom.protocol.messages.verdicts import Author, Mark, Verdict
from elbowroom.protocol.text import clip, counted, escape, first_few
from elbowroom.protocol.units import DAY
from elbowroom.services.cleanup.finding.findings import Target
from elbowroom.services.cleanup.judging.facts import HALF_DELETED, Facts, Proof

# A project untouched for longer than a holiday will not miss its build tomorrow.
ACTIVE_WITHIN = 30 * DAY

ReasonKind = Literal["forbidden", "out-of-reach", "needed", "unsettled", "contents", "activity"]

# Whose `safe` mark answers each kind of doubt. An agent sees no file's contents.
_ANSWERED_BY: dict[ReasonKind, tuple[Author, ...]] = {"contents": ("user",), "activity": ("user", "agent")}

_STRANGERS_NAMED = 3

_HALF_DELETED = "It is half deleted: a removal was interrupted."
_IS_TRASH = (
    "Empty the Trash in your file manager."
    " To delete just what Elbowroom put there, use its History, or elbowroom clean --empty-trash"
)


@frozen
class Reason:
    """One sentence against removal.

    A `forbidden` place must stay, and one that is `out-of-reach` cannot be removed from this scan. The other
    kinds are doubts, which cost a place its star. The user may still pick it.
    """

    kind: ReasonKind
    text: str
    answered: bool = False
    """Whether a `safe` mark has settled the doubt."""


@frozen
class Judgement:
    """The verdict on one place, with every reason against removing it."""

    verdict: Verdict
    reasons: tuple[Reason, ...]
    regenerates: bool
    """Whether its tool makes it again, and no file in it is known to be another's. If not, only the Trash."""
    offered: bool
    """Whether there is any ground to remove it: it is a target, is marked safe, or is a spare copy."""
    label: str | None
    """The catalogue's rule that covers it, as replies name it."""
    mark: Mark | None
    spare: bool

    @property
    def starred(self) -> bool:
        """Whether it may go without being picked by hand, as with `clean --yes`."""
        return self.verdict == "safe" and not self.obstacle

    @property
    def veto(self) -> str | None:
        """Why the verdict is `keep`, if it is."""
        return next(self._texts("forbidden"), None)

    @property
    def obstacle(self) -> str | None:
        """Why it cannot be removed even if the user picks it."""
        return next(self._texts("out-of-reach"), self.veto)

    @property
    def doubts(self) -> tuple[str, ...]:
        """The doubts that no mark has answered."""
        answered = {reason.text for reason in self.reasons if reason.answered}
        return tuple(text for text in self._all_doubts if text not in answered)

    @property
    def cautions(self) -> tuple[str, ...]:
        """What the user accepts by picking it: every doubt, and that nothing makes it again."""
        if self.label or self.spare:
            return self._all_doubts
        opinion = ": the agent's opinion only." if self.mark and self.mark.author == "agent" else "."
        return (*self._all_doubts, f"Nothing shows that it regenerates{opinion}")

    @property
    def ground(self) -> str:
        """Why it may go, as the journal records it."""
        if self.mark and (not self.label or (self.mark.verdict == "safe" and not self.regenerates)):
            return self.mark.reason
        return self.label or ("duplicate" if self.spare else "")

    def objection(self, shown: "Judgement") -> str | None:
        """Returns a reason against removal that the user did not see in `shown`, if there is one."""
        if not self.offered:
            why = " ".join(filter(None, (*self._texts("contents"), self.veto)))
            why = why or "It is neither a cleanup target nor marked safe."
            return f"It has changed since the scan. {why}"
        if self.obstacle:
            return self.obstacle
        if unseen := [caution for caution in self.cautions if caution not in shown.cautions]:
            return f"It has changed since you picked it. {' '.join(unseen)}"
        if (self.label, self.regenerates) != (shown.label, shown.regenerates):
            return "It has changed since you picked it: it is not the same kind of target."
        return None

    @property
    def _all_doubts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._texts("needed", "unsettled", "contents", "activity")))

    def _texts(self, *kinds: ReasonKind) -> Iterator[str]:
        return (reason.text for reason in self.reasons if reason.kind in kinds)


def judge(facts: Facts) -> Judgement:
    """Weighs the facts about a place. It reads nothing else, so equal facts get equal judgements."""
    target, mark = facts.target, facts.mark
    # A deletion that has begun may have taken the very records that accounted for the rest.
    has_strangers = bool(facts.proof and facts.proof.strangers) and facts.interruption != "in-place"
    regenerates = bool(target and target.regenerates) and not has_strangers
    label = target.label if target else None
    is_remnant = facts.interruption in ("remnant", "rewritten")
    if is_remnant:  # Renaming hid it from the catalogue, so the journal speaks for it.
        regenerates, label = facts.interruption == "remnant", "cache:half-deleted"

    reasons = [*_prohibitions(facts), *_needs(facts), *_doubts_about_contents(facts), *_activity(facts)]
    marked_safe = mark is not None and mark.verdict == "safe"
    if mark and marked_safe and not mark.unverified:
        reasons = [evolve(each, answered=mark.author in _ANSWERED_BY.get(each.kind, ())) for each in reasons]
    elif marked_safe and (not regenerates or any(each.kind in _ANSWERED_BY for each in reasons)):
        advice = "Its safe mark has no record of what it held then. Mark it again if that still stands."
        reasons.append(Reason("unsettled", advice))

    standing = {reason.kind for reason in reasons if not reason.answered} - {"out-of-reach"}
    verdict: Verdict = (
        "keep" if "forbidden" in standing else "review" if standing or not regenerates else "safe"
    )
    offered = marked_safe or is_remnant or facts.spare or bool(target and target.path == facts.path)
    return Judgement(verdict, tuple(reasons), regenerates, offered, label, mark, facts.spare)


def _each(kind: ReasonKind, *texts: str | None) -> Iterator[Reason]:
    return (Reason(kind, text) for text in texts if text)


def _prohibitions(facts: Facts) -> Iterator[Reason]:
    """The user's `safe` mark unprotects a program or its state, but never precious or system files."""
    is_trash = facts.target is not None and facts.target.is_trash
    yield from _each("out-of-reach", facts.out_of_reach, _IS_TRASH if is_trash else None)
    yield from _each("forbidden", objection(facts.path, facts.keep), facts.copy_obstacle, facts.borrower)
    by_user = facts.mark is not None and (facts.mark.author, facts.mark.verdict) == ("user", "safe")
    # All that is in an untouched remnant was judged before its deletion began.
    if facts.protected and facts.interruption != "remnant" and (facts.protected.absolute or not by_user):
        yield Reason("forbidden", facts.protected.seen_from(facts.path))


def _needs(facts: Facts) -> Iterator[Reason]:
    if facts.interruption == "in-place":
        yield Reason("unsettled", "An earlier deletion was interrupted. Part of it may be gone.")
    yield from _each("needed", facts.link, facts.in_use)
    yield from _each("unsettled", objection(facts.path, facts.review), *facts.copy_cautions)
    if facts.links_pending and facts.target and facts.target.regenerates:
        yield Reason("unsettled", "Links from outside this scan are not checked yet.")


def _doubts_about_contents(facts: Facts) -> Iterator[Reason]:
    target = facts.target
    if facts.interruption in ("remnant", "rewritten"):
        rewritten = "Something in it was written after its deletion began."
        yield from _each("unsettled", _HALF_DELETED, rewritten if facts.interruption == "rewritten" else None)
        return
    if HALF_DELETED.search(facts.path):
        yield Reason("contents", _HALF_DELETED)
    if target:
        yield from _each("contents", *target.doubts)
        if target.regenerates:
            yield from _want_of_proof(target, facts.proof)
        if target.path != facts.path:
            yield Reason("contents", "Removing only a part can leave the rest unusable.")
        if facts.backup:
            yield Reason("contents", f"It lies in {clip(escape(facts.backup), 200)}, which may be a backup.")
    yield from _each("contents", facts.lookalike, "Part of it was not read." if facts.partly_unread else None)


def _want_of_proof(target: Target, proof: Proof | None) -> Iterator[Reason]:
    if proof is None:
        # A rule's caution has already said why no proof was sought.
        yield from _each("contents", None if target.doubts else "Its files were not checked.")
        return
    if proof.pending:
        yield Reason("unsettled", "Its files are not checked yet.")
    if proof.strangers:
        named = [clip(escape(path), 100) for path in proof.strangers[:_STRANGERS_NAMED]]
        files = f"{counted(len(proof.strangers), 'file')} that its tool did not write, or that changed since"
        yield Reason("contents", f"It holds {files}: {first_few(named, len(proof.strangers))}.")
    yield from _each("contents", *proof.gaps)


def _activity(facts: Facts) -> Iterator[Reason]:
    project = facts.target.project if facts.target else None
    if project and facts.project_idle is None:
        where = clip(escape(project), 200)
        yield Reason("activity", f"Its project's last activity is unknown until all of {where} is scanned.")
    elif facts.project_idle is not None and facts.project_idle < ACTIVE_WITHIN:
        yield Reason("activity", "Its project is active.")
