"""Lists the places that best explain how a folder has changed, those that are gone included."""

import posixpath
from collections.abc import Iterator

from elbowroom.protocol.units import format_size
from elbowroom.protocol.views.disk import ChangedPlace
from elbowroom.services.disk.history.changes import (
    ONE_SIDED,
    Change,
    ChangeType,
    Comparison,
    Part,
    large_files,
)


def changed_places(comparison: Comparison, top: int, limit: int) -> list[ChangedPlace]:
    """Returns about `limit` places, largest change first. None includes another, and they add up."""
    path, net = comparison.after.path(top), int(comparison.net[top])
    if comparison.counterparts[top] < 0:
        return [ChangedPlace("folder", path, net, comparison.change_type_of(top), path)]
    digest = comparison.within(top).digest(limit)
    places = sorted(
        (place for change in digest for place in _places(comparison, change)),
        key=lambda each: -abs(each.bytes),
    )[:limit]
    if rest := net - sum(place.bytes for place in places):
        places.append(ChangedPlace("folder", path, rest, _direction(rest), path, "all other changes"))
    return places


def one_sided_notes(comparison: Comparison, top: int) -> list[str]:
    """Says what the net change leaves out, since only one of the scans looked there."""
    amounts = {
        "is newly counted, and may have been there before": comparison.newly_counted[top],
        "is not counted now, and may still be there": -comparison.not_counted_now[top],
    }
    return [f"Another {format_size(amount)} {state}." for state, amount in amounts.items() if amount]


def _places(comparison: Comparison, change: Change) -> list[ChangedPlace]:
    word = comparison.change_type(change)
    if change.part is Part.GONE:
        path = comparison.before.path(change.folder)
        return [ChangedPlace("folder", path, change.amount, word, posixpath.dirname(path))]
    path = comparison.after.path(change.folder)
    if change.part is Part.NEW or word in ONE_SIDED:
        return [ChangedPlace("folder", path, change.amount, word, path)]
    files = list(_large_files(comparison, change.folder)) if change.part is Part.OWN_FILES else []
    rest = change.amount - sum(file.bytes for file in files)
    detail = "its smaller files" if change.part is Part.OWN_FILES else "smaller changes inside"
    return files + [ChangedPlace("folder", path, rest, _direction(rest), path, detail)] * bool(rest)


def _large_files(comparison: Comparison, folder: int) -> Iterator[ChangedPlace]:
    """Yields the changed large files. One that is now small, or excluded, counts with the smaller files."""
    after, holder = comparison.after, comparison.after.path(folder)
    was, now = comparison.earlier_large_files(folder), large_files(after, folder)
    for name in sorted(was | now):
        amount, path = now.get(name, 0) - was.get(name, 0), posixpath.join(holder, name)
        if amount and name in now:
            yield ChangedPlace(
                "file", path, amount, _direction(amount) if name in was else ChangeType.NEW, path
            )
        elif amount and not after.child(folder, name):
            yield ChangedPlace("file", path, amount, ChangeType.GONE, holder)


def _direction(amount: int) -> ChangeType:
    return ChangeType.GROWN if amount > 0 else ChangeType.SHRUNK
