"""Says whether a running process uses a place."""

from bisect import bisect_left
from collections.abc import Sequence

from attrs import frozen

from elbowroom.protocol.paths import MACOS_DATA_VOLUME
from elbowroom.protocol.text import clip, counted, escape
from elbowroom.services.host.processes import ProcessReader, Use, hides_processes
from elbowroom.services.host.shared_reading import SharedReading


@frozen
class Usage:
    """The paths that this machine's processes relied on at one moment."""

    uses: Sequence[Use] = ()
    """The uses are sorted, so that those within one folder are together."""
    caveat: str | None = None
    """A sentence that says which processes could not be seen, if any."""

    @classmethod
    def now(cls) -> "Usage":
        """Looks at every process afresh. Blocking."""
        reader = ProcessReader()
        # Sockets and pipes have no path, and a file that is already deleted cannot be lost.
        uses = [
            use._replace(path=_usual_spelling(use.path)) if use.path.startswith(MACOS_DATA_VOLUME) else use
            for use in reader.uses()
            if use.path[:1] == "/" and not use.path.endswith(" (deleted)")
        ]
        caveat = None
        if reader.unseen or hides_processes():
            which = counted(len(reader.unseen), "process", "processes") if reader.unseen else "some processes"
            caveat = f"The open files of {which} (other users', or protected) could not be seen."
        return cls(sorted(uses, key=_key), caveat)

    def of(self, path: str) -> str | None:
        """Returns a sentence that names a process which uses this path or anything in it."""
        path = _usual_spelling(path)
        inside = path.rstrip("/") + "/"
        start = bisect_left(self.uses, inside, key=_key)
        stop = bisect_left(self.uses, inside[:-1] + "0", start, key=_key)  # "0" follows "/".
        found = self.uses[start:stop]
        if not found:
            return None
        use = min(found, key=lambda use: use.pid)
        what = "it" if use.path == path else clip(escape(use.path.removeprefix(inside)), 120)
        others = len({each.pid for each in found}) - 1
        more = f", and by {counted(others, 'other')}" if others else ""
        return f"It is in use by {escape(use.program)} (pid {use.pid}), which {use.how.format(what)}{more}."


LATEST_USAGE = SharedReading(Usage.now)
"""Replies that wait their turn together take one look at the processes. Removal takes its own."""


def _usual_spelling(path: str) -> str:
    """Returns the shorter of the two paths that macOS gives a file on its data volume."""
    return path.removeprefix(MACOS_DATA_VOLUME) if path.startswith(MACOS_DATA_VOLUME + "/") else path


def _key(use: Use) -> str:
    return use.path + "/"
