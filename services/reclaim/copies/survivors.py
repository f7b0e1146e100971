"""Decides which copy stays for each one that goes in a batch. It does not look at the disk."""

from collections.abc import Iterable, Iterator

from elbowroom.protocol.paths import contains_path, in_tree_order, lineage
from elbowroom.services.reclaim.planning.plan import CopyClaim, PlanItem, RemovalPlan


class _PathSet:
    """A set of paths that can say quickly whether another is, holds or lies in any of them."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._paths: set[str] = set()
        self._on_or_above: set[str] = set()
        self.update(paths)

    def update(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._paths.add(path)
            self._on_or_above.update(lineage(path))

    def overlaps(self, path: str) -> bool:
        return path in self._on_or_above or not self._paths.isdisjoint(lineage(path))


class Survivors:
    """Follows one batch. A copy that an item's removal has relied on stays for the rest of it."""

    def __init__(self, picked: Iterable[PlanItem]) -> None:
        items = (item for item in picked if not item.judgement.obstacle)
        self._picked = _PathSet(part.path for item in items for part in item.parts)
        self._gone, self._relied_on = _PathSet(), _PathSet()

    def must_stay(self, item: PlanItem) -> bool:
        """Says whether an item is, holds or lies in the copy that stays for one which has gone."""
        is_cache = item.judgement.regenerates and item.contents.totals.folders
        return not is_cache and any(self._relied_on.overlaps(part.path) for part in item.parts)

    def options(self, claim: CopyClaim) -> Iterator[str]:
        """Yields the copies that could stay: first those not picked. An original relies on no other."""
        yield from (other for other in claim.others if not self._picked.overlaps(other))
        for other in () if claim.original else claim.others:
            if self._picked.overlaps(other) and not self._gone.overlaps(other):
                yield other

    def record(self, item: PlanItem, survivors: Iterable[str]) -> None:
        """Notes that an item has gone, and which copies stay in its place."""
        self._gone.update(part.path for part in item.parts)
        self._relied_on.update(survivors)


def forecast(plan: RemovalPlan, paths: Iterable[str]) -> tuple[list[str], list[str]]:
    """Divides picks into those that would go and the last copies, if nothing has changed on disk."""
    picked = in_tree_order(paths)
    if not any(plan.items[path].claims for path in picked):
        return picked, []
    survivors, going, staying = Survivors(plan.items[path] for path in picked), list[str](), []
    for path in picked:
        item = plan.items[path]
        if going and contains_path(going[-1], path):
            continue
        chosen = [next(survivors.options(claim), None) for claim in item.claims]
        if survivors.must_stay(item) or None in chosen:
            staying.append(path)
        else:
            going.append(path)
            survivors.record(item, filter(None, chosen))
    return going, staying
