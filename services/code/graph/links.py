"""Works out which definition each use of a word refers to.

Nothing is compiled, so this weighs evidence. A *mention* is one file's uses of one word, either bare or as
a member. A *site* is one file's definitions of one word. A *link* joins a mention to a site.

Fields have names such as `id`, which all code uses. They are linked only when a map asks about a use.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.tables import (
    Files,
    Mask,
    Numbers,
    Overlap,
    Symbols,
    Uses,
    Weights,
    Words,
    flags_for,
    has_form,
    repeats,
    starts_of,
    totals,
)
from elbowroom.services.code.parse.outline import NONE, SymbolKind, UseForm

# A mention considers this many sites on either side of its own path, which keeps the work linear.
_NEARBY_SITES = 8
_NEARBY_TEST_SITES = 2

# A mention has up to 20 candidates, each weighed in some 30 arrays, so this bounds the peak of memory.
_MENTIONS_AT_ONCE = 100_000

# All the guesses at one name share this much weight. If a hundred files say `.append` and none shows
# that it means ours, it is a library's. A compound name is far less often a coincidence.
_GUESSES_PLAIN = 2.0
_GUESSES_TYPE = 8.0
_GUESSES_COMPOUND = 20.0

# A plain word is most often a variable, a module or a library's method, unless its use says otherwise.
_COINCIDENCE = 0.15

# A flag above those of `UseForm`, for a use that is not an import.
_IN_CODE = np.uint8(max(UseForm) << 1)


class Evidence(IntEnum):
    """The grounds for linking a mention to a site, weakest first."""

    IMPOSSIBLE = 0
    GUESS = 1
    VISIBLE = 2  # The language lets the file see it, or the file imports its folder.
    NAMED = 3  # The file imports its module, or names its class, or shares its package.
    SAME_FILE = 4


@frozen(eq=False)
class Mentions:
    """A table with one row for each mention. `of_use` gives the mention that each use belongs to."""

    file: Numbers
    word: Numbers
    is_member: Mask
    is_called: Mask
    is_imported: Mask
    is_renamed: Mask  # The file spells an alias, so it does not mean a definition of its own.
    is_in_code: Mask  # False if the word occurs only in imports.
    of_use: Numbers


@frozen(eq=False)
class Sites:
    """A table with one row for each site. `of_symbol` and `is_overload` have one row for each symbol."""

    symbol: Numbers  # The site's first symbol.
    size: Weights  # How many symbols it has, counting overloads as one.
    is_private: Mask
    of_symbol: Numbers
    is_overload: Mask  # A longer symbol has the same file, owner and name.


@frozen(eq=False)
class Links:
    """A table with one row for each link."""

    mention: Numbers
    site: Numbers
    source: Numbers  # The mention's file.
    target: Numbers  # The site's file.
    weight: Weights  # From 0 to 1: the confidence in the link.
    evidence: Numbers
    is_guess: Mask


class Linkable(NamedTuple):
    """The tables from which links are worked out."""

    words: Words
    files: Files
    symbols: Symbols
    mentions: Mentions
    sites: Sites


def gather_mentions(uses: Uses) -> Mentions:
    """Groups uses into mentions."""
    keys = np.add(uses.slot * 2, uses.form & np.uint8(UseForm.MEMBER), dtype=np.intp)
    is_mentioned = np.zeros(2 * len(uses.word_of_slot), np.bool_)
    is_mentioned[keys] = True
    mentioned = np.flatnonzero(is_mentioned)
    number = np.empty(len(is_mentioned), np.int32)
    number[mentioned] = np.arange(len(mentioned), dtype=np.int32)
    of_use = number.take(keys)
    slot = mentioned >> 1
    forms = np.zeros(len(slot), np.uint8)
    np.bitwise_or.at(forms, of_use, uses.form | ~has_form(uses.form, UseForm.IMPORTED) * _IN_CODE)
    return Mentions(
        file=uses.file_of_slot[slot],
        word=uses.word_of_slot[slot],
        is_member=has_form(forms, UseForm.MEMBER),
        is_called=has_form(forms, UseForm.CALLED),
        is_imported=has_form(forms, UseForm.IMPORTED | UseForm.RENAMED),
        is_renamed=has_form(forms, UseForm.RENAMED),
        is_in_code=forms & _IN_CODE > 0,
        of_use=of_use,
    )


def gather_sites(files: Files, symbols: Symbols) -> Sites:
    """Groups symbols into sites, ordered by bucket and then file, so that bisection finds nearby ones."""
    bucket = _bucket(files, symbols.file, symbols.word, symbols.is_field, symbols.is_test)
    keys = (bucket * len(files.folder) + symbols.file) * 2 + (symbols.owner != NONE)
    _, first, of_symbol = np.unique(keys, return_index=True, return_inverse=True)
    is_overload = repeats(symbols.lines, symbols.owner, of_symbol)
    is_private = totals(of_symbol, ~symbols.is_private) == 0
    return Sites(first, totals(of_symbol, ~is_overload), is_private, of_symbol, is_overload)


def link(tables: Linkable) -> Links:
    """Links each mention to the candidate sites for which it has the strongest evidence."""
    sought = _mentions_of(tables, tables.symbols.word[~tables.symbols.is_field])
    chunks = np.array_split(sought, len(sought) // _MENTIONS_AT_ONCE + 1)
    return _joined(tables, [_best_candidates(tables, chunk) for chunk in chunks])


def link_fields(tables: Linkable, sought: Numbers) -> Links:
    """Links the `sought` mentions to fields."""
    return _weighted(tables, *_best_candidates(tables, sought, to_fields=True))


def relink(before: Linkable, links: Links, after: Linkable, overlap: Overlap) -> Links:
    """Returns what `link(after)` would, given the `links` of `before`.

    Evidence depends only on the two files that a link joins. So a mention keeps its links unless its own file
    changed, or one with a candidate for it. Weights depend on the whole project.
    """
    old, new = before.mentions, after.mentions
    # What an alias stands for depends on other files too.
    sources = overlap.without(old.file[old.is_renamed], new.file[new.is_renamed])
    moved = sources.renumbering(old.file, new.file)
    is_stale = np.append(~sources.after[new.file], True)  # The last is for `NONE`.
    is_stale[moved[_with_candidates_in(before, ~overlap.before)]] = True
    is_stale[_with_candidates_in(after, ~overlap.after)] = True

    mention = moved[links.mention]
    is_kept = ~is_stale[mention]
    symbol = before.sites.symbol[links.site[is_kept]]
    site = after.sites.of_symbol[overlap.renumbering(before.symbols.file, after.symbols.file)[symbol]]
    kept = mention[is_kept], site, links.evidence[is_kept]
    redone = _best_candidates(after, np.flatnonzero(is_stale[:-1]))
    return _joined(after, [kept, redone])


def _joined(tables: Linkable, parts: list[tuple[Numbers, Numbers, Numbers]]) -> Links:
    """Makes links of some mentions, sites and evidence, in an order that does not depend on the parts."""
    mention, site, evidence = map(np.concatenate, zip(*parts, strict=True))
    to_test = tables.symbols.is_test[tables.sites.symbol][site]
    order = np.argsort(to_test * len(tables.mentions.file) + mention, kind="stable")
    return _weighted(tables, mention[order], site[order].astype(np.int32), evidence[order])


def _mentions_of(tables: Linkable, word: Numbers) -> Numbers:
    return np.flatnonzero(flags_for(word, len(tables.words.number)).take(tables.mentions.word))


def _with_candidates_in(tables: Linkable, chosen_files: Mask) -> Numbers:
    """Returns the mentions that have a candidate site in one of the chosen files."""
    symbols = tables.symbols
    is_chosen = chosen_files[symbols.file]
    mention, start, length = _candidates(tables, _mentions_of(tables, symbols.word[is_chosen]))
    chosen_before = starts_of(is_chosen[tables.sites.symbol])
    return mention.compress(chosen_before[start + length] > chosen_before[start])


def _best_candidates(
    tables: Linkable, sought: Numbers, to_fields: bool = False
) -> tuple[Numbers, Numbers, Numbers]:
    """Returns a mention, a site and the evidence for each link of the `sought` mentions."""
    words, files, symbols, mentions, sites = tables
    mention, start, length = _candidates(tables, sought, to_fields)
    offsets = starts_of(length)
    site = np.arange(offsets[-1], dtype=np.int32) + np.repeat((start - offsets[:-1]).astype(np.int32), length)
    mention = np.repeat(mention, length)
    evidence = _weigh_evidence(words, files, symbols, mentions, mention, sites.symbol[site])
    # Tests inside a product's file, as Rust has them, use that file's test code alone.
    is_hidden = sites.is_private[site] | (
        symbols.is_test[sites.symbol[site]] & ~files.is_test[mentions.file[mention]]
    )
    evidence[is_hidden & (evidence != Evidence.SAME_FILE)] = Evidence.IMPOSSIBLE
    best = np.zeros(len(mentions.file), np.int8)
    np.maximum.at(best, mention, evidence)
    kept = (evidence == best[mention]) & (evidence > Evidence.IMPOSSIBLE)
    return mention[kept], site[kept], evidence[kept]


def _weighted(tables: Linkable, mention: Numbers, site: Numbers, evidence: Numbers) -> Links:
    words, files, symbols, mentions, sites = tables
    symbol = sites.symbol[site]
    weight = _confidence(words, files, symbols, mentions, mention, symbol, evidence)
    source, target = mentions.file[mention], symbols.file[symbol]
    return Links(mention, site, source, target, weight, evidence, evidence == Evidence.GUESS)


def _confidence(
    words: Words,
    files: Files,
    symbols: Symbols,
    mentions: Mentions,
    mention: Numbers,
    symbol: Numbers,
    evidence: Numbers,
) -> Weights:
    """Returns each link's weight, lowered where it has rivals, is a guess, or may be a coincidence."""
    word, kind = mentions.word[mention], symbols.kind[symbol]
    share = 1 / np.bincount(mention)[mention]

    is_guess = evidence == Evidence.GUESS
    in_usual_form = mentions.is_member[mention] == (symbols.owner[symbol] != NONE)
    allowance = np.select(
        [in_usual_form & words.is_compound[word], kind == SymbolKind.TYPE],
        [_GUESSES_COMPOUND, _GUESSES_TYPE],
        _GUESSES_PLAIN,
    )
    guesses = totals(word, share * is_guess)[word]
    weight: Weights = share * np.where(is_guess, allowance / np.maximum(guesses, allowance), 1)

    is_plain = ~words.is_capitalised[word] & ~words.is_compound[word] & (kind != SymbolKind.TYPE)
    # A file may name a class that has `map` and still mean a library's, if most files that say `.map` do.
    is_others_member = is_plain & mentions.is_member[mention] & (symbols.owner[symbol] != NONE)
    is_others_member &= evidence != Evidence.SAME_FILE
    in_product = is_others_member & ~files.is_test[mentions.file[mention]]
    backed, every = (totals(word, share * which)[word] + 1 for which in (in_product & ~is_guess, in_product))
    weight *= np.where(is_others_member & ~is_guess, np.minimum(2 * backed / every, 1), 1)

    is_own_constant = (evidence == Evidence.SAME_FILE) & (kind == SymbolKind.CONSTANT)
    is_called = mentions.is_called[mention]
    is_variable = ~is_called & ~mentions.is_imported[mention] & ~is_own_constant
    is_module = ~is_called & (kind == SymbolKind.FUNCTION) & np.isin(word, (files.module, files.package))
    is_foreign_method = is_guess & mentions.is_member[mention] & ~in_usual_form
    weight[is_plain & (is_variable | is_module | is_foreign_method)] *= _COINCIDENCE
    return weight


