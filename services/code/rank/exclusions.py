"""Matches a request's `exclude` globs against a project's files."""

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
from attrs import frozen

from elbowroom.protocol.errors import Refusal
from elbowroom.protocol.text import quoted
from elbowroom.services.code.files.ignore_rules import parse_rule
from elbowroom.services.code.graph.tables import Mask
from elbowroom.services.code.index import Index

MAX_GLOBS = 100

_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^{\[]{0,200}[}\]])")
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")


@frozen(eq=False)
class Exclusions:
    """The files to leave out of a map, and the globs that matched no file."""

    files: Mask
    documents: Mask
    unmatched: list[str]


def find_exclusions(index: Index, globs: Sequence[str]) -> Exclusions:
    """Applies `globs` in order, as lines of a `.gitignore` at the root. A leading `!` keeps files."""
    paths, root = [*index.graph.paths, *index.documents.paths], index.root
    excluded = np.zeros(len(paths), np.bool_)
    unmatched = []
    for glob in _as_listed(paths, globs):
        matched = np.zeros(len(paths), np.bool_)
        for pattern in _spellings(glob.removeprefix("!"), root):
            matched |= np.fromiter(map(_matcher(pattern), paths), np.bool_, len(paths))
        excluded[matched] = not glob.startswith("!")
        if not matched.any():
            unmatched.append(glob)
    return Exclusions(excluded[: len(index.graph.paths)], excluded[len(index.graph.paths) :], unmatched)


def _as_listed(paths: Sequence[str], globs: Sequence[str]) -> list[str]:
    """Splits a value such as `a, b` into its globs, unless it is part of a path."""
    listed: list[str] = []
    for given in globs:
        is_literal = "," in given and any(given in path for path in paths)
        parts = [given] if is_literal else _COMMA_OUTSIDE_BRACKETS.split(given)
        listed += filter(None, (part.strip().strip("\"'`") for part in parts))
    if len(listed) > MAX_GLOBS:
        raise Refusal(f"exclude: at most {MAX_GLOBS} globs.")
    return listed


def _spellings(glob: str, root: str) -> Iterator[str]:
    """Yields a glob as git would have it: relative to the root, with `{a,b}` written out."""
    glob = re.sub(r"\\(?=[\w*]|$)", "/", os.path.expanduser(glob))
    glob = re.sub(rf"^(\.|{re.escape(root)})/", "/", glob)
    parts = _ALTERNATIVES.split(glob)
    choices = [part.split(",") if number % 2 else [part] for number, part in enumerate(parts)]
    if math.prod(map(len, choices)) > MAX_GLOBS:
        raise Refusal(f"exclude: {quoted(glob)} has too many alternatives.")
    return map("".join, product(*choices))


def _matcher(pattern: str) -> Callable[[str], bool]:
    try:
        return parse_rule(pattern).covers
    except ValueError:
        raise Refusal(f"exclude: {quoted(pattern)} is not a valid glob.") from None
