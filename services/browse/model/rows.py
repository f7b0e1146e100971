"""Makes one list of a folder's rows, the places in it that the scan skipped, and totals for the rest."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from elbowroom.protocol.text import counted
from elbowroom.protocol.views import disk


class Row(NamedTuple):
    """A row is one line of a list. One that adds up others (`more`, `small`, `hidden`) has no path."""

    kind: str
    name: str
    path: str | None
    bytes: int
    apparent: int | None = None
    files: int = 0
    written: int = 0
    lower_bound: bool = False
    skipped: str | None = None
    """This says why the scan did not count it, as a key of the scan's `skipped`."""
    remark: str | None = None

    @classmethod
    def of(cls, row: disk.Row, path: str) -> "Row":
        skipped = "unreadable" if row.state == "unreadable" else None
        measures = (row.bytes, row.apparent, 1 if row.files is None else row.files, row.written)
        return cls(row.kind, row.name, path, *measures, bool(row.lower_bound), skipped, row.remark)


class Order(NamedTuple):
    """`by` is an order of the `outline` request."""

    by: disk.Order = "size"
    reverse: bool = False

    def toggled(self, by: disk.Order) -> "Order":
        """As in ncdu, choosing the same column again turns the order round."""
        return Order(by, by == self.by and not self.reverse)


def folder_rows(folder: str, outline: disk.Outline, skipped: Mapping[str, disk.Skipped]) -> list[Row]:
    rows = [Row.of(row, posixpath.join(folder, row.name)) for row in outline.rows]
    listed = {row.path for row in rows}
    rows += (
        Row("skipped", posixpath.basename(path), path, 0, skipped=why, remark=places.meaning)
        for why, places in skipped.items()
        for path in places.paths
        if posixpath.dirname(path) == folder != path and path not in listed and why != "unreadable"
    )
    if outline.more.count:
        rows.append(more_row(outline.more.count, outline.more.bytes))
    if count := outline.small.count:
        remark = "A saved scan, an export or a remote tree only adds up its small files."
        rows.append(
            Row(
                "small",
                f"{counted(count, 'file')} under 1 MiB",
                None,
                outline.small.bytes,
                files=count,
                remark=remark,
            )
        )
    return rows


def more_row(count: int, size: int) -> Row:
    return Row("more", f"{count:,} more", None, size, remark="Sort another way, or search, to reach these.")


def without_hidden(rows: list[Row], selected: str | None) -> list[Row]:
    """Adds up in one row what ncdu hides: dot files, backups that end in a tilde, and what is excluded."""

    def is_hidden(row: Row) -> bool:
        by_name = row.name.startswith(".") or row.name.endswith("~")
        return (by_name or row.skipped == "excluded") and row.path != selected

    if not (hidden := list(filter(is_hidden, rows))):
        return rows
    size, apparent = sum(row.bytes for row in hidden), sum(row.apparent or 0 for row in hidden)
    total = Row("hidden", f"{len(hidden):,} hidden", None, size, apparent, remark="e shows these.")
    return [*(row for row in rows if not is_hidden(row)), total]
