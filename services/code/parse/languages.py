"""Loads the supported languages. All that is known of each is data, in `rules/`."""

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
    """One language's rules file, whose keys docs/code.md explains.

    It is a named tuple because importing attrs would double a parser process's start-up time.
    """

    key: str
    name: str
    grammar: str
    extensions: list[str]
    query: str
    family: str
    visibility: Literal["file", "folder", "project"]
    tests: list[str]
    interpreters: Sequence[str] = ()
    headers: Sequence[str] = ()
    private: str = ""
    builtins: str = ""
    unparsed: str = ""
    conditionals: bool = False
    macros: bool = False
    hides_bodies: bool = False
    component: str = ""
    notebook: bool = False
    signs: str = ""
    dialect: str = ""
    dialect_signs: str = ""
    file_owners: Sequence[str] = ()
    method_operator: str = "."
    separator: str = "."
    type_separator: str = ""
    implicit_self: bool = False
    self_words: Sequence[str] = ("self", "this")
    super_words: Sequence[str] = ("super",)
    structural_interface: str = ""
    lists_imports: bool = False
    package_stem: str = ""
    bare_calls: bool = False
    constructors: Sequence[str] = ()
    imports_folders: bool = False
    dot_reads_field: bool = False
    word_characters: str = "$"
    quotes: str = "\"'`"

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
        return base | {"interpreters": ()} | own | {"query": own["query"] + base["query"]}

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
