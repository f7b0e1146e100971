"""Records an agent's verdict on one path or many, and words the reply."""

import time
from collections import defaultdict
from collections.abc import Sequence

import anyio
from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.marks import VERDICTS, MarkIndex, Marking
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import GetMarks, Mark, SetMarks, Verdict
from elbowroom.protocol.places import resolve, shown_path
from elbowroom.protocol.text import clip, counted, first_few, quoted
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.units import format_size
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.toolkit.budget import Budget
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.verdicts.vetting import vet_safe

# A `safe` is judged and its folder is read, and this many stay well inside a client's time limit.
MOST_PATHS = 200

_LONGEST_PATH = 300
_EXAMPLES = 3


@frozen
class _Recorded:
    place: Place
    mark: Mark
    warnings: str


async def annotate_paths(call: Call, scan: Scan, typed: Sequence[str], verdict: Verdict, reason: str) -> str:
    """Marks each path that may be marked, and names those that may not. Refuses if that is all of them."""
    if len(typed) > MOST_PATHS:
        raise Refusal(f"paths: it has {len(typed):,}, and may have {MOST_PATHS}. Mark their folder instead.")
    examiner = Examiner(scan, time.time(), ())
    vetted: dict[Place, _Recorded] = {}
    refusals = []
    for given in dict.fromkeys(typed):
        try:
            each = await anyio.to_thread.run_sync(_vetted, examiner, given, verdict, reason)
            vetted[each.place] = each
        except Refusal as refusal:
            refusals.append(refusal)
    marks = tuple(each.mark for each in vetted.values())
    conflicts = await call.mesh.ask(SetMarks(scan.root, scan.local, marks, scan, call.connection))
    refusals += map(Refusal, filter(None, conflicts))
    recorded = [each for each, conflict in zip(vetted.values(), conflicts, strict=True) if not conflict]
    if not recorded:
        raise refusals[0] if len(refusals) == 1 else Refusal(_fitted("Nothing was marked.", [], refusals))
    in_force = await call.mesh.ask(GetMarks(scan.root, scan))
    return await anyio.to_thread.run_sync(_reply, scan, recorded, refusals, in_force)


def _vetted(examiner: Examiner, given: str, verdict: Verdict, reason: str) -> _Recorded:
    place = resolve(examiner.scan, given)
    mark = Mark(examiner.scan.tree.path(*place), verdict, reason, "agent")
    return _Recorded(place, *(vet_safe(examiner, place, mark) if verdict == "safe" else (mark, "")))


def _reply(scan: Scan, recorded: list[_Recorded], refusals: list[Refusal], in_force: Sequence[Mark]) -> str:
    tree, verdict, index = scan.tree, recorded[0].mark.verdict, MarkIndex(in_force)
    by_warning: dict[str, list[str]] = defaultdict(list)
    for each in recorded:
        shown = clip(shown_path(tree, *each.place), _LONGEST_PATH)
        by_warning[_why_still_kept(each.mark, index) or each.warnings].append(shown)
    size = format_size(Marking.of(tree, (each.mark for each in recorded)).totals()[verdict])
    if len(recorded) == 1:
        ((warning, (shown,)),) = by_warning.items()
        opening, warnings = f"Marked {verdict}: {shown} ({size}). {warning}".rstrip(), []
    else:
        opening = f"Marked {verdict}: {len(recorded)} paths ({size})."
        warnings = [
            f"{first_few(paths[:_EXAMPLES], len(paths))}: {warning}"
            for warning, paths in by_warning.items()
            if warning
        ]
    return _fitted(opening, warnings, refusals, _running_total(scan, in_force))


def _fitted(opening: str, warnings: list[str], refusals: list[Refusal], total: str = "") -> str:
    remarks = [*(f"Not marked: {refusal}" for refusal in refusals), *warnings]
    if refusals:
        opening += f" {counted(len(refusals), 'path')} refused."

    def render(shown: int) -> str:
        left = len(remarks) - shown
        rest = [f"{counted(left, 'more remark')} not shown. Give fewer paths at once."] if left else []
        return "\n".join([opening, *remarks[:shown], *rest])

    return Budget.of(None).noting(total).fit(len(remarks), render)


def _running_total(scan: Scan, in_force: Sequence[Mark]) -> str:
    marking = Marking.of(scan.tree, in_force)
    totals, present = marking.totals(), {mark.verdict for mark in marking.marks.values()}
    shares = ", ".join(f"{format_size(totals[each])} {each}" for each in VERDICTS if each in present)
    return f"So far: {shares}, in {counted(len(marking.marks), 'mark')}." if shares else ""


def _why_still_kept(mark: Mark, in_force: MarkIndex[Mark]) -> str | None:
    """Says that a `safe` or a `review` has not lifted a keep on its path, above it or in it."""
    if mark.verdict == "keep" or not (keep := in_force.keep_against(mark.path)):
        return None
    shown = in_force.on(mark.path)
    effect = "It stays kept" if shown and shown.verdict == mark.verdict else "It has no effect"
    who = "the user" if keep.author == "user" else "an agent"
    return (
        f"{effect}: {who} marked {quoted(keep.path)} keep ({quoted(keep.reason)}). "
        "Only the user can end a keep that this connection did not set."
    )
