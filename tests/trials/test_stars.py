"""Real installs are starred as their tools leave them, and `clean --yes` loses no file that is put in one.

STAR_ROUNDS sets how many files are planted or edited in each target, and STAR_SEED which.
"""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from elbowroom.protocol.paths import contains_path
from elbowroom.services.cleanup.catalogue.patterns import path_matcher
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.proof.claims import ENDLESS
from tests.support.clutter import scan
from tests.support.daemon import elbowroom
from tests.trials.real_tools import idle_project, projects, shell

ROUNDS, SEED = int(os.environ.get("STAR_ROUNDS", "12")), int(os.environ.get("STAR_SEED", "0"))

NAMES = (
    "notes.md",
    "memory.jsonl",
    "data/webui.db",
    ".env",
    "patch.js",
    "scraper.py",
    "deploy_key",
    "run.h5",
)


def listed():
    return Examiner(scan(), time.time(), (), patience=ENDLESS).targets()


def disturb(item, chance):
    """Plants or edits one file in a target, and returns it with a function that undoes that."""
    top = Path(item.path)
    # A tool rewrites the files of its layout when it likes, so only their names are known.
    rewritten = path_matcher(item.facts.target.rule.layout)
    files = sorted(path for path in top.rglob("*") if path.is_file() and not path.is_symlink())
    editable = [path for path in files if not rewritten(str(path.relative_to(top))) and path.stat().st_size]
    if not editable or chance.random() < 0.5:
        file = chance.choice(files).parent / chance.choice(NAMES)
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(chance.randbytes(50))
        if chance.random() < 0.5:
            os.utime(file, (1e9, 1e9))
        return file, file.unlink
    file = chance.choice(editable)
    before, status = file.read_bytes(), file.stat()
    file.write_bytes(chance.choice((before + b"\n# Mine.\n", bytes([before[0] ^ 1]) + before[1:])))
    return file, lambda: (
        file.write_bytes(before),
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns)),
    )


@pytest.mark.parametrize("tool", projects(""))
def test_an_untouched_install_is_starred_and_no_planted_or_edited_file_is(tool, registry):
    output = idle_project(registry, tool, Path.home() / "project")
    sound = [item for item in listed() if not item.facts.target.rule.caution]
    assert {item.path: item.judgement.doubts for item in sound} == {item.path: () for item in sound}
    assert not output or str(output) in {item.path for item in sound}

    time.sleep(5.5)  # Undoing an edit redates a file, and redating a tree may take five seconds.
    chance = random.Random(f"{tool} {SEED}")
    for _ in range(ROUNDS):
        changes = [disturb(item, chance) for item in sound]
        starred = [item.path for item in listed() if item.judgement.starred]
        assert not [file for file, _ in changes if any(contains_path(path, str(file)) for path in starred)]
        for _, undo in reversed(changes):
            undo()

    changed = {file: file.read_bytes() for file, _ in [disturb(item, chance) for item in sound]}
    assert elbowroom("clean", "--yes", "--permanent").returncode == 0
    assert changed == {file: file.read_bytes() for file in changed}


@pytest.mark.parametrize("tool", ["npm", "pnpm", "yarn", "uv", "micromamba"])
def test_packages_and_the_cache_that_proves_them_go_in_one_batch(tool, registry):
    output = idle_project(registry, tool, Path.home() / "project")
    done = elbowroom("clean", "--yes", "--permanent")
    assert done.returncode == 0, done.stdout
    assert not output.exists()


def test_yarn_undoes_a_patch_before_it_makes_a_new_marker(registry):
    modules = idle_project(registry, "yarn", Path.home() / "project")
    patch = modules / "greet/tables/notes.md"
    patch.write_text("Mine.")
    shell("yarn install --force && touch -d '1 year ago' package.json yarn.lock", "project")
    shutil.rmtree(".cache/yarn")
    assert [item.judgement.starred for item in listed()] == [not patch.exists()]


@pytest.mark.parametrize("cached", [True, False])
def test_a_patch_outlasts_a_later_install_and_a_copy_of_the_project(registry, cached):
    modules = idle_project(registry, "npm", Path.home() / "project")
    if not cached:
        shutil.rmtree(".npm")
    assert next(item for item in listed() if item.path == str(modules)).judgement.starred
    (modules / "greet/tables/notes.md").write_text("Mine.")
    shell(
        "npm install && touch -d '1 year ago' package*.json && cp -R . ../copy && cp -a . ../restored",
        "project",
    )
    shell("touch -d '1 year ago' */package*.json")
    assert [item.verdict for item in listed() if item.path.endswith("/node_modules")] == ["review"] * 3
