"""Declares the map's requests, which return the scan and as much of the tree as is in view."""

import time
from collections.abc import Callable

import anyio
from attrs import evolve

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.disk import GetProgress, GetScan, Rescan, Scan, StopScan, WaitForScan
from elbowroom.protocol.messages.history import Baseline, BaselineLookup, GetBaseline
from elbowroom.protocol.messages.verdicts import GetMarks
from elbowroom.protocol.places import resolve
from elbowroom.protocol.text import escape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.views import Nothing, PathArguments, Reply, Text
from elbowroom.protocol.views import disk as views
from elbowroom.services.disk import queries
from elbowroom.services.disk import tools as disk_tools
from elbowroom.services.disk.accounting.views import volume_accounts
from elbowroom.services.disk.history.changes import Comparison
from elbowroom.services.disk.history.tools import parse_since, too_recent
from elbowroom.services.disk.search import Search, matching
from elbowroom.services.disk.views import outline as listing
from elbowroom.services.disk.views import renames
from elbowroom.services.disk.views.changed_places import changed_places, one_sided_notes
from elbowroom.services.disk.views.growth import growth_of_rows, growth_of_tiles
from elbowroom.services.disk.views.summary import summary
from elbowroom.services.disk.views.tiles import tiles
from elbowroom.services.host.desktop import show_in_file_manager
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.scans import root_of, scan_so_far
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import Answers, answers

# A tile of twenty pixels a side, all over a 5K screen, and more rows than anyone scrolls through.
MAX_TILES = 20_000
MAX_ROWS = 10_000


@answers(views.SCAN)
async def scan(arguments: Nothing, call: Call) -> views.ScanState:
    root = await root_of(call)
    await call.mesh.ask(WaitForScan(root))  # Starts one if there is none, so that there is progress to tell.
    progress = await call.mesh.ask(GetProgress(root))
    return await compute(summary, await call.mesh.ask(GetScan(root, judged=False)), progress, time.time())


@answers(views.RESCAN)
async def rescan(arguments: PathArguments, call: Call) -> Nothing:
    """Rescans a folder. The reply waits for the end, so that it can report a failure."""
    root, path = await root_of(call), None
    if arguments.path:  # Without one there need be no tree, so that a failed scan can be tried again.
        before = await call.mesh.ask(GetScan(root))
        folder, _ = await compute(resolve, before, arguments.path)
        path = before.tree.path(folder) if folder else None
    ticket = await call.mesh.ask(Rescan(root, path))
    while await call.mesh.ask(WaitForScan(root, WaitForScan.deadline / 2, ticket)):
        pass
    return Nothing()


@answers(views.STOP_SCAN)
async def stop_scan(arguments: Nothing, call: Call) -> Nothing:
    await call.mesh.ask(StopScan(await root_of(call)))
    return Nothing()


@answers(views.CHART)
async def chart(arguments: views.ChartArguments, call: Call) -> views.Chart:
    def answer(scan: Scan, place: Place) -> views.Chart:
        path, top = (
            scan.tree.path(place.folder),
            tiles(scan.tree, place.folder, min(arguments.tiles, MAX_TILES)),
        )
        return views.Chart(path, top, renames.identity_text(scan, path))

    return await _about(call, arguments.path, answer)


@answers(views.FIND_FOLDER)
async def find_folder(arguments: views.FindFolderArguments, call: Call) -> views.FoundFolder:
    scan = await scan_so_far(call, [escape(arguments.path)], judged=False)
    return await compute(renames.find_folder, scan, arguments.path, arguments.identity)


@answers(views.GROWTH)
async def growth(arguments: views.GrowthArguments, call: Call) -> views.Growth:
    """Says how the tiles of the same `chart`, or the rows of the same `outline`, have changed."""
    since = parse_since(arguments.since, time.time())
    scan = await scan_so_far(call, judged=False)
    lookup = BaselineLookup(None, ())
    if scan.status == "done":
        lookup = await call.mesh.ask(GetBaseline(scan, since, arguments.scan))
    reply = views.Growth(
        earlier=None,
        to=scan.changed,
        net=None,
        changed=[],
        troubles=[*lookup.troubles],
        scans=[*lookup.dates],
    )
    if (baseline := lookup.baseline) is None:
        return reply
    troubles = [*lookup.troubles, *too_recent(baseline, since, arguments.since)]
    if arguments.scan and arguments.scan not in lookup.dates:
        troubles.append("The chosen scan is no longer kept.")
    return await compute(_compared, evolve(reply, troubles=troubles), baseline, scan, arguments)


def _compared(
    reply: views.Growth, baseline: Baseline, scan: Scan, arguments: views.GrowthArguments
) -> views.Growth:
    top, _ = resolve(scan, arguments.path)
    comparison = Comparison(baseline.scan.tree, scan.tree, baseline.counterparts)
    troubles = [*one_sided_notes(comparison, top), *reply.troubles]
    reply = evolve(reply, earlier=baseline.scan.dated, net=int(comparison.known_net[top]), troubles=troubles)
    if arguments.places:
        return evolve(reply, places=changed_places(comparison, top, min(arguments.places, MAX_ROWS)))
    if arguments.rows:
        return evolve(reply, changed=growth_of_rows(comparison, top))
    return evolve(reply, changed=growth_of_tiles(comparison, top, min(arguments.tiles, MAX_TILES)))


