"""Places and words a root's marks, for every front end."""

import posixpath

from attrs import asdict, evolve

from elbowroom.protocol.marks import Marking
from elbowroom.protocol.messages.disk import Scan
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.paths import contains_path
from elbowroom.protocol.text import escape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.views.marks import Marks, ShownMark


def shown_marks(scan: Scan, in_force: tuple[Mark, ...]) -> Marks:
    tree = scan.tree
    marking = Marking.of(tree, in_force)
    rows = [_shown(mark, tree.size(place), _members(tree, place)) for place, mark in marking.marks.items()]
    if marking.above and Place(0) not in marking.marks:
        rows.insert(0, _shown(marking.above, tree.size(Place(0)), listed_on=tree.root))
    placed = set(marking.marks.values())
    unplaced = [
        _shown(mark) for mark in in_force if mark not in placed and contains_path(tree.root, mark.path)
    ]
    return Marks(
        marks=rows,
        totals=marking.totals(),
        missing=[mark for mark in unplaced if mark.gone or not scan.local],
        unscanned=[mark for mark in unplaced if scan.local and not mark.gone],
    )


def _members(tree: Tree, place: Place) -> tuple[str, ...]:
    """Returns the paths of a series' files, and none for any other place."""
    return tuple(tree.path(place.folder, file) for file in tree.members(place).tolist())


def _shown(
    mark: Mark, size: int = 0, covers: tuple[str, ...] = (), listed_on: str | None = None
) -> ShownMark:
    inherited = _explanation(mark, f", on {escape(posixpath.basename(mark.path) or mark.path)}")
    return ShownMark(
        **asdict(evolve(mark, path=listed_on) if listed_on else mark, recurse=False),
        bytes=size,
        inherited_from=mark.path if listed_on else None,
        covers=covers,
        explanation=inherited if listed_on else _explanation(mark, ""),
        inherited_explanation=inherited,
        lasting=bool(mark.made_under) or (mark.author, mark.verdict) == ("user", "keep"),
    )


def _explanation(mark: Mark, source: str) -> str:
    author = "you" if mark.author == "user" else "an agent, as an opinion" if mark.opinion else "an agent"
    origin = f", in the scan of {escape(mark.made_under)}" if mark.made_under else ""
    return f"{mark.verdict.capitalize()}: {mark.reason} (by {author}{source}{origin})"
