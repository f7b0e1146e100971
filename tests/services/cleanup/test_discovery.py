"""What is found in real folders, and what is only made to look so."""

import os
from pathlib import Path

import pytest

from elbowroom.services.cleanup.catalogue.loading import load_catalogue
from elbowroom.services.storage.home import Home
from tests.support.clutter import (
    PIP_FILE,
    TAG,
    examine,
    git,
    mark,
    node_project,
    plant,
    python_project,
    targets,
)


def test_every_artifact_needs_its_proof():
    expected = {}
    for rule in load_catalogue(Home.locate()).artifacts:
        name = (*rule.names, "output")[0]
        plant(f"proved/{rule.id}-project/{name}/bin/a", f"bare/{rule.id}-project/{name}/bin/a")
        proof = [*rule.beside[:1], *(f"{name}/{held}" for held in rule.holds[:1])]
        plant(*(f"proved/{rule.id}-project/{path}" for path in proof), text=TAG)
        expected[f"proved/{rule.id}-project/{name}"] = rule.id
    assert {path: each.facts.target.rule.id for path, each in targets().items()} == expected


@pytest.mark.parametrize(
    "files",
    [
        ".vscode/extensions/x/package.json .vscode/extensions/x/node_modules/a/a.js",
        ".some-tool/package.json .some-tool/node_modules/a/a.js",
        "Chat.app/Contents/package.json Chat.app/Contents/node_modules/a/a.js",
        "chat/resources/app/package.json chat/resources/app/node_modules/a/a.js",
        ".local/share/pipx/venvs/black/pyvenv.cfg",
        "Backups/site/package.json Backups/site/node_modules/a/a.js",
        "node_modules/a/package.json node_modules/a/node_modules/b/b.js",
        "site/Cargo.toml site/target/.git/HEAD",
        "study/pyvenv.cfg study/analysis.py",
        "study/pyvenv.cfg study/src/analysis.py",
        "app/CMakeLists.txt app/lib/CMakeLists.txt app/lib/CMakeCache.txt",
        "unsigned/CACHEDIR.TAG",
        "pyvenv.cfg",
        "notes/2019.md notes/cache/a notes/build/a notes/tmp/a",
    ],
)
def test_a_lookalike_is_no_target(files):
    plant(*files.split())
    assert not targets()


def test_being_ignored_by_git_proves_nothing():
    plant("study/data/samples.csv")
    plant("study/.gitignore", text="data/")
    git("study", "init")
    assert not targets()


def test_only_the_outermost_artifact_is_a_target():
    node_project("site")
    node_project("site/node_modules/uuid")
    plant("site/node_modules/uuid/dist/index.js")
    assert list(targets()) == ["site/node_modules"]
    assert not targets("site/node_modules/uuid")


@pytest.mark.parametrize("root", ["", "repo/site"])
@pytest.mark.parametrize("layout", [[], ["--index-version", "4"], ["--split-index"]])
def test_an_artifact_with_a_tracked_file_is_no_target(root, layout):
    node_project("repo/site")
    plant("repo/site/Cargo.toml", "repo/site/target/a", "repo/site/node_mod")
    git("repo", "init")
    git("repo", "add", "site/node_mod", "site/node_modules")
    git("repo", "update-index", *layout)
    assert list(targets(root)) == ["repo/site/target"]


def test_a_worktrees_tracked_files_count_too():
    node_project("repo")
    git("repo", "init", "--separate-git-dir", Path.home() / "elsewhere")
    git("repo", "add", ".")
    assert not targets()


def test_where_git_cannot_say_the_target_needs_review():
    node_project("site")
    plant("site/.git", text="gitdir: gone")
    (doubt,) = targets()["site/node_modules"].judgement.doubts
    assert doubt.startswith("Whether git tracks files in it is unknown: git failed (fatal: ")


@pytest.mark.parametrize("damaged", ["index", "HEAD"])
def test_a_damaged_repository_is_not_taken_for_one_that_tracks_nothing(damaged):
    node_project("outer/site")
    git("outer", "init")
    git("outer/site", "init")
    git("outer/site", "add", "package.json")
    assert targets()["outer/site/node_modules"].verdict == "safe"
    plant(f"outer/site/.git/{damaged}", text="DIRC\0\0\0\2")
    assert targets()["outer/site/node_modules"].verdict == "review"


