"""Decides which symbol a single use refers to, from what stands before its dot.

Links join whole files, which is enough for ranking. A list of callers needs more: `self.save()` and
`Store.save()` in one file are different methods. This runs for each map, on the few uses that matter to it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from elbowroom.services.code.graph.details import files_of, receivers_of, variable_origins, words_of
from elbowroom.services.code.graph.linked import Linked
from elbowroom.services.code.graph.links import Evidence, Linkable, Links, link_fields
from elbowroom.services.code.graph.tables import (
    Mask,
    Numbers,
    Weights,
    flags_for,
    has_form,
    matches,
    pair_keys,
)
from elbowroom.services.code.parse.outline import NONE, SELF, SUPER, SymbolKind, UseForm

# A reference with less confidence than this is not called a caller or a callee.
CONFIDENT = 0.3

# The confidence in a class that is only inferred: from a variable's name, or from the code around the use.
_INFERRED = 0.8

# `.get` on an unknown receiver is more often a library's than that of a class that the file happens to name.
_PLAIN_MEMBER = 0.25

# The least confidence at which a name is taken for a base. It admits two rivals, but not three.
_LIKELY_BASE = 0.4


class References(NamedTuple):
    """A table with one row for each symbol that each use may refer to."""

    use: Numbers
    symbol: Numbers  # `NONE`, with no confidence, if the use means a library or a module.
    confidence: Weights
    is_certain: Mask  # The code names the class or the module, so the use means nothing else.


class Typed(NamedTuple):
    """A table with one row for each class that each use's value, or its receiver, may have."""

    use: Numbers
    type: Numbers  # `NONE` for a type that is not the project's.


class _Sought(NamedTuple):
    """A table with one row for each use that is being resolved."""

    use: Numbers
    file: Numbers
    word: Numbers
    qualifier: Numbers
    user: Numbers
    is_member: Mask
    is_called: Mask
    is_chained: Mask
    is_renamed: Mask
    is_path: Mask

    def where(self, kept: Mask | Numbers) -> "_Sought":
        columns: list[Any] = [column[kept] for column in self]
        return _Sought(*columns)


# A rule returns rows of the sought uses, with a symbol and a confidence for each.
_Found = tuple[Numbers, Numbers, Weights]
_Rule = Callable[[Linked, _Sought], _Found]


def resolve_uses(graph: Linked, uses: Numbers, receivers: Typed | None = None) -> References:
    """Resolves each use by the first rule that finds a symbol for it. `receivers` gives any known types."""
    receivers = receivers or Typed(uses[:0], uses[:0])
    by_type: _Rule = partial(_in_receivers_class, receivers=receivers)
    sought = _sought(
        graph, uses[flags_for(graph.symbols.word, len(graph.words.number))[words_of(graph, uses)]]
    )
    parts: list[tuple[Numbers, Numbers, Weights, Mask]] = []
    for rule in (*_CERTAIN_RULES, by_type, _in_named_module, _in_class_of_path, *_GUESSES):
        if parts and not len(sought.use):
            break
        row, symbol, confidence = rule(graph, sought)
        fits = (symbol == NONE) | _can_mean(graph, sought.where(row), symbol)
        row, symbol, confidence = row[fits], symbol[fits], confidence[fits]
        if rule in _GUESSES:  # The receiver's type is known, and has no such member.
            confidence = np.where(
                np.isin(sought.use[row], receivers.use), _PLAIN_MEMBER * confidence, confidence
            )
        parts.append((sought.use[row], symbol, confidence, np.full(len(row), rule in _CERTAIN_RULES)))
        sought = sought.where(np.bincount(row, minlength=len(sought.use)) == 0)
    return References._make(map(np.concatenate, zip(*parts, strict=True)))


def resolve_bases(graph: Linked, subtypes: Numbers) -> tuple[Numbers, Numbers]:
    """Returns the pairs of a class and a class that it derives from. `subtypes` has a word for each base."""
    classes = graph.classes
    uses = np.flatnonzero(has_form(graph.forms, UseForm.BASE))
    subclass = classes.meant_by(graph.files, graph.mentions.file[graph.mentions.of_use[uses]], subtypes)
    references = resolve_uses(graph, uses)
    row, base = np.searchsorted(uses, references.use), classes.named[references.symbol]
    kept = (references.confidence >= _LIKELY_BASE) & (base != NONE)
    return subclass[row[kept]], base[kept]


