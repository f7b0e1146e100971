"""Accounts for the files of a virtual environment or an unpacked wheel, by each package's `RECORD`."""

import base64
import glob
import hashlib
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from elbowroom.services.cleanup.judging.proof.archives import from_zip
from elbowroom.services.cleanup.judging.proof.folder import SAME_RUN, File, Folder
from elbowroom.services.cleanup.judging.proof.python_recipes import Distribution, why_not_covered
from elbowroom.services.host.records import wheel_rows

_SITE = r"(?:[Ll]ib(?:64)?/(?:[^/]+/)?site-packages/)"
_RECORD = re.compile(rf"({_SITE}?)[^/]+\.dist-info/RECORD")

# No record has what venv, virtualenv or uv writes as it makes an environment.
_ACTIVATOR = re.compile(r"bin/(?:(?:de)?[aA]ctivate(?:\.(?:bat|csh|fish|nu|ps1|xsh)|_this\.py)?|pydoc\.bat)")
_SKELETON = re.compile(
    rf"pyvenv\.cfg|\.gitignore|CACHEDIR\.TAG|{_SITE}(?:_virtualenv\.(?:py|pth)|[^/]+\.virtualenv)"
)
_INTERPRETER = re.compile(r"bin/(?:python|pypy)[\d.]*t?|bin/\N{MATHEMATICAL ITALIC SMALL PI}thon")

# People add their own variables to the activation script, which otherwise exports only these.
_OWN_EXPORT = re.compile(
    r"^\s*export +(?!(?:VIRTUAL_ENV\w*|(?:SCRIPT_|PKG_CONFIG_)?PATH|PS1|PYTHONHOME|T(?:CL|K)_LIBRARY)\b)",
    re.MULTILINE,
)

# Distributions patch these, and do not always mend their records.
_SEED_WHEELS = ("lib*/python3*/ensurepip/_bundled/*.whl", "share/python-wheels/*.whl")


def project_environment(folder: Folder) -> Iterator[str]:
    """Yields the files that were installed in a project's environment, whose recipe must cover them."""
    folder.recipes.append(partial(why_not_covered, posixpath.dirname(folder.path), distributions(folder)))
    return installed_files(folder)


def distributions(folder: Folder) -> list[Distribution]:
    """Lists the packages that have a record among a folder's files."""
    return [
        Distribution.of(folder.text(f"{about}/METADATA"), folder.text(f"{about}/direct_url.json"))
        for about in map(posixpath.dirname, filter(_RECORD.fullmatch, folder.files))
    ]


def installed_files(folder: Folder) -> Iterator[str]:
    """Yields the files that are as their packages' records say, and those that any environment has."""
    records = list(filter(None, map(_RECORD.fullmatch, folder.files)))
    made = _when_made(folder)
    shown = {name for each in records for name in _recorded(folder, each[0], each[1], made)}
    shown.update(_skeleton(folder, made) if made else ())
    for site in {each[1] for each in records}:
        seeds = (name for name in folder.files if name.startswith((f"{site}pip/", f"{site}setuptools/")))
        if any(name not in shown and not name.endswith(".pyc") for name in seeds):
            shown.update(_seeded(folder, site))
    return iter(shown)


def _recorded(folder: Folder, record: str, site: str, made: File | None) -> Iterator[str]:
    rows = wheel_rows(folder.text(record))
    if any(len(row) != 3 for row in rows):
        return
    for path, recorded, _ in rows:
        name = posixpath.normpath(posixpath.join(folder.path, site, path)).removeprefix(f"{folder.path}/")
        file = folder.files.get(name)
        if file is None or (name.endswith(".pyc") and "__pycache__" in name and not recorded):
            continue  # Python writes its bytecode again when it likes.
        algorithm, _, digest = recorded.partition("=")
        has_hash = algorithm in hashlib.algorithms_guaranteed
        if file.is_link or (has_hash and digest.rstrip("=") in _spellings(folder.digest(name, algorithm))):
            yield name
            continue
        # Some wheels are patched after their hashes are taken. An installer writes the record last.
        times_tell = not has_hash or (file.links == 1 and _written_here(folder, record))
        ends = filter(None, (folder.files[record], None if has_hash else made))
        if times_tell and not all(file.later_than(end, 0 if has_hash else SAME_RUN) for end in ends):
            yield name


def _written_here(folder: Folder, record: str) -> bool:
    """Says whether a record was installed here. In a copy, the activation script names another folder."""
    return folder.files[record].undisturbed and folder.path in folder.text("bin/activate")


def _seeded(folder: Folder, site: str) -> Iterator[str]:
    """Yields the files that equal those of the wheels which the environment's Python installs in each."""
    for home in re.findall(r"^home *= *(/[^\0\r\n]*)", folder.text("pyvenv.cfg"), re.MULTILINE):
        for pattern in _SEED_WHEELS:
            for wheel in glob.glob(f"{glob.escape(home)}/../{pattern}"):
                yield from from_zip(folder, site, wheel, depth=0)


def _spellings(digest: bytes) -> tuple[str, str]:
    """Writes a digest in base 64, as the standard asks, and in hexadecimal, as some tools do."""
    return base64.urlsafe_b64encode(digest).decode().rstrip("="), digest.hex()


def _when_made(folder: Folder) -> File | None:
    """Returns the activation script of median age, which dates the environment even if one was edited."""
    scripts = (file for name, file in folder.files.items() if _ACTIVATOR.fullmatch(name))
    in_order = sorted(scripts, key=lambda file: (file.changed, file.written))
    return in_order[(len(in_order) - 1) // 2] if in_order else None


def _skeleton(folder: Folder, made: File) -> Iterator[str]:
    for name, file in folder.files.items():
        is_standard = any(pattern.fullmatch(name) for pattern in (_ACTIVATOR, _SKELETON, _INTERPRETER))
        if name == "bin/activate" and _OWN_EXPORT.search(folder.text(name)):
            continue
        if is_standard and (file.is_link or not file.later_than(made, SAME_RUN)):
            yield name
