"""Scores how much each symbol matters to someone who knows nothing else of the project."""

import numpy as np

from elbowroom.services.code.graph.links import Links, Mentions, Sites
from elbowroom.services.code.graph.tables import (
    Files,
    Mask,
    Symbols,
    Uses,
    Weights,
    Words,
    class_keys,
    flags_for,
    redeclarations,
    totals,
)
from elbowroom.services.code.parse.outline import NONE, SymbolKind

# Use by its own file or by tests shows less than use by the rest of the product.
_OWN_FILE_VOTE = 0.3
_TEST_VOTE = 0.2

# With nothing to show that `.to_string()` is ours, it is most often the standard library's.
_GUESSED_MEMBER_VOTE = 0.3

# A name defined in this many files is a convention, such as `run`, and no one of them is special.
_MANY_DEFINITIONS = 5
_LEADING_SHARE = 0.4

_DISTINCTIVE_LENGTH = 8


def importance_of(
    words: Words, files: Files, symbols: Symbols, uses: Uses, mentions: Mentions, sites: Sites, links: Links
) -> Weights:
    """Returns each symbol's score: the references to it, scaled by its length, its name and its place."""
    linked = np.flatnonzero(flags_for(links.mention, len(mentions.file)).take(mentions.of_use))
    mention, user = mentions.of_use[linked], uses.user[linked]

    def references(counted: Mask) -> Weights:
        """Totals the uses of each symbol, among those of the `linked` ones that are `counted`.

        Confidence is squared, so that many doubtful uses cannot outvote one certain use.
        """
        users = np.bincount(mention[counted], minlength=len(mentions.file))
        votes = links.weight**2 * np.sqrt(users[links.mention])
        votes[links.source == links.target] *= _OWN_FILE_VOTE
        votes[links.is_guess & mentions.is_member[links.mention]] *= _GUESSED_MEMBER_VOTE
        return (totals(links.site, votes, len(sites.size)) / sites.size)[sites.of_symbol] * ~sites.is_overload

    in_test = files.is_test[mentions.file[mention]] | np.append(symbols.is_test, False)[user]
    in_generated = np.append(symbols.is_generated, False)[user]
    by_product, by_tests = references(~in_test & ~in_generated), references(in_test)
    word = symbols.word
    is_member = symbols.owner != NONE
    direct = by_product + _TEST_VOTE * by_tests
    is_conventional = _conventions(files, symbols, sites, direct)

    # Of two symbols used alike, the longer has more behind it.
    importance: Weights = np.sqrt(
        direct + _through_members(words, files, symbols, direct * ~is_conventional) + 0.1
    )
    importance *= symbols.lines.astype(np.float64) ** 0.15
    for factor, applies in (
        (0.1, words.is_private[word]),
        (0.1, is_conventional),
        (0.1, symbols.is_test),
        (0.1, symbols.is_generated & (by_product < 5)),
        (0.1, files.is_named_for_tests[symbols.file] & (by_tests > by_product)),
        (0.3, symbols.is_detail),
        (0.3, files.is_peripheral[symbols.file]),
        (0.3, redeclarations(files, symbols, ~symbols.is_test & ~sites.is_overload)),
        (0.3, word == symbols.owner),  # A constructor, which every use of its class seems to mean.
        (0.5, symbols.kind == SymbolKind.CONSTANT),
        (0.7, is_member),
        (0.5, is_member & ~words.is_compound[word] & (symbols.kind != SymbolKind.TYPE)),
        (1.3, words.is_compound[word] & (words.length[word] >= _DISTINCTIVE_LENGTH)),
    ):
        importance[applies] *= factor
    return importance


def _conventions(files: Files, symbols: Symbols, sites: Sites, references: Weights) -> Mask:
    """Marks the symbols whose name is defined in many places.

    Of many types called `Handler`, one that takes much of the use is exempt.
    """
    name = symbols.word * 2 + (symbols.owner != NONE)
    is_core = (
        ~symbols.is_test & ~symbols.is_generated & ~files.is_peripheral[symbols.file] & ~symbols.is_field
    )
    definitions = totals(name[sites.symbol], is_core[sites.symbol])[name]
    stands_out = (symbols.kind == SymbolKind.TYPE) & (
        references > _LEADING_SHARE * totals(name, references)[name]
    )
    conventions: Mask = (definitions >= _MANY_DEFINITIONS) & ~stands_out
    return conventions


def _through_members(words: Words, files: Files, symbols: Symbols, references: Weights) -> Weights:
    """Returns each class's share of the references to its methods.

    A class is often used without being named.
    """
    as_class, as_member = class_keys(words, files, symbols)
    is_type, is_used_member = symbols.kind == SymbolKind.TYPE, (symbols.owner != NONE) & (references > 0)
    _, classes = np.unique(
        np.concatenate((as_class[is_type], as_member[is_used_member])), return_inverse=True
    )
    own, owner = np.split(classes, [np.count_nonzero(is_type)])
    share = np.zeros(len(references))
    share[is_type] = 0.2 * totals(owner, references[is_used_member], len(classes))[own]
    return share
