"""Finds the imports that an edit breaks without altering a symbol: of a dropped export or a deleted file.

A file *offers* the names that others can import from it. In Python and Rust those include its own imports.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.graph.details import files_of, words_of
from elbowroom.services.code.graph.modules import module_name
from elbowroom.services.code.graph.neighbours import uses_of_words
from elbowroom.services.code.graph.symbols import Graph
from elbowroom.services.code.graph.tables import Numbers, has_form
from elbowroom.services.code.impact.differences import Difference
from elbowroom.services.code.impact.places import Place, places_of
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import (
    BINDING_COLUMNS,
    FORM_BITS,
    NONE,
    SYMBOL_COLUMNS,
    USE_COLUMNS,
    Outline,
    Trait,
    UseForm,
)


class Offers(NamedTuple):
    """Some names that a file offers, and the modules all of whose names it passes on."""

    names: set[str]
    wildcards: set[str]


class Withdrawal(NamedTuple):
    """A name that a file no longer offers. With no name, the file itself is gone."""

    path: str
    name: str
    is_used: bool


def lost_offers(before: Mapping[str, Outline], after: Mapping[str, Outline]) -> dict[str, Offers]:
    """Returns what each file offered `before` and does not `after`, if anything."""
    lost = {}
    for path, outline in before.items():
        old, new = _offers(outline), _offers(after.get(path, Outline(outline.language)))
        lost[path] = Offers(old.names - new.names, old.wildcards - new.wildcards)
    return {path: offers for path, offers in lost.items() if any(offers)}


def find_withdrawals(
    graph: Graph,
    lost: Mapping[str, Offers],
    deleted: Sequence[str],
    differences: Sequence[Difference],
    places: Sequence[Place],
) -> tuple[list[Withdrawal], list[Place]]:
    """Returns what was withdrawn besides the `differences`, and their `places` with those that it adds.

    `graph` still has the `deleted` files.
    """
    explained = {(old.path, old.name) for _, old, _ in differences}
    names = {
        (file, graph.words.number[name])
        for path, offers in lost.items()
        for file in [bisect_left(graph.paths, path)]
        for name in _withdrawn(graph, file, offers)
        if name in graph.words.number and (path, name) not in explained
    }
    withdrawals, found = [], []
    for (file, word), uses in sorted(_asking_for(graph, names).items()):
        withdrawals.append(Withdrawal(graph.paths[file], graph.words.spellings[word], is_used=True))
        found += [place._replace(name=withdrawals[-1].name) for place in places_of(graph, np.unique(uses))]

    # Code outside the project may import what none inside does.
    said = {name for _, name in explained} | {each.name for each in withdrawals}
    for path, offers in lost.items():
        if path not in deleted and languages()[graph.outlines[path].language].lists_exports:
            unused = offers.names - said - passed_on(graph, path)
            withdrawals += [Withdrawal(path, name, is_used=False) for name in sorted(unused)]

    listed = {place.file for place in (*places, *found) if place.symbol == NONE and not place.is_doubtful}
    gone = [bisect_left(graph.paths, path) for path in deleted]
    for file in gone:
        if importers := [each for each in _importers(graph, file, gone) if each.file not in listed]:
            withdrawals.append(Withdrawal(graph.paths[file], "", is_used=True))
            found += importers
    merged = {(place.file, place.symbol, place.name): place for place in (*places, *found)}
    return withdrawals, list(merged.values())


def passed_on(graph: Graph, path: str) -> set[str]:
    """Returns the names that a file has from its wildcard imports."""
    return _offered_by(graph, bisect_left(graph.paths, path), _offers(graph.outlines[path]).wildcards)


def _offers(outline: Outline) -> Offers:
    language, offers = languages()[outline.language], Offers(set(), set())
    if not language.lists_imports and not language.crate_roots:  # Its imports are not followed to files.
        return offers
    spellings, exports_only = outline.words.split("\n"), language.lists_exports
    for alias, _, module, is_export in _rows(outline.bindings, BINDING_COLUMNS).tolist():
        if alias == NONE:
            offers.wildcards.add(spellings[module])
        elif is_export or not exports_only:
            offers.names.add(spellings[alias])
    for word, owner, _, traits, *_ in _rows(outline.symbols, SYMBOL_COLUMNS).tolist():
        if traits & Trait.EXPORTED if exports_only else owner == NONE:
            offers.names.add(spellings[word])
    return offers


def _withdrawn(graph: Graph, file: int, lost: Offers) -> set[str]:
    """Returns the names that a file lost, itself or with a wildcard, and gets from no other."""
    present = _offers(graph.outlines[graph.paths[file]])
    through_wildcards = _offered_by(graph, file, lost.wildcards) - present.names
    return (lost.names | through_wildcards) - _offered_by(graph, file, present.wildcards)


def _offered_by(graph: Graph, importer: int, specifiers: set[str]) -> set[str]:
    """Returns the names that wildcard imports of some modules give a file."""
    names: set[str] = set()
    pending, seen = [(importer, specifier) for specifier in specifiers], {importer}
    while pending:
        if (file := graph.imports.modules.find(*pending.pop())) is not None and file not in seen:
            seen.add(file)
            offers = _offers(graph.outlines[graph.paths[file]])
            names |= offers.names
            pending += [(file, specifier) for specifier in offers.wildcards]
    return names - {"default"}


def _asking_for(graph: Graph, names: set[tuple[int, int]]) -> dict[tuple[int, int], list[int]]:
    """Returns, for each pair of a file and a word, the uses that expect to import the word from the file."""
    imports, words = graph.imports, np.array([word for _, word in names], np.int64)
    found: dict[tuple[int, int], list[int]] = defaultdict(list)
    _, aliases, originals, _, is_export = imports.bindings.T
    passed_on_as = aliases[np.isin(originals, words) & (is_export > 0)]
    for file, alias, *_ in imports.bindings[np.isin(originals, np.append(words, passed_on_as))].tolist():
        for name in imports.steps(file, alias) & names:
            found[name] += _spelling(graph, file, alias).tolist()

    # These come through a module, as in `tax.rate`, or through a wildcard.
    uses = uses_of_words(graph, words, UseForm.IMPORTED | UseForm.CHAINED | UseForm.RENAMED)
    file, word, qualifier = files_of(graph.linked, uses), words_of(graph.linked, uses), graph.qualifiers[uses]
    is_spelled_out = np.where(
        has_form(graph.forms[uses], UseForm.MEMBER), qualifier > NONE, qualifier == NONE
    )
    kept = is_spelled_out & imports.may_bind(file, np.where(qualifier == NONE, word, qualifier))
    for use, *spelled in np.column_stack((uses, file, word, qualifier))[kept].tolist():
        for name in imports.steps(*spelled) & names:
            found[name].append(use)
    return found


def _spelling(graph: Graph, file: int, word: int) -> Numbers:
    """Returns a file's bare uses of a word as its source spells them, before any alias is followed."""
    outline = graph.outlines[graph.paths[file]]
    packed = _rows(outline.uses, USE_COLUMNS)[:, 0]
    is_word = packed >> FORM_BITS == outline.words.split("\n").index(graph.words.spellings[word])
    uses: Numbers = np.flatnonzero(is_word & (packed & UseForm.MEMBER == 0)) + graph.files.first_use[file]
    return uses


