"""Reads the names under which a workspace's code is imported. A broken manifest says nothing."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

_MANIFEST = re.compile(r"package\.json|[jt]sconfig(\.[\w.-]+)?\.json|Cargo\.toml|go\.mod")

# A tsconfig may have comments, and a comma after the last item.
_STRING = r'("(?:\\.|[^"\\\n])*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")

_GO_MODULE = re.compile(r'^module\s+"?(?:\S*?/)??([^\s/"]+)(?:/v\d+)?(?:["\s]|$)', re.MULTILINE)

_ENTRY_KEYS = ("source", "types", "module", "main")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies")

# No real chain of `extends` is this long, and one may be a cycle.
_MOST_EXTENDED = 16


class Alias(NamedTuple):
    """A specifier, in which `*` stands for any text, and the paths that it may mean in a folder's scripts."""

    folder: str
    pattern: str
    targets: tuple[str, ...]


class Workspace(NamedTuple):
    """What a project's manifests say of its imports."""

    aliases: tuple[Alias, ...] = ()  # An earlier one wins.
    libraries: frozenset[str] = frozenset()  # The npm packages that it depends on and does not hold.
    packages: tuple[tuple[str, str], ...] = ()  # The folder and the name of each crate and Go module.


def is_manifest(name: str) -> bool:
    return _MANIFEST.fullmatch(name) is not None


def read_workspace(texts: Mapping[str, str]) -> Workspace:
    """Interprets the text of each manifest, by path. No other file is read, even one that is extended."""
    aliases: list[Alias] = []
    published: list[Alias] = []
    needed: set[str] = set()
    packages = []
    for path in sorted(texts, key=lambda path: (path.count("/"), len(path), path)):
        folder, _, name = path.rpartition("/")
        if name == "package.json":
            manifest = _parsed(texts[path])
            published += _published_names(folder, manifest)
            aliases += _mapped(folder, folder, _table(manifest, "imports"))
            needed.update(*(_table(manifest, key) for key in _DEPENDENCY_KEYS))
        elif name == "Cargo.toml":
            packages += _crate(folder, _parsed(texts[path], is_toml=True))
        elif name == "go.mod":
            packages += [(folder, module) for module in _GO_MODULE.findall(texts[path])[:1]]
        else:
            aliases += _compiler_paths(path, texts)
    return Workspace(
        (*aliases, *published), frozenset(needed - {each.pattern for each in published}), tuple(packages)
    )


def _published_names(folder: str, manifest: dict[str, Any]) -> Iterator[Alias]:
    """Yields what a package exports, and then where its sources usually are."""
    if not isinstance(name := manifest.get("name"), str):
        return
    exports = _table(manifest, "exports")
    if not any(key.startswith(".") for key in exports):
        exports = {".": manifest.get("exports")}
    yield from _mapped("", folder, {name + key[1:]: value for key, value in exports.items()})
    entries = [*map(manifest.get, _ENTRY_KEYS), "src", "lib", "."]
    yield from _mapped("", folder, {name: entries, f"{name}/*": ["*", "src/*"]})


def _compiler_paths(path: str, texts: Mapping[str, str]) -> Iterator[Alias]:
    """Yields a tsconfig's `paths` and `baseUrl`, which it may inherit from those that it extends."""
    folder = posixpath.dirname(path)
    options: dict[str, tuple[str, Any]] = {}  # Each with the folder of the file that sets it.
    chain = [path]
    for each in chain:
        config, home = _parsed(texts[each]), posixpath.dirname(each)
        options = {key: (home, value) for key, value in _table(config, "compilerOptions").items()} | options
        bases = (
            _joined(home, base).removesuffix(".json") + ".json" for base in _strings(config.get("extends"))
        )
        chain += [base for base in bases if base in texts and len(chain) < _MOST_EXTENDED][::-1]
    home, paths = options.get("paths", (folder, {}))
    base_home, base = options.get("baseUrl", (folder, None))
    if isinstance(base, str):
        home = _joined(base_home, base)
    yield from _mapped(folder, home, paths if isinstance(paths, dict) else {})
    if isinstance(base, str):
        yield from _mapped(folder, home, {"*": "*"})


def _crate(folder: str, manifest: dict[str, Any]) -> list[tuple[str, str]]:
    name = _table(manifest, "lib").get("name") or _table(manifest, "package").get("name")
    return [(_joined(folder, "src"), name)] if isinstance(name, str) else []


def _mapped(folder: str, home: str, targets: dict[str, Any]) -> Iterator[Alias]:
    """Yields an alias for each key. Its targets are relative to `home`."""
    for pattern, value in targets.items():
        paths = (
            _joined(folder, each.replace("${configDir}", "."))
            if "${configDir}" in each
            else _joined(home, each)
            for each in _strings(value)
        )
        yield Alias(folder, pattern, tuple(paths))


def _strings(value: object) -> list[str]:
    """Lists the strings in a value, such as the targets under an export's conditions."""
    found, waiting = [], [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            found.append(each)
        elif isinstance(each, list | dict):
            waiting += reversed(each.values() if isinstance(each, dict) else each)
    return found


def _table(manifest: dict[str, Any], key: str) -> dict[str, Any]:
    table = manifest.get(key)
    return table if isinstance(table, dict) else {}


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


@lru_cache(maxsize=2**11)  # Manifests are read again after every edit.
def _parsed(text: str, is_toml: bool = False) -> dict[str, Any]:
    try:
        value = (
            tomllib.loads(text) if is_toml else json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
        )
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
