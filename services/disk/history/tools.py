"""Declares the `growth` tool."""

import math
import re
import time
from contextlib import suppress
from datetime import datetime

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages.disk import GetScan, Scan
from elbowroom.protocol.messages.history import Baseline, GetBaseline
from elbowroom.protocol.places import resolve_folder
from elbowroom.protocol.text import quoted
from elbowroom.protocol.units import parse_duration
from elbowroom.services.disk.history.report import growth_report, moment
from elbowroom.services.disk.replies.survey import Survey
from elbowroom.services.disk.tools import Budgeted, path_argument
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.budget import Budget
from elbowroom.services.toolkit.scans import FIRST_TICKET, root_of, wait_for_scan
from elbowroom.services.toolkit.tool import Call, tool

_BEFORE_ALL = -math.inf
_DATE = re.compile(r"\d{4}-")


@frozen
class GrowthArguments(Budgeted):
    """The arguments of the `growth` tool."""

    path: str | None = path_argument()
    since: str | None = argument("Like 7d, 2025-03-01 or oldest. Default: the scan before the latest.", None)


@tool("disk")
async def growth(arguments: GrowthArguments, call: Call) -> str:
    """What grew, shrank, came and went since an earlier scan."""
    budget = Budget.of(arguments.token_budget)
    since = parse_since(arguments.since, time.time())
    survey = Survey(await _freshest_scan(call, arguments.path), time.time())
    scan = survey.scan
    if scan.status != "done":
        return _only(budget.noting(*survey.caveats(0)), "There is no whole scan to compare yet.")
    if not call.mesh.serves(GetBaseline):
        return _only(budget, "No earlier scan to compare with: a standalone server keeps none.")
    lookup = await call.mesh.ask(GetBaseline(scan, since))
    budget = budget.noting(*lookup.troubles)
    if lookup.baseline is None:
        folder = await compute(resolve_folder, scan, arguments.path)
        return _only(
            budget.noting(*survey.age_caveat()),
            f"No earlier scan of {survey.heading(folder)} to compare with: the only one is of "
            f"{moment(scan.dated)}. After a later rescan, growth shows what changed.",
        )
    budget = budget.noting(*too_recent(lookup.baseline, since, arguments.since))
    return await compute(growth_report, survey, lookup.baseline, arguments.path, budget)


def too_recent(baseline: Baseline, since: float | None, given: str | None) -> list[str]:
    """Returns a note if the baseline is not as old as was asked."""
    if since is None or since == _BEFORE_ALL or int(baseline.scan.dated) <= since:
        return []
    return [f"No scan is as old as {quoted(given)}, so this is from the oldest."]


def parse_since(given: str | None, now: float) -> float | None:
    """Turns a duration or a date into a timestamp. A date with no time zone is in this machine's."""
    text = (given or "").strip()
    if not text:
        return None
    if text.lower() == "oldest":
        return _BEFORE_ALL
    if not _DATE.match(text):
        try:
            return now - parse_duration(text)
        except Refusal as refusal:
            raise Refusal(f"since: {refusal} A date like 2025-03-01 will do too.") from None
    try:
        return datetime.fromisoformat(text.upper()).timestamp()
    except (ValueError, OverflowError):
        raise Refusal(f"since: {quoted(text)} is not a date like 2025-03-01 or 2025-03-01 14:30.") from None


async def _freshest_scan(call: Call, path: str | None) -> Scan:
    """Waits for a snapshot's refresh: the change since that snapshot is usually the question."""
    root = await root_of(call)
    with suppress(Refusal):  # The scan that is left says why.
        await wait_for_scan(call, root, FIRST_TICKET)
    return await call.mesh.ask(GetScan(root, (path,), judged=False))


def _only(budget: Budget, text: str) -> str:
    return budget.fit(0, lambda _: text)
