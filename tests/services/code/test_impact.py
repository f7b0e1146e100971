"""What an edit breaks, and which tests to run."""

import pytest
from attrs import evolve

from elbowroom.services.code.files.changes import find_changes
from tests.support.repository import commit_files, index_of, map_of, write_files

RATE = "def rate(region):\n    return RATES[region]\n"
LEVY = "def levy(price, region):\n    return price * rate(region)\n"
TAX = f"{RATE}\n\n{LEVY}"
CART = (
    "from tax import (\n    levy,\n)\n\n\ndef total(cart):\n    levy(1, 2)\n    return levy(cart.price, 2)\n"
)
FILES = {
    "tax.py": TAX,
    "cart.py": CART,
    "customs.py": "def levy(): pass\ndef declare(): levy()\n",
    "tests/test_cart.py": "from cart import total\ndef test_total(): total(1)\n",
    "tests/test_other.py": "def test_nothing(): pass\n",
}
USES = [
    "[2 remaining uses]",
    "cart.py: top level  L2-2  uses levy",
    "cart.py: def total(cart)  L6-8 at L7, L8  uses levy",
]
ONE = "[1 symbol removed, renamed or redeclared]"


def edited(root, before, edits, **options):
    """The lines of the map of some edits, in which None deletes a file."""
    after = {path: text for path, text in (before | edits).items() if text is not None}
    write_files(commit_files(root, before), after)
    for path in before.keys() - after:
        (root / path).unlink()
    changes = find_changes(str(root), "HEAD")
    changes = evolve(changes, old_outlines=index_of(changes.old_sources).graph.outlines)
    return map_of(after, changes=changes, **options).splitlines()[1:]


def part(lines, label):
    """The rows under the first label that ends in these words."""
    start = next(at for at, line in enumerate(lines) if line.endswith(f"{label}]")) + 1
    return lines[start : next((at for at in range(start, len(lines)) if lines[at].startswith("[")), None)]


def test_a_deleted_function_comes_first_with_each_place_that_still_uses_it(tmp_path, daemon):
    write_files(commit_files(tmp_path, FILES), {"tax.py": RATE})
    lines = daemon.call("repo_map", cwd=tmp_path, changed="HEAD").splitlines()
    assert lines[1:6] == [ONE, "tax.py: def levy(price, region)  removed", *USES]
    assert part(lines, "to run") == ["tests/test_cart.py: reaches it through total"]


@pytest.mark.parametrize(
    ("edits", "outcome"),
    [
        ({"tax.py": TAX.replace("levy", "charge")}, "renamed to charge"),
        ({"tax.py": RATE, "fees.py": LEVY}, "moved to fees.py"),
        ({"tax.py": RATE + "\ndef other():\n    log(now())\n"}, "removed"),
    ],
)
def test_what_became_of_a_function_is_said(tmp_path, edits, outcome):
    assert edited(tmp_path, FILES, edits)[:5] == [ONE, f"tax.py: def levy(price, region)  {outcome}", *USES]


def test_another_signature_lists_the_calls_once(tmp_path):
    lines = edited(tmp_path, FILES, {"tax.py": TAX.replace("price, region", "price, region, key='SECRET'")})
    assert lines[1:4] == [
        "tax.py: def levy(price, region)  is now def levy(price, region, key='…')",
        "[1 remaining use]",
        USES[2],
    ]
    assert sum("def total" in line for line in lines) == 1


def test_a_deleted_file_leaves_its_users_behind(tmp_path):
    lines = edited(tmp_path, FILES, {"tax.py": None})
    assert lines[1:6] == [
        "tax.py: def levy(price, region)  removed",
        "tax.py: def rate(region)  removed",
        *USES,
    ]


def test_a_finished_rename_says_that_no_use_remains(tmp_path):
    edits = {path: FILES[path].replace("levy", "charge") for path in ("tax.py", "cart.py")}
    assert edited(tmp_path, FILES, edits)[2] == "[no remaining use found]"


