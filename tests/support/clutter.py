"""Folders with caches, projects and precious things in them."""

import hashlib
import json
import os
import subprocess
import time
from pathlib import Path

from attrs import evolve

from elbowroom.protocol.config import Config
from elbowroom.protocol.messages.verdicts import Mark
from elbowroom.protocol.units import DAY
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.proof.claims import ENDLESS
from elbowroom.services.disk.scan.job import ScanJob
from tests.support.daemon import eventually
from tests.support.home import catalogue

TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"

# These are named as the tools name their own files, so a cache with nothing else in it is starred.
PIP_FILE = ".cache/pip/http-v2/0/1/2/3/a/0123abcd.body"
UV_FILE = ".cache/uv/files-v0/01/0123abcd"
PNPM_FILE = ".local/share/pnpm/store/v11/index.db"


def plant(*paths, size=100, days=400, text=None, under=None):
    """Files in the test's home folder, last written so many days ago."""
    under = under or Path.home()
    assert str(under).startswith(os.path.dirname(os.environ["ELBOWROOM_HOME"]))
    for path in paths:
        file = under / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"x" * size if text is None else text.encode())
        if days:
            os.utime(file, (time.time() - days * DAY,) * 2)


def node_project(folder, size=100, days=400):
    """A project as npm leaves it: a manifest, then its package, then the marker that ends the install."""
    manifest = json.dumps({"dependencies": {"left-pad": "1.0.0"}})
    plant(f"{folder}/package.json", f"{folder}/index.js", days=max(days, 1e-5), text=manifest)
    plant(f"{folder}/node_modules/left-pad/index.js", size=size)
    plant(f"{folder}/node_modules/left-pad/package.json", text="{}")
    locked = {"packages": {"node_modules/left-pad": {"version": "1.0.0"}}}
    marker = f"{folder}/node_modules/.package-lock.json"
    (Path.home() / marker).unlink(missing_ok=True)  # So that a second call is a clean install too.
    plant(marker, days=0, text=json.dumps(locked))


def python_project(folder, files=None, requirements="greet\n"):
    """A project with an environment, in which the package `greet` has these files."""
    site = f"{folder}/.venv/lib/python3.11/site-packages"
    files = {"greet/__init__.py": "", "greet-1.dist-info/METADATA": "Name: greet\n"} | (files or {})
    rows = ["greet-1.dist-info/RECORD,,"]
    for name, text in files.items():
        plant(f"{site}/{name}", text=text)
        rows.append(f"{name},sha256={hashlib.sha256(text.encode()).hexdigest()},{len(text)}")
    plant(f"{site}/greet-1.dist-info/RECORD", text="\n".join(rows))
    plant(f"{folder}/.venv/pyvenv.cfg", f"{folder}/.venv/bin/activate")
    plant(f"{folder}/requirements.txt", text=requirements)


def cargo_project(folder, size=100):
    """A project with one library that Cargo has built."""
    plant(f"{folder}/Cargo.toml")
    plant(f"{folder}/target/debug/deps/libengine-0123456789abcdef.rlib", size=size)
    plant(f"{folder}/target/debug/.fingerprint/engine-0123456789abcdef/lib-engine.json", text='{"rustc":1}')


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
    return Examiner(scan(folder), time.time(), marks, patience=ENDLESS)


def targets(folder="", marks=()):
    """Candidates, by their paths from the home folder."""
    found = examine(folder, marks).targets()
    return {os.path.relpath(each.path, Path.home()): each for each in found}


def needs(item):
    """The sentences that name a process or a link that needs an item."""
    return [reason.text for reason in item.judgement.reasons if reason.kind == "needed"]


def messy_home(unit=1000):
    """A developer's home folder. Sizes are in `unit`s."""
    for path, size in {
        PIP_FILE: 900,
        UV_FILE: 700,
        ".cache/huggingface/hub/models--big/blobs/weights": 4200,
        ".cache/google-chrome/Default/Cache/data_0": 380,
        ".cache/thumbnails/large/0123abcd.png": 60,
        ".cache/unknown-tool/blob": 250,
        ".npm/_cacache/tmp/0123abcd": 1100,
        ".cargo/registry/cache/index/serde-1.0.0.crate": 520,
        ".m2/repository/org/lib.jar": 430,
        "go/pkg/mod/cache/download/golang.org/x/text/@v/v1.0.0.zip": 610,
        ".local/share/Trash/files/draft.mov": 800,
        ".config/google-chrome/Default/IndexedDB/site/000003.log": 300,
        ".config/Code/User/workspaceStorage/1f/state.vscdb": 450,
        ".vscode/extensions/python/node_modules/x/index.js": 350,
        "Pictures/2019/IMG_0001.jpg": 5200,
        "Documents/notes/2023.md": 40,
        "Downloads/ubuntu-22.04.iso": 3600,
        "Downloads/installers/setup.deb": 700,
        "code/study/data/samples.parquet": 1900,
    }.items():
        plant(path, size=size * unit)
    plant(".ssh/id_ed25519", ".cache/huggingface/token", ".config/google-chrome/Local State")
    plant(".vscode/extensions/python/package.json")
    cargo_project("code/engine", 2900 * unit)
    python_project("code/study", {"greet/core.so": "x" * 1500 * unit})
    plant("code/study/.gitignore", text="data/\n.venv/\n")
    node_project("code/old-site", 800 * unit)
    node_project("code/shop", 950 * unit, days=0)
    for project in ("study", "shop"):
        git(f"code/{project}", "init")
