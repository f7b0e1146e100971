"""What the manual says of commands, settings, actors and limits, against the code."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import attrs
import click
import pytest

from elbowroom.protocol import wire
from elbowroom.protocol.config import Config
from elbowroom.protocol.messages.code import MAX_ANCHORS
from elbowroom.services.cli.group import COMMANDS
from elbowroom.services.code import saving
from elbowroom.services.code.files import ignore_walk, sources
from elbowroom.services.code.rank.exclusions import MAX_GLOBS
from elbowroom.services.code.tools import MAX_QUERY_CHARACTERS
from elbowroom.services.daemon.system import System
from elbowroom.services.disk import queries
from elbowroom.services.disk.replies import briefing
from elbowroom.services.disk.sources import ncdu_syntax, remote_listing
from elbowroom.services.disk.views import requests as map_views
from elbowroom.services.runtime.mesh import Mesh
from elbowroom.services.serving import hosting
from elbowroom.services.setup.skill import record_skill
from elbowroom.services.storage.files import load_config
from elbowroom.services.tabs.actions import arranging
from elbowroom.services.tabs.browsers import inventory
from elbowroom.services.tabs.notes import reading
from elbowroom.services.toolkit import budget
from elbowroom.services.verdicts.annotating import MOST_PATHS
from elbowroom.services.verdicts.vetting import LONGEST_REASON
from tests.support.daemon import GIVE_UP, Daemon, elbowroom, eventually
from tests.support.manual import CHECKOUT, DOCS, README, code_blocks, section, shell_lines

PAGE = DOCS / "commands.md"


def first_cells(text):
    return re.findall(r"^\| `([^`]+)`", text, re.MULTILINE)


def keys_of(shape, prefix=""):
    for field in attrs.fields(shape):
        if attrs.has(field.type):
            yield from keys_of(field.type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name


@pytest.fixture
def example_config(home):
    (example,) = code_blocks(PAGE, "toml")
    home.config_file.write_text(example)
    return load_config(home)


def test_the_readmes_commands_run(monkeypatch):
    project = Path.home() / "project"
    (project / "node_modules").mkdir(parents=True)
    (project / "package.json").touch()
    (project / "budget.py").write_text((CHECKOUT / "services/toolkit/budget.py").read_text())
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    commands = [line for line in shell_lines(README) if line.startswith("elbowroom ")]
    script = ["bash", "-e", "-c", "\n".join(commands)]
    output = subprocess.check_output(
        script, cwd=project, stdin=subprocess.DEVNULL, text=True, timeout=GIVE_UP
    )
    for expected in (
        "project/node_modules",
        "Dry run",
        "Budget.fit(self",
        "paired extension",
        "mcpServers",
        "Stopped.",
    ):
        assert expected in output


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_described_with_exactly_its_options(name):
    command = import_module(f"elbowroom.services.cli.{name}").command
    options = {each.opts[0] for each in command.params if isinstance(each, click.Option) and not each.hidden}
    description = section(PAGE, "Commands").split(f"### `{name}`\n")[1].split("\n### ")[0]
    assert set(re.findall(r"`(--[a-z-]+)", description)) - {"--no-cross-mounts"} == options


def test_exactly_the_real_settings_are_listed_and_the_example_loads(example_config):
    listed = set(re.findall(r"^- `([^`]+)`", section(PAGE, "Configuration"), re.MULTILINE))
    assert listed == {"version", *keys_of(Config)}
    assert example_config.snapshots.max_size == 10**9


def test_the_actors_are_listed_in_their_starting_order(home):
    actors = System(home, Mesh()).daemon_actors()
    assert first_cells(section(DOCS / "architecture.md", "Actors")) == [actor.name for actor in actors]


def test_all_that_the_daemon_stores_is_listed(home, tmp_path):
    home.config_file.write_text('exclude = ["secrets/"]\n[http]\nenabled = true')
    for number in range(saving.FEWEST_FILES):
        (tmp_path / f"part{number}.py").write_text("def main(): pass")
    elbowroom("map", tmp_path, check=True)
    record_skill(home, tmp_path)
    for name in ("film", "film copy"):
        (tmp_path / name).write_bytes(b"x" * 2**20)
    with Daemon(home) as daemon:
        elbowroom("open", tmp_path, "--no-browser", check=True)
        assert not daemon.outcome("repo_map", cwd=tmp_path)["is_error"]
        eventually((home.state / "snapshots").exists)
        daemon.call("duplicates", root=tmp_path)
    rows = re.findall(r"^\| (`.+?`) \|", section(DOCS / "security.md", "What is stored"), re.MULTILINE)
    listed = [name.strip("`/") for row in rows for name in row.split(", ")]
    assert {path for name in listed for path in home.state.glob(name)} == set(home.state.iterdir())
    assert [name for name in listed if not any(home.state.glob(name))] == []


def test_the_stated_limits_are_the_real_ones():
    stated = {}
    for what, number, unit in re.findall(r"^- (.+): ([\d,]+) (\w+)$", section(PAGE, "Limits"), re.MULTILINE):
        stated[what.replace("`", "")] = int(number.replace(",", "")) * {"KiB": 2**10, "MiB": 2**20}.get(
            unit, 1
        )
    real = {
        "A message or HTTP request": wire.MAX_LINE_BYTES,
        "A frame from the extension": hosting.MAX_FRAME_BYTES,
        "token_budget": budget.CEILING,
        "max_nodes, and a disk tool's limit": briefing.MAX_NODES,
        "pattern": queries.MAX_PATTERN,
        "reason": LONGEST_REASON,
        "paths": MOST_PATHS,
        "query of repo_map": MAX_QUERY_CHARACTERS,
        "exclude of repo_map": MAX_GLOBS,
        "A notebook": sources.MAX_NOTEBOOK_BYTES,
        "Other text files in a project": sources.MAX_DOCUMENTS,
        "seed_anchors": MAX_ANCHORS,
        "tabIds": inventory.MAX_IDS,
        "tabIds of tabs_load": arranging.MAX_LOADS,
        "A page to read or clip": reading.MAX_PAGE_CHARACTERS,
        "Source files in a project": sources.MAX_SOURCE_FILES,
        "All files in a project": sources.MAX_LISTED_FILES,
        "A source file": sources.MAX_FILE_BYTES,
        "A .gitignore outside a repository": ignore_walk.LARGEST_IGNORE_FILE,
        "Nesting in an ncdu export": ncdu_syntax.MAX_DEPTH,
        "An entry in an ncdu export": ncdu_syntax.MAX_ENTRY,
        "An entry listed over ssh": remote_listing.MAX_RECORD,
        "Tiles in a view request": map_views.MAX_TILES,
        "Rows in a view request": map_views.MAX_ROWS,
    }
    assert {what: stated.get(what) for what in real} == real
