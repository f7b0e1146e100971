"""The `exclude` setting: what it covers is not read, stored or named, by any route."""

import json
import os
from pathlib import Path

import pytest

from elbowroom.native.plan import plan_walk
from elbowroom.protocol.tree.terms import EntryKind
from elbowroom.services.code.files.changes import find_changes
from elbowroom.services.code.files.private import PrivatePaths
from tests.support.daemon import elbowroom, eventually
from tests.support.repository import commit_files, git, paths_in, write_files

FILES = {
    "app/main.py": "from secrets.keys import unseal\n\ndef start():\n    return unseal()\n",
    "secrets/keys.py": "def unseal(combination): pass\n",
    "secrets/deep/vault.elm": "",
    "secrets/limits.yaml": "combination: 1\n",
    "app/signing.key.py": "def sign_combination(): pass\n",
}
PATTERNS = ["secrets/", "*.key.py", "~/work/client-nda"]


@pytest.fixture
def exclude(home):
    def write(patterns):
        home.config.mkdir(parents=True, exist_ok=True)
        home.config_file.write_text(f"exclude = {json.dumps(patterns)}")

    yield write
    write([])


def stored(home):
    files = [path for path in home.state.rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files if "code-cache" in str(path.relative_to(home.state)))


def names_nothing_private(reply):
    return not any(word in reply for word in ("keys", "vault", "limits", "signing", "def unseal", ".elm"))


@pytest.mark.parametrize("make_project", [commit_files, write_files])
def test_no_kind_of_map_names_what_is_excluded_and_each_counts_it(tmp_path, daemon, exclude, make_project):
    make_project(tmp_path, FILES)
    (tmp_path / "link.py").symlink_to("secrets/keys.py")
    exclude(PATTERNS)
    for arguments in (
        {},
        {"query": "combination"},
        {"seed_anchors": ["start", "unseal", "secrets", "link.py"]},
    ):
        reply = daemon.call("repo_map", cwd=tmp_path, **arguments)
        assert paths_in(reply) == ["app/main.py"]
        assert names_nothing_private(reply)
        assert "The user's settings exclude 2 files or folders." in reply


def test_a_newly_excluded_file_leaves_the_cache_without_a_call(tmp_path, home, daemon, exclude):
    write_files(tmp_path, FILES)
    assert "def unseal" in daemon.call("repo_map", cwd=tmp_path)
    assert b"combination" in stored(home)
    exclude(PATTERNS)
    eventually(lambda: not list(home.state.glob("code-cache*")))
    assert names_nothing_private(daemon.call("repo_map", cwd=tmp_path))
    assert b"start" in stored(home)
    assert b"combination" not in stored(home)
    exclude([])
    assert "def unseal" in daemon.call("repo_map", cwd=tmp_path)


def test_an_excluded_project_is_refused_alike_whatever_it_holds(tmp_path, daemon, exclude):
    work = write_files(Path.home() / "work", {"client-nda/src/a.py": "def a(): pass"})
    (work / "shortcut").symlink_to("client-nda")
    exclude(PATTERNS)
    projects = ("client-nda", "client-nda/src", "client-nda/src/a.py", "client-nda/absent", "shortcut/src")
    refusals = {daemon.refusal("repo_map", cwd=work, project=project) for project in projects}
    assert refusals == {daemon.refusal("repo_map", cwd=work / "client-nda")}
    assert "is excluded" in refusals.pop()


def test_the_map_command_heeds_the_setting(tmp_path, exclude):
    exclude(PATTERNS)
    assert paths_in(elbowroom("map", write_files(tmp_path, FILES)).stdout) == ["app/main.py"]
    assert "is excluded" in elbowroom("map", tmp_path / "secrets").stderr


@pytest.mark.parametrize("project", ["", "part"])
def test_changes_to_excluded_files_are_only_counted(tmp_path, project):
    files = {os.path.join(project, path): text for path, text in FILES.items()}
    commit_files(tmp_path, files)
    commit_files(tmp_path, {path: f"{text}# Committed\n" for path, text in files.items()})
    root = write_files(tmp_path / project, {"secrets/new.py": "", "app/main.py": "", "secrets/keys.py": ""})
    git(root, "rm", "--quiet", "app/signing.key.py")
    for revisions in ("HEAD", "HEAD^!", "HEAD~..HEAD"):
        changes = find_changes(str(root), revisions, PATTERNS)
        assert ([*changes.lines, *changes.untracked], changes.private) == (["app/main.py"], 2)


@pytest.mark.parametrize(
    "pattern",
    ["a", "a/", "b.py", "*.py", "a/b.py", "a/**", "**/c/*", "/top/project/a", "/*/*/c", "project/c/"],
)
def test_a_pattern_covers_the_same_paths_as_in_a_scan(pattern):
    plan = plan_walk("/top/project", [pattern])

    def scan_leaves_out(path):
        live, (*folders, name) = plan.first_steps, path.split("/")
        for entry, is_folder in [*((folder, True) for folder in folders), (name, False)]:
            outcome, live = plan.advance(live, entry, is_folder)
            if outcome is EntryKind.EXCLUDED:
                return True
        return False

    paths = ["a", "b.py", "a/b.py", "c/a", "c/a/d.rs", "d/c/e/f.rs", "d/e.rs"]
    expected = [path for path in paths if not scan_leaves_out(path)]
    assert list(PrivatePaths("/top/project", [pattern]).shown(paths)) == expected != paths
