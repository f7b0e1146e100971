"""A target that a link or a launcher leads into is not starred."""

import os
import time
from pathlib import Path

import pytest
from attrs import evolve

from elbowroom.services.cleanup.finding.inspection import with_catalogue
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.disk.history.archive import Snapshot, decode, encode
from elbowroom.services.disk.scan.graft import graft
from tests.support.clutter import (
    UV_FILE,
    cargo_project,
    examine,
    mark,
    needs,
    node_project,
    plant,
    python_project,
    scan,
    targets,
)
from tests.support.home import catalogue

pytestmark = pytest.mark.usefixtures("home")

CACHE, BLOB = ".cache/uv", UV_FILE


def link(path, destination):
    place = Path.home() / path
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(os.path.expanduser(destination))
    os.utime(place, (1e9, 1e9), follow_symlinks=False)


def script(path, text):
    plant(path, text=text)
    (Path.home() / path).chmod(0o755)


def starred(**options):
    return {path for path, target in targets(**options).items() if target.verdict == "safe"}


@pytest.mark.parametrize(
    "links",
    [
        {"work/in": f"~/{BLOB}"},
        {"work/in": f"../{BLOB}"},
        {"work/in": f"~/{CACHE}"},
        {"zz/first": "../work/in", "work/in": "../../next", "../next": f"~/{BLOB}"},
        {"work/in": "../zz/uv/files-v0/01/0123abcd", "zz": ".cache"},
        {"work/in": "../zz/../uv/files-v0", "zz": ".cache/uv/../other"},
        {"work/in": f"~/{CACHE}/.lock", f"{CACHE}/.lock": "/bin/sh"},
    ],
)
def test_a_link_into_a_target_is_named_and_no_safe_mark_answers_it(links):
    plant(BLOB, ".cache/other/file")
    for path, destination in links.items():
        link(path, destination)
    for marks in ([], [mark(CACHE, "safe")], [mark(CACHE, "safe", "user")]):
        cache = targets(marks=marks)[CACHE]
        assert cache.verdict == "review"
        assert cache.judgement.doubts == ("It is depended on: a symbolic link, work/in, leads into it.",)


def test_links_that_need_nothing_leave_the_stars():
    plant(BLOB)
    node_project("code/app")
    link("work/dangling", f"~/{CACHE}/gone")
    link("work/loop", "loop")
    link("Desktop/app", "~/code/app")
    link("Desktop/caches", "~/.cache")
    link(f"{CACHE}/wheels/a", f"~/{BLOB}")
    link("code/app/node_modules/.bin/pad", "../left-pad/index.js")
    link(".local/share/Trash/files/old/in", f"~/{BLOB}")
    assert starred() == {CACHE, "code/app/node_modules"}


def test_an_environment_holds_its_cache_even_while_it_is_starred_itself():
    python_project("app")
    module = "app/.venv/lib/python3.11/site-packages/greet/__init__.py"
    plant(BLOB)
    (Path.home() / module).unlink()
    link(module, f"~/{BLOB}")
    assert starred() == {"app/.venv"}
    assert starred(marks=[mark("app", "keep", "user")]) == set()


def test_an_environment_with_a_copied_interpreter_holds_the_original():
    plant(BLOB, "app/requirements.txt")
    plant("app/.venv/pyvenv.cfg", text=f"home = {Path.home() / CACHE}/files-v0/01\n")
    assert "app/.venv/pyvenv.cfg, takes its Python" in targets()[CACHE].judgement.doubts[0]


def test_a_workspace_is_starred_together_or_not_at_all():
    for project in ("mono", "mono/packages/a"):
        node_project(project)
    link("mono/packages/a/node_modules/.bin/pad", "../../../../node_modules/left-pad/index.js")
    link("mono/node_modules/a", "../packages/a")
    assert starred() == {"mono/node_modules", "mono/packages/a/node_modules"}
    assert starred(marks=[mark("mono/packages/a/node_modules", "review")]) == set()
    link("work/in", "~/mono/packages/a/node_modules/left-pad")
    assert starred() == set()


@pytest.mark.parametrize(
    ("path", "destination"), [("bin/tool", "~/tool/index.js"), ("opt/lib/node_modules/@me/tool", "~/tool")]
)
def test_a_project_installed_by_a_link_needs_its_modules(path, destination):
    node_project("tool")
    link(path, destination)
    assert f"{path}, installs its project" in targets()["tool/node_modules"].judgement.doubts[0]


