"""`elbowroom setup`, with the agents' CLIs absent or broken. Real ones are in tests/e2e and tests/trials."""

import json
import shlex
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from elbowroom.services.cli.group import elbowroom
from elbowroom.services.setup import agents

SKILL = Path(__file__).parents[3] / "skills/elbowroom"


@pytest.fixture(autouse=True)
def no_claude(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(agents, "USUAL_FOLDERS", [name for name in agents.USUAL_FOLDERS if name[0] == "~"])


def setup(*words, answer=None):
    return CliRunner().invoke(elbowroom, ["setup", *words], input=answer, catch_exceptions=False)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def installed_skill():
    return Path.home() / ".claude/skills/elbowroom"


def write_cli(script, name="claude"):
    program = Path.home() / ".local/bin" / name
    program.parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return program


@pytest.mark.parametrize(("words", "answer", "status"), [(["--print"], "y", 0), ([], "n", 1), ([], "", 1)])
def test_without_a_yes_the_plan_is_shown_and_nothing_is_written(words, answer, status):
    result = setup(*words, answer=answer)
    assert result.exit_code == status
    assert status == 0 or "Pass --yes" in f"{result.output} {result.exception}"
    assert f"Write {installed_skill()}/SKILL.md" in result.stdout
    assert list(Path.home().iterdir()) == []


def test_with_no_cli_the_skill_is_installed_and_the_command_is_quoted(monkeypatch, tmp_path):
    awkward = str(tmp_path / "it's $my home")
    monkeypatch.setenv("ELBOWROOM_HOME", awkward)
    result = setup(answer="y")
    assert result.exit_code == 0
    assert contents(installed_skill()) == contents(SKILL)
    assert "/mcp" in result.stdout
    (line,) = (line for line in result.stdout.splitlines() if line.startswith("claude "))
    words = shlex.split(line)
    assert words[:6] == ["claude", "mcp", "add", "-s", "user", "elbowroom"]
    assert words[6:9] == ["-e", f"ELBOWROOM_HOME={awkward}", "--"]
    assert Path(words[9]).is_file()
    assert words[-1] == "mcp"


def test_a_cli_off_the_path_is_found_and_its_failure_is_reported_in_its_own_words():
    program = write_cli("echo 'blocked by policy' >&2; exit 3")
    result = setup("--yes")
    assert result.exit_code == 1
    assert f"Run {program} mcp add -s user elbowroom" in result.stdout
    assert "status 3" in result.stderr
    assert "blocked by policy" in result.stderr


def test_the_state_is_read_without_running_the_cli():
    write_cli('echo > "$HOME/ran"')
    entry = json.loads(setup("claude-desktop").stdout)["mcpServers"]["elbowroom"]
    entry["args"] += ["--tools", "disk"]
    (Path.home() / ".claude.json").write_text(json.dumps({"mcpServers": {"elbowroom": entry}}), "utf-8-sig")
    assert "Server: registered\n" in setup("--yes").stdout
    assert not (Path.home() / "ran").exists()


def test_settings_that_cannot_be_read_are_named_and_left_alone():
    settings = Path.home() / ".claude.json"
    settings.write_text("{")
    result = setup("--yes")
    assert result.exit_code == 1
    assert str(settings) in result.stderr
    assert contents(Path.home()) == {Path(".claude.json"): b"{"}


def test_an_edited_skill_is_replaced_only_after_saying_so():
    setup("--yes")
    (installed_skill() / "SKILL.md").write_text("mine")
    shown = setup("--print").stdout
    assert "Skill: out of date" in shown
    assert f"Replace {installed_skill()}/SKILL.md" in shown
    assert "disk.md" not in shown


def test_removal_spares_the_users_own_files():
    setup("--yes")
    (installed_skill() / "notes.md").write_text("mine")
    assert setup("--remove", "--yes").exit_code == 0
    assert [path.name for path in installed_skill().iterdir()] == ["notes.md"]


@pytest.mark.parametrize(
    ("agent", "parse", "key", "extra"),
    [
        ("codex", tomllib.loads, "mcp_servers", {}),
        ("Cursor", json.loads, "mcpServers", {"type": "stdio"}),
        ("vscode", json.loads, "servers", {"type": "stdio"}),
        ("gemini", json.loads, "mcpServers", {}),
        ("claude-desktop", json.loads, "mcpServers", {}),
    ],
)
def test_each_snippet_parses_in_its_agents_format(agent, parse, key, extra, monkeypatch):
    awkward = '/tmp/"quoted" \\ é 🙂'
    monkeypatch.setenv("ELBOWROOM_HOME", awkward)
    entry = parse(setup(agent).stdout)[key]["elbowroom"]
    assert Path(entry.pop("command")).is_file()
    arguments = entry.pop("args")
    in_editor = ["--workspace", "~" if agent == "vscode" else "${workspaceFolder}"] if extra else []
    assert arguments[arguments.index("mcp") + 1 :] == in_editor
    assert entry == {"env": {"ELBOWROOM_HOME": awkward}, **extra}
    assert list(Path.home().iterdir()) == []


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_a_script_gets_the_snippet_and_no_question_though_the_cli_is_there(agent):
    pasted = setup(agent).stdout
    write_cli('echo > "$HOME/ran"', agent)
    assert setup(agent).stdout == setup(agent, "--print", "--yes").stdout == pasted
    assert not (Path.home() / "ran").exists()
    assert "Every step reported success, but" in setup(agent, "--yes").stderr


@pytest.mark.parametrize(
    ("agent", "file", "comment"),
    [("codex", ".codex/config.toml", "# Mine"), ("gemini", ".gemini/settings.json", "// Mine")],
)
def test_a_pasted_snippet_counts_as_registered(agent, file, comment):
    (Path.home() / file).parent.mkdir()
    (Path.home() / file).write_text(f"{comment}\n{setup(agent).stdout}")
    write_cli("exit 1", agent)
    assert "Nothing to do" in setup(agent, "--yes").stdout
