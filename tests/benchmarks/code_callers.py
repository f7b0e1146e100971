"""Callers against a compiler's references: python -m tests.benchmarks.code_callers PROJECT...

A project is in Python, TypeScript, Go, Rust or Java, and its language's server must be on PATH:
`pyright-langserver`, TypeScript 7's `tsc`, `gopls`, `rust-analyzer` or `jdtls`. Nothing is downloaded.
Each pair of a sampled symbol and a symbol that refers to it counts once. What a map lists as the seed,
its members or its implementations is left out of both sides.
"""

import argparse
import json
import re
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import anyio
import numpy as np

from elbowroom.services.code.graph.lines import owners_of_lines
from elbowroom.services.code.parse.definitions import find_definitions
from elbowroom.services.code.parse.outline import NONE
from elbowroom.services.code.rank.ranking import Tier, rank_around
from elbowroom.services.code.rank.seeds import Seeds
from tests.benchmarks.code_oracle import ask_oracle
from tests.benchmarks.code_recall import index_of
from tests.benchmarks.measure import print_table


class Comparison(NamedTuple):
    """The symbols that refer to one seed, according to the compiler and to the map."""

    seed: int
    true: set[int]
    untyped: set[int]  # The compiler does not build them, or know the type on which they use the name.
    callers: set[int]
    possible: set[int]


def compare(index, answers):
    """Yield a comparison for each of the oracle's answers."""
    graph, root = index.graph, Path(index.root)
    files = {path: file for file, path in enumerate(graph.paths)}

    @cache
    def lines_without_uses(path):
        """Return the lines of imports and whole-line comments, and the (line, name) of each definition."""
        source = (root / path).read_bytes()
        definitions, spans = find_definitions(graph.outlines[path].language, source)
        code = bytearray(source)
        for start, end in spans["import"] + spans["comment"]:
            code[start:end] = bytes(byte if byte == ord("\n") else ord(" ") for byte in source[start:end])
        blank = {number for number, line in enumerate(code.split(b"\n"), 1) if not line.strip()}
        return blank, {(source.count(b"\n", 0, each.name_span[0]) + 1, each.name) for each in definitions}

    @cache
    def lines_of(path):
        return (root / path).read_text(errors="replace").split("\n")

    def symbol_at(path, line):
        return int(owners_of_lines(graph, files[path], np.array([line]))[0])

    def defined_at(path, line, name):
        rows = range(*graph.files.first_symbol[files[path] : files[path] + 2])
        named = [row for row, spelled in zip(rows, graph.names_of(rows), strict=True) if spelled == name]
        first, lines = graph.symbols.first_line, graph.symbols.lines
        return max((row for row in named if first[row] <= line < first[row] + lines[row]), default=NONE)

    seen = set()
    for (path, line, name), references, untyped in answers:
        if path not in files or (seed := defined_at(path, line, name)) == NONE:
            continue
        true = set()
        for place, number in references:
            if place in files:
                blank, defined = lines_without_uses(place)
                # jdtls counts a call of a getter as a reference to its field.
                if graph.symbols.is_field[seed] and name.lstrip("#") not in re.findall(
                    r"[\w$]+", lines_of(place)[number - 1]
                ):
                    continue
                if number not in blank and (number, name.encode()) not in defined:
                    true.add(symbol_at(place, number))
        # An anchor names all of a symbol's overloads.
        symbols = graph.symbols
        columns = symbols.file, symbols.owner, symbols.word, symbols.is_field
        overloads = np.flatnonzero(np.all([column == column[seed] for column in columns], axis=0))
        if overloads[0] in seen:
            continue
        seen.add(overloads[0])
        nothing = np.zeros(len(files), np.bool_)
        tier = rank_around(graph, index.history, Seeds(overloads.tolist()), nothing, None).tier
        apart = np.flatnonzero(np.isin(tier, (Tier.NAMED, Tier.SEED, Tier.IMPLEMENTATION))).tolist()
        listed = (set(np.flatnonzero(tier == each).tolist()) for each in (Tier.CALLER, Tier.POSSIBLE_CALLER))
        undecided = {symbol_at(*place) for place in untyped if place[0] in files} - true
        yield Comparison(seed, true - {NONE, *apart}, undecided, *listed)


def score(comparisons):
    true = sum(len(each.true) for each in comparisons)
    listed = sum(len(each.callers) for each in comparisons)
    right = sum(len(each.true & each.callers) for each in comparisons)
    decided = sum(len(each.callers - each.untyped) for each in comparisons)
    rescued = sum(len(each.true & each.possible) for each in comparisons)
    shares = (right, listed), (right, decided), (right, true), (right + rescued, true)
    return len(comparisons), true, *(f"{part / whole:.3f}" if whole else "-" for part, whole in shares)


def judge(root, size, saved):
    """`saved` is a file that keeps the oracle's answers, which are slow to get."""
    if not saved.exists():
        saved.write_text(json.dumps(ask_oracle(root, size)))
    with tempfile.TemporaryDirectory() as scratch:
        index = anyio.run(index_of, root, Path(scratch) / "cache.sqlite")
    comparisons = list(compare(index, json.loads(saved.read_text())))
    is_field = index.graph.symbols.is_field
    yield root.name, *score([each for each in comparisons if not is_field[each.seed]])
    yield f"{root.name}, fields", *score([each for each in comparisons if is_field[each.seed]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT")
    parser.add_argument("--symbols", type=int, default=150, help="how many to sample from each project")
    parser.add_argument("--answers", type=Path, metavar="FOLDER", help="keep and reuse the oracle's answers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.answers or Path(scratch)
        roots = [project.resolve() for project in arguments.projects]
        rows = [row for root in roots for row in judge(root, arguments.symbols, folder / f"{root.name}.json")]
    header = ("Project", "Symbols", "True callers", "Precision", "Where decided", "Recall", "With possible")
    print_table("Callers, against compilers", header, rows)


if __name__ == "__main__":
    main()
