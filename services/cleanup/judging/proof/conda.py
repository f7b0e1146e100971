"""Accounts for the files of a conda environment, and of a package in conda's cache, by their hashes."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import evolve

from elbowroom.protocol.paths import path_of_url
from elbowroom.services.cleanup.judging.proof import python, python_recipes
from elbowroom.services.cleanup.judging.proof.folder import SAME_RUN, Folder, text_of
from elbowroom.services.cleanup.judging.proof.python_recipes import Distribution
from elbowroom.services.cleanup.judging.proof.recipes import not_covered, reachable
from elbowroom.services.host.records import JsonObject, json_object, table

_RECORD = re.compile(r"conda-meta/[^/]+\.json")

# conda writes this into a package's folder once it has unpacked the package.
_UNPACKED = "info/repodata_record.json"

_RECIPES = ("environment.yml", "environment.yaml")

# An item of a list in YAML, without the `channel::` before a package's name.
_LISTED = re.compile(r"""^\s*- +["']?(?:\S+::)?([^"'\r\n]+)""", re.MULTILINE)
_NAME = re.compile(r"^[\w.-]+", re.MULTILINE)


def environment_files(folder: Folder) -> Iterator[str]:
    """Yields the files that are as `conda-meta` records them, and those that pip added."""
    shown: set[str] = set()
    requires: dict[str, list[str]] = {}
    sources: dict[str, str] = {}
    for name in filter(_RECORD.fullmatch, folder.files):
        record = json_object(folder.text(name))
        if package := str(record.get("name", "")):
            shown.update((name, *_recorded(folder, table(record, "paths_data"), name)))
            requires[package] = _NAME.findall("\n".join(map(str, _list(record, "depends"))))
            if (address := str(record.get("url"))).startswith("file:"):
                sources[package] = path_of_url(address)
    # conda installs pip with Python, although Python's record need not say so.
    requires.get("python", []).append("pip")

    rest = evolve(folder, files={name: file for name, file in folder.files.items() if name not in shown})
    project = posixpath.dirname(folder.path)
    folder.recipes.append(partial(_why_not_covered, project, requires, sources, python.distributions(rest)))
    yield from shown
    yield from python.installed_files(rest)


def package_files(folder: Folder) -> Iterator[str]:
    """Yields the files of one unpacked package. Those in `info` have no hashes, and go by their times."""
    if json_object(folder.text(_UNPACKED)):
        yield from _recorded(folder, json_object(folder.text("info/paths.json")), _UNPACKED)
        end = folder.files[_UNPACKED]
        about = (name for name in folder.files if name.startswith("info/"))
        yield from (name for name in about if not folder.files[name].later_than(end))


def _recorded(folder: Folder, listing: JsonObject, record: str) -> Iterator[str]:
    """Yields the listed files that have their hash or, if they have none, are no later than the `record`."""
    for entry in _list(listing, "paths"):
        name = str(entry.get("_path")) if isinstance(entry, dict) else ""
        if not (file := folder.files.get(name)):
            continue
        # The first differs from the second where conda wrote the environment's path into the file.
        digest = entry.get("sha256_in_prefix") or entry.get("sha256")
        if file.is_link or (
            folder.digest(name, "sha256").hex() == digest
            if digest
            else not file.later_than(folder.files[record], SAME_RUN)
        ):
            yield name


def _why_not_covered(
    project: str,
    requires: Mapping[str, Sequence[str]],
    sources: Mapping[str, str],
    from_pip: Sequence[Distribution],
) -> str | None:
    """Returns a sentence that names the packages which the project's `environment.yml` would not install."""
    listed = "\n".join(item for name in _RECIPES for item in _LISTED.findall(text_of(f"{project}/{name}")))
    covered = reachable(_NAME.findall(listed.lower()), lambda name: requires.get(name, ()))
    gone = {name for name, path in sources.items() if not os.path.exists(path)}
    missing = not_covered((requires.keys() - covered) | gone)
    return missing or python_recipes.why_not_covered(project, from_pip, listed)


def _list(record: JsonObject, key: str) -> list[Any]:
    value = record.get(key)
    return value if isinstance(value, list) else []
