"""Cases for finding the tests to run: real commits, of which only the source half is applied."""

import re
from typing import NamedTuple

from elbowroom.services.code.parse.languages import by_extension, extension_of
from tests.benchmarks.code_cases import git

# The measure's own idea of a test, kept apart from the product's.
TEST = re.compile(
    r"(^|/)(_?[tT]ests?|__tests__|spec|[\w.]+Tests?)/|(^|/)test_[^/]*$|([._](test|spec)|Tests?|Suite|Spec)\.\w+$"
)


class Case(NamedTuple):
    commit: str
    sources: list[str]
    tests: list[str]


def draw_cases(clone, count):
    """The newest commits that modify 1 to 3 source files and 1 or 2 test files, oldest first."""
    options = ("--first-parent", "-m", "--no-renames", "--name-status", "-1500", "--format=%x01%H")
    cases = []
    for block in git(clone, "log", *options).decode(errors="replace").split("\x01")[1:]:
        commit, *entries = filter(None, block.splitlines())
        code = [entry.split("\t") for entry in entries if extension_of(entry) in by_extension()]
        tests = [path for _, path in code if TEST.search(path)]
        sources = [path for _, path in code if not TEST.search(path)]
        if all(status == "M" for status, _ in code) and 1 <= len(sources) <= 3 and 1 <= len(tests) <= 2:
            cases.append(Case(commit, sources, tests))
    return cases[:count][::-1]


def apply_source_half(checkout, case):
    """Checks out the commit's parent, with the commit's own version of its source files."""
    git(checkout, "checkout", "--quiet", "--force", "--detach", f"{case.commit}^")
    git(checkout, "checkout", "--quiet", case.commit, "--", *case.sources)
