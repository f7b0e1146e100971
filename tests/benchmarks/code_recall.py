"""Co-change recall at 1,600 tokens: python -m tests.benchmarks.code_recall [--aider PYTHON] CLONE...

Each map is of a checkout from before all the commits in question. `files` is the share of a commit's
other files that have a line in the map, and `symbols` the share of the symbols it changed in them.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

import anyio

from elbowroom.protocol.messages.code import DEFAULT_TOKENS
from elbowroom.services.code.parse.cache import OutlineCache
from elbowroom.services.code.parse.pool import ParserPool
from elbowroom.services.code.project import Project
from elbowroom.services.code.rank.render import draw_map
from tests.benchmarks.code_cases import changed_symbols, definitions_in, draw_cases, git, is_source
from tests.benchmarks.measure import print_table
from tests.support.repository import symbol_lines
from tests.support.tokens import real_tokens


def aider_command(python, scratch, root, files, seeds):
    """Maps `root` once for each seed. Aider's cache is kept in `scratch`."""
    job = {"root": str(root), "cache": str(scratch / "aider"), "files": files, "seeds": seeds}
    (scratch / "job.json").write_text(json.dumps(job))
    return [python, "-P", Path(__file__).with_name("code_aider.py"), scratch / "job.json"]


def aider_maps(*job):
    return json.loads(subprocess.check_output(aider_command(*job), stderr=subprocess.DEVNULL))


async def index_of(root, cache):
    project = Project(str(root), OutlineCache(cache), ParserPool())
    await project.refresh()
    return project.index


def symbols_of(graph, path):
    file = graph.paths.index(path)
    return range(*graph.files.first_symbol[file : file + 2])


def shown_by_us(graph, text):
    """By path, the (owner, name) of each symbol in a map."""
    assert real_tokens(text) <= DEFAULT_TOKENS
    spellings = [*graph.words.number, ""]
    shown = {}
    for line in symbol_lines(text):
        path, _, signature = line.partition(": ")
        if path in graph.outlines:
            start = signature.partition("…")[0]
            symbols = symbols_of(graph, path)
            whole = dict(zip(symbols, graph.signatures_of(symbols), strict=True))
            alike = [each for each in symbols if whole[each].startswith(start)]
            symbol = min(alike, key=lambda each: whole[each] != signature)
            (name,) = graph.names_of([symbol])
            owner = spellings[graph.symbols.owner[symbol]]
            shown.setdefault(path, set()).add((owner.encode(), name.encode()))
    return shown


def shown_by_aider(root, text):
    """Aider prints a path, then lines of that file behind a bar, each cut at 100 characters."""
    excerpts = {}
    for line in text.splitlines():
        if line.startswith("│"):
            excerpts[next(reversed(excerpts))].add(line[1:])
        elif line.endswith(":"):
            excerpts[line[:-1]] = set()
    shown = {}
    for path in filter(is_source, excerpts):
        source = (root / path).read_bytes()
        lines = source.decode(errors="replace").split("\n")
        found = definitions_in(path, source)
        shown[path] = {symbol for symbol, *_, line in found if lines[line - 1][:99] in excerpts[path]}
    return shown


def largest_files(graph, root):
    """The baseline, which ignores the seed: the largest source files, with three symbols each."""
    text = ""
    for path in sorted(filter(is_source, graph.paths), key=lambda path: -(root / path).stat().st_size):
        best = sorted(symbols_of(graph, path), key=lambda each: -graph.importance[each])[:3]
        for signature in graph.signatures_of(best):
            line = f"{path}: {signature}\n"
            if real_tokens(text + line) > DEFAULT_TOKENS:
                return text
            text += line
    return text


def recall(changes, maps):
    """`changes` holds, for each case, the changed symbols by path."""
    pairs = list(zip(changes, maps, strict=True))
    files = mean(mean(path in shown for path in changed) for changed, shown in pairs)
    hits = [
        [symbol in shown.get(path, ()) for path, symbols in changed.items() for symbol in symbols]
        for changed, shown in pairs
    ]
    return files, mean(mean(case) for case in hits if case)


def judge(clone, aider, scratch):
    base, cases = draw_cases(clone)
    root = scratch / "base"
    git(scratch, "clone", "--quiet", "--shared", "--no-checkout", clone, root)
    git(root, "checkout", "--quiet", base)
    changes = [{path: changed_symbols(clone, case.commit, path) for path in case.others} for case in cases]
    index = anyio.run(index_of, root, scratch / "cache.sqlite")
    graph = index.graph
    ours = [shown_by_us(graph, draw_map(index, [case.seed], None)) for case in cases]
    scores = [
        recall(changes, ours),
        recall(changes, [shown_by_us(graph, largest_files(graph, root))] * len(cases)),
    ]
    if aider:
        maps = aider_maps(aider, scratch, root, graph.paths, [case.seed for case in cases])
        scores.append(recall(changes, [shown_by_aider(root, each["text"]) for each in maps]))
    cells = [f"{files:.2f} / {symbols:.2f}" for files, symbols in scores]
    cells += [f"{scores[0][0] / scores[2][0]:.1f}×"] if aider else ["-", "-"]
    return clone.name, base[:9], len(cases), *cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE", help="a git clone with its history")
    parser.add_argument("--aider", metavar="PYTHON", help="a Python that has aider-chat")
    arguments = parser.parse_args()
    rows = []
    for clone in arguments.clones:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(judge(clone.resolve(), arguments.aider, Path(scratch).resolve()))
    header = ("Repository", "Base", "Cases", "Elbowroom", "Largest files", "Aider", "Files, against Aider")
    print_table("Co-change recall at 1,600 tokens: files / symbols", header, rows)


if __name__ == "__main__":
    main()
