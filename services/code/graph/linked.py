"""The tables from which a single use is resolved."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from elbowroom.services.code.graph.classes import Classes
from elbowroom.services.code.graph.imports import Imports
from elbowroom.services.code.graph.links import Links, Mentions, Sites
from elbowroom.services.code.graph.tables import Files, Numbers, Symbols, Words
from elbowroom.services.code.parse.outline import Outline


class Linked(NamedTuple):
    """The part of a `Graph` that resolving a use needs, and the project's classes.

    Finding a class's bases takes resolving, so that is done with a copy in which no class has any.
    """

    paths: Sequence[str]
    outlines: Mapping[str, Outline]
    words: Words
    files: Files
    symbols: Symbols
    users: Numbers
    forms: Numbers
    qualifiers: Numbers
    homes: dict[int, int]
    imports: Imports
    mentions: Mentions
    sites: Sites
    links: Links
    classes: Classes
