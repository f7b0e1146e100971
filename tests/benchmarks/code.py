"""The repo map's speed and memory: python -m tests.benchmarks.code [PROJECT] [OPTION...]

With a PROJECT, such as Django's unpacked sdist, it is mapped beside Aider. Without one, generated
repositories of 3,000 and 30,000 files show how the costs grow.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from statistics import median

import anyio

from tests.benchmarks.code_cases import git, is_source
from tests.benchmarks.code_recall import aider_command, aider_maps, index_of
from tests.benchmarks.measure import (
    ELBOWROOM,
    median_seconds,
    megabytes,
    milliseconds,
    print_table,
    resident_bytes,
    resident_bytes_with_children,
    run,
    seconds_for,
    side_by_side,
)
from tests.support.daemon import Daemon
from tests.support.home import private_home

SEEDS = 9
EDITS = 5
SIZES = (3_000, 30_000)

# Every file defines these, as every file of a real project defines `get` or `run`.
COMMON_METHODS = ("get", "run", "close", "update")

# A few words, and an issue with code and a trace. They suit any web framework.
QUERIES = (
    "password reset token expires too early",
    """Filtering on an annotation raises an error after the query is ordered
The model below worked before the upgrade. Calling `Book.objects.annotate(n=Count("authors")).order_by("n")`
and then `filter(n__gt=1)` fails, although the field exists and the migration has been applied.
Traceback (most recent call last):
  File "/venv/lib/db/models/query.py", line 1493, in filter
  File "/venv/lib/db/models/sql/query.py", line 1806, in names_to_path
FieldError: Cannot resolve keyword 'n' into field. Choices are: authors, id, title""",
)


def finish_indexing(ask):
    while ask().startswith("PARTIAL"):
        pass


def peak_while(pid, action):
    """The most that a process and its descendants held at once."""
    peak = 0
    with ThreadPoolExecutor() as threads:
        work = threads.submit(action)
        while wait([work], timeout=0.2).not_done:
            peak = max(peak, resident_bytes_with_children(pid))
        work.result()
    return peak


def beside_aider(project, aider):
    with private_home() as home, tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        files = anyio.run(index_of, project, scratch / "cache.sqlite").graph.paths
        seeds = random.Random(0).sample(sorted(filter(is_source, files)), SEEDS)
        commands = {"Elbowroom": [ELBOWROOM, "map", project]}
        if aider:
            commands["Aider"] = aider_command(aider, scratch, project, files, [None])
        cold = [run(command, stderr=subprocess.DEVNULL) for command in commands.values()]
        cached = side_by_side(commands, rounds=3).values()

        shutil.rmtree(home.state)
        with Daemon(home) as daemon:
            ask = partial(daemon.call, "repo_map", cwd=project)
            indexing = peak_while(daemon.process.pid, partial(finish_indexing, ask))
            new_seed = [median(seconds_for(partial(ask, seed_anchors=[seed])) for seed in seeds)]
            first_query = seconds_for(partial(ask, query=QUERIES[0]))
            words, issue = (median_seconds(partial(ask, query=query)) for query in QUERIES)
            serving = resident_bytes_with_children(daemon.process.pid)
        grep = (
            shutil.which("rg") and side_by_side({"rg": ["rg", "-i", "reset.token", project]}, rounds=9)["rg"]
        )
        if aider:
            maps = aider_maps(aider, scratch, project, files, [None, *seeds[:3]])
            new_seed.append(median(each["seconds"] for each in maps[1:]))

    def row(label, values, show):
        ratio = [f"1/{values[1] / values[0]:.1f}"] if aider else []
        return label, *map(show, values), *ratio

    rows = [
        row("Cold, whole process", [each.seconds for each in cold], milliseconds),
        row("From the cache, whole process", [each.seconds for each in cached], milliseconds),
        row("A new seed, freshness check included", new_seed, milliseconds),
        row("Peak memory, cold", [each.peak_bytes for each in cold], megabytes),
    ]
    print_table(
        f"{project.name}: {len(files):,} source files", ("", *commands, *["Ratio"] * bool(aider)), rows
    )
    print(
        f"\nA query takes {milliseconds(words)} for a few words, and {milliseconds(issue)} for an issue. "
        f"The first, which builds the word index, takes {milliseconds(first_query)}."
        + (f" One `rg -i` of the checkout takes {milliseconds(grep.seconds)}." if grep else "")
    )
    print(
        f"\nThe daemon and its index process hold {megabytes(serving)}. "
        f"While indexing, they and the parsers peaked at {megabytes(indexing)}."
    )


def generate_repository(root, size):
    """Modules of one class and two functions, each calling into five others."""
    chance = random.Random(0)
    for number in range(size):
        used = chance.sample(range(size), 5)
        lines = [f"from package_{other // 30}.module_{other} import load_part_{other}" for other in used]
        lines.append(f"class Part{number}:")
        for method in (*COMMON_METHODS, f"check_part_{number}"):
            lines.append(f"    def {method}(self, key, default=None):")
            lines.append(f"        return load_part_{chance.choice(used)}(key).get(default) or self.run(key)")
        for verb in ("load", "save"):
            lines.append(f"def {verb}_part_{number}(key):\n    return Part{number}().update(key)")
        path = root / f"package_{number // 30}" / f"module_{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines))
    git(root, "init", "--quiet")
    git(root, "add", ".")


def costs_of(command, root):
    """Times and sizes, by label, on a generated repository, which it edits."""
    with private_home() as home:
        cold = run([command, "map", root])
        cached = side_by_side({"map": [command, "map", root]}, rounds=3)["map"]
        with Daemon(home, command=[command]) as daemon:
            at_start = resident_bytes(daemon.process.pid)
            ask = partial(daemon.call, "repo_map", cwd=root)
            finish_indexing(ask)
            new_seed = median(seconds_for(partial(ask, seed_anchors=[f"Part{n}"])) for n in range(SEEDS))
            ask(query="load a part")

            def after_edits(**request):
                times = []
                for number in range(EDITS):
                    edited = f"def rewritten_{time.time_ns()}(): pass"
                    (root / "package_0" / f"module_{number}.py").write_text(edited)
                    times.append(seconds_for(partial(ask, **request)))
                return milliseconds(median(times))

            return {
                "Cold": milliseconds(cold.seconds),
                "From the cache": milliseconds(cached.seconds),
                "A new seed": milliseconds(new_seed),
                "After an edit": after_edits(),
                "A seed after an edit": after_edits(seed_anchors=["Part100"]),
                "A query after an edit": after_edits(query="load a part"),
                "Peak memory, cold": megabytes(cold.peak_bytes),
                "The daemon at its start": megabytes(at_start),
                "The daemon afterwards, without its index process": megabytes(
                    resident_bytes(daemon.process.pid)
                ),
            }


def growth(earlier):
    columns = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            generate_repository(Path(folder), size)
            columns[f"{size:,} files"] = costs_of(ELBOWROOM, Path(folder))
            if earlier and size == SIZES[-1]:
                columns["The same, earlier release"] = costs_of(earlier, Path(folder))
    rows = [
        (label, *(column[label] for column in columns.values())) for label in next(iter(columns.values()))
    ]
    print_table("Generated repositories", ("", *columns), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, metavar="PROJECT")
    parser.add_argument("--aider", metavar="PYTHON", help="a Python that has aider-chat")
    parser.add_argument("--earlier", metavar="COMMAND", help="the `elbowroom` of an earlier release")
    arguments = parser.parse_args()
    if arguments.project:
        beside_aider(arguments.project.resolve(), arguments.aider)
    else:
        growth(arguments.earlier)


if __name__ == "__main__":
    main()
