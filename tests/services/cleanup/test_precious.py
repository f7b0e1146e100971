"""What does not come back is protected even inside a target, and what is only a dependency's is not."""

import hashlib

import pytest

from elbowroom.protocol.tree.measured import Place
from tests.support.clutter import examine, node_project, plant, targets, write_catalogue

KEYS = [
    "deploy/prog-keypair.json",
    "id_ed25519",
    "debug/id_rsa_deploy",
    "certs/privkey.pem",
    "keys/UTC--2024-01-01--ab12",
    "release.keystore",
    "release/.env",
    "release/.env.test.local",
    "pages/.git/HEAD",
]


def verdicts():
    return {path: each.verdict for path, each in targets().items()}


@pytest.mark.parametrize("walker", ["native", "python"])
def test_a_key_blocks_build_output_but_not_the_packages_that_ship_it(monkeypatch, walker):
    monkeypatch.setenv("ELBOWROOM_WALKER", walker)
    for number, key in enumerate(KEYS):
        plant(f"{number}/Cargo.toml", f"{number}/target/{key}", f"site/node_modules/ssh/test/{key}")
        plant(f"site/.venv/lib/site-packages/ssh/{key}", f".cargo/registry/src/ssh/{key}")
    plant("site/package.json", "site/requirements.txt", "site/.venv/pyvenv.cfg")
    kept = {path for path, verdict in verdicts().items() if verdict == "keep"}
    assert kept == {f"{number}/target" for number in range(len(KEYS))}


@pytest.mark.parametrize(
    "files",
    [
        "pom.xml target/test-classes/test.jks",
        "CMakeLists.txt out/CMakeCache.txt out/_deps/fmt-src/.git/HEAD",
        "Package.swift .build/checkouts/nio/.git/HEAD",
        "package.json .next/server/app/backup/page.js .next/standalone/node_modules/a/id_rsa",
        "pubspec.yaml build/macos/Chat.app/Contents/a",
        "Cargo.toml target/doc/keypair.json.html target/doc/my_id_rsa",
        "requirements.txt .env/pyvenv.cfg",
    ],
)
def test_what_a_build_fetched_copied_or_made_does_not_block_it(files):
    plant(*(f"project/{file}" for file in files.split()))
    assert set(verdicts().values()) == {"review"}


def test_a_key_that_lies_loose_among_packages_is_the_users():
    node_project("site")
    plant("site/node_modules/id_ed25519")
    assert "contains id_ed25519: keys" in targets()["site/node_modules"].judgement.veto


@pytest.mark.parametrize(
    ("cache", "precious", "rest", "file"),
    [
        (".cache/ms-playwright", "mcp-chrome-1a2b/Default/Cookies", "chromium-1200", "INSTALLATION_COMPLETE"),
        (".cache/pre-commit", "patch1700000000-42", "repoab12/py_env-python3", ".install_state_v2"),
        (".cache/go-build", "fuzz/example/FuzzParse/0a", "e3", f"{hashlib.sha256().hexdigest()}-d"),
        (".ccache", "ccache.conf", "f", "stats"),
        (".local/share/pnpm/store", "v11/links/semver/index.js", "v11/files", "0a/0123abcd-index.json"),
    ],
)
def test_the_rest_of_a_cache_is_starred_without_what_its_tool_keeps_there(cache, precious, rest, file):
    plant(f"{cache}/{rest}/{file}", size=0)
    assert verdicts() == {cache: "safe"}
    plant(f"{cache}/{precious}")
    assert verdicts() == {cache: "review", f"{cache}/{rest}": "safe"}
    assert not targets()[cache].judgement.regenerates
    # The last check before removal scans only the part.
    assert examine(f"{cache}/{rest}").item(Place(0)).verdict == "safe"


@pytest.mark.parametrize("trash", [".Trash-1000", ".Trash/1000", ".Trashes/501"])
def test_nothing_in_a_drives_trash_is_starred(trash):
    node_project(f"drive/{trash}/files/site")
    plant(f"drive/{trash}/info/site.trashinfo")
    assert verdicts() in ({}, {f"drive/{trash}": "review"})


def test_jetbrains_keeps_what_its_local_history_needs():
    plant(*(f".cache/JetBrains/Idea2025.1/{name}/a" for name in ("caches", "index", "LocalHistory")))
    assert list(targets()) == [".cache/JetBrains/Idea2025.1/index"]
    assert "Local History" in obstacle(".cache/JetBrains/Idea2025.1/caches")


@pytest.mark.parametrize("folder", [".claude/projects", ".codex/sessions", ".gemini", "site/.claude"])
def test_a_coding_agents_folder_is_protected(folder):
    plant(f"{folder}/memory.md")
    assert "coding agent" in obstacle(folder)


def test_a_users_pattern_protects_small_files_in_build_output(home):
    write_catalogue(home, '[[protection]]\nid = "runs"\nwhat = "results"\nfiles = ["run-*.csv"]')
    plant("a/Cargo.toml", "a/target/run-1.csv", "b/Cargo.toml", "b/target/rerun-1.csv")
    assert verdicts() == {"a/target": "keep", "b/target": "review"}


def obstacle(path):
    examiner = examine()
    tree = examiner.scan.tree
    return examiner.item(tree.find(f"{tree.root}/{path}")).judgement.veto