@pytest.mark.parametrize(("script", "cause"), [(None, "not installed"), ("exec /bin/sleep 60", "not answer")])
def test_the_doubt_says_why_git_gave_no_answer(monkeypatch, script, cause):
    node_project("site")
    git("site", "init")
    if script:
        plant("bin/git", text=f"#!/bin/sh\n{script}")
        (Path.home() / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.home() / "bin"))
    monkeypatch.setattr("elbowroom.services.host.git._TIMEOUT", 0.05)
    assert cause in targets()["site/node_modules"].judgement.doubts[0]


def test_git_is_asked_again_once_its_index_changes():
    node_project("site")
    git("site", "init")
    git("site", "add", "package.json")
    assert targets()
    git("site", "add", "node_modules")
    assert not targets()


@pytest.mark.parametrize(
    ("written_today", "verdict"),
    [
        ("repo/site/src/app.js", "review"),
        ("repo/server/main.py", "review"),
        ("repo/site/node_modules/.tmp/a.tsbuildinfo", "safe"),
        ("repo/.git/FETCH_HEAD", "safe"),
        ("unrelated/notes.md", "safe"),
    ],
)
def test_a_projects_activity_is_that_of_its_own_sources(written_today, verdict):
    node_project("repo/site")
    git("repo", "init")
    plant(written_today, days=0)
    assert targets()["repo/site/node_modules"].verdict == verdict


def test_neither_size_nor_verdict_crosses_a_link():
    node_project("site")
    plant("site/packages/a/index.js", size=10**6)
    plant("linked/package.json")
    (Path.home() / "site/node_modules/a").symlink_to("../packages/a")
    (Path.home() / "linked/node_modules").symlink_to("../site/packages")
    found = targets()
    assert list(found) == ["site/node_modules"]
    assert found["site/node_modules"].freed < 10**5


def test_a_tag_alone_stars_nothing():
    expected = {"app/.mypy_cache": "safe", ".cache/fonts": "review", "Virtual machines": "review"}
    plant(*(f"{folder}/CACHEDIR.TAG" for folder in expected), text=TAG)
    assert {path: each.verdict for path, each in targets().items()} == expected


def test_a_tag_that_is_a_fifo_is_never_opened():
    plant("odd/a")
    os.mkfifo(Path.home() / "odd/CACHEDIR.TAG")
    assert not targets()


def test_hard_links_free_their_bytes_only_when_all_their_names_go():
    node_project("site")
    plant(".cache/pip/wheel", size=10**5)
    plant(".local/share/pnpm/store/blob", size=10**6)
    os.link(Path.home() / ".local/share/pnpm/store/blob", Path.home() / "site/node_modules/blob")
    examiner = examine()
    first, *sharers = examiner.targets()
    assert first.facts.target.rule.id == "pip"
    assert [examiner.freed([each]) for each in sharers] == [each.freed for each in sharers]
    assert examiner.freed(sharers) - sum(each.freed for each in sharers) >= 10**6
    assert [examiner.shared(each) >= 10**6 for each in (first, *sharers)] == [False, True, True]


@pytest.mark.parametrize(
    ("marks", "verdict"),
    [
        ([], "review"),
        ([mark("site/node_modules", "safe")], "safe"),
        ([mark("site", "safe")], "review"),
        ([mark("site", "keep")], "keep"),
        ([mark("site", "keep"), mark("site/node_modules", "safe")], "safe"),
        ([mark("site", "keep", "user"), mark("site/node_modules", "safe")], "keep"),
        ([mark("site", "keep", "user"), mark("site/node_modules", "safe", "user")], "safe"),
        ([mark("site/node_modules", "safe", "user"), mark("site/node_modules/left-pad", "keep")], "keep"),
        ([mark("site/node_modules", "safe"), mark("site/node_modules/left-pad", "review")], "review"),
        ([mark("site/node", "keep", "user")], "review"),
    ],
)
def test_marks_settle_an_active_projects_verdict(marks, verdict):
    node_project("site", days=0)
    assert targets(marks=marks)["site/node_modules"].verdict == verdict


@pytest.mark.parametrize(("author", "verdict"), [("agent", "review"), ("user", "safe")])
def test_only_the_user_can_answer_a_doubt_about_what_is_inside(author, verdict):
    python_project("loose", requirements="")
    plant(PIP_FILE)
    marks = [mark(path, "safe", author) for path in ("loose/.venv", ".cache/pip/http-v2/0")]
    listed = {Path(each.path).name: each.verdict for each in examine(marks=marks).removable()}
    assert listed == {".venv": verdict, "0": verdict, "pip": "safe"}
