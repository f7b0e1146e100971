"""The built-in catalogue, and a user's additions to it."""

import re
from pathlib import Path

import attrs
import pytest

from elbowroom.services.cleanup.catalogue import loading, rules
from elbowroom.services.cleanup.catalogue.loading import load_catalogue
from elbowroom.services.storage.files import read_record
from elbowroom.services.storage.home import Home
from tests.support.clutter import examine, node_project, plant, targets, write_catalogue

DATA = Path(loading.__file__).with_name("data")

EXAMPLE = """version = 1

[[cache]]
id = "renders"
what = "preview renders"
locations = ["$RENDER_CACHE", "$XDG_CACHE_HOME/renders"]
cost = "Previews are rendered again."
layout = ["<hex>.png"]

[[artifact]]
id = "site"
what = "a generated site"
names = ["_site"]
beside = ["_config.yml"]
cost = "The site has to be built again."
records = [{ marker = "sitemap.xml" }]

[[protection]]
id = "thesis"
what = "my thesis"
locations = ["~/thesis"]
"""

CACHE = '[[cache]]\nid = "mine"\nwhat = "mine"\ncost = "Little."\n'


def test_the_built_in_files_read_the_same_as_they_would_if_they_were_a_users():
    paths = list(DATA.glob("*.toml"))
    assert paths
    for path in paths:
        assert loading.read_built_in(path) == read_record(path, rules.CatalogueFile)


def test_there_are_forty_documented_caches_and_no_id_is_repeated():
    catalogue = load_catalogue(Home.locate())
    assert sum(cache.docs.startswith("https://") for cache in catalogue.caches) >= 40
    ids = [rule.id for rule in (*catalogue.caches, *catalogue.artifacts, *catalogue.managed)]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize("xdg_is_set", [False, True])
def test_every_location_of_every_cache_is_found(monkeypatch, xdg_is_set):
    bases = {"~": ".", "$XDG_CACHE_HOME": ".cache", "$XDG_DATA_HOME": ".local/share"}
    bases["$XDG_CONFIG_HOME"] = ".config"
    expected = {}
    for cache in load_catalogue(Home.locate()).caches:
        for location in cache.locations:
            base, _, rest = location.partition("/")
            if not base or cache.check == "workspace":  # These have tests of their own.
                continue
            folder = bases.get(base)
            if folder is None or (xdg_is_set and base != "~"):
                folder = f"moved/{base[1:].swapcase()}-{len(base)}"
                monkeypatch.setenv(base[1:], str(Path.home() / folder))
            top = Path(folder, rest.replace("[0-9]", "0").replace("*", "any"))
            plant(*(top / name for name in cache.holds[:1]))
            for name in cache.names or ["."]:
                expected[str(top / name.replace("[0-9]", "0").replace("*", "any"))] = cache.id
    plant(*(f"{folder}/blob" for folder in expected))
    assert {path: each.facts.target.rule.id for path, each in targets().items()} == expected


@pytest.mark.parametrize("value", ["", "relative/pip", "/", "~", "~/.cache", "~/Pictures/pip"])
def test_a_variable_cannot_make_a_cache_of_too_much(monkeypatch, value):
    monkeypatch.setenv("PIP_CACHE_DIR", value)
    plant(".cache/uv/blob", "relative/pip/blob", "Pictures/pip/photo.jpg")
    assert list(targets()) == [".cache/uv"]


def test_a_folder_that_a_variable_names_is_starred_only_while_it_holds_nothing_else(monkeypatch):
    monkeypatch.setenv("PIP_CACHE_DIR", "~/pipelines")
    plant("pipelines/selfcheck.json")
    assert targets()["pipelines"].verdict == "safe"
    plant("pipelines/deploy.yaml")
    assert targets()["pipelines"].verdict == "review"


def test_what_is_precious_in_a_shared_folder_stays_protected(monkeypatch):
    monkeypatch.setenv("PIP_CACHE_DIR", "~/stuff")
    plant("stuff/notes/.git/HEAD")
    assert targets()["stuff"].verdict == "keep"


@pytest.mark.parametrize(
    "saved", [EXAMPLE, "\ufeff" + EXAMPLE.replace("\n", "\r\n"), EXAMPLE.replace('"]', '/ "]')]
)
def test_a_users_rules_work_however_they_are_saved(home, saved):
    write_catalogue(home, saved)
    plant(".cache/renders/0123abcd.png", "blog/_config.yml", "blog/_site/a", "other/_site/a")
    plant("blog/_site/sitemap.xml", days=0)
    plant("thesis/Cargo.toml", "thesis/target/a")
    assert {path: each.verdict for path, each in targets().items()} == {
        ".cache/renders": "safe",
        "blog/_site": "safe",
    }


