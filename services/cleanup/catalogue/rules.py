"""Defines the format of a catalogue file."""

import re
import shlex
from collections.abc import Iterable
from typing import Any, Literal

from attrs import field, frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import one_line, quoted
from elbowroom.services.cleanup.catalogue.patterns import path_matcher

Returns = Literal["itself", "on-command", "never"]
Danger = Literal["precious", "system", "state", "program"]
Check = Literal["huggingface", "rustup", "nvm", "version-file", "current-link", "workspace"]
Reader = Literal["journal", "snap", "flatpak", "ollama", "huggingface", "docker", "containerd", "podman"]

RecordKind = Literal[
    "node-modules",
    "venv",
    "wheels",
    "conda-meta",
    "conda-package",
    "cargo-target",
    "cmake",
    "maven",
    "hashed-names",
    "npm-index",
    "npm-metadata",
    "yarn-package",
    "crate",
    "crate-index",
    "go-module",
    "gradle-files",
    "git-store",
]

# These are the ids of both the rules and the readers.
CONTAINER_ENGINES = ("docker", "containerd", "podman")

LOCATION = re.compile(r"(?:(?P<home>~)|\$(?P<variable>\w+)|\$\{(?P<braced>\w+)\}|(?=/))(?P<rest>/.*)?")


def is_type(name: str) -> bool:
    """Says whether a name is `*.ext`.

    A tree knows each folder's extensions, but not its small files' names.
    """
    return bool(re.fullmatch(r"\*\.[^*/.\0]+", name))


def is_pattern(name: str) -> bool:
    """Says whether a name has one `*` and some text, like `*-keypair.json`, and is not simply `*.ext`."""
    return name != "*" and not is_type(name) and bool(re.fullmatch(r"[^*/\0]*\*[^*/\0]*", name))


def filled(command: str, name: str, path: str) -> str:
    """Returns a rule's command with its `{name}` and `{path}` replaced, and quoted for a shell."""
    values = {"{name}": name, "{path}": path}
    return re.sub(r"\{(name|path)\}", lambda match: shlex.quote(values[match[0]]), command)


def _identifier(given: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,39}", word := given.strip().lower()):
        raise Refusal(f"id: {quoted(given)} must be one word of up to 40 letters, digits, dots and dashes.")
    return word


def _names(given: Iterable[str]) -> tuple[str, ...]:
    names = tuple(name.strip().strip("/") for name in given)
    for name in names:
        if not (is_pattern(name) or is_type(name) or re.fullmatch(r"([^*/\0]+/)?[^*/\0]+", name)):
            raise Refusal(
                f"{quoted(name)} is not a name. Write it like build, parent/build, *.ext or start*end."
            )
    return names


def _parts(given: Iterable[str]) -> tuple[str, ...]:
    parts = tuple(part.strip().strip("/") for part in given)
    for part in parts:
        if "\0" in part or {"", ".", "..", "**"} & set(part.split("/")):
            raise Refusal(f"{quoted(part)} must be a path inside the cache, with no .. or **.")
    return parts


def _patterns(given: Iterable[str]) -> tuple[str, ...]:
    patterns = tuple(pattern.strip().strip("/") for pattern in given)
    for pattern in patterns:
        if {"", ".", ".."} & set(pattern.split("/")) or pattern.count("**") > 2 or pattern.count("{") > 3:
            raise Refusal(f"{quoted(pattern)} must be a path inside it, with at most two ** and three {{}}.")
        try:
            if "[" in pattern:  # Every scan loads the rules, so the others are compiled only when used.
                path_matcher((pattern,))
        except re.error:
            raise Refusal(f"{quoted(pattern)} has a range in [] that runs backwards.") from None
    return patterns


def _locations(given: Iterable[str]) -> tuple[str, ...]:
    # A path copied from a terminal has its spaces escaped.
    locations = tuple(location.strip().replace("\\ ", " ") for location in given)
    for location in locations:
        if not LOCATION.fullmatch(location) or "\0" in location or {"..", "**"} & set(location.split("/")):
            raise Refusal(
                f"locations: {quoted(location)} must start with /, ~/ or a $VARIABLE, and have no .. or **."
            )
    return locations


@frozen(kw_only=True)
class Record:
    """One entry of a rule's `records`: the evidence that the files in some folders are the tool's."""

    at: str = ""
    """The pattern of those folders' paths in the target. Without one, it is the target itself."""
    by: RecordKind | None = None
    """The name of the code that reads the tool's own record of what it wrote."""
    marker: str = ""
    """Without `by`, the pattern of the file that the tool writes last. No other may be later."""

    def __attrs_post_init__(self) -> None:
        _patterns(filter(None, (self.at, self.marker)))
        if bool(self.by) == bool(self.marker):
            raise Refusal("A record needs either by or marker.")


def _records(given: Iterable[Any]) -> tuple[Record, ...]:
    return tuple(each if isinstance(each, Record) else Record(**each) for each in given)


@frozen(kw_only=True)
class Variable:
    """An environment variable that names a tool's folder, and the setting that does the same."""

    name: str
    separator: str = ""
    """What divides the value, if it is a list of folders."""
    files: tuple[str, ...] = field(default=(), converter=_locations)
    """The tool's settings files."""
    key: str = ""
    """The setting in those files that stands for the variable."""


@frozen(kw_only=True)
class _Rule:
    """Every rule has an id, and a description of what it matches."""

    id: str = field(converter=_identifier)
    what: str = field(converter=one_line)


