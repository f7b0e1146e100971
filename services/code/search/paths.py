"""What a query can learn from a project's paths alone: their words, and the roles that they imply."""

import os
import re
from collections import defaultdict
from functools import cached_property

import numpy as np
from attrs import frozen

from elbowroom.services.code.graph.modules import FOLDER_STEMS
from elbowroom.services.code.graph.tables import Weights
from elbowroom.services.code.parse.terms import term_of, terms_in, words_in
from elbowroom.services.code.search.postings import Postings, invert

# Files that use all the words of the code that runs, and are seldom what is asked for.
_ROLES = {
    "declaration": re.compile(r"\.d\.[cm]?ts$|\.pyi$|\.flow\.js$|(^|/)(typings|flow-typed|externs)/"),
    "header": re.compile(r"\.h$"),
    "build script": re.compile(
        r"^(scripts?|tools?|tasks|build|ci|\.\w+)/|^packages/[^/]+/(scripts|tools|tasks)/|(^|/)\.[^/]+$"
        r"|(^|/)([Gg](ulp|runt)|Make)file\.\w+$|^(setup|noxfile)\.py$|\.conf(ig)?(\.\w+)?\.[cm]?[jt]s$"
    ),
    "showcase": re.compile(r"[.-]stor(y|ies)\.|(^|/)(stories|\.?storybook)/|^(website|playground)/"),
    "bundle": re.compile(r"[.-](min|bundle|umd|esm)\.[cm]?js$|(^|/)dist/"),
}


@frozen(eq=False)
class PathIndex:
    """What depends on a project's paths alone, and so outlasts an edit. Each part is built on first use."""

    paths: list[str]

    @cached_property
    def postings(self) -> Postings:
        """The words of each file's path."""
        return invert([terms_in(os.fsencode(os.path.splitext(path)[0])) for path in self.paths])

    @cached_property
    def name_words(self) -> Postings:
        """The words of each file's name."""
        return invert([b"".join(map(term_of, words)) for words in self._names])

    @cached_property
    def whole_names(self) -> Postings:
        """Each file's name as one word."""
        return invert([term_of("".join(words)) for words in self._names])

    @cached_property
    def signs(self) -> dict[str, Weights]:
        """How deep each file lies and, for each role, 1 if the file has it."""
        depth = np.array([path.count("/") for path in self.paths], np.float64)
        return {"depth": depth} | {
            role: np.array([bool(pattern.search(path)) for path in self.paths], np.float64)
            for role, pattern in _ROLES.items()
        }

    @cached_property
    def files_by_stem(self) -> dict[str, list[int]]:
        """The files that have each name, without its extension."""
        found = defaultdict(list)
        for file, path in enumerate(self.paths):
            found[os.path.splitext(path)[0].rpartition("/")[2]].append(file)
        return dict(found)

    @cached_property
    def _names(self) -> list[list[str]]:
        """A file such as `index.js` goes by the name of its folder."""
        parts = (path.split("/") for path in self.paths)
        stems = ((folders, os.path.splitext(name)[0]) for *folders, name in parts)
        return [
            words_in(folders[-1] if folders and stem in FOLDER_STEMS else stem) for folders, stem in stems
        ]