def _importers(graph: Graph, file: int, gone: Sequence[int]) -> Iterator[Place]:
    """Yields the imports of a deleted file. One that cannot be followed is only possible."""
    files, language, word = graph.files, graph.written_in[file], int(graph.files.module[file])
    if language.imports_folders or (language.headers and not files.is_header[file]):
        return
    is_namesake = (files.module == word) & (files.family == files.family[file])
    is_namesake &= files.is_header == files.is_header[file]
    is_namesake[gone] = False
    uses = uses_of_words(graph, np.array([word]), UseForm.BASE)
    uses = uses[has_form(graph.forms[uses], UseForm.IMPORTED)]
    for place in places_of(graph, uses[files.family[files_of(graph.linked, uses)] == files.family[file]]):
        homes = _homes_of(graph, place.file, word)
        if file in homes or not (homes or is_namesake.any()):
            yield place._replace(verb="imports", is_doubtful=not homes)


def _homes_of(graph: Graph, importer: int, word: int) -> set[int | None]:
    """Returns the files that a word means in a file's imports, as a module or as one of a module's names."""
    imports, spellings = graph.imports, graph.words.spellings
    rows = imports.bindings[slice(*np.searchsorted(imports.bindings[:, 0], (importer, importer + 1)))]
    homes: set[int | None] = set()
    for _, alias, original, module, _ in rows.tolist():
        if module != NONE and module_name(spellings[module]) == spellings[word]:
            homes.add(imports.modules.find(importer, spellings[module]))
        elif module != NONE and spellings[word] in re.split(r"\W", spellings[module].replace("-", "_")):
            homes.add(None)
        elif word in (alias, original):
            homes |= {None, *(each.file for each in imports.origins(importer, alias) if each.word == NONE)}
    return homes


def _rows(table: bytes, columns: Sequence[str]) -> Numbers:
    return np.frombuffer(table, np.int32).reshape(-1, len(columns))
