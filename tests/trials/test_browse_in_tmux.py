"""`elbowroom browse` in a real terminal: tmux, at 80 by 24, on a socket of the test's own."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from elbowroom.services.client.link import lock_owner, own_command
from tests.support.clutter import node_project, plant
from tests.support.daemon import elbowroom, eventually
from tests.support.sshd import HOST, running_sshd

COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7]|10[0-7])(;\d+)*m")


class Tmux:
    def __init__(self, socket):
        self.socket = socket

    def run(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def browse(self, root, *settings, host=None):
        command = shlex.join(["env", *settings, *own_command(), "browse", str(root)])
        if host:
            command = shlex.join(["ssh", "-t", host, command])
        self.run("new-session", "-d", "-x", "80", "-y", "24", "sh", "-i")
        self.press(command, "Enter")
        self.sees(" Total ", "█")

    def press(self, *keys):
        self.run("send-keys", *keys)

    def screen(self, *options):
        return self.run("capture-pane", "-p", *options)

    def sees(self, *texts):
        eventually(lambda: all(text in self.screen() for text in texts))


@pytest.fixture
def tmux(home, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("SHELL", "/bin/sh")
    server = Tmux(home.config / "tmux.sock")
    yield server
    server.run("kill-server")


@pytest.fixture
def root():
    plant("videos/trip.mp4", size=5 * 2**20)
    node_project("site", size=2**21)
    return Path.home()


def test_keys_typed_ahead_clean_up_and_a_key_brings_back_a_stopped_daemon(home, tmux, root):
    tmux.browse(root)
    assert COLOUR.search(tmux.screen("-e"))
    tmux.press("C-z")
    tmux.sees("Stopped")
    tmux.press("fg", "Enter")
    tmux.sees(" Total ")
    tmux.press("j", "Enter", "Enter", "h", "R", "old site", "Enter", "h")
    tmux.sees("site/  1 mark inside")

    elbowroom("stop", check=True)
    tmux.sees("The daemon has stopped")
    assert lock_owner(home) is None
    tmux.press("x")
    tmux.sees("site/node_modules")
    tmux.press("Space", "D")
    tmux.sees("permanently?")
    tmux.press("y")
    tmux.sees("Deleted 1 item (")
    assert not (root / "site/node_modules").exists()
    tmux.press("q", "q", "q")
    tmux.sees("Stopped")  # The shell's screen again.
    tmux.press("echo exit status $?", "Enter")
    tmux.sees("exit status 0")


def test_with_no_color_the_cursor_and_the_treemap_still_show(tmux, root):
    tmux.browse(root, "NO_COLOR=1")
    assert re.search(r"\x1b\[7m.*videos/", tmux.screen("-e"))
    tmux.press("Tab")
    tmux.sees(">videos/", "▕")
    assert not COLOUR.search(tmux.screen("-e"))


def test_neither_a_name_nor_a_paste_is_obeyed(tmux, root):
    plant("odd/\x1b]2;forged\x07\x1b[2J", size=2**20)
    tmux.browse(root / "odd")
    tmux.run("set-buffer", "dSyq")
    tmux.run("paste-buffer", "-p")
    tmux.press("Tab")
    tmux.sees(r">\x1b]2;forged\x07\x1b[2J", "▕")
    assert "forged" not in tmux.run("display-message", "-p", "#{pane_title}")


def test_it_works_over_ssh_with_no_locale(home, daemon, tmux, root, tmp_path):
    with running_sshd(tmp_path):
        tmux.browse(root, f"ELBOWROOM_HOME={home.config}", "LC_ALL=C", host=HOST)
        tmux.press("Right", "Tab")
        tmux.sees(">trip.mp4", "▕")
