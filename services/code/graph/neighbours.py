"""Finds the callers and callees of a set of symbols, which is given as a mask, `chosen`."""

from functools import cached_property

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.details import files_of, lines_of, receivers_of, words_of
from elbowroom.services.code.graph.implementations import implementations_of, overridden_by
from elbowroom.services.code.graph.inference import resolve_typed
from elbowroom.services.code.graph.references import CONFIDENT, References, can_mean
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import (
    Mask,
    Numbers,
    Weights,
    class_keys,
    flags_for,
    has_form,
    matches,
    redeclarations,
    totals,
)
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import NONE, SELF, SymbolKind, UseForm

# A large file or a folder has names such as `get`, which all code uses. Past this many uses, only those that
# a link already leads from are resolved.
_MOST_USES = 10_000


@frozen(eq=False)
class Usage:
    """The uses of the chosen symbols' names, resolved once for all that a map asks about them."""

    graph: Graph
    chosen: Mask

    @cached_property
    def callers(self) -> Weights:
        """For each symbol, the confidence that it uses a chosen symbol."""
        uses, confidence = self._meant
        return _greatest(self.graph.users[uses], confidence, len(self.chosen))

    @cached_property
    def files(self) -> Weights:
        """For each file, the confidence that its code uses a chosen symbol, at top level or not."""
        uses, confidence = self._meant
        return _greatest(files_of(self.graph.linked, uses), confidence, len(self.graph.paths))

    @cached_property
    def confident(self) -> Numbers:
        """The uses that make their user a caller."""
        uses, confidence = self._meant
        return uses[confidence >= CONFIDENT]

    @cached_property
    def possible(self) -> Numbers:
        """The uses of a chosen symbol's name, unless they certainly mean something unrelated.

        A call of a method that the chosen one overrides, or is overridden by, is not unrelated.
        """
        graph, chosen, references = self.graph, self.chosen, self._references
        if not len(self._uses):
            return self._uses
        related = (chosen | overridden_by(graph, chosen) | implementations_of(graph, chosen))[
            references.symbol
        ]
        related &= references.symbol != NONE
        uses = np.setdiff1d(self._uses, references.use[references.is_certain])
        return np.append(uses[_fits(graph, chosen, uses)], references.use[related & references.is_certain])

    def lines_in(self, user: int) -> list[int]:
        """Lists the lines where a symbol uses a chosen one, or else those where it possibly does."""
        users = self.graph.users
        uses = self.confident[users[self.confident] == user]
        return lines_of(self.graph.linked, uses if len(uses) else self.possible[users[self.possible] == user])

    @cached_property
    def _uses(self) -> Numbers:
        return uses_of_words(
            self.graph, self.graph.symbols.word[self.chosen], UseForm.IMPORTED | UseForm.BASE
        )

    @cached_property
    def _references(self) -> References:
        graph, uses = self.graph, self._uses
        if len(uses) > _MOST_USES:
            is_linked = _linked_mentions(graph, self.chosen)[graph.mentions.of_use[uses]]
            fields = graph.symbols.word[self.chosen & graph.symbols.is_field]  # No link leads to one.
            uses = uses[is_linked | np.isin(words_of(graph.linked, uses), fields)]
        return resolve_typed(graph.linked, uses)

    @cached_property
    def _meant(self) -> tuple[Numbers, Weights]:
        """The uses that may refer to a chosen symbol, and the confidence that each does."""
        uses, confidence = zip(self._by_name, _constructions(self.graph, self.chosen), strict=True)
        return np.concatenate(uses), np.concatenate(confidence)

    @cached_property
    def _by_name(self) -> tuple[Numbers, Weights]:
        if not len(self._uses):
            return self._uses, np.zeros(0)
        references = self._references
        meant = self.chosen[references.symbol] & (references.symbol != NONE)
        uses, row = np.unique(references.use[meant], return_inverse=True)
        # Overloads are one candidate, of which only the longest counts unless it was not chosen.
        is_overload = self.graph.sites.is_overload[references.symbol[meant]]
        confidence = references.confidence[meant]
        summed = totals(row, confidence * ~is_overload, len(uses))
        return uses, np.clip(summed, _greatest(row, confidence, len(uses)), 1)


def with_members(graph: Graph, chosen: Mask) -> Mask:
    """Returns the chosen symbols together with the members of any class among them."""
    classes = chosen & (graph.symbols.kind == SymbolKind.TYPE)
    if not classes.any():
        return chosen
    as_class, as_member = class_keys(graph.words, graph.files, graph.symbols)
    return chosen | np.isin(as_member, as_class[classes])


def callees_of(graph: Graph, chosen: Mask) -> Weights:
    """Returns, for each symbol but a field, the confidence that a chosen symbol uses it."""
    if not chosen.any():
        return np.zeros(len(chosen))
    references = resolve_typed(graph.linked, np.flatnonzero(np.append(chosen, False).take(graph.users)))
    found = _greatest(references.symbol, references.confidence, len(chosen))
    found *= ~graph.sites.is_overload & ~graph.symbols.is_field
    return found * ~redeclarations(graph.files, graph.symbols, found > 0)


