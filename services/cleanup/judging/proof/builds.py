"""Accounts for the files in a CMake or Maven build folder, by the tools' own lists of their outputs."""

import filecmp
import os
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from functools import partial

from elbowroom.services.cleanup.judging.proof.archives import ends_as_zip
from elbowroom.services.cleanup.judging.proof.folder import SAME_STEP, File, Folder, open_file

# CMake and its build tools write these, and list them nowhere.
_CMAKE_OWN = re.compile(
    r"(?:.+/)?(?:Makefile|cmake_install\.cmake|CTestTestfile\.cmake)|CMakeCache\.txt|compile_commands\.json"
    r"|build\.ninja|\.ninja_(?:log|deps)"
    r"|(?:.+/)?CMakeFiles/(?:[^/]+\.(?:cmake|ninja|marks|check_cache)|Makefile2|TargetDirectories\.txt"
    r"|CMake\w+\.(?:log|yaml)|InstallScripts\.json|CMakeRuleHashes\.txt"
    r"|[^/]+\.dir/(?:[^/]+\.(?:make|cmake|internal|includecache)|compiler_depend\.ts|link\.(?:txt|d)|.+\.o(?:\.d)?))"
)
_QUOTED = re.compile(r'^  "(.+)"$', re.MULTILINE)
_CONFIGURED = "CMakeFiles/cmake.check_cache"

_MAVEN_LIST = re.compile(r"maven-status/[^/]+/(compile|testCompile)/[^/]+/createdFiles\.lst")
_MAVEN_FOLDERS = {"compile": ("classes", "main"), "testCompile": ("test-classes", "test")}


def cmake_files(folder: Folder) -> Iterator[str]:
    """Yields the files that CMake wrote as it first configured a build, and those that the build lists."""
    files = folder.files
    made_here = f"CMAKE_CACHEFILE_DIR:INTERNAL={folder.path}\n" in folder.text("CMakeCache.txt")
    # The file that dates the others cannot be checked by its own time. It is one line of comment.
    if not (made_here and re.fullmatch("# .*\n", folder.text(_CONFIGURED))):
        folder.gaps.append("CMake did not configure a build in this very folder.")
        yield from files
        return
    began, ended = folder.born("CMakeFiles"), folder.born(_CONFIGURED) + SAME_STEP
    # Make removes a folder from CMakeFiles as a build ends, and Ninja writes its log.
    ends = [files[_CONFIGURED], File.of(os.stat(f"{folder.path}/CMakeFiles")), files.get(".ninja_log")]
    last = max(filter(None, ends), key=lambda file: file.written)
    outputs = set(_cmake_outputs(folder))
    for name, file in files.items():
        if name in outputs or _CMAKE_OWN.fullmatch(name):
            is_cmakes = not file.later_than(last)
        else:
            made_then = began <= folder.born(name) <= ended and file.written <= ended
            is_cmakes = made_then and not file.later_than(files[_CONFIGURED])
        if is_cmakes:
            yield name


def _cmake_outputs(folder: Folder) -> Iterator[str]:
    for name in folder.files:
        base, _, rest = name.rpartition("CMakeFiles/")
        if rest.endswith("/cmake_clean.cmake") or name == "CMakeFiles/Makefile.cmake":
            text = folder.text(name).rpartition("CMAKE_MAKEFILE_OUTPUTS")[2]
            paths = (posixpath.join(folder.path, base, path) for path in _QUOTED.findall(text))
            yield from (posixpath.relpath(path, folder.path) for path in paths)
    rows = (line.split("\t") for line in folder.text(".ninja_log").splitlines())
    yield from (row[3].removeprefix(f"{folder.path}/") for row in rows if len(row) == 5)


def maven_files(folder: Folder) -> Iterator[str]:
    """Yields the classes that Maven lists, the resources that it copied, and the archives that it packed."""
    files, project = folder.files, posixpath.dirname(folder.path)
    for match in filter(None, map(_MAVEN_LIST.fullmatch, files)):
        classes, _ = _MAVEN_FOLDERS[match[1]]
        listed = [f"{classes}/{line}" for line in folder.text(match[0]).splitlines()]
        if all(name.endswith(".class") for name in listed):
            created = (*listed, match[0], match[0].replace("createdFiles", "inputFiles"))
            yield from (
                name for name in created if name in files and not files[name].later_than(files[match[0]])
            )
    sources, copies = dict(_MAVEN_FOLDERS.values()), dict[str, str]()
    for name in files:
        top, _, rest = name.partition("/")
        if top in sources:
            path, source = f"{folder.path}/{name}", f"{project}/src/{sources[top]}/resources/{rest}"
            if _is_copy(path, source):
                copies[path] = source
                yield name
        elif not rest and _packed_by_maven(folder, name):
            yield name
    folder.recipes.append(partial(_why_not_copied_again, copies))


def _why_not_copied_again(copies: Mapping[str, str]) -> str | None:
    """Returns a sentence if a resource's source has gone or changed, leaving the copy as the only one."""
    if all(_is_copy(path, source) for path, source in copies.items()):
        return None
    return "It holds a resource that the project's sources no longer have."


def _is_copy(path: str, source: str) -> bool:
    try:
        return filecmp.cmp(source, path, shallow=False)
    except OSError:
        return False


def _packed_by_maven(folder: Folder, name: str) -> bool:
    """Says whether an archive is whole, and has this project's name and the description that Maven adds."""
    if not name.endswith((".jar", ".war")):
        return False
    about = dict(
        line.partition("=")[::2] for line in folder.text("maven-archiver/pom.properties").splitlines()
    )
    final_names = re.findall(r"<finalName>([^<$]+)<", folder.text("../pom.xml"))
    stems = (f"{about.get('artifactId')}-{about.get('version')}", *final_names)
    if not re.fullmatch(
        rf"(original-)?({'|'.join(map(re.escape, stems))})(-(sources|tests|shaded))?\..ar", name
    ):
        return False
    try:
        with open_file(f"{folder.path}/{name}") as file, zipfile.ZipFile(file) as archive:
            is_whole = ends_as_zip(file) and archive.testzip() is None
            return is_whole and any(member.startswith("META-INF/maven/") for member in archive.namelist())
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return False
