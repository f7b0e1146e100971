"""Declares the disk tools. Each reads a tree that is already in memory, off the event loop."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import anyio
from attrs import evolve, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.fields import argument
from elbowroom.protocol.messages.disk import GetScan, Rescan, Scan
from elbowroom.protocol.messages.duplicates import GetDuplicates
from elbowroom.protocol.places import resolve, resolve_folder
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.tree.terms import FileKind
from elbowroom.protocol.units import YEAR, Duration, Size
from elbowroom.services.disk.accounting.host_facts import host_facts
from elbowroom.services.disk.accounting.inodes import inode_warnings
from elbowroom.services.disk.accounting.measuring import accounts_of
from elbowroom.services.disk.accounting.volumes import volumes
from elbowroom.services.disk.replies import briefing, cleanup, listings, owners, packages
from elbowroom.services.disk.replies import overview as overview_reply
from elbowroom.services.disk.replies.explanation import explanation, known_copies
from elbowroom.services.disk.replies.survey import Survey
from elbowroom.services.disk.scan.scanner import is_still_skipped
from elbowroom.services.disk.surveying import survey_for
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.budget import Budget, budget_argument
from elbowroom.services.toolkit.scans import scan_of, wait_for_scan
from elbowroom.services.toolkit.tool import Call, tool


def path_argument() -> Any:
    """Declares a tool's optional `path` argument."""
    return argument("A folder, absolute or relative to the root. Default: the root.", None)


def _limit_argument(default: int) -> Any:
    return argument(f"Rows. Default {default}.", None, minimum=1)


def _min_size_argument() -> Any:
    return argument("Like 500MB.", Size(0))


def _older_than_argument() -> Any:
    return argument("Not written for this long, like 6mo.", None)


@frozen
class Budgeted:
    """This base class gives a tool its `token_budget` argument."""

    token_budget: int | None = budget_argument()


@frozen
class OverviewArguments:
    token_budget: int | None = argument("More shows more. Default: 50 lines.", None, minimum=1)


@tool("disk")
async def overview(arguments: OverviewArguments, call: Call) -> str:
    """Start here: totals, free space, and the largest folders, types and files of the scanned root."""
    budget = overview_reply.overview_budget(arguments.token_budget)
    if call.standalone_because:
        budget = budget.noting(f"Standalone, so there is no map and no annotate: {call.standalone_because}")
    survey = await survey_for(call, judged=False)
    accounts = await anyio.to_thread.run_sync(accounts_of, survey.scan, abandon_on_cancel=True)
    warnings = await anyio.to_thread.run_sync(inode_warnings, survey.scan, abandon_on_cancel=True)
    return await compute(overview_reply.overview, survey, budget, accounts, warnings)


@frozen
class TreeArguments(Budgeted):
    """The arguments of `tree`."""

    path: str | None = path_argument()
    max_nodes: int | None = argument("Lines. Default 200, at most 1000.", None, minimum=1)


@tool("disk")
async def tree(arguments: TreeArguments, call: Call) -> str:
    """A folder as a tree, largest first; children add up to their parent. Marks: % of parent, cache:ID,
    cold:AGE (nothing written since; inherited), sparse, ~.ext (most of the bytes), marked:VERDICT."""
    budget = briefing.digest_budget(arguments.token_budget, arguments.max_nodes)
    survey = await survey_for(call, arguments.path, judged=False)
    return await compute(
        lambda: briefing.briefing(survey, resolve_folder(survey.scan, arguments.path), budget)
    )


@frozen
class TopArguments(Budgeted):
    """The arguments of `top`."""

    path: str | None = path_argument()
    by: Literal["size", "count", "owner", "package"] = argument(default="size")
    kind: Literal["folders", "files", "small_files"] = argument(default="folders")
    older_than: Duration | None = _older_than_argument()
    min_size: Size = _min_size_argument()
    limit: int | None = _limit_argument(25)


@tool("disk")
async def top(arguments: TopArguments, call: Call) -> str:
    """The largest folders or files at any depth, the folders with the most files, or bytes by owner or
    package. small_files lists one folder's own files under 1 MiB."""
    budget = Budget.of_rows(arguments.token_budget, arguments.limit, default_rows=25)
    if arguments.by in ("owner", "package"):
        if arguments.kind != "folders" or arguments.older_than is not None:
            raise Refusal(
                f"by={arguments.by} adds up all that is in a folder, so it takes neither kind nor older_than."
            )
        shares = owners.top_owners if arguments.by == "owner" else packages.top_packages
        return await _list(call, arguments.path, budget, shares, arguments.min_size)
    if arguments.kind == "folders":
        return await _list(
            call,
            arguments.path,
            budget,
            partial(listings.top_folders, older_than=arguments.older_than),
            arguments.by,
            arguments.min_size,
        )
    if arguments.by == "count":
        raise Refusal("by=count ranks folders by their number of files. Use kind=folders, or by=size.")
    files = listings.top_files if arguments.kind == "files" else listings.top_small_files
    return await _list(
        call, arguments.path, budget, partial(files, older_than=arguments.older_than), arguments.min_size
    )


@frozen
class TypesArguments(Budgeted):
    """The arguments of `types`."""

    path: str | None = path_argument()
    limit: int | None = _limit_argument(20)


