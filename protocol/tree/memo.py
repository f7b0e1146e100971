"""Remembers the results of pure functions on a tree, for as long as the tree lives."""

from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, proxy

from elbowroom.protocol.tree.measured import Tree

P = ParamSpec("P")
T = TypeVar("T")

# A result can have a row for each folder, so only the latest few are kept.
_KEPT = 3


def remembered(
    select: Callable[Concatenate[Tree, P], T], kept: int = _KEPT
) -> Callable[Concatenate[Tree, P], T]:
    """Caches a function whose result does not refer to its tree, and is not changed by its callers.

    An agent asks for one selection again to see more of it, and a page does at every event.
    """
    caches: WeakKeyDictionary[Tree, Callable[..., T]] = WeakKeyDictionary()

    @wraps(select)
    def recall(tree: Tree, /, *arguments: P.args, **options: P.kwargs) -> T:
        if tree not in caches:
            caches[tree] = lru_cache(kept)(partial(select, proxy(tree)))
        return caches[tree](*arguments, **options)

    return recall
