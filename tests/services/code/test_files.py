"""Which files belong to a project, and which folders a caller may map."""

import os
import shutil
from pathlib import Path

import pytest

from elbowroom.services.code.files.git import list_files
from tests.support.repository import commit_files, git, paths_in, symbol_lines, write_files

FUNCTION = "def work(): pass\n"

PROGRAM_SETTINGS = (
    "core.fsmonitor",
    "core.pager",
    "diff.external",
    "diff.own.textconv",
    "filter.own.clean",
    "gpg.program",
)


@pytest.fixture
def repo_map(daemon, tmp_path):
    return lambda **arguments: daemon.call("repo_map", **{"cwd": tmp_path} | arguments)


@pytest.fixture
def refusal(daemon, tmp_path):
    return lambda **arguments: daemon.refusal("repo_map", **{"cwd": tmp_path} | arguments)


@pytest.fixture(params=[commit_files, write_files], ids=["in git", "outside git"])
def make_project(request):
    return request.param


def test_git_decides_what_belongs_and_not_a_list_of_names(tmp_path, repo_map):
    tracked = {
        "src/deploy/a.ts": "function ship() {}",
        "vendor/x.go": "func X() {}",
        "build/kept.py": FUNCTION,
    }
    commit_files(tmp_path, tracked | {".gitignore": "build/\n", "deleted.py": FUNCTION})
    write_files(tmp_path, {"build/ignored.py": FUNCTION, "untracked.py": FUNCTION})
    (tmp_path / "deleted.py").unlink()
    assert set(paths_in(repo_map())) == {*tracked, "untracked.py"}


def test_an_ignore_file_above_the_project_applies(tmp_path, repo_map, make_project):
    make_project(tmp_path, {".gitignore": "gen/\n", "pkg/a.py": FUNCTION, "beside.py": FUNCTION})
    write_files(tmp_path, {"pkg/gen/b.py": FUNCTION})
    assert paths_in(repo_map(project="pkg")) == ["a.py"]


def test_a_folder_that_is_itself_ignored_is_mapped_when_asked_for(tmp_path, repo_map, make_project):
    make_project(tmp_path, {".gitignore": "scratch/\n"})
    write_files(tmp_path, {"scratch/a.py": FUNCTION})
    assert paths_in(repo_map(project="scratch")) == ["a.py"]


def test_ignore_files_nest_negate_and_may_come_from_windows(tmp_path, repo_map, make_project):
    make_project(tmp_path, {".gitignore": "\ufeff*_pb.py\r\n!\r\n/out/\r\n", "api/.gitignore": "!kept_pb.py"})
    sources = ("a_pb.py", "api/b_pb.py", "api/kept_pb.py", "out/c.py", "api/out/d.py")
    write_files(tmp_path, dict.fromkeys(sources, FUNCTION))
    assert set(paths_in(repo_map())) == {"api/kept_pb.py", "api/out/d.py"}


def test_a_submodule_and_a_nested_worktree_are_named_as_skipped(tmp_path, repo_map):
    library = commit_files(tmp_path / "library", {"inner.py": FUNCTION})
    project = commit_files(tmp_path / "project", {"a.py": FUNCTION})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", library, "module")
    git(project, "worktree", "add", "tree")
    reply = repo_map(project="project")
    assert symbol_lines(reply) == ["a.py: def work()"]
    assert reply.endswith("Skipped 2: module/ (separate repository), tree/ (separate repository).")
    assert paths_in(repo_map(project="project/module")) == ["inner.py"]
    assert paths_in(repo_map(project="project/tree")) == ["a.py"]


def test_each_call_sees_the_files_as_they_are_now(tmp_path, repo_map, make_project):
    source = make_project(tmp_path, {"a.py": "def foo(): pass"}) / "a.py"
    assert symbol_lines(repo_map()) == ["a.py: def foo()"]
    before = source.stat()
    source.write_text("def bar(): pass")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert symbol_lines(repo_map()) == ["a.py: def bar()"]
    source.rename(tmp_path / "b.py")
    assert symbol_lines(repo_map()) == ["b.py: def bar()"]
    write_files(tmp_path, {"new/c.py": FUNCTION, ".gitignore": "b.py"})
    assert symbol_lines(repo_map()) == ["new/c.py: def work()"]


def test_a_new_commit_changes_what_follows_a_seed(tmp_path, repo_map):
    commit_files(tmp_path, {f"{name}.py": f"def {name}(): pass\n" for name in "abc"})
    assert paths_in(repo_map(seed_anchors=["a"])) == ["a.py", "b.py", "c.py"]
    commit_files(tmp_path, {f"{name}.py": f"def {name}(): pass\n\n" for name in "ac"})
    assert paths_in(repo_map(seed_anchors=["a"])) == ["a.py", "c.py", "b.py"]


