"""Asks Docker and Podman, through their own commands, what they could free. It only ever reads. Blocking."""

import json
import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from elbowroom.services.cleanup.finding.managed.store import ManagedStore, StoreEntry, UnreadableStoreError
from elbowroom.services.host.environment import environment
from elbowroom.services.host.programs import run_program

# All the questions to one engine share this many seconds, for which a scan waits.
_TIME_LIMIT = 20

_STOPPED = ("exited", "created", "dead", "stopped", "configured")
_AS_JSON = ("--format", "{{json .}}")
_SYSTEM_CONTAINERD = "/run/containerd/containerd.sock"
_SIZE = re.compile(r"(\d+(?:\.\d*)?(?:e\+\d+)?) ?([kMGTP]?)B")
_ELSEWHERE = "the {} that Elbowroom can reach keeps its storage elsewhere"


class _Image(NamedTuple):
    id: str
    tags: list[str]
    unique: int
    shared: int
    containers: int


class _Container(NamedTuple):
    id: str
    name: str
    state: str
    size: int


class _EngineCommand:
    """Runs one engine's command, within one time limit."""

    def __init__(self, *command: str) -> None:
        self._command, self._began = command, time.monotonic()

    def text(self, *words: str) -> str:
        spent = time.monotonic() - self._began
        done = run_program([*self._command, *words], environment(), _TIME_LIMIT, spent=spent)
        return os.fsdecode(done.stdout)

    def json(self, *words: str) -> Any:
        return json.loads(self.text(*words))


