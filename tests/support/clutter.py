"""Folders with caches, projects and precious things in them."""

import os
import subprocess
import time
from pathlib import Path

from attrs import evolve

from elbowroom.protocol.config import Config
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.units import DAY
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.disk.scan.job import ScanJob
from tests.support.daemon import eventually
from tests.support.home import catalogue

TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"


def plant(*paths, size=100, days=400, text=None, under=None):
    """Files in the test's home folder, last written so many days ago."""
    under = under or Path.home()
    assert str(under).startswith(os.path.dirname(os.environ["ELBOWROOM_HOME"]))
    for path in paths:
        file = under / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"x" * size if text is None else text.encode())
        os.utime(file, (time.time() - days * DAY,) * 2)


def node_project(folder, size=100, days=400):
    plant(f"{folder}/package.json", f"{folder}/index.js", days=days)
    plant(f"{folder}/node_modules/left-pad/index.js", size=size)


def git(folder, *words):
    subprocess.run(["git", "-C", Path.home() / folder, *words], check=True, capture_output=True)


def write_catalogue(home, text):
    (home.config / "catalogue").mkdir(exist_ok=True)
    (home.config / "catalogue/mine.toml").write_bytes(text.encode())


def scan(folder="", **settings):
    scanning = ScanJob(str(Path.home() / folder), Config(**settings), catalogue())
    while not scanning.walker.wait(1):
        pass
    seen = scanning.so_far()
    # The clock that dates files lags by a tick, which a scan this small can fit in.
    probe = Path(os.environ["ELBOWROOM_HOME"], "clock")
    eventually(lambda: probe.touch() or probe.stat().st_ctime > seen.started)
    return seen


def listing():
    """The inode of all that is in the home folder."""
    return {str(path.relative_to(Path.home())): path.lstat().st_ino for path in Path.home().rglob("*")}


def mark(path, verdict, author="agent"):
    """With a path relative to the home folder, which `at_home` makes absolute."""
    return Mark(path, verdict, "A reason.", author)


def at_home(mark):
    return evolve(mark, path=str(Path.home() / mark.path))


def examine(folder="", marks=()):
    marks = tuple(map(at_home, marks))
    return Examiner(scan(folder), time.time(), marks)


def targets(folder="", marks=()):
    """Candidates, by their paths from the home folder."""
    found = examine(folder, marks).targets()
    return {os.path.relpath(each.path, Path.home()): each for each in found}


def messy_home(unit=1000):
    """A developer's home folder. Sizes are in `unit`s."""
    for path, size in {
        ".cache/pip/http-v2/a/blob": 900,
        ".cache/uv/archive-v0/blob": 700,
        ".cache/huggingface/hub/models--big/blobs/weights": 4200,
        ".cache/google-chrome/Default/Cache/data_0": 380,
        ".cache/thumbnails/large/a.png": 60,
        ".cache/unknown-tool/blob": 250,
        ".npm/_cacache/content-v2/blob": 1100,
        ".cargo/registry/src/serde/lib.rs": 520,
        ".m2/repository/org/lib.jar": 430,
        "go/pkg/mod/golang.org/x/text/table.go": 610,
        ".local/share/Trash/files/draft.mov": 800,
        ".config/google-chrome/Default/IndexedDB/site/000003.log": 300,
        ".config/Code/User/workspaceStorage/1f/state.vscdb": 450,
        ".vscode/extensions/python/node_modules/x/index.js": 350,
        "Pictures/2019/IMG_0001.jpg": 5200,
        "Documents/notes/2023.md": 40,
        "Downloads/ubuntu-22.04.iso": 3600,
        "Downloads/installers/setup.deb": 700,
        "code/engine/target/debug/engine": 2900,
        "code/study/data/samples.parquet": 1900,
        "code/study/.venv/lib/site-packages/torch/lib.so": 1500,
    }.items():
        plant(path, size=size * unit)
    plant(".ssh/id_ed25519", ".cache/huggingface/token", ".config/google-chrome/Local State")
    plant(".vscode/extensions/python/package.json", "code/engine/Cargo.toml")
    plant("code/study/.venv/pyvenv.cfg", "code/study/requirements.txt")
    plant("code/study/.gitignore", text="data/\n.venv/\n")
    node_project("code/old-site", 800 * unit)
    node_project("code/shop", 950 * unit, days=0)
    for project in ("study", "shop"):
        git(f"code/{project}", "init")
