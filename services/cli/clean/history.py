"""The jobs of `elbowroom clean` that concern earlier removals: the log, restoring and emptying."""

from collections.abc import Callable

from attrs import evolve

from elbowroom.protocol.units import format_size, format_time
from elbowroom.protocol.views import Question
from elbowroom.protocol.views.removal import EMPTY_TRASH, HISTORY, REMOVALS, RESTORE, TrashResult
from elbowroom.services.cli.clean.dialogue import Dialogue, full_name

# This is the most entries that the daemon gives.
_LONGEST_LOG = 100_000


def print_log(dialogue: Dialogue, as_json: bool) -> None:
    if as_json:
        dialogue.print_json(dialogue.ask(REMOVALS(limit=_LONGEST_LOG)))
        return
    history = dialogue.ask(HISTORY(limit=_LONGEST_LOG))
    if history.more:
        dialogue.say(f"Only the last {_LONGEST_LOG:,} entries are shown.")
    for batch in reversed(history.batches):
        dialogue.say(f"{format_time(batch.time)}  batch {batch.batch}: {batch.headline}")
        for line in batch.lines:
            remarks = [*line.remarks, *([line.status] if line.label == "trashed" and not line.ids else [])]
            dialogue.say(
                "  ".join([f"{line.label:>9}", f"{format_size(line.bytes):>9}", full_name(line), *remarks])
            )
    if not history.batches:
        dialogue.say("Nothing has been removed.")


def restore(dialogue: Dialogue, batch: int | None) -> bool:
    """Restores a batch, by default the latest. Returns whether all of it came back."""
    preview = dialogue.ask(RESTORE(batch=batch, dry_run=True))
    return _run(dialogue, preview, RESTORE, "nothing was restored.")


def empty_trash(dialogue: Dialogue) -> bool:
    """Deletes what Elbowroom trashed from under the root. Returns whether all of it went."""
    return _run(dialogue, dialogue.ask(EMPTY_TRASH(dry_run=True)), EMPTY_TRASH, "nothing was deleted.")


def _run(
    dialogue: Dialogue,
    preview: TrashResult,
    act: Callable[[tuple[int, ...]], Question[TrashResult]],
    nothing_done: str,
) -> bool:
    """Shows the preview, and then acts on just the entries that it showed."""
    refused = [outcome for outcome in preview.outcomes if not outcome.done]
    if not dialogue.confirm(preview.statement):
        if not preview.outcomes:
            dialogue.say("For another folder, give its path. --log lists every batch.")
        dialogue.say(f"Dry run: {nothing_done}" if dialogue.dry_run else nothing_done.capitalize())
        dialogue.print_json(preview, dry_run=dialogue.dry_run)
        return dialogue.dry_run or all(outcome.needless for outcome in refused)
    reply = dialogue.run_batch(act(preview.done_ids))
    dialogue.say_report(reply.statement)
    outcomes = [*reply.outcomes, *refused]
    dialogue.print_json(evolve(reply, outcomes=outcomes), dry_run=False)
    return all(outcome.done or outcome.needless for outcome in outcomes)