@pytest.mark.parametrize(
    ("before", "edits"),
    [
        (FILES, {"tax.py": TAX.replace("*", "+")}),
        (FILES, {"tax.py": "from fees import rate, levy\n", "fees.py": TAX}),
        (FILES, {"tests/test_cart.py": "def test_another(): pass\n"}),
        (
            {"a/x.go": "func Levy() {}\nfunc b() { Levy() }"},
            {"a/x.go": "func b() { Levy() }", "a/y.go": "func Levy() {}"},
        ),
        ({"A.java": "class A { void f() {} }"}, {"A.java": "class A { void f() {} void f(int a) {} }"}),
    ],
    ids=["a body", "a move behind an import", "a test", "a move within a package", "a further overload"],
)
def test_an_edit_that_breaks_no_caller_is_not_reported(tmp_path, before, edits):
    assert not any("redeclared" in line or "remaining" in line for line in edited(tmp_path, before, edits))


def test_a_removed_field_names_its_readers_and_a_removed_method_does_not_name_its_classs_users(tmp_path):
    config = "pub struct Config {\n    dry_run: bool,\n    depth: u8,\n}\n"
    files = {
        "config.rs": config,
        "run.rs": "use config::Config;\nfn run(c: Config) { c.dry_run; }\nfn idle(c: Config) {}",
    }
    lines = edited(tmp_path, files, {"config.rs": config.replace("    dry_run: bool,\n", "")})
    assert lines[1:4] == [
        "config.rs: Config::dry_run: bool  removed",
        "[1 remaining use]",
        "run.rs: fn run(c: Config)  L2-2  uses dry_run",
    ]
    assert not any("idle" in line for line in lines)


def test_calls_of_a_removed_override_are_not_broken(tmp_path):
    source = "class A:\n  def save(self): pass\nclass B(A):\n  def run(self): self.save()\n"
    lines = edited(tmp_path, {"a.py": source + "  def save(self): log()\n"}, {"a.py": source})
    assert lines[1:3] == ["a.py: def B.save(self)  removed", "[no remaining use found]"]


def test_an_excluded_file_is_no_place_and_no_test(tmp_path):
    lines = edited(tmp_path, FILES, {"tax.py": None}, exclude=["*cart.py"])
    assert not any("cart.py" in line for line in lines)


def test_each_test_to_run_has_its_reason():
    files = FILES | {
        "tests/test_tax.py": "def test_tables(): pass",
        "tests/test_prices.py": "from tax import levy\ndef test_levy(): levy(1, 2)",
        "tests/test_invoices.py": "def test_totals(): pass",
        "tests/conftest.py": "from tax import levy\ndef taxed(): levy(1, 2)",
    }
    reply = map_of(files, "tax.levy", commits=[["tax.py", "tests/test_invoices.py"]] * 2)
    assert sorted(part(reply.splitlines(), "4 tests to run")) == [
        "tests/test_cart.py: reaches it through total",
        "tests/test_invoices.py: changed with the file in 2 commits",
        "tests/test_prices.py: uses levy",
        "tests/test_tax.py: named after the file",
    ]


def test_a_changed_test_is_the_first_to_run(tmp_path):
    edits = {"cart.py": CART.replace("1, 2", "3, 4"), "tests/test_other.py": "def test_nothing(): return\n"}
    assert part(edited(tmp_path, FILES, edits), "to run") == [
        "tests/test_other.py: changed",
        "tests/test_cart.py: uses total",
    ]


def test_finding_no_test_is_said():
    assert "[no test to run was found]" in map_of(FILES, "declare")


@pytest.mark.parametrize(
    ("extension", "cart", "user"),
    [
        ("py", "class Cart:\n def __init__(self, old): pass", "from cart import Cart\ndef f(): Cart(1)"),
        (
            "rb",
            "class Cart\n def initialize(old); end\nend",
            "def g; Cart::MOST; end\ndef f; Cart.new(1); end",
        ),
        ("php", "<?php class Cart { function __construct($old) {} }", "<?php\nfunction f() { new Cart(1); }"),
        ("swift", "struct Cart {\n init(old: Int) {}\n}", "func g(_: Cart) {}\nfunc f() { Cart(old: 1) }"),
        (
            "ts",
            "export class Cart<T> { constructor(old: T) {} }",
            "import { Cart } from './cart'; function g(a: Cart<Id>) {}\nfunction f() { new Cart<Id>(1) }",
        ),
    ],
)
def test_a_call_of_a_class_is_a_use_of_its_constructor(tmp_path, extension, cart, user):
    files = {f"cart.{extension}": cart, f"user.{extension}": user}
    lines = edited(tmp_path, files, {f"cart.{extension}": cart.replace("old", "size")})
    assert lines[2] == "[1 remaining use]"
    assert lines[3].endswith("L2-2  uses Cart")


