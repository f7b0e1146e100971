"""Tests to run: python -m tests.benchmarks.code_tests [--cases N] CLONE...

Each case is a real commit that modifies 1 to 3 source files and 1 or 2 test files. Its parent is checked out,
its source half is applied, and the map of `changed=HEAD` must name a test file that the commit changed.
The weights were fitted on aiohttp, chi, cli/cli, Dapper, monolog, phoenix, pydantic, redux, tokio,
trio and vite.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import mean

import anyio

from elbowroom.services.code.parse.cache import OutlineCache
from elbowroom.services.code.parse.pool import ParserPool
from elbowroom.services.code.project import Project
from elbowroom.services.code.rank.focus import MapOptions
from elbowroom.services.code.rank.render import draw_map
from tests.benchmarks.code_cases import git
from tests.benchmarks.code_test_cases import apply_source_half, draw_cases
from tests.benchmarks.measure import print_table


def tests_named(reply):
    section = re.search(r"tests? to run\]\n((?:[^\[\n].*\n?)*)", reply)
    return [row.partition(": ")[0] for row in section[1].splitlines()] if section else []


async def judge(clone, count, scratch):
    root = scratch / "checkout"
    git(scratch, "clone", "--quiet", "--shared", "--no-checkout", clone, root)
    pool = ParserPool()
    project = Project(str(root), OutlineCache(scratch / "cache.sqlite"), pool)
    outcomes = []
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(pool.end_with_task)
        for case in draw_cases(clone, count):
            apply_source_half(root, case)
            await project.refresh()
            options = MapOptions(changes=await project.changes_in("HEAD"))
            named = tests_named(draw_map(project.index, [], None, options))
            outcomes.append([bool({*named[:first]} & {*case.tests}) for first in (1, 5)])
        tasks.cancel_scope.cancel()
    return outcomes


def row_of(name, outcomes):
    return name, len(outcomes), *(f"{mean(column):.2f}" for column in zip(*outcomes, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE", help="a git clone with its history")
    parser.add_argument("--cases", type=int, default=25, help="how many commits to take from each")
    arguments = parser.parse_args()
    found = {}
    for clone in arguments.clones:
        with tempfile.TemporaryDirectory() as scratch:
            found[clone.name] = anyio.run(judge, clone.resolve(), arguments.cases, Path(scratch).resolve())
    found["All"] = [outcome for outcomes in found.values() for outcome in outcomes]
    rows = [row_of(name, outcomes) for name, outcomes in found.items() if outcomes]
    print_table("Tests to run", ("Repository", "Cases", "A changed test first", "Among five"), rows)


if __name__ == "__main__":
    main()
