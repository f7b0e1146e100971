"""Writes a ranking as text within the token budget, and says what was left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat

import numpy as np
from attrs import evolve, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.messages.code import DEFAULT_TOKENS
from elbowroom.protocol.text import counted, escape
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.index import Index
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.parse.signatures import abbreviate
from elbowroom.services.code.rank.focus import Focus, MapOptions, find_focus
from elbowroom.services.code.rank.hits import best_lines, document_sections, hit_rows, order_hits
from elbowroom.services.code.rank.impact_rows import break_sections, tests_section
from elbowroom.services.code.rank.notes import listed_paths, notes_on, unresolved_note, why_unscored
from elbowroom.services.code.rank.ranking import (
    Ranking,
    Tier,
    rank_around,
    rank_globally,
    rank_outline,
)
from elbowroom.services.code.rank.rows import SIGNATURE_LENGTH, Row, Section, label, symbol_row
from elbowroom.services.toolkit.budget import Budget
from elbowroom.services.toolkit.tokens import count_tokens

# Related code is a list of places to look at, where one more name says more than a third parameter.
_RELATED_SIGNATURE_LENGTH = 60

# A name can have a dozen overloads, each as long as four lines.
_WHOLE_SIGNATURES = 3

# A symbol's map ends with this much related code, unless a budget asks for more.
_RELATED_BY_DEFAULT = 3

# Callers and implementations in tests rank below related code. Up to this many in all, none is left out.
_DEPENDENTS_BY_DEFAULT = 12

# This many rows of each trailing section get a place once this many ranked rows have one.
_FIRST_ROWS = 5

# This many rows of each leading section come before all else, so that a long one starves no other.
_FIRST_LEADING_ROWS = 10

# The parts that have a label of their own, in the order in which they are printed. Their lines are numbered.
_NOUNS = {
    Tier.NAMED: ("definition", "definitions"),
    Tier.CHANGED: ("changed symbol", "changed symbols"),
    Tier.SEED: ("symbol in the seed", "symbols in the seed"),
    Tier.MATCH: ("match", "matches, best first"),
    Tier.IMPLEMENTATION: ("implementation or override", "implementations and overrides"),
    Tier.CALLEE: ("callee", "callees"),
    Tier.CALLER: ("caller", "callers"),
    Tier.TEST: ("test", "tests"),
    Tier.POSSIBLE_CALLER: ("possible caller", "possible callers"),
}


@frozen(eq=False)
class _Contents:
    """All that a map could show. `ranked` is written as it is read, since a budget holds little of it."""

    ranked: Iterator[Row]
    sizes: Sequence[int]  # How many rows each tier has, shown or not.
    relevant: int  # How many rows `ranked` has. It ends early where relevance does.
    leading: Sequence[Section] = ()  # They are printed first, and get their places first.
    trailing: Sequence[Section] = ()  # They are printed before related code.
    calling_files: Sequence[int] = ()


def draw_map(
    index: Index, anchors: Sequence[str], token_budget: int | None, options: MapOptions | None = None
) -> str:
    """Returns the map that a request asks for, or the global map if nothing in it matches.

    A given budget is filled. Without one, the map of a query or a symbol ends where its relevance does.
    An empty index is refused, and so is an outline of nothing.
    """
    budget = Budget.of(token_budget, DEFAULT_TOKENS)
    focus = find_focus(index, anchors, options or MapOptions())
    if not len(index.graph.importance) and (focus.seeds or not focus.matches):
        raise Refusal(why_unscored(index))
    contents = _contents_of(index, focus, budget.tokens, is_brief=token_budget is None)
    rows = _within(budget.tokens, _by_priority(contents))
    opening = [note] if (note := unresolved_note(index, focus)) else []

    def render(count: int) -> str:
        shown = rows[:count]
        body = (row.text for row in shown) if focus.is_global else _in_parts(index.graph, contents, shown)
        return _progress(index) + "\n".join([*opening, _heading(index.graph, contents, shown), *body])

    return budget.noting(*notes_on(index, focus)).fit(len(rows), render)


def _contents_of(index: Index, focus: Focus, tokens: int, is_brief: bool) -> _Contents:
    matches = focus.matches
    leading, trailing = document_sections(index, matches, is_brief) if matches else ([], [])
    if matches and not focus.seeds:
        order = order_hits(matches, is_brief)
        sizes = [len(matches.hits.odds) * (tier is Tier.MATCH) for tier in Tier]
        return _Contents(hit_rows(index, matches, order), sizes, len(order), leading, trailing)
    ranking = _without_listed_callers(_rank(index, focus), focus)
    sizes = ranking.sizes
    if is_brief and focus.seeds and not focus.seeds.files:
        ranking = _up_to_related_code(ranking)
    rows = _ranked_rows(index, focus, ranking)
    trailing = [*leading, *trailing]
    if not focus.options.outline and (focus.seeds or focus.changes_code):
        trailing.insert(0, tests_section(index, focus, ranking.usages, tokens))
    leading = break_sections(index.graph, focus.breaks)
    return _Contents(rows, sizes, len(ranking.order), leading, trailing, ranking.calling_files)


def _rank(index: Index, focus: Focus) -> Ranking:
    graph = index.graph
    if focus.options.outline:
        if focus.is_global:
            unresolved = unresolved_note(index, focus)
            raise Refusal(f"outline: needs a file, a folder or a symbol as a seed. {unresolved}".strip())
        return rank_outline(graph, focus.seeds)
    if focus.seeds:
        return rank_around(graph, index.history, focus.seeds, focus.exclusions.files, focus.matches)
    # With nothing changed, the global map would pass for a list of changes.
    return (
        rank_globally(graph, focus.exclusions.files) if focus.is_global else rank_outline(graph, focus.seeds)
    )


def _without_listed_callers(ranking: Ranking, focus: Focus) -> Ranking:
    """Drops the callers that the map of a change has already listed as remaining uses."""
    if not focus.breaks.places:
        return ranking
    is_listed = np.isin(ranking.order, [place.symbol for place in focus.breaks.places])
    return evolve(ranking, order=ranking.order[~is_listed | (ranking.tier[ranking.order] <= Tier.SEED)])


def _up_to_related_code(ranking: Ranking) -> Ranking:
    """Ends a ranking after its first few related symbols, but keeps all the members of a seeded class."""
    tier = ranking.tier[ranking.order]
    is_kept = (np.cumsum(tier >= Tier.WIDENED) <= _RELATED_BY_DEFAULT) | (tier <= Tier.SEED)
    depends = np.isin(tier, (Tier.IMPLEMENTATION, Tier.CALLER))
    is_kept |= depends & (np.cumsum(depends) <= _DEPENDENTS_BY_DEFAULT)
    return evolve(ranking, order=ranking.order[is_kept])


def _ranked_rows(index: Index, focus: Focus, ranking: Ranking) -> Iterator[Row]:
    graph = index.graph
    line_of = focus.matches and best_lines(index, focus.matches)
    signatures = graph.signatures_of(map(int, ranking.order))
    for place, (symbol, signature) in enumerate(zip(map(int, ranking.order), signatures, strict=True)):
        tier = Tier(int(ranking.tier[symbol]))
        if place >= _WHOLE_SIGNATURES or symbol not in focus.seeds.symbols:
            signature = _shortened(signature, is_related=bool(focus.seeds) and tier is Tier.RELATED)
        file = int(graph.symbols.file[symbol])
        if line_of and tier is Tier.MATCH:
            text = symbol_row(graph, symbol, line_of(file, symbol), signature)
        elif tier in _NOUNS:
            text = symbol_row(graph, symbol, ranking.at.get(symbol, ()), signature)
        else:
            text = f"{escape(graph.path_of(symbol))}: {signature}"
        yield Row(tier, text, file, symbol)


def _shortened(signature: str, is_related: bool) -> str:
    """Abbreviates a signature. Related code gets the shorter form, unless that cuts more than parameters."""
    if is_related and not (brief := abbreviate(signature, _RELATED_SIGNATURE_LENGTH)).endswith("…"):
        return brief
    return abbreviate(signature, SIGNATURE_LENGTH)


def _by_priority(contents: _Contents) -> Iterator[Row]:
    """Yields all rows in the order in which they get a place in the budget."""

    def rows_of(sections: Sequence[Section], part: slice) -> Iterator[Row]:
        for section in sections:
            places = section.places[part] or repeat((NONE, NONE))
            yield from (
                Row(section, text, *place) for text, place in zip(section.rows[part], places, strict=False)
            )

    yield from rows_of(contents.leading, slice(_FIRST_LEADING_ROWS))
    yield from islice(contents.ranked, _FIRST_ROWS)
    yield from rows_of(contents.trailing, slice(_FIRST_ROWS))
    yield from rows_of(contents.leading, slice(_FIRST_LEADING_ROWS, None))
    rest = rows_of(contents.trailing, slice(_FIRST_ROWS, None))
    for row in contents.ranked:
        if row.part not in _NOUNS:
            yield from rest
        yield row
    yield from rest


def _within(tokens: int, rows: Iterable[Row]) -> list[Row]:
    """Returns the first rows, up to the first that exceeds `tokens`."""
    taken = []
    for row in rows:
        taken.append(row)
        tokens -= count_tokens(row.text + "\n")
        if tokens < 0:
            break
    return taken


def _in_parts(graph: Graph, contents: _Contents, shown: Sequence[Row]) -> Iterator[str]:
    """Yields the lines part by part, each part under a label that says how much of it is shown."""
    parts: dict[Tier | Section, list[Row]] = defaultdict(list)
    for row in shown:
        parts[row.part].append(row)

    def lines_of(section: Section) -> list[str]:
        if not section.rows:
            return [section.when_empty] if section.when_empty else []
        texts = [row.text for row in parts[section]]
        return [label(len(texts), len(section.rows) + section.less_relevant, section.nouns), *texts]

    yield from chain.from_iterable(map(lines_of, contents.leading))
    for tier, nouns in _NOUNS.items():
        rows, total = parts[tier], contents.sizes[tier]
        if len(rows) < total or (total and tier is not Tier.NAMED):
            yield label(len(rows), total, nouns)
        yield from (row.text for row in (rows if tier is Tier.MATCH else _by_file(graph, rows)))
    related = _by_file(graph, parts[Tier.WIDENED]) + _by_file(graph, parts[Tier.RELATED])
    # In a small budget, these paths must not take the place of the seed and its neighbours.
    if contents.calling_files and (related or _count_ranked(shown) == contents.relevant):
        paths = [graph.paths[file] for file in contents.calling_files]
        yield f"[used at the top level of {listed_paths(paths)}]"
    yield from chain.from_iterable(map(lines_of, contents.trailing))
    if related:
        yield "[related code]"
        yield from (row.text for row in related)


def _by_file(graph: Graph, rows: list[Row]) -> list[Row]:
    """Reorders rows so that each file's stay together, in source order."""
    place = {file: number for number, file in enumerate(dict.fromkeys(row.file for row in rows))}
    return sorted(rows, key=lambda row: (place[row.file], graph.symbols.first_line[row.symbol], row.symbol))


def _count_ranked(rows: Iterable[Row]) -> int:
    return sum(isinstance(row.part, Tier) for row in rows)


def _heading(graph: Graph, contents: _Contents, shown: Sequence[Row]) -> str:
    symbols = len({row.symbol for row in shown} - {NONE})
    files = len({row.file for row in shown} - {NONE})
    heading = (
        f"Showing {symbols:,} of {counted(len(graph.importance), 'symbol')} "
        f"in {files:,} of {counted(len(graph.paths), 'file')}."
    )
    sections = (*contents.leading, *contents.trailing)
    if len(shown) < contents.relevant + sum(len(section.rows) for section in sections):
        return f"{heading} For others, set seed_anchors or raise token_budget."
    if contents.relevant < sum(contents.sizes) or any(section.less_relevant for section in sections):
        return f"{heading} For less relevant ones, set token_budget."
    return heading


def _progress(index: Index) -> str:
    if index.finished:
        return ""
    done, sources = index.progress
    return f"PARTIAL map: {done:,} of {counted(sources, 'file')} indexed so far, so call again. "