@frozen(kw_only=True)
class Disposable(_Rule):
    """A disposable rule matches something removable, and says what its removal costs."""

    cost: str = field(converter=one_line)
    returns: Returns = "itself"
    clean: str = field(default="", converter=one_line)
    caution: str = field(default="", converter=one_line)
    docs: str = ""
    parts: tuple[str, ...] = field(default=(), converter=_parts)
    """The folders in it that can each go alone. They are listed if something else in it must stay."""
    layout: tuple[str, ...] = field(default=(), converter=_patterns)
    """The paths of the files that the tool names itself, and writes again when it likes."""
    written_once: tuple[str, ...] = field(default=(), converter=_patterns)
    """The same, for files that the tool never writes to again."""
    records: tuple[Record, ...] = field(default=(), converter=_records)

    @property
    def knows_contents(self) -> bool:
        """Whether the rule can tell the tool's files from others. If not, its targets are never starred."""
        return bool(self.layout or self.written_once or self.records)


@frozen(kw_only=True)
class Cache(Disposable):
    """A cache rule names the fixed locations at which a tool keeps its cache."""

    locations: tuple[str, ...] = field(converter=_locations)
    names: tuple[str, ...] = field(default=(), converter=_parts)
    """If given, each folder at one of these paths in a location is a target, and the location is none."""
    holds: tuple[str, ...] = field(default=(), converter=_names)
    """If given, a location counts only if it directly holds one of these names."""
    unless: tuple[str, ...] = field(default=(), converter=_names)
    """A location does not count if it directly holds one of these names."""
    check: Check | None = None
    """The name of the code that reads more about each target from its store's own files."""


@frozen(kw_only=True)
class Managed(Disposable):
    """A managed rule names a store that only its owner's command may change, so Elbowroom never does."""

    locations: tuple[str, ...] = field(converter=_locations)
    holds: tuple[str, ...] = field(default=(), converter=_names)
    """If given, a location counts only if it directly holds one of these names."""
    files: tuple[str, ...] = field(default=(), converter=_names)
    """If given, the store is only the files of these names in a location, and the rest is not managed."""
    holds_all: tuple[str, ...] = field(default=(), converter=_names)
    """A folder anywhere that holds every one of these is such a store too."""
    reader: Reader | None = None
    """The name of the code that lists what can go from the store. Without one, `clean` empties it."""

    def __attrs_post_init__(self) -> None:
        if not (self.clean or self.reader):
            raise Refusal(f"{self.id}: give clean, the command that empties it.")


@frozen(kw_only=True)
class Artifact(Disposable):
    """An artifact rule recognises a project's generated folder by the names around it.

    Each of `names`, `beside` and `holds` that is given must have a name that fits.
    """

    names: tuple[str, ...] = field(default=(), converter=_names)
    beside: tuple[str, ...] = field(default=(), converter=_names)
    holds: tuple[str, ...] = field(default=(), converter=_names)
    only: tuple[str, ...] = field(default=(), converter=_names)
    """If given, these are the only other names that the folder may hold. Anything more is the user's own."""
    unless: tuple[str, ...] = field(default=(), converter=_names)
    """The folder is no artifact if it holds one of these names."""
    recipe: tuple[str, ...] = field(default=(), converter=_names)
    """The files beside the folder that say how to make it again. With none of them, it needs review."""
    opaque: bool = False
    """If true, nothing inside a folder of this name is a target, even if the folder itself is unproved."""
    packages: bool = False
    """If true, the folder holds other people's packages, whose keys and repositories are not the user's."""
    copies: tuple[str, ...] = field(default=(), converter=_names)
    """The sub-folders, at any depth, that hold only what the tool fetched or copied from elsewhere."""

    def __attrs_post_init__(self) -> None:
        if not self.holds and not (self.names and self.beside):
            raise Refusal(f"{self.id}: a name proves nothing. Give names and beside, or holds.")


@frozen(kw_only=True)
class Leftover(Disposable):
    """A kind of file that is past its use. These rules are in `finding.leftovers`, not in a catalogue."""


@frozen(kw_only=True)
class Repository(Disposable):
    """A kind of git clone or worktree. These rules are in `finding.clones`, not in a catalogue."""


@frozen(kw_only=True)
class Protection(_Rule):
    """A protection rule protects whatever fits any one of its keys, with all that is in it."""

    kind: Danger = "precious"
    locations: tuple[str, ...] = field(default=(), converter=_locations)
    names: tuple[str, ...] = field(default=(), converter=_names)
    holds: tuple[str, ...] = field(default=(), converter=_names)
    holds_all: tuple[str, ...] = field(default=(), converter=_names)
    files: tuple[str, ...] = field(default=(), converter=_names)
    """The same as `names`, but for files alone: `.env` is also a usual name for a virtual environment."""
    in_builds: bool = True
    """If true, the rule applies inside build output.

    It is false for what builds make, or name after their sources.
    """

    def __attrs_post_init__(self) -> None:
        if not (self.locations or self.names or self.files or self.holds or self.holds_all):
            raise Refusal(
                f"{self.id}: it protects nothing. Give locations, names, files, holds or holds_all."
            )


@frozen
class CatalogueFile:
    """The rules of one TOML file, under the names of its tables."""

    cache: tuple[Cache, ...] = ()
    artifact: tuple[Artifact, ...] = ()
    protection: tuple[Protection, ...] = ()
    managed: tuple[Managed, ...] = ()
    variable: tuple[Variable, ...] = ()
