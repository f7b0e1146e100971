"""Gathers what a disk tool answers from: the scan of a root, and its marks."""

import time
from contextlib import suppress

import anyio

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import GetMarks
from elbowroom.services.disk.replies.survey import Survey
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.toolkit.scans import scan_of
from elbowroom.services.toolkit.tool import Call

# Long enough for the verdicts actor to restart. Measures are worth having without the marks.
_MARKS_TIMEOUT = 3.0


async def survey_for(
    call: Call, path: str | None = None, *, reread: bool = False, judged: bool = True
) -> Survey:
    """Returns the scan of a call's root, with its marks, current at `path`. `GetScan` has the options."""
    return await survey_of(await scan_of(call, [path], reread=reread, judged=judged), call.mesh)


async def survey_of(scan: Scan, mesh: Mesh) -> Survey:
    """Adds the marks to a scan. They are left unknown if the verdicts actor does not answer in time."""
    if not mesh.serves(GetMarks):
        return Survey(scan, time.time())
    marks = None
    with anyio.move_on_after(_MARKS_TIMEOUT), suppress(Refusal):
        marks = await mesh.ask(GetMarks(scan.root, scan))
    return Survey(scan, time.time(), marks)
