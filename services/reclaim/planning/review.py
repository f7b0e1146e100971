"""Makes the items of a plan from a scan, the marks and a short look at the disk."""

import time
from collections.abc import Mapping
from contextlib import suppress

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import GetMarks, Mark
from elbowroom.protocol.views.removal import Offer
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.item import Item
from elbowroom.services.cleanup.judging.proof.claims import PATIENT
from elbowroom.services.reclaim.copies.known import KnownCopies
from elbowroom.services.reclaim.filesystem.contents import Contents
from elbowroom.services.reclaim.filesystem.removal import check_unchanged
from elbowroom.services.reclaim.planning.freshness import require_trusted
from elbowroom.services.reclaim.planning.listing import Listing
from elbowroom.services.reclaim.planning.plan import PlanItem
from elbowroom.services.reclaim.planning.store import ShownBefore
from elbowroom.services.reclaim.remnants import UnfinishedDeletions
from elbowroom.services.runtime.mesh import Mesh

# The most files and folders that one listing looks at on disk: about a tenth of a second's worth.
_MOST_COMPARED = 20_000


async def examine(scan: Scan, mesh: Mesh) -> Examiner:
    """Returns the examiner for a plan. Refuses if the marks or the protected paths cannot be read."""
    await anyio.to_thread.run_sync(require_trusted, scan)
    examiner = Examiner(scan, time.time(), await current_marks(scan, mesh), patience=PATIENT)
    await anyio.to_thread.run_sync(require_known_protections, examiner)
    return examiner


async def current_marks(scan: Scan, mesh: Mesh, about: str | None = None) -> tuple[Mark, ...]:
    """Returns a scan's marks, or only those that bear on one path. Refuses if they cannot be read."""
    try:
        return await mesh.ask(GetMarks(scan.root, scan, about=about))
    except Refusal as refusal:
        raise Refusal(f"Nothing is removed while the marks are unknown. {refusal}") from None


def require_known_protections(examiner: Examiner) -> None:
    """Refuses if one of the user's catalogue files cannot be read. Blocking."""
    if trouble := examiner.findings.trouble:
        raise Refusal(f"Nothing is removed while what you protect is unknown. {trouble}")


def review(
    examiner: Examiner,
    unfinished: UnfinishedDeletions,
    shown: ShownBefore,
    known: KnownCopies,
    copies: Mapping[str, Item],
) -> list[tuple[PlanItem, Offer]]:
    """Returns what is listed, and `copies`, as plan items, each with its description. Blocking."""
    listing, allowance, reviewed = Listing(examiner, unfinished), _MOST_COMPARED, []
    offered = {item.path: item for item in listing.items()}
    for path, item in (offered | dict(copies)).items():
        try:
            contents = Contents.read(examiner.scan, item.place, path)
        except OSError:
            continue  # It has gone since the scan.
        # A tree does not show every change, and the user may have picked it on the earlier list.
        if earlier := shown.of(path, contents):
            cost = contents.totals.folders + contents.totals.files
            if earlier.readings == contents.readings or cost > allowance:
                contents = earlier  # The last check then compares with the earlier reading.
            else:
                allowance -= cost
                with suppress(Refusal, OSError):
                    check_unchanged(examiner.scan.root, path, earlier)
                    contents = evolve(contents, version=earlier.version)
        claims, spare, obstacle, cautions = known.facts(path, item.judgement)
        item = evolve(
            item, facts=evolve(item.facts, spare=spare, copy_obstacle=obstacle, copy_cautions=cautions)
        )
        project = item.facts.target.project if item.facts.target else None
        shares = examiner.shares(item.place)
        planned = PlanItem(path, item.freed, contents, item.judgement, project, shares, claims)
        offer = listing.describe(item, planned)
        reasons = [*offer.reasons, known.reason(path, claims)] if claims else offer.reasons
        reviewed.append((planned, evolve(offer, reasons=reasons, only_copy=path not in offered)))
    return reviewed
