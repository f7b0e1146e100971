"""Ranks a project's symbols for a query: first the odds of each file, then of each symbol in its file."""

import re

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask, Numbers, Weights, greatest, starts_of, totals
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.parse.terms import terms_in
from elbowroom.services.code.search.documents import DocumentMatches, search_documents
from elbowroom.services.code.search.evidence import Evidence, Signs, gather_evidence
from elbowroom.services.code.search.postings import unpack
from elbowroom.services.code.search.query import Query, read_query
from elbowroom.services.code.search.weights import SYMBOL_WEIGHTS, file_weights

# Below this share of a query's words, by rarity, no file answers it.
_WELL_COVERED = 0.3
_WELL_COVERED_BY_DOCUMENT = 0.5


@frozen(eq=False)
class RankedHits:
    """A table with a row for each symbol that matches, and for each top level that does, best first."""

    file: Numbers
    symbol: Numbers  # `NONE` for a file's top level.
    odds: Weights  # Against the first.
    place_in_file: Numbers  # 1 for a file's best.
    spells_identifier: Mask  # It holds one that the query's title spells, so a text search would show it.


@frozen(eq=False)
class Matches:
    """How well a project's code and documents answer a query."""

    odds: Weights  # For each symbol: at most 1, and 0 if it does not match.
    hits: RankedHits
    documents: DocumentMatches
    term_weights: dict[int, float]
    frames: dict[int, int]  # The line that a stack trace gives, by symbol.
    wordiness: float  # 0 for a short question, and 1 for a whole issue.
    is_weak: bool
    absent_words: list[str]  # Listed only if the match is weak.


def search(index: Index, text: str, excluded: Mask, excluded_documents: Mask) -> Matches | None:
    """Matches `text` against the files that are not excluded. Returns None if it matches none of them."""
    query = read_query(text)
    evidence = gather_evidence(index.corpus, query)
    documents = search_documents(index.documents, query, evidence.text, excluded_documents)
    hits = _rank(index.graph, query, evidence, excluded)
    if not len(hits.odds) and not documents.total:
        return None
    odds = np.zeros(len(index.graph.symbols.file) + 1)  # `NONE` picks the extra row.
    odds[hits.symbol] = hits.odds
    is_weak = evidence.coverage < _WELL_COVERED and documents.coverage < _WELL_COVERED_BY_DOCUMENT
    unknown = set(query.sought[~(evidence.is_known | documents.is_known)].tolist())
    return Matches(
        odds=odds[:-1],
        hits=hits,
        documents=documents,
        term_weights=dict(zip(query.terms, (query.emphasis * evidence.rarity).tolist(), strict=True)),
        frames=evidence.frame_lines,
        wordiness=query.wordiness,
        is_weak=is_weak,
        absent_words=_words_of(query.text, unknown) if is_weak else [],
    )


def _rank(graph: Graph, query: Query, evidence: Evidence, excluded: Mask) -> RankedHits:
    """Gives each file's best hit the odds of the file, and its others less."""
    files, of_symbol = len(graph.paths), graph.symbols.file
    file_odds = _odds(evidence.of_files, file_weights(query.wordiness)) * (evidence.file_matches & ~excluded)
    # A file that matches only outside its symbols, as in its imports, is shown by any of them.
    has_match = (totals(of_symbol, evidence.symbol_matches, files) > 0) | evidence.top_level_matches
    symbols = np.flatnonzero((evidence.symbol_matches | ~has_match[of_symbol]) & (file_odds > 0)[of_symbol])
    within = _odds(evidence.of_symbols, SYMBOL_WEIGHTS)[symbols]
    within /= greatest(of_symbol[symbols], within, files)[of_symbol[symbols]]

    top_levels = np.flatnonzero(evidence.top_level_matches & (file_odds > 0))
    file = np.concatenate((top_levels, of_symbol[symbols]))
    symbol = np.concatenate((np.full(len(top_levels), NONE), symbols))
    odds = file_odds[file] * np.concatenate((np.ones(len(top_levels)), within))
    # A query that is just a name asks for its definitions, even in tests.
    odds[len(top_levels) :] += _definitions(graph, query.text, symbols) * odds.max(initial=0)
    order = np.argsort(-odds, kind="stable")
    file = file[order]
    by_file = np.argsort(file, kind="stable")
    place = np.empty_like(by_file)
    place[by_file] = np.arange(1, len(file) + 1) - starts_of(np.bincount(file))[file[by_file]]
    spells_identifier = np.append(evidence.spells_identifier, False)[symbol[order]]
    return RankedHits(file, symbol[order], odds[order] / odds.max(initial=0), place, spells_identifier)


def _definitions(graph: Graph, name: str, symbols: Numbers) -> Mask:
    """Marks those of `symbols` that are called `name`. A field counts only if nothing else is."""
    is_named: Mask = graph.symbols.word[symbols] == graph.words.number.get(name, NONE)
    but_fields = is_named & ~graph.symbols.is_field[symbols]
    return but_fields if but_fields.any() else is_named


def _odds(signs: Signs, weights: dict[str, float]) -> Weights:
    odds: Weights = np.exp(sum(weight * signs[sign] for sign, weight in weights.items()))
    return odds


def _words_of(text: str, terms: set[int]) -> list[str]:
    """Lists the words of `text` that have no terms besides `terms`."""
    words = dict.fromkeys(re.findall(r"\w+", text))
    return [word for word in words if (own := unpack(terms_in(word.encode())).tolist()) and terms >= {*own}]
