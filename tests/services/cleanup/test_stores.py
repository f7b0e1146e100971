"""Caches among protected settings, coding agents' logs, the parts of stores, and orphans."""

import json
from pathlib import Path

import pytest

from tests.support.clutter import examine, plant, targets
from tests.support.daemon import elbowroom
from tests.support.forest import MIB


def item(path):
    examiner = examine()
    return examiner.item(examiner.scan.tree.find(str(Path.home() / path)))


def verdicts():
    return {path: each.verdict for path, each in targets().items()}


def test_a_cache_among_settings_goes_and_its_neighbours_stay(daemon):
    caches = ["Code/Cache", "Signal/Code Cache", "Signal/GPUCache"]
    neighbours = ["Code/User", "Signal/Local Storage", "google-chrome/Default", "unknown/Cache"]
    plant(*(f".config/{folder}/index" for folder in (*caches, *neighbours)))
    assert all(item(f".config/{folder}").judgement.veto for folder in neighbours)
    assert "Deleted 3 items" in elbowroom("clean", "--yes", "--permanent").stdout
    assert {str(path.parent.relative_to(Path.home() / ".config")) for path in Path.home().rglob("index")} == {
        *neighbours
    }


def test_an_agents_logs_are_offered_and_its_memory_is_not(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_TMPDIR", str(Path.home() / "tmp"))
    logs = [".claude/debug", ".codex/log", ".cache/claude-cli-nodejs/p/mcp-logs-a", "tmp/claude-501/p/tasks"]
    kept = [".claude/projects/p/memory", ".codex/sessions", ".cache/claude-cli-nodejs/p/messages"]
    plant(*(f"{folder}/a" for folder in (*logs, *kept)))
    assert verdicts() == dict.fromkeys(logs, "review") | {".cache/claude-cli-nodejs": "keep"}
    assert all(item(folder).judgement.veto for folder in kept)


def test_each_hugging_face_model_is_a_target_with_its_own_command():
    plant(".cache/huggingface/hub/models--org--big/blobs/a", ".cache/huggingface/hub/datasets--squad/blobs/a")
    commands = {each.facts.target.command for each in targets().values()}
    assert commands == {"hf cache rm model/org/big", "hf cache rm dataset/squad"}


@pytest.mark.parametrize(
    ("store", "default", "other", "settings"),
    [
        (
            ".rustup/toolchains",
            "stable-x86_64",
            "1.70-x86_64",
            {"settings.toml": 'default_toolchain = "stable"'},
        ),
        (".nvm/versions/node", "v20.10.0", "v20.9.0", {"alias/default": "20\n"}),
        (".nvm/versions/node", "v2.1.0", "v20.9.0", {"alias/default": "2\n"}),
        (".nvm/versions/node", "v20.9.0", "v23.0.0", {"alias/default": "lts/*", "alias/lts/*": "v20.9.0"}),
        (".nvm/versions/node", "v23.0.0", "v9.0.0", {"alias/default": "node"}),
        (".pyenv/versions", "3.11.9", "3.1.2", {"version": "3.11\r\n"}),
    ],
)
def test_a_version_is_offered_and_the_default_is_kept(store, default, other, settings):
    plant(*(f"{store}/{version}/lib/site-packages/a" for version in (default, other)))
    for path, text in settings.items():
        plant(f"{store.split('/')[0]}/{path}", text=text)
    found = targets()
    assert found[f"{store}/{default}"].judgement.veto == "It is protected: the default version."
    assert found[f"{store}/{other}"].verdict == "review"
    assert found[f"{store}/{other}"].judgement.doubts[0] == f"It is not the default, which is {default}."


def test_rusts_offline_documentation_is_listed_even_in_the_default_toolchain():
    plant(".rustup/toolchains/1.70.0-x86_64/share/doc/rust/html/std/index.html", size=2 * MIB)
    plant(".rustup/toolchains/1.70.0-x86_64/bin/rustc", ".rustup/toolchains/beta/bin/rustc", size=MIB)
    (docs,) = examine().managed()
    assert docs.command == "rustup component remove rust-docs --toolchain 1.70.0-x86_64"
    assert round(docs.freed / MIB) == 2
    assert set(verdicts().values()) == {"review"}


def test_an_sdks_default_is_its_current_link_and_without_one_it_is_unknown():
    plant(*(f".sdkman/candidates/{version}/a" for version in ("java/17", "java/21", "gradle/8")))
    (Path.home() / ".sdkman/candidates/java/current").symlink_to("17")
    assert verdicts()[".sdkman/candidates/java/17"] == "keep"
    assert verdicts()[".sdkman/candidates/java/21"] == "review"
    assert "unknown" in targets()[".sdkman/candidates/gradle/8"].judgement.doubts[0]


def test_terraforms_providers_are_offered_and_its_state_stays():
    plant("infra/main.tf", "infra/.terraform/providers/a", "infra/.terraform/environment")
    assert verdicts() == {"infra/.terraform": "keep", "infra/.terraform/providers": "review"}


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("file://{home}/code/caf%C3%A9", "café, is gone"),
        ("file://{home}/old/site", "is gone"),
        ("file://{home}/code/here", "is still there"),
        ("file://{home}/mount-point/site", "not mounted"),
        ("file://{home}/link/site", "not mounted"),
        ("file:///media/someone/drive/site", "not mounted"),
        ("file:///Volumes/drive/site", "not mounted"),
        ("vscode-remote://ssh-remote%2Bhost/site", "unknown"),
    ],
)
def test_an_editors_state_is_an_orphan_only_if_its_project_is_surely_gone(address, said):
    entry = ".config/Code/User/workspaceStorage/1f"
    plant("code/here/a")
    (Path.home() / "mount-point").mkdir()
    (Path.home() / "link").symlink_to("../unplugged")
    plant(f"{entry}/workspace.json", text=json.dumps({"folder": address.format(home=Path.home())}))
    found = item(entry)
    assert said in found.judgement.doubts[0]
    assert found.verdict == ("review" if "is gone" in said else "keep")


