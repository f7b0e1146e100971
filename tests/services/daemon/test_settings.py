"""A change to `config.toml` takes effect in a running daemon."""

import socket
import threading
from pathlib import Path

from elbowroom.services.serving.loopback import HOST
from tests.support.daemon import eventually
from tests.support.forest import MIB

CALLS = [
    ("overview", {}),
    ("tree", {}),
    ("top", {}),
    ("top", {"kind": "files"}),
    ("find", {"pattern": "*diary*"}),
    ("cleanup_targets", {}),
    ("duplicates", {}),
    ("growth", {}),
    ("explain", {}),
]


def plant_private_folder():
    for name in ("private/diary/diary.iso", "public/copy.iso", "private/diary/node_modules/diary.js"):
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / name).write_bytes(b"x" * 2 * MIB)
    (Path.home() / "private/diary/package.json").write_text("{}")


def test_a_newly_excluded_folder_is_gone_from_the_next_reply_of_every_tool_and_comes_back(home, daemon):
    daemon.call("overview")
    plant_private_folder()
    daemon.call("rescan")
    daemon.call("annotate", path="private/diary", verdict="keep", reason="Mine.")
    assert sum("diary" in daemon.call(tool, **arguments) for tool, arguments in CALLS) > len(CALLS) / 2

    home.config_file.write_text('exclude = ["~/private"]')
    replies = [daemon.call(tool, **arguments).replace("*diary*", "") for tool, arguments in CALLS]
    assert [reply for reply in replies if "diary" in reply] == []

    home.config_file.unlink()
    assert "diary.iso" in daemon.call("top", kind="files")


def test_a_broken_file_keeps_the_last_good_settings_and_says_so_until_it_is_mended(home, daemon):
    plant_private_folder()
    home.config_file.write_text('exclude = ["~/private"]')
    good = daemon.call("top", kind="files")

    home.config_file.write_text('exclude = ["~/private"')
    (added,) = set(daemon.call("top", kind="files").splitlines()) ^ set(good.splitlines())
    assert added.startswith("config.toml has a fault")
    assert daemon.health()["status"] == "degraded"
    assert "Unclosed array" in daemon.actor("settings")["problem"]

    home.config_file.write_text('exclude = ["~/private"]')
    assert daemon.call("top", kind="files") == good
    assert daemon.health()["status"] == "ok"


def test_a_file_that_an_editor_has_emptied_in_order_to_save_it_excludes_no_less(home, daemon):
    plant_private_folder()
    home.config_file.write_text('exclude = ["~/private"]')
    daemon.call("overview")
    home.config_file.write_text("")
    saving = threading.Timer(0.03, home.config_file.write_text, ['exclude = ["~/private", "*.tmp"]'])
    saving.start()
    assert "diary" not in daemon.call("top", kind="files")
    saving.join()


def test_a_link_into_dotfiles_that_have_moved_away_excludes_no_less(home, daemon, tmp_path):
    plant_private_folder()
    (tmp_path / "config.toml").write_text('exclude = ["~/private"]')
    home.config_file.symlink_to(tmp_path / "config.toml")
    daemon.call("overview")
    (tmp_path / "config.toml").unlink()
    assert "diary" not in daemon.call("top", kind="files")
    assert "which does not exist" in daemon.actor("settings")["problem"]


def test_the_http_port_opens_and_closes_with_no_request(home, daemon):
    home.config_file.write_text("[http]\nenabled = true")
    port = int(eventually(lambda: daemon.actor("http").get("url")).split(":")[2].split("/")[0])
    socket.create_connection((HOST, port)).close()

    home.config_file.write_text("")
    eventually(lambda: daemon.actor("http").get("enabled") is False)
    with socket.socket() as client:
        assert client.connect_ex((HOST, port))