def can_mean(graph: Linked, uses: Numbers, symbol: Numbers) -> Mask:
    """Marks the uses whose place and form allow them to mean the symbol beside them."""
    return _can_mean(graph, _sought(graph, uses), symbol)


def class_around(graph: Linked, user: Numbers) -> Numbers:
    """Returns the class that each symbol is, or is a member of."""
    own = graph.classes.named[user]
    return np.where(own != NONE, own, graph.classes.of_member[user])


def _sought(graph: Linked, uses: Numbers) -> _Sought:
    forms = (UseForm.CALLED, UseForm.CHAINED, UseForm.RENAMED, UseForm.PATH)
    return _Sought(
        uses,
        files_of(graph, uses),
        words_of(graph, uses),
        graph.qualifiers[uses],
        graph.users[uses],
        graph.mentions.is_member[graph.mentions.of_use[uses]],
        *(has_form(graph.forms[uses], form) for form in forms),
    )


def _can_mean(graph: Linked, sought: _Sought, symbol: Numbers) -> Mask:
    symbols, files = graph.symbols, graph.files
    is_visible = ~symbols.is_private[symbol] | (symbols.file[symbol] == sought.file)
    after_dot = sought.is_member & ~sought.is_path
    reads_field = ~sought.is_called & (after_dot | (~sought.is_member & files.implicit_self[sought.file]))
    is_not_function = reads_field | (after_dot & (symbols.owner[symbol] == NONE))
    is_misspelled = np.where(
        symbols.is_field[symbol],
        sought.is_called,
        (symbols.kind[symbol] == SymbolKind.FUNCTION) & is_not_function,
    )
    fits: Mask = is_visible & ~(files.dot_reads_field[sought.file] & is_misspelled)
    return fits


