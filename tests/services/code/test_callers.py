"""Which symbols count as a seed's callers: through aliases, beside namesakes, and never in comments."""

import pytest

from elbowroom.services.code.graph.neighbours import Usage, callees_of
from tests.support.repository import index_of, map_of
from tests.support.symbols import names_where, seeded


def callers(files, seed):
    graph = index_of(files).graph
    return names_where(graph, Usage(graph, seeded(graph, seed)).callers >= 0.3)


LEVY = {"shop/tax.py": "def compute_levy(x): pass", "other/tax.py": "def compute_levy(x): pass"}
SESSION = {"lib/auth.ts": "export function readSession() {}"}
ANONYMOUS = "export default function () {}"

RENAMES = {
    "python name": (
        "shop/tax.py:compute_levy",
        LEVY | {"a.py": "from shop.tax import compute_levy as cl\ndef run(): cl(1)"},
    ),
    "python module": (
        "shop/tax.py:compute_levy",
        {"shop/tax.py": LEVY["shop/tax.py"], "a.py": "import shop.tax as t\ndef run(): t.compute_levy(1)"},
    ),
    "python wrapper of the same name": (
        "shop/tax.py:compute_levy",
        {
            "shop/tax.py": LEVY["shop/tax.py"],
            "a.py": "from shop.tax import compute_levy as cl\ndef compute_levy(): pass\ndef run(): cl(1)",
        },
    ),
    "python package": (
        "compute_levy",
        {
            "shop/tax.py": LEVY["shop/tax.py"],
            "shop/__init__.py": "from .tax import compute_levy as levy",
            "a.py": "import shop\ndef run(): shop.levy(1)",
        },
    ),
    "python class": (
        "Store.save",
        {
            "store.py": "class Store:\n  def save(): pass",
            "a.py": "from store import Store as S\ndef run(): S.save()",
        },
    ),
    "typescript name": (
        "readSession",
        SESSION | {"a.ts": 'import { readSession as who } from "./lib/auth"\nfunction run() { who() }'},
    ),
    "typescript namespace": (
        "readSession",
        SESSION | {"a.ts": 'import * as a from "@/lib/auth"\nfunction run() { a.readSession() }'},
    ),
    "typescript default": (
        "readSession",
        {
            "auth.ts": "export default function readSession() {}",
            "a.ts": 'import who from "./auth.js"\nfunction run() { who() }',
        },
    ),
    "typescript default with no name": (
        "auth.ts",
        {
            "auth.ts": ANONYMOUS,
            "b.ts": ANONYMOUS,
            "a.ts": 'import who from "./auth"\nfunction run() { who() }',
        },
    ),
    "typescript default through a barrel": (
        "readSession",
        {
            "lib/auth.ts": "function readSession() {}\nexport default readSession",
            "lib/index.ts": 'export { default as session } from "./auth"',
            "a.tsx": 'import { session as Who } from "./lib"\nfunction run() { return <Who/> }',
        },
    ),
    "typescript barrels": (
        "roundCents",
        {
            "money/round.ts": "export function roundCents() {}",
            "money/index.ts": 'import { roundCents } from "./round"\nexport { roundCents as round2 }',
            "all.ts": 'export * from "./money"',
            "a.ts": 'import { round2 } from "./all"\nfunction run() { round2() }',
        },
    ),
    "commonjs name": (
        "readSession",
        SESSION | {"a.js": 'const { readSession: who } = require("./lib/auth")\nfunction run() { who() }'},
    ),
    "commonjs member": (
        "readSession",
        SESSION | {"a.js": 'const who = require("./lib/auth").readSession\nfunction run() { who() }'},
    ),
    "commonjs module": (
        "readSession",
        {
            "auth.js": "function readSession() {}\nmodule.exports = readSession",
            "a.js": 'const who = require("./auth")\nfunction run() { who() }',
        },
    ),
    "go": (
        "tax/levy.go:Levy",
        {
            "tax/levy.go": "package tax\nfunc Levy() {}\n",
            "fee/levy.go": "package fee\nfunc Levy() {}\n",
            "a.go": 'package main\nimport t "example.org/shop/tax"\nfunc run() { t.Levy() }\n',
        },
    ),
    "rust name": (
        "levy",
        {"src/tax.rs": "pub fn levy() {}", "src/a.rs": "use crate::tax::{levy as l};\nfn run() { l() }"},
    ),
    "rust re-export": (
        "levy",
        {
            "src/tax.rs": "pub fn levy() {}",
            "src/lib.rs": "pub use tax::levy as duty;",
            "src/a.rs": "use crate::duty;\nfn run() { duty() }",
        },
    ),
    "kotlin": (
        "levy",
        {"tax/Tax.kt": "fun levy() {}\n", "app/A.kt": "import shop.tax.levy as l\nfun run() { l() }\n"},
    ),
    "c#": (
        "Tax.Levy",
        {
            "Tax.cs": "class Tax { static void Levy() {} }\nclass Fee { static void Levy() {} }",
            "A.cs": "using T = Shop.Tax;\nclass A { void run() { T.Levy(); } }",
        },
    ),
    "scala": (
        "Tax.levy",
        {
            "tax/Tax.scala": "object Tax { def levy() = 1 }\nobject Fee { def levy() = 1 }",
            "app/A.scala": "import shop.Tax.{levy => l}\ndef run() = l()",
        },
    ),
    "dart": (
        "tax.dart:levy",
        {
            "tax.dart": "void levy() {}",
            "fee.dart": "void levy() {}",
            "a.dart": "import 'package:shop/tax.dart' as t;\nvoid run() { t.levy(); }",
        },
    ),
    "elixir": (
        "Tax.levy",
        {
            "tax.ex": "defmodule Shop.Tax do\n def levy(x), do: x\nend",
            "fee.ex": "defmodule Shop.Fee do\n def levy(x), do: x\nend",
            "a.ex": "defmodule A do\n alias Shop.Tax, as: T\n def run(), do: T.levy(1)\nend",
        },
    ),
    "lua module": (
        "tax.levy",
        {
            "shop/tax.lua": "local M = {}\nfunction M.levy() end\nreturn M",
            "shop/fee.lua": "local M = {}\nfunction M.levy() end\nreturn M",
            "a.lua": 'local t = require("shop.tax")\nfunction run() t.levy() end',
        },
    ),
    "lua name": (
        "tax.levy",
        {
            "shop/tax.lua": "local M = {}\nfunction M.levy() end\nreturn M",
            "a.lua": 'local l = require("shop.tax").levy\nfunction run() l() end',
        },
    ),
    "zig module": (
        "tax.zig:levy",
        {
            "tax.zig": "pub fn levy() void {}",
            "fee.zig": "pub fn levy() void {}",
            "a.zig": 'const t = @import("tax.zig");\nfn run() void { t.levy(); }',
        },
    ),
    "zig name": (
        "levy",
        {
            "tax.zig": "pub fn levy() void {}",
            "a.zig": 'const l = @import("tax.zig").levy;\nfn run() void { l(); }',
        },
    ),
    "vue": (
        "UserCard",
        {
            "UserCard.vue": "<template><b/></template>\n<script>export default { name: 'A' }</script>",
            "run.vue": '<template><C/></template><script>import C from "./UserCard.vue"</script>',
        },
    ),
    "svelte": (
        "readSession",
        SESSION | {"run.svelte": '<script>import { readSession as who } from "$lib/auth"</script>{who()}'},
    ),
    "php": (
        "levy",
        {
            "tax.php": "<?php function levy() {}",
            "a.php": "<?php use function Shop\\levy as l; function run() { l(); }",
        },
    ),
}


