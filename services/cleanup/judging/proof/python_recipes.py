"""Checks that a Python project's requirements would install again all that its environment holds."""

import glob
import os
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from elbowroom.protocol.paths import contains_path, path_of_url
from elbowroom.services.cleanup.judging.proof.folder import text_of
from elbowroom.services.cleanup.judging.proof.recipes import not_covered, reachable

_RECIPES = ("*requirements*.txt", "requirements/*.txt", "setup.py", "setup.cfg")
_TOML_RECIPES = ("pyproject.toml", "Pipfile", "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")

# Making an environment installs these.
_SEEDS = ("pip", "setuptools", "wheel")

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*+)\s*+(?:\[([^\]]*)\])?\s*+(?:[<>=!~;@(#\\]|--|$)")
_INCLUDED = re.compile(r"^\s*(?:-r|--requirement)[ =]*(\S+)", re.MULTILINE)
_QUOTED = re.compile(r"""["']([^"'\n]+)""")
_FOR_EXTRA = re.compile(r"""extra\s*==\s*["']([^"']+)""")
_LISTS_PACKAGES = re.compile(r".*dependencies|dependency-groups|(?:dev-)?packages?")

# A package's name, with one of its extras, or with "" for the package itself.
_Wanted = tuple[str, str]


class Distribution(NamedTuple):
    """An installed package, as its metadata describes it."""

    name: str
    requires: tuple[tuple[str, _Wanted], ...]
    """Each dependency, after the extra that asks for it."""
    origin: str
    """The address that it was installed from, or "" if that was an index."""

    @classmethod
    def of(cls, metadata: str, direct_url: str) -> "Distribution":
        fields = [line.partition(": ")[::2] for line in metadata.partition("\n\n")[0].splitlines()]
        requires = (
            (_normal(extra), wanted)
            for key, value in fields
            if key == "Requires-Dist"
            for extra in _FOR_EXTRA.findall(value) or [""]
            for wanted in _wanted([value])
        )
        origin = re.search(r'"url":\s*"([^"]*)"', direct_url)
        return cls(_normal(dict(fields).get("Name", "?")), tuple(requires), origin[1] if origin else "")


def why_not_covered(project: str, installed: Sequence[Distribution], more: str = "") -> str | None:
    """Returns a sentence that names the packages which the files in `project` would not install.

    `more` holds further requirements, one on each line.
    """
    texts = dict(_recipes(project)) | {"": more}
    everything = "\n".join(texts.values())
    from_elsewhere = {
        each.name: _can_be_fetched(each.origin, project, everything) for each in installed if each.origin
    }
    named = (line for path, text in texts.items() for line in _requirements(path, text))
    requires = {each.name: each.requires for each in installed}

    def dependencies(wanted: _Wanted) -> Iterator[_Wanted]:
        return (dependency for extra, dependency in requires.get(wanted[0], ()) if extra == wanted[1])

    starts = _wanted((*named, *_SEEDS, *filter(from_elsewhere.get, from_elsewhere)))
    covered = {name for name, _ in reachable(starts, dependencies) if from_elsewhere.get(name, True)}
    return not_covered(requires.keys() - covered)


def _recipes(project: str) -> Iterator[tuple[str, str]]:
    def included(path: str) -> Iterator[str]:
        names = _INCLUDED.findall(text_of(path)) if path.endswith(".txt") else ()
        return (os.path.realpath(posixpath.join(posixpath.dirname(path), name)) for name in names)

    names = (name for pattern in (*_RECIPES, *_TOML_RECIPES) for name in glob.glob(pattern, root_dir=project))
    return ((path, text_of(path)) for path in reachable((f"{project}/{name}" for name in names), included))


def _requirements(path: str, text: str) -> Iterable[str]:
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    if posixpath.basename(path) in _TOML_RECIPES:
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            return list(_in_toml(tomllib.loads(text), listing=False))
        return ()
    return _QUOTED.findall(text) if path.endswith(".py") else text.splitlines()


def _in_toml(value: object, listing: bool) -> Iterator[str]:
    """Yields the requirements in the tables that list packages, as strings, keys or `name` fields."""
    if isinstance(value, str) and listing:
        yield value
    elif isinstance(value, list):
        for each in value:
            is_locked = listing and isinstance(each, dict) and "name" in each
            yield from _in_toml(each["name"] if is_locked else each, listing)
    elif isinstance(value, dict):
        for key, each in value.items():
            if listing and not isinstance(each, list):
                extras = each.get("extras", ()) if isinstance(each, dict) else ()
                yield f"{key}[{','.join(map(str, extras))}]"
            else:
                yield from _in_toml(each, listing or bool(_LISTS_PACKAGES.fullmatch(key)))


def _can_be_fetched(origin: str, project: str, recipes: str) -> bool:
    """Says whether a package from a path or an address is the project itself, or one that a recipe names."""
    if not origin.startswith("file:"):
        return origin.partition("://")[2].rpartition("@")[2].removesuffix(".git") in recipes
    path = os.path.realpath(path_of_url(origin))
    is_named = (contains_path(project, path) and os.path.isdir(path)) or posixpath.basename(path) in recipes
    return is_named and os.path.exists(path)


def _wanted(requirements: Iterable[str]) -> Iterator[_Wanted]:
    for match in filter(None, map(_REQUIREMENT.match, requirements)):
        yield from ((_normal(match[1]), _normal(extra)) for extra in {"", *(match[2] or "").split(",")})


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()
