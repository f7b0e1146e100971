"""The immutable index from which a map is drawn."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from elbowroom.services.code.files.git import Commit
from elbowroom.services.code.files.sources import SourceListing
from elbowroom.services.code.graph.history import CommitHistory, build_history
from elbowroom.services.code.graph.symbols import Graph, build_graph
from elbowroom.services.code.parse.documents import syntax_of
from elbowroom.services.code.parse.languages import DOCUMENT
from elbowroom.services.code.parse.outline import Outline
from elbowroom.services.code.search.corpus import Corpus, corpus_of
from elbowroom.services.code.search.documents import Documents, gather_documents


@frozen
class Index:
    """A project at one moment: its graph, its commit history, and what was left out."""

    root: str
    graph: Graph
    history: CommitHistory
    corpus: Corpus
    documents: Documents
    skipped: Mapping[str, str]
    unsupported: Mapping[str, int]
    private: int  # How many files and outermost folders the user's settings exclude.
    progress: tuple[int, int]  # Source files read, and in all.
    finished: bool


def build_index(
    found: SourceListing,
    outlines: Mapping[str, Outline],
    commits: Sequence[Commit],
    last: Index | None,
    finished: bool,
) -> Index:
    """Builds an index, reusing the parts of the `last` one that have not changed."""
    usable = {path: outline for path, outline in outlines.items() if not outline.skipped_because}
    skipped = found.skipped | {path: outlines[path].skipped_because for path in outlines.keys() - usable}
    documents = gather_documents(
        {path: usable.pop(path) for path, outline in outlines.items() if outline.language == DOCUMENT.key},
        {path: skipped.pop(path) for path in sorted(skipped) if syntax_of(path)},
        last.documents if last else None,
    )
    if last and last.graph.outlines == usable and last.graph.hints == found.hints:
        graph = last.graph
    else:
        graph = build_graph(usable, found.hints, last.graph if last else None)
    if last and last.graph.paths == graph.paths and last.history.commits is commits:
        history = last.history
    else:
        history = build_history(commits, graph.paths)
    if last and last.graph is graph and last.history is history:
        corpus = last.corpus
    else:
        corpus = corpus_of(graph, history, last.corpus if last else None)
    progress = len(outlines), len(found.sources)
    return Index(
        found.root,
        graph,
        history,
        corpus,
        documents,
        skipped,
        found.unsupported,
        found.private,
        progress,
        finished,
    )
