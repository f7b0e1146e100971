"""The `duplicates` tool."""

import anyio
from attrs import frozen

from elbowroom.protocol.fields import argument
from elbowroom.protocol.places import resolve_folder
from elbowroom.protocol.tree.terms import LARGE_FILE
from elbowroom.protocol.units import Size
from elbowroom.services.disk.surveying import survey_of
from elbowroom.services.disk.tools import Budgeted, path_argument
from elbowroom.services.duplicates.reply import duplicates_report
from elbowroom.services.duplicates.waiting import follow_search, searchable_scan
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.budget import Budget
from elbowroom.services.toolkit.tool import MAX_WAIT_SECONDS, Call, tool

_STILL_SCANNING = "PARTIAL: the scan is still running, so nothing has been compared yet. Call again."


@frozen
class DuplicatesArguments(Budgeted):
    path: str | None = path_argument()
    min_size: Size = argument("Default 1MiB.", Size(LARGE_FILE))
    limit: int | None = argument("Sets. Default 25.", None, minimum=1)


@tool("disk")
async def duplicates(arguments: DuplicatesArguments, call: Call) -> str:
    """Identical files and folders, and archives beside their unpacked folders, by bytes wasted. Reads
    files; shows no contents. shared: a hard link or clone."""
    budget = Budget.of_rows(arguments.token_budget, arguments.limit, default_rows=25)
    give_up = anyio.current_time() + MAX_WAIT_SECONDS
    scan = await searchable_scan(call)
    if scan is None:
        return budget.fit(0, lambda _: _STILL_SCANNING)
    folder = await compute(resolve_folder, scan, arguments.path)
    min_size = max(1, arguments.min_size)  # Empty files are all alike, and waste nothing.
    result = await follow_search(call, scan, scan.tree.path(folder), min_size, give_up)
    survey = await survey_of(scan, call.mesh)
    return await compute(duplicates_report, survey.within(folder), folder, min_size, result, budget)