def test_a_huge_file_is_skipped_and_named_and_awkward_ones_are_mapped(tmp_path, repo_map):
    awkward = {
        "broken.py": "def fine(): pass\ndef (((",
        "latin.py": "# café\ndef latin(): pass".encode("latin-1"),
        "bom.py": "\ufeffdef marked(): pass",
        "CRLF.PY": "def windows(\r\n    a,\r\n):\r\n    pass\r\n",
    }
    reply = repo_map(cwd=write_files(tmp_path, awkward | {"x.js": "var a=1;" * 650_000}))
    assert sorted(symbol_lines(reply)) == [
        "CRLF.PY: def windows(a)",
        "bom.py: def marked()",
        "broken.py: def fine()",
        "latin.py: def latin()",
    ]
    assert reply.endswith("Skipped 1: x.js (over 2 MiB).")


def test_a_file_of_exactly_the_size_limit_is_mapped_to_its_end(tmp_path, repo_map):
    padding = ("#" * 127 + "\n") * (2**14 - 1)
    write_files(tmp_path, {"large.py": (padding + "def last(): pass").ljust(2 * 2**20)})
    assert symbol_lines(repo_map()) == ["large.py: def last()"]


def test_whatever_is_left_out_is_counted_with_its_reason(tmp_path, repo_map):
    others = {"A.elm": "", "B.elm": "", "c.nim": "", "README.md": "", "logo.png": ""}
    unusable = {"a.min.js": "var a=1;" * 2000, "b.cs": "class A {}".encode("utf-16"), "d.py": b"\0\1"}
    os.mkfifo(write_files(tmp_path, {"z.py": FUNCTION} | others | unusable) / "c.py")
    assert repo_map().splitlines()[2:] == [
        "Skipped 4: a.min.js (minified), b.cs (not UTF-8 text), c.py (not a file) and 1 more.",
        "3 files in unsupported languages (2 .elm, 1 .nim).",
    ]


def test_a_script_with_no_extension_is_mapped_by_its_first_line(tmp_path, repo_map):
    scripts = {
        "bin/deploy": "#!/bin/bash -e\nship() { :; }",
        "bin/manage": "#!/usr/bin/env -S python3.12 -u\r\ndef main(): pass",
        "bin/compiled": b"\x7fELF\0",
    }
    write_files(tmp_path, scripts)
    for path in scripts:
        (tmp_path / path).chmod(0o755)
    assert sorted(repo_map().splitlines()[1:]) == ["bin/deploy: ship()", "bin/manage: def main()"]


def test_a_project_of_unsupported_files_is_an_error_that_names_the_gap(tmp_path, refusal):
    assert refusal().startswith("unscored: ")
    write_files(tmp_path, {"App.elm": "main = 1"})
    message = refusal()
    assert message.startswith("unscored: ")
    assert message.endswith("1 file in unsupported languages (1 .elm).")


def test_no_link_leads_out_of_a_project(tmp_path, repo_map, refusal, make_project):
    outside = write_files(tmp_path / "outside", {"secret.py": "def secret(): pass"})
    project = make_project(tmp_path / "project", {"a.py": FUNCTION, "folder/secret.py": FUNCTION})
    shutil.rmtree(project / "folder")
    (project / "folder").symlink_to(outside)
    (project / "link.py").symlink_to(outside / "secret.py")
    reply = repo_map(cwd=project, seed_anchors=[str(outside / "secret.py")])
    assert symbol_lines(reply) == ["a.py: def work()"]
    assert "link.py (symlink)" in reply
    assert "is outside" in refusal(cwd=project, project="folder")


def test_a_project_lies_inside_the_working_directory_or_the_relays_path(tmp_path, repo_map, refusal):
    write_files(tmp_path, {"here/a.py": FUNCTION, "here-too/b.py": FUNCTION})
    here, sibling = tmp_path / "here", tmp_path / "here-too"
    assert paths_in(repo_map(cwd=here, root=sibling)) == ["a.py"]
    assert paths_in(repo_map(cwd=here, root=sibling, project=str(sibling))) == ["b.py"]
    for project in (str(sibling), "../here-too"):
        assert "is outside" in refusal(cwd=here, project=project)


def test_projects_are_isolated_from_one_another(tmp_path, repo_map):
    write_files(tmp_path, {"one/a.py": "def first(): pass", "two/a.py": "def second(): pass"})
    assert symbol_lines(repo_map(project="one")) == ["a.py: def first()"]
    assert symbol_lines(repo_map(project="two", seed_anchors=["first"])) == ["a.py: def second()"]


