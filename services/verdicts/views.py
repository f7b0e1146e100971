"""Answers the view requests by which the user reads, sets and clears marks."""

import os

from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import ClearMarks, GetMarks, Mark, SetMarks
from elbowroom.protocol.places import resolve
from elbowroom.protocol.views import Nothing
from elbowroom.protocol.views import marks as views
from elbowroom.services.runtime.compute import compute
from elbowroom.services.toolkit.scans import root_of, scan_so_far
from elbowroom.services.toolkit.tool import Call
from elbowroom.services.toolkit.view import Answers, answers
from elbowroom.services.verdicts.showing import shown_marks
from elbowroom.services.verdicts.vetting import read_reason


@answers(views.MARKS)
async def marks(arguments: Nothing, call: Call) -> views.Marks:
    """Returns the current tree's marks, the bytes under each verdict, and the marks with no place in it."""
    scan = await scan_so_far(call, judged=False)
    return await compute(
        shown_marks, scan, await call.mesh.ask(GetMarks(scan.root, scan, with_excluded=True))
    )


@answers(views.SET_MARK)
async def set_mark(arguments: views.SetMarkArguments, call: Call) -> Mark:
    """Sets the user's mark on a path, in place of anyone's."""
    reason = read_reason(arguments.reason)
    scan = await scan_so_far(call)
    mark = Mark(await _absolute(scan, arguments.path), arguments.verdict, reason, "user")
    await call.mesh.ask(SetMarks(scan.root, scan.local, (mark,), scan))
    return mark


@answers(views.CLEAR_MARKS)
async def clear_marks(arguments: views.ClearMarksArguments, call: Call) -> views.Cleared:
    """Clears the mark on a path. Without a path, clears all of this root's but the user's `keep`."""
    root, path = await root_of(call), arguments.path
    if path is None:
        return views.Cleared(await call.mesh.ask(ClearMarks(root)))
    # A mark outlives its folder, and a keep can lie above the root, so the tree is asked last.
    if cleared := await call.mesh.ask(ClearMarks(root, _as_typed(root, path))):
        return views.Cleared(cleared)
    in_tree = await _absolute(await scan_so_far(call), path)
    return views.Cleared(await call.mesh.ask(ClearMarks(root, in_tree)))


def _as_typed(root: str, given: str) -> str:
    return os.path.normpath(os.path.join(root, os.path.expanduser(given)))


async def _absolute(scan: Scan, given: str) -> str:
    place = await compute(resolve, scan, given)
    return scan.tree.path(*place)


MARK_VIEWS: Answers = [marks, set_mark, clear_marks]
