"""Says which client the running code works for.

One daemon serves clients that differ. The requester follows a request into threads and through the mesh,
so the few places that depend on it need no argument from every function above them.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class ReplyLimit(NamedTuple):
    """This is the longest reply that a client hands to its model whole. `size` is in bytes of JSON."""

    client: str
    size: int
    lines: int | None = None


class Requester(NamedTuple):
    """A requester is a client's environment variables and its reply limit, where they are known.

    `notes` end every reply to it. `folders` are those that it has open, if it is an editor and was asked.
    """

    variables: Mapping[str, str] | None = None
    reply_limit: ReplyLimit | None = None
    notes: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    arrived: float | None = None
    """When the tool call that is being answered arrived, on the monotonic clock."""


# A call may wait long for a scan, and a task that it starts may outlive it.
OLDEST_SHARED_READING = 1.0

_UNKNOWN = Requester()
_current = ContextVar("requester", default=_UNKNOWN)


def current_requester() -> Requester:
    return _current.get()


def asked_at() -> float:
    """Returns the time, on the monotonic clock, after which a reading must begin to serve the requester.

    Tool calls that wait together thus share one look at the settings, the disk and the processes. All other
    work, removal included, gets a reading that begins after it asks.
    """
    now, arrived = time.monotonic(), _current.get().arrived
    return now if arrived is None else max(arrived, now - OLDEST_SHARED_READING)


def work_for(requester: Requester) -> None:
    """Makes `requester` the current one for good. A pool's threads inherit none, so they start with this."""
    _current.set(requester)


@contextmanager
def on_behalf_of(requester: Requester) -> Iterator[None]:
    """Makes `requester` the current one, for the block and for the tasks and anyio threads that it starts."""
    token = _current.set(requester)
    try:
        yield
    finally:
        _current.reset(token)
