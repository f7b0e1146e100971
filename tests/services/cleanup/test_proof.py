"""A target is starred only while its tool's records account for every file. Real tools are in trials."""

import base64
import gzip
import hashlib
import io
import json
import os
import shutil
import sqlite3
import tarfile
import threading
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.cleanup.judging.proof import folder, prover
from elbowroom.services.cleanup.judging.proof.claims import Patience
from tests.support.clutter import (
    PIP_FILE,
    PNPM_FILE,
    cargo_project,
    examine,
    git,
    mark,
    node_project,
    plant,
    python_project,
    scan,
    targets,
)
from tests.support.daemon import GIVE_UP, eventually

MODULES, PACKAGE = "site/node_modules", "site/node_modules/left-pad"
SITE = "app/.venv/lib/python3.11/site-packages"


@pytest.fixture(autouse=True)
def in_home(home, monkeypatch):
    monkeypatch.chdir(Path.home())


def said(path):
    return " ".join(targets()[path].judgement.doubts)


def later(seconds=0.1):
    """Waits until a file is dated clearly after all so far."""
    time.sleep(seconds)


def redate(top):
    """Redates a tree in one pass, and again if the machine stalled in the middle of it."""

    def went_without_a_pause():
        began = time.monotonic()
        for path in Path(top).rglob("*"):
            os.utime(path, (1e9, 1e9))
        return time.monotonic() - began < 0.25

    eventually(went_without_a_pause)


def strangers():
    return {name for each in targets().values() for name in each.facts.proof.strangers}


def end_an_install(packages=None):
    packages = packages or json.loads(Path(MODULES, ".package-lock.json").read_text())["packages"]
    plant(f"{MODULES}/.package-lock.json", days=0, text=json.dumps({"packages": packages}))


def cache_the_tarball():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(PACKAGE, "package")
    digest = hashlib.sha512(packed.getvalue())
    name = digest.hexdigest()
    cached = Path(f".npm/_cacache/content-v2/sha512/{name[:2]}/{name[2:4]}/{name[4:]}")
    cached.parent.mkdir(parents=True)
    cached.write_bytes(packed.getvalue())
    integrity = f"sha512-{base64.b64encode(digest.digest()).decode()}"
    end_an_install({"node_modules/left-pad": {"integrity": integrity}})


@pytest.mark.parametrize("cached", [True, False])
@pytest.mark.parametrize("installed_again", [True, False])
@pytest.mark.parametrize("file", ["left-pad/index.js", "left-pad/dist/memory.jsonl", "mine/.git/HEAD"])
def test_a_backdated_file_of_the_same_size_is_named_even_after_a_later_install(file, installed_again, cached):
    node_project("site")
    if cached:
        cache_the_tarball()
    assert targets()[MODULES].verdict == "safe"
    later()
    plant(f"{MODULES}/{file}", text="y" * 100)
    if installed_again:
        later()
        end_an_install()
    assert f"that its tool did not write, or that changed since: {file}" in said(MODULES)
    assert not targets()[MODULES].judgement.regenerates


@pytest.mark.parametrize("copy", [shutil.copy, shutil.copy2])
def test_packages_that_came_in_a_copy_are_not_taken_for_an_install(copy):
    node_project("site")
    cache_the_tarball()
    later(0.6)
    shutil.copytree("site", "unpacked", copy_function=copy, ignore=shutil.ignore_patterns("left-pad"))
    later(0.02)
    shutil.copytree(PACKAGE, "unpacked/node_modules/left-pad", copy_function=copy)
    assert "not installed here" in said("unpacked/node_modules")


def test_a_later_install_does_not_vouch_for_packages_that_were_unpacked():
    node_project("site")
    redate(PACKAGE.removesuffix("/left-pad"))
    end_an_install()
    assert "the cache no longer has its packages" in said(MODULES)


@pytest.mark.parametrize(("filled", "doubted"), [("node_modules", True), (MODULES, False)])
def test_an_install_in_a_folder_above_vouches_only_for_its_own_workspace(filled, doubted):
    later(0.2)
    node_project("site")
    os.unlink(f"{MODULES}/.package-lock.json")
    plant("node_modules/.yarn-integrity", days=0, text=json.dumps({"modulesFolders": [filled]}))
    assert ("not installed here" in said(MODULES)) == doubted


