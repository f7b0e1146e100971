"""Writes the result of an action on tabs. The text stays short however many tabs there were."""

from collections import defaultdict

from elbowroom.protocol.messages.tabs import Clip, CloseResult, Reasons, Restoration
from elbowroom.protocol.text import clip, escape

# Together these hold any reply under the default budget.
_IDS_PER_REASON = 25
_MAX_REASONS = 20
_REASON_LENGTH = 300


def by_reason(reasons: Reasons) -> list[str]:
    """Returns a line for each reason, commonest first, with the ids that share it."""
    sharing = defaultdict(list)
    for tab_id, reason in reasons.items():
        sharing[reason].append(tab_id)
    ranked = sorted(sharing.items(), key=lambda entry: -len(entry[1]))
    lines = []
    for reason, ids in ranked[:_MAX_REASONS]:
        more = f" and {len(ids) - _IDS_PER_REASON} more" if len(ids) > _IDS_PER_REASON else ""
        lines.append(f"{','.join(map(str, ids[:_IDS_PER_REASON]))}{more}: {clip(reason, _REASON_LENGTH)}")
    if rest := sum(len(ids) for _, ids in ranked[_MAX_REASONS:]):
        lines.append(f"[{rest} more, for other reasons: ask about fewer tabs at once]")
    return lines


def describe_clip(note: Clip) -> str:
    """Returns a line on where the note is, and another on what it lacks if it is incomplete."""
    saved = f"{'Saved' if note.is_new else 'Already saved as'} {escape(note.path)}"
    return f"{saved}\nThe note is incomplete: {note.shortfall}." if note.shortfall else saved


def describe_close(result: CloseResult) -> str:
    totals = f"closed: {result.closed}, not closed: {len(result.left_open)}"
    batch = "" if result.batch is None else f"batchId: {result.batch}, "
    return "\n".join([batch + totals, *by_reason(result.left_open)])


def describe_restoration(restoration: Restoration) -> str:
    batch = restoration.batch
    lines = [f"batchId: {batch.id}, restored: {batch.restored} of {batch.tabs}"]
    for cause, count in list(restoration.problems.items())[:_MAX_REASONS]:
        lines.append(f"{count} not restored: {clip(cause, _REASON_LENGTH)}")
    if restoration.uncontained:
        lines.append(f"{restoration.uncontained} came back in no container, because theirs is gone.")
    if not restoration.finished:
        lines.append("The rest are reopening in the background. The same call again waits for them.")
    return "\n".join(lines)
