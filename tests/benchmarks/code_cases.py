"""Questions for a code map, drawn from history: given one file of a later commit, does it show the rest?"""

import re
import subprocess
from typing import NamedTuple

from elbowroom.services.code.parse.definitions import find_definitions
from elbowroom.services.code.parse.languages import by_extension, extension_of
from elbowroom.services.code.parse.outline import SymbolKind

CASES = 40
SOURCE = (".py", ".ts", ".tsx", ".go", ".rs", ".java")

# The measure's own idea of a test, kept apart from the product's.
TEST = re.compile(
    r"(^|/)(_?tests?|__tests__|testdata)/|(^|/)(test_[^/]*|conftest\.py)$|[._](test|spec)\.\w+$"
)


class Case(NamedTuple):
    commit: str
    seed: str
    others: list[str]


def git(clone, *words):
    return subprocess.check_output(["git", "-C", str(clone), *words])


def is_source(path):
    return path.endswith(SOURCE) and not TEST.search(path)


def draw_cases(clone, head="HEAD"):
    """The newest commits that change 2 to 8 source files, and a base that knows none of them."""
    options = ("--first-parent", "-m", "--no-renames", "--name-only", "-1500", "--format=%x01%H")
    blocks = [block.splitlines() for block in git(clone, "log", *options, head).decode().split("\x01")[1:]]
    changes = [(commit, sorted(filter(is_source, paths))) for commit, *paths in blocks]
    changes = [(commit, paths) for commit, paths in changes if 2 <= len(paths) <= 8][:CASES]
    base = git(clone, "rev-parse", f"{changes[-1][0]}^").decode().strip()
    present = set(git(clone, "ls-tree", "-r", "--name-only", base).decode().splitlines())
    cases = []
    for commit, paths in changes:
        kept = [path for path in paths if path in present]
        if len(kept) >= 2:
            seed = kept.pop(int(commit, 16) % len(kept))
            cases.append(Case(commit, seed, kept))
    return base, cases


def definitions_in(path, source):
    """(owner, name), first line, last line and the line of the name, for each. Lines count from 1."""
    for each in find_definitions(by_extension()[extension_of(path)].key, source)[0]:
        if each.kind not in (None, SymbolKind.FIELD):  # A field's lines are its class's.
            offsets = (each.start, each.end, each.name_span[0])
            yield (each.owner, each.name), *(source.count(b"\n", 0, offset) + 1 for offset in offsets)


def changed_symbols(clone, commit, path):
    """The innermost definitions whose lines the commit changed."""
    if not git(clone, "ls-tree", f"{commit}^", "--", path):
        return set()
    before = list(definitions_in(path, git(clone, "show", f"{commit}^:{path}")))
    diff = git(clone, "diff", "-U0", f"{commit}^", commit, "--", path)
    changed = set()
    for start, length in re.findall(rb"^@@ -(\d+)(?:,(\d+))? ", diff, re.MULTILINE):
        for line in range(int(start), int(start) + max(int(length or 1), 1)):
            changed.update([symbol for symbol, first, last, _ in before if first <= line <= last][-1:])
    return changed
