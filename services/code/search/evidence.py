"""Measures the signs that a file or a symbol is what a query is about.

A sign runs from 0 to 1, or is a logarithm. Text is scored by BM25, against the product's best match.
"""

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.history import CommitHistory
from elbowroom.services.code.graph.neighbours import callees_of
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask, Numbers, Weights, greatest, totals
from elbowroom.services.code.parse.outline import SymbolKind
from elbowroom.services.code.parse.terms import as_names
from elbowroom.services.code.search.corpus import Corpus
from elbowroom.services.code.search.mentions import Named, find_named
from elbowroom.services.code.search.postings import Hits, Postings, inverse_frequency, unpack
from elbowroom.services.code.search.query import Query

Signs = dict[str, Weights]

# How many of the most clearly named symbols lend some of their rank to what they use.
_FOLLOWED = 5

# A symbol named at least this clearly was written as code, and has few namesakes.
_CLEARLY_NAMED = 0.3

# A symbol named more clearly than this was written as code in the title, and has at most two namesakes.
_NAMED_IN_TITLE = 0.5

_SEVERAL_TERMS = 3

# Imports and a licence seldom make up this share of a file's words.
_MOSTLY = 0.7

# A file has each of these signs as strongly as its best symbol.
_SHARED_WITH_FILE = ("title", "coverage", "named", "qualified", "frame")


@frozen(eq=False)
class Evidence:
    """The signs for one query, by name. Each has one row for each file, or for each symbol."""

    of_files: Signs
    of_symbols: Signs
    file_matches: Mask
    symbol_matches: Mask
    spells_identifier: Mask  # The product's symbols whose text holds an identifier of the title.
    top_level_matches: Mask  # The files whose best text is outside their symbols, as most of their text is.
    text: Hits
    frame_lines: dict[int, int]
    rarity: Weights  # For each of the query's terms.
    is_known: Mask  # For each of the query's terms, whether the project holds it anywhere.
    coverage: float  # The largest share of the query's terms, by rarity, that one file or commit holds.


@frozen(eq=False)
class _Findings:
    """Where a query's terms occur. The weights have one row for each term."""

    query: Query
    in_query: Weights
    in_title: Weights
    text: Hits
    file_text: Hits
    names: Hits
    file_names: Hits
    paths: Hits
    messages: Hits
    quotes: Weights  # For each passage, how many of the query's phrases its strings hold.
    named: Named

    def rarity(self, hits: Hits) -> Weights:
        return hits.rarity(len(self.in_query))


def gather_evidence(corpus: Corpus, query: Query) -> Evidence:
    found = _look_up(corpus, query)
    of_symbols = _symbol_signs(corpus, found)
    of_files = _file_signs(corpus, found, of_symbols)
    named, file, files = found.named, corpus.graph.symbols.file, len(corpus.graph.paths)

    as_a_whole = of_files["path"] + of_files["commits"] + named.files + named.modules > 0
    by_itself = of_symbols["text"] + of_symbols["quoted"] + named.by_name + named.by_frame > 0
    file_matches = as_a_whole | (of_files["text"] + totals(file, by_itself, files) > 0)

    everywhere = (found.file_text, found.paths, found.messages)
    holding = np.bincount(np.concatenate([hits.term for hits in everywhere]), minlength=len(query.terms))
    share = found.in_query * inverse_frequency(np.minimum(holding, files), files)
    coverage = max(hits.coverage(share).max(initial=0) for hits in everywhere) / (share.sum() or 1)
    # One word of several is a coincidence, however rare it is.
    most_terms = max(np.bincount(hits.document).max(initial=0) for hits in everywhere)
    if most_terms == 1 and len(query.terms) >= _SEVERAL_TERMS:
        coverage = 0
    # What the query points at outright is an answer, whatever else it says.
    coverage = max(
        coverage, *(each.max(initial=0) for each in (named.by_frame, named.files, named.by_qualified_name))
    )
    if named.by_name.max(initial=0) > _NAMED_IN_TITLE:
        coverage = 1
    return Evidence(
        of_files=of_files,
        of_symbols=of_symbols,
        file_matches=file_matches,
        symbol_matches=by_itself | as_a_whole[file],
        spells_identifier=_spelling(corpus, query.identifiers) & ~corpus.graph.symbols.is_test,
        top_level_matches=_top_level_matches(corpus, found),
        text=found.text,
        frame_lines=named.frame_lines,
        rarity=found.rarity(found.text),
        is_known=holding > 0,
        coverage=coverage,
    )


