"""Puts `Accounts` into words: for the tools, the command and the page. Pure."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.text import clip, counted, escape
from elbowroom.protocol.units import format_size
from elbowroom.services.disk.accounting.accounts import Accounts, Cause, CauseId, is_notable_gap
from elbowroom.services.host.deleted_files import DeletedFile

_EXAMPLES = 3
_LONGEST_PATH = 100


class _Term(NamedTuple):
    """How one cause is named, and what a reader should know about it."""

    label: str
    meaning: str


TERMS: dict[CauseId, _Term] = {
    "deleted": _Term(
        "deleted but still open", "It returns when the process closes the file or is restarted."
    ),
    "hidden": _Term("hidden under mount points", "A bind mount of the volume somewhere else shows it."),
    "snapshots": _Term(
        "only in snapshots", "No scanned file holds it. It returns when the snapshots are deleted."
    ),
    "subvolumes": _Term(
        "in other subvolumes", "No path below the root leads to them, or they were left out."
    ),
    "metadata": _Term("metadata", "The file system's own records, and the room that it holds back for them."),
    "overwritten": _Term("overwritten data", "Btrfs keeps a whole extent while a file uses any part of it."),
    "shared": _Term("shared between copies", "Each reflinked copy is counted in full, but stored once."),
    "compressed": _Term("saved by compression", "That includes small files packed into the metadata."),
    "pending": _Term("not yet written", "The scan counts it already, and the volume will shortly."),
    "layers": _Term("in lower layers", "The volume's figures describe the overlay's writable layer only."),
    "outside": _Term("outside this root", "This is the remainder, and was not measured."),
    "uncounted": _Term(
        "in places not counted, or unexplained", "This is the remainder, and was not measured."
    ),
    "unexplained": _Term("unexplained", "Any change to the disk since the scan shows here."),
}

_RESERVED = "Neither used nor free: the file system keeps it for root, or for itself."


def gap_summary(accounts: Accounts | None, *, scanned_earlier: bool = False) -> list[str]:
    """Returns at most two lines on why `df` differs from the scan, and none if that hardly matters."""
    if not accounts or not (accounts.gap_matters or accounts.reserve_matters):
        return []
    notable = [cause for cause in accounts.causes if accounts.is_notable(cause.bytes)]
    terms = [f"{format_size(accounts.scanned)} scanned"]
    terms += (f"{_signed(cause.bytes)} {TERMS[cause.id].label}" for cause in notable)
    if minor := sum(cause.bytes for cause in accounts.causes if cause not in notable):
        terms.append(f"{_signed(minor)} in smaller causes")
    if (rest := accounts.rest).bytes:
        terms.append(f"{_signed(rest.bytes)} {TERMS[rest.id].label}")
    sentences = [f"The volume's {format_size(accounts.space.used)} used = {' '.join(terms)}."]
    if accounts.reserve_matters:
        sentences.append(f"Another {format_size(accounts.space.reserved)} is reserved.")
    if accounts.is_notable(rest.bytes) and accounts.extent != "folder":
        sentences += ["That last figure includes any change since the scan."] * scanned_earlier
        sentences += not_measured(accounts)
    lines = [" ".join(sentences)]
    if any(cause.id == "deleted" for cause in notable):
        lines.append(f"Deleted but open: {_holders(accounts.deleted, 1)} {TERMS['deleted'].meaning}")
    return lines


def gaps_on_other_volumes(scan: Scan) -> list[str]:
    """Returns one line on the scan's other file systems where `df` differed from it, widest gap first."""
    if scan.status != "done":
        return []
    tops = (each for each in scan.crossings if each.path == each.volume_top)
    figures = ((top.path, top.volume.used, scan.bytes_on(top.path)) for top in tops if top.volume)
    gaps = [(path, used, scanned) for path, used, scanned in figures if is_notable_gap(used - scanned, used)]
    shown = [
        f"{clip(escape(path), _LONGEST_PATH)} ({format_size(used)} used, {format_size(scanned)} scanned)"
        for path, used, scanned in sorted(gaps, key=lambda gap: -abs(gap[1] - gap[2]))[:_EXAMPLES]
    ]
    advice = "For the causes, explain or scan that path."
    return [f"Other volumes that differ from the scan: {_listed(shown, len(gaps))}. {advice}"] if gaps else []


def gap_details(accounts: Accounts | None) -> Iterator[str]:
    """Yields the whole reconciliation, a line for each cause."""
    if not accounts:
        return
    space = accounts.space
    yield (
        f"Its volume ({escape(accounts.file_system)} at {clip(escape(accounts.mount_point), _LONGEST_PATH)}) "
        f"uses {format_size(space.used)}, and this scan counts {format_size(accounts.scanned)} there."
    )
    for cause in (*accounts.causes, accounts.rest):
        yield f"  {_signed(cause.bytes)} {TERMS[cause.id].label}. {cause_detail(accounts, cause)}"
    if space.reserved:
        yield f"Reserved: {format_size(space.reserved)}. {_RESERVED}"
    yield from not_measured(accounts)


def scan_command(path: str, command: str = "scan") -> str:
    """Returns the command that scans a path, safe to paste into a shell."""
    return f"`elbowroom {command} {shlex.quote(escape(path))}`"


def cause_detail(accounts: Accounts, cause: Cause) -> str:
    meaning = TERMS[cause.id].meaning
    if cause.id == "deleted":
        return f"{_holders(accounts.deleted, _EXAMPLES)} {meaning}"
    if cause.places:
        shown = [clip(escape(place), _LONGEST_PATH) for place in cause.places[:_EXAMPLES]]
        return f"Under {_listed(shown, len(cause.places))}. {meaning}"
    if cause.id == "outside":
        return f"{meaning} {scan_command(accounts.mount_point)} itemises it."
    if cause.bytes < 0 and cause.id == "unexplained":
        return f"{meaning} So do compression and shared blocks, where they were not measured."
    return meaning


def _holders(files: tuple[DeletedFile, ...], most: int) -> str:
    shown = [
        f"{clip(escape(file.path), _LONGEST_PATH) or 'a file outside this root'} "
        f"({format_size(file.bytes)}), held by {escape(file.program)} (pid {file.pid})"
        + (f" and {counted(file.holders - 1, 'other')}" if file.holders > 1 else "")
        for file in files[:most]
    ]
    return f"{_listed(shown, len(files))}."


def _listed(shown: list[str], total: int) -> str:
    return "; ".join(shown) + (f"; and {total - len(shown):,} more" if total > len(shown) else "")


def not_measured(accounts: Accounts) -> list[str]:
    subjects = (*accounts.uncounted, *accounts.unmeasured)
    return [f"Not measured: {'; '.join(subjects)}."] if subjects else []


def _signed(size: int) -> str:
    return f"{'-' if size < 0 else '+'} {format_size(abs(size))}"
