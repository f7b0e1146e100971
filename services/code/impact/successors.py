"""Finds the files that moved and are still imported by the same name, so that their move breaks nothing."""

import posixpath
import re
from collections.abc import Container, Mapping

from elbowroom.services.code.graph.modules import module_path
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.code.parse.outline import Outline

# On the JVM, a file's package starts after this.
_SOURCE_ROOT = re.compile(r"(?:.*/)?src/\w+/(?:java|kotlin|scala)/")


def present_paths(
    before: Mapping[str, Outline], after: Mapping[str, Outline], paths: Container[str]
) -> dict[str, str]:
    """Gives each old file the path that its imports find now, as `src/shop/tax.py` for `shop/tax.py`.

    `paths` are all the project's files.
    """
    added = {_imported_as(path, new, paths): path for path, new in after.items() if path not in before}
    return {
        path: path if path in after else added.pop(_imported_as(path, old, before, paths), path)
        for path, old in before.items()
    }


def _imported_as(path: str, outline: Outline, *listings: Container[str]) -> tuple[str, str]:
    language = languages()[outline.language]
    if language.headers or language.imports_folders:
        return language.family, path
    if not language.package_stem:
        return language.family, module_path(_SOURCE_ROOT.sub("", path))
    # A Python module is named from its outermost package, wherever that is.
    folder = outside = posixpath.dirname(path)
    marker = f"{language.package_stem}{language.extensions[0]}"
    while outside and any(f"{outside}/{marker}" in listing for listing in listings):
        outside = posixpath.dirname(outside)
    return language.family, module_path(path if outside == folder else path[len(outside) :].lstrip("/"))
