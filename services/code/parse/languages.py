"""Loads the supported languages. All that is known of each is data, in `rules/`.

To add one, put its tree-sitter grammar's wheel in `pyproject.toml`, and write `rules/KEY.toml`. The tests
then expect a sample of its ordinary constructs in `tests/services/code/fixtures/KEY.txt`, with the signatures
in `KEY.expected`.
"""

import hashlib
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

# Test folders that every ecosystem uses. A rules file adds its own conventions.
_TEST_FOLDERS = ("[Tt]est/", "[Tt]ests/", "testdata/")

# Only at the top does this hold tests. Inside a package, as in NumPy, it is part of the product.
_TOP_TEST_FOLDER = "testing/"

_SHEBANG = re.compile(rb"#! *\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")

# Code that no rules file covers. A reply counts these files, but not pictures or prose.
UNSUPPORTED_EXTENSIONS = frozenset(
    """
    .ada .asm .astro .clj .cljs .cob .coffee .cr .cu .d .el .elm .erl .f .f90 .fish .fs .gd .gleam
    .groovy .hs .jl .lisp .ml .nim .nix .pas .pl .pm .ps1 .pyx .r .rkt .sol .sv .tcl
    .v .vb .vhd .vim .zsh
    """.split()  # noqa: SIM905
)


class Language(NamedTuple):
    """One language's rules file. Each field is a key of it, and a pattern is a regular expression.

    The file may also have `extends`: the key of another, to whose fields and query it adds. This is a named
    tuple because importing attrs would double a parser process's start-up time.
    """

    key: str  # The file's stem.
    name: str
    grammar: str  # The function that returns it, such as `tree_sitter_go:language`.
    extensions: list[str]  # In lower case.
    query: str  # A tree-sitter query, whose captures `definitions.py` explains.
    family: str  # Languages of one family link to each other, as Java and Kotlin do. Default: the key.
    visibility: Literal["file", "folder", "project"]  # What a file can use without importing it.
    tests: list[str]  # Globs for test files. One that ends in `/` is a folder.

    own_query: str = ""  # Patterns for nodes that the grammar of a language which extends this one lacks.

    # Which files are in the language.
    interpreters: Sequence[str] = ()  # Programs that a `#!` line may name.
    headers: Sequence[str] = ()  # Extensions of files that others include, in which nothing is private.
    signs: str = ""  # A pattern without which a file is in another language that has the same extension.
    dialect: str = ""  # The key of the rules that take over where the pattern `dialect_signs` is found.
    dialect_signs: str = ""

    # What the grammar is shown.
    unparsed: str = ""  # A pattern whose first group is hidden from it, such as an export macro.
    conditionals: bool = False  # There is `#if`, which is hidden.
    macros: bool = False  # There are C's macros, which are hidden.
    hides_bodies: bool = False  # The syntax is Python's, whose plain function bodies are hidden for speed.
    component: str = ""  # The code is inside a `vue` or a `svelte` component.
    notebook: bool = False  # The code is inside a Jupyter notebook.

    # Which definitions are symbols, and how they are shown.
    private: str = ""  # A pattern for the start of a signature that no other file can use, such as `static`.
    builtins: str = ""  # A pattern for names that are the language's own, whose definitions are not listed.
    constructors: Sequence[str] = ()  # The methods that a call of their class runs. They may define fields.
    new_method: str = ""  # The method by which a class is called, as in Ruby's `Cart.new`.
    file_owners: Sequence[str] = ()  # Owners that stand for the file, such as Lua's `M`.
    separator: str = "."  # What joins a class to a member.
    type_separator: str = ""  # What joins it to a nested type, if that differs.
    quotes: str = "\"'`"  # The characters that open a string.

    # How uses are read.
    word_characters: str = "$"  # What a name may hold besides letters, digits and `_`.
    method_operator: str = "."  # A character that reaches a member as a dot does.
    bare_calls: bool = False  # A call needs no brackets.
    dot_reads_field: bool = False  # `a.b` is always a field, and `a.b()` always a method.
    implicit_self: bool = False  # A member can be used without a receiver.
    self_words: Sequence[str] = ("self", "this")  # The receivers that mean the code's own class.
    super_words: Sequence[str] = ("super",)  # Those that mean its bases.
    structural_interface: str = ""  # A pattern for the signature of a type that others implement unnamed.

    # How imports are followed.
    lists_imports: bool = False  # The query captures every import, so an unimported name is no other file's.
    lists_exports: bool = False  # Others can import only what a file exports, and not its own imports.
    standard_modules: str = ""  # A pattern for the start of an import that is never the project's.
    imports_folders: bool = False  # An import names a folder, and never a file.
    crate_roots: Sequence[str] = ()  # The files in whose folder an import from `crate::` starts.
    package_stem: str = ""  # The file that makes a folder a package. A module not found is then a library's.

    @property
    def declares_types(self) -> bool:
        """Whether the query captures variables and their types."""
        return "@variable" in self.query


# This stands for a language in the files that are searched but not parsed, which `documents.py` lists.
DOCUMENT = Language(
    key="document",
    name="document",
    grammar="",
    extensions=[],
    query="",
    family="document",
    visibility="file",
    tests=["fixtures/", "__fixtures__/", "__tests__/", "__snapshots__/", "e2e/"],
)


@cache
def languages() -> dict[str, Language]:
    """Return every language by key, each merged with the one that it `extends`."""
    written = {
        entry.name.removesuffix(".toml"): tomllib.loads(entry.read_text(encoding="utf-8"))
        for entry in files(__package__).joinpath("rules").iterdir()
    }

    def inherited(key: str) -> dict[str, Any]:
        own = dict(written[key])
        base = inherited(own.pop("extends")) if "extends" in own else {"family": key, "query": ""}
        return base | {"interpreters": (), "own_query": ""} | own | {"query": own["query"] + base["query"]}

    return {key: Language(key=key, **inherited(key)) for key in sorted(written)}


def language_named(key: str) -> Language:
    return DOCUMENT if key == DOCUMENT.key else languages()[key]


def extension_of(name: str) -> str:
    return name[name.rfind(".") :].lower() if "." in name else ""


@cache
def by_extension() -> dict[str, Language]:
    return {extension: language for language in languages().values() for extension in language.extensions}


def language_of_script(start: bytes) -> Language | None:
    """Return the language of the interpreter that a `#!` line names, if it is supported."""
    if shebang := _SHEBANG.match(start):
        return next((each for each in languages().values() if shebang[1].decode() in each.interpreters), None)
    return None


def is_header(language: Language, path: str) -> bool:
    return extension_of(path) in language.headers


def is_test(language: Language, path: str) -> bool:
    return path.startswith(_TOP_TEST_FOLDER) or _test_pattern(language.key).search(path) is not None


@cache
def fingerprint(key: str) -> bytes:
    """Return a digest that changes whenever the language's rules do."""
    return hashlib.sha256(repr(language_named(key)).encode()).digest()


@cache
def _test_pattern(key: str) -> re.Pattern[str]:
    globs = (*_TEST_FOLDERS, *language_named(key).tests)
    patterns = (glob.replace(".", r"\.").replace("*", "[^/]*") + "$" * (glob[-1] != "/") for glob in globs)
    return re.compile(f"(?:^|/)(?:{'|'.join(patterns)})")