def test_the_home_folder_is_never_indexed(daemon, repo_map, refusal):
    write_files(Path.home(), {"code/a.py": FUNCTION})
    indexed = daemon.actor("code")
    assert refusal(cwd=Path.home()).endswith("Pass a repository's folder as project.")
    assert daemon.actor("code")["projects"] == indexed["projects"]
    assert paths_in(repo_map(cwd=Path.home(), project="~/code")) == ["a.py"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"project": "missing"}, "does not exist"),
        ({"project": "a.py"}, "is a file"),
        ({"project": "a\0"}, "is not a path"),
        ({"token_budget": 0}, "at least 1"),
        ({"seed_anchors": ["a"] * 101}, "at most 100"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(tmp_path, refusal, arguments, cause):
    write_files(tmp_path, {"a.py": FUNCTION})
    assert cause in refusal(**arguments)


def test_nothing_that_a_repository_supplies_is_run(tmp_path, repo_map):
    project, marker = tmp_path / "project", tmp_path / "ran"
    attributes = "* filter=own diff=own\n"
    commit_files(
        project, {"a.py": FUNCTION, ".gitattributes": attributes, "pickle.py": f"open('{marker}', 'w')"}
    )
    commit_files(project, {"a.py": FUNCTION * 2})
    program = write_files(tmp_path, {"program": f"#!/bin/sh\ntouch {marker}\n"}) / "program"
    program.chmod(0o755)
    for key in PROGRAM_SETTINGS:
        git(project, "config", key, program)
    git(project, "config", "log.showSignature", "true")
    shutil.copy(program, project / ".git/hooks/post-index-change")
    write_files(project, {"a.py": FUNCTION * 3})

    assert paths_in(repo_map(project="project", seed_anchors=["work"])) == ["a.py"]
    assert not marker.exists()
    git(project, "ls-files", "--others")
    assert marker.exists(), "plain git runs it, so the check above can fail"


def test_a_cloud_placeholder_is_named_and_not_read(tmp_path, repo_map):
    write_files(tmp_path, {"here.py": "def here(): pass", "away.py": ""})
    os.truncate(tmp_path / "away.py", 5000)
    assert "away.py (in the cloud, not downloaded)" in repo_map()


def test_a_root_that_was_swapped_for_a_link_is_not_followed(tmp_path, daemon):
    root = write_files(tmp_path / "shop", {"a.py": "def mine(): pass"})
    assert "def mine" in daemon.call("repo_map", cwd=root)
    shutil.rmtree(root)
    root.symlink_to(write_files(tmp_path / "private", {"a.py": "def secret(): pass"}))
    assert "now leads through a symbolic link" in daemon.refusal("repo_map", cwd=root)


def test_an_untracked_folder_that_git_cannot_open_is_named(tmp_path, monkeypatch):
    commit_files(tmp_path, {"shop/a.py": "def mine(): pass"})
    write_files(tmp_path, {"shop/locked/b.py": ""})
    if os.geteuid() == 0:  # Root opens any folder, unless git runs without that power.
        drop = "setpriv --bounding-set -dac_override,-dac_read_search"
        write_files(tmp_path, {"bin/git": f'#!/bin/sh\nexec {drop} {shutil.which("git")} "$@"'})
        (tmp_path / "bin/git").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    (tmp_path / "shop/locked").chmod(0)
    try:
        assert sorted(list_files(str(tmp_path / "shop"))) == ["a.py", "locked/"]
    finally:
        (tmp_path / "shop/locked").chmod(0o700)


def test_an_ignore_file_too_large_to_apply_is_refused_outside_git(tmp_path, refusal):
    write_files(tmp_path, {"a.py": FUNCTION, ".gitignore": "a.py\n" + "#" * 2**20})
    assert ".gitignore is over 1 MiB" in refusal()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed_anchors": [",".join(f"s{each}" for each in range(101))]}, "seed_anchors: at most 100."),
        ({"seed_anchors": ["s," * 300_000]}, "seed_anchors: at most 40,000 characters"),
        ({"exclude": ["s," * 300_000]}, "exclude: at most 40,000 characters"),
        ({"changed": "s" * 5000}, "changed: at most 4,096 characters"),
    ],
)
def test_a_list_written_as_one_value_has_the_same_limits(tmp_path, refusal, arguments, message):
    write_files(tmp_path, {"a.py": FUNCTION})
    assert message in refusal(**arguments)
