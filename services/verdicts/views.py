"""The view requests by which the user reads, sets and clears marks."""

import os

from attrs import frozen

from elbowroom.protocol import fields
from elbowroom.protocol.marks import Marking
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import ClearMarks, GetMarks, Mark, SetMark, Verdict
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.tree.measured import Place
from elbowroom.protocol.wire import Json
from elbowroom.services.cleanup.files.naming import locate, with_marked_files
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.scans import root_of, scan_so_far
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import NoArguments, view_request
from elbowroom.services.verdicts.vetting import read_reason


@view_request
async def marks(arguments: NoArguments, call: Call) -> Json:
    """Returns the current tree's marks, the bytes under each verdict, and the marks with no place in it."""
    scan = await scan_so_far(call)
    return await compute(_describe, scan, await call.mesh.ask(GetMarks(scan.root, scan)))


def _describe(scan: Scan, in_force: tuple[Mark, ...]) -> Json:
    tree = with_marked_files(scan, in_force).tree
    marking = Marking.of(tree, in_force)
    rows = [
        fields.write(mark) | {"bytes": tree.size(place), "inherited_from": None}
        for place, mark in marking.marks.items()
    ]
    if marking.above and Place(0) not in marking.marks:
        as_root = {"path": tree.root, "bytes": tree.size(Place(0)), "inherited_from": marking.above.path}
        rows.insert(0, fields.write(marking.above) | as_root)
    placed = set(marking.marks.values())
    unplaced = [mark for mark in in_force if mark not in placed and contains_path(tree.root, mark.path)]
    return {
        "marks": rows,
        "totals": marking.totals(),
        "missing": [fields.write(mark) for mark in unplaced if mark.gone or not scan.local],
        "unscanned": [fields.write(mark) for mark in unplaced if scan.local and not mark.gone],
    }


@frozen
class SetArguments:
    path: str
    verdict: Verdict
    reason: str


@view_request
async def set_mark(arguments: SetArguments, call: Call) -> Json:
    """Sets the user's mark on a path, in place of anyone's."""
    reason = read_reason(arguments.reason)
    scan = await scan_so_far(call)
    mark = Mark(await _absolute(scan, arguments.path), arguments.verdict, reason, "user")
    await call.mesh.ask(SetMark(scan.root, scan.local, mark, scan))
    return fields.write(mark)


@frozen
class ClearArguments:
    path: str | None = None


@view_request
async def clear_marks(arguments: ClearArguments, call: Call) -> Json:
    """Clears the mark on a path. Without a path, clears all of this root's but the user's `keep`."""
    root, path = await root_of(call), arguments.path
    if path is None:
        return {"cleared": await call.mesh.ask(ClearMarks(root))}
    # A mark outlives its folder, and a keep can lie above the root, so the tree is asked last.
    if cleared := await call.mesh.ask(ClearMarks(root, _as_typed(root, path))):
        return {"cleared": cleared}
    in_tree = await _absolute(await scan_so_far(call), path)
    return {"cleared": await call.mesh.ask(ClearMarks(root, in_tree))}


def _as_typed(root: str, given: str) -> str:
    return os.path.normpath(os.path.join(root, os.path.expanduser(given)))


async def _absolute(scan: Scan, given: str) -> str:
    scan, place = await compute(locate, scan, given)
    return scan.tree.path(*place)


MARK_VIEWS = [marks, set_mark, clear_marks]
