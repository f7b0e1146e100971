"""A client's end of the socket: find the daemon, and say hello.

Blocking and on the standard library alone, because the relay and `health` must start fast.
"""

import fcntl
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, Self

from elbowroom.protocol.errors import Refusal, Unavailable
from elbowroom.protocol.wire import Hello, Json, decode, encode
from elbowroom.services.storage.home import Home, require_own

GREETING_DEADLINE = 3.0
EXIT_DEADLINE = 10.0
IDLE_EXIT_SECONDS = 30 * 60

# A call may take any time, but a daemon that cannot greet a new client for this long is frozen.
FROZEN_AFTER = 8.0
_WATCH_INTERVAL = 2.0

# Asks the daemon to check its socket. Ignored by default, so it could harm no other process.
PROBE_SIGNAL = signal.SIGURG

NoDaemonCause = Literal["not-running", "stale-socket", "unresponsive", "refused"]


class NoDaemon(Unavailable):
    """The daemon could not be reached. `trouble` says why, in a word that `health` reports."""

    def __init__(self, trouble: NoDaemonCause, message: str) -> None:
        super().__init__(message)
        self.trouble = trouble


class Link:
    """A connection that carries lines of JSON. Making one sends `hello`, and waits for the welcome."""

    def __init__(self, connection: socket.socket, hello: Hello, timeout: float | None) -> None:
        self.socket = connection
        self.lines = connection.makefile("rb")
        self.awaits_reply: Callable[[], bool] = lambda: True
        self.frozen = False
        self._closed = threading.Event()
        try:
            connection.settimeout(timeout)
            self.welcome = self.request(hello._asdict())
            connection.settimeout(None)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        self.lines.close()
        self.socket.close()

    def hang_up(self) -> None:
        """Ends the connection, and wakes any thread that is blocked on it."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def watch_for_freezing(self, home: Home) -> None:
        """Hangs up if the daemon freezes while `awaits_reply` is true. A thread does the checks."""
        threading.Thread(target=self._hang_up_if_frozen, args=(home,), daemon=True).start()

    def _hang_up_if_frozen(self, home: Home) -> None:
        while not self._closed.wait(_WATCH_INTERVAL):
            if self.awaits_reply() and _is_frozen(home):
                self.frozen = True
                self.hang_up()
                break

    def send(self, message: Json) -> None:
        self.socket.sendall(encode(message))

    def receive(self) -> Json:
        message = decode(self.lines.readline())
        if message is None and self.frozen:
            raise NoDaemon("unresponsive", "The daemon stopped answering. `elbowroom stop` ends it.")
        if message is None:
            raise ConnectionResetError("The daemon closed the connection.")
        return message

    def request(self, message: Json) -> Json:
        self.send(message)
        reply = self.receive()
        if "error" in reply:
            raise Refusal(reply["error"])
        return reply


def connect(home: Home, hello: Hello, timeout: float = GREETING_DEADLINE) -> Link:
    """Attaches to the running daemon, or says exactly why not."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        require_own(home.socket.parent)
        connection.connect(str(home.socket))
        return Link(connection, hello, timeout)
    except (OSError, Refusal) as error:
        connection.close()
        raise _diagnose(home, error) from error


def lock_owner(home: Home) -> int | None:
    """Returns the id of the daemon that holds the lock (0 if it has not said yet), or None if none does."""
    try:
        with home.lock_file.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        with suppress(OSError, ValueError):
            return int(home.lock_file.read_text())
        return 0
    except OSError:
        pass
    return None


def leaves_within(home: Home, owner: int, seconds: float) -> bool:
    """Waits for a daemon to give up the lock, and says whether it did in time."""
    deadline = time.monotonic() + seconds
    while (holder := lock_owner(home)) is not None and holder == (owner or holder):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def own_command() -> list[str]:
    """Returns the command line that runs this installation of Elbowroom."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    return [sys.executable, "-P", "-m", "elbowroom.services.cli"]


def _is_frozen(home: Home) -> bool:
    try:
        connect(home, Hello("control"), FROZEN_AFTER).close()
    except NoDaemon as absence:
        return absence.trouble == "unresponsive"
    return False


def _diagnose(home: Home, error: Exception) -> NoDaemon:
    if isinstance(error, TimeoutError | BlockingIOError):
        advice = "`elbowroom stop` ends a frozen daemon"
        return NoDaemon(
            "unresponsive", f"the socket {home.socket} is open, but nothing answers on it. {advice}"
        )
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        if lock_owner(home) is None:
            return NoDaemon("not-running", "the daemon is not running")
        return NoDaemon("stale-socket", f"a daemon is running, but its socket {home.socket} is missing")
    if isinstance(error, ConnectionError):
        return NoDaemon("stale-socket", f"the socket {home.socket} refused: no daemon listens on it")
    return NoDaemon("refused", f"the socket refused the connection ({error})")
