"""One tiny package, `greet`, published for each package manager as static files. Its command prints hello."""

import base64
import hashlib
import io
import json
import random
import tarfile
import zipfile

GREETING = "hello"


def publish(folder, address, mebibytes=0):
    """Fills `folder`, which is served at `address`. Each package carries data files of this size in all."""
    for registry in (_npm, _python, _conda, _cargo, _go):
        name = registry.__name__.lstrip("_")
        write(folder / name, registry(f"{address}/{name}", _data(name, mebibytes)))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_encoded(content))


def _data(seed, mebibytes):
    chance = random.Random(seed)
    return {
        f"tables/{number % 3}/{number}.bin": chance.randbytes(mebibytes * 2**17 + 64) for number in range(8)
    }


def crate(name):
    return {
        "Cargo.toml": f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n',
        "src/lib.rs": f'pub const WORD: &str = "{GREETING}";\n',
        "src/main.rs": f'fn main() {{ println!("{{}}", {name}::WORD); }}\n',
    }


def _npm(address, data):
    manifest = {"name": "greet", "version": "1.0.0", "bin": {"greet": "index.js"}}
    script = f"#!/usr/bin/env node\nconsole.log('{GREETING}')\n"
    archive = _tar(
        "gz",
        {
            f"package/{name}": each
            for name, each in ({"package.json": manifest, "index.js": script} | data).items()
        },
    )
    dist = {
        "tarball": f"{address}/greet-1.0.0.tgz",
        "shasum": hashlib.sha1(archive).hexdigest(),
        "integrity": "sha512-" + base64.b64encode(hashlib.sha512(archive).digest()).decode(),
    }
    listing = {
        "name": "greet",
        "dist-tags": {"latest": "1.0.0"},
        "versions": {"1.0.0": manifest | {"dist": dist}},
        "time": {"1.0.0": "2020-01-01T00:00:00.000Z"},
    }
    return {"greet": listing, "greet-1.0.0.tgz": archive}


def _python(_address, data):
    about = "greet-1.0.0.dist-info"
    files = {
        "greet.py": f"def main():\n    print('{GREETING}')\n",
        f"{about}/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0.0\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": "[console_scripts]\ngreet = greet:main\n",
    }
    files |= {f"greet_{name}": content for name, content in data.items()}
    digests = {
        name: base64.urlsafe_b64encode(hashlib.sha256(_encoded(each)).digest())
        for name, each in files.items()
    }
    rows = (
        f"{name},sha256={digest.decode().rstrip('=')},{len(files[name])}\n"
        for name, digest in digests.items()
    )
    files[f"{about}/RECORD"] = "".join(rows) + f"{about}/RECORD,,\n"
    name, wheel = "greet-1.0.0-py3-none-any.whl", _zip(files)
    link = f'<!DOCTYPE html><a href="{name}#sha256={hashlib.sha256(wheel).hexdigest()}">{name}</a>'
    return {"greet/index.html": link, f"greet/{name}": wheel}


def _conda(_address, _data):
    about = {"name": "greet", "version": "1.0.0", "build": "0", "build_number": 0, "depends": []}
    about |= {"subdir": "noarch", "noarch": "generic"}
    script = f"#!/bin/sh\necho {GREETING}\n"
    paths = {"paths_version": 1, "paths": [{"_path": "bin/greet", "path_type": "hardlink"} | _sums(script)]}
    archive = _tar("bz2", {"info/index.json": about, "info/paths.json": paths, "bin/greet": script})
    name = "greet-1.0.0-0.tar.bz2"
    record = about | {"sha256": hashlib.sha256(archive).hexdigest(), "size": len(archive)}
    listing = {"info": {"subdir": "noarch"}, "packages": {name: record}}
    return {"noarch/repodata.json": listing, f"noarch/{name}": archive}


def _cargo(address, data):
    archive = _tar("gz", {f"greet-1.0.0/{name}": text for name, text in (crate("greet") | data).items()})
    checksum = hashlib.sha256(archive).hexdigest()
    return {
        "config.json": {"dl": f"{address}/crates"},
        "gr/ee/greet": {"name": "greet", "vers": "1.0.0", "deps": [], "cksum": checksum, "features": {}},
        "crates/greet/1.0.0/download": archive,
    }


def _go(_address, data):
    module = "module example.test/greet\n\ngo 1.18\n"
    # The built-in println needs no package but the runtime, which keeps a cold build short.
    files = {"go.mod": module, "main.go": f'package main\n\nfunc main() {{ println("{GREETING}") }}\n'}
    versions = {
        "list": "v1.0.0\n",
        "v1.0.0.info": {"Version": "v1.0.0"},
        "v1.0.0.mod": module,
        "v1.0.0.zip": _zip(
            {f"example.test/greet@v1.0.0/{name}": text for name, text in (files | data).items()}
        ),
    }
    return {f"example.test/greet/@v/{name}": content for name, content in versions.items()}


def _sums(text):
    return {"sha256": hashlib.sha256(text.encode()).hexdigest(), "size_in_bytes": len(text)}


def _encoded(content):
    text = json.dumps(content) if isinstance(content, dict) else content
    return text.encode() if isinstance(text, str) else text


def _tar(compression, files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(_encoded(content)), 0o755
            archive.addfile(member, io.BytesIO(_encoded(content)))
    return packed.getvalue()


def _zip(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
