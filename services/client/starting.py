"""Reaches a daemon of this release or a later one, by starting it if need be."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import Hello, is_earlier_release
from elbowroom.services.client.handover import retire_earlier_daemon
from elbowroom.services.client.link import (
    GREETING_DEADLINE,
    PROBE_SIGNAL,
    Link,
    NoDaemon,
    connect,
    lock_owner,
    own_command,
)
from elbowroom.services.storage.home import Home, make_private_folder

START_DEADLINE = 20.0

# A client of the earlier release may start its own daemon again in the gap between the two.
_HANDOVERS = 3


def connect_or_start(
    home: Home, hello: Hello, timeout: float = GREETING_DEADLINE, patience: float | None = None
) -> Link:
    """Connects to the daemon, starting one if none runs. Raises `NoDaemon` after `START_DEADLINE`.

    An earlier release's daemon is replaced, unless it is still busy after `patience` seconds.
    The link hangs up if the daemon freezes, so no wait on it lasts for ever.
    """
    options: list[str] | None = None
    for _ in range(_HANDOVERS):
        try:
            link = _connect_starting(home, hello, timeout, options or ())
        except NoDaemon as absence:
            # A daemon refuses a client of another protocol version.
            if absence.trouble != "refused" or (options := retire_earlier_daemon(home, patience)) is None:
                raise
            continue
        if not is_earlier_release(link.welcome.get("release")):
            return link
        link.close()
        if (options := retire_earlier_daemon(home, patience)) is None:
            break
    return _connect_starting(home, hello, timeout, options or ())


def _connect_starting(home: Home, hello: Hello, timeout: float, options: Sequence[str]) -> Link:
    deadline = time.monotonic() + START_DEADLINE
    while True:
        try:
            link = connect(home, hello, timeout)
            link.watch_for_freezing(home)
            return link
        except NoDaemon as absence:
            if absence.trouble in ("refused", "unresponsive") or time.monotonic() > deadline:
                raise
        owner = lock_owner(home)
        if owner is None:
            _start_daemon(home, deadline, options)
            continue
        if owner:
            with suppress(OSError):
                os.kill(owner, PROBE_SIGNAL)
        time.sleep(0.05)


def _start_daemon(home: Home, deadline: float, options: Sequence[str]) -> None:
    """Returns once some daemon is listening: ours, or one that won the lock from it."""
    import subprocess

    environment = dict(os.environ)
    if "ELBOWROOM_HOME" in environment:
        environment["ELBOWROOM_HOME"] = str(home.config)
    try:
        make_private_folder(home.state)
        daemon = subprocess.Popen(
            [*own_command(), "serve", "--detached", *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd="/",
            env=environment,
            start_new_session=True,
        )
    except (OSError, Refusal) as error:
        raise NoDaemon("not-running", f"the daemon is not running and could not start: {error}") from error

    # A detached daemon gives up its stderr when it is ready, so this reads only a failure to start.
    errors: list[bytes] = []
    stderr_closed = threading.Event()

    def read_then_reap() -> None:
        with daemon:
            errors.extend(daemon.stderr or ())
            stderr_closed.set()

    threading.Thread(target=read_then_reap, daemon=True).start()
    while not stderr_closed.wait(0.05) and time.monotonic() < deadline:
        if home.socket.is_socket() and lock_owner(home) not in (None, 0, daemon.pid):
            return
    if errors and lock_owner(home) is None:
        reason = errors[-1].decode(errors="replace").strip().removeprefix("Error: ")
        raise NoDaemon("not-running", f"the daemon is not running and could not start: {reason}")