@pytest.mark.parametrize(("seed", "files"), RENAMES.values(), ids=RENAMES)
def test_a_call_under_another_name_makes_a_caller_and_a_callee(seed, files):
    graph = index_of(files).graph
    (caller,) = callers(files, seed)
    assert caller.lower() == "run"
    assert (callees_of(graph, seeded(graph, caller))[seeded(graph, seed)] >= 0.3).all()


def test_an_alias_does_not_call_what_happens_to_have_its_name():
    library = {"tax.py": "def levy(): pass\ndef fee(): pass"}
    files = library | {"a.py": "from tax import levy as fee\ndef run(): fee()"}
    assert callers(files, "fee") == []


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "from json import loads\ndef run(): loads()"},
        {"a.py": "import json\ndef run(): json.loads()"},
        {"a.py": "from shop.text import loads\ndef run(): loads()", "shop/text.py": "def loads(): pass"},
        {"a.py": "from shop.text import *\ndef run(): loads()", "shop/text.py": "def loads(): pass"},
        {"a.py": "import os\ndef run():\n  def loads(): pass\n  loads()"},
    ],
)
def test_a_name_from_a_library_or_another_module_is_not_a_call(files):
    package = {"shop/__init__.py": "", "shop/json.py": "def loads(): pass"}
    assert callers(files | package, "shop/json.py:loads") == []


def test_an_import_chooses_between_modules_of_one_name():
    files = {f"{folder}/user.service.ts": "export function findUser() {}" for folder in ("old", "new")}
    files["app/a.ts"] = 'import { findUser } from "../new/user.service"\nfunction run() { findUser() }'
    assert callers(files, "new/user.service.ts") == ["run"]
    assert callers(files, "old/user.service.ts") == []


def test_re_exports_that_form_a_cycle_end():
    files = {
        "a.ts": 'export { b as a } from "./b"',
        "b.ts": 'export { a as b } from "./a"',
        "c.ts": 'import { a } from "./a"\nfunction run() { a() }',
    }
    assert callers(files, "run") == []


