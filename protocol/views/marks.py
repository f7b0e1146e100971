"""Declares the requests by which the user reads, sets and clears marks."""

from attrs import frozen

from elbowroom.protocol.messages.verdicts import Mark, Verdict
from elbowroom.protocol.views import Nothing, View


@frozen(kw_only=True)
class ShownMark(Mark):
    """A mark in force, with the words that a front end shows for it."""

    bytes: int
    inherited_from: str | None
    """A `keep` above the root is listed on the root, with its own path here."""
    covers: tuple[str, ...]
    """For a series of rotated logs, these are the paths of its files."""
    explanation: str
    inherited_explanation: str
    """The explanation for a path that inherits the mark, which names where the mark is."""
    lasting: bool
    """This is true of a mark that outlasts `clear_marks` without a path."""


@frozen
class Marks:
    """The marks in force. None has lapsed or is overruled, so the nearest one governs a path."""

    marks: list[ShownMark]
    totals: dict[Verdict, int]
    missing: list[ShownMark]
    """The marks under the root whose path has gone."""
    unscanned: list[ShownMark]
    """The marks whose path is on the disk, but not in the tree."""


NO_MARKS = Marks([], {"safe": 0, "review": 0, "keep": 0}, [], [])


@frozen
class SetMarkArguments:
    path: str
    verdict: Verdict
    reason: str


@frozen
class ClearMarksArguments:
    path: str | None = None
    """With a path, any other root's `keep` on it goes too. Without, all marks go that are not `lasting`."""


@frozen
class Cleared:
    cleared: int


MARKS = View("marks", Nothing, Marks)
SET_MARK = View("set_mark", SetMarkArguments, Mark)
CLEAR_MARKS = View("clear_marks", ClearMarksArguments, Cleared)
