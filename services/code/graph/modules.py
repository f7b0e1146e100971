"""Finds the file that an import names, from the project's manifests or else from its paths."""

import operator
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile

from elbowroom.services.code.files.manifests import Workspace
from elbowroom.services.code.parse.languages import Language, languages

# A file with one of these stems is imported by the name of its folder.
FOLDER_STEMS = ("__init__", "index", "init", "mod", "lib")

_SEPARATOR = re.compile(r"[./\\:@~#$]+")

# Neither a script's extension nor a Go module's major version is part of the name.
_SUFFIX = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|dart|zig)$|/v\d+$")

# A package's manifest names what it builds, which mirrors its sources.
_BUILT = re.compile(r"(^|/)(?:dist|build|lib|out)(?:/(?:esm?|cjs|types|src))?(?=/|$)(?!.*/dist/)")
_DECLARATIONS = re.compile(r"\.d\.[cm]?ts$")

_NPM_PACKAGE = re.compile(r"(?:@[^/]*/)?[^/]*")
_NPM_FAMILY = "javascript"


@lru_cache(maxsize=2**12)
def module_name(specifier: str) -> str:
    """Returns the word by which a module is known: `tax` for `shop.tax` or `../tax.js`."""
    return ["", *_parts(specifier)][-1]


def module_path(path: str) -> str:
    """Returns what an import says of a file: `shop/tax` for `shop/tax.js` and for `shop/tax/index.ts`."""
    module = posixpath.splitext(path)[0]
    folder, _, stem = module.rpartition("/")
    return folder if stem in FOLDER_STEMS else module


