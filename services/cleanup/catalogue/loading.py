"""Loads the built-in rules and the user's. It imports no numpy, since a scan needs it before it starts."""

import glob
import sys
import tomllib
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.services.cleanup.catalogue.rules import (
    Artifact,
    Cache,
    CatalogueFile,
    Managed,
    Protection,
    Variable,
    is_pattern,
)
from elbowroom.services.storage.files import read_record
from elbowroom.services.storage.home import Home

# A folder that holds all of these is the top of a system.
SYSTEM_FOLDERS = ("etc", "usr", "var")

# Homes usually lie in a folder with one of these names.
HOME_PARENTS = ("home", "Users")

# For each of the user's files: its path, the time of its last change in nanoseconds, and its size.
_Stamps = tuple[tuple[Path, int, int], ...]


@frozen(eq=False)
class Catalogue:
    """A catalogue holds every rule, as read from the files at one moment."""

    home: Home
    stamps: _Stamps
    caches: tuple[Cache, ...]
    artifacts: tuple[Artifact, ...]
    protections: tuple[Protection, ...]
    managed: tuple[Managed, ...]
    variables: tuple[Variable, ...]
    trouble: str | None = None
    """Why one of the user's files was left out. That file may have protected something."""

    @property
    def edited(self) -> float:
        """When the user's files last changed.

        An earlier scan did not keep the small files that they name.
        """
        return max((changed for _, changed, _ in self.stamps), default=0) / 1e9

    def refreshed(self) -> "Catalogue":
        """Returns this same catalogue, or a new one if any of the user's files has changed."""
        return self if _stamps(self.home) == self.stamps else load_catalogue(self.home)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name, `*.ext` and pattern that a rule looks for."""
        spelled = [".git", "worktrees", "alternates", *SYSTEM_FOLDERS, *HOME_PARENTS, *self.home_names]
        spelled += (name for rule in self.caches for name in (*rule.holds, *rule.unless))
        spelled += (name for rule in self.managed for name in (*rule.holds, *rule.files, *rule.holds_all))
        for rule in self.artifacts:
            spelled += (*rule.names, *rule.beside, *rule.holds, *rule.only, *rule.unless, *rule.recipe)
            spelled += rule.copies
        for protection in self.protections:
            spelled += (*protection.names, *protection.files, *protection.holds, *protection.holds_all)
            spelled += (location.rstrip("/").rpartition("/")[2] for location in protection.locations)
        return frozenset(part for name in spelled for part in name.split("/") if part)

    @cached_property
    def home_names(self) -> frozenset[str]:
        """The names that show a folder to be a home: the hidden folders in which caches lie."""
        rules: tuple[Cache | Managed, ...] = (*self.caches, *self.managed)
        locations = (location for rule in rules for location in rule.locations)
        names = {location.split("/")[1] for location in locations if location.startswith("~/.")}
        return frozenset(
            {".cache", ".config", ".local", "Library", *(name for name in names if "*" not in name)}
        )

    @property
    def notable(self) -> frozenset[str]:
        """The names of the files that a walk must keep, however small."""
        return frozenset(name for name in self.names if "*" not in name or is_pattern(name))


def load_catalogue(home: Home) -> Catalogue:
    """Reads the user's files and adds the built-in rules. A bad file is left out, and named in `trouble`."""
    stamps = _stamps(home)
    files, trouble = [], None
    for path, _, _ in stamps:
        try:
            files.append(read_record(path, CatalogueFile) or CatalogueFile())
        except Refusal as refusal:
            trouble = trouble or f"A catalogue file was left out: {refusal}"
    caches = [rule for file in files for rule in file.cache]
    artifacts = [rule for file in files for rule in file.artifact]
    managed = [rule for file in files for rule in file.managed]
    replaced = {rule.id for rule in (*caches, *artifacts, *managed)}
    for file in _built_in():
        caches += (rule for rule in file.cache if rule.id not in replaced)
        artifacts += (rule for rule in file.artifact if rule.id not in replaced)
        managed += (rule for rule in file.managed if rule.id not in replaced)
    protections = [rule for file in (*files, *_built_in()) for rule in file.protection]
    return Catalogue(
        home,
        stamps,
        tuple(caches),
        tuple(artifacts),
        (*protections, _self_protection(home)),
        tuple(managed),
        tuple(variable for file in (*_built_in(), *files) for variable in file.variable),
        trouble,
    )


def _stamps(home: Home) -> _Stamps:
    stamps = []
    for path in sorted((home.config / "catalogue").glob("[!.]*.toml")):
        with suppress(FileNotFoundError):
            status = path.stat()
            stamps.append((path, status.st_ctime_ns, status.st_size))
    return tuple(stamps)


@cache
def _built_in() -> tuple[CatalogueFile, ...]:
    return tuple(map(read_built_in, sorted(Path(__file__).with_name("data").glob("*.toml"))))


def read_built_in(path: Path) -> CatalogueFile:
    """Reads one of the package's own files. It skips the lenient, slower reading that a user's file gets."""
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    shapes = {
        "cache": Cache,
        "artifact": Artifact,
        "protection": Protection,
        "managed": Managed,
        "variable": Variable,
    }
    return CatalogueFile(
        **{kind: tuple(shape(**rule) for rule in tables.get(kind, ())) for kind, shape in shapes.items()}
    )


def _self_protection(home: Home) -> Protection:
    folders = (
        glob.escape(str(Path(folder).resolve())) for folder in (home.state, home.config_file, sys.prefix)
    )
    return Protection(
        id="elbowroom", kind="system", what="what Elbowroom itself is running on", locations=tuple(folders)
    )
