"""Checks a mark before it is stored: its reason, and the evidence for an agent's `safe`."""

from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import one_line, quoted
from elbowroom.protocol.tree.measured import Place
from elbowroom.services.cleanup.judging.examiner import Examiner

# A few sentences. It has to fit a tooltip.
LONGEST_REASON = 500


def read_reason(given: str) -> str:
    """Returns a reason as one line. Refuses one that is empty or too long."""
    reason = one_line(given)
    if not reason:
        raise Refusal("reason: it is empty. Say why, in a sentence: the user reads it before deciding.")
    if len(reason) > LONGEST_REASON:
        raise Refusal(f"reason: it has {len(reason):,} characters, and may have {LONGEST_REASON}.")
    return reason


def vet_safe(examiner: Examiner, place: Place, mark: Mark) -> tuple[Mark, str]:
    """Returns the mark to store and any warnings for the agent. Refuses a protected path. Blocking."""
    findings = examiner.findings
    if findings.trouble:
        raise Refusal(f"Not marked safe, since what the user protects is unknown. {findings.trouble}")
    item = examiner.item(place)
    if protected := item.facts.protected:
        narrower = "" if contains_path(protected.path, mark.path) else ", or mark a narrower path"
        raise Refusal(
            f"{quoted(mark.path)} cannot be marked safe. {protected.seen_from(item.path)} "
            f"Mark it review, for the user to decide{narrower}."
        )
    warnings = list(filter(None, (*item.judgement.doubts, item.sharing_note)))
    if item.judgement.regenerates:
        return mark, " ".join(warnings)
    opinion = "Nothing shows that it regenerates, so the user sees this as your opinion only."
    return evolve(mark, opinion=True), " ".join((opinion, *warnings))