@answers(views.DESCRIBE)
async def describe(arguments: PathArguments, call: Call) -> views.PathRow:
    return await _about(call, arguments.path, lambda scan, place: listing.path_row(scan.tree, place))


@answers(views.OUTLINE)
async def outline(arguments: views.OutlineArguments, call: Call) -> views.Outline:
    return await _folder_rows(arguments, call, listing.children)


@answers(views.SMALL_FILES)
async def small_files(arguments: views.OutlineArguments, call: Call) -> views.SmallFileRows:
    return await _folder_rows(arguments, call, listing.small_rows)


async def _folder_rows(
    arguments: views.OutlineArguments,
    call: Call,
    rows: Callable[[Tree, int, views.Order, bool, int, list[str]], Reply],
) -> Reply:
    """Calls `rows` with the folder, the order, the limit, and the names to list whatever that limit."""
    scan = await scan_so_far(call, [arguments.path], judged=False)
    marks = await call.mesh.ask(GetMarks(scan.root, scan)) if arguments.marked_only else ()
    limit = 0 if arguments.marked_only else min(arguments.limit, MAX_ROWS)

    def answer() -> Reply:
        tree, (folder, _) = scan.tree, resolve(scan, arguments.path)
        paths = [mark.path for mark in marks if tree.find(mark.path)] + [arguments.reveal or ""]
        also = listing.names_toward(paths, tree.path(folder))
        return rows(tree, folder, arguments.order, arguments.reverse, limit, also)

    return await compute(answer)


@answers(views.FILE_TYPES)
async def file_types(arguments: views.ListArguments, call: Call) -> views.FileTypes:
    limit = min(arguments.limit, MAX_ROWS)
    return await _about(
        call, arguments.path, lambda scan, place: listing.types(scan.tree, place.folder, limit)
    )


@answers(views.SEARCH)
async def search(arguments: views.SearchArguments, call: Call) -> views.Matches:
    text = arguments.text.strip()
    if "/" in text.strip("*/"):
        raise Refusal("A search matches one name, not a path. Zoom into a folder to search only there.")
    glob = text if "*" in text or "?" in text else "*" + text.replace("\\", "\\\\").replace("[", "[[]") + "*"

    def matches(scan: Scan, place: Place) -> views.Matches:
        tree, limit = scan.tree, min(arguments.limit, MAX_ROWS)
        if arguments.extension is not None:
            found = queries.files_of_type(tree, place.folder, arguments.extension)
            return listing.selected(tree, place.folder, found, limit)
        folders, files = queries.every_named(tree, place.folder, glob)
        return listing.matches(
            tree, place.folder, folders[:0] if arguments.only_files else folders, files, limit
        )

    return await _about(call, arguments.path, matches)


@answers(views.LARGEST_FILES)
async def largest_files(arguments: views.LargestArguments, call: Call) -> views.Matches:
    cutoff = None if arguments.older_than is None else time.time() - arguments.older_than

    def largest(scan: Scan, place: Place) -> views.Matches:
        if arguments.kind or cutoff:
            found = matching(scan.tree, place.folder, Search(kind=arguments.kind, written_before=cutoff))
        else:
            found = queries.largest_files(scan.tree, place.folder, 0)
        return listing.selected(scan.tree, place.folder, found, min(arguments.limit, MAX_ROWS))

    return await _about(call, arguments.path, largest)


@answers(views.OPEN_FOLDER)
async def open_folder(arguments: PathArguments, call: Call) -> Nothing:
    scan = await scan_so_far(call)
    if not scan.local:
        raise Refusal("This tree is not on this machine, so no file manager can show it.")
    place = await compute(resolve, scan, arguments.path)
    await anyio.to_thread.run_sync(show_in_file_manager, scan.tree.path(*place))
    return Nothing()


@answers(views.BRIEFING)
async def briefing(arguments: views.BriefingArguments, call: Call) -> Text:
    """Runs the `tree` tool itself, so that the page and the tool cannot differ."""
    same = disk_tools.TreeArguments(path=arguments.path, max_nodes=arguments.max_nodes)
    return Text(await disk_tools.tree.run(same, call))


async def _about(call: Call, path: str | None, answer: Callable[[Scan, Place], Reply]) -> Reply:
    scan = await scan_so_far(call, [path], judged=False)
    return await compute(lambda: answer(scan, resolve(scan, path)))


MAP_VIEWS: Answers = [
    scan,
    rescan,
    stop_scan,
    volume_accounts,
    chart,
    find_folder,
    growth,
    describe,
    outline,
    small_files,
    file_types,
    search,
    largest_files,
    open_folder,
    briefing,
]
