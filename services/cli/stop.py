"""`elbowroom stop`: stops the daemon."""

import os
import signal
from contextlib import suppress

import click

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import Hello
from elbowroom.services.client.link import (
    EXIT_DEADLINE,
    GREETING_DEADLINE,
    NoDaemon,
    connect,
    leaves_within,
    lock_owner,
)
from elbowroom.services.storage.home import Home

# A daemon that does not answer gets this long to obey a signal, and as long again to die.
_SIGNAL_DEADLINE = 4.0


@click.command("stop")
def command() -> None:
    """Stop the daemon, and wait until it has gone.

    A daemon that does not stop in time is killed. What it has stored is safe either way.

    \b
    Example:
      elbowroom stop
    """
    home = Home.locate()
    if (owner := lock_owner(home)) is None:
        click.echo("No daemon is running.")
        return
    try:
        with connect(home, Hello("control")) as link:
            link.socket.settimeout(GREETING_DEADLINE)
            link.request({"command": "stop"})
        seconds = EXIT_DEADLINE + 1
    except (NoDaemon, OSError):
        owner = owner or lock_owner(home) or 0
        _send(home, owner, signal.SIGTERM)
        _send(home, owner, signal.SIGCONT)  # A suspended process handles no signal until it resumes.
        seconds = _SIGNAL_DEADLINE
    if leaves_within(home, owner, seconds):
        click.echo("Stopped.")
        return
    _send(home, owner, signal.SIGKILL)
    if not leaves_within(home, owner, _SIGNAL_DEADLINE):
        raise Refusal(f"The daemon (pid {owner}) cannot be ended. It may be waiting on a disk that is gone.")
    click.echo("Stopped. The daemon did not stop when asked, so it was killed.")


def _send(home: Home, owner: int, number: signal.Signals) -> None:
    """Signals the daemon, only while the lock proves that this process id is still its own."""
    if owner and lock_owner(home) == owner:
        with suppress(ProcessLookupError):
            os.kill(owner, number)