@pytest.mark.parametrize(
    ("typed", "folder"),
    [
        ("~/Work [2019]", "Work [2019]"),
        (r"~/My\ Work", "My Work"),
        ("${HOME}/work/", "Work"),
        ("~/th\u00e8se", "the\u0300se"),
        ("~/shortcut/work", "far/work"),
    ],
)
def test_a_protected_location_holds_however_it_is_typed(home, typed, folder):
    write_catalogue(home, f"[[protection]]\nid = 'a'\nwhat = 'a'\nlocations = ['{typed}']")
    node_project(folder)
    node_project("other")
    (Path.home() / "shortcut").symlink_to("far")
    assert list(targets()) == ["other/node_modules"]


def test_the_heads_of_the_data_files_describe_every_key():
    heads = " ".join(path.read_text().partition("\nversion = 1")[0] for path in DATA.glob("*.toml"))
    shapes = (rules.Cache, rules.Artifact, rules.Protection, rules.Managed, rules.Variable, rules.Record)
    assert {field.name for shape in shapes for field in attrs.fields(shape)} <= set(re.findall(r"\w+", heads))


@pytest.mark.parametrize(
    ("variable", "value", "caches"),
    [
        ("GOPATH", "{home}/a:{home}/b", ["a/pkg/mod", "b/pkg/mod"]),
        ("CONDA_PKGS_DIRS", "{home}/a, ~/b", ["a", "b"]),
    ],
)
def test_each_folder_in_a_variable_that_is_a_list_is_a_cache(monkeypatch, variable, value, caches):
    monkeypatch.setenv(variable, value.format(home=Path.home()))
    plant(*(f"{cache}/blob" for cache in caches))
    assert sorted(targets()) == caches


@pytest.mark.parametrize(
    ("file", "text", "cache"),
    [
        (".npmrc", "; cache=~/old\r\ncache-min=9\r\ncache = ${{HOME}}/my moved\r\n", "my moved/_cacache"),
        (".npmrc", "store-dir=~/moved", "moved"),
        (".config/pnpm/config.yaml", "storeDir: {home}/moved", "moved"),
        (".yarnrc", 'cache-folder "{home}/moved"', "moved"),
        (".config/uv/uv.toml", '\ufeffcache-dir = "{home}/moved" # A fast disk.', "moved"),
        (".config/pip/pip.conf", "[global]\nno-cache-dir = false\ncache_dir = ~/moved", "moved"),
        (".condarc", "pkgs_dirs:\n  - /nowhere\n  - $HOME/moved\nenvs_dirs:\n  - ~/old", "moved"),
        (".condarc", "pkgs_dirs: [/nowhere, '~/moved']", "moved"),
        (".config/go/env", "GOMODCACHE={home}/moved", "moved"),
        (
            ".m2/settings.xml",
            "<!-- <localRepository>~/old</localRepository> -->"
            "<localRepository>${{user.home}}/moved</localRepository>",
            "moved",
        ),
    ],
)
def test_a_cache_that_its_tools_settings_moved_is_found(file, text, cache):
    plant(file, text=text.format(home=Path.home()))
    plant(f"{cache}/blob", "old/_cacache/blob")
    assert list(targets()) == [cache]


def test_a_users_entry_replaces_a_built_in_cache_but_no_protection(home):
    own_credentials = '[[protection]]\nid = "credentials"\nwhat = "mine"\nnames = ["vault"]'
    write_catalogue(home, CACHE.replace("mine", "pip") + 'locations = ["~/wheels"]\n' + own_credentials)
    plant("wheels/a", ".cache/pip/a", ".ssh/a", "vault/a")
    assert list(targets()) == ["wheels"]
    assert {Path(protected_path.path).name for protected_path in examine().findings.protected.values()} == {
        ".ssh",
        "vault",
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[cache]", "line 1"),
        ("version = 2", "version"),
        ("[[caches]]", "caches"),
        (CACHE, "locations"),
        (CACHE + 'locations = ["cache"]', "must start with"),
        (CACHE + 'locations = ["~/a/../b"]', "no .."),
        (CACHE + 'locations = ["~/a"]\nreturns = "soon"', "on-command"),
        (CACHE + 'locations = ["~/a"]\nparts = ["../b"]', "inside the cache"),
        (CACHE + 'locations = ["~/a"]\nlayout = ["[z-a]"]', "runs backwards"),
        (CACHE + 'locations = ["~/a"]\nrecords = [{ at = "a" }]', "either by or marker"),
        (CACHE.replace("cache", "artifact") + 'names = ["build"]', "a name proves nothing"),
        ('[[protection]]\nid = "a"\nwhat = "a"', "protects nothing"),
        ('[[protection]]\nid = "a"\nwhat = "a"\nnames = ["a*b*"]', "is not a name"),
    ],
)
def test_a_bad_file_is_named_with_its_fault_and_the_rest_still_load(home, text, cause):
    built_in = load_catalogue(Home.locate()).caches
    write_catalogue(home, text)
    catalogue = load_catalogue(Home.locate())
    assert "mine.toml" in catalogue.trouble
    assert cause in catalogue.trouble
    assert catalogue.caches == built_in
