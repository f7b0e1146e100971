"""Joins a project's outlines into tables.

What takes a step of Python for each word or each path comes from the last version's tables, where it can.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress, count
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from elbowroom.services.code.graph.modules import FOLDER_STEMS
from elbowroom.services.code.graph.numbering import ExtendedNumbers, WordNumbers
from elbowroom.services.code.graph.tables import (
    Files,
    Numbers,
    Overlap,
    Relations,
    Symbols,
    Uses,
    Words,
    starts_of,
)
from elbowroom.services.code.parse.languages import Language, is_header, is_test, languages
from elbowroom.services.code.parse.outline import (
    BINDING_COLUMNS,
    FORM_BITS,
    NONE,
    RUN_COLUMNS,
    SYMBOL_COLUMNS,
    USE_COLUMNS,
    Outline,
    SymbolKind,
    Trait,
)

# Code beside the product, and stubs of it. It is mapped like any other, and ranks lower.
_PERIPHERAL = re.compile(
    r"(^|/)(docs?(_src)?|examples?|samples?|demos?|benchmarks?|vendor|deps|(third|3rd)[-_]?party"
    r"|node_modules)/|\.pyi$",
    re.IGNORECASE,
)

# Such a name never makes a file a test. The file ranks lower only if tests are also its main users.
_NAMED_FOR_TESTS = re.compile(r"test|mock|fake|stub", re.IGNORECASE)

# On the JVM, `src/main/java/shop` and `src/test/kotlin/shop` are one package.
_SOURCE_SET = re.compile(r"(?<![^/])src/\w+/(?:java|kotlin|scala)(?![^/])")

_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9][-_]+[A-Za-z0-9]|[A-Z]{2}[a-z]")


class LastTables(NamedTuple):
    """The tables of a project's last version."""

    overlap: Overlap
    words: Words
    files: Files | None  # None if any path or language differs now.


def tabulate(
    paths: Sequence[str],
    written_in: Sequence[Language],
    outlines: Sequence[Outline],
    named: Mapping[str, str],
    last: LastTables | None,
) -> tuple[Words, Files, Symbols, Uses, Relations]:
    """Joins the outlines of `paths`, replacing each file's own numbers by project-wide ones.

    `named` has the name that a manifest gives a folder.
    """
    words, files = _words_and_files(paths, written_in, outlines, named, last)
    first_slot = starts_of(words.slots)

    def renumbered(local: Numbers, rows: Numbers) -> Numbers:
        named = np.flatnonzero(local >= 0)  # Most qualifiers and owners are no word.
        numbers = local.copy()
        numbers[named] = words.of_slot[first_slot[:-1].repeat(rows)[named] + local[named]]
        return numbers

    each_file = np.arange(len(paths), dtype=np.int32)
    rows, columns = _join([each.symbols for each in outlines], len(SYMBOL_COLUMNS))
    word, owner, kind, traits, preamble_line, first_line, lines = np.ascontiguousarray(columns)
    file = each_file.repeat(rows)
    is_misread = np.array([each.is_misread for each in outlines], np.bool_)
    files = evolve(files, first_symbol=starts_of(rows), is_misread=is_misread)
    symbols = Symbols(
        file=file,
        word=renumbered(word, rows),
        owner=renumbered(owner, rows),
        kind=kind,
        preamble_line=preamble_line,
        first_line=first_line,
        lines=lines,
        is_test=files.is_test[file] | (traits & Trait.TEST > 0),
        is_generated=traits & Trait.GENERATED > 0,
        is_detail=traits & Trait.DETAIL > 0,
        is_field=kind == SymbolKind.FIELD,
        is_private=(traits & Trait.PRIVATE > 0) & ~files.is_header[file],
    )
    rows, (user, length) = _join([each.runs for each in outlines], len(RUN_COLUMNS))
    user = np.where(user == NONE, NONE, user + files.first_symbol[:-1].repeat(rows)).repeat(length)
    rows, (packed, qualifier) = _join([each.uses for each in outlines], len(USE_COLUMNS))
    files = evolve(files, first_use=starts_of(rows))
    form = packed.astype(np.uint8) & np.uint8(2**FORM_BITS - 1)
    slot = first_slot[:-1].repeat(rows) + (packed >> FORM_BITS)
    uses = Uses(slot, user, form, renumbered(qualifier, rows), each_file.repeat(words.slots), words.of_slot)
    rows, (*names, is_export) = _join([each.bindings for each in outlines], len(BINDING_COLUMNS))
    bindings = np.column_stack(
        (each_file.repeat(rows), *(renumbered(name, rows) for name in names), is_export)
    )
    rows, (subtype,) = _join([each.subtypes for each in outlines], 1)
    return _described(words, symbols), files, symbols, uses, Relations(bindings, renumbered(subtype, rows))


def _join(tables: Sequence[bytes], width: int) -> tuple[Numbers, Numbers]:
    """Concatenates one packed table from each file. Returns how many rows each has, and the columns."""
    rows = np.fromiter(map(len, tables), np.int32, len(tables)) // (4 * width)
    return rows, np.frombuffer(b"".join(tables), np.int32).reshape(-1, width).T


