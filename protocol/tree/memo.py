"""Remembers the results of pure functions on a tree, for as long as the tree lives."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, ref

from elbowroom.protocol.tree.measured import Tree

P = ParamSpec("P")
T = TypeVar("T")

# A result can have a row for each folder, so only the latest few are kept.
_KEPT = 3


def remembered(
    select: Callable[Concatenate[Tree, P], T], kept: int = _KEPT
) -> Callable[Concatenate[Tree, P], T]:
    """Caches a function whose result refers to its tree weakly or not at all, and is not changed by callers.

    An agent asks for one selection again to see more of it, and a page does at every event.
    """
    caches: WeakKeyDictionary[Tree, Callable[..., T]] = WeakKeyDictionary()

    @wraps(select)
    def recall(tree: Tree, /, *arguments: P.args, **options: P.kwargs) -> T:
        if tree not in caches:
            held: Callable[[], Any] = ref(tree)
            caches[tree] = lru_cache(kept)(lambda *given, **named: select(held(), *given, **named))
        return caches[tree](*arguments, **options)

    return recall