def test_a_birth_equals_a_change_in_the_same_nanosecond(monkeypatch):
    plant("file")
    monkeypatch.setattr(folder, "birth_time", lambda _, status: status.st_mtime_ns)
    for nanoseconds in range(0, 10**9, 10**9 // 97):
        os.utime("file", ns=(0, 1_800_000_000 * 10**9 + nanoseconds))
        assert folder.born("file") == os.stat("file").st_mtime


def test_files_written_together_between_two_installs_are_named():
    node_project("site")
    later()
    plant(f"{PACKAGE}/index.js", f"{PACKAGE}/notes.db", days=0)
    plant(f"{PACKAGE}/memory.db", size=300_000, days=0)
    end_an_install()
    assert strangers() == {"left-pad/index.js", "left-pad/memory.db", "left-pad/notes.db"}


@pytest.mark.parametrize(("cached", "verdict"), [(True, "safe"), (False, "review")])
def test_a_package_that_came_after_the_first_install_needs_its_tarball(cached, verdict):
    node_project("site")
    later()
    shutil.copytree(PACKAGE, "patched", copy_function=shutil.copy)
    shutil.rmtree(PACKAGE)
    os.rename("patched", PACKAGE)
    os.utime(PACKAGE)
    cache_the_tarball() if cached else end_an_install()
    assert targets()[MODULES].verdict == verdict


def test_a_script_that_was_put_among_vites_bundles_is_named():
    node_project("site")
    plant(f"{MODULES}/.vite/deps/left-pad.js", f"{MODULES}/.vite/deps/_metadata.json", days=0)
    later()
    plant(f"{MODULES}/.vite/deps/mine.js", days=0)
    assert strangers() == {".vite/deps/mine.js"}


def test_yarns_tarball_is_known_by_its_hash_however_long_it_took_to_write():
    package = ".cache/yarn/v6/npm-greet-1/node_modules/greet"
    plant(f"{package}/.yarn-tarball.tgz", text="packed", days=-1)
    assert strangers()
    plant(f"{package}/.yarn-metadata.json", text=json.dumps({"hash": hashlib.sha1(b"packed").hexdigest()}))
    assert not strangers()


@pytest.mark.parametrize(("cached", "verdict"), [(True, "safe"), (False, "review")])
def test_a_new_hard_link_needs_other_evidence_than_times(cached, verdict):
    node_project("site")
    if cached:
        cache_the_tarball()
    later()
    os.link(f"{PACKAGE}/index.js", "linked")
    assert targets()[MODULES].verdict == verdict


@pytest.mark.parametrize("declared", [{}, {"left-pad": "file:../left-pad.tgz"}])
def test_a_package_that_the_manifest_would_not_install_again_is_named(declared):
    node_project("site")
    plant("site/package.json", text=json.dumps({"dependencies": declared}))
    assert "do not say how to install 1 package in it: left-pad." in said(MODULES)


def test_a_package_that_was_linked_in_by_hand_is_named():
    node_project("site")
    plant("fork/index.js")
    os.symlink(Path.home() / "fork", f"{MODULES}/fork")
    assert "1 package in it: fork." in said(MODULES)


@pytest.mark.parametrize(
    "file",
    [
        f"{SITE}/greet/__init__.py",
        f"{SITE}/greet/data/webui.db",
        f"{SITE}/greet/__pycache__/notes.txt",
        "app/.venv/bin/.env",
        "app/.venv/Scripts/my_scraper.py",
    ],
)
def test_a_file_that_no_record_has_as_it_is_costs_an_environment_its_star(file):
    python_project("app", {"greet/__init__.py": "one"})
    plant(f"{SITE}/greet/__pycache__/__init__.cpython-311.pyc", days=0)
    assert targets()["app/.venv"].verdict == "safe"
    plant(file, text="two")
    assert said("app/.venv").endswith(f"{file.removeprefix('app/.venv/')}.")


def test_an_edited_activation_script_is_named():
    python_project("app")
    plant("app/.venv/bin/activate.fish", "app/.venv/bin/activate.csh")
    plant("app/.venv/bin/activate", days=0)
    assert said("app/.venv").endswith(": bin/activate.")


def test_a_variable_in_an_activation_script_is_seen_whatever_its_date():
    python_project("app")
    plant("app/.venv/bin/activate", text='export VIRTUAL_ENV\nexport PATH="a"\n')
    assert not strangers()
    plant("app/.venv/bin/activate", text="export VIRTUAL_ENV\nexport API_KEY=mine\n")
    assert strangers() == {"bin/activate"}


@pytest.mark.parametrize(
    ("recipes", "verdict"),
    [
        ({"requirements.txt": ""}, "review"),
        ({"requirements.txt": "# greet\ngreeting"}, "review"),
        ({"requirements.txt": "\ufeffGreet[loud] >= 1 ; os_name == 'posix'\r\n"}, "safe"),
        ({"requirements.txt": "-r deps/base.in", "deps/base.in": "greet==1 \\\n --hash=sha256:0"}, "safe"),
        ({"pyproject.toml": '[project]\nname = "a"\nkeywords = ["greet"]'}, "review"),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["greet>1"]'}, "safe"),
        ({"pyproject.toml": '[tool.poetry.group.a.dependencies]\ngreet = { version = "1" }'}, "safe"),
        ({"uv.lock": '[[package]]\nname = "greet"'}, "safe"),
        ({"setup.py": "setup(install_requires=['greet'])"}, "safe"),
    ],
)
def test_a_recipe_counts_only_if_it_covers_what_is_installed(recipes, verdict):
    python_project("app", requirements="")
    for name, text in recipes.items():
        plant(f"app/{name}", text=text)
    assert targets()["app/.venv"].verdict == verdict


@pytest.mark.parametrize(("wanted", "verdict"), [("host", "review"), ("host[tests]", "safe")])
def test_an_optional_dependency_is_covered_only_if_its_extra_is_asked_for(wanted, verdict):
    python_project("app", requirements=wanted)
    plant(f"{SITE}/host-1.dist-info/METADATA", text="Name: host\nRequires-Dist: greet; extra == 'tests'\n")
    plant(f"{SITE}/host-1.dist-info/RECORD", text="host-1.dist-info/METADATA,,\nhost-1.dist-info/RECORD,,")
    assert targets()["app/.venv"].verdict == verdict


@pytest.mark.parametrize(("source", "verdict"), [("app", "safe"), ("gone", "review"), (".cache", "review")])
def test_a_package_from_a_path_is_covered_only_if_it_is_the_projects_own(source, verdict):
    plant(PIP_FILE)
    origin = json.dumps({"url": (Path.home() / source).as_uri()})
    python_project("app", {"greet-1.dist-info/direct_url.json": origin})
    assert targets()["app/.venv"].verdict == verdict


def conda_project(recipe="dependencies:\n  - conda-forge::Greet >=1\n"):
    """`greet` needs `zlib`, and has one file that is listed with its hash."""
    paths = {"paths": [{"_path": "bin/greet", "sha256": hashlib.sha256(b"one").hexdigest()}]}
    greet = {"name": "greet", "depends": ["zlib >=1.2"], "paths_data": paths}
    plant("study/env/bin/greet", text="one")
    plant("study/env/conda-meta/greet-1-0.json", text=json.dumps(greet))
    plant("study/env/conda-meta/zlib-1-0.json", text='{"name": "zlib"}')
    plant("study/environment.yml", text=recipe)


@pytest.mark.parametrize("file", ["bin/greet", "conda-meta/state", "etc/conda/activate.d/keys.sh"])
def test_a_file_that_conda_did_not_install_costs_an_environment_its_star(file):
    conda_project()
    assert targets()["study/env"].verdict == "safe"
    plant(f"study/env/{file}", text="two")
    assert strangers() == {file}


def test_a_conda_package_that_was_added_by_hand_is_named():
    conda_project("dependencies:\n  - zlib\n")
    assert "1 package in it: greet." in said("study/env")


@pytest.mark.parametrize(("more", "verdict"), [("", "review"), ("  - pip:\n    - wave==1\n", "safe")])
def test_what_pip_added_to_a_conda_environment_must_be_in_its_recipe(more, verdict):
    conda_project(f"dependencies:\n  - greet\n{more}")
    about = "study/env/lib/python3.12/site-packages/wave-1.dist-info"
    plant(f"{about}/METADATA", text="Name: wave\n")
    plant(f"{about}/RECORD", text="wave-1.dist-info/METADATA,,\nwave-1.dist-info/RECORD,,")
    assert targets()["study/env"].verdict == verdict


@pytest.mark.parametrize("is_conda_itself", [True, False])
def test_a_conda_environment_that_is_no_projects_stays_an_installed_program(is_conda_itself):
    conda_project()
    plant("study/env/condabin/conda") if is_conda_itself else os.unlink("study/environment.yml")
    examiner = examine()
    assert not examiner.targets()
    assert (
        "installed program"
        in examiner.item(examiner.scan.tree.find(os.path.abspath("study/env"))).judgement.veto
    )


@pytest.mark.parametrize("file", ["customers.sqlite", "deploy_key", "debug/engine-v1"])
def test_cargos_own_folders_stay_starred_beside_a_strangers_file(file):
    cargo_project("engine")
    plant(f"engine/target/{file}")
    verdicts = {path: each.verdict for path, each in targets().items()}
    assert verdicts == {"engine/target": "review", "engine/target/debug/deps": "safe"}


@pytest.mark.parametrize("redated", [True, False])
def test_a_later_build_does_not_vouch_for_a_file_with_a_fitting_name(redated):
    unit, debug = "engine-0123456789abcdef", "engine/target/debug"
    cargo_project("engine")
    plant(f"{debug}/build/{unit}/out/made.rs", f"{debug}/build/{unit}/root-output", days=0)
    later()
    plant(f"{debug}/build/{unit}/out/mine.rs", "engine/target/doc/mine.html", "engine/target/doc/mine.js")
    plant("engine/target/doc/engine/index.html", text='<meta name="generator" content="rustdoc">')
    later()
    for step in ("lib", "doc-lib"):
        plant(f"{debug}/.fingerprint/{unit}/{step}-engine.json", days=0, text='{"rustc":1}')
    if redated:
        redate("engine")
    assert strangers() == {f"debug/build/{unit}/out/mine.rs", "doc/mine.html", "doc/mine.js"}


def test_a_file_added_after_a_marker_is_named_although_both_were_redated():
    browser = ".cache/ms-playwright/chromium-1"
    plant(f"{browser}/chrome", f"{browser}/INSTALLATION_COMPLETE", days=0)
    later()
    plant(f"{browser}/cookies.txt")
    redate(".cache")
    assert strangers() == {"chromium-1/cookies.txt"}


def test_an_edit_to_a_file_known_by_name_shows_in_its_format_or_its_times(monkeypatch):
    monkeypatch.setattr(folder, "SAME_RUN", 0.05)
    crate, index = ".cargo/registry/cache/a/greet.crate", ".cargo/registry/index/a/config.json"
    header = PIP_FILE.removesuffix(".body")
    plant(PIP_FILE, header, f"{header}ef", PNPM_FILE, crate, index, size=0)
    with zipfile.ZipFile(PIP_FILE, "w") as wheel:
        wheel.comment = b"A commit's hash."
        wheel.writestr("greet.py", "")
    with closing(sqlite3.connect(PNPM_FILE)) as database:
        database.executescript("PRAGMA synchronous = OFF; CREATE TABLE packages (name)")
    Path(crate).write_bytes(gzip.compress(b"greet"))
    Path(index).write_text('{"dl": "a"}')
    later(0.2)
    redate(".")
    assert not strangers()

    later(0.6)
    plant(header, text="Mine.")
    assert strangers() == {header.removeprefix(".cache/pip/")}

    for path in (PIP_FILE, PNPM_FILE, crate, index):
        with open(path, "a") as file:
            file.write("Mine.")
    redate(".")
    assert {Path(name).name for name in strangers()} == {
        Path(path).name for path in (PIP_FILE, PNPM_FILE, crate, index)
    }


def test_a_file_among_a_caches_own_is_known_by_its_contents_and_not_by_its_place():
    index, store = ".cargo/registry/index/a/.cache/gr/ee", ".cargo/git/db/greet-1"
    jars = f".gradle/caches/modules-2/files-2.1/a/greet/1/{hashlib.sha1(b'jar').hexdigest()}"
    plant(f"{index}/greet", text='\3\2\0\0\0etag\0001.0.0\0{"name":"Greet"}\0')
    plant(f"{jars}/greet.jar", text="jar")
    git("", "init", "source")
    git("source", "-c", "user.name=a", "-c", "user.email=a@b.invalid", "commit", "--allow-empty", "-m", "a")
    git("", "init", "--bare", store)
    git(store, "fetch", str(Path.home() / "source"), "HEAD:refs/remotes/origin/HEAD")
    assert not strangers()
    plant(f"{index}/deploy_key", f"{jars}/patched.jar", f"{store}/refs/notes", f"{store}/objects/run.h5")
    assert {Path(name).name for name in strangers()} == {"deploy_key", "patched.jar", "notes", "run.h5"}


def test_a_resource_is_in_doubt_once_its_source_has_gone():
    plant("app/pom.xml", "app/src/main/resources/a.txt", "app/target/classes/a.txt")
    assert targets()["app/target"].verdict == "safe"
    os.unlink("app/src/main/resources/a.txt")
    assert "sources no longer have" in said("app/target")


@pytest.mark.parametrize("files", ["build.gradle build/results/run.h5", "pubspec.yaml .dart_tool/ledger.db"])
def test_output_that_no_record_describes_is_never_starred(files):
    plant(*(f"project/{file}" for file in files.split()))
    (target,) = targets().values()
    assert (target.verdict, target.judgement.regenerates) == ("review", True)


def test_not_even_the_users_mark_stars_a_strangers_file_for_deletion():
    plant(PIP_FILE, ".cache/pip/notes.md")
    assert targets(marks=[mark(".cache/pip", "safe", "user")])[".cache/pip"].verdict == "review"


def test_what_a_reply_cannot_wait_for_is_said_to_be_unchecked_and_is_checked_meanwhile(monkeypatch):
    node_project("site")
    seen, may_read, stamp_of = scan(), threading.Event(), prover.stamp_of
    monkeypatch.setattr(prover, "stamp_of", lambda path: may_read.wait(GIVE_UP) and stamp_of(path))

    def judgement():
        return Examiner(seen, time.time(), (), patience=Patience(0, 0)).targets()[0].judgement

    assert "Its files are not checked yet." in judgement().doubts
    may_read.set()
    eventually(lambda: judgement().starred)