def _candidates(
    tables: Linkable, sought: Numbers, to_fields: bool = False
) -> tuple[Numbers, Numbers, Numbers]:
    """Returns runs of nearby sites of each sought mention's word, as a mention, a first site and a length.

    Only a test can refer to a definition in tests. Those runs come after all the others.
    """
    _, files, symbols, mentions, sites = tables
    stride = len(files.folder)
    file, word = symbols.file[sites.symbol], symbols.word[sites.symbol]
    places = (
        _bucket(files, file, word, symbols.is_field[sites.symbol], symbols.is_test[sites.symbol]) * stride
        + file
    )
    has_tests = files.is_test | (totals(symbols.file, symbols.is_test, stride) > 0)
    in_tests = sought[has_tests[mentions.file[sought]]]
    mention = np.concatenate((sought, in_tests)).astype(np.int32)
    in_test_bucket = np.arange(len(mention)) >= len(sought)
    bucket = (
        _bucket(files, mentions.file[mention], mentions.word[mention], to_fields, in_test_bucket) * stride
    )
    low, here, high = (
        np.searchsorted(places, bucket + offset) for offset in (0, mentions.file[mention], stride)
    )
    reach = np.where(in_test_bucket, _NEARBY_TEST_SITES, _NEARBY_SITES)
    start = np.maximum(low, np.minimum(here - reach, high - 2 * reach))
    return mention, start, np.minimum(high, start + 2 * reach) - start


