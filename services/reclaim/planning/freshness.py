"""Says whether a scan is complete and recent enough for a removal to be based on it."""

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.units import format_age
from elbowroom.services.cleanup.finding.inspection import catalogue_of

# Long enough that a dry run and the real one share a scan.
_FRESH_FOR = 10 * 60


def require_trusted(scan: Scan) -> None:
    """Refuses unless the scan is local, complete and live, as a removal requires."""
    if not scan.local:
        raise Refusal("This tree is imported or remote, so nothing in it can be removed from here.")
    if why := why_untrusted(scan):
        raise Refusal(f"{why} Nothing is removed until a fresh scan has finished.")


def why_untrusted(scan: Scan) -> str | None:
    """Says why a local scan cannot be the basis of a removal, or returns None if it can. Blocking."""
    if scan.from_snapshot:
        return "This is a saved scan."
    if scan.status != "done":
        return "This scan is not complete."
    return "The catalogue was edited after this scan." if catalogue_of(scan).edited > scan.started else None


def age_warning(scan: Scan, now: float) -> str | None:
    age = now - scan.read() if scan.unwatched() else 0
    warning = f"This list is from a scan made {format_age(age)} ago."
    if scan.refresh_failure:
        return f"{warning} Refreshing it failed: {scan.refresh_failure}"
    return warning if age > _FRESH_FOR else None