def test_a_constructor_is_used_by_the_subclasses_that_inherit_it_and_perhaps_by_others(tmp_path):
    classes = (
        "class A { constructor(old) {} }\nclass B extends A {}\nclass C extends A { constructor() {} }\n"
    )
    classes += "function f() { new B(1) }\nfunction g() { new C() }\n"
    assert edited(tmp_path, {"a.js": classes}, {"a.js": classes.replace("old", "size")})[2:6] == [
        "[1 remaining use]",
        "a.js: function f()  L4-4  uses B",
        "[1 possible remaining use]",
        "a.js: C.constructor()  L3-3  overrides constructor",
    ]


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("save(&self)", "save(&self, now: bool)", "b.rs: fn Disk::save(&self)  L2-2  overrides save"),
        ("save", "store", "b.rs: fn Disk::save(&self)  L2-2  overrides save"),
        ("Full(u8)", "Full(u8, u8)", "b.rs: fn f()  L3-3  uses Full"),
    ],
)
def test_an_implementation_breaks_with_its_trait_and_a_use_with_its_variant(tmp_path, old, new, row):
    files = {
        "a.rs": "pub trait Store {\n fn save(&self);\n}\npub enum Fault {\n Full(u8)\n}\n",
        "b.rs": "use a::{Store,Fault};\nimpl Store for Disk { fn save(&self) {} }\nfn f() { Fault::Full(1) }",
    }
    assert edited(tmp_path, files, {"a.rs": files["a.rs"].replace(old, new)})[2:4] == [
        "[1 remaining use]",
        row,
    ]


MODULES = {
    "tax.ts": "export function levy() {}\nfunction rate() {}\nexport { rate as taxRate }\n",
    "index.ts": "export * from './tax'\n",
    "setup.ts": "start()\n",
    "cart.ts": "import { levy, taxRate as share } from './index'\nimport './setup'\n"
    "function total() { levy() }\nfunction price() { share() }\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "name", "user"),
    [
        ("tax.ts", "export function", "function", "levy", "total"),
        ("tax.ts", "export function", "export default function", "levy", "total"),
        ("tax.ts", "as taxRate", "as quota", "taxRate", "price"),
        ("index.ts", "*", "{ levy }", "taxRate", "price"),
    ],
)
def test_a_dropped_export_lists_its_imports_and_their_users(tmp_path, path, old, new, name, user):
    lines = edited(tmp_path, MODULES, {path: MODULES[path].replace(old, new)})
    assert lines[1:4] == [
        f"{path}: {name}  no longer exported",
        "[2 remaining uses]",
        f"cart.ts: top level  L1-1  uses {name}",
    ]
    assert lines[4].startswith(f"cart.ts: function {user}()")


@pytest.mark.parametrize(
    ("root", "offer", "others"),
    [
        (
            "shop/__init__.py",
            "from .tax import levy",
            {"shop/tax.py": "def levy(): pass", "cart.py": "import shop\ndef f(): shop.levy()"},
        ),
        (
            "lib.rs",
            "pub use tax::*;",
            {"tax.rs": "pub fn levy() {}", "cart.rs": "use crate::levy;\nfn f() { levy() }"},
        ),
        (
            "tax.js",
            "module.exports = { levy }",
            {"cart.js": "const tax = require('./tax')\nfunction f() { tax.levy() }"},
        ),
    ],
)
def test_a_name_that_is_no_longer_passed_on_breaks_its_users(tmp_path, root, offer, others):
    lines = edited(tmp_path, {root: offer} | others, {root: ""})
    assert lines[1] == f"{root}: levy  no longer exported"
    assert any(line.endswith("L2-2  uses levy") for line in lines)


