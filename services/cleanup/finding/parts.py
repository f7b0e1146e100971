"""Finds the parts of a target: the folders in it that its rule lets go alone."""

from collections.abc import Iterator

from elbowroom.protocol.tree.measured import Tree
from elbowroom.services.cleanup.catalogue.patterns import path_matcher


def parts_of(tree: Tree, target: int, patterns: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """Yields each part that holds a file, with its path in the target. One comes before those inside it."""
    steps = (pattern.split("/") for pattern in patterns)
    on_the_way = path_matcher(tuple("/".join(names[:end]) for names in steps for end in range(1, len(names))))
    is_part, waiting = path_matcher(patterns), [(target, "")]
    while waiting:
        folder, prefix = waiting.pop()
        for child in tree.children(folder).tolist():
            name = prefix + tree.name(child)
            if is_part(name) and tree.files[child]:
                yield child, name
            if tree.end.item(child) > child + 1 and on_the_way(name):
                waiting.append((child, f"{name}/"))
