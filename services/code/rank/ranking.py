"""Decides the order in which symbols get a place in the map."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum, auto
from functools import cached_property

import numpy as np
from attrs import Factory, frozen

from elbowroom.services.code.graph.history import CommitHistory
from elbowroom.services.code.graph.implementations import implementations_of
from elbowroom.services.code.graph.neighbours import Usage, callees_of, with_members
from elbowroom.services.code.graph.references import CONFIDENT
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Mask, Numbers, Weights, flags_for, totals
from elbowroom.services.code.parse.outline import SymbolKind
from elbowroom.services.code.rank.affinity import affinity
from elbowroom.services.code.rank.seeds import Seeds
from elbowroom.services.code.rank.surface import surface_of
from elbowroom.services.code.search.matches import Matches

# A seed with no more neighbours than this widens to its file and to two hops.
_WEAKLY_CONNECTED = 3

# How many of each get a place outright. A file or a class has too many to show all, so the rest
# compete on their score. A few tests show how a seed is used, and a hundred would hide all else.
_SEED_MEMBERS = 6
_FILE_NEIGHBOURS = 8
_IMPLEMENTATIONS = 15
_POSSIBLE_CALLERS = 10
_WIDENED = 15
_TEST_CALLERS = 3
_TESTS_OF_CHANGES = 15
_QUERY_MATCHES = 10

# In the global map, a file's nth line scores 1/n^decay of its first.
_DECAY_GLOBALLY = 0.3

# Around a seed, a file's further lines count this much. More hides files that a change must touch, and less
# makes the map a list of paths.
_FURTHER_LINES = 0.55

# A seeded file's count this much again, since an outline lists them all.
_MORE_OF_SEED_FILE = 0.1

# Entry points and public API each get a place after this many lines of the global map.
_SURFACE_SPACING = 3

# Around a seed, code that does not match the query still has these odds against the best match.
_UNMATCHED_ODDS = 0.001


class Tier(IntEnum):
    """A symbol's relation to the seeds, which decides the part of the map that it is printed in."""

    NAMED = 0  # An anchor names it.
    CHANGED = auto()
    SEED = auto()  # It is in a named file or class.
    MATCH = auto()  # It matches the query.
    IMPLEMENTATION = auto()  # It derives from a named type, or overrides a named method.
    CALLEE = auto()
    CALLER = auto()
    TEST = auto()  # It is test code that uses a changed symbol.
    POSSIBLE_CALLER = auto()
    WIDENED = auto()  # It is in a weakly connected seed's file, or two hops from that seed.
    RELATED = auto()


_CALLING = (Tier.CALLER, Tier.TEST, Tier.POSSIBLE_CALLER)


@frozen(eq=False)
class Ranking:
    """The symbols that a map may show, best first. It takes a prefix of `order`, and prints it by `tier`."""

    order: Numbers
    tier: Numbers
    calling_files: list[int] = Factory(list)  # Files that use a named seed only at top level.
    at: Mapping[int, Sequence[int]] = Factory(dict)  # The lines to look at, by symbol.
    usages: Sequence[Usage] = ()  # Those of the named symbols, and of the named files.

    @cached_property
    def sizes(self) -> list[int]:
        """How many symbols of each tier are ranked."""
        sizes: list[int] = np.bincount(self.tier[self.order], minlength=len(Tier)).tolist()
        return sizes


@frozen(eq=False)
class _LinesOfUse(Mapping[int, Sequence[int]]):
    """The lines where each caller uses a seed. They are read only for the rows that a map shows."""

    _tier: Numbers
    _usages: Sequence[Usage]

    def __getitem__(self, symbol: int) -> Sequence[int]:
        if self._tier[symbol] not in _CALLING:
            raise KeyError(symbol)
        return next(filter(None, (usage.lines_in(symbol) for usage in self._usages)), ())

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(np.isin(self._tier, _CALLING)).tolist())

    def __len__(self) -> int:
        return int(np.isin(self._tier, _CALLING).sum())


