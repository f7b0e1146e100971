"""Remembers what slow programs said about a folder, for as long as its reading in the scan stands."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.paths import contains_path

Answer = TypeVar("Answer")

# The key is a folder's path and when it was read.
RememberedAnswers = Mapping[tuple[str, float], Any]


class ProgramAnswers:
    """One inspection's answers. Rescanning one folder then asks nothing again about the rest."""

    def __init__(self, scan: Scan, earlier: RememberedAnswers) -> None:
        self._scan, self._earlier = scan, earlier
        self.remembered: dict[tuple[str, float], Any] = {}

    @property
    def why_unavailable(self) -> str | None:
        """A clause that says why no program can be asked about this scan, if so."""
        if not self._scan.local:
            return "this tree is not of this machine"
        return (
            "this scan is saved or partial"
            if self._scan.from_snapshot or self._scan.status != "done"
            else None
        )

    def about(self, path: str, ask: Callable[[], Answer]) -> Answer:
        """Returns the answer about a folder, and calls `ask` only if it has been read since the last."""
        times = (
            reading.time
            for reading in self._scan.readings
            if (reading.whole and reading.covers(path)) or contains_path(path, reading.path)
        )
        key = (path, max(times, default=self._scan.started))
        answer: Answer = self._earlier[key] if key in self._earlier else ask()
        self.remembered[key] = answer
        return answer