def _as_key(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `size` in `Cart(size=1)` and in `Cart { size: 1 }`."""
    rows = np.flatnonzero(~sought.is_member & ~sought.is_called & _names_field(graph, sought))
    opener = receivers_of(graph, sought.use[rows])
    rows, opener = rows[opener != NONE], opener[opener != NONE]
    # The fields of a variant, as in `Shape::Circle { radius }`, are its enum's.
    is_variant = has_form(graph.forms[opener], UseForm.PATH) & (graph.qualifiers[opener] > NONE)
    rows = np.append(rows, rows[is_variant])
    name = np.append(words_of(graph, opener), graph.qualifiers[opener[is_variant]])
    is_own = (name == graph.words.number.get("Self", NONE)) & (sought.user[rows] != NONE)
    classes = graph.classes.meant_by(graph.files, sought.file[rows], name)
    classes[is_own] = class_around(graph, sought.user[rows[is_own]])
    row, symbol, confidence = _members(graph, sought, rows, classes)
    is_field = graph.symbols.is_field[symbol]
    return row[is_field], symbol[is_field], confidence[is_field]


def _as_variable(graph: Linked, sought: _Sought) -> _Found:
    """Resolves a variable to no symbol. In `let total = total()`, the name also means something else."""
    row, origin = variable_origins(graph, sought.use)
    is_namesake = (origin != NONE) & (words_of(graph, origin) == sought.word[row])
    is_namesake &= ~graph.mentions.is_member[graph.mentions.of_use[origin]]
    rows = np.setdiff1d(row, row[is_namesake])
    rows = rows[~(sought.is_called[rows] & graph.files.implicit_self[sought.file[rows]])]
    return rows, np.full(len(rows), NONE), np.zeros(len(rows))


def _behind_alias(graph: Linked, sought: _Sought) -> _Found:
    """Resolves an alias whose import was followed to a file."""
    found = [
        (row, symbol)
        for row in np.flatnonzero(sought.is_renamed).tolist()
        if (home := graph.homes[int(sought.use[row])]) != NONE
        for symbol in graph.imports.defined_as(home, int(sought.word[row]))
    ]
    row, symbol = np.array(found, np.int64).reshape(-1, 2).T
    return row, symbol, np.ones(len(row))


def _by_import(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `save()` and `store.save()` by following the import of `save` or `store`."""
    is_spelled_out = (sought.qualifier > NONE) == sought.is_member
    rows = np.flatnonzero(
        is_spelled_out & (sought.qualifier >= NONE) & ~sought.is_chained & ~sought.is_renamed
    )
    hit, symbol = graph.imports.symbols_for(sought.file[rows], sought.word[rows], sought.qualifier[rows])
    # A file with a wildcard import is asked about every word, and its own are better judged by their links.
    kept = (symbol == NONE) | (graph.symbols.file[symbol] != sought.file[rows[hit]])
    return rows[hit[kept]], symbol[kept], (symbol[kept] != NONE).astype(np.float64)


def _in_own_class(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `self.save()`, and a bare `save()` where the language allows it."""
    is_bare = (sought.qualifier == NONE) & ~sought.is_member & graph.files.implicit_self[sought.file]
    is_distinct = graph.words.is_compound[sought.word] | graph.words.is_capitalised[sought.word]
    rows = np.flatnonzero(((sought.qualifier == SELF) | is_bare) & (sought.user != NONE))
    row, symbol, confidence = _members(graph, sought, rows, class_around(graph, sought.user[rows]))
    # A plain word by itself is more often a variable than a method.
    kept = (~is_bare | sought.is_called | is_distinct)[row] | graph.symbols.is_field[symbol]
    return row[kept], symbol[kept], confidence[kept]


def _in_base_class(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `super.save()`."""
    rows = np.flatnonzero((sought.qualifier == SUPER) & (sought.user != NONE))
    child, bases = graph.classes.bases_of(class_around(graph, sought.user[rows]))
    return _members(graph, sought, rows[child], bases)


def _in_named_class(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `Store.save()`, but leaves `app.Store.save()` and `db::Store::save()` to declared types."""
    is_field = flags_for(graph.symbols.word[graph.symbols.is_field], len(graph.words.number))
    rows = np.flatnonzero(sought.qualifier > NONE)
    is_typed = (sought.is_chained & graph.files.declares_types[sought.file])[rows]
    return _in_qualifier(
        graph, sought, rows[~(is_typed & (is_field[sought.qualifier[rows]] | sought.is_path[rows]))]
    )


def _in_class_of_path(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `db::Store::save()` by the name `Store`, when the path could not be followed."""
    return _in_qualifier(
        graph, sought, np.flatnonzero(sought.is_path & sought.is_chained & (sought.qualifier > NONE))
    )


def _in_qualifier(graph: Linked, sought: _Sought, rows: Numbers) -> _Found:
    classes = graph.classes.meant_by(graph.files, sought.file[rows], sought.qualifier[rows])
    return _members(graph, sought, rows, classes)


def _in_standard_library(graph: Linked, sought: _Sought) -> _Found:
    """Resolves Rust's `std::fs::File::open` to no symbol, even if the project has an `fs::File`."""
    rows = np.flatnonzero(sought.is_path & sought.is_chained & graph.files.declares_types[sought.file])
    root = sought.use[rows]
    while (is_inner := graph.mentions.is_member[graph.mentions.of_use[root]]).any():
        root[is_inner] = receivers_of(graph, root[is_inner])
        rows, root = rows[root != NONE], root[root != NONE]
    rows = rows[words_of(graph, root) == graph.words.number.get("std", NONE)]
    return rows, np.full(len(rows), NONE), np.zeros(len(rows))


def _in_receivers_class(graph: Linked, sought: _Sought, receivers: Typed) -> _Found:
    """Resolves `item.save()` by the type that was inferred for `item`."""
    order = np.argsort(sought.use, kind="stable")
    typed, position = matches(sought.use[order], np.where(receivers.type == NONE, NONE, receivers.use))
    return _members(graph, sought, order[position], receivers.type[typed])


def _in_named_module(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `store.save()` where the file imports `store`, and an alias whose module is known."""
    files, symbols, mentions = graph.files, graph.symbols, graph.mentions
    qualifies = flags_for(sought.qualifier[sought.qualifier > NONE], len(graph.words.number))
    imports = np.flatnonzero(qualifies[mentions.word] & mentions.is_imported)
    is_imported = np.isin(
        pair_keys(sought.file, sought.qualifier), pair_keys(mentions.file[imports], mentions.word[imports])
    )
    is_path = files.sees_project[sought.file] | ~sought.is_member | sought.is_path
    rows = np.flatnonzero((sought.qualifier > NONE) & (is_imported | is_path))

    in_module = np.flatnonzero(qualifies[files.module][symbols.file] & (symbols.owner == NONE))
    in_package = np.flatnonzero(qualifies[files.package][symbols.file] & (symbols.owner == NONE))
    candidates = np.concatenate((in_module, in_package))
    home = np.concatenate((files.module[symbols.file[in_module]], files.package[symbols.file[in_package]]))
    _, first = np.unique(pair_keys(home, candidates), return_index=True)
    keys = pair_keys(home[first], symbols.word[candidates[first]])
    order = np.argsort(keys, kind="stable")
    hit, position = matches(keys[order], pair_keys(sought.qualifier[rows], sought.word[rows]))
    row, symbol = rows[hit], candidates[first][order][position]

    source, target = sought.file[row], symbols.file[symbol]
    kept = (files.family[source] == files.family[target]) & (files.is_test[source] | ~files.is_test[target])
    kept &= source != target
    return row[kept], symbol[kept], _shared_among_rivals(graph, row[kept], symbol[kept])


def _in_class_spelled_alike(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `self.order_store.save()` to `OrderStore.save`."""
    rows = np.flatnonzero((sought.qualifier > NONE) & sought.is_member)
    variables, of_row = np.unique(sought.qualifier[rows], return_inverse=True)
    number, spellings = graph.words.number, graph.words.spellings
    alike = [number.get(_as_class_name(spellings[word]), NONE) for word in variables.tolist()]
    name = np.array(alike, np.int64)[of_row]
    rows, name = rows[name != NONE], name[name != NONE]
    row, symbol, confidence = _members(
        graph, sought, rows, graph.classes.meant_by(graph.files, sought.file[rows], name)
    )
    return row, symbol, _INFERRED * confidence


def _in_class_nearby(graph: Linked, sought: _Sought) -> _Found:
    """Resolves `item.save()` by the classes that the same function names, as in `item: Store`."""
    mentions, words = graph.mentions, len(graph.words.number)
    on_variable = sought.is_member & ~sought.is_chained & (sought.qualifier >= NONE)
    rows = np.flatnonzero(on_variable & (sought.user != NONE))
    if not len(rows):
        return rows, rows, np.zeros(0)
    nearby = np.flatnonzero(flags_for(sought.user[rows], len(graph.symbols.word)).take(graph.users))
    is_type = flags_for(graph.symbols.word[graph.symbols.kind == SymbolKind.TYPE], words)
    nearby = nearby[is_type[mentions.word[mentions.of_use[nearby]]]]
    nearby = nearby[np.argsort(graph.users[nearby], kind="stable")]
    mention = mentions.of_use[nearby]
    classes = graph.classes.meant_by(graph.files, mentions.file[mention], mentions.word[mention])
    hit, position = matches(graph.users[nearby], sought.user[rows])
    row, symbol, confidence = _members(graph, sought, rows[hit], classes[position])
    return row, symbol, _INFERRED * confidence


def _by_link(graph: Linked, sought: _Sought) -> _Found:
    """Gives a use the links of its file's mention: to fields or to other symbols, whichever are better."""
    symbols, words = graph.symbols, graph.words
    names_field = _names_field(graph, sought) & sought.is_member
    found = [_linked(graph, sought, graph.links)]
    if (reads := names_field & ~sought.is_called).any():
        tables = Linkable(words, graph.files, symbols, graph.mentions, graph.sites)
        links = link_fields(tables, np.unique(graph.mentions.of_use[sought.use[reads]]))
        found.append(_linked(graph, sought, links, reads))
    row, symbol, confidence, evidence, is_guess = map(np.concatenate, zip(*found, strict=True))
    best = np.zeros(len(sought.use), evidence.dtype)
    np.maximum.at(best, row, evidence)
    is_best, is_field = evidence == best[row], symbols.is_field[symbol]
    has_rival = np.isin(row, row[is_best & is_field]) & np.isin(row, row[is_best & ~is_field])
    confidence *= np.select([~is_best, has_rival], [_PLAIN_MEMBER, 0.5], 1)

    is_free = symbols.owner[symbol] == NONE
    is_plain = ~words.is_compound[sought.word[row]] & (symbols.kind[symbol] != SymbolKind.TYPE)
    is_doubtful = sought.is_member[row] & is_plain & ~is_free
    # `config.load_dotenv` reads the field, and has nothing to do with a function of that name.
    is_doubtful |= names_field[row] & is_free & ~sought.is_called[row] & ~sought.is_path[row]
    # A plain word that is not called, such as Rust's `str`, is seldom a function that is passed on.
    is_named_only = (
        ~sought.is_member[row] & ~sought.is_called[row] & graph.files.dot_reads_field[sought.file[row]]
    )
    is_doubtful |= is_named_only & is_plain & (symbols.kind[symbol] == SymbolKind.FUNCTION)
    # In Rust and Java most receivers have a known type, and a file that uses a member names its class.
    is_typed = (graph.files.dot_reads_field & graph.files.declares_types)[sought.file[row]]
    is_doubtful |= is_typed & ~is_free & (evidence < Evidence.NAMED)
    # Nor does a file there mean one of several namesakes without naming its module.
    is_doubtful |= is_typed & (evidence < Evidence.NAMED) & (_shared_among_rivals(graph, row, symbol) < 1)
    # Nor a type or a constant of another file without importing it.
    is_unimported = (
        is_typed
        & is_guess
        & ~sought.is_member[row]
        & ~graph.mentions.is_imported[graph.mentions.of_use[sought.use[row]]]
    )
    is_doubtful |= is_unimported & (symbols.kind[symbol] != SymbolKind.FUNCTION)
    # The rules above have looked in the user's class and its bases, so this is a library's member.
    is_doubtful |= sought.qualifier[row] < NONE
    is_doubtful |= _lacks_import(graph, sought.where(row), symbol, is_guess)
    confidence[is_doubtful] *= _PLAIN_MEMBER
    return row, symbol, confidence


def _linked(
    graph: Linked, sought: _Sought, links: Links, among: Mask | bool = True
) -> tuple[Numbers, Numbers, Weights, Numbers, Mask]:
    """Follows the links of some sought uses. Returns rows, symbols, weights, evidence and `is_guess`."""
    sites = graph.sites
    mention = np.where(among, graph.mentions.of_use[sought.use], NONE)
    followed = np.flatnonzero(flags_for(mention, len(graph.mentions.file)).take(links.mention))
    followed = followed[np.argsort(links.mention[followed], kind="stable")]
    row, position = matches(links.mention[followed], mention)
    link = followed[position]
    candidates = np.flatnonzero(flags_for(links.site[link], len(sites.size)).take(sites.of_symbol))
    candidates = candidates[np.argsort(sites.of_symbol[candidates], kind="stable")]
    hit, position = matches(sites.of_symbol[candidates], links.site[link])
    fits = _can_mean(graph, sought.where(row[hit]), candidates[position])
    row, link, symbol = row[hit[fits]], link[hit[fits]], candidates[position[fits]]
    weight = links.weight[link] / sites.size[links.site[link]]
    return row, symbol, weight, links.evidence[link], links.is_guess[link]


def _names_field(graph: Linked, sought: _Sought) -> Mask:
    return flags_for(graph.symbols.word[graph.symbols.is_field], len(graph.words.number))[sought.word]


def _lacks_import(graph: Linked, sought: _Sought, symbol: Numbers, is_guess: Mask) -> Mask:
    """Marks the uses that would need an import to mean the symbol beside them, and shows none."""
    imports, mentions, file = graph.imports, graph.mentions, sought.file
    needs_one = graph.files.lists_imports[file] & imports.has_any[file] & (graph.symbols.file[symbol] != file)
    is_unlisted = is_guess | ~mentions.is_imported[mentions.of_use[sought.use]]
    on_variable = ~sought.is_chained & ~imports.may_bind(file, sought.qualifier)
    lacks: Mask = needs_one & np.where(
        sought.is_member, on_variable & (graph.symbols.owner[symbol] == NONE), is_unlisted
    )
    return lacks


_CERTAIN_RULES = (
    _as_key,
    _as_variable,
    _behind_alias,
    _in_own_class,
    _in_base_class,
    _by_import,
    _in_standard_library,
    _in_named_class,
)
_GUESSES = (_in_class_spelled_alike, _in_class_nearby, _by_link)


def _members(graph: Linked, sought: _Sought, rows: Numbers, classes: Numbers) -> _Found:
    """Looks for the word of each of `rows` in the class beside it."""
    hit, symbol = graph.classes.look_up(classes, sought.word[rows])
    row, symbol = np.divmod(np.unique(pair_keys(rows[hit], symbol)), 2**32)
    return row, symbol, _shared_among_rivals(graph, row, symbol)


def _shared_among_rivals(graph: Linked, row: Numbers, symbol: Numbers) -> Weights:
    """Divides each use's confidence among its symbols. Overloads and prototypes are not rivals."""
    is_member = graph.symbols.owner[symbol] != NONE
    place = np.where(is_member, graph.classes.of_member[symbol], graph.symbols.file[symbol])
    distinct = np.unique(pair_keys(row, place)) >> 32
    share: Weights = 1 / np.bincount(distinct)[row]
    return share


def _as_class_name(variable: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in variable.lstrip("$").split("_"))
