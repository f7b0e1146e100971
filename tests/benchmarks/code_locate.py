"""Does a query find the place to change? python -m tests.benchmarks.code_locate [OPTIONS] CLONE...

A clone is asked those of the given issues and questions whose commits it has. One that has none is asked the
subjects of its newest commits, at a base from before them. No budget is given, as agents seldom give one.
"""

import argparse
import json
import math
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from elbowroom.services.code.rank.focus import MapOptions
from elbowroom.services.code.rank.render import draw_map
from elbowroom.services.toolkit.tokens import count_tokens
from tests.benchmarks.code_cases import draw_cases, git
from tests.benchmarks.code_revisions import Revisions
from tests.benchmarks.measure import print_table

HEADER = ("Repository", "Queries", "Cases", "File first", "File in 5", "Function in 10", "NDCG@10", "Tokens")


class Case(NamedTuple):
    kind: str
    base: str
    text: str
    files: set[str]
    needs_all: bool = False  # Otherwise any one of the files will do.
    functions: frozenset[str] = frozenset()  # As `path:Class.method`.


def read_python_issues(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        task = json.loads(line)["meta_data"]
        changes = task["gt_file_changes"]
        functions = frozenset(name for each in changes for name in each["changes"].get("edited_entities", []))
        files = {each["file"] for each in changes}
        yield Case("Python issues", task["base_commit"], task["problem_statement"], files, True, functions)


def read_javascript_issues(clone):
    def read(task, name):
        return git(clone, "show", f"HEAD:{task}/{name}").decode(errors="replace")

    for task in git(clone, "ls-tree", "--name-only", "HEAD", "tasks/").decode().split():
        base = re.search(r"base_commit: '?(\w+)", read(task, "task.yaml"))[1]
        files = set(
            re.findall(r"^diff --git a/(\S+\.(?:[cm]?[jt]sx?|lua)) ", read(task, "gold.patch"), re.MULTILINE)
        )
        if files:
            yield Case("JavaScript issues", base, read(task, "problem_statement.md"), files)


def read_questions(path):
    """The labels are those that SIFS found, so a question of which it missed a file is left out."""
    for run in json.loads(path.read_text(encoding="utf-8"))["results"]:
        for task in run["task_results"]:
            files = {hit["path"] for hit in task["top_results"] if hit["relevant"]}
            if len(files) == task["relevant_count"]:
                yield Case("Questions", run["reproducibility"]["repo_revision"], task["query"], files)


def subjects_of(clone):
    base, cases = draw_cases(clone)
    for case in cases:
        message = git(clone, "log", "-1", "--format=%B", case.commit).decode(errors="replace")
        subject = re.sub(r"\AMerge pull request .*\s+", "", message).partition("\n")[0]
        yield Case("Subjects", base, subject, {case.seed, *case.others})


def cases_in(clone, cases):
    """The cases whose base is in the clone, oldest first."""
    command = ["git", "-C", clone, "rev-list", "--ignore-missing", "--no-walk", "--reverse", "--stdin"]
    bases = subprocess.check_output(command, input="".join(f"{each.base}\n" for each in cases), text=True)
    return [case for base in bases.split() for case in cases if case.base == base]


def folder_asked_about(clone, questions):
    """The questions' paths start in a folder that they do not name: the outermost that holds them all."""
    paths = git(clone, "ls-tree", "-r", "--name-only", questions[0].base).decode().splitlines()
    holders = [
        {path.removesuffix(file).rstrip("/") for path in paths if f"/{path}".endswith(f"/{file}")}
        for question in questions
        for file in question.files
    ]
    return min(set.intersection(*holders), key=len)


def score(case, reply):
    """A value for each of the table's last columns, or None where the case has none."""
    files = list(dict.fromkeys(re.findall(r"^([^\s:]+): ", reply, re.MULTILINE)))
    functions = map(":".join, re.findall(r"^(\S+\.py): (?:async )?def ([\w.]+)", reply, re.MULTILINE))
    enough = all if case.needs_all else any
    gains = [1 / math.log2(place + 2) for place in range(10)]
    gain = sum(gain for gain, file in zip(gains, files, strict=False) if file in case.files)
    return (
        *(enough(file in files[:count] for file in case.files) for count in (1, 5)),
        case.functions <= set(list(functions)[:10]) if case.functions else None,
        gain / sum(gains[: len(case.files)]),
        count_tokens(reply),
    )


def judge(clone, cases):
    revisions = Revisions(clone, folder_asked_about(clone, cases) if cases[0].kind == "Questions" else "")
    base = None
    for case in cases:
        if case.base != base:
            base, index = case.base, revisions.index_at(case.base)
        yield score(case, draw_map(index, [], None, MapOptions(query=case.text)))


def summary(scores):
    *shares, tokens = (
        [value for value in column if value is not None] for column in zip(*scores, strict=True)
    )
    return len(scores), *(f"{mean(each):.3f}" if each else "-" for each in shares), round(median(tokens))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE", help="a git clone with its history")
    sources = {
        "issues": (
            read_python_issues,
            "evaluation/loc_output/locagent/claude_3-5/loc_outputs.jsonl of gersteinlab/LocAgent, which "
            "holds SWE-bench Lite (Jimenez et al.)",
        ),
        "tasks": (read_javascript_issues, "a clone of SWE-bench/swe-bench-multimodal-tasks"),
        "questions": (
            read_questions,
            "benchmarks/results/sifs-full.json of tristanmanchester/sifs, which holds the model-labelled "
            "questions of MinishLab/semble",
        ),
    }
    for name, (_, description) in sources.items():
        parser.add_argument(f"--{name}", type=Path, metavar="PATH", help=description)
    arguments = vars(parser.parse_args())
    cases = [case for name, (read, _) in sources.items() if arguments[name] for case in read(arguments[name])]
    rows, by_kind = [], defaultdict(list)
    for clone in arguments["clones"]:
        own = (cases and cases_in(clone, cases)) or list(subjects_of(clone))
        scores = list(judge(clone, own))
        by_kind[own[0].kind] += scores
        rows.append((clone.name, own[0].kind, *summary(scores)))
    rows += [("All", kind, *summary(scores)) for kind, scores in by_kind.items()]
    print_table("Finding where to make a change", HEADER, rows)


if __name__ == "__main__":
    main()
