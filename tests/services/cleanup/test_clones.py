"""Git clones and worktrees, which are offered only if all their work is on a remote."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.clutter import examine, plant, targets
from tests.support.forest import MIB
from tests.support.view import View


def shell(script, folder="clone"):
    names = {
        f"GIT_{role}_{part}": "a@b.invalid" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
    }
    subprocess.run(
        ["sh", "-ec", script],
        cwd=Path.home() / folder,
        env=os.environ | names,
        check=True,
        capture_output=True,
    )


@pytest.fixture(autouse=True)
def clone(home):
    plant("origin/source.txt", "origin/package.json", "origin/.claude/settings.json")
    plant("origin/.gitignore", text="node_modules/\ndata/\n.env\n")
    shell("git init --template=; git add .; git commit -m first; git clone --template= . ../clone", "origin")
    shell("git remote set-url origin https://example.invalid/project.git")


def said_of(folder="clone"):
    examiner = examine()
    return examiner.item(examiner.scan.tree.find(str(Path.home() / folder)))


def test_a_clean_clone_is_offered_unstarred_with_its_ignored_files_named():
    plant("clone/data/samples.csv", "clone/node_modules/a/index.js")
    found = targets()
    assert {path: each.verdict for path, each in found.items()} == {
        "clone": "review",
        "clone/node_modules": "review",
    }
    assert "every commit is on a remote-tracking branch" in found["clone"].judgement.doubts[0]
    assert found["clone"].judgement.doubts[1] == "Ignored, so on no remote: data/, node_modules/."
    assert list(targets("clone")) == ["clone/node_modules"]


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        ("echo more >> source.txt", "uncommitted"),
        ("git config status.showUntrackedFiles no; touch new.txt", "untracked"),
        ("echo more >> source.txt; git stash", "stash"),
        ("git switch -c side; git commit --allow-empty -m side; git switch -", "no remote-tracking"),
        ("git update-index --assume-unchanged source.txt; echo more >> source.txt", "overlook"),
        ("git worktree add --detach ../second", "other worktrees"),
        ("git remote set-url origin ../moved", "remote of it is gone"),
        ("touch .env", ".env"),
        ("git init data/inner", "data/inner/.git"),
    ],
)
def test_a_clone_with_anything_of_its_own_is_kept(work, reason):
    shell(work)
    item = said_of()
    assert item.verdict == "keep"
    assert reason in " ".join((item.judgement.veto, *item.judgement.doubts))


@pytest.mark.parametrize("place", ["second", "clone/.claude/worktrees/task", ".codex/worktrees/1f/clone"])
def test_a_worktree_is_offered_until_it_has_a_commit_of_its_own(place):
    shell(f"git worktree add --detach ../{place}")
    assert targets()[place].facts.target.rule.id == "git-worktree"
    assert targets()[place].verdict == "review"
    shell("git commit --allow-empty -m more", place)
    assert place not in targets()


def test_no_program_that_the_repository_names_is_run():
    plant("program", text=f"#!/bin/sh\ntouch {Path.home()}/ran\ncat\n")
    shell(
        """chmod +x ../program; mkdir .git/hooks .git/info; cp ../program .git/hooks/post-index-change
        echo '* filter=mine' > .git/info/attributes; touch -d 2001-01-01 source.txt
        for key in core.fsmonitor filter.mine.clean filter.mine.process; do git config $key ~/program; done
        git config filter.mine.required true"""
    )
    assert "clone" in targets()
    assert not (Path.home() / "ran").exists()


@pytest.mark.parametrize("lost", [False, True])
def test_git_is_asked_again_just_before_a_worktree_goes(daemon, lost):
    shell("git worktree add --detach ../second")
    second = Path.home() / "second"
    with View(daemon.home) as view:
        review = view.ask("reclaimable")
        if lost:  # This changes nothing in the worktree's own folder.
            shell(
                "git for-each-ref --format='%(refname)' refs/remotes | xargs -n1 git update-ref --no-deref -d"
            )
        (outcome,) = view.ask("reclaim", plan=review["plan"], paths=[str(second)])["outcomes"]
    assert (outcome["outcome"], second.exists()) == ("refused" if lost else "trashed", lost)
    assert ("no remote-tracking branch" in outcome["detail"]) if lost else not outcome["detail"]


def test_ignored_build_output_does_not_crowd_out_ignored_data():
    shell("mkdir .git/info; echo __pycache__ > .git/info/exclude")
    plant(*(f"clone/a{number}/{name}" for number in range(9) for name in ("m.py", "__pycache__/m.pyc")))
    shell("git add .; git commit -m more; git update-ref refs/remotes/origin/more HEAD")
    plant("clone/data/samples.csv")
    found = said_of()
    assert found.facts.target.label == "repository:git-clone"
    assert "on no remote: data/, a0/__pycache__/" in " ".join(found.judgement.doubts)


def test_a_leftover_in_a_clone_counts_once_in_the_total():
    plant("clone/data/setup.dmg", size=2 * MIB)
    examiner = examine()
    whole, _ = examiner.suggestions()
    assert examiner.freed(examiner.suggestions()) == whole.freed