@pytest.mark.parametrize(
    "text",
    [
        "#!{home}/.cache/uv/files-v0/01/0123abcd\nimport tool",
        "#!/bin/sh\nexec '{home}/.cache/uv/files-v0/01/0123abcd' \"$@\"",
        '#!/bin/sh\nexec node "$basedir/../../.cache/uv/files-v0/01/0123abcd"',
        "#!/bin/sh\nexec ${{HOME}}/.cache/uv/files-v0/01/0123abcd",
    ],
)
def test_a_launcher_holds_what_it_names(text):
    plant(BLOB)
    script(".local/bin/remark", "#!/bin/sh\n# See ~/.cache/uv\n")
    assert starred() == {CACHE}
    script(".local/bin/tool", text.format(home=Path.home()))
    assert "launcher script, .local/bin/tool," in targets()[CACHE].judgement.doubts[0]


def test_a_command_outside_the_scan_counts_but_is_not_named():
    node_project("code/tool")
    link(".local/bin/secret", "~/code/tool/node_modules/left-pad/index.js")
    assert targets("code")["code/tool/node_modules"].judgement.doubts == (
        "It is depended on: a symbolic link, outside this scan, leads into it.",
    )


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        (".config/systemd/user/a.service", "[Service]\nExecStart=%h/app/.venv/bin/activate -m a", "service"),
        (
            ".config/systemd/user/a.service.d/b.conf",
            "WorkingDirectory={home}/app\nExecStart=uv run a",
            "service",
        ),
        (
            "Library/LaunchAgents/a.plist",
            "<array><string>{home}/app/requirements.txt</string></array>",
            "service",
        ),
        (".bashrc", 'export PATH="$HOME/app/.venv/bin:$PATH"', "shell profile"),
        (".bash_aliases", 'alias a="$HOME"/app/.venv/bin/activate', "shell profile"),
        (".config/environment.d/a.conf", "PATH=$PATH:${{HOME}}/app/.venv/bin", "shell profile"),
        (".zshrc", "source ~/app/.venv/bin/activate", "shell profile"),
        ("tools/crontab", "#!/bin/sh\necho '0 3 * * * cd app && .venv/bin/python report.py'", "crontab"),
    ],
)
def test_what_a_service_a_job_or_a_profile_names_is_needed(monkeypatch, file, text, named):
    python_project("app")
    monkeypatch.setenv("PATH", f"{Path.home() / 'tools'}:{os.environ['PATH']}")
    plant(".profile", ".config/systemd/user/off.service", text="# . ~/app/.venv/bin/activate")
    assert starred() == {"app/.venv"}
    script(file, text.format(home=Path.home()))
    (need,) = needs(targets()["app/.venv"])
    assert named in need


def test_a_build_on_path_is_needed_and_so_are_its_parts(monkeypatch):
    cargo_project("engine")
    plant("engine/target/notes.txt")
    assert starred() == {"engine/target/debug/deps"}
    monkeypatch.setenv("PATH", f"{Path.home()}/engine/target/debug:{os.environ['PATH']}")
    assert starred() == set()


def test_a_folder_marked_safe_is_depended_on_too():
    plant("old/a/file", "old/b/file", "old/c/file", "old/d/file")
    link("work/d", "../old/d/file")
    link("work/a", "../old/a")
    link("work/b", "../old/b")
    link("old/c/inner", "~/old/c/file")
    offers = examine(marks=[mark(f"old/{name}", "safe") for name in "abcd"]).removable()
    assert {each.path[-1] for each in offers if needs(each)} == {"a", "b", "d"}


def test_links_are_known_after_a_partial_rescan_and_from_a_snapshot():
    plant(BLOB, "work/file")
    before = scan()
    link("work/deep/in", f"~/{BLOB}")
    tree = graft(before.tree, before.tree.find(str(Path.home() / "work")).folder, scan("work").tree.walk)
    after = evolve(before, tree=tree)
    saved = with_catalogue(decode(encode(Snapshot(after, ()))).scan, catalogue())
    verdicts = [Examiner(each, time.time(), ()).targets()[0].verdict for each in (before, after, saved)]
    assert verdicts == ["safe", "review", "review"]
