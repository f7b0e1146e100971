"""Selects from a tree by name, kind and age together, which is what `find` asks."""

from attrs import frozen

from elbowroom.protocol.tree.measured import Tree
from elbowroom.protocol.tree.terms import FileKind
from elbowroom.services.cleanup.finding.kinds import KINDS
from elbowroom.services.disk import queries
from elbowroom.services.disk.queries import RankedPlaces


@frozen
class Search:
    """What a match must be. With a kind, or with no pattern, only files match."""

    pattern: str | None = None
    kind: FileKind | None = None
    written_before: float | None = None
    min_size: int = 0


def matching(tree: Tree, folder: int, search: Search) -> RankedPlaces:
    if search.pattern is not None and search.kind is None:
        return queries.named(tree, folder, search.pattern, search.min_size, search.written_before)
    span = tree.subtree(folder)
    if search.pattern is None:
        files, series = tree.counted_files_in(span), tree.series_in(span)
    else:
        files, series = queries.named_files(tree, span, search.pattern)
    if search.kind:
        files = KINDS[search.kind].select(tree, files)
        series = series[: None if search.kind == "logs" else 0]
    chosen = queries.narrowed(tree, files, series, search.min_size, search.written_before)
    return queries.ranked_files(tree, chosen)
