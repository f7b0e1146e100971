"""Finds the callers and callees of a set of symbols. Each function takes the set as a mask, `chosen`."""

import numpy as np

from elbowroom.services.code.graph.implementations import implementations_of, overridden_by
from elbowroom.services.code.graph.references import resolve_uses
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import (
    Mask,
    Numbers,
    Weights,
    class_keys,
    flags_for,
    has_form,
    redeclarations,
    totals,
)
from elbowroom.services.code.parse.outline import NONE, SELF, SymbolKind, UseForm

# A large file or a folder has names such as `get`, which all code uses. Past this many uses, only those that
# a link already leads from are resolved.
_MOST_USES = 10_000


def with_members(graph: Graph, chosen: Mask) -> Mask:
    """Returns the chosen symbols together with the members of any class among them."""
    classes = chosen & (graph.symbols.kind == SymbolKind.TYPE)
    if not classes.any():
        return chosen
    as_class, as_member = class_keys(graph.words, graph.files, graph.symbols)
    return chosen | np.isin(as_member, as_class[classes])


def callees_of(graph: Graph, chosen: Mask) -> Weights:
    """Returns, for each symbol, the confidence that a chosen symbol uses it."""
    if not chosen.any():
        return np.zeros(len(chosen))
    references = resolve_uses(graph.linked, np.flatnonzero(np.append(chosen, False).take(graph.users)))
    found = _greatest(references.symbol, references.confidence, len(chosen)) * ~graph.sites.is_overload
    return found * ~redeclarations(graph.files, graph.symbols, found > 0)


def callers_of(graph: Graph, chosen: Mask) -> Weights:
    """Returns, for each symbol, the confidence that it uses a chosen symbol."""
    if not chosen.any():
        return np.zeros(len(chosen))
    uses, confidence = _uses_of(graph, chosen)
    return _greatest(graph.users[uses], confidence, len(chosen))


def files_using(graph: Graph, chosen: Mask) -> Weights:
    """Returns, for each file, the confidence that its code uses a chosen symbol, at top level or not."""
    if not chosen.any():
        return np.zeros(len(graph.paths))
    uses, confidence = _uses_of(graph, chosen)
    return _greatest(graph.mentions.file[graph.mentions.of_use[uses]], confidence, len(graph.paths))


def may_call(graph: Graph, chosen: Mask) -> Mask:
    """Marks the symbols that use a chosen symbol's name, unless they certainly mean something unrelated.

    A call of a method that the chosen one overrides, or is overridden by, is not unrelated.
    """
    if not chosen.any():
        return chosen
    uses = _uses_of_names(graph, chosen)
    references = resolve_uses(graph.linked, uses)
    related = (chosen | overridden_by(graph, chosen) | implementations_of(graph, chosen))[references.symbol]
    related &= references.symbol != NONE
    uses = np.setdiff1d(uses, references.use[references.is_certain])
    possible = np.append(uses[_fits(graph, chosen, uses)], references.use[related & references.is_certain])
    return _greatest(graph.users[possible], np.ones(len(possible)), len(chosen)) > 0


def _fits(graph: Graph, chosen: Mask, uses: Numbers) -> Mask:
    """Marks the uses that are in a place, and of a form, in which their word could mean a chosen symbol."""
    files, symbols, mentions = graph.files, graph.symbols, graph.mentions
    mention = mentions.of_use[uses]
    file, word, is_member = mentions.file[mention], mentions.word[mention], mentions.is_member[mention]
    is_called = has_form(graph.forms[uses], UseForm.CALLED)
    is_distinct = graph.words.is_compound[word] | graph.words.is_capitalised[word]
    is_own_field = (graph.qualifiers[uses] == SELF) & ~is_called
    as_member = np.where(is_member, ~is_own_field, files.implicit_self[file] & (is_called | is_distinct))
    is_linked = _linked_mentions(graph, chosen)
    is_at_home = np.isin(file, symbols.file[chosen]) & ~is_member
    as_global = (is_linked[mention] | is_member) & (graph.qualifiers[uses] >= NONE)
    as_global &= is_called | is_distinct | mentions.is_imported[mention] | is_at_home

    def could_be(among: Mask) -> Mask:
        public = among & ~symbols.is_private
        in_reach = np.isin(files.family[file], files.family[symbols.file[public]])
        return np.isin(word, symbols.word[among]) & (in_reach | np.isin(file, symbols.file[among]))

    is_owned = symbols.owner != NONE
    return (as_member & could_be(chosen & is_owned)) | (as_global & could_be(chosen & ~is_owned))


def _linked_mentions(graph: Graph, chosen: Mask) -> Mask:
    """Marks the mentions that have a link to a chosen symbol."""
    links, sites = graph.links, graph.sites
    is_chosen = flags_for(sites.of_symbol[chosen], len(sites.size))
    return flags_for(links.mention[is_chosen[links.site]], len(graph.mentions.file))


def _uses_of(graph: Graph, chosen: Mask) -> tuple[Numbers, Weights]:
    """Returns the uses that may refer to a chosen symbol, and the confidence that each does."""
    uses = _uses_of_names(graph, chosen)
    if len(uses) > _MOST_USES:
        uses = uses[_linked_mentions(graph, chosen)[graph.mentions.of_use[uses]]]
    references = resolve_uses(graph.linked, uses)
    meant = chosen[references.symbol] & (references.symbol != NONE)
    uses, row = np.unique(references.use[meant], return_inverse=True)
    # Overloads are one candidate, of which only the longest counts unless it was not chosen.
    is_overload, confidence = graph.sites.is_overload[references.symbol[meant]], references.confidence[meant]
    summed = totals(row, confidence * ~is_overload, len(uses))
    return uses, np.clip(summed, _greatest(row, confidence, len(uses)), 1)


def _uses_of_names(graph: Graph, chosen: Mask) -> Numbers:
    """Returns the uses, outside imports, of the chosen symbols' names."""
    is_wanted = flags_for(graph.symbols.word[chosen], len(graph.words.number))
    uses = np.flatnonzero(is_wanted.take(graph.mentions.word).take(graph.mentions.of_use))
    in_code: Numbers = uses[~has_form(graph.forms[uses], UseForm.IMPORTED | UseForm.BASE)]
    return in_code


def _greatest(groups: Numbers, weights: Weights, size: int) -> Weights:
    """Returns the greatest weight in each of `size` groups. The group `NONE` is dropped."""
    greatest = np.zeros(size + 1)
    np.maximum.at(greatest, groups, weights)
    return greatest[:-1]
