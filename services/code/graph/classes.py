"""Works out which class each member belongs to, and which classes derive from which.

A *class* is any type. Its number is that of its symbol. Where a language lets a class be reopened, or no
file defines it, the number comes from its name, and is higher than any symbol's.
"""

import numpy as np
from attrs import evolve, frozen

from elbowroom.services.code.graph.imports import Imports
from elbowroom.services.code.graph.links import Links, Sites
from elbowroom.services.code.graph.tables import Files, Mask, Numbers, Symbols, Words, matches, pair_keys
from elbowroom.services.code.parse.outline import NONE, SymbolKind

# Names can be linked wrongly into a cycle. No real hierarchy is this deep.
_DEEPEST = 20


@frozen(eq=False)
class Classes:
    """The classes of a project. `named` and `of_member` have one row for each symbol, and may be `NONE`."""

    imports: Imports
    named: Numbers  # The class that a type symbol defines.
    of_member: Numbers
    members: Numbers  # The symbols that have a class, in the order of `member_keys`.
    member_keys: Numbers  # Pairs of a class and a word.
    known_keys: Numbers  # Pairs of a file and a word that is a class's name there.
    known: Numbers  # The class for each of `known_keys`.
    by_name: Numbers  # For each family of languages, the number of the class whose name is word 0.
    subclass: Numbers  # Sorted. Each derives directly from the same row of `base`.
    base: Numbers

    def meant_by(self, files: Files, file: Numbers, word: Numbers) -> Numbers:
        """Returns the class that each word names in each file."""
        meant = self.by_name[files.family[file]] + word
        row, position = matches(self.known_keys, pair_keys(file, word))
        meant[row] = self.known[position]
        row, symbol = self.imports.symbols_for(file, word, np.full(len(word), NONE))
        is_type = (symbol != NONE) & (self.named[symbol] != NONE)
        meant[row] = self.by_name[files.family[file[row]]] + word[row]
        meant[row[is_type]] = self.named[symbol[is_type]]
        return meant

    def look_up(self, classes: Numbers, word: Numbers) -> tuple[Numbers, Numbers]:
        """Finds the member `word` in each class, or else in its nearest bases. Returns rows and symbols."""
        rows = np.arange(len(classes))
        found = []
        for _ in range(_DEEPEST):
            hit, position = matches(self.member_keys, pair_keys(classes, word[rows]))
            found.append((rows[hit], self.members[position]))
            is_open = ~np.isin(rows, rows[hit])
            child, classes = self.bases_of(classes[is_open])
            rows, classes = np.divmod(np.unique(pair_keys(rows[is_open][child], classes)), 2**32)
            if not len(rows):
                break
        rows, symbols = map(np.concatenate, zip(*found, strict=True))
        return rows, symbols

    def bases_of(self, classes: Numbers) -> tuple[Numbers, Numbers]:
        """Returns a row of `classes`, and a class, for each direct base of each."""
        row, position = matches(self.subclass, classes)
        return row, self.base[position]

    def descendants(self, classes: Numbers) -> Numbers:
        return _reachable(classes, self.base, self.subclass)

    def ancestors(self, classes: Numbers) -> Numbers:
        return _reachable(classes, self.subclass, self.base)

    def deriving(self, subclass: Numbers, base: Numbers) -> "Classes":
        """Returns the same classes with these pairs as their hierarchy."""
        kept = (subclass != base) & (base != NONE)
        subclass, base = np.divmod(np.unique(pair_keys(subclass[kept], base[kept])), 2**32)
        return evolve(self, subclass=subclass, base=base)


def gather_classes(
    words: Words, files: Files, symbols: Symbols, sites: Sites, links: Links, imports: Imports
) -> Classes:
    """Numbers the classes, and gives each its members. None has a base yet."""
    by_name = len(symbols.word) + len(words.number) * np.arange(files.family.max(initial=0) + 1)
    is_type: Mask = symbols.kind == SymbolKind.TYPE
    reopened = by_name[files.family[symbols.file]] + symbols.word
    named = np.select([~is_type, files.sees_project[symbols.file]], [NONE, reopened], np.arange(len(is_type)))

    # A name means the file's own class, or else the one that it is most surely linked to, and nearest. In a
    # module that lists its imports, a guess is more likely a global of the language, such as `Response`.
    types = np.flatnonzero(is_type)
    is_global = links.is_guess & files.lists_imports[links.source] & imports.has_any[links.source]
    to_types = np.flatnonzero(is_type[sites.symbol][links.site] & ~is_global)
    distance = abs(links.source - links.target)  # Files are in the order of their paths.
    to_types = to_types[np.lexsort((distance[to_types], -links.weight[to_types]))]
    file = np.concatenate((symbols.file[types], links.source[to_types]))
    symbol = np.concatenate((types, sites.symbol[links.site[to_types]]))
    known_keys, first = np.unique(pair_keys(file, symbols.word[symbol]), return_index=True)
    nothing = np.zeros(0, np.int64)
    classes = Classes(
        imports, named, nothing, nothing, nothing, known_keys, named[symbol[first]], by_name, nothing, nothing
    )

    is_owned = symbols.owner != NONE
    of_member = np.where(is_owned, classes.meant_by(files, symbols.file, symbols.owner), NONE)
    # A constructor has the name of its class, and a use of that name means the class.
    members = np.flatnonzero(is_owned & (symbols.word != symbols.owner))
    keys = pair_keys(of_member[members], symbols.word[members])
    order = np.argsort(keys, kind="stable")
    return evolve(classes, of_member=of_member, members=members[order], member_keys=keys[order])


def _reachable(start: Numbers, source: Numbers, target: Numbers) -> Numbers:
    """Returns what one or more steps from `source` to `target` lead to."""
    reached = np.zeros(len(source), np.bool_)
    while (step := np.isin(source, start) & ~reached).any():
        reached |= step
        start = target[step]
    return target[reached]
