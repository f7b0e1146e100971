"""What the checks of Python's and Node's recipes share. A recipe is a file that says what to install."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

from elbowroom.protocol.text import clip, counted, escape, first_few

Node = TypeVar("Node", bound=Hashable)

_NAMED = 3


def reachable(starts: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """Returns these packages, and all that they depend on."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = set(following(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def not_covered(packages: Collection[str]) -> str | None:
    """Returns the sentence for packages that installing again would not bring back, if there are any."""
    if not packages:
        return None
    named = first_few([clip(escape(name), 60) for name in sorted(packages)[:_NAMED]], len(packages))
    return (
        f"Its project's files do not say how to install {counted(len(packages), 'package')} in it: {named}."
    )
