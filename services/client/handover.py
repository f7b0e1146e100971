"""Has the daemon of an earlier release finish its work and stop, so that this release can take its place.

It sends only requests that every release knows, since the earlier daemon cannot be taught new ones.
"""

import sys
import threading
import time
from contextlib import suppress

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.wire import Hello, Json, is_earlier_release
from elbowroom.services.client.link import EXIT_DEADLINE, GREETING_DEADLINE, Link, connect, leaves_within
from elbowroom.services.storage.home import Home

# Removals run one after another, and a restore waits its turn among them. This one restores nothing.
_AFTER_REMOVALS = {"id": 1, "request": "restore", "arguments": {"ids": [], "dry_run": True}}

# A tool waits no longer than this, so a daemon that is busy for longer has callers who never pause.
_LONGEST_CALL = 20.0

# One call makes several requests, and computes between them.
_QUIET = 0.5

_ANNOUNCE_AFTER = 2.0


def retire_earlier_daemon(home: Home, patience: float | None = None) -> list[str] | None:
    """Stops the daemon if it is of an earlier release, and returns the options for its successor.

    Returns None if the daemon stays: it is not earlier, or it is still busy after `patience` seconds.
    """
    with suppress(OSError, Refusal), connect(home, Hello("control")) as control:
        if is_earlier_release(control.welcome.get("release")):
            return _retire(home, control, patience)
    return None


def _retire(home: Home, control: Link, patience: float | None) -> list[str]:
    from elbowroom.services.storage.files import load_config

    load_config(home)  # If this refuses, so would the new daemon, and the user would have none.
    daemon = control.welcome
    options = _options_of(daemon["pid"])
    control.socket.settimeout(GREETING_DEADLINE)
    waiting = f"Release {daemon['release']} is finishing its work before this one takes over."
    announcement = threading.Timer(_ANNOUNCE_AFTER, print, [waiting], {"file": sys.stderr})
    if patience is None:
        announcement.start()
    try:
        _wait_for_removals(home, daemon, patience)
        if not _calls_end_within(control, patience or _LONGEST_CALL) and patience:
            raise TimeoutError
        _wait_for_removals(home, daemon, patience)  # Another may have begun meanwhile.
    finally:
        announcement.cancel()
    control.request({"command": "stop"})
    leaves_within(home, daemon["pid"], EXIT_DEADLINE + 1)
    return options


def _options_of(pid: int) -> list[str]:
    """Returns `--stay` if the user or a service unit started a daemon, lest its successor exit when idle."""
    import psutil

    with suppress(psutil.Error):
        words = psutil.Process(pid).cmdline()
        if "--stay" in words or "--detached" not in words:
            return ["--stay"]
    return []


def _wait_for_removals(home: Home, daemon: Json, patience: float | None) -> None:
    with connect(home, Hello("view", version=daemon["version"])) as view:
        view.watch_for_freezing(home)
        view.socket.settimeout(patience)
        give_up = patience and time.monotonic() + patience
        view.send(_AFTER_REMOVALS)
        while not {"result", "error"} & view.receive().keys():
            if give_up and time.monotonic() > give_up:
                raise TimeoutError


def _calls_end_within(control: Link, seconds: float) -> bool:
    """Waits until no actor has a request in hand. A scan is not awaited, since the next daemon repeats it."""
    began = last_busy = time.monotonic()
    while last_busy < began + seconds:
        actors = control.request({"command": "health"})["actors"]
        if any(actor["in_flight"] for actor in actors if actor["name"] != "scanner"):
            last_busy = time.monotonic()
        elif time.monotonic() > last_busy + _QUIET:
            return True
        time.sleep(0.05)
    return False
