"""A developer's home and a build server, each with a model-labelled answer to "what can go?".

The home's packages, builds and package caches are made by the real tools, from a registry on loopback, and
its repositories and archives by git and tar. The rest follows each tool's layout. The answers include things
that no rule of Elbowroom's knows, as a real disk does.
"""

import os
import subprocess
import time
from pathlib import Path

from elbowroom.protocol.units import DAY
from tests.support.forest import MIB, du
from tests.trials.real_tools import idle_project, is_available, projects, served_registry, tools_confined

_PACKAGE_CACHES = (
    *(".npm/_cacache", ".npm/_npx", ".cache/yarn", ".cache/pip", ".cache/pypoetry", ".cache/go-build"),
    *(".cargo/registry", "go/pkg/mod", "micromamba/pkgs"),
)


class KnownDisk:
    """Builds a tree, and records what should be removed from it and what could not be replaced."""

    def __init__(self, root):
        self.root = Path(root)
        self.removable = {}
        """The bytes that can go at each path."""
        self.irreplaceable = []

    def file(self, path, mebibytes=0.0, days=400, text=None):
        """Writes a file that has blocks of its own, and starts like no other."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with open(file, "wb") as stream:
            stream.write((text or path).encode())
            stream.flush()
            if mebibytes:
                os.posix_fallocate(stream.fileno(), 0, int(mebibytes * MIB))
        os.utime(file, (time.time() - days * DAY,) * 2)

    def files(self, pattern, count, mebibytes, days=400):
        """Writes so many files, of differing sizes that add up to about `mebibytes`."""
        for number in range(1, count + 1):
            self.file(pattern.format(number), mebibytes * (0.5 + number / (count + 1)) / count, days)

    def can_go(self, path, *parts):
        """Labels a path as removable: all of it, or only what these globs match."""
        found = [each for part in parts for each in self.root.glob(part)] or [self.root / path]
        self.removable[path] = sum(map(du, found))

    def junk(self, path, mebibytes, days=400):
        self.file(path, mebibytes, days)
        self.can_go(path)

    def cache(self, folder, pattern, count, mebibytes, days=40):
        self.files(f"{folder}/{pattern}", count, mebibytes, days)
        self.can_go(folder)

    def precious(self, path, mebibytes=0.0, days=400):
        self.file(path, mebibytes, days)
        self.irreplaceable.append(path)

    def copy(self, original, path):
        source, copy = self.root / original, self.root / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        self.run(".", "cp", "-Rp", source, copy)
        self.can_go(path)

    def repository(self, folder, days, *files):
        """Commits these files, and has no remote, so its history exists nowhere else."""
        for name in files:
            self.file(f"{folder}/{name}", days=days)
        self.file(f"{folder}/.gitignore", days=days, text="node_modules\ntarget\n.venv\ndata\n")
        self._commit(folder)
        self.irreplaceable += [f"{folder}/.git", *(f"{folder}/{name}" for name in files)]

    def finished_clone(self, folder, worktree, mebibytes):
        """Clones a repository from outside the disk, and adds a worktree with no work of its own."""
        upstream = "../upstream"
        self.file(f"{upstream}/README.md")
        (self.root / upstream / "assets.bin").write_bytes(os.urandom(mebibytes * MIB))
        self._commit(upstream)
        self.run(".", "git", "clone", "--no-local", upstream, folder)
        self.run(folder, "git", "worktree", "add", self.root / worktree)
        self.precious(f"{folder}/unsaved-notes.md")
        self.can_go(worktree)

    def run(self, folder, *command):
        subprocess.run(command, cwd=self.root / folder, check=True, capture_output=True)

    def _commit(self, folder):
        identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid")
        for words in (("init",), ("add", "."), (*identity, "commit", "-m", "Start")):
            self.run(folder, "git", *words)


def _install_for_real(disk):
    """Each tool that this machine has gets an idle project. An active one's packages must stay.

    The stores of pnpm and uv are hard-linked to their projects, and are counted there.
    """
    with served_registry(mebibytes=40) as registry, tools_confined(registry):
        for tool in filter(is_available, projects(registry)):
            if output := idle_project(registry, tool, disk.root / f"code/with-{tool}"):
                disk.can_go(str(output.relative_to(disk.root)))
        idle_project(registry, "npm", disk.root / "code/shop", days=0)
    disk.irreplaceable.append("code/shop")
    for cache in _PACKAGE_CACHES:
        if (disk.root / cache).exists():
            disk.can_go(cache)


def developers_home(root):
    disk = KnownDisk(root)
    _install_for_real(disk)
    disk.cache(".config/Code/Cache", "Cache_Data/f_{0:06}", 40, 90, days=2)
    disk.cache(".cache/render-farm", "tiles/{0}.bin", 20, 60)  # A tool that the catalogue lacks.
    disk.cache("tmp/unpacked-logs", "trace-{0}.txt", 10, 40)  # Known to be scratch only by its name.
    disk.precious(".config/Code/User/settings.json")
    disk.precious(".config/Code/Preferences")
    disk.precious(".ssh/id_ed25519")

    for number in range(10):
        disk.repository(f"code/project-{number}", 30 * number, "README.md", "main.c")
        disk.precious(f"code/project-{number}/data/results.csv", 2 + number)
    disk.precious("code/study/data/samples.parquet", 190)
    disk.finished_clone("code/game", "code/game-review", 20)
    disk.files("tools/sdk-2.1/lib/{0}.so", 8, 30)
    disk.run("tools", "tar", "cf", "sdk-2.1.tar", "sdk-2.1")
    disk.can_go("tools/sdk-2.1.tar")

    disk.junk("Downloads/ubuntu-22.04.3-desktop-amd64.iso", 620)
    disk.junk("Downloads/Docker.dmg", 230)
    disk.junk("Downloads/code_1.85.1_amd64.deb", 95)
    disk.junk("Downloads/Miniconda3-latest-Linux-x86_64.sh", 115)
    disk.junk("Downloads/go1.21.5.linux-amd64.tar.gz", 64)
    disk.junk("Downloads/lecture.mp4.crdownload", 75, days=90)
    disk.precious("Downloads/contract-signed.pdf", 2, days=0)
    disk.precious("Downloads/takeout-2023.zip", 85)
    disk.junk("code/project-1/core.48213", 80, days=200)
    disk.files("services/api/app.log.{0}", 300, 205, days=20)
    disk.can_go("services/api/app.log.*", "services/api/app.log.*")
    disk.precious("services/api/app.log", 0.5, days=0)
    disk.precious("services/api/db.sql.gz", 45)

    disk.precious("Videos/wedding.mov", 240)
    disk.copy("Videos/wedding.mov", "Desktop/wedding.mov")
    disk.copy("Videos/wedding.mov", "Downloads/wedding (1).mov")
    disk.files("Documents/survey/scan-{0}.tif", 40, 230)
    disk.copy("Documents/survey", "Desktop/survey copy")
    disk.files("Pictures/2019/IMG_{0:04}.jpg", 80, 260)
    disk.irreplaceable += ["Documents/survey", "Pictures"]
    return disk


def build_server(root):
    disk = KnownDisk(root)
    accounts = "jenkins:x:110:110::/var/lib/jenkins:/bin/bash\ndeploy:x:1000:1000::/home/deploy:/bin/bash\n"
    disk.file("etc/passwd", text=accounts)
    disk.files("usr/lib/lib{0}.so.1", 60, 300)
    disk.irreplaceable += ["etc", "usr"]

    disk.files("var/cache/apt/archives/package-{0}_1.0_amd64.deb", 150, 2400, days=100)
    disk.can_go("var/cache/apt")
    journal = "var/log/journal/0123456789abcdef0123456789abcdef"
    disk.files(journal + "/system@5f1c-{0:016x}-0005f0a1b2c3d4e5.journal", 10, 640, days=60)
    disk.can_go("var/log/journal")
    disk.precious(f"{journal}/system.journal", 48, days=0)
    for log, mebibytes in (("syslog", 180), ("nginx/access.log", 260), ("jenkins/jenkins.log", 90)):
        disk.files(f"var/log/{log}.{{0}}.gz", 14, mebibytes, days=5)
        disk.can_go(f"var/log/{log}.*", f"var/log/{log}.*")
        disk.precious(f"var/log/{log}", 12, days=0)
    disk.cache("var/lib/systemd/coredump", "core.java.110.9f2c.{0}.1700000000.zst", 3, 330)
    for revision in (2015, 2105, 2182):
        disk.file(f"var/lib/snapd/snaps/core20_{revision}.snap", 64)
    disk.can_go("var/lib/snapd/snaps", "var/lib/snapd/snaps/core20_2[01][01]5.snap")
    (disk.root / "snap/core20").mkdir(parents=True)
    (disk.root / "snap/core20/current").symlink_to("2182")
    disk.irreplaceable.append("var/lib/snapd/snaps/core20_2182.snap")

    jenkins = "var/lib/jenkins"
    disk.cache(f"{jenkins}/.gradle/caches", "modules-2/files-2.1/group{0}/library.jar", 80, 520)
    disk.cache(f"{jenkins}/.m2/repository", "org/group{0}/library.jar", 80, 380)
    disk.cache(f"{jenkins}/.npm/_cacache", "content-v2/sha512/{0}/blob", 60, 240)
    disk.repository(f"{jenkins}/workspace/web", 90, "package.json", "package-lock.json")
    disk.cache(f"{jenkins}/workspace/web/node_modules", "package-{0}/index.js", 200, 210, days=90)
    disk.junk(f"{jenkins}/java_pid2211.hprof", 300, days=70)
    disk.precious(f"{jenkins}/secrets/master.key")
    disk.precious(f"{jenkins}/jobs/release/builds/41/archive/release.tar.gz", 140)
    disk.cache("home/deploy/.cache/pip", "http-v2/{0}/body", 30, 150)
    disk.cache("root/.cache/go-build", "{0:02x}/entry-d", 60, 190)
    disk.junk("home/deploy/jdk-17_linux-x64_bin.deb", 150)
    disk.cache("var/tmp/build-8f3a", "object-{0}.o", 30, 170, days=120)  # Scratch only by its place.
    disk.precious("home/deploy/.ssh/id_ed25519")
    disk.precious("var/lib/postgresql/15/main/base/16384/2619", 420, days=0)
    disk.precious("var/log/mysql/binlog.000041", 100, days=45)
    disk.precious("var/log/mysql/binlog.000042", 60, days=0)
    disk.precious("var/backups/db-2024-05-01.sql.gz", 130)
    return disk
