"""Words the parts that confirmations, reports and the history share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Protocol, TypeVar

from elbowroom.protocol.paths import relative_path
from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.tree.rotation import series_path
from elbowroom.protocol.units import format_size

TRASH_NOTE = "The space returns only when you empty the Trash."

# Fewer files than this are easy to read one by one, and may only look like a series, as `sdk-2.1` does.
_FEWEST_FOLDED = 5


class _HasPath(Protocol):
    @property
    def path(self) -> str: ...


Entry = TypeVar("Entry", bound=_HasPath)


def amount(count: int, size: int, at_most: bool = False) -> str:
    return f"{counted(count, 'item')} ({'at most ' if at_most else ''}{format_size(size)})"


def shown(root: str, path: str, count: int = 1) -> str:
    return escape(relative_path(root, path)) + (f" ({count:,} items)" if count > 1 else "")


def by_series(
    entries: Iterable[Entry], alike: Callable[[Entry], Hashable]
) -> Iterator[tuple[str, list[Entry]]]:
    """Yields each path with its entry, but a long series of rotated logs as one path with all of its own.

    The journal has an entry for each file of a series. Those share a line only if `alike` is equal for them.
    """
    groups: dict[tuple[str | int, Hashable], list[Entry]] = defaultdict(list)
    for position, entry in enumerate(entries):
        groups[series_path(entry.path) or position, alike(entry)].append(entry)
    for (series, _), members in groups.items():
        if len(members) >= _FEWEST_FOLDED:
            yield str(series), members
        else:
            yield from ((member.path, [member]) for member in members)
