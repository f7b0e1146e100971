"""Chooses and writes the rows that answer a query. It reads the files that are shown, to find their lines."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np

from elbowroom.services.code.files.sources import read_text
from elbowroom.services.code.graph.lines import owners_of_lines
from elbowroom.services.code.graph.tables import Numbers
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.documents import syntax_of
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.rank.ranking import Tier
from elbowroom.services.code.rank.rows import TOP_LEVEL, Row, Section, located, symbol_row
from elbowroom.services.code.search.documents import DocumentMatch
from elbowroom.services.code.search.matches import Matches
from elbowroom.services.code.search.pointing import Pointer, best_entries, best_line

# A file's further matches go last, or one likely file would hide every alternative.
_MATCHES_IN_FILE = 10

# With no budget given, a reply holds the likely files, and the likeliest further symbols of each. The odds
# are against those of the best match.
_LIKELY_FILE = 0.0005
_LIKELY_SYMBOL = 0.03
_FILES = 10

# For a short question and for a whole issue, which says enough to tell one file's symbols apart.
_FURTHER_SYMBOLS = (6, 10)
_SYMBOLS_IN_FILE = (3, 6)

# If no more symbols than this hold the identifiers that a query spells, all are shown.
_RARE_IDENTIFIER = 10

# Documents that fit worse than the best code are shown only to fill a budget that code leaves room in.
_FEW_HITS = 50
_DOCUMENTS = 3
_ENTRIES_IN_DOCUMENT = 2

# A longer symbol is a table of data, and its first lines are as good as any.
_LINES_READ = 2000


def order_hits(matches: Matches, is_brief: bool) -> Numbers:
    """Returns the rows of `matches.hits` that a reply may show, best first."""
    hits = matches.hits
    if not is_brief:
        return np.argsort(hits.place_in_file > _MATCHES_IN_FILE, kind="stable")
    further, in_file = (
        np.interp(matches.wordiness, (0, 1), each) for each in (_FURTHER_SYMBOLS, _SYMBOLS_IN_FILE)
    )
    is_first = (hits.place_in_file == 1) & (hits.odds >= _LIKELY_FILE)
    is_first &= np.cumsum(is_first) <= _FILES
    is_further = (hits.place_in_file > 1) & (hits.place_in_file <= in_file) & (hits.odds >= _LIKELY_SYMBOL)
    is_further &= np.isin(hits.file, hits.file[is_first])
    is_likely = is_first | (is_further & (np.cumsum(is_further) <= further))
    is_rare = np.count_nonzero(hits.spells_identifier) <= _RARE_IDENTIFIER
    return np.flatnonzero(is_likely | (hits.spells_identifier & is_rare))


def hit_rows(index: Index, matches: Matches, order: Numbers) -> Iterator[Row]:
    """Yields a row for each hit: a symbol, or the code of a file that is outside all its symbols."""
    line_of = best_lines(index, matches)
    for hit in order:
        file, symbol = int(matches.hits.file[hit]), int(matches.hits.symbol[hit])
        at = line_of(file, symbol)
        if symbol == NONE:
            (line,) = at or [1]
            yield Row(Tier.MATCH, located(index.graph.paths[file], TOP_LEVEL, line, line), file)
        else:
            yield Row(Tier.MATCH, symbol_row(index.graph, symbol, at), file, symbol)


def best_lines(index: Index, matches: Matches) -> Callable[[int, int], list[int]]:
    """Returns a function from a file and one of its symbols, or `NONE`, to the best line, if there is one."""
    graph = index.graph
    lines_of = cache(lambda file: read_text(index.root, graph.paths[file]).split("\n"))

    def line_of(file: int, symbol: int) -> list[int]:
        lines = lines_of(file)
        first = 1 if symbol == NONE else int(graph.symbols.first_line[symbol])
        among = first + np.arange(len(lines) if symbol == NONE else graph.symbols.lines[symbol])
        # The lines of a class's members are theirs, and have their own rows.
        among = among[owners_of_lines(graph, file, among) == symbol][:_LINES_READ]
        line = matches.frames.get(symbol) or best_line(lines, among.tolist(), matches.term_weights)
        return [line] if line else []

    return line_of


def document_sections(index: Index, matches: Matches, is_brief: bool) -> tuple[list[Section], list[Section]]:
    """Returns the documents' section as a leading one if they fit better than code does, or else trailing."""
    documents = matches.documents
    has_room = not is_brief and len(matches.hits.odds) < _FEW_HITS
    shown = [each for each in documents.best if each.is_relevant or has_room][
        : _DOCUMENTS if is_brief else None
    ]
    rows = [
        row
        for place, document in enumerate(shown)
        for row in _document_rows(index, matches, document)[
            : 1 if place and is_brief else _ENTRIES_IN_DOCUMENT
        ]
    ]
    if not rows:
        return [], []
    section = Section(
        ("match outside code", "matches outside code"), rows, less_relevant=documents.total - len(shown)
    )
    return ([section], []) if shown[0].is_leading else ([], [section])


def _document_rows(index: Index, matches: Matches, document: DocumentMatch) -> Sequence[str]:
    syntax = syntax_of(document.path)
    assert syntax
    text = read_text(index.root, document.path)
    pointers = best_entries(text, syntax, chain.from_iterable(document.lines), matches.term_weights)
    return [
        located(document.path, name or TOP_LEVEL, first, last, [line] if line != first else [])
        for name, first, last, line in pointers[:_ENTRIES_IN_DOCUMENT] or [Pointer("", 1, 1, 1)]
    ]
