"""Compares the old and the present outlines of edited files, to find the symbols that callers may miss."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.files.diffs import Lines
from elbowroom.services.code.graph.tables import Numbers
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import (
    FORM_BITS,
    RUN_COLUMNS,
    SYMBOL_COLUMNS,
    USE_COLUMNS,
    Outline,
    SymbolKind,
    Trait,
    UseForm,
)

# The share of their words that an old and a new symbol must have in common to be one symbol, renamed. Less
# will do if nothing else in the signature differs.
_ALIKE = 0.75
_ALIKE_IF_SAME_SIGNATURE = 0.5

# Renames are sought among at most this many new symbols of a class or file, since each is compared with each.
_MOST_CANDIDATES = 50


class Fate(Enum):
    REMOVED = auto()
    RENAMED = auto()
    MOVED = auto()  # To a file from which its users must import it anew.
    REDECLARED = auto()  # It has another signature.
    HIDDEN = auto()  # Its new signature makes it private to its file.


class Declared(NamedTuple):
    """One symbol of one version of a file."""

    path: str
    row: int  # In its outline.
    name: str
    owner: str
    kind: int
    is_private: bool
    signature: str
    first_line: int
    last_line: int
    words: frozenset[str]  # Those that it uses.

    @property
    def identity(self) -> tuple[str, str, bool]:
        return self.owner, self.name, self.kind == SymbolKind.FIELD


class Difference(NamedTuple):
    fate: Fate
    old: Declared
    new: Declared | None = None


def find_differences(
    before: Mapping[str, Outline],
    after: Mapping[str, Outline],
    edited: Mapping[str, Lines],
    passed_on: Callable[[str], set[str]],
) -> list[Difference]:
    """Lists what became of the symbols of `before` that are not the same `after`, and were `edited` there.

    A class that is gone stands for its members. `passed_on` gives the names that a file has from wildcards.
    """
    old = {path: _by_identity(path, outline) for path, outline in before.items()}
    new = {path: _by_identity(path, outline) for path, outline in after.items()}
    added = {
        path: {identity: alike for identity, alike in symbols.items() if identity not in old.get(path, ())}
        for path, symbols in new.items()
    }
    arrivals = defaultdict(list)
    for path, symbols in added.items():
        for identity, alike in symbols.items():
            arrivals[languages()[after[path].language].family, identity].append(alike)

    found: list[Difference] = []
    for path, symbols in old.items():
        present, language = new.get(path, {}), languages()[before[path].language]
        gone = {name for (_, name, _), alike in symbols.items() if alike[0].kind == SymbolKind.TYPE}
        gone -= {name for _, name, _ in present}
        imported = _imported_words(after[path]) | passed_on(path) if path in after else set()
        candidates = defaultdict(list)
        for first, *_ in added.get(path, {}).values():
            candidates[first.owner, first.kind].append(first)
        for identity, alike in symbols.items():
            symbol = alike[0]
            if not any(_is_edited(each, edited[path]) for each in alike):
                continue
            moved = next(iter(arrivals.get((language.family, identity), ())), None)
            stays_in_reach = moved and (
                symbol.name in imported or _shares_scope(language.visibility, symbol, moved[0])
            )
            if successors := present.get(identity) or (stays_in_reach and moved):
                found += _redeclared(alike, successors)
            elif symbol.owner in gone or (not symbol.owner and symbol.name in imported):
                continue
            elif moved:
                found.append(Difference(Fate.MOVED, symbol, moved[0]))
            elif renamed := _renamed(symbol, candidates[symbol.owner, symbol.kind]):
                candidates[symbol.owner, symbol.kind].remove(renamed)
                found.append(Difference(Fate.RENAMED, symbol, renamed))
            else:
                found.append(Difference(Fate.REMOVED, symbol))
    return found


def _is_edited(symbol: Declared, lines: Lines) -> bool:
    """Says whether any of `lines`, which are sorted, is in a symbol or is the gap just above it."""
    start, end = np.searchsorted(lines, (symbol.first_line - 0.5, symbol.last_line + 0.5))
    return bool(end > start)


def _redeclared(old: Sequence[Declared], new: Sequence[Declared]) -> Iterator[Difference]:
    """Yields a difference if one of a name's overloads is gone. A further overload breaks nothing."""
    were, are = ({each.signature for each in version} for version in (old, new))
    if lost := [each for each in old if each.signature not in are]:
        successor = next((each for each in new if each.signature not in were), new[0])
        is_hidden = successor.is_private and not lost[0].is_private
        yield Difference(Fate.HIDDEN if is_hidden else Fate.REDECLARED, lost[0], successor)


def _shares_scope(visibility: str, old: Declared, new: Declared) -> bool:
    """Says whether code that could use a symbol in its old file can use it, unchanged, in the new."""
    in_same_folder = old.path.rpartition("/")[0] == new.path.rpartition("/")[0]
    return bool(old.owner) or visibility == "project" or (visibility == "folder" and in_same_folder)


def _renamed(old: Declared, added: Sequence[Declared]) -> Declared | None:
    """Returns the new symbol that is most like an old one, if it is like enough."""

    def margin(new: Declared) -> float:
        own, other = old.words - {old.name}, new.words - {new.name}
        is_same = old.signature.replace(old.name, "") == new.signature.replace(new.name, "")
        if not own | other:  # A field has no text, so only its place can tell.
            return 0 if is_same and old.first_line == new.first_line else -1
        return len(own & other) / len(own | other) - (_ALIKE_IF_SAME_SIGNATURE if is_same else _ALIKE)

    best = max(added[:_MOST_CANDIDATES], key=margin, default=None)
    return best if best and margin(best) >= 0 else None


def _by_identity(path: str, outline: Outline) -> dict[tuple[str, str, bool], list[Declared]]:
    """Lists an outline's symbols, with overloads together, but no test block, since nothing can use one."""
    spellings = [*outline.words.split("\n"), ""]
    rows = np.frombuffer(outline.symbols, np.int32).reshape(-1, len(SYMBOL_COLUMNS)).tolist()
    user, length = np.frombuffer(outline.runs, np.int32).reshape(-1, len(RUN_COLUMNS)).T
    used = defaultdict(set)
    for row, word in zip(
        user.repeat(length).tolist(), (_packed_uses(outline) >> FORM_BITS).tolist(), strict=True
    ):
        used[row].add(spellings[word])
    found = defaultdict(list)
    texts = zip(rows, outline.names.split("\n"), outline.signatures.split("\n"), strict=False)
    for row, ((_, owner, kind, traits, _, first, lines), name, signature) in enumerate(texts):
        if kind != SymbolKind.TEST_BLOCK:
            symbol = Declared(
                path,
                row,
                name,
                spellings[owner],
                kind,
                bool(traits & Trait.PRIVATE),
                signature,
                first,
                first + lines - 1,
                frozenset(used[row]),
            )
            found[symbol.identity].append(symbol)
    return found


def _imported_words(outline: Outline) -> set[str]:
    spellings, packed = outline.words.split("\n"), _packed_uses(outline)
    return {spellings[word] for word in (packed[packed & UseForm.IMPORTED > 0] >> FORM_BITS).tolist()}


def _packed_uses(outline: Outline) -> Numbers:
    return np.frombuffer(outline.uses, np.int32)[:: len(USE_COLUMNS)]
