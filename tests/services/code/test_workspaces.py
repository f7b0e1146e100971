"""Manifests and tsconfig paths decide what an import means."""

import json

import pytest

from elbowroom.services.code.files.manifests import Workspace, read_workspace
from elbowroom.services.code.files.sources import list_sources
from elbowroom.services.code.index import build_index
from elbowroom.services.code.parse.extract import extract
from elbowroom.services.code.rank.render import draw_map
from tests.support.repository import labels_in, write_files

ROUND = "export function round() {}"
MONEY = {
    "libs/finance/src/index.ts": "export * from './rounding'",
    "libs/finance/src/rounding.ts": ROUND,
    "libs/other/money.ts": ROUND,
}


def package(**keys):
    return {"libs/finance/package.json": json.dumps({"name": "@inn/money", **keys})}


IMPORTS = {
    "a package's name": ("@inn/money", package()),
    "its built entry": ("@inn/money", package(main="./dist/esm/rounding.mjs")),
    "its exports": ("@inn/money/math", package(exports={"./math": {"types": "./dist/rounding.d.ts"}})),
    "a pattern of exports": ("@inn/money/x/rounding", package(exports={"./x/*": "./src/*.ts"})),
    "a file in it": ("@inn/money/src/rounding.js", package()),
    "paths, with comments": (
        "$cash",
        {"tsconfig.json": '\ufeff{//"\n"compilerOptions": {"paths": {"$cash": ["libs/finance/src",]}}}'},
    ),
    "inherited paths": (
        "~/money",
        {
            "config/tsconfig.base.json": '{"compilerOptions": {"baseUrl": "../libs", '
            '"paths": {"~/money": ["finance/src"]}}}',
            "apps/desk/tsconfig.json": '{"extends": "../../config/tsconfig.base"}',
        },
    ),
    "the nearest paths": (
        "@/money",
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["libs/other/*"]}}}',
            "apps/jsconfig.json": '{"compilerOptions": {"paths": {"@/money": ["../libs/finance/src"]}}}',
        },
    ),
    "a package's imports": (
        "#cash",
        {"package.json": '{"imports": {"#cash": "./libs/finance/src/index.js"}}'},
    ),
}


def labels(root, files, seed):
    listing = list_sources(str(write_files(root, files)), files)
    outlines = {
        path: extract(file.language, (root / path).read_bytes()) for path, file in listing.sources.items()
    }
    return labels_in(draw_map(build_index(listing, outlines, [], None, True), [seed], None))


@pytest.mark.parametrize(("specifier", "manifests"), IMPORTS.values(), ids=IMPORTS)
def test_a_manifest_makes_an_importer_a_caller_and_no_caller_of_a_namesake(tmp_path, specifier, manifests):
    files = (
        MONEY
        | manifests
        | {"apps/desk/a.ts": f"import {{ round }} from '{specifier}'\nfunction bill() {{ round() }}"}
    )
    assert "[1 caller]" in labels(tmp_path, files, "rounding.ts:round")
    assert not any("caller" in label for label in labels(tmp_path, files, "money.ts:round"))


def test_a_dependency_is_not_the_projects_file_of_that_name(tmp_path):
    files = MONEY | {
        "package.json": '{"dependencies": {"maths": "1"}}',
        "a.ts": "import { round } from 'maths/rounding'\nfunction bill() { round() }",
    }
    assert not any("caller" in label for label in labels(tmp_path, files, "rounding.ts:round"))


@pytest.mark.parametrize(
    "files",
    [
        {
            "libs/finance/Cargo.toml": '[package]\nname = "inn-money"',
            "libs/finance/src/lib.rs": "pub fn round() {}",
            "libs/other/src/lib.rs": "pub fn round() {}",
            "desk/src/main.rs": "fn bill() { inn_money::round() }",
        },
        {
            "libs/finance/go.mod": "module example.org/inn/money/v2\n",
            "libs/finance/lib.go": "package money\nfunc round() {}",
            "libs/other/lib.go": "package other\nfunc round() {}",
            "desk/main.go": 'package main\nimport "example.org/inn/money/v2"\nfunc bill() { money.round() }',
        },
    ],
    ids=["crate", "Go module"],
)
def test_a_package_is_known_by_its_manifests_name(tmp_path, files):
    assert "[1 caller]" in labels(tmp_path, files, "finance/lib:round")
    assert "[1 caller]" not in labels(tmp_path, files, "other/lib:round")


@pytest.mark.parametrize(
    "text", ["", "[1]", "{", '{"name": 1, "extends": "./tsconfig", "compilerOptions": []}']
)
def test_a_broken_manifest_says_nothing(text):
    assert (
        read_workspace(dict.fromkeys(("package.json", "tsconfig.json", "Cargo.toml", "go.mod"), text))
        == Workspace()
    )


@pytest.mark.parametrize(
    ("user", "path"),
    [
        ("shop/src/cart.rs", "crate::tax::error"),
        ("shop/src/cart.rs", "super::tax::error"),
        ("shop/src/lib.rs", "tax::error"),
        ("shop/src/tax/rates.rs", "super::error"),
        ("shop/tests/cart.rs", "my_shop::tax::error"),
        ("shop/tests/cart.rs", "my_shop::tax"),
    ],
)
def test_a_rust_import_is_followed_along_its_whole_path(tmp_path, user, path):
    files = {
        "shop/Cargo.toml": '[package]\nname = "my-shop"',
        "shop/src/lib.rs": "",
        "shop/src/tax.rs": "pub mod error { pub struct Fault; }",
        "shop/src/error.rs": "pub struct Fault;",
        user: f"use {path}::Fault;\nfn pay() -> Fault {{}}",
    }
    assert "[1 caller]" in labels(tmp_path, files, "tax.rs:Fault")
    assert not any("caller" in label for label in labels(tmp_path, files, "error.rs:Fault"))