def test_a_deleted_file_without_symbols_lists_its_imports(tmp_path):
    assert edited(tmp_path, MODULES, {"setup.ts": None})[1:4] == [
        "setup.ts: the file  removed",
        "[1 possible remaining use]",
        "cart.ts: top level  L2-2  imports setup",
    ]


@pytest.mark.parametrize(
    "edits",
    [
        {"tax.ts": None, "tax/index.tsx": MODULES["tax.ts"]},
        {"tax.ts": "export * from './fees'\n", "fees.ts": MODULES["tax.ts"]},
        {"tax.ts": "function levy() {}\nfunction rate() {}\nexport { levy, rate as taxRate }\n"},
        {"cart.ts": "function total() {}\nfunction price() {}\n"},
    ],
    ids=[
        "a file under the same module name",
        "a move behind a wildcard",
        "an export list",
        "a dropped import",
    ],
)
def test_an_edit_that_leaves_imports_working_is_not_reported(tmp_path, edits):
    assert not any("  uses " in line or "exported" in line for line in edited(tmp_path, MODULES, edits))


@pytest.mark.parametrize(
    ("extension", "tax", "modifier", "cart"),
    [
        ("c", "int levy() {}\nint own() { levy(); }", "static ", "int total() { levy(); }"),
        ("kt", "fun levy() = 1\nfun own() = levy()", "private ", "fun total() = levy()"),
    ],
)
def test_what_became_private_lists_its_uses_in_other_files(tmp_path, extension, tax, modifier, cart):
    files = {f"tax.{extension}": tax, f"cart.{extension}": cart}
    lines = edited(tmp_path, files, {f"tax.{extension}": modifier + tax})
    assert lines[2] == "[1 remaining use]"
    assert lines[3].startswith(f"cart.{extension}: ")


@pytest.mark.parametrize(
    ("old", "new", "source", "user", "text", "update"),
    [
        (
            "a/Tax.java",
            "b/Tax.java",
            "class Tax {}",
            "Cart.java",
            "import a.Tax;\nclass Cart { Tax t; }",
            "b.",
        ),
        (
            "a/tax/t.go",
            "b/tax/t.go",
            "func Levy() {}",
            "c.go",
            'import "a/tax"\nfunc f() { tax.Levy() }',
            "b/",
        ),
        ("a/tax.py", "b/tax.py", "def levy(): pass", "c.py", "from a.tax import levy\ndef f(): levy()", "b."),
    ],
)
def test_a_move_breaks_its_users_until_their_imports_follow(tmp_path, old, new, source, user, text, update):
    files, move = {old: source, user: text}, {old: None, new: source}
    assert any(" L2-2  uses " in line for line in edited(tmp_path / "stale", files, move))
    followed = move | {user: text.replace("a" + update[1], update)}
    assert edited(tmp_path / "followed", files, followed)[2] == "[no remaining use found]"


def test_a_package_that_moves_to_another_source_folder_breaks_nothing(tmp_path):
    package = {"shop/__init__.py": "from .tax import levy", "shop/tax.py": "def levy(): pass"}
    moves = dict.fromkeys(package) | {f"src/{path}": text for path, text in package.items()}
    lines = edited(tmp_path, package | {"cart.py": "import shop\nshop.levy()"}, moves)
    assert not any("redeclared" in line for line in lines)


def test_super_in_a_rust_files_own_tests_is_not_its_parent_module(tmp_path):
    tax = "pub fn levy() {}\n#[cfg(test)]\nmod tests {\n use super::levy;\n fn adds() { levy() }\n}"
    files = {"lib.rs": "mod tax;\nuse tax::levy;\n", "tax.rs": tax}
    assert not any("exported" in line for line in edited(tmp_path, files, {"lib.rs": "mod tax;\n"}))


def test_a_reexport_of_a_removed_symbol_is_a_use_and_a_path_that_spells_it_is_not(tmp_path):
    files = {
        "tax.ts": "export function levy() {}\nexport function rate() {}\n",
        "index.ts": "export { levy as charge } from './tax'\n",
        "cart.ts": "import { rate } from './tax'\nimport { other } from './levy'\n",
    }
    lines = edited(tmp_path, files, {"tax.ts": "export function rate() {}\n"})
    assert part(lines, "1 remaining use") == ["index.ts: top level  L1-1  uses levy"]
