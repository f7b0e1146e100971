"""Checks that a project's `package.json` and lock file would install again all that `node_modules` holds."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from elbowroom.services.cleanup.judging.proof.folder import text_of
from elbowroom.services.cleanup.judging.proof.recipes import not_covered, reachable
from elbowroom.services.host.records import JsonObject, json_object, table

_SECTIONS = ("dependencies", "optionalDependencies", "peerDependencies")
_LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock")

# npm's lock file has `node_modules/NAME"`, and the others have `NAME@VERSION`.
_NAME = r"(?:@[\w.~-]++/)?[\w.~-]++"
_LOCKED = re.compile(rf"node_modules/({_NAME})\"|(?<![\w.~-])({_NAME})@")


def dependencies_of(manifest: JsonObject) -> Iterator[str]:
    """Yields the names of the packages that installing this one may install."""
    optional = table(manifest, "peerDependenciesMeta")
    names = (name for section in _SECTIONS for name in table(manifest, section))
    return (name for name in names if name not in optional or name in table(manifest, "dependencies"))


def why_not_covered(
    project: str, workspace: str, requires: Mapping[str, Sequence[str]], sources: Mapping[str, str]
) -> str | None:
    """Returns a sentence that names the packages which the project would not install.

    `requires` has every installed package's dependencies, and `sources` the path of each that came from one.
    """
    manifest = json_object(text_of(f"{project}/package.json"))
    declared = {
        name: str(spec)
        for key in (*_SECTIONS, "devDependencies")
        for name, spec in table(manifest, key).items()
    }
    missing = requires.keys() - reachable(declared, lambda name: requires.get(name, ()))
    if missing and manifest:  # A workspace's other projects bring their own, and a lock file has them all.
        locks = "\n".join(text_of(f"{workspace}/{name}") for name in _LOCK_FILES)
        missing -= {"".join(names) for names in _LOCKED.findall(locks)}
        missing = {name for name in missing if not _is_member(f"{project}/node_modules/{name}", workspace)}
    paths = {
        name: posixpath.join(project, os.path.expanduser(spec.removeprefix("file:")))
        for name, spec in declared.items()
        if spec.startswith(("file:", "./", "../", "/")) and name in requires
    }
    gone = {name for name, path in (*paths.items(), *sources.items()) if not os.path.exists(path)}
    return not_covered(missing | gone)


def _is_member(link: str, workspace: str) -> bool:
    """Says whether a package is a link to one of the workspace's own projects."""
    destination = os.path.realpath(link)
    return destination.startswith(f"{workspace}/") and "/node_modules/" not in destination[len(workspace) :]