def _spelling(corpus: Corpus, terms: Numbers) -> Mask:
    return np.isin(corpus.passage_of_symbol, corpus.passages.find(terms).document)


def _top_level_matches(corpus: Corpus, found: _Findings) -> Mask:
    held = found.text.coverage(found.in_query * found.rarity(found.text))
    in_symbols = greatest(corpus.graph.symbols.file, held[corpus.passage_of_symbol], len(corpus.graph.paths))
    top = corpus.top_level_passage
    is_mostly_top_level = found.text.lengths[top] > _MOSTLY * found.file_text.lengths
    has_no_symbol: Mask = np.diff(corpus.graph.files.first_symbol) == 0
    return has_no_symbol | (is_mostly_top_level & (held[top] > in_symbols))


def _look_up(corpus: Corpus, query: Query) -> _Findings:
    terms = query.sought
    text = corpus.passages.find(terms)
    names = corpus.passages.find(unpack(as_names(terms.tobytes())))
    phrases = corpus.passages.find(np.array(query.phrases, np.uint32))
    return _Findings(
        in_query=np.array(list(query.terms.values())),
        in_title=query.among(query.title_terms),
        query=query,
        text=text,
        file_text=text.grouped(corpus.file_of_passage),
        names=names,
        file_names=names.grouped(corpus.file_of_passage),
        paths=corpus.paths.postings.find(terms),
        messages=corpus.messages.find(terms),
        quotes=phrases.coverage(1 / np.maximum(np.bincount(phrases.term), 1)),
        named=find_named(corpus, query),
    )


def _symbol_signs(corpus: Corpus, found: _Findings) -> Signs:
    graph, named = corpus.graph, found.named
    symbols = graph.symbols
    is_product = ~symbols.is_test

    def scaled(of_passages: Weights) -> Weights:
        return _against_best(of_passages[corpus.passage_of_symbol], is_product)

    def of_class(sign: Weights) -> Weights:
        # The extra row, which stays 0, is the one that `NONE` picks.
        return greatest(symbols.word, sign, len(graph.words.number) + 1)[symbols.owner]

    rarity, name_rarity = found.rarity(found.text), found.rarity(found.file_names)
    text = scaled(found.text.scores(found.in_query * rarity))
    title = scaled(found.text.scores(found.in_title * rarity))
    name_in_title = scaled(found.names.coverage(found.in_title * name_rarity))
    # An issue names what its author called, and the fault is often one call further. A question is not so.
    followed = named.by_name * (named.by_name > _CLEARLY_NAMED) * is_product * found.query.wordiness
    name_length = graph.words.length[symbols.word]
    return {
        "text": text,
        "title": title,
        "coverage": scaled(found.text.coverage(found.in_query * found.rarity(found.file_text))),
        "name": scaled(found.names.coverage(found.in_query * name_rarity)),
        "name in title": _against_best(name_in_title / np.sqrt(name_length + 3), is_product),
        "class in title": of_class(name_in_title),
        "quoted": _saturated(found.quotes[corpus.passage_of_symbol]),
        "named": named.by_name,
        "qualified": named.by_qualified_name,
        "class named": of_class(named.by_name),
        "frame": named.by_frame,
        "used by named": _used_by_best(graph, followed),
        "length": np.log(symbols.lines),
        "importance": np.log(graph.importance),
        "type": (symbols.kind == SymbolKind.TYPE) * 1.0,
        "test": symbols.is_test * 1.0,
    }


