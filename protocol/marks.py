"""Says which mark governs a path, and which marks speak against removing it. Every area asks here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Generic, TypeVar, get_args

from attrs import frozen

from elbowroom.protocol.messages.verdicts import Mark, Verdict
from elbowroom.protocol.paths import contains_path, lineage
from elbowroom.protocol.text import clip, escape
from elbowroom.protocol.tree.measured import Place, Tree
from elbowroom.protocol.tree.rotation import series_path

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

AnyMark = TypeVar("AnyMark", bound=Mark)


def paths_above(path: str) -> Iterator[str]:
    """Yields the paths whose marks a path inherits, nearest first: its series of logs, then its folders."""
    if series := series_path(path):
        yield series
    yield from islice(lineage(path), 1, None)


class MarkIndex(Generic[AnyMark]):
    """The marks in force, by path. A lookup costs the path's depth, however many marks there are.

    It takes one mark for each path, with none that has lapsed or is overruled, as `GetMarks` returns them.
    """

    def __init__(self, marks: Iterable[AnyMark] = ()) -> None:
        self._by_path = {mark.path: mark for mark in marks}
        self._below: dict[str, list[AnyMark]] = {}
        for path, mark in self._by_path.items():
            for step in paths_above(path):
                self._below.setdefault(step, []).append(mark)

    def __iter__(self) -> Iterator[AnyMark]:
        return iter(self._by_path.values())

    def __len__(self) -> int:
        return len(self._by_path)

    def on(self, path: str) -> AnyMark | None:
        """Returns the mark on the path itself, not an inherited one."""
        return self._by_path.get(path)

    def above(self, path: str) -> Iterator[AnyMark]:
        """Yields the marks that a path lies in, nearest first."""
        return self._on_each(paths_above(path))

    def below(self, path: str) -> Sequence[AnyMark]:
        """Returns the marks inside a folder or a series, at any depth."""
        return self._below.get(path, ())

    def governing(self, path: str, *, by_series: bool = True) -> AnyMark | None:
        """Returns the path's own mark, or else the nearest above it.

        A name such as `app.log.2` puts a path in the series `app.log.*`. `by_series` honours that.
        """
        return next(self._on_each(chain([path], paths_above(path)) if by_series else lineage(path)), None)

    def keep_against(self, path: str) -> AnyMark | None:
        """Returns a `keep` that forbids removing a path: one on it, in it, or above it.

        Only a `safe` on the path itself is an exception to a keep above it.
        """
        own = self.on(path)
        above = (keep for keep in self.above(path) if not (own and _is_exception(own, keep)))
        marks = chain(filter(None, [self.governing(path)]), self.below(path), above)
        return next((mark for mark in marks if mark.verdict == "keep"), None)

    def review_against(self, path: str) -> AnyMark | None:
        """Returns a `review` that governs a path, or that is on something which still exists in it."""
        inside = (mark for mark in self.below(path) if not mark.gone)
        marks = chain(filter(None, [self.governing(path)]), inside)
        return next((mark for mark in marks if mark.verdict == "review"), None)

    def _on_each(self, paths: Iterable[str]) -> Iterator[AnyMark]:
        return filter(None, map(self._by_path.get, paths if self._by_path else ()))


def _is_exception(own: Mark, keep: Mark) -> bool:
    return own.verdict == "safe" and (own.author == "user" or keep.author == "agent")


@frozen(eq=False)
class Marking:
    """The marks that have a place in one tree, for replies that show marks beside sizes."""

    tree: Tree
    marks: Mapping[Place, Mark]
    above: Mark | None
    """The `keep` that the whole tree lies in, if any. The user's comes before an agent's."""
    _index: MarkIndex[Mark]

    @classmethod
    def of(cls, tree: Tree, marks: Iterable[Mark]) -> "Marking":
        placed, keeps = {}, []
        for mark in marks:
            if place := tree.find(mark.path):
                placed[place] = mark
            elif mark.verdict == "keep" and contains_path(mark.path, tree.root):
                keeps.append(mark)
        above = max(keeps, key=lambda mark: (mark.author == "user", mark.path), default=None)
        return cls(tree, placed, above, MarkIndex(placed.values()))

    def governing(self, place: Place) -> Mark | None:
        """Returns the place's own mark, or else the nearest above it."""
        return self.marks.get(place) or self.inherited(place)

    def inherited(self, place: Place) -> Mark | None:
        """Returns the nearest mark above a place."""
        tree = self.tree
        around = self.marks and (tree.series_of(place) or next(iter(tree.above(place)), None))
        nearest = self._index.governing(tree.path(*around), by_series=False) if around else None
        return nearest or self.above

    def within(self, folder: int) -> dict[Place, Mark]:
        """Returns the marks on a folder and below it."""
        end = self.tree.end[folder]
        return {place: mark for place, mark in self.marks.items() if folder <= place.folder < end}

    def totals(self, folder: int = 0) -> dict[Verdict, int]:
        """Sums a folder's bytes under each verdict. A byte counts once, for the mark nearest to it."""
        totals = dict.fromkeys(VERDICTS, 0)
        if outer := self.inherited(Place(folder)):
            totals[outer.verdict] = self.tree.size(Place(folder))
        for place, mark in self.within(folder).items():
            size = self.tree.size(place)
            totals[mark.verdict] += size
            if outer := self.inherited(place):
                totals[outer.verdict] -= size
        return totals


def mark_label(mark: Mark) -> str:
    """Returns the word that follows a marked row in a listing, such as `marked:keep(user)`."""
    qualifier = "(user)" if mark.author == "user" else "(opinion)" if mark.opinion else ""
    return f"marked:{mark.verdict}{qualifier}"


def objection(path: str, mark: Mark | None) -> str | None:
    """Returns the sentence for a `keep` or `review` that speaks against removing a path."""
    if mark is None:
        return None
    who = "The user" if mark.author == "user" else "An agent"
    what = "it" if mark.path == path else clip(escape(mark.path), 200)
    return f'{who} marked {what} {mark.verdict}: "{clip(mark.reason, 120)}" {mark.advice}'.rstrip()
