"""`elbowroom clean`: its options, and which of its jobs they ask for."""

import os
import re
import sys

import click

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import escape, quoted
from elbowroom.protocol.units import parse_duration, parse_size
from elbowroom.protocol.views.marks import CLEAR_MARKS
from elbowroom.services.cli.clean import history, removing
from elbowroom.services.cli.clean.dialogue import Dialogue
from elbowroom.services.cli.clean.picking import Criteria
from elbowroom.services.client.roots import absolute_path, hello_from_here
from elbowroom.services.storage.home import Home


@click.command("clean")
@click.argument("path", type=click.Path(readable=False), required=False)
@click.option("--dry-run", is_flag=True, help="List, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask. Alone, it takes all that is starred.")
@click.option("--permanent", is_flag=True, help="Delete, skipping the Trash. Only for what regenerates.")
@click.option(
    "--only",
    metavar="P",
    multiple=True,
    type=click.Path(readable=False),
    help="Pick the listed item P, or the starred ones in the folder P. Repeatable.",
)
@click.option("--older-than", metavar="AGE", help="Pick what was last written over AGE ago, such as 6mo.")
@click.option("--free", metavar="SIZE", help="Pick the least costly items that free SIZE, such as 20GB.")
@click.option("--duplicates", is_flag=True, help="List identical files and folders instead. It reads files.")
@click.option("--restore", metavar="last|ID", help="Put back the latest batch, or one from --log.")
@click.option("--empty-trash", is_flag=True, help="Delete what Elbowroom trashed from under PATH.")
@click.option("--stop", is_flag=True, help="Stop the running removal after its current item.")
@click.option("--log", "show_log", is_flag=True, help="Print the journal of earlier removals.")
@click.option(
    "--unmark",
    metavar="P",
    type=click.Path(readable=False),
    help="Clear the mark on P, such as a keep on a folder that has gone.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON. Without --yes, it is a dry run.")
def command(
    *,
    path: str | None,
    dry_run: bool,
    yes: bool,
    permanent: bool,
    only: tuple[str, ...],
    older_than: str | None,
    free: str | None,
    duplicates: bool,
    restore: str | None,
    empty_trash: bool,
    stop: bool,
    show_log: bool,
    unmark: str | None,
    as_json: bool,
) -> None:
    """List the caches, build artifacts and safe marks under PATH, and move those you pick to the Trash.

    PATH is by default the root on screen, else your home folder.

    \b
    Examples:
      elbowroom clean --dry-run
      elbowroom clean ~/code --older-than 6mo --free 20GB
      elbowroom clean --restore last
      elbowroom clean --empty-trash
    """
    _refuse_conflicts(
        jobs={
            "--restore": restore is not None,
            "--empty-trash": empty_trash,
            "--stop": stop,
            "--log": show_log,
            "--unmark": unmark is not None,
        },
        removal_options={
            "--only": bool(only),
            "--older-than": older_than is not None,
            "--free": free is not None,
            "--duplicates": duplicates,
            "--permanent": permanent and not show_log,
        },
    )
    if unmark == "":  # An unset shell variable must not lift a keep on the working folder.
        raise click.UsageError("--unmark needs a path.")
    if unmark is not None and (dry_run or (as_json and not yes)):
        raise click.UsageError("--unmark has no dry run. Leave out --dry-run, or add --yes to --json.")
    if stop and dry_run:
        raise click.UsageError("--stop has no dry run.")
    criteria = Criteria(
        only,
        older_than=None if older_than is None else parse_duration(older_than),
        goal=None if free is None else parse_size(free),
    )
    batch = None if restore is None else _read_batch(restore)
    hello = hello_from_here("view", path)
    with Dialogue(Home.locate(), hello, dry_run or (as_json and not yes), yes, as_json) as dialogue:
        if stop:
            dialogue.stop_running_batch()
            return
        if show_log:
            history.print_log(dialogue, as_json)
            return
        if unmark is not None:
            _unmark(dialogue, unmark)
            return
        dialogue.follow_running_batch()
        if restore is not None:
            complete = history.restore(dialogue, batch)
        elif empty_trash:
            complete = history.empty_trash(dialogue)
        else:
            complete = removing.remove(dialogue, criteria, permanent, duplicates)
    sys.exit(0 if complete else 1)


def _refuse_conflicts(jobs: dict[str, bool], removal_options: dict[str, bool]) -> None:
    """Refuses a job that comes with another job, or with an option that shapes a removal."""
    given = [name for name, is_given in (jobs | removal_options).items() if is_given]
    if any(jobs.values()) and len(given) > 1:
        raise click.UsageError(f"{given[0]} cannot be combined with {' or '.join(given[1:])}.")


def _unmark(dialogue: Dialogue, typed: str) -> None:
    path = os.path.normpath(absolute_path(typed))
    reply = dialogue.ask(CLEAR_MARKS(path))
    if not reply.cleared:
        raise Refusal(f"Nothing is marked at {escape(path)}.")
    dialogue.say(f"Cleared the mark on {escape(path)}.")
    dialogue.print_json(reply)


def _read_batch(text: str) -> int | None:
    """Returns a batch's id, or None for the latest batch."""
    if not (match := re.fullmatch(r"last|#?(\d{1,18})", text.strip().lower())):
        raise click.UsageError(f"--restore takes last, or a batch's number from --log, not {quoted(text)}.")
    return int(match[1]) if match[1] else None
