"""Says how the rows of a folder have changed since an earlier scan."""

from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.disk import Growth

# The `since` of a `growth` request, and its name. When no scan is old enough, the daemon uses the oldest.
PERIODS = (
    ("", "the scan before"),
    ("1d", "a day ago"),
    ("7d", "a week ago"),
    ("30d", "a month ago"),
    ("oldest", "the oldest scan"),
)

# A saved scan does not keep smaller files apart, so it cannot say how one of them changed.
_SMALLEST_COMPARED = 2**20


class Changes:
    """This is a reply to `growth` with `rows`, about one folder."""

    def __init__(self, reply: Growth) -> None:
        self.since, self.net, self.troubles = reply.earlier, reply.net, reply.troubles
        self._changed = {change.path: change for change in reply.changed}

    def of(self, kind: str, path: str | None, size: int) -> int | None:
        """Returns the bytes that a row or a tile has gained, or None if that is not known."""
        compared = kind == "folder" or (kind == "file" and size >= _SMALLEST_COMPARED)
        if self.since is None or not compared:
            return None
        if (change := self._changed.get(path or "")) is None:
            return 0
        return None if change.was is None else change.bytes - change.was


def format_change(change: int) -> str:
    return f"{'+' if change > 0 else ''}{format_size(change)}"
