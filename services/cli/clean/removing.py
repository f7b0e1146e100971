"""The main job of `elbowroom clean`: list, pick, confirm, remove and report."""

import shlex
import time

import click
from attrs import evolve, frozen

from elbowroom.protocol.text import escape
from elbowroom.protocol.units import format_size
from elbowroom.protocol.views import to_json
from elbowroom.protocol.views.removal import (
    FIND_DUPLICATES,
    RECLAIM,
    RECLAIMABLE,
    SELECTION,
    Method,
    Offer,
    Removed,
    Review,
    Selection,
)
from elbowroom.services.cli.clean.dialogue import Dialogue
from elbowroom.services.cli.clean.listing import print_items, print_managed
from elbowroom.services.cli.clean.picking import Criteria, passed_over, pick, read_picks, starred


def remove(dialogue: Dialogue, criteria: Criteria, permanent: bool, duplicates: bool) -> bool:
    """Lists the items and removes those that are picked. Returns whether all of those are gone."""
    review = dialogue.ask(RECLAIMABLE(rescan=True))
    if duplicates:
        review = _review_of_duplicates(dialogue, review.root)
    if permanent:
        review = evolve(review, items=[_for_deletion(item) for item in review.items])
    return _Removal(dialogue, review, "delete" if permanent else "trash").run(criteria)


@frozen
class _Removal:
    """One run of the command, from the daemon's review onwards."""

    dialogue: Dialogue
    review: Review
    method: Method

    def run(self, criteria: Criteria) -> bool:
        dialogue, review = self.dialogue, self.review
        listed = [*review.items, *(item.as_offer() for item in review.managed)]
        picked = pick(listed, criteria, review.root, time.time(), lambda items: self._select(items).freed)
        by_options = criteria != Criteria()
        offered = print_items(dialogue, review, picked if by_options else review.items)
        if not by_options or criteria.goal is not None:  # On a server, these may be most of a goal.
            print_managed(dialogue, review.managed)
        if not by_options:
            self._print_starred_total(offered)
        by_number = bool(offered) and not (by_options or dialogue.yes or dialogue.dry_run)
        if by_number:
            picked = _prompt(offered)
        selection = self._select(picked, self.method)
        if by_options:
            self._print_shortfall(listed, picked, selection.freed, criteria)
        reply = None
        if picked and selection.statement and (by_options or not dialogue.dry_run):
            dialogue.say(f"Picked {selection.amount}:")
            reply = self._remove(picked) if dialogue.confirm(selection.statement) else None
        if not reply and (offered or by_options):
            dialogue.say("Dry run: nothing was removed." if dialogue.dry_run else "Nothing was removed.")
        choice = {
            "dry_run": dialogue.dry_run,
            "picked": [item.path for item in picked],
            "freed": selection.freed,
            "goal": criteria.goal,
            "reaches_goal": None if criteria.goal is None else selection.freed >= criteria.goal,
        }
        dialogue.print_json(
            review, **choice | (to_json(reply) if reply else {"batch": None, "outcomes": [], "space": []})
        )
        return not reply or all(outcome.gone or outcome.needless for outcome in reply.outcomes)

    def _print_starred_total(self, offered: list[Offer]) -> None:
        say = self.dialogue.say
        if self.review.duplicates and offered:
            say(self.review.duplicates.summary)
            say("No copy is starred: which one stays is yours to say. Pick by number, or with --only.")
        elif offered:
            say(f"* safe, and regenerates: {self._select(starred(offered)).amount}.")
        else:
            say("Nothing for Elbowroom to remove." if self.review.managed else "Nothing to remove.")

    def _print_shortfall(
        self, listed: list[Offer], picked: list[Offer], freed: int, criteria: Criteria
    ) -> None:
        """Says what the options did not reach, and what they passed over."""
        say, goal = self.dialogue.say, criteria.goal or 0
        if not picked:
            say("No starred item meets those options.")
        if freed < goal:
            short = format_size(goal - freed)
            say(
                f"The goal of {format_size(goal)} cannot be reached:"
                f" all that these options pick falls {short} short."
            )
        if goal and picked and self.method == "trash":
            say("The Trash frees nothing until it is emptied: follow with --empty-trash, or add --permanent.")
        if not picked or freed < goal:
            unstarred = passed_over(listed, criteria, self.review.root, time.time())
            if rest := [item for item in unstarred if item not in picked]:
                say(
                    f"Passed over for lack of a star: {self._select(rest).amount}."
                    " Pick those by number, without these options, or name each with --only."
                )

    def _remove(self, picked: list[Offer]) -> Removed:
        dialogue, root = self.dialogue, self.review.root
        paths = tuple(item.path for item in picked)
        reply = dialogue.run_batch(RECLAIM(plan=self.review.plan, paths=paths, method=self.method), root)
        dialogue.say_report(reply.statement)
        if any(line.stays for line in reply.statement.lines):
            dialogue.say("If one had changed, run this again for a fresh list.")
        if any(outcome.outcome == "trashed" for outcome in reply.outcomes):
            dialogue.say(f"To finish: elbowroom clean --empty-trash {escape(shlex.quote(root))}")
            dialogue.say(f"To undo: elbowroom clean --restore {reply.batch}")
        return reply

    def _select(self, items: list[Offer], method: Method | None = None) -> Selection:
        """Asks what the items free together, which hard links and nesting make differ from their sum."""
        paths = tuple(item.path for item in items)
        return self.dialogue.ask(
            SELECTION(plan=self.review.plan, paths=paths, method=method), self.review.root
        )


def _review_of_duplicates(dialogue: Dialogue, root: str) -> Review:
    """Searches for duplicates, and returns a review of their copies alone, set by set. None is starred."""
    search = dialogue.ask(FIND_DUPLICATES(), root)
    review = dialogue.ask(RECLAIMABLE(duplicates=True), root)
    notes = [*review.notes, *search.notes, *(review.duplicates.notes if review.duplicates else ())]
    return evolve(review, items=review.copies(), managed=[], notes=notes)


def _for_deletion(item: Offer) -> Offer:
    return (
        item if item.regenerates or item.obstacle else evolve(item, obstacle="It can only go to the Trash.")
    )


def _prompt(offered: list[Offer]) -> list[Offer]:
    try:
        return list(
            click.prompt(
                "Remove which? Numbers such as 1 3 5-7, all for those starred, or none",
                default="none",
                value_proc=lambda answer: read_picks(answer, offered),
            )
        )
    except click.Abort:  # Also the end of input, as in a script without --yes.
        click.echo()
        return []
