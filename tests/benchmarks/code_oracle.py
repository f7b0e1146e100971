"""Samples a project's symbols, and asks a compiler's language server where each is used."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from elbowroom.services.code.parse.definitions import find_definitions
from elbowroom.services.code.parse.languages import is_test, languages
from elbowroom.services.code.parse.outline import SymbolKind
from tests.benchmarks.language_server import language_server

# The language calls these, and the code does not name them.
_UNNAMED = re.compile(rb"__\w+__|constructor|default|function|\W.*")


def configure_python(root):
    (root / "pyrightconfig.json").write_text("{}")


def configure_typescript(root):
    own = root / "tsconfig.json"
    settings = {"compilerOptions": {"allowJs": True, "noEmit": True}, "include": ["**/*"], "exclude": []}
    if own.exists():
        settings["extends"] = f"./{own.rename(root / 'tsconfig.own.json').name}"
    for nested in list(root.rglob("tsconfig.json")):
        nested.unlink()
    own.write_text(json.dumps(settings))


def configure_go(root):
    """Keep the module's name and drop its requirements, so that nothing is downloaded."""
    for manifest in root.rglob("go.mod"):
        manifest.write_text(re.search(r"(?m)^module .*\n", manifest.read_text())[0] + "go 1.24\n")


def configure_rust(root):
    """Describe the workspace's own crates, with every feature on, so that nothing is downloaded."""
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=root)
    targets = [(each, target) for each in json.loads(metadata)["packages"] for target in each["targets"]]
    libraries = {
        each["name"]: number for number, (each, target) in enumerate(targets) if "lib" in target["kind"]
    }
    crates = []
    for package, target in targets:
        is_library = "lib" in target["kind"]
        needed = {each["name"] for each in package["dependencies"] if not (is_library and each["kind"])}
        needed |= set() if is_library else {package["name"]}
        crates.append(
            {
                "root_module": target["src_path"],
                "edition": target["edition"],
                "deps": [
                    {"crate": libraries[name], "name": name.replace("-", "_")}
                    for name in needed & {*libraries}
                ],
                "cfg": ["test", *(f'feature="{feature}"' for feature in package["features"])],
            }
        )
    sysroot = subprocess.check_output(["rustc", "--print=sysroot"], text=True).strip()
    library = os.environ.get("RUST_SRC_PATH", f"{sysroot}/lib/rustlib/src/rust/library")
    project = {"sysroot": sysroot, "sysroot_src": library, "crates": crates}
    project["sysroot_project"] = {"crates": list(_standard_crates(library))}
    (root / "rust-project.json").write_text(json.dumps(project))


def _standard_crates(library):
    """Describe the standard library, whose crates Cargo cannot link to each other without a download.

    Unlinked, they have no `Option`, `Arc` or `assert!`, and the server misses every call made through those.
    """
    names = ("core", "alloc", "std")
    for position, name in enumerate(names):
        yield {
            "display_name": name,
            "root_module": f"{library}/{name}/src/lib.rs",
            "edition": "2024",
            "deps": [{"crate": number, "name": names[number]} for number in range(position)],
            "is_workspace_member": False,
        }


def configure_java(root):
    """Describe the sources as one Eclipse project, so that no build tool runs."""
    for pattern in ("pom.xml", "*.gradle*", "module-info.java"):
        for path in filter(Path.is_file, list(root.rglob(pattern))):
            path.unlink()
    entries = [f'kind="src" path="{folder.relative_to(root)}"' for folder in root.glob("**/src/*/java")]
    entries += ['kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"', 'kind="output" path="bin"']
    classpath = "".join(f"<classpathentry {entry}/>" for entry in entries)
    (root / ".classpath").write_text(f"<classpath>{classpath}</classpath>")
    (root / ".project").write_text(
        "<projectDescription><name>project</name>"
        "<natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>"
    )


class Server(NamedTuple):
    command: str
    files: str
    configure: Callable[[Path], None]  # Makes it read all the sources. A project's settings may omit tests.
    ready: str = ""  # A pattern for the message that it sends once it has read them.


SERVERS = {
    "python": Server("pyright-langserver --stdio", "*.py", configure_python, r"Found \d+ source file"),
    "typescript": Server("tsc --lsp --stdio", "*.ts", configure_typescript),
    "go": Server("gopls", "*.go", configure_go),
    "rust": Server("rust-analyzer", "*.rs", configure_rust, r"'quiescent': True"),
    "java": Server("jdtls -data ../workspace", "*.java", configure_java, "ServiceReady"),
}


