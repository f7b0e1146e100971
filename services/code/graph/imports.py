"""Follows an imported name, through any aliases and re-exports, to the file that defines it.

A project has far more imports than any one map needs, so each is followed when it is first asked for.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from elbowroom.services.code.graph.modules import ModuleFinder, module_name
from elbowroom.services.code.graph.tables import (
    Files,
    Mask,
    Numbers,
    Symbols,
    Words,
    flags_for,
    matches,
    pair_keys,
)
from elbowroom.services.code.parse.languages import Language
from elbowroom.services.code.parse.outline import NONE

# A map asks about the same names several times.
_REMEMBERED_NAMES = 2**15

# Each is a file, a word, and whether the word was looked up from inside the file.
_Steps = set[tuple[int, int, bool]]


class Origin(NamedTuple):
    """Where a name comes from."""

    file: int  # `NONE` if no file of the project was found.
    word: int  # `NONE` for the module itself.
    module: int  # The word for the module, or `NONE`.
    is_library: bool = False  # It is certainly not the project's.


class _Binding(NamedTuple):
    original: int
    module: str
    is_export: bool


class Imports:
    """The names that a project's files import and export."""

    def __init__(
        self,
        modules: ModuleFinder,
        written_in: Sequence[Language],
        words: Words,
        files: Files,
        symbols: Symbols,
        bindings: Numbers,
    ) -> None:
        """Indexes `bindings`, whose rows are a file followed by `BINDING_COLUMNS`, in the order of files."""
        self.bindings = bindings
        self.modules = modules
        self._written_in = written_in
        self._words = words
        self._files = files
        self._symbols = symbols
        self._remembered: dict[tuple[int, int, int], list[int]] = {}
        self._default = words.number.get("default")
        self._first_binding = np.searchsorted(bindings[:, 0], np.arange(len(written_in) + 1))
        self._has_wildcard = flags_for(bindings[bindings[:, 1] == NONE, 0], len(written_in))
        self._by_file: dict[int, dict[int, list[_Binding]]] = {}
        self._defined: dict[int, dict[int, list[int]]] = {}
        self._exported: dict[tuple[int, int], list[Origin]] = {}
        self.has_any: Mask = np.diff(self._first_binding) > 0

    @cached_property
    def _keys(self) -> Numbers:
        return np.sort(pair_keys(self.bindings[:, 0], self.bindings[:, 1]))

    def symbols_for(self, file: Numbers, word: Numbers, qualifier: Numbers) -> tuple[Numbers, Numbers]:
        """Returns a row and a symbol for each definition that an import gives a name.

        The symbol is `NONE` where the name is a library's or a module's.
        """
        rows = np.flatnonzero(self.may_bind(file, np.where(qualifier == NONE, word, qualifier)))
        names = zip(file[rows].tolist(), word[rows].tolist(), qualifier[rows].tolist(), strict=True)
        if len(known := self._remembered) > _REMEMBERED_NAMES:
            known = self._remembered = {}
        found = [
            known[name] if name in known else known.setdefault(name, self._symbols_for(*name))
            for name in names
        ]
        return rows.repeat(list(map(len, found))), np.fromiter(chain.from_iterable(found), np.int64)

    def may_bind(self, file: Numbers, word: Numbers) -> Mask:
        """Marks the words that each file imports by name, or could have from an import of everything."""
        by_name = np.zeros(len(file), np.bool_)
        by_name[matches(self._keys, pair_keys(file, word))[0]] = True
        return by_name | self._has_wildcard[file]

    def origins(self, file: int, word: int, qualifier: int = NONE) -> list[Origin]:
        """Returns where `word`, or `qualifier.word`, is from. Two arms of an `if` can give two origins."""
        if qualifier == NONE:
            return list(self._follow(file, word, set(), is_inside=True))
        found = []
        for module in self.origins(file, qualifier):
            if module.is_library:
                found.append(module)
            elif module.word == NONE and module.file != NONE:
                found.extend(self.exported(module.file, word))
        return found

    def exported(self, file: int, word: int) -> list[Origin]:
        """Returns where the name is from that `file` offers to others as `word`."""
        if (file, word) not in self._exported:
            self._exported[file, word] = list(self._follow(file, word, set()))
        return self._exported[file, word]

    def steps(self, file: int, word: int, qualifier: int = NONE) -> set[tuple[int, int]]:
        """Returns each pair of another file and a name that is looked up in following a file's `word`."""
        seen: _Steps = set()
        if qualifier == NONE:
            list(self._follow(file, word, seen, is_inside=True))
            list(self._follow(file, word, seen))
        else:
            for module in self.origins(file, qualifier):
                if module.word == NONE and module.file != NONE:
                    list(self._follow(module.file, word, seen))
        return {(asked, name) for asked, name, _ in seen if asked != file}

    def defined_as(self, file: int, word: int) -> list[int]:
        """Lists the symbols outside any class that a file defines as `word`."""
        if file not in self._defined:
            first, end = self._files.first_symbol[file : file + 2].tolist()
            owners, words = self._symbols.owner[first:end].tolist(), self._symbols.word[first:end].tolist()
            found = defaultdict(list)
            for row, owner in enumerate(owners):
                if owner == NONE:
                    found[words[row]].append(first + row)
            self._defined[file] = found
        return self._defined[file].get(word, [])

    def _symbols_for(self, file: int, word: int, qualifier: int) -> list[int]:
        origins = set(self.origins(file, word, qualifier))
        if origins and all(each.is_library or (each.word == NONE and each.file != NONE) for each in origins):
            return [NONE]
        places = sorted((each.file, each.word) for each in origins if each.file != NONE)
        return [symbol for place in places for symbol in self.defined_as(*place)]

    def _follow(self, file: int, word: int, seen: _Steps, *, is_inside: bool = False) -> Iterator[Origin]:
        """Yields the origins of a name that a file exports, or that its own code uses if `is_inside`."""
        if (file, word, is_inside) in seen:  # Re-exports can form a cycle.
            return
        seen.add((file, word, is_inside))
        bindings = self._bindings_of(file)
        named = [each for each in bindings.get(word, ()) if not (is_inside and each.is_export)]
        named = [each for each in named if each.is_export] or named
        if not any(each.is_export for each in named) and self.defined_as(file, word):
            yield Origin(file, word, int(self._files.module[file]))
        elif not named and word != self._default:
            for wildcard in bindings.get(NONE, ()):
                if (home := self.modules.find(file, wildcard.module)) is not None:
                    yield from self._follow(home, word, seen)
        for binding in named:
            yield from self._follow_binding(file, word, binding, seen)

    def _follow_binding(self, file: int, alias: int, binding: _Binding, seen: _Steps) -> list[Origin]:
        original, specifier, _ = binding
        if not specifier:
            found = list(self._follow(file, original, seen, is_inside=True))
            return found or [Origin(NONE, original, NONE)]
        language, home = self._written_in[file], self.modules.find(file, specifier)
        if home is not None and original != NONE and (found := list(self._follow(home, original, seen))):
            return found
        if language.package_stem and original != NONE:
            submodule = f"{specifier.removesuffix('.')}.{self._words.spellings[original]}"
            if (inner := self.modules.find(file, submodule)) is not None:
                return [Origin(inner, NONE, original)]
        if original == self._default:
            original = NONE if home is None else self._unnamed_default(home, alias)
        if home is not None and language.lists_imports:
            is_found = original == NONE or self.defined_as(home, original)
            return [Origin(home if is_found else NONE, original, int(self._files.module[home]))]
        is_library = self.modules.is_library(file, specifier)
        return [Origin(NONE, original, self._words.number.get(module_name(specifier), NONE), is_library)]

    def _unnamed_default(self, file: int, alias: int) -> int:
        """Returns the word for a default export that no statement names, or `NONE` for the whole module."""
        if self._written_in[file].component:
            first, end = self._files.first_symbol[file : file + 2]
            return int(self._symbols.word[first]) if first < end else NONE
        return alias if self.defined_as(file, alias) else NONE

    def _bindings_of(self, file: int) -> dict[int, list[_Binding]]:
        if file not in self._by_file:
            found = defaultdict(list)
            for row in self.bindings[slice(*self._first_binding[file : file + 2])].tolist():
                _, alias, original, module, is_export = row
                specifier = "" if module == NONE else self._words.spellings[module]
                found[alias].append(_Binding(original, specifier, is_export))
            self._by_file[file] = found
        return self._by_file[file]
