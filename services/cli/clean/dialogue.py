"""How `elbowroom clean` asks the daemon and the user, and prints what the daemon has worded."""

import json
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self

import click

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import clip, escape
from elbowroom.protocol.views import Question, Reply, to_json
from elbowroom.protocol.views.removal import (
    BATCH_STATUS,
    HISTORY,
    STOP_REMOVAL,
    BatchStatus,
    History,
    Line,
    Statement,
)
from elbowroom.protocol.wire import Hello
from elbowroom.services.client.link import NoDaemon
from elbowroom.services.client.starting import connect_or_start
from elbowroom.services.client.view_client import ViewClient
from elbowroom.services.storage.home import Home

_POLL_SECONDS = 0.3


class Dialogue:
    """The command's connection to the daemon, and its prompts and output as the options shape them."""

    def __init__(self, home: Home, hello: Hello, dry_run: bool, yes: bool, as_json: bool) -> None:
        self.dry_run, self.yes = dry_run, yes
        self._home, self._hello, self._as_json = home, hello, as_json

    def __enter__(self) -> Self:
        self._link = connect_or_start(self._home, self._hello)
        self._view = ViewClient(self._link, _show_progress)
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def ask(self, question: Question[Reply], root: str | None = None) -> Reply:
        try:
            return self._view.ask(question, root)
        finally:
            _show_progress("")

    def run_batch(self, question: Question[Reply], root: str | None = None) -> Reply:
        """Sends a request that changes the disk. If the daemon dies meanwhile, says how far it came."""
        before = self.ask(HISTORY(limit=1, within=True), root)
        try:
            with self._stopping_on_interrupt(root):
                return self.ask(question, root)
        except (OSError, NoDaemon):
            self._report_lost_batch(before, root)
            raise Refusal(
                "The daemon stopped during the batch. `elbowroom clean --log` has the details."
            ) from None

    def follow_running_batch(self) -> None:
        """Waits for a batch that another front end began, since it changes what there is to list."""
        if not (status := self.ask(BATCH_STATUS())).running:
            return
        click.echo(f"Another removal is running. {status.running}", err=True)
        if not self.dry_run:
            click.echo("Waiting for it. To stop it: elbowroom clean --stop", err=True)
            if report := self._wait_for_batch().statement:
                click.echo(report.headline, err=True)

    def stop_running_batch(self) -> None:
        if not (status := self.ask(BATCH_STATUS())).running:
            self.say("No removal is running.")
        else:
            self.ask(STOP_REMOVAL())
            if report := (status := self._wait_for_batch()).statement:
                self.say_report(report)
        self.print_json(status)

    def confirm(self, statement: Statement) -> bool:
        """Prints what would go and what would stay, and asks unless this is a dry run or `--yes`."""
        self._say_lines(statement.lines)
        if not statement.action:
            self.say(statement.headline)
            return False
        if self.dry_run:
            return False
        try:
            return self.yes or click.confirm(" ".join([statement.headline, *statement.notes]))
        except click.Abort:  # Also the end of input, as in a script without --yes.
            click.echo()
            return False

    def say(self, line: str) -> None:
        """Prints a line for a person, unless JSON was asked for."""
        if not self._as_json:
            click.echo(line)

    def say_report(self, report: Statement) -> None:
        self._say_lines(report.lines)
        for line in (report.headline, *report.notes):
            self.say(line)

    def print_json(self, reply: object, **more: object) -> None:
        """Prints a reply with some more keys, if JSON was asked for."""
        if self._as_json:
            click.echo(json.dumps(to_json(reply) | more, indent=2))

    def _say_lines(self, lines: list[Line]) -> None:
        for line in lines:
            self.say("  ".join([f"{line.label:>9}", full_name(line), *line.remarks]))

    def _wait_for_batch(self) -> BatchStatus:
        while (status := self._view.ask(BATCH_STATUS())).running:
            _show_progress(status.running)
            time.sleep(_POLL_SECONDS)
        _show_progress("")
        return status

    @contextmanager
    def _stopping_on_interrupt(self, root: str | None) -> Iterator[None]:
        """Makes the first Ctrl+C stop the batch, which would otherwise go on unseen. A second one exits."""

        def stop(*_: object) -> None:
            signal.signal(signal.SIGINT, usual)
            click.echo("\nStopping after the current item…", err=True)
            self._view.send(STOP_REMOVAL(), root)

        usual = signal.signal(signal.SIGINT, stop)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)

    def _report_lost_batch(self, before: History, root: str | None) -> None:
        """Starts another daemon, which corrects the journal by the disk, and prints what is new in it."""
        with suppress(OSError, Refusal), connect_or_start(self._home, self._hello) as link:
            after = ViewClient(link).ask(HISTORY(limit=1, within=True), root)
            self.print_json(after)
            for batch in (each for each in after.batches if each not in before.batches):
                self._say_lines(list(batch.lines))
                self.say(f"Batch {batch.batch} was cut short: {batch.headline}. The rest was not touched.")
                if any(line.ids for line in batch.lines):
                    self.say(f"To put back what is in the Trash: elbowroom clean --restore {batch.batch}")


def full_name(line: Line) -> str:
    """Names an item by its whole path, since the root need not be the working folder."""
    return escape(line.path) + (f" ({line.count:,} items)" if line.count > 1 else "")


def _show_progress(sentence: str) -> None:
    """Replaces the line of progress, if standard error is a terminal."""
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{clip(sentence, shutil.get_terminal_size().columns - 1)}", err=True, nl=False)
