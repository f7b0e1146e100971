"""The page's "Ask Claude" popover, with a script in the place of Claude Code's CLI."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from elbowroom.services.setup.launch import Launch
from tests.support.daemon import Daemon, elbowroom
from tests.support.view import View


@pytest.fixture
def daemon(home, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "claude").write_text("#!/bin/sh\necho '<b>blocked</b> by policy'; exit 1\n")
    (folder / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    with Daemon(home) as running:
        yield running


def test_it_shows_the_commands_own_plan_and_writes_only_when_told_to(daemon, open_page, tmp_path):
    (tmp_path / "film.iso").write_bytes(bytes(2_000_000))
    page = open_page(daemon, tmp_path)
    popover = page.locator("#ask-popover")

    def copied(label):
        popover.get_by_role("button", name=f"Copy {label}").click()
        expect(page.locator("#toast")).to_have_text(f"{label.capitalize()} copied.")
        return page.evaluate("navigator.clipboard.readText()")

    page.get_by_role("button", name="Ask Claude").click()
    expect(popover).to_contain_text("Server: not registered")
    expect(popover.get_by_role("listitem")).to_have_count(3)
    expect(page.locator(":modal")).to_have_count(0)
    steps = popover.locator("pre").first.inner_text().splitlines()
    assert "\n".join(f"  {step}" for step in steps) in elbowroom("setup", "--print").stdout
    assert copied("briefing") == daemon.call("tree")
    assert "elbowroom MCP server" in copied("prompt")
    page.keyboard.press("Escape")
    expect(popover).to_be_hidden()
    assert list(Path.home().iterdir()) == []

    page.get_by_role("button", name="Ask Claude").click()
    popover.get_by_role("button", name="Set up").click()
    expect(popover).to_contain_text("Skill: installed")
    expect(popover.locator(".error")).to_contain_text("<b>blocked</b> by policy")

    claude = Path(shutil.which("claude"))
    claude.write_text(f"#!/bin/sh\ncat {tmp_path}/pause\n")
    os.mkfifo(tmp_path / "pause")
    popover.get_by_role("button", name="Set up").click()
    expect(popover.get_by_role("status")).to_have_text("Setting up…")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Ask Claude").click()
    expect(popover.get_by_role("status")).to_have_text("Setting up…")
    expect(popover.get_by_role("button", name="Set up")).to_have_count(0)
    (tmp_path / "pause").write_text("")
    expect(popover.locator(".error")).to_contain_text("reported success, but Elbowroom is not registered")
    expect(popover.get_by_role("status")).to_have_text("Not connected yet.")

    launch = Launch.of_this_installation()
    entry = {"command": launch.command, "args": launch.args, "env": launch.env}
    (tmp_path / "settings").write_text(json.dumps({"mcpServers": {"elbowroom": entry}}))
    claude.write_text(f"#!/bin/sh\ncp {tmp_path}/settings ~/.claude.json\n")
    popover.get_by_role("button", name="Set up").click()
    expect(popover.get_by_role("status")).to_have_text("Connected.")

    (Path.home() / ".claude/skills/elbowroom/SKILL.md").write_text("An earlier release's.")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Ask Claude").click()
    expect(popover.get_by_role("status")).to_contain_text("Connected. The skill")
    popover.get_by_role("button", name="Update the skill").click()
    expect(popover.get_by_role("status")).to_have_text("Connected.")


def test_a_plan_that_is_not_the_one_shown_is_not_carried_out(daemon):
    with View(daemon.home) as view:
        shown = view.ask("setup_plan")["preview"]
        (Path.home() / ".claude.json").write_text('{"mcpServers": {"elbowroom": {"command": "mine"}}}')
        assert "has changed" in view.refusal("set_up", preview=shown)
    assert not (Path.home() / ".claude").exists()
