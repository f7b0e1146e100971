"""Follows declared types to the class of a receiver, as in `let store = open()?; store.save()`.

This is no type checker. A type stands for all the project's classes that it names, so `Option<Box<Store>>` is
a `Store`, and a library's method, such as `unwrap`, is taken to pass on the classes of its receiver.
"""

import numpy as np

from elbowroom.services.code.graph.details import (
    files_of,
    receivers_of,
    symbol_origins,
    variable_origins,
    words_of,
)
from elbowroom.services.code.graph.linked import Linked
from elbowroom.services.code.graph.references import CONFIDENT, References, Typed, class_around, resolve_uses
from elbowroom.services.code.graph.tables import Numbers, flags_for, matches, pair_keys
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import NONE

# How many variables and calls are followed. Each step resolves uses twice, and few chains are longer.
_STEPS = 6


def resolve_typed(graph: Linked, uses: Numbers) -> References:
    """Resolves uses with the types of their receivers, in the languages that declare types."""
    is_defined = flags_for(graph.symbols.word, len(graph.words.number))
    uses = uses[is_defined[words_of(graph, uses)]]
    members, receivers = _with_receivers(graph, uses)
    return resolve_uses(graph, uses, _passed_on(_types_of(graph, receivers, _STEPS), receivers, members))


def _types_of(graph: Linked, uses: Numbers, steps: int) -> Typed:
    """Returns the classes of the value that each use stands for."""
    uses = np.unique(uses)
    if not steps or not len(uses):
        return Typed(uses[:0], uses[:0])
    row, origins = variable_origins(graph, uses)
    variables, origins = uses[row[origins != NONE]], origins[origins != NONE]
    own = _of_own_class(graph, uses)
    others = np.setdiff1d(uses, np.append(uses[row], own.use))
    members, receivers = _with_receivers(graph, others)

    earlier = _types_of(graph, np.append(origins, receivers), steps - 1)
    of_receivers = _passed_on(earlier, receivers, members)
    use, symbol = _confident(resolve_uses(graph, others, of_receivers))
    is_passed = ~np.isin(of_receivers.use, use)
    foreign = _of_libraries(graph, np.setdiff1d(others, use))
    return _joined(
        own,
        _passed_on(earlier, origins, variables),
        _of_symbols(graph, use, symbol),
        Typed(of_receivers.use[is_passed], of_receivers.type[is_passed]),
        Typed(foreign, np.full(len(foreign), NONE)),
    )


def _of_symbols(graph: Linked, use: Numbers, symbol: Numbers) -> Typed:
    """Gives each use the class that its symbol is or builds, and those in the symbol's declared type."""
    symbols, classes = graph.symbols, graph.classes
    builds = (symbols.word[symbol] == symbols.owner[symbol]) | (
        symbols.is_detail[symbol] & ~symbols.is_field[symbol]
    )
    own = np.where(builds, classes.of_member[symbol], classes.named[symbol])
    row, origins = symbol_origins(graph, symbol)
    names = np.unique(origins)
    name, named = _confident(resolve_uses(graph, names))
    declared = _joined(
        Typed(names, np.full(len(names), NONE)),
        Typed(name, classes.named[named]),
        _of_own_class(graph, names),
    )
    return _joined(Typed(use[own != NONE], own[own != NONE]), _passed_on(declared, origins, use[row]))


def _of_own_class(graph: Linked, uses: Numbers) -> Typed:
    """Gives `self` and `Self` the class around them."""
    spellings = {word for each in languages().values() if each.declares_types for word in each.self_words}
    is_self = np.isin(words_of(graph, uses), [graph.words.number.get(word, NONE) for word in spellings])
    uses = uses[is_self & (graph.users[uses] != NONE)]
    return Typed(uses, class_around(graph, graph.users[uses]))


def _of_libraries(graph: Linked, unresolved: Numbers) -> Numbers:
    """Returns the unresolved uses that must be a library's: bare names that are no module of the project."""
    roots = [graph.words.number.get(word, NONE) for word in ("crate", "super")]
    is_module = np.isin(
        words_of(graph, unresolved), np.concatenate((graph.files.module, graph.files.package, roots))
    )
    return unresolved[~is_module & ~graph.mentions.is_member[graph.mentions.of_use[unresolved]]]


def _with_receivers(graph: Linked, uses: Numbers) -> tuple[Numbers, Numbers]:
    """Returns those of `uses` whose receiver may have a declared type, and their receivers."""
    is_member = graph.mentions.is_member[graph.mentions.of_use[uses]]
    members = uses[is_member & graph.files.declares_types[files_of(graph, uses)]]
    receivers = receivers_of(graph, members)
    return members[receivers != NONE], receivers[receivers != NONE]


def _confident(references: References) -> tuple[Numbers, Numbers]:
    kept = references.confidence >= CONFIDENT
    return references.use[kept], references.symbol[kept]


def _passed_on(typed: Typed, sources: Numbers, targets: Numbers) -> Typed:
    """Gives each of `targets` the classes of the source beside it. `typed` must be sorted."""
    row, position = matches(typed.use, sources)
    return Typed(targets[row], typed.type[position])


def _joined(*tables: Typed) -> Typed:
    """Returns the distinct rows of some tables, sorted by use."""
    use, classes = map(np.concatenate, zip(*tables, strict=True))
    use, classes = np.divmod(np.unique(pair_keys(use, classes - NONE)), 2**32)
    return Typed(use, classes + NONE)