class ModuleFinder:
    """An index of source files by the names under which they can be imported."""

    def __init__(self, paths: Sequence[str], written_in: Sequence[Language], workspace: Workspace) -> None:
        self._libraries = workspace.libraries
        # By folder, and by the text before the `*`: the text after it, or None if there is none, and targets.
        self._aliases: dict[str, dict[str, list[tuple[str | None, tuple[str, ...]]]]] = {}
        for folder, pattern, targets in workspace.aliases:
            start, star, end = pattern.partition("*")
            self._aliases.setdefault(folder, {}).setdefault(start, []).append(
                (end if star else None, targets)
            )
        self._crates = {name.replace("-", "_"): folder for folder, name in workspace.packages}
        self._paths = paths
        self._written_in = written_in
        self._by_path: dict[tuple[str, str], int] = {}
        self._by_name: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
        for file, (path, language) in enumerate(zip(paths, written_in, strict=True)):
            module = path.rpartition(".")[0].removesuffix(".d") or path
            self._by_path.setdefault((language.family, module), file)
            self._by_path[language.family, path] = file
            folder, _, stem = module.rpartition("/")
            if stem == language.package_stem or (stem in FOLDER_STEMS and not language.package_stem):
                self._by_path.setdefault((language.family, folder or "."), file)
                module = folder.removesuffix("/src")
            self._by_name[language.family, module_name(module.rpartition("/")[2])].append((file, module))
        self._best_named = cache(self._named)
        self._found = cache(self._find)

    def find(self, importer: int, specifier: str) -> int | None:
        """Returns the file that `specifier` most likely means in the file `importer`, if there is one."""
        language, path = self._written_in[importer], self._paths[importer]
        if language.crate_roots and (self._crates or self._crate_around(language, path) is not None):
            return self._in_crate(language, path, specifier)
        return self._found(language.key, path.rpartition("/")[0], specifier)

    def is_library(self, importer: int, specifier: str) -> bool:
        """Says whether a specifier that was not found is certainly not the project's."""
        language = self._written_in[importer]
        return (
            not specifier.startswith(".")
            if language.package_stem
            else self._is_dependency(language, specifier)
        )

    def _find(self, key: str, folder: str, specifier: str) -> int | None:
        language = languages()[key]
        if language.package_stem and specifier.startswith("."):
            name = specifier.lstrip(".")
            specifier = "./" + "../" * (len(specifier) - len(name) - 1) + name.replace(".", "/")
        if specifier.partition("/")[0] in (".", ".."):
            path = posixpath.normpath(posixpath.join(folder, specifier))
            # TypeScript imports `tax.ts` as `tax.js`.
            return self._at(language, path, _SUFFIX.sub("", path))
        aliased = self._aliased(folder, specifier) if language.family == _NPM_FAMILY else ()
        if (file := self._at(language, *aliased)) is not None:
            return file
        if self._is_dependency(language, specifier):
            return None
        if named := self._best_named(key, specifier):
            return max(named, key=lambda file: _shared(folder.split("/"), self._paths[file].split("/")))
        # A project's tests and examples import it by the name under which it is published.
        return None if language.package_stem else self._at(language, "src", ".")

    def _in_crate(self, language: Language, importer: str, specifier: str) -> int | None:
        """Follows a path such as `crate::tax::rates` to the last of its parts that is a file."""
        first, *rest = specifier.split("::")
        folder, name = posixpath.split(importer)
        own = folder if name in (*language.crate_roots, "mod.rs") else importer.removesuffix(".rs")
        if first in ("self", "super"):
            start: str | None = posixpath.join(own, *[".."] * [first, *rest].count("super"))
            rest = [part for part in rest if part != "super"]
        elif first == "crate":
            start = self._crate_around(language, importer)
        else:
            start = posixpath.join(own, first)
            start = start if self._at(language, start) is not None else self._crates.get(first)
        if start is None:
            return None
        paths = [posixpath.normpath(posixpath.join(start, *rest[:end])) for end in range(len(rest), -1, -1)]
        return self._at(language, *paths)

    def _crate_around(self, language: Language, path: str) -> str | None:
        while path:
            path = posixpath.dirname(path)
            if self._at(language, *(posixpath.join(path, root) for root in language.crate_roots)) is not None:
                return path
        return None

    def _aliased(self, folder: str, specifier: str) -> Iterator[str]:
        """Yields the paths that manifests give a specifier: the nearest first, then the most specific."""
        parts = folder.split("/") if folder else []
        for depth in range(len(parts), -1, -1):
            aliases = self._aliases.get("/".join(parts[:depth]), {})
            for length in range(len(specifier), -1, -1) if aliases else ():
                rest = specifier[length:]
                for end, targets in aliases.get(specifier[:length], ()):
                    if not rest if end is None else rest.endswith(end):
                        for target in targets:
                            path = _SUFFIX.sub(
                                "", _DECLARATIONS.sub("", target.replace("*", rest.removesuffix(end or "")))
                            )
                            yield from (_BUILT.sub(r"\1src", path), path)

    def _is_dependency(self, language: Language, specifier: str) -> bool:
        if language.standard_modules:
            return re.match(language.standard_modules, specifier) is not None
        return language.family == _NPM_FAMILY and _NPM_PACKAGE.findall(specifier)[0] in self._libraries

    def _named(self, key: str, specifier: str) -> list[int]:
        """Lists the files whose paths end most like the specifier."""
        language, wanted = languages()[key], _parts(specifier)
        fit = {
            file: _shared(wanted[::-1], _parts(module)[::-1])
            for file, module in self._by_name.get((language.family, module_name(specifier)), ())
            if not language.package_stem or self._is_importable(language, module, wanted)
        }
        best = max(fit.values(), default=0)
        return [file for file in fit if fit[file] == best]

    def _at(self, language: Language, *paths: str) -> int | None:
        found = (self._by_path.get((language.family, path)) for path in paths)
        return next((file for file in found if file is not None), None)

    def _is_importable(self, language: Language, module: str, wanted: list[str]) -> bool:
        """Says whether `wanted` is a module's whole name. `import json` does not mean `shop/json.py`."""
        parts = module.split("/")
        if parts[-len(wanted) :] != wanted:
            # The project's own folder may be the package.
            return parts == wanted[1:] and self._at(language, language.package_stem) is not None
        outside = "/".join([*parts[: -len(wanted)], language.package_stem])
        return len(parts) == len(wanted) or self._at(language, outside) is None


def _parts(specifier: str) -> list[str]:
    return [part for part in _SEPARATOR.split(_SUFFIX.sub("", specifier).replace("-", "_")) if part]


def _shared(left: list[str], right: list[str]) -> int:
    """Counts the leading parts that both lists have."""
    return sum(takewhile(bool, map(operator.eq, left, right)))