def _weigh_evidence(
    words: Words, files: Files, symbols: Symbols, mentions: Mentions, mention: Numbers, symbol: Numbers
) -> Numbers:
    """Returns the `Evidence` for each pair of a mention and a symbol."""
    source, target = mentions.file[mention], symbols.file[symbol]
    word, owner = mentions.word[mention], symbols.owner[symbol]
    is_source = flags_for(source, len(files.folder))
    around = np.flatnonzero(is_source.take(mentions.file))
    said = _key(words, mentions.file[around], mentions.word[around])
    imported = np.sort(said[mentions.is_imported[around]])
    members = np.flatnonzero(is_source[symbols.file] & (symbols.owner != NONE))
    classes = np.sort(np.concatenate((said, _key(words, symbols.file[members], symbols.owner[members]))))

    is_member, is_owned = mentions.is_member[mention], owner != NONE
    is_type = symbols.kind[symbol] == SymbolKind.TYPE
    is_imported = mentions.is_imported[mention]
    is_distinct = words.is_compound[word] | is_type
    same_folder = (files.folder[source] == files.folder[target]) & files.sees_folder[source]
    module, package = (_key(words, source, name[target]) for name in (files.module, files.package))
    may_import = is_distinct | ~is_owned
    imports_module, imports_package = (_contains(imported, name, may_import) for name in (module, package))
    names_owner = _contains(classes, _key(words, source, owner), is_owned)

    of_member = _first_matching(
        (~is_member & ~files.implicit_self[source], Evidence.IMPOSSIBLE),
        # A class's name means its constructor only where it is called.
        ((word == owner) & ~mentions.is_called[mention], Evidence.IMPOSSIBLE),
        (source == target, Evidence.SAME_FILE),
        (names_owner, Evidence.NAMED),
        (is_distinct & (imports_module | imports_package | same_folder), Evidence.VISIBLE),
    )
    # `text.join` is not the `join` of every module that the file imports from.
    in_code = np.sort(said[mentions.is_in_code[around]])
    may_qualify = is_member & ~is_owned
    # Nor does `task.watch()` go through the module `watch`, just by spelling its name.
    through_module = _contains(in_code, module, may_qualify) & (
        imports_module | (word != files.module[target])
    )
    is_qualified = through_module | (is_member & is_distinct) | _contains(in_code, package, may_qualify)
    in_scope = is_qualified | is_imported | files.sees_project[source]
    of_global = _first_matching(
        ((source == target) & ~is_member & ~mentions.is_renamed[mention], Evidence.SAME_FILE),
        (source == target, Evidence.IMPOSSIBLE),
        ((imports_module & in_scope) | (same_folder & ~is_member), Evidence.NAMED),
        ((imports_package & in_scope) | through_module, Evidence.VISIBLE),
        (files.sees_project[source] & is_distinct, Evidence.VISIBLE),
    )
    return np.where(is_owned, of_member, of_global)


def _first_matching(*rules: tuple[Mask, Evidence]) -> Numbers:
    """Returns, for each row, the evidence of the first rule that matches it, or else `GUESS`."""
    conditions = [condition for condition, _ in rules]
    return np.select(conditions, [np.int8(evidence) for _, evidence in rules], np.int8(Evidence.GUESS))


def _bucket(files: Files, file: Numbers, word: Numbers, is_field: Mask | bool, is_test: Mask) -> Numbers:
    """Returns a sort key that groups definitions by word and language family, with fields and tests apart."""
    families = int(files.family.max(initial=0)) + 1
    bucket: Numbers = (word.astype(np.int64) * families + files.family[file]) * 4 + is_field * 2 + is_test
    return bucket


def _key(words: Words, file: Numbers, word: Numbers) -> Numbers:
    return file.astype(np.int64) * len(words.number) + word


def _contains(ordered: Numbers, keys: Numbers, among: Mask) -> Mask:
    """Marks the `keys` that occur in the sorted array `ordered`.

    These searches are most of the cost of linking, so none is made for a row outside `among`.
    """
    sought = keys[among]
    found = np.zeros(len(keys), np.bool_)
    found[among] = np.append(ordered, NONE)[np.searchsorted(ordered, sought)] == sought
    return found
