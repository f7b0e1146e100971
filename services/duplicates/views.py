"""Answers the view requests by which a front end searches for duplicates."""

import math

from elbowroom.protocol.messages.duplicates import StopDuplicates
from elbowroom.protocol.tree.terms import LARGE_FILE
from elbowroom.protocol.views import Nothing
from elbowroom.protocol.views import removal as views
from elbowroom.services.duplicates.waiting import follow_search, searchable_scan
from elbowroom.services.duplicates.wording import omissions
from elbowroom.services.toolkit.scans import root_of
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import Answers, answers


@answers(views.FIND_DUPLICATES)
async def find_duplicates(arguments: Nothing, call: Call) -> views.DuplicateSearch:
    """Searches the root, and answers when that has ended. `reclaimable` then lists the copies."""
    while (scan := await searchable_scan(call)) is None:
        pass
    result = await follow_search(call, scan, scan.tree.root, LARGE_FILE, give_up=math.inf)
    return views.DuplicateSearch(
        complete=result.status == "done",
        sets=len(result.sets),
        wasted=sum(found.wasted for found in result.sets),
        notes=omissions(result),
    )


@answers(views.STOP_DUPLICATES)
async def stop_duplicates(arguments: Nothing, call: Call) -> Nothing:
    """Stops the root's searches, which then answer with what they have found."""
    await call.mesh.ask(StopDuplicates(await root_of(call)))
    return Nothing()


DUPLICATE_VIEWS: Answers = [find_duplicates, stop_duplicates]