def rank_globally(graph: Graph, excluded: Mask) -> Ranking:
    """Ranks symbols by importance, spread over many files, with room for the API; tests and fields last."""
    score = graph.importance / _rank_in_file(graph, graph.importance) ** _DECAY_GLOBALLY
    order = np.lexsort((-score, graph.symbols.is_test, graph.symbols.is_field))
    place = np.empty(len(order))
    place[order] = np.arange(len(order))
    surface = surface_of(graph)
    place[surface] = np.minimum(place[surface], _SURFACE_SPACING * np.arange(1, len(surface) + 1) - 1.5)
    order = order[np.argsort(place[order], kind="stable")]  # Nearly sorted, which is fast.
    return Ranking(order[~excluded[graph.symbols.file[order]]], np.full(len(score), Tier.RELATED))


def rank_outline(graph: Graph, seeds: Seeds) -> Ranking:
    """Lists every symbol of the seeds' files in source order. A range of lines stands for itself alone."""
    symbols = graph.symbols
    whole = [*{*seeds.symbols} - {*seeds.in_ranges}, *seeds.changed]
    listed = np.isin(symbols.file, [*seeds.files, *symbols.file[whole]])
    listed[seeds.in_ranges] = True
    order = np.lexsort((symbols.first_line, symbols.file))
    return Ranking(order[listed[order]], np.full(len(order), Tier.SEED))


def rank_around(
    graph: Graph, history: CommitHistory, seeds: Seeds, excluded: Mask, matches: Matches | None
) -> Ranking:
    """Ranks the seeds first, then a query's best matches, then callers and callees, then related code.

    Nothing in an `excluded` file is ranked, unless it is a seed.
    """
    symbols = graph.symbols
    anchored = _mask(len(symbols.file), seeds.symbols)
    changed = _mask(len(symbols.file), seeds.changed)
    named = anchored | changed
    in_named_file = np.isin(symbols.file, seeds.files)
    seed_files = _mask(len(graph.paths), [*seeds.files, *symbols.file[named]])
    members = with_members(graph, anchored)
    seeded = members | changed | in_named_file
    wanted = seeded | ~excluded[symbols.file]
    is_anchored_file = _mask(len(graph.paths), [*seeds.files, *symbols.file[anchored]])
    is_product = wanted & (~symbols.is_test | seeded | (graph.files.is_test & is_anchored_file)[symbols.file])

    of_named, of_files = Usage(graph, named), Usage(graph, in_named_file & ~symbols.is_field)
    calls_named = of_named.callers
    calls_changed = Usage(graph, changed).callers if anchored.any() else calls_named
    to_named = np.maximum(calls_named, callees_of(graph, members))
    calls = np.maximum(calls_named, of_files.callers)
    closeness = np.maximum.reduce([to_named, calls, callees_of(graph, in_named_file)]) * ~seeded
    near = (closeness >= CONFIDENT) & is_product
    widened = np.zeros_like(seeded)
    if np.count_nonzero(near) <= _WEAKLY_CONNECTED:
        second_hop = np.maximum(callees_of(graph, near), Usage(graph, near).callers) >= CONFIDENT
        widened = (seed_files[symbols.file] | second_hop) & is_product & ~symbols.is_field
    tier = np.select(
        [
            anchored,
            changed,
            seeded,
            (calls_changed >= CONFIDENT) & ~is_product,
            implementations_of(graph, named),
            calls >= CONFIDENT,
            closeness >= CONFIDENT,
            flags_for(graph.users[of_named.possible], len(named))[: len(named)],
            widened,
        ],
        [
            Tier.NAMED,
            Tier.CHANGED,
            Tier.SEED,
            Tier.TEST,
            Tier.IMPLEMENTATION,
            Tier.CALLER,
            Tier.CALLEE,
            Tier.POSSIBLE_CALLER,
            Tier.WIDENED,
        ],
        Tier.RELATED,
    )

    similarity = graph.similarity.of_symbols(seeded)
    odds = affinity(graph, history, seed_files)
    if named.any():
        # Affinity is to whole files, and a named symbol may be a small part of its own.
        most_alike = np.zeros(len(odds))
        np.maximum.at(most_alike, symbols.file, similarity)
        odds *= np.exp(most_alike)
    share = _share_of_file(graph, closeness, similarity)
    score = odds[symbols.file] * share
    score[in_named_file & (share < 1)] *= _MORE_OF_SEED_FILE
    score[symbols.is_field & ~members] = 0  # Its class's row says enough.
    score[~is_product] *= 0.02
    score[(graph.files.is_peripheral & ~seed_files)[symbols.file] | symbols.is_generated] *= 0.4
    if matches:
        # The query says what to look for, and the seeds say where.
        fit = matches.odds * np.sqrt(odds[symbols.file])
        tier[_best((fit > 0) & wanted & (tier >= Tier.POSSIBLE_CALLER), fit, _QUERY_MATCHES)] = Tier.MATCH
        score *= np.sqrt(matches.odds + _UNMATCHED_ODDS)
        score[tier == Tier.MATCH] = fit[tier == Tier.MATCH]

    outright = (
        named
        | (tier == Tier.MATCH)
        | _best((tier == Tier.TEST) & wanted, score, _TESTS_OF_CHANGES)
        | _best(tier == Tier.SEED, score, _SEED_MEMBERS)
        | (near & (to_named >= CONFIDENT))
        | _best(near, score, _FILE_NEIGHBOURS)
        | _best_tests(graph, (calls_named >= CONFIDENT) & ~is_product & wanted, similarity)
        | _best((tier == Tier.IMPLEMENTATION) & is_product, score, _IMPLEMENTATIONS)
        | _best((tier == Tier.POSSIBLE_CALLER) & is_product, score, _POSSIBLE_CALLERS)
        | _best(tier == Tier.WIDENED, score, _WIDENED)
    )
    # Implementations, callers and callees take their places as one, so that none crowds another out.
    turn = np.where(
        outright, np.where(np.isin(tier, (Tier.IMPLEMENTATION, Tier.CALLER)), Tier.CALLEE, tier), Tier.RELATED
    )
    order = np.lexsort((-score, turn))
    calling_files = [file for file in _using_outside_symbols(of_named) if not excluded[file]]
    usages = of_named, of_files
    return Ranking(order[wanted[order]], tier, calling_files, _LinesOfUse(tier, usages), usages)