def _file_signs(corpus: Corpus, found: _Findings, of_symbols: Signs) -> Signs:
    graph, history, named, query = corpus.graph, corpus.history, found.named, found.query
    symbols, files = graph.symbols, len(graph.paths)

    def scaled(scores: Weights) -> Weights:
        return _against_best(scores, ~graph.files.is_test)

    rarity = found.rarity(found.file_text)
    compounds = corpus.passages.find(query.compounds).grouped(corpus.file_of_passage)
    commits = found.messages.scores(query.emphasis * found.rarity(found.messages))
    # Cubed, so that one commit on the same subject outweighs many that share a word.
    in_commits = totals(history.file, commits[history.age] ** 3 / history.breadth, files)
    # Tests inside a product's file do not speak for it.
    speaks = ~symbols.is_test | graph.files.is_test[symbols.file]
    of_names = _file_name_signs(corpus, found)
    first_guess = scaled(found.file_text.scores(query.emphasis * rarity)) + of_names["name in title"] / 2
    is_product = ~graph.files.is_test & ~graph.files.is_peripheral
    likeliest = _against_best(first_guess * is_product, is_product) ** 6
    changes = totals(history.file, 1 / history.breadth, files)
    return {
        **of_names,
        **corpus.paths.signs,
        **{
            f"best {sign}": greatest(symbols.file, of_symbols[sign] * speaks, files)
            for sign in _SHARED_WITH_FILE
        },
        "text": scaled(found.file_text.scores(found.in_query * rarity)),
        "title": scaled(found.file_text.scores(found.in_title * rarity)),
        "compounds": scaled(compounds.scores(compounds.rarity(len(query.compounds)))),
        "names": scaled(found.file_names.scores(found.in_query * found.rarity(found.file_names))),
        "path": scaled(found.paths.coverage(found.in_query * found.rarity(found.paths))),
        "quoted": _saturated(totals(corpus.file_of_passage, found.quotes, files)),
        "symbols named": np.tanh(totals(symbols.file, named.by_name**2, files)),
        "file named": named.files,
        "module named": named.modules,
        "used by best": np.sqrt(scaled(_used_by_files(corpus, likeliest))),
        "changed with best": np.sqrt(scaled(_changed_with(history, likeliest) / np.sqrt(changes + 1))),
        "used by examples": np.log1p(corpus.used_by_examples),
        "commits": np.sqrt(scaled(in_commits)),
        "churn": np.log(history.churn(files) + 0.02),
        "changes": np.log(changes + 0.3),
        "uses": np.log(corpus.link_totals[0]),
        "length": np.log1p(found.file_text.lengths),
        "no symbols": (np.diff(graph.files.first_symbol) == 0) * 1.0,
        "test": graph.files.is_test * 1.0,
        "peripheral": graph.files.is_peripheral * 1.0,
        "generated": np.sign(totals(symbols.file, symbols.is_generated, files)),
    }


def _file_name_signs(corpus: Corpus, found: _Findings) -> Signs:
    """Measures how much of each file's name the query spells."""
    paths, query = corpus.paths, found.query
    words = paths.name_words.find(query.sought)
    rarest = np.log(len(paths.paths) + 2)

    def share(weights: Weights) -> Weights:
        return words.coverage(weights * found.rarity(words)) / np.maximum(paths.name_words.rarity_held, 1e-9)

    def held(postings: Postings, terms: Numbers) -> Weights:
        hits = postings.find(terms)
        rarities: Weights = hits.coverage(hits.rarity(len(terms))) / rarest
        return rarities

    # The project's own name may be rare among its paths, but it is not in its code or its commits.
    in_code = found.rarity(found.file_text) / rarest
    in_commits = found.rarity(found.messages) / np.log(len(corpus.history.messages) + 2)
    return {
        "name in title": share(found.in_title * in_code),
        "name in query": share(query.emphasis / query.emphasis.max(initial=1) * in_commits),
        "name in prose": share(query.among(query.prose_terms)) ** 2,
        "whole name in title": held(paths.whole_names, query.in_title),
        "name in tag": held(paths.whole_names, query.tags),
        "path in tag": held(paths.postings, query.tags),
    }


def _used_by_files(corpus: Corpus, fit: Weights) -> Weights:
    """Returns how much each file is used by the files that `fit`, and by few others."""
    links = corpus.graph.links
    leaving, reaching = corpus.link_totals
    lent = fit / np.sqrt(leaving)
    return totals(links.target, lent[links.source] * corpus.link_weights, len(fit)) / np.sqrt(reaching)


def _changed_with(history: CommitHistory, fit: Weights) -> Weights:
    """Returns how often each file was changed together with others that `fit`."""
    own = fit[history.file]
    others = totals(history.age, own, len(history.messages))[history.age] - own
    return totals(history.file, np.maximum(others, 0) / history.breadth, len(fit))


def _saturated(phrases: Weights) -> Weights:
    """Turns a count of shared phrases into a sign. One may be chance, and five are a quotation."""
    return np.tanh(phrases / 3)


def _against_best(scores: Weights, rivals: Mask) -> Weights:
    """Scales scores so that the best among `rivals` scores 1, and none scores more."""
    return np.minimum(scores / (scores[rivals].max(initial=0) or scores.max(initial=0) or 1), 1)


def _used_by_best(graph: Graph, fit: Weights) -> Weights:
    """Returns, for each symbol, the confidence that one of the symbols of greatest `fit` uses it."""
    best = np.zeros(len(fit), np.bool_)
    matching = np.flatnonzero(fit)
    best[matching[np.argsort(-fit[matching], kind="stable")[:_FOLLOWED]]] = True
    return np.minimum(callees_of(graph, best), 1)