def sources_of(root):
    """Return the project's main language, and its files in that language."""
    found = {
        key: sorted(
            path for path in root.rglob(each.files) if not {"node_modules", ".venv"} & set(path.parts)
        )
        for key, each in SERVERS.items()
    }
    return max(found.items(), key=lambda entry: len(entry[1]))


def sample_symbols(root, key, paths, size):
    """Draw functions and types outside the tests, and a third as many fields.

    Each is a name, with the (path, line, column) of every overload, since a seed names them all.
    """
    others, fields = defaultdict(list), defaultdict(list)
    for path in paths:
        if is_test(languages()[key], str(path.relative_to(root))) or path.name.endswith(".d.ts"):
            continue
        source = path.read_bytes()
        for each in find_definitions(key, source)[0]:
            is_wanted = each.kind in (SymbolKind.FUNCTION, SymbolKind.TYPE, SymbolKind.FIELD)
            if is_wanted and each.name != each.owner and not _UNNAMED.fullmatch(each.name):
                places = fields if each.kind is SymbolKind.FIELD else others
                places[path, each.owner, each.name.decode()].append((path, *_position(source, each)))
    for places, count in ((others, size), (fields, size // 3)):
        for symbol in sorted(random.Random(0).sample(list(places), min(count, len(places)))):
            yield symbol[-1], places[symbol]


def ask_oracle(project, size):
    """Return each sampled symbol's place and name, its references' places, and those of its untyped accesses.

    A place is a [path, line]. An access is untyped if the compiler finds no definition for that `.name`. In
    Rust, those places are instead the definitions that hold the name and that the compiler does not build.
    """
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / project.name
        shutil.copytree(project, root, symlinks=True, ignore=shutil.ignore_patterns(".git", "node_modules"))
        return _ask_server(root, size)


def _ask_server(root, size):
    key, paths = sources_of(root)
    command, _, configure, ready = SERVERS[key]
    configure(root)
    texts = {path: path.read_text(errors="replace") for path in paths if path.exists()}
    answers = []
    with language_server(command.split(), root) as server:
        if key == "python":
            server.notify("workspace/didChangeConfiguration", settings={})
        if ready:
            server.wait_for(lambda message: re.search(ready, str(message)))
        unbuilt = list(_unbuilt(server, texts)) if key == "rust" else []
        for name, overloads in sample_symbols(root, key, texts, size):
            path, line, column = overloads[0]
            if key == "typescript":
                server.open(path, key, texts[path])
            if key == "rust" and not server.has_definition(path, line, column):  # Its `cfg` is off.
                continue
            try:
                references = [place for each in overloads for place in server.references(*each)]
            except RuntimeError:  # gopls has no package for a file of another platform.
                continue
            accesses = () if languages()[key].declares_types else _accesses(texts, name)
            others = [place for place in accesses if place[:2] not in references]
            untyped = [place[:2] for place in others if not server.has_definition(*place)]
            untyped += [place for place, text in unbuilt if name.encode() in text]
            symbol = [*_relative(root, [(path, line)])[0], name]
            answers.append((symbol, _relative(root, references), _relative(root, untyped)))
    return answers


def _unbuilt(server, texts):
    """Yield the place and text of each Rust definition that the server does not read, as its `cfg` is off."""
    for path, text in texts.items():
        source = text.encode()
        for each in find_definitions("rust", source)[0]:
            if each.kind in (SymbolKind.FUNCTION, SymbolKind.TYPE):
                line, column = _position(source, each)
                if not server.has_definition(path, line, column):
                    yield (path, line), source[each.start : each.end]


def _position(source, definition):
    """Return the line and the column of the last character of a definition's name."""
    *above, before = source[: definition.name_span[1] - 1].decode().split("\n")
    return len(above) + 1, len(before)


def _accesses(texts, name):
    """Yield the (path, line, column) of each `.name`."""
    for path, text in texts.items():
        for match in re.finditer(rf"\.{re.escape(name)}\b", text):
            at = match.start() + 1
            yield path, text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at) - 1


def _relative(root, places):
    return [[os.path.relpath(path, root), line] for path, line in places]
