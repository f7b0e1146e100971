"""What lies around a target counts, whatever the root of the scan and whatever it excludes."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest

from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.proof.claims import ENDLESS
from tests.support.clutter import (
    PIP_FILE,
    UV_FILE,
    cargo_project,
    git,
    needs,
    node_project,
    plant,
    python_project,
    scan,
    targets,
)

PLACES = ("code/a", "code/b/web", "code/b/api", "work/c", "work/deep/d")


def stars(root="", **settings):
    examiner = Examiner(scan(root, **settings), time.time(), (), patience=ENDLESS)
    return {os.path.relpath(item.path, Path.home()) for item in examiner.targets() if item.verdict == "safe"}


def link(path, destination):
    (Path.home() / path).parent.mkdir(parents=True, exist_ok=True)
    (Path.home() / path).symlink_to(Path.home() / destination)
    os.utime(Path.home() / path, (1e9, 1e9), follow_symlinks=False)


def random_home(chance):
    """Projects and caches, with some of all that can cost a target its star."""
    plant(PIP_FILE, UV_FILE)
    for place in PLACES:
        chance.choice((node_project, python_project, cargo_project))(place)
    git("code/b", "init", "--template=")
    found = sorted(stars())
    troubles = [
        lambda: plant(f"{chance.choice((*PLACES, 'code/b'))}/src/today.txt", days=0),
        lambda: plant(f"{chance.choice(found)}/private/notes.md"),
        lambda: link(f"{chance.choice(('other', *PLACES))}/env/{chance.random()}", chance.choice(found)),
        lambda: plant("other/env/pyvenv.cfg", text=f"home = {Path.home() / chance.choice(found)}\n"),
        lambda: plant(f"{chance.choice(('work/deep', 'code/a'))}/.stfolder/marker"),
    ]
    for trouble in chance.choices(troubles, k=4):
        trouble()


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROOT_SEEDS", "4"))))
def test_no_narrower_root_and_no_exclusion_adds_a_star(seed):
    chance = random.Random(seed)
    random_home(chance)
    widest = stars()
    assert widest
    paths = [path.relative_to(Path.home()) for path in Path.home().rglob("*") if ".git/" not in str(path)]
    paths = sorted(str(path) for path in paths if len(path.parts) <= 4)
    roots = [
        path for path in paths if (Path.home() / path).is_dir() and not (Path.home() / path).is_symlink()
    ]
    narrowings = [(root, ()) for root in (".cache", "code", *PLACES, *chance.sample(roots, 5))]
    narrowings += [("", (name,)) for name in ("other", "env", "src", "private", ".stfolder", ".git", "*.txt")]
    narrowings += [(chance.choice(("", "code", "work")), (f"~/{path}",)) for path in chance.sample(paths, 8)]
    for root, exclude in narrowings:
        added = {
            star
            for star in stars(root, exclude=exclude)
            if not any(f"{star}/".startswith(f"{each}/") for each in widest)
        }
        assert not added, (root, exclude)


def test_a_narrower_root_or_an_exclusion_keeps_the_stars_that_nothing_outside_needs():
    plant(PIP_FILE, UV_FILE, "private/diary.md")
    link("private/env/module.py", UV_FILE)
    assert stars() == stars(".cache") == stars(exclude=("private",)) == {".cache/pip"}
    (cache,) = (item for item in Examiner(scan(exclude=("private",)), 0, ()).targets() if needs(item))
    assert "private" not in needs(cache)[0]


def test_a_repository_that_reaches_beyond_the_root_is_named_as_what_to_scan():
    node_project("app/web")
    git("app", "init")
    (doubt,) = targets("app/web")["app/web/node_modules"].judgement.doubts
    assert doubt == f"Its project's last activity is unknown until all of {Path.home()}/app is scanned."


@pytest.mark.parametrize(
    "folder",
    [
        "rsnapshot/daily.0",
        "disk/weekly.2",
        "backup-2024",
        "site.bak",
        "Google Drive",
        "OneDrive - Contoso",
        "Dropbox (Personal)",
    ],
)
def test_nothing_is_starred_in_a_backup_or_a_synchronised_folder(folder):
    node_project(f"{folder}/site")
    assert not stars() | stars(f"{folder}/site")


@pytest.mark.parametrize("marker", [".stfolder/a", ".dropbox.cache/a", ".sync_4f2a.db"])
def test_a_synchronised_folder_is_known_by_its_clients_marker(marker):
    node_project("shared/site")
    assert stars()
    plant(f"shared/{marker}")
    assert not stars() | stars("shared/site")


@pytest.mark.parametrize("root", ["", "code"])
def test_a_clone_that_lends_its_objects_is_not_offered(root):
    plant("upstream/README")
    git("upstream", "init")
    git("upstream", "add", ".")
    git("upstream", "-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "-m", "a")
    git("", "clone", "--no-local", "upstream", "code/lender")
    git("", "clone", "--shared", "code/lender", "work/borrower")
    assert "code/lender" not in targets(root)
    shutil.rmtree(Path.home() / "work")
    assert "code/lender" in targets(root)
