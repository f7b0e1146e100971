"""`top by=package`, and what `explain` says of packages."""

import json
import os
import re
import subprocess
import sys

from elbowroom.services.host.packages import system_packages
from tests.support.forest import MIB, plant
from tests.support.programs import installed
from tests.support.repository import write_files


def rows(reply):
    return [re.split(r"  +", line) for line in reply.splitlines() if re.match(r"[\d.]+ \w+  ", line)]


def test_a_program_is_traced_to_its_package_under_its_real_path():
    for program, package in ((installed("dpkg-query"), "dpkg"), ("/bin/ls", "coreutils")):
        path = os.path.realpath(program)
        assert system_packages(path) == [("dpkg", package, [path])]
    assert system_packages("/usr/bin/dpkg-*") == system_packages("/usr/bin/dpkg-q") == []


def test_each_byte_goes_to_one_package_or_to_none(tmp_path, home, daemon):
    site = "env/lib/python3.11/site-packages"
    plant(tmp_path, {
        "usr/lib/libbig.so": 40 * MIB, "usr/lib/secret.key": 9 * MIB, "usr/lib/mine.so": 7 * MIB,
        f"{site}/numpy/core.so": 30 * MIB, f"{site}/My_Tool/a, b.py": 10 * MIB, "env/bin/tool": 5 * MIB,
        f"{site}/My_Tool/__pycache__/a.pyc": 5 * MIB,
        "app/node_modules/@scope/ui/ui.js": 12 * MIB,
        "app/node_modules/@scope/ui/node_modules/pad/a.js": 10 * MIB,
        "site/node_modules/.pnpm/pad@2/node_modules/pad/a.js": 15 * MIB,
        "site/node_modules/.cache/x": 3 * MIB,
    })  # fmt: skip
    (tmp_path / "lib").symlink_to("usr/lib")
    write_files(tmp_path, {
        "var/lib/dpkg/status": "",
        "var/lib/dpkg/info/libbig:amd64.list": "/.\n/lib\n/lib/libbig.so\n/lib/secret.key\n/lib/gone.so\n",
        "env/conda-meta/numpy-base-2.1-0.json": json.dumps({"files": [f"{site[4:]}/numpy/core.so"]}),
        "env/conda-meta/broken-1-0.json": "{",
        f"{site}/numpy-2.1.dist-info/RECORD": "numpy/core.so,,\n",
        f"{site}/My_Tool-1.dist-info/RECORD": '"My_Tool/a, b.py",,\n../../../bin/tool,,\n',
    })  # fmt: skip
    home.config_file.write_text('exclude = ["*.key"]')
    assert rows(daemon.call("top", root=tmp_path, by="package")) == [
        ["40.0 MiB", "libbig", "dpkg"],
        ["30.0 MiB", "numpy-base", "conda", "in env/"],
        ["25.0 MiB", "pad", "npm", "2 installs, the largest in site/node_modules/.pnpm/pad@2/"],
        ["20.0 MiB", "my-tool", "pip", f"in {site}/"],
        ["12.0 MiB", "@scope/ui", "npm", "in app/"],
    ]
    assert rows(daemon.call("top", root=tmp_path, by="package", path=f"{site}/My_Tool")) == [
        ["15.0 MiB", "my-tool", "pip"]
    ]
    assert "50.0 MiB is in 2 packages, largest first: numpy-base (conda, 30.0 MiB), my-tool" in daemon.call(
        "explain", root=tmp_path, path="env"
    )
    assert "the dpkg package libbig." in daemon.call("explain", root=tmp_path, path="usr/lib/libbig.so")
    assert "package" not in daemon.call("explain", root=tmp_path, path="usr/lib/mine.so").split("\n", 1)[1]


def test_the_real_rpm_and_pacman_are_read(tmp_path):
    def run(program, *words):
        subprocess.run([installed(program), *map(str, words)], check=True, capture_output=True, cwd=tmp_path)

    build, system = tmp_path / "build", tmp_path / "system"
    write_files(build, {
        "a.spec": "Name: from-rpm\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n"
        "%description\nd\n%install\ninstall -D /dev/null %{buildroot}/opt/a/one\n%files\n/opt/a\n",
        "pacman/.PKGINFO": "pkgname = from-pacman\npkgver = 1-1\narch = any\n",
        "pacman/opt/a b/two": "",
        "pacman.conf": "[options]\nSigLevel = Never\n",
    })  # fmt: skip
    (system / "var/lib/pacman").mkdir(parents=True)
    run("rpmbuild", "-bb", "--define", f"_topdir {build}", build / "a.spec")
    run("rpm", "--dbpath", system / "var/lib/rpm", "-i", "--justdb", "--nodeps", *build.glob("RPMS/*/*.rpm"))
    run("tar", "-cf", build / "p.pkg.tar", "-C", build / "pacman", ".PKGINFO", "opt")
    if sys.platform == "linux" and os.geteuid() == 0:  # pacman installs for nobody else.
        run(
            "pacman",
            "--config",
            build / "pacman.conf",
            "--root",
            system,
            "--noconfirm",
            "-U",
            build / "p.pkg.tar",
        )
        assert system_packages(f"{system}/opt/a b") == [
            ("pacman", "from-pacman", [f"{system}/opt/a b", f"{system}/opt/a b/two"])
        ]
    assert system_packages(f"{system}/opt/a") == [
        ("rpm", "from-rpm", [f"{system}/opt/a", f"{system}/opt/a/one"])
    ]