@tool("disk")
async def types(arguments: TypesArguments, call: Call) -> str:
    """Exact bytes and file counts per extension."""
    budget = Budget.of_rows(arguments.token_budget, arguments.limit, default_rows=20)
    return await _list(call, arguments.path, budget, listings.types)


@frozen
class FindArguments(Budgeted):
    """The arguments of `find`."""

    pattern: str | None = argument("A glob on one name, in any case: node_modules, *.iso, *cache*.", None)
    kind: FileKind | None = argument(default=None)
    older_than: Duration | None = _older_than_argument()
    path: str | None = path_argument()
    min_size: Size = _min_size_argument()
    limit: int | None = _limit_argument(20)


@tool("disk")
async def find(arguments: FindArguments, call: Call) -> str:
    """Folders, files and series of rotated logs, by name, kind or age, with the total of all matches."""
    if arguments.pattern is None and arguments.kind is None and arguments.older_than is None:
        raise Refusal("The argument pattern is required, unless kind or older_than is given.")
    listing = partial(listings.find, older_than=arguments.older_than, kind=arguments.kind)
    budget = Budget.of_rows(arguments.token_budget, arguments.limit, default_rows=20)
    return await _list(call, arguments.path, budget, listing, arguments.pattern, arguments.min_size)


@frozen
class AgedArguments(Budgeted):
    """The arguments of `aged`."""

    path: str | None = path_argument()
    older_than: Duration = argument("Like 90d or 6mo. Default 1y.", Duration(YEAR))
    min_size: Size = argument("Default 100MB.", Size(100_000_000))
    limit: int | None = _limit_argument(25)


@tool("disk")
async def aged(arguments: AgedArguments, call: Call) -> str:
    """The outermost folders in which no file has been written for a long time."""
    budget = Budget.of_rows(arguments.token_budget, arguments.limit, default_rows=25)
    return await _list(call, arguments.path, budget, listings.aged, arguments.older_than, arguments.min_size)


@frozen
class ExplainArguments(Budgeted):
    """The arguments of `explain`."""

    path: str | None = argument("A folder or a file, absolute or relative to the root.", None)


@tool("disk")
async def explain(arguments: ExplainArguments, call: Call) -> str:
    """All that is known of one path, and what removing it would free. Call it before proposing that."""
    return await _explain(call, arguments.path, Budget.of(arguments.token_budget))


async def _explain(call: Call, path: str | None, budget: Budget) -> str:
    survey = await survey_for(call, path, reread=True)
    scan = survey.scan
    place = await compute(resolve, scan, path)
    facts = await anyio.to_thread.run_sync(host_facts, scan, place, abandon_on_cancel=True)
    if scan.local and call.mesh.serves(GetDuplicates):
        facts += known_copies(await call.mesh.ask(GetDuplicates(scan.root)), scan.tree, place)
    return await compute(explanation, survey, place, budget, facts)


@frozen
class CleanupArguments(Budgeted):
    """The arguments of `cleanup_targets`."""

    path: str | None = path_argument()
    limit: int | None = _limit_argument(25)


@tool("disk")
async def cleanup_targets(arguments: CleanupArguments, call: Call) -> str:
    """Known caches, build artifacts and leftover files (old installers, logs, dumps), by bytes really freed,
    each with its cost and a suggested verdict."""
    budget = Budget.of_rows(arguments.token_budget, arguments.limit, default_rows=25)
    return await _list(call, arguments.path, budget, cleanup.listing)


@frozen
class RescanArguments(Budgeted):
    """The arguments of `rescan`."""

    path: str | None = path_argument()


@tool("disk")
async def rescan(arguments: RescanArguments, call: Call) -> str:
    """Measure a folder again, where replies are not live, and save the scan for growth."""
    budget = Budget.of(arguments.token_budget)
    asked = time.time()
    before = await scan_of(call)
    if before.status == "scanning":
        return budget.fit(0, lambda _: "The first scan is still running, so nothing is out of date yet.")
    before, place = await compute(_as_scanned, before, arguments.path)
    if await anyio.to_thread.run_sync(is_still_skipped, before, place):
        return await _explain(call, arguments.path, budget.noting("Nothing was rescanned."))
    folder = place.folder
    ticket = await call.mesh.ask(Rescan(before.root, before.tree.path(folder) if folder else None, asked))
    if not await wait_for_scan(call, before.root, ticket):
        return budget.fit(0, lambda _: "Still rescanning. Until it ends, tools answer from the earlier scan.")
    after = Survey(await call.mesh.ask(GetScan(before.root)), time.time())
    return await compute(briefing.change, Survey(before, after.now), after, folder, budget)


def _as_scanned(scan: Scan, path: str | None) -> tuple[Scan, Place]:
    """Finds a path in the tree as it was before any live change or, if the path is newer, as it is now."""
    if scan.scanned:
        with suppress(Refusal):
            earlier = evolve(scan, tree=scan.scanned, watched=None)
            return earlier, resolve(earlier, path)
    return scan, resolve(scan, path)


async def _list(
    call: Call, path: str | None, budget: Budget, listing: Callable[..., str], *filters: object
) -> str:
    survey = await survey_for(call, path, judged=listing is cleanup.listing)

    def reply() -> str:
        folder = resolve_folder(survey.scan, path)
        inside = survey.within(folder)
        return listing(inside, folder, *filters, budget.noting(*inside.caveats(folder)))

    return await compute(reply)


TOOLS = [overview, tree, top, types, find, aged, explain, cleanup_targets, rescan, volumes]
