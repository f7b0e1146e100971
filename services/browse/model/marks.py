"""Looks paths up in the daemon's reply to `marks`."""

from collections import Counter
from collections.abc import Callable
from itertools import islice

from elbowroom.protocol.paths import lineage
from elbowroom.protocol.text import counted
from elbowroom.protocol.views.marks import NO_MARKS, Marks, ShownMark

MEANINGS = {"safe": "safe to remove", "review": "worth a look before deciding", "keep": "not to be removed"}
BADGES = {"safe": "✓", "review": "!", "keep": "#"}


class MarkLookup:
    """The daemon lists only the marks in force, and what each series covers, so the nearest one governs."""

    def __init__(self, reply: Marks = NO_MARKS) -> None:
        self.by_path = {mark.path: mark for mark in reply.marks}
        self.totals = reply.totals
        self.gone_keeps = {mark.path: mark for mark in reply.missing if mark.verdict == "keep"}
        self.inside = Counter(folder for path in self.by_path for folder in islice(lineage(path), 1, None))
        """This counts the marks below each folder."""
        self._known = {(mark.path, mark.explanation) for mark in (*reply.marks, *reply.missing)}
        self._nearest = {path: mark for mark in reply.marks for path in mark.covers} | self.by_path

    def governing(self, path: str) -> ShownMark | None:
        return next(filter(None, map(self._nearest.get, lineage(path))), None)

    def explain(self, path: str) -> str:
        """Gives a path's verdict, its reason and its author, or nothing if it has none."""
        mark = self.governing(path)
        return "" if mark is None else mark.explanation if mark.path == path else mark.inherited_explanation

    def news_since(self, earlier: "MarkLookup", shown: Callable[[str], str]) -> str:
        """Words what agents have marked since `earlier`. A mark whose path has come back is no news."""
        new = [
            mark
            for mark in self.by_path.values()
            if mark.author != "user" and (mark.path, mark.explanation) not in earlier._known
        ]
        if not new:
            return ""
        others = f" and {counted(len(new) - 1, 'other')} (V lists them)" if len(new) > 1 else ""
        return f"An agent marked {shown(new[0].path)}{others}. {new[0].explanation}"
