"""A server's own stores, other users' homes, and container engines."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from attrs import evolve

from elbowroom.protocol.messages.disk import Reading
from elbowroom.protocol.tree.terms import EntryKind, State
from elbowroom.services.cleanup.finding.inspection import inspected
from elbowroom.services.cleanup.judging.examiner import Examiner
from elbowroom.services.disk.replies import cleanup
from elbowroom.services.toolkit.budget import Budget
from tests.support.clutter import examine, mark, plant, scan, write_catalogue
from tests.support.daemon import elbowroom
from tests.support.forest import GIB, MIB, made_up
from tests.support.server import add_snap, docker_stand_in, server_disk, stand_in
from tests.support.view import View


@pytest.fixture
def top():
    return server_disk()


def commands(top, folder=""):
    """What each command frees, in MiB, without the words that point it at this disk."""
    items = examine(top / folder).managed()
    return {item.command.removeprefix(f"sudo chroot {top} "): round(item.freed / MIB) for item in items}


def found(top, folder=""):
    return {os.path.relpath(each.path, top): each for each in examine(top / folder).targets()}


def reply(layout, root, local=True):
    survey = made_up(layout, root=root)
    return cleanup.listing(evolve(survey, scan=evolve(survey.scan, local=local)), 0, Budget.of(None))


@pytest.mark.parametrize("folder", ["", "var"])
def test_a_systems_stores_show_their_owners_commands(top, folder):
    plant(
        "var/cache/apt/archives/a.deb",
        "var/cache/dnf/fedora/packages/a.rpm",
        "var/cache/pacman/pkg/a.pkg.tar.zst",
        "var/log/journal/1f/system.journal",
        "var/log/journal/1f/system@0005-0001.journal",
        "var/lib/systemd/coredump/core.a.zst",
        size=2 * MIB,
        under=top,
    )
    (top / "var/crash").mkdir()
    add_snap(top, "reverted", 7, 7, 9)
    assert commands(top, folder) == {
        "apt-get clean": 2,
        "dnf clean all": 2,
        "pacman -Scc": 2,
        "journalctl --vacuum-time=1s": 2,
        "find /var/lib/systemd/coredump -type f -delete": 2,
        "snap remove reverted --revision=9": 1,
    }


def test_the_running_system_needs_no_chroot_and_a_remote_one_says_what_it_cannot_ask():
    text = reply({"cache/apt/archives/a.deb": 2 * GIB, "lib/docker/overlay2/a": GIB}, "/var", local=False)
    assert "2.00 GiB  cache/apt/  managed:apt  review  `sudo apt-get clean`" in text
    assert "/var/lib/docker (Docker's storage), since this tree is not of this machine." in text


def test_what_is_managed_is_never_removed_even_if_the_user_marks_it_safe(top, daemon):
    plant("var/cache/apt/archives/a.deb", size=2 * MIB, under=top)
    assert "only its owner's command" in daemon.refusal(
        "annotate", root=top, path="var/cache/apt", verdict="safe", reason="A cache."
    )
    paths = [str(top / "var/cache" / rest) for rest in ("", "apt", "apt/archives/a.deb")]
    with View(daemon.home) as view:
        view.ask("show", path=str(top))
        for path in paths:
            view.ask("set_mark", path=path, verdict="safe", reason="Mine.")
        review = view.ask("reclaimable")
        outcomes = view.ask("reclaim", plan=review["plan"], paths=paths)["outcomes"]
    assert [each["outcome"] for each in outcomes] == ["refused"] * 3
    assert f"sudo chroot {top} apt-get clean" in elbowroom("clean", top, "--yes").stdout
    assert "apt-get clean" in elbowroom("clean", top, "--free", "1GB", "--dry-run").stdout
    copies = elbowroom("clean", top, "--duplicates", "--dry-run")
    assert (copies.returncode, "apt-get clean" in copies.stdout) == (0, False)
    assert "its owner's command" in elbowroom("clean", top, "--only", paths[1], "--yes").stderr
    assert (top / "var/cache/apt/archives/a.deb").exists()


def test_a_keep_withdraws_a_command(top):
    plant("var/crash/a.crash", under=top)
    assert examine(top).managed()
    assert not examine(top, [mark(top / "var/crash/a.crash", "keep")]).managed()


def test_a_users_own_rule_for_a_managed_place_still_holds(home):
    rule = 'version = 1\n[[cache]]\nid = "mine"\nwhat = "a"\ncost = "b"\nlocations = ["~/.ollama/models"]'
    write_catalogue(home, rule + '\nlayout = ["blobs/*"]')
    plant(".ollama/models/blobs/a")
    assert [each.verdict for each in examine().targets()] == ["safe"]


def test_other_homes_are_searched_and_none_of_their_caches_is_starred(top, monkeypatch):
    monkeypatch.setenv("PIP_CACHE_DIR", str(Path.home() / "pip"))
    plant("etc/passwd", text="ci:x:9:9::/srv/ci:/bin/sh\nbin:x:2:2::/usr/bin:/bin/false\n", under=top)
    expected = {
        "home/ana/.cache/pip",
        "root/.npm/_cacache",
        "srv/ci/.cargo/registry",
        "var/lib/jenkins/.gradle/caches",
        "var/lib/jenkins/workspace/site/node_modules",
    }
    lookalikes = ("var/lib/app/node_modules", "usr/bin/node_modules", "home/ana/.config/app/node_modules")
    plant(*(f"{folder}/a" for folder in (*expected, *lookalikes)), under=top)
    plant(*(f"{folder}/../package.json" for folder in (*lookalikes, max(expected))), under=top)
    assert {path: each.verdict for path, each in found(top).items()} == dict.fromkeys(expected, "review")
    assert list(found(top, "home")) == ["home/ana/.cache/pip"]
    for path in expected:  # The last check scans no more than this.
        assert found(top, os.path.dirname(path))[path].judgement.doubts == found(top)[path].judgement.doubts


def test_a_system_in_a_container_layer_or_a_build_is_not_searched(top):
    for inner in ("var/lib/docker/overlay2/1f/diff", "srv/image/target/rootfs"):
        rest = ("etc/a", "usr/a", "var/cache/apt/a.deb", "root/.cache/pip/a", "home/app/.cache/pip/a")
        plant(*(f"{inner}/{path}" for path in rest), under=top)
    plant("srv/image/Cargo.toml", under=top)
    assert {path: each.verdict for path, each in found(top).items()} == {"srv/image/target": "review"}
    assert not commands(top)


def test_a_home_that_could_not_be_read_is_named():
    text = reply({"ana/.cache/pip/a": GIB, "ben": State.UNREADABLE}, "/home")
    assert "another user's home (ana)" in text
    assert "own command must be run as its user" in text
    assert "Not looked at: 1 unreadable home (/home/ben)." in text


def test_a_flatpak_runtime_is_unused_unless_an_app_a_pin_or_a_used_runtime_needs_it(top):
    def deploy(ref, metadata=""):
        folder = top / "var/lib/flatpak" / ref
        plant("1f/metadata", text=metadata or "[Runtime]", under=folder)
        plant("1f/files/library", size=MIB, under=folder)
        os.link(folder / "1f/files/library", top / "var/lib/flatpak/repo" / ref.replace("/", "-"))
        (folder / "active").symlink_to("1f")

    plant("var/lib/flatpak/repo/config", text="[core]\nxa.pinned=runtime/org.Pinned/x86_64/1;", under=top)
    deploy("app/org.App/x86_64/stable", "[Application]\nruntime=org.Platform/x86_64/24")
    deploy("runtime/org.Platform/x86_64/24", "[Extension org.Platform.GL]\nversions=24;1.4")
    for ref in (
        "Platform/x86_64/22",
        "Platform.GL.mesa/x86_64/24",
        "Platform.GL.mesa/x86_64/22",
        "Pinned/x86_64/1",
    ):
        deploy(f"runtime/org.{ref}")
    assert commands(top) == {
        "flatpak uninstall --system runtime/org.Platform/x86_64/22": 1,
        "flatpak uninstall --system runtime/org.Platform.GL.mesa/x86_64/22": 1,
    }


@pytest.mark.parametrize(("loaded", "listed"), [("550.67", ["535-10"]), (None, [])])
def test_a_flatpak_graphics_driver_is_unused_once_another_is_known_to_be_loaded(top, loaded, listed):
    deployed = {
        "app/org.App/x86_64/stable": "[Application]\nruntime=org.Platform/x86_64/24",
        "runtime/org.Platform/x86_64/24": "[Extension org.GL]\nversions=1.4\n"
        "autoprune-unless=active-gl-driver",
        **{
            f"runtime/org.GL.{name}/x86_64/1.4": "[Runtime]"
            for name in ("default", "nvidia-535-10", "nvidia-550-67")
        },
    }
    for ref, metadata in deployed.items():
        plant(f"var/lib/flatpak/{ref}/1f/metadata", text=metadata, under=top)
        (top / f"var/lib/flatpak/{ref}/active").symlink_to("1f")
    if loaded:
        plant("sys/module/nvidia/version", text=f"{loaded}\n", under=top)
    assert list(commands(top)) == [
        f"flatpak uninstall --system runtime/org.GL.nvidia-{version}/x86_64/1.4" for version in listed
    ]


def test_an_ollama_model_frees_only_the_files_that_no_other_model_has():
    for blob, size in {"base": 3, "tuned": 1, "other": 2}.items():
        plant(f".ollama/models/blobs/sha256-{blob}", size=size * MIB)
    models = {"library/a/1b": ["base"], "me/b/latest": ["base", "tuned"], "library/c/x": ["other"]}
    for name, blobs in (models | {"library/c/y": ["other"]}).items():
        manifest = json.dumps({"layers": [{"digest": f"sha256:{blob}"} for blob in blobs]})
        plant(f".ollama/models/manifests/registry.ollama.ai/{name}", text=manifest)
    assert commands(Path.home()) == {"ollama rm c:x c:y": 2, "ollama rm me/b:latest": 1}


DOCKER_USAGE = {
    "Images": [
        {"ID": "sha256:" + "a" * 64, "UniqueSize": "5.243MB", "Containers": "0"},
        {"ID": "sha256:" + "b" * 64, "UniqueSize": "1.049MB", "Containers": "0"},
        {"ID": "sha256:" + "c" * 64, "UniqueSize": "1GB", "Containers": "2"},
    ],
    "Containers": [
        {"ID": "d" * 64, "Names": "old", "State": "exited", "Size": "2.097MB"},
        {"ID": "e" * 64, "Names": "web", "State": "running", "Size": "9MB"},
    ],
    "Volumes": [
        {"Name": "db; x", "Links": "0", "Size": "4.2MB"},
        {"Name": "live", "Links": "1", "Size": "1GB"},
    ],
    "BuildCache": [
        {"Size": "6.3MB", "InUse": "false", "Shared": "false"},
        {"Size": "1GB", "InUse": "false", "Shared": "true"},
    ],
}
DOCKER_TAGS = [{"ID": "sha256:" + "a" * 64, "Repository": "app", "Tag": tag} for tag in ("1", "latest")]


@pytest.fixture
def storage():
    plant(f".local/share/docker/containers/{'e' * 64}/e-json.log", size=3 * MIB)
    return Path.home() / ".local/share/docker"


def test_docker_is_asked_what_it_could_free_and_only_asked(storage, monkeypatch):
    calls = docker_stand_in(monkeypatch, storage, DOCKER_USAGE, DOCKER_TAGS)
    assert commands(Path.home()) == {
        "docker rmi app:1 app:latest": 5,
        f"docker rmi {'b' * 12}": 1,
        f"docker rm {'d' * 12}": 2,
        f"truncate --size=0 {storage}/containers/{'e' * 64}/e-json.log": 3,
        "docker volume rm 'db; x'": 4,
        "docker builder prune --all": 6,
    }
    assert [line.partition(" --")[0] for line in calls.read_text().splitlines()] == [
        "info",
        "system df",
        "image ls",
    ]


def test_dockers_rounded_and_unmeasured_figures_hide_nothing(storage, monkeypatch):
    images = [
        {"ID": "a" * 64, "UniqueSize": "1e+03MB", "Containers": "0"},
        {"ID": "b" * 64, "UniqueSize": "N/A", "SharedSize": "-1B", "Containers": "N/A"},
    ]
    docker_stand_in(monkeypatch, storage, dict.fromkeys(DOCKER_USAGE) | {"Images": images})
    assert [(item.command, item.freed) for item in examine().managed()] == [(f"docker rmi {'a' * 12}", 10**9)]


def test_dockers_images_are_listed_under_containerd_when_they_lie_there(top, monkeypatch):
    plant("var/lib/docker/volumes/a", "var/lib/containerd/io.containerd.content.v1.content/a", under=top)
    about = {
        "DockerRootDir": str(top / "var/lib/docker"),
        "DriverStatus": [["driver-type", "io.containerd.snapshotter.v1"]],
        "Containerd": {"Address": "/run/containerd/containerd.sock"},
    }
    script = f"case $1 in info) echo '{json.dumps(about)}';; system) echo '{json.dumps(DOCKER_USAGE)}';; esac"
    stand_in(monkeypatch, "docker", script)
    assert sorted((item.rule.id, item.command.split()[1]) for item in examine(top).managed()) == [
        *(("containerd", word) for word in ("builder", "rmi", "rmi")),
        *(("docker", word) for word in ("rm", "volume")),
    ]


def test_an_engine_is_asked_only_when_its_storage_has_been_read(storage, monkeypatch):
    calls = docker_stand_in(monkeypatch, storage, DOCKER_USAGE)
    plant("code/a")
    assert not commands(Path.home(), "code")
    assert not calls.exists()
    first = inspected(scan())
    calls.unlink()
    for folder, asked in ((Path.home() / "code", False), (storage, True)):
        inspected(evolve(first, tree=evolve(first.tree), readings=(Reading(str(folder), time.time()),)))
        assert calls.exists() == asked


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'permission denied' >&2; exit 1", "docker failed (permission denied)"),
        ("""echo '{"DockerRootDir": "/elsewhere"}'""", "keeps its storage elsewhere"),
        ("echo '<html>'", "format is not one that Elbowroom knows"),
        ("exec sleep 60", "did not answer"),
    ],
)
def test_an_engine_that_gives_no_answer_is_reported(storage, monkeypatch, script, cause):
    stand_in(monkeypatch, "docker", script)
    if "sleep" in script:
        monkeypatch.setattr("elbowroom.services.cleanup.finding.managed.engines._TIME_LIMIT", 0.05)
    examiner = Examiner(inspected(scan()), time.time(), ())
    assert not examiner.managed()
    assert cause in examiner.not_looked_at()[0]


def test_a_docker_that_is_set_to_another_machine_is_not_contacted(storage, monkeypatch):
    calls = stand_in(monkeypatch, "docker", "echo ssh://builder.invalid")
    monkeypatch.delenv("DOCKER_HOST")
    assert "another machine" in examine().not_looked_at()[0]
    assert calls.read_text().startswith("context inspect")
    assert calls.read_text().count("\n") == 1


@pytest.mark.parametrize("name", ["docker", "podman"])
def test_no_test_finds_an_engine_of_the_machine(name):
    program = shutil.which(name)
    assert Path(program).is_relative_to(Path.home().parent)
    assert subprocess.run([program], capture_output=True).returncode == 1


def test_an_engines_commands_need_no_chroot_wherever_its_storage_lies(top, monkeypatch):
    plant("var/lib/docker/overlay2/a", under=top)
    sizes = (("a", "9.4MB", "0"), ("b", "9.4MB", "0"), ("c", "3.1MB", "1"))
    images = [
        {"ID": name * 64, "UniqueSize": "0B", "SharedSize": shared, "Containers": users}
        for name, shared, users in sizes
    ]
    usage = dict.fromkeys(DOCKER_USAGE) | {"Images": images}
    docker_stand_in(monkeypatch, top / "var/lib/docker", usage)
    assert [(item.command, item.freed) for item in examine(top).managed()] == [
        ("docker image prune --all", 6_300_000)
    ]


def test_a_file_system_that_the_scan_did_not_enter_is_named():
    mount = EntryKind.MOUNT
    layout = {"proc": mount, "home": mount, "var/lib/docker": mount, "snap/core/1": mount}
    assert "Not looked at: 2 other file systems (home, var/lib/docker)." in reply(layout, "/")


def test_a_folder_in_a_store_points_to_the_store():
    survey = made_up({"cache/apt/archives/a.deb": GIB}, root="/var")
    folder = survey.tree.find("/var/cache/apt/archives").folder
    assert "part of one store, /var/cache/apt (managed:apt)" in cleanup.listing(
        survey, folder, Budget.of(None)
    )


def test_what_is_managed_is_not_removed_as_a_duplicate(top, daemon):
    plant("var/cache/apt/archives/a.deb", "srv/a.bin", size=2 * MIB, under=top)
    managed = top / "var/cache/apt/archives/a.deb"
    with View(daemon.home) as view:
        view.ask("show", path=str(top))
        assert view.ask("find_duplicates")["sets"] == 1
        plan = view.ask("reclaimable", duplicates=True)["plan"]
        (outcome,) = view.ask("reclaim", plan=plan, paths=[str(managed)])["outcomes"]
    assert outcome["outcome"] == "refused"
    assert managed.exists()