def uses_of_words(graph: Graph, words: Numbers, unless: UseForm) -> Numbers:
    """Returns the uses of any of `words`, but for those that have one of the forms `unless`."""
    if not len(words):
        return np.zeros(0, np.intp)
    is_wanted = flags_for(words, len(graph.words.number))
    uses = np.flatnonzero(is_wanted.take(graph.mentions.word).take(graph.mentions.of_use))
    kept: Numbers = uses[~has_form(graph.forms[uses], unless)]
    return kept


def _constructions(graph: Graph, chosen: Mask) -> tuple[Numbers, Weights]:
    """Returns the calls of a class that run a chosen constructor, which they do not name."""
    symbols, classes, number = graph.symbols, graph.classes, graph.words.number
    names = [number[name] for each in languages().values() for name in each.constructors if name in number]
    rows = np.flatnonzero(chosen)
    rows = rows[np.isin(symbols.word[rows], names) & (symbols.owner[rows] != NONE)]
    written_in = {row: languages()[graph.outlines[graph.path_of(row)].language] for row in rows.tolist()}
    if not (own := [row for row in rows if next(graph.names_of([row])) in written_in[row].constructors]):
        return rows[:0], np.zeros(0)
    rows = np.array(own)
    heirs = np.append(classes.of_member[rows], classes.descendants(classes.of_member[rows]))
    built = []
    for word in np.unique(symbols.word[rows]):
        heir, constructor = classes.look_up(heirs, np.full(len(heirs), word))
        built += heirs[heir[chosen[constructor]]].tolist()
    uses, confidence = Usage(graph, np.isin(classes.named, built))._by_name
    is_call = has_form(graph.forms[uses], UseForm.CALLED)
    for method in {each.new_method for each in written_in.values()} - {""}:
        calls = uses_of_words(graph, np.array([number.get(method, NONE)]), UseForm.IMPORTED)
        is_call &= np.isin(uses, receivers_of(graph.linked, calls))
    return uses[is_call], confidence[is_call]


def _fits(graph: Graph, chosen: Mask, uses: Numbers) -> Mask:
    """Marks the uses that are in a place, and of a form, in which their word could mean a chosen symbol."""
    files, symbols, mentions = graph.files, graph.symbols, graph.mentions
    # One symbol stands for those of its name and sort in a file, which the tests below cannot tell apart.
    sites = graph.sites.of_symbol * 2 + symbols.is_private
    named = np.flatnonzero(chosen)[np.unique(sites[chosen], return_index=True)[1]]
    named = named[np.argsort(symbols.word[named], kind="stable")]
    row, position = matches(symbols.word[named], words_of(graph.linked, uses))
    use, symbol = uses[row], named[position]

    mention = mentions.of_use[use]
    file, word, is_member = mentions.file[mention], mentions.word[mention], mentions.is_member[mention]
    is_called, is_field = has_form(graph.forms[use], UseForm.CALLED), symbols.is_field[symbol]
    is_distinct = graph.words.is_compound[word] | graph.words.is_capitalised[word]
    is_at_home = (file == symbols.file[symbol]) & ~is_member
    is_own_field = (graph.qualifiers[use] == SELF) & ~is_called & ~is_field
    as_member = np.where(
        is_member, ~is_own_field, files.implicit_self[file] & (is_called | is_distinct | is_at_home)
    )
    keys = np.flatnonzero(is_field & ~is_member)
    as_member[keys] |= graph.words.is_compound[word[keys]] | (receivers_of(graph.linked, use[keys]) != NONE)
    as_global = (_linked_mentions(graph, chosen)[mention] | is_member) & (graph.qualifiers[use] >= NONE)
    as_global &= is_called | is_distinct | mentions.is_imported[mention] | is_at_home

    fits = np.where(symbols.owner[symbol] != NONE, as_member, as_global) & can_mean(graph.linked, use, symbol)
    fits &= files.family[file] == files.family[symbols.file[symbol]]
    return flags_for(row[fits], len(uses))[: len(uses)]


def _linked_mentions(graph: Graph, chosen: Mask) -> Mask:
    """Marks the mentions that have a link to a chosen symbol."""
    links, sites = graph.links, graph.sites
    is_chosen = flags_for(sites.of_symbol[chosen], len(sites.size))
    return flags_for(links.mention[is_chosen[links.site]], len(graph.mentions.file))


def _greatest(groups: Numbers, weights: Weights, size: int) -> Weights:
    """Returns the greatest weight in each of `size` groups. The group `NONE` is dropped."""
    greatest = np.zeros(size + 1)
    np.maximum.at(greatest, groups, weights)
    return greatest[:-1]