NAMESAKES = {
    "java": ("class Store { static void save(int n) {} }", "class Cart { void save() { Store.save(1); } }"),
    "cs": ("class Store { static void save(int n) {} }", "class Cart { void save() { Store.save(1); } }"),
    "py": (
        "class Store:\n  def save(n): pass",
        "from store import Store\nclass Cart:\n  def save(self): Store.save(1)",
    ),
    "ts": (
        "export class Store { static save(n) {} }",
        'import { Store } from "./store"\nclass Cart { save() { Store.save(1) } }',
    ),
    "go": (
        "package a\ntype Store struct{}\nfunc (s Store) save(n int) {}\n",
        "package a\ntype Cart struct{ store Store }\nfunc (c Cart) save() { c.store.save(1) }\n",
    ),
    "rs": ("struct Store; impl Store { fn save() {} }", "impl Cart { fn save() { Store::save() } }"),
    "rb": ("class Store\n def self.save; end\nend", "class Cart\n def save; Store.save; end\nend"),
}


@pytest.mark.parametrize("extension", NAMESAKES)
def test_a_definition_of_the_same_name_hides_no_call(extension):
    files = dict(zip((f"store.{extension}", f"cart.{extension}"), NAMESAKES[extension], strict=True))
    assert callers(files, "Store.save") == ["save"]
    assert callers(files, "Cart.save") == []


def test_a_call_on_self_or_super_means_the_nearest_class_that_has_the_method():
    files = {
        "base.py": "class Base:\n  def save(self): pass\nclass Other:\n  def save(self): pass",
        "a.py": "from base import Base\nclass A(Base):\n  def run(self): self.save()",
        "b.py": "from base import Base\nclass B(Base):\n  def save(self): super().save()",
    }
    assert callers(files, "Base.save") == ["run", "save"]
    assert callers(files, "Other.save") == callers(files, "B.save") == []


def test_a_call_that_may_reach_an_override_is_possible():
    source = "class Base:\n  def save(self): pass\n  def run(self): self.save()\n"
    graph = index_of({"a.py": source + "class A(Base):\n  def save(self): pass"}).graph
    assert list(graph.names_of(graph.users[Usage(graph, seeded(graph, "A.save")).possible])) == ["run"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.cs", "class Process {}\nenum State {\n/// Process terminating.\nOver }"),
        ("a.cs", "class Process {}\nclass A {\n#region Process things\nint a;\n#endregion\n}"),
        ("a.c", 'int Process() {}\n#define A 1 // Process\n#define B(x) f(x, "Process")\n'),
        ("a.py", 'def Process(): pass\ndef run():\n  """Process it."""  # Process()\n'),
        ("a.rs", "fn Process() {}\n/// Process()\nfn run() { /* Process() */ }"),
    ],
)
def test_a_word_in_a_comment_or_a_string_is_not_a_call(path, source):
    assert callers({path: source}, "Process") == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def Cached(): pass\n@Cached(\n  1\n)\ndef run(): pass"),
        ("a.ts", "function Cached() {}\nclass A {\n@Cached()\nrun() {}\n}"),
        ("a.java", "@interface Cached {}\nclass A {\n@Cached void run() {}\nvoid next() {}\n}"),
    ],
)
def test_a_decorated_symbol_uses_its_decorator(path, source):
    assert callers({path: source}, "Cached") == ["run"]


def test_a_near_match_is_spelled_as_it_is_defined():
    assert "(near matches static!)" in map_of({"a.rb": "def static!; end"}, "static")


def test_a_parameter_uses_its_type_and_not_the_constructor():
    files = {"a/Event.cs": "class Event { Event() {} }", "b/Sink.cs": "class Sink { void Emit(Event e) {} }"}
    assert map_of(files, "Emit").splitlines()[2:4] == ["[1 callee]", "a/Event.cs: class Event  L1-1"]


def test_a_few_callers_in_tests_are_all_shown():
    tests = "from tax import levy\n" + "".join(f"def test_{name}(): levy()\n" for name in "abcdefgh")
    others = "".join(f"def {name}(): pass\n" for name in ("levy", "a", "b", "c", "d"))
    assert "[8 callers]" in map_of({"tax.py": others, "tests/test_tax.py": tests}, "levy")


def test_a_field_that_is_named_like_another_type_has_its_declared_type():
    types = "type Group struct{ End int }\ntype Span struct{ End int }\ntype App struct{ Group Span }\n"
    files = {"a.go": f"package a\n{types}", "b.go": "package a\nfunc f(app App) { print(app.Group.End) }"}
    assert "[1 caller]" in map_of(files, "Span.End")
    assert "[1 caller]" not in map_of(files, "Group.End")
