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
from tests.support.clutter import examine, mark, node_project, plant, scan, targets
from tests.support.home import catalogue

pytestmark = pytest.mark.usefixtures("home")

CACHE, BLOB = ".cache/uv", ".cache/uv/archive-v0/a/blob"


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
        {"work/in": "../zz/uv/archive-v0/a/blob", "zz": ".cache"},
        {"work/in": "../zz/../uv/archive-v0", "zz": ".cache/uv/../other"},
        {"work/in": f"~/{CACHE}/through", f"{CACHE}/through": "/bin/sh"},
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


def test_an_environment_holds_its_cache_and_is_remembered_by_one_link():
    plant("app/requirements.txt", "app/.venv/pyvenv.cfg")
    for number in range(40):
        plant(f"{CACHE}/archive-v0/{number % 4}/{number}.py")
        link(f"app/.venv/lib/{number % 4}/{number}.py", f"~/{CACHE}/archive-v0/{number % 4}/{number}.py")
    assert starred() == {"app/.venv"}
    assert starred(marks=[mark("app", "keep", "user")]) == set()
    examiner = examine()
    assert len(examiner.findings.links) == 1


def test_an_environment_with_a_copied_interpreter_holds_the_original():
    plant(BLOB, "app/requirements.txt")
    plant("app/.venv/pyvenv.cfg", text=f"home = {Path.home() / CACHE}/archive-v0/a\n")
    assert "app/.venv/pyvenv.cfg, takes its Python" in targets()[CACHE].judgement.doubts[0]


def test_a_workspace_is_starred_together_or_not_at_all():
    for project in ("mono", "mono/packages/a"):
        node_project(project)
    link("mono/packages/a/node_modules/dep", "../../../node_modules/left-pad")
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
        "#!{home}/.cache/uv/archive-v0/a/blob\nimport tool",
        "#!/bin/sh\nexec '{home}/.cache/uv/archive-v0/a/blob' \"$@\"",
        '#!/bin/sh\nexec node "$basedir/../../.cache/uv/archive-v0/a/blob"',
        "#!/bin/sh\nexec ${{HOME}}/.cache/uv/archive-v0/a/blob",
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


def test_a_folder_marked_safe_is_depended_on_too():
    plant("old/a/file", "old/b/file", "old/c/file", "old/d/file")
    link("work/d", "../old/d/file")
    link("work/a", "../old/a")
    link("work/b", "../old/b")
    link("old/c/inner", "~/old/c/file")
    offers = examine(marks=[mark(f"old/{name}", "safe") for name in "abcd"]).removable()
    assert {each.path[-1] for each in offers if each.judgement.needs} == {"a", "b", "d"}


def test_links_are_known_after_a_partial_rescan_and_from_a_snapshot():
    plant(BLOB, "work/file")
    before = scan()
    link("work/deep/in", f"~/{BLOB}")
    tree = graft(before.tree, before.tree.find(str(Path.home() / "work")).folder, scan("work").tree.walk)
    after = evolve(before, tree=tree)
    saved = with_catalogue(decode(encode(Snapshot(after, ()))).scan, catalogue())
    verdicts = [Examiner(each, time.time(), ()).targets()[0].verdict for each in (before, after, saved)]
    assert verdicts == ["safe", "review", "review"]
