"""Runs the manual's `console` examples, and holds each to its real output.

A page's examples run in order, in bash, in a new home folder that the manual calls /home/you. If there is a
`samples/PAGE.py`, its context manager `sample(home)` first fills that home, and yields the working folder.
In the output, `…` stands for any text within a line, and alone on a line for any number of lines.
"""

import os
import re
import subprocess
import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import pytest

from tests.support.daemon import GIVE_UP
from tests.support.manual import DOCS, README, code_blocks

SHOWN_HOME = "/home/you"
PAGES = [page for page in (README, *sorted(DOCS.glob("*.md"))) if code_blocks(page, "console")]


def examples_in(page):
    """Each command, with the output that the page shows for it."""
    text = "".join(code_blocks(page, "console"))
    return [example.split("\n", 1) for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def shows(shown, output):
    lines = [
        r"(?:.*\n)*?" if line.strip() == "…" else ".*".join(map(re.escape, line.split("…"))) + " *\n"
        for line in shown.strip("\n").splitlines()
    ]
    return re.fullmatch("".join(lines), output.strip("\n") + "\n" * bool(output.strip())) is not None


def sample_for(page, home):
    name = page.stem.lower().replace("-", "_")
    if not (Path(__file__).parent / "samples" / f"{name}.py").exists():
        return nullcontext(Path.home())
    return import_module(f"tests.manual.samples.{name}").sample(home)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_example_shows_its_real_output(page, home, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with sample_for(page, home) as folder:
        for command, shown in examples_in(page):
            output = subprocess.run(
                ["bash", "-c", command],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=GIVE_UP,
            ).stdout.replace(str(Path.home()), SHOWN_HOME)
            assert shows(shown, output), f"$ {command}\n{output}"


@pytest.mark.parametrize(
    ("shown", "fits"),
    [("a 1\nb\nc\n", True), ("a …\n…\n", True), ("a 2\n…\n", False), ("a 1\nb\n", False), ("a…c\n", False)],
)
def test_only_an_ellipsis_stands_for_other_output(shown, fits):
    assert shows(shown, "a 1\nb\nc\n") is fits
