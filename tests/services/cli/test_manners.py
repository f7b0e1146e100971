"""What every command line is expected to do: help, completion, and fitting its terminal."""

import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click
import pytest

from elbowroom.protocol.wire import RELEASE
from elbowroom.services.cli import group
from tests.support.daemon import GIVE_UP, elbowroom

COLOUR = re.compile(rb"\x1b\[(\d+;)*[349][0-8](;\d+)*m")

# The real bar, over a walk that ends after a fixed number of looks rather than a time.
SLOW_SCAN = """
from types import SimpleNamespace
from elbowroom.services.cli.progress import wait_with_progress

looks = iter([False, False, False])
wait_with_progress(SimpleNamespace(wait=lambda _: next(looks, True), progress=lambda: (1234, 5, 2**30)))
"""


def drawn_on_a_terminal(**settings):
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm-256color", "LANG": "C.UTF-8", **settings}
    drawn = b""
    with subprocess.Popen([sys.executable, "-c", SLOW_SCAN], stderr=terminal, env=environment):
        os.close(terminal)
        with open(screen, "rb", buffering=0) as reader, suppress(OSError):
            while chunk := reader.read(4096):
                drawn += chunk
    return drawn


def test_a_terminal_gets_a_progress_bar_in_colour_unless_no_color_is_set():
    coloured, plain = drawn_on_a_terminal(), drawn_on_a_terminal(NO_COLOR="1")
    assert b"1,234 files" in coloured
    assert b"1,234 files" in plain
    assert COLOUR.search(coloured)
    assert not COLOUR.search(plain)


def test_a_pipe_gets_no_progress_bar():
    result = subprocess.run([sys.executable, "-c", SLOW_SCAN], capture_output=True, timeout=GIVE_UP)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_the_version_is_the_release():
    assert elbowroom("--version").stdout == f"elbowroom {RELEASE}\n"


@pytest.mark.parametrize("name", group.COMMANDS)
def test_each_commands_help_has_examples_that_parse(name):
    command = import_module(f"elbowroom.services.cli.{name}").command
    examples = re.findall(rf"^ +elbowroom {name}\b([^>|\n]*)", command.help, re.MULTILINE)
    assert examples
    for example in examples:
        _, unexpected, _ = command.make_parser(click.Context(command)).parse_args(shlex.split(example))
        assert unexpected == []


@pytest.mark.parametrize(
    ("typed", "offered"), [("he", "health"), ("setup cur", "cursor"), ("map --bu", "--budget")]
)
def test_bash_completes_commands_choices_and_options(typed, offered):
    script = f"""
        source <(elbowroom completion bash)
        COMP_WORDS=(elbowroom {typed}) COMP_CWORD={len(typed.split())}
        _elbowroom_completion elbowroom
        echo "${{COMPREPLY[@]}}"
    """
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    options = {"env": os.environ | {"PATH": path}, "text": True, "timeout": GIVE_UP}
    assert subprocess.check_output(["bash", "-c", script], **options) == f"{offered}\n"


@pytest.mark.parametrize("words", [["health"], ["--help"], ["mcp"], ["setup", "--print"]])
def test_the_quick_commands_import_nothing_heavy(words, request):
    if words == ["mcp"]:
        request.getfixturevalue("daemon")
    trace = elbowroom(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = set(re.findall(r"\| +(\w+)$", trace, re.MULTILINE))
    assert "click" in imported
    assert imported & {"anyio", "mcp", "numpy", "pydantic", "rich", "starlette", "textual"} == set()


@pytest.mark.parametrize(
    "words", [["clean", "--dry-run"], ["scan"], ["mcp"], ["open", "--no-browser"], ["call", "tree", "--root"]]
)
def test_an_empty_path_is_refused_rather_than_taken_for_the_default(words, home):
    result = elbowroom(*words, "")
    assert (result.returncode, result.stdout) == (1, "")
    assert "PATH is empty" in result.stderr