def _share_of_file(graph: Graph, closeness: Weights, similarity: Weights) -> Weights:
    """Returns each symbol's share of the changes to its file. The likeliest gets 1, as it names the file.

    A change most often lands in a long symbol, and in one that speaks of the same things as the seed. The
    exponents were fitted to the commits of Werkzeug, Caddy, restic, Helix, Vue and Gson.
    """
    symbols = graph.symbols
    merit = (
        symbols.lines**0.65 * np.exp(2.3 * similarity) * (1 + 4 * closeness) ** 0.4 * graph.importance**0.1
    )
    merit[symbols.kind == SymbolKind.TYPE] *= 0.7
    merit[symbols.is_test] *= 0.1
    merit[symbols.is_field] *= 0.01
    share = merit / totals(symbols.file, merit)[symbols.file]
    return np.where(_rank_in_file(graph, merit) == 1, 1, share * _FURTHER_LINES)


def _best_tests(graph: Graph, callers: Mask, similarity: Weights) -> Mask:
    """Picks a few of the tests that call the seed.

    The file with the most callers likely holds the seed's own tests; others only use it to set up.
    """
    file = graph.symbols.file
    callers_in_file = totals(file, callers)[file]
    return _best(callers, callers_in_file * (similarity + 0.1), _TEST_CALLERS)


def _using_outside_symbols(usage: Usage) -> list[int]:
    """Lists the files that use a named seed only at top level, which no line of a map can show.

    Examples are a script and a table of routes.
    """
    graph = usage.graph
    files = usage.files >= CONFIDENT
    files[graph.symbols.file[usage.chosen | (usage.callers >= CONFIDENT)]] = False
    return sorted(np.flatnonzero(files).tolist(), key=lambda file: bool(graph.files.is_test[file]))


def _best(among: Mask, score: Weights, count: int) -> Mask:
    """Marks the `count` highest-scoring rows within `among`."""
    candidates = np.flatnonzero(among)
    return _mask(len(among), candidates[np.argsort(-score[candidates], kind="stable")[:count]].tolist())


def _mask(size: int, chosen: list[int]) -> Mask:
    mask = np.zeros(size, np.bool_)
    mask[chosen] = True
    return mask


def _rank_in_file(graph: Graph, merit: Weights) -> Numbers:
    """Returns each symbol's rank within its file: 1 for the best, 2 for the next, and so on."""
    file = graph.symbols.file
    # Symbols are already in the order of their files, so one key sorts several times faster than two.
    order = np.argsort(file + 1 / (2 + merit), kind="stable")
    line = np.empty_like(order)
    line[order] = np.arange(len(order)) - graph.files.first_symbol[file] + 1
    return line
