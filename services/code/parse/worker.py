"""The parser process, which answers each source with its outline, over the socket that is its stdin.

It is apart from the daemon so that it has a core to itself, and so that a grammar that crashes or loops on
some file costs that file alone.
"""

import os
import pickle
import select
import signal
import socket
import struct
import threading

from elbowroom.services.code.parse.languages import language_named

LENGTH = struct.Struct("<Q")

# The largest ordinary file takes about two seconds.
SECONDS_PER_FILE = 20


def frame(message: object) -> bytes:
    """Pickles a message, and prefixes it with its length."""
    payload = pickle.dumps(message)
    return LENGTH.pack(len(payload)) + payload


def serve() -> None:
    """Answers batches until stdin closes. None, in place of a source, only asks for a sign of life."""
    from elbowroom.services.code.parse.extract import (
        extract,
    )  # The daemon, which only frames, needs none of it.

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with socket.socket(fileno=0) as connection, connection.makefile("rb") as requests:
        while header := requests.read(LENGTH.size):
            for source in pickle.loads(requests.read(*LENGTH.unpack(header))):
                # The daemon enforces the limit. This ends a looping parser whose daemon has died.
                signal.setitimer(signal.ITIMER_PROF, 2 * SECONDS_PER_FILE)
                connection.sendall(frame(source and extract(language_named(source[0]), source[1])))


def _exit_with_parent() -> None:
    """Exits when stdin hangs up, as it does however the parent ends, even in the middle of a parse."""
    hangup = select.poll()
    hangup.register(0, select.POLLHUP)
    hangup.poll()
    os._exit(0)