def _words_and_files(
    paths: Sequence[str],
    written_in: Sequence[Language],
    outlines: Sequence[Outline],
    named: Mapping[str, str],
    last: LastTables | None,
) -> tuple[Words, Files]:
    """Numbers the words of the outlines and of the paths. No file has symbols yet."""
    number: dict[str, int] = ExtendedNumbers(last.words.number) if last else defaultdict(count().__next__)
    is_new = ~last.overlap.after if last else np.ones(len(paths), np.bool_)
    texts = [outline.words for outline in compress(outlines, is_new.tolist())]
    spelled = chain.from_iterable(text.split("\n") for text in texts)
    of_slot: Numbers = np.fromiter(map(number.__getitem__, spelled), np.int32)
    slots: Numbers = np.array([text.count("\n") + 1 for text in texts], np.int32)
    files = (last and last.files) or _tabulate_files(paths, written_in, named, number)
    if last is None:
        flags, lengths = np.zeros(len(number), np.bool_), np.zeros(len(number), np.int32)
        return Words(WordNumbers.of(dict(number)), flags, flags, flags, lengths, of_slot, slots), files

    added = [spelling for spelling, word in number.items() if word >= len(last.words.number)]
    was_kept = last.overlap.before
    slots = _interleaved(is_new, slots, last.words.slots[was_kept])
    of_slot = _interleaved(
        is_new.repeat(slots), of_slot, last.words.of_slot[was_kept.repeat(last.words.slots)]
    )
    return _in_order_of_appearance(last.words, added, of_slot, slots, files)


def _interleaved(is_new: NDArray[np.bool_], new: Numbers, kept: Numbers) -> Numbers:
    merged = np.empty(len(is_new), np.int32)
    merged[is_new], merged[~is_new] = new, kept
    return merged


def _in_order_of_appearance(
    last: Words, added: list[str], of_slot: Numbers, slots: Numbers, files: Files
) -> tuple[Words, Files]:
    """Numbers words as a first indexing would, so that no map depends on the edits that came before it.

    Some words of `last` may be gone. The `added` ones are numbered after them all.
    """
    appearances = np.concatenate((of_slot, files.module, files.package))
    first = np.full(len(last.number) + len(added), len(appearances), np.int32)
    np.minimum.at(first, appearances, np.arange(len(appearances), dtype=np.int32))
    order = np.argsort(first, kind="stable")[: np.count_nonzero(first < len(appearances))]
    new_number = np.empty(len(first), np.int32)
    new_number[order] = np.arange(len(order))

    def carried(column: NDArray[Any]) -> NDArray[Any]:
        return np.pad(column, (0, len(first) - len(column)))[order]

    words = Words(
        last.number.renumbered(added, order),
        carried(last.is_compound),
        carried(last.is_capitalised),
        carried(last.is_private),
        carried(last.length),
        new_number.take(of_slot),
        slots,
    )
    return words, evolve(files, module=new_number[files.module], package=new_number[files.package])


def _described(words: Words, symbols: Symbols) -> Words:
    """Fills in the columns on spelling. Only that of a defined word matters, so the other rows are zero."""
    is_defined = np.bincount(symbols.word, minlength=len(words.number)) > 0
    missing = np.flatnonzero(is_defined & (words.length == 0))
    names = [words.spellings[word] for word in missing.tolist()]

    def filled(column: NDArray[Any], values: Iterable[object]) -> NDArray[Any]:
        whole: NDArray[Any] = column * is_defined
        whole[missing] = np.fromiter(values, column.dtype)
        return whole

    initials = [name[0] for name in names]
    return evolve(
        words,
        is_compound=filled(words.is_compound, map(_COMPOUND.search, names)),
        is_capitalised=filled(words.is_capitalised, map(str.isupper, initials)),
        is_private=filled(words.is_private, map("_".__eq__, initials)),
        length=filled(words.length, map(len, names)),
    )


def _tabulate_files(
    paths: Sequence[str], written_in: Sequence[Language], named: Mapping[str, str], number: dict[str, int]
) -> Files:
    folders = [path.rpartition("/")[0] for path in paths]
    # The crate or package in `shop-core/` is imported as `shop_core`.
    packages = [named.get(folder) or folder.removesuffix("/src").rpartition("/")[2] for folder in folders]
    packages = [package.replace("-", "_") for package in packages]
    stems = [path.rpartition("/")[2].partition(".")[0].replace("-", "_") for path in paths]
    modules = [
        package if stem in FOLDER_STEMS or language.imports_folders else stem
        for stem, package, language in zip(stems, packages, written_in, strict=True)
    ]
    typed = {key: language.declares_types for key, language in languages().items()}
    return Files(
        is_test=np.array(list(map(is_test, written_in, paths)), np.bool_),
        is_named_for_tests=np.array([bool(_NAMED_FOR_TESTS.search(path)) for path in paths], np.bool_),
        is_peripheral=np.array([bool(_PERIPHERAL.search(path)) for path in paths], np.bool_),
        is_header=np.array(list(map(is_header, written_in, paths)), np.bool_),
        folder=_numbered(_SOURCE_SET.sub("", folder) for folder in folders),
        module=np.array([number[word] for word in modules], np.int32),
        package=np.array([number[word] for word in packages], np.int32),
        family=_numbered(language.family for language in written_in),
        sees_folder=np.array([language.visibility != "file" for language in written_in], np.bool_),
        sees_project=np.array([language.visibility == "project" for language in written_in], np.bool_),
        implicit_self=np.array([language.implicit_self for language in written_in], np.bool_),
        lists_imports=np.array([language.lists_imports for language in written_in], np.bool_),
        dot_reads_field=np.array([language.dot_reads_field for language in written_in], np.bool_),
        declares_types=np.array([typed[language.key] for language in written_in], np.bool_),
        is_misread=np.zeros(len(paths), np.bool_),
        first_symbol=np.zeros(len(paths) + 1, np.int32),
        first_use=np.zeros(len(paths) + 1, np.int32),
    )


def _numbered(labels: Iterable[str]) -> Numbers:
    """Numbers labels in order of first appearance, giving equal labels the same number."""
    number: dict[str, int] = defaultdict(count().__next__)
    return np.array([number[label] for label in labels], np.int32)
