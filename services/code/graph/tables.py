"""The NumPy tables that describe a project, with one numbering for files, words and symbols."""

from collections.abc import Mapping, Sequence
from operator import eq

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from elbowroom.services.code.graph.numbering import WordNumbers
from elbowroom.services.code.parse.outline import NONE, SUPER, Outline, UseForm

Numbers = NDArray[np.integer]
Weights = NDArray[np.floating]
Mask = NDArray[np.bool_]


@frozen(eq=False)
class Words:
    """A table with one row for each distinct word, in order of first appearance.

    `number` gives the row of a spelling. `of_slot` gives it for each word of each file, which is a *slot*.
    """

    number: WordNumbers
    is_compound: Mask
    is_capitalised: Mask
    is_private: Mask
    length: Numbers
    of_slot: Numbers
    slots: Numbers  # How many each file has.

    @property
    def spellings(self) -> Sequence[str]:
        return self.number.spellings


@frozen(eq=False)
class Files:
    """A table with one row for each source file, in path order."""

    is_test: Mask
    is_named_for_tests: Mask
    is_peripheral: Mask
    is_header: Mask
    folder: Numbers
    module: Numbers  # The word by which other files import this one.
    package: Numbers  # The word by which they import its folder.
    family: Numbers
    sees_folder: Mask
    sees_project: Mask
    implicit_self: Mask
    lists_imports: Mask
    dot_reads_field: Mask
    declares_types: Mask
    is_misread: Mask
    first_symbol: Numbers  # One longer than the other columns, like the next.
    first_use: Numbers


@frozen(eq=False)
class Symbols:
    """A table with one row for each symbol. `word` and `owner` are rows of `Words`; `owner` may be `NONE`."""

    file: Numbers
    word: Numbers
    owner: Numbers
    kind: Numbers
    preamble_line: Numbers  # Where the comments and decorators above it start. Lines count from 1.
    first_line: Numbers
    lines: Numbers
    is_test: Mask
    is_generated: Mask
    is_detail: Mask
    is_field: Mask
    is_private: Mask


@frozen(eq=False)
class Uses:
    """A table with one row for each use. `slot` indexes the last two columns."""

    slot: Numbers
    user: Numbers
    form: Numbers
    qualifier: Numbers  # The word before its dot, or `SELF`, `SUPER` or `NONE`.
    file_of_slot: Numbers
    word_of_slot: Numbers


@frozen(eq=False)
class Relations:
    """What files say about other names, as `Outline` describes it."""

    bindings: Numbers  # Each row is a file, followed by `BINDING_COLUMNS`.
    subtypes: Numbers


@frozen(eq=False)
class Overlap:
    """The files that two versions of a project have in common, with the same outline.

    Both versions number their files in path order, so the rows of those files correspond one to one.
    """

    before: Mask
    after: Mask

    def renumbering(self, file_before: Numbers, file_after: Numbers) -> Numbers:
        """Returns where each row of a table is now, or `NONE`, given each row's file in both versions."""
        rows = np.full(len(file_before), NONE, np.int32)
        rows[self.before[file_before]] = np.flatnonzero(self.after[file_after])
        return rows

    def without(self, before: Numbers, after: Numbers) -> "Overlap":
        """Returns the overlap less some files, which are given by their numbers in either version."""
        kept = ~flags_for(before, len(self.before))[np.flatnonzero(self.before)]
        kept &= ~flags_for(after, len(self.after))[np.flatnonzero(self.after)]
        narrowed = Overlap(self.before.copy(), self.after.copy())
        narrowed.before[self.before] = narrowed.after[self.after] = kept
        return narrowed


def overlap_of(before: Mapping[str, Outline], after: Mapping[str, Outline]) -> Overlap:
    """Compares two versions of a project. Each lists its outlines in path order."""
    is_same = np.fromiter(map(eq, map(before.get, after), after.values()), np.bool_, len(after))
    was_same = np.fromiter(map(eq, map(after.get, before), before.values()), np.bool_, len(before))
    return Overlap(was_same, is_same)


def class_keys(words: Words, files: Files, symbols: Symbols) -> tuple[Numbers, Numbers]:
    """Returns a key for each symbol and one for its owner, so that a member's second equals its class's
    first.

    A class's methods may be anywhere in its folder.
    """
    place = files.folder[symbols.file].astype(np.int64) * (len(words.number) + 1)
    return place + symbols.word, place + symbols.owner


def redeclarations(files: Files, symbols: Symbols, among: Mask) -> Mask:
    """Marks the symbols whose name a longer symbol has in the same project-wide namespace.

    Examples are a C prototype and a reopened Ruby module.
    """
    rows = np.flatnonzero(among & files.sees_project[symbols.file] & ~symbols.is_private)
    keys = (symbols.word[rows], symbols.owner[rows], files.family[symbols.file[rows]])
    redeclared = np.zeros(len(among), np.bool_)
    redeclared[rows] = repeats(symbols.lines[rows], *keys)
    return redeclared


def repeats(rank: Numbers | Weights, *keys: Numbers) -> Mask:
    """Marks, among rows that agree in every key, all but the one of highest rank."""
    order = np.lexsort((-rank, *keys))
    is_repeat = np.zeros(len(order), np.bool_)
    is_repeat[order[1:]] = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
    return is_repeat


def starts_of(lengths: Sequence[int] | Numbers | Mask) -> Numbers:
    """Returns where each of some consecutive runs starts, followed by where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths))).astype(np.int32)


def totals(groups: Numbers, weights: Weights | Mask, size: int = 0) -> Weights:
    """Sums `weights` by group number, into an array of at least `size` entries."""
    return np.bincount(groups, weights, minlength=size).astype(np.float64, copy=False)


def greatest(groups: Numbers, weights: Weights, size: int) -> Weights:
    """Returns the greatest of the `weights` in each of `size` groups, or 0 if that is greater."""
    found = np.zeros(size)
    np.maximum.at(found, groups, weights)
    return found


def flags_for(rows: Sequence[int] | Numbers, size: int) -> Mask:
    """Marks `rows` among `size`. More flags follow, so that `NONE`, `SELF` and `SUPER` index a false one."""
    flags = np.zeros(size - SUPER, np.bool_)
    flags[rows] = True
    flags[size:] = False
    return flags


def has_form(forms: Numbers, any_of: UseForm) -> Mask:
    return forms & np.uint8(any_of) > 0


def pair_keys(first: Numbers, second: Numbers) -> Numbers:
    """Returns one sort key for each pair of 32-bit numbers."""
    return (first.astype(np.int64) << 32) + second


def matches(ordered: Numbers, keys: Numbers) -> tuple[Numbers, Numbers]:
    """Returns a row of `keys` and a position in the sorted array `ordered`, wherever the two are equal."""
    start = np.searchsorted(ordered, keys)
    length = np.searchsorted(ordered, keys, side="right") - start
    row = np.repeat(np.arange(len(keys)), length)
    return row, np.arange(len(row)) + (start - starts_of(length)[:-1])[row]