def test_models_that_share_their_files_go_only_by_hugging_faces_command():
    hub = Path.home() / ".cache/huggingface/hub"
    for blob, size in {"own": 3, "both": 2, "stray": 1}.items():
        plant(f"blobs/1f/{blob}", size=size * MIB, under=hub)
    for model, blobs in {"models--org--a": ["own", "both"], "models--b": ["both"]}.items():
        (hub / model / "blobs").mkdir(parents=True)
        for blob in blobs:
            (hub / model / "blobs" / blob).symlink_to(f"../../blobs/1f/{blob}")
    assert {item.command: round(item.freed / MIB) for item in examine().managed()} == {
        f"hf cache rm model/org/a --cache-dir {hub}": 3,
        f"hf cache rm model/b --cache-dir {hub}": 0,
        f"hf cache prune --cache-dir {hub}": 1,
    }
    assert not targets()
    assert "only its owner's command" in item(".cache/huggingface/hub/models--b").judgement.veto


def test_codexs_log_database_is_managed_and_nothing_beside_it_is():
    plant(".codex/logs_2.sqlite", ".codex/logs_2.sqlite-wal", ".codex/state_5.sqlite", size=MIB)
    plant(".codex/log/codex-tui.log")
    (logs,) = examine().managed()
    assert (logs.command, logs.freed) == (f"rm {Path.home()}/.codex/logs_*.sqlite*", 2 * MIB)
    assert "only its owner's command" in item(".codex/logs_2.sqlite-wal").judgement.veto
    assert "memory" in item(".codex/state_5.sqlite").judgement.veto
    assert verdicts() == {".codex/log": "review"}
    assert not examine(".codex/log").not_looked_at()
