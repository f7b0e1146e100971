"""Draws the lines around a panel: its title, the state of the scan, and the main keys."""

from elbowroom.protocol.text import counted, escape
from elbowroom.protocol.units import format_size, format_time
from elbowroom.protocol.views.disk import ScanState
from elbowroom.protocol.views.removal import BatchStatus
from elbowroom.services.browse.drawing import lines
from elbowroom.services.browse.drawing.lines import BAR, BOLD, DIM, GAUGE, Line, span

_SPINNER = "|/-\\"


def measured(size: int, lower_bound: bool) -> str:
    return f"{'≥' if lower_bound else ''}{format_size(size)}"


def title_line(title: str, summary: str, width: int) -> Line:
    room = width - len(summary) - 4
    return [span(f" {lines.cell(lines.keep_end(title, room), room)}  {summary} ", BAR)]


def hint_line(hints: dict[str, str], width: int) -> Line:
    """Lists as many keys as fit. The last, which is the way to the rest, is always among them."""
    shown = list(hints.items())
    while len(shown) > 1 and sum(len(key) + len(label) + 3 for key, label in shown) > width:
        del shown[-2]
    return [part for key, label in shown for part in (span(f" {key}", BOLD), span(f" {label} ", DIM))]


def status_line(scan: ScanState | None, batch: BatchStatus | None, now: float) -> Line:
    spinner = _SPINNER[int(now * 2.5) % len(_SPINNER)]
    if batch and batch.running:
        return [
            span(f" {spinner} {'Stopping.' if batch.stopping else 'X stops.'} ", DIM),
            span(batch.running, GAUGE),
        ]
    if scan is None:
        return []
    size, files = measured(scan.bytes, scan.lower_bound), counted(scan.files, "file")
    if scan.progress:
        so_far = f" {size} in {files}." if scan.status == "scanning" else ""
        return [span(f" {spinner} {scan.state}{so_far}", GAUGE), span(" X stops.", DIM)]
    facts = [scan.state]
    if skipped := sum(each.count for each in scan.skipped.values()):
        facts.append(f"{skipped:,} skipped (I)")
    if scan.volume and scan.volume.total:
        facts.append(f"{format_size(scan.volume.free)} free")
    return [span(f" Total {size}", BOLD), span(f" in {files} · {' · '.join(facts)}", DIM)]


def scan_facts(root: str, scan: ScanState) -> Line:
    """Describes the whole scan, a paragraph to a fact."""
    contents = f"{counted(scan.files, 'file')} and {counted(scan.folders, 'folder')}"
    facts = [
        f"{escape(root)}: {measured(scan.bytes, scan.lower_bound)} in {contents}.",
        f"Scanned {format_time(scan.dated)}.",
    ]
    if (volume := scan.volume) and volume.total:
        used, total, free = map(format_size, (volume.used, volume.total, volume.free))
        facts.append(f"Its volume has {used} used of {total}, and {free} free.")
    if not scan.local:
        facts.append("This tree is an export or a remote one, so nothing in it can be removed from here.")
    for places in scan.skipped.values():
        if places.count:
            facts += ["", f"{places.meaning}:", *map(escape, places.paths)]
        if unnamed := places.count - len(places.paths):
            facts.append(f"and {counted(unnamed, 'other')}")
    return lines.paragraphs(*facts)
