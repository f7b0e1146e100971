"""Reads what a project says about its own code, in its README, `.gitattributes` files and manifests."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from elbowroom.services.code.files.ignore_rules import parse_rules
from elbowroom.services.code.files.manifests import Workspace

ATTRIBUTES = ".gitattributes"
READMES = ("readme.md", "readme.markdown", "readme.rst", "readme.adoc", "readme.txt", "readme")

_RULE = re.compile(r'^[ \t]*(?:"([^"\n]*)"|([^\s#!]\S*))[ \t]+(.*linguist-.*)', re.MULTILINE)


class AttributesFile(NamedTuple):
    """The text of a `.gitattributes`, and how to make a project's path relative to its folder."""

    text: str
    folder: str = ""  # Its folder, if that is inside the project.
    to_project: str = ""  # The way down to the project, if it is above.


class Hints(NamedTuple):
    """The texts that bear on ranking. They are compared on every call, and interpreted only on a change."""

    readme: str = ""
    attributes: tuple[AttributesFile, ...] = ()  # Outermost first.
    workspace: Workspace = Workspace()


def folders_above(root: str) -> list[Path]:
    """Lists the folders from the top of the repository down to the parent of `root`."""
    chain = [Path(root), *Path(root).parents]
    top = next((depth for depth, folder in enumerate(chain) if os.path.exists(folder / ".git")), 0)
    return chain[top:0:-1]


def linguist_attribute(files: Iterable[AttributesFile], name: str, paths: Sequence[str]) -> dict[str, bool]:
    """Returns whether `linguist-NAME` is true, for the paths that a rule sets it for. The last rule wins."""
    setting = re.compile(rf"(?<!\S)([-!]?)linguist-{name}(?:=(\S*))?(?!\S)")
    values: dict[str, bool | None] = {}
    for file in files:
        for quoted, pattern, attributes in _RULE.findall(file.text):
            for (sign, value), rule in product(setting.findall(attributes), parse_rules(quoted or pattern)):
                below = (path for path in paths if path.startswith(file.folder))
                named = (path for path in below if rule.fits(file.to_project + path[len(file.folder) :]))
                values |= dict.fromkeys(named, None if sign == "!" else not sign and value != "false")
    return {path: value for path, value in values.items() if value is not None}
