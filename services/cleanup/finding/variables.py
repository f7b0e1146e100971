"""Reads where a tool keeps its files, from its variables and from its own settings. Blocking."""

import glob
import os
import re
from collections.abc import Iterator, Sequence

from elbowroom.services.cleanup.catalogue.rules import LOCATION, Variable
from elbowroom.services.host.environment import environment
from elbowroom.services.host.records import read_text

# Both the default and the variable count: what was written before it was set is still there.
XDG_DEFAULTS = {
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}

_MENTION = re.compile(r"\$\{(?:(?:env|user)\.)?(\w+)\}|\$(\w+)")


class Variables:
    """The folders that variables stand for, for the current client on this machine."""

    def __init__(self, declared: Sequence[Variable]) -> None:
        self._declared = {variable.name: variable for variable in declared}
        self._environment = environment()
        self._folders: dict[str, list[str]] = {}

    def folders(self, name: str) -> list[str]:
        """Returns the real paths that a variable names, or that its tool's settings give in its place."""
        if name not in self._folders:
            self._folders[name] = []  # A settings file's path may mention the very variable that it sets.
            paths = filter(os.path.isabs, map(self._expanded, self._values(name)))
            self._folders[name] = list(dict.fromkeys(map(os.path.realpath, paths)))
        return self._folders[name]

    def on_disk(self, *locations: str) -> Iterator[str]:
        """Yields the paths that exist at a rule's locations."""
        for parts in filter(None, map(LOCATION.fullmatch, locations)):
            name = "HOME" if parts["home"] else parts["variable"] or parts["braced"]
            for base in self.folders(name) if name else [""]:
                yield from sorted(glob.glob(glob.escape(base) + (parts["rest"] or ""), include_hidden=True))

    def _values(self, name: str) -> Iterator[str]:
        variable = self._declared.get(name) or Variable(name=name)
        texts = (read_text(path, follow_link=True) or "" for path in self.on_disk(*variable.files))
        given = (value for text in texts for value in values_of_key(text, variable.key))
        for value in (self._environment.get(name, ""), *given):
            yield from value.split(variable.separator) if variable.separator else [value]
        if name in XDG_DEFAULTS:
            yield f"~/{XDG_DEFAULTS[name]}"

    def _expanded(self, value: str) -> str:
        known = self._environment | {"home": os.path.expanduser("~")}
        return os.path.expanduser(
            _MENTION.sub(lambda name: known.get(name[1] or name[2], name[0]), value.strip())
        )


def values_of_key(text: str, key: str) -> Iterator[str]:
    """Yields a key's values in INI, TOML, YAML, JSON or XML, as far as a path needs each syntax."""
    # Tools spell one key as `store-dir`, `store_dir` and `storeDir`.
    name = re.sub(r"\\-(.)", lambda word: f"(?:[-_]{word[1]}|{word[1].upper()})", re.escape(key))
    text = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL)
    yield from re.findall(rf"<{name}>([^<]*)", text)
    line = rf"""^[ \t\ufeff]*+["']?{name}["']?(?:[ \t]*+[=:]|[ \t])(.*+)((?:\s++-[ \t].*+)*+)"""
    for value, listed in re.findall(line, text, re.MULTILINE):
        inline = value.strip().strip("[]").split(",") if value.strip().startswith("[") else [value]
        for each in (*inline, *re.findall(r"^\s*-[ \t](.*)", listed, re.MULTILINE)):
            quoted = re.match(r"""\s*(["'])(.*?)\1""", each)
            yield quoted[2] if quoted else re.split(r"\s[#;]", each)[0].strip()