def docker_entries(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields what Docker could free, if it runs on this machine and this store is its storage."""
    docker = _EngineCommand("docker")
    about = _about_docker(docker)
    in_desktop = about.get("OperatingSystem") == "Docker Desktop" and store.path.endswith("/vms")
    if (store.home or not in_desktop) and os.path.realpath(about["DockerRootDir"]) != store.path:
        raise UnreadableStoreError(_ELSEWHERE.format("Docker"))
    has_images = in_desktop or not _uses_system_containerd(about)
    return _docker_usage(docker, store, with_images=has_images, with_containers=True)


def containerd_entries(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields Docker's images and build cache, if Docker keeps them in this store."""
    docker = _EngineCommand("docker")
    about = _about_docker(docker)
    if not (
        _uses_system_containerd(about) and os.path.realpath(about["DockerRootDir"]).startswith(store.system)
    ):
        return iter(())
    return _docker_usage(docker, store, with_images=True, with_containers=False)


def _about_docker(docker: _EngineCommand) -> dict[str, Any]:
    # This reads the client's settings, and contacts nothing.
    host = environment().get("DOCKER_HOST") or docker.text(
        "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"
    )
    if not host.startswith("unix://"):
        raise UnreadableStoreError("docker is set to use another machine")
    about: dict[str, Any] = docker.json("info", *_AS_JSON)
    if not about.get("DockerRootDir"):
        raise UnreadableStoreError("Docker is not running, or refuses this user")
    return about


def _uses_system_containerd(about: dict[str, Any]) -> bool:
    """Says whether Docker's images are in the system's containerd, and not in one that Docker started."""
    address = (about.get("Containerd") or {}).get("Address", "")
    return "io.containerd.snapshotter" in str(about.get("DriverStatus")) and address.endswith(
        _SYSTEM_CONTAINERD
    )


def _docker_usage(
    docker: _EngineCommand, store: ManagedStore, *, with_images: bool, with_containers: bool
) -> Iterator[StoreEntry]:
    usage = {kind: rows or [] for kind, rows in docker.json("system", "df", "--verbose", *_AS_JSON).items()}
    # The report above gives only the first of an image's tags, and removing one tag frees nothing.
    tags: dict[str, list[str]] = {}
    for row in map(json.loads, docker.text("image", "ls", "--no-trunc", *_AS_JSON).splitlines()):
        tags.setdefault(_short(row["ID"]), []).append(f"{row['Repository']}:{row['Tag']}")
    images = [
        _Image(
            _short(row["ID"]),
            tags.get(_short(row["ID"]), []),
            _bytes(row["UniqueSize"]),
            _bytes(row.get("SharedSize", "")),
            int(row["Containers"]) if row["Containers"].isdigit() else -1,  # Uncounted is not unused.
        )
        for row in usage["Images"]
        if with_images
    ]
    containers = [
        _Container(row["ID"], row["Names"], row["State"], _bytes(row["Size"])) for row in usage["Containers"]
    ]
    volumes = {row["Name"]: _bytes(row["Size"]) for row in usage["Volumes"] if row["Links"] == "0"}
    yield from _entries(
        "docker", store, images, containers if with_containers else [], volumes if with_containers else {}
    )
    idle = (row for row in usage["BuildCache"] if with_images and "true" not in (row["InUse"], row["Shared"]))
    yield StoreEntry(sum(_bytes(row["Size"]) for row in idle), "build cache", "docker builder prune --all")


def podman_entries(store: ManagedStore) -> Iterator[StoreEntry]:
    """Yields what Podman could free, if this store is its storage. It is never pointed at another."""
    podman = _EngineCommand("podman", "--remote=false")
    if os.path.realpath(podman.json("info", "--format", "json")["store"]["graphRoot"]) != store.path:
        raise UnreadableStoreError(_ELSEWHERE.format("Podman"))
    # Podman gives unique sizes only in this report, which it cannot write as JSON.
    _, image_table, _, volume_table = re.split(
        r"(?m)^.* space usage:$", podman.text("system", "df", "--verbose")
    )
    images: dict[str, _Image] = {}
    for repository, tag, short_id, *_, shared, unique, users in _rows(image_table):
        image = images.setdefault(short_id, _Image(short_id, [], _bytes(unique), _bytes(shared), int(users)))
        image.tags.append(f"{repository}:{tag}")
    containers = [
        _Container(row["Id"], row["Names"][0], row["State"], (row["Size"] or {}).get("rwSize", 0))
        for row in podman.json("ps", "--all", "--size", "--format", "json") or ()
    ]
    volumes = {name: _bytes(size) for name, links, size in _rows(volume_table) if links == "0"}
    # Without sudo, Podman would act on the user's own storage instead of the system's.
    program = "sudo podman" if store.path == "/var/lib/containers/storage" else "podman"
    yield from _entries(program, store, list(images.values()), containers, volumes)


def _entries(
    program: str,
    store: ManagedStore,
    images: list[_Image],
    containers: list[_Container],
    volumes: dict[str, int],
) -> Iterator[StoreEntry]:
    for image in images:
        if image.containers == 0:
            names = [tag for tag in image.tags if "<none>" not in tag] or [image.id]
            command = f"{program} rmi {shlex.join(names)}"
            yield StoreEntry(
                image.unique, f"unused image {names[0]}", command, "It may have been built here."
            )
    yield StoreEntry(
        _shared_by_unused(images),
        "layers that only unused images share, at least",
        f"{program} image prune --all",
        "It removes every unused image, also those built here.",
    )
    for container in containers:
        logs = _logs(store, container.id)
        if container.state in _STOPPED:
            name = f"stopped container {container.name}"
            command = f"{program} rm {shlex.quote(container.id[:12])}"
            yield StoreEntry(container.size + logs.total(), name, command, "Its own files and logs are lost.")
        else:
            command = shlex.join(["truncate", "--size=0", *logs])
            caution = "The engine has no command for this. Set max-size in its log options."
            sudo = "sudo " if store.path.startswith("/var/") else ""
            yield StoreEntry(logs.total(), f"logs of container {container.name}", sudo + command, caution)
    for volume, size in volumes.items():
        command = f"{program} volume rm {shlex.quote(volume)}"
        yield StoreEntry(size, f"unused volume {volume}", command, "It is data, perhaps the only copy.")


def _shared_by_unused(images: list[_Image]) -> int:
    """Returns a lower bound, since an engine says how much of an image is shared, but not with which."""
    largest = max((image.shared for image in images if image.containers == 0), default=0)
    return max(0, largest - sum(image.shared for image in images if image.containers != 0))


def _logs(store: ManagedStore, container: str) -> Counter[str]:
    """Returns the bytes of each of a container's log files, as the scan measured them."""
    tree, logs = store.tree, Counter[str]()
    for folder in tree.children(store.folder).tolist():
        if tree.name(folder).endswith("containers") and (place := tree.child(folder, container)):
            files = store.named_files(place.folder) if place.file is None else ()
            logs.update({path: size for path, size in files if ".log" in os.path.basename(path)})
    return logs


def _rows(table: str) -> list[list[str]]:
    """Splits a table into cells, without its heading."""
    return [re.split(r" {2,}", line.strip()) for line in table.strip().splitlines()[1:]]


def _short(image_id: str) -> str:
    return image_id.removeprefix("sha256:")[:12]


def _bytes(shown: str) -> int:
    """Reads a size such as `1.2kB (virtual 5MB)`, or `1e+03MB` for 999.5 MB. An unmeasured one is none."""
    size = _SIZE.match(shown)
    return round(float(size[1]) * 1000 ** " kMGTP".index(size[2] or " ")) if size else 0
