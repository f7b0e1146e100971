"""The outline: all that is kept of a source file. It depends on language and content, never on path."""

from enum import IntEnum, IntFlag
from typing import NamedTuple

# Raise it when the same source and rules would give another outline. A cache of another format is emptied.
FORMAT = 11

# Stands for no symbol (code at the top of a file) and for no word (a symbol without an owner).
NONE = -1

# Stand for the qualifiers that mean the code's own class and its bases, however a language spells them.
SELF = -2
SUPER = -3

# Stands for a name that only the file's path can give. Unicode will never assign this character.
FILE_NAME = "\ufdd0"


class SymbolKind(IntEnum):
    FUNCTION = 0
    TYPE = 1
    CONSTANT = 2
    FIELD = 3  # It owns no text: its lines and what they use belong to its class, or to a constructor.
    TEST_BLOCK = 4  # Such as `it("adds", …)`. Its name is its title, which no code can refer to.


class UseForm(IntFlag):
    """The ways in which a word is used."""

    MEMBER = 1  # After a dot, an arrow or a double colon.
    CALLED = 2
    IMPORTED = 4
    BASE = 8  # A type derives from it.
    CHAINED = 16  # Its qualifier is itself a member, as in `self.store.save`.
    RENAMED = 32  # The code spells an alias for it. Only the graph can tell.
    PATH = 64  # After a double colon.


class Trait(IntFlag):
    """The properties of a symbol that lower its rank or decide who can use it."""

    TEST = 1
    GENERATED = 2
    PRIVATE = 4  # No other file can use it, unless this one is a header.
    DETAIL = 8  # An enum's member or an attribute, which its type's line stands for in an overview.
    EXPORTED = 16  # Its definition says so, as in `export function`.


FORM_BITS = 7
SYMBOL_COLUMNS = ("word", "owner", "kind", "traits", "preamble_line", "first_line", "lines")
USE_COLUMNS = ("word_and_form", "qualifier")
RUN_COLUMNS = ("user", "length")
BINDING_COLUMNS = ("alias", "original", "module", "is_export")
DECLARATION_COLUMNS = ("holder", "origin")


class Outline(NamedTuple):
    """One file's symbols and uses, packed flat because a large repository holds millions of uses.

    `words`, `names` and `signatures` have one entry a line. `symbols`, `uses` and `runs` are arrays of
    32-bit integers. `symbols` has rows of `SYMBOL_COLUMNS`, in which `word` and `owner` index `words`. `uses`
    has rows of `USE_COLUMNS`: a word's index, shifted left by `FORM_BITS`, plus its `UseForm`; and the word
    before its dot. `runs` has rows of `RUN_COLUMNS`, each saying that the next `length` uses belong to the
    symbol `user`. A symbol's `preamble_line` is where the comments and decorators above it start.

    `bindings` has rows of `BINDING_COLUMNS`, one for each name that the file imports or exports. An `alias`
    of `NONE` is a wildcard, an `original` of `NONE` the whole module, and a `module` of `NONE` this file.
    `subtypes` has the word of the type that makes each `BASE` use.

    The next three are read for one file at a time, and number its uses from 0. Imports and bases come last.
    `receivers` has for each other use the one before its dot, or for the key in `Cart(size=1)` the
    one before its bracket, or `NONE`. `use_lines` has each line's number, negated, and then the uses on it.
    `declarations` has rows of `DECLARATION_COLUMNS`: `holder` gets its type from the use `origin`, which may
    be `NONE`. A holder is the use that declares a variable, or the complement (`~`) of a symbol.

    `terms` holds the search terms of each symbol's text in turn, and then those of the rest of the file.
    `passages` says how many belong to each of those texts. Both are arrays of 32-bit integers too.
    """

    language: str = ""
    words: str = ""
    names: str = ""
    signatures: str = ""
    symbols: bytes = b""
    uses: bytes = b""
    runs: bytes = b""
    terms: bytes = b""
    passages: bytes = b""
    bindings: bytes = b""
    subtypes: bytes = b""
    receivers: bytes = b""
    use_lines: bytes = b""
    declarations: bytes = b""
    is_misread: bool = False  # It is not UTF-8, and that may have hidden some of its symbols.
    skipped_because: str = ""
