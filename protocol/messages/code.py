"""Defines the code index's request. A `root` is a project's canonical path, already checked as allowed."""

from collections.abc import Sized
from typing import ClassVar

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages import Request

CODE_INDEX = "code"

# An index that has not been used for this long leaves memory. It soon comes back from disk.
EVICT_AFTER = 10 * 60.0

DEFAULT_TOKENS = 1600

# More seeds than a map has lines would not narrow it.
MAX_ANCHORS = 100


def check_anchor_count(anchors: Sized) -> None:
    """Refuses more seeds than the limit."""
    if len(anchors) > MAX_ANCHORS:
        raise Refusal(f"seed_anchors: at most {MAX_ANCHORS}. A folder's path stands for all its files.")


@frozen
class Indexing:
    """This reply says how far the index has got. `files` is 0 while the project is still being listed."""

    done: int
    files: int


@frozen
class DrawMap(Request[str | Indexing]):
    """This request maps the files as they were at `since`, on the monotonic clock, or later.

    If they are not indexed within `wait` seconds, it says how far indexing has got, which goes on. With
    `may_be_partial` it then maps what has been read, and the map says so.
    """

    to: ClassVar[str] = CODE_INDEX
    deadline: ClassVar[float] = 30.0

    root: str
    since: float
    wait: float
    may_be_partial: bool = False
    private: tuple[str, ...] = ()  # The patterns of the `exclude` setting. `CodeHost` fills them in.
    anchors: tuple[str, ...] = ()
    token_budget: int | None = None
    query: str = ""
    changed: str = ""  # Revisions, as the caller typed them.
    exclude: tuple[str, ...] = ()
    outline: bool = False
