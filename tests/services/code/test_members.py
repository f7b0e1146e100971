"""Fields and test blocks as symbols, the lines of a use, and receivers of declared types."""

import pytest

from elbowroom.services.code.graph.neighbours import Usage, callees_of
from tests.support.repository import index_of, map_of, symbol_lines
from tests.support.symbols import names_where, seeded

FIELDS = {
    ".py": "class Config:\n  def __init__(self):\n    if a: self.dry_run = 1\ndef run(): Config().dry_run",
    ".ts": "interface Config { dry_run?: boolean }\nfunction run(c: Config) { c.dry_run }",
    ".tsx": "class Config { constructor(private dry_run = 1) {} run() { this.dry_run } }",
    ".js": "class Config { constructor() { this.dry_run = 1 }\nrun() { this.dry_run } }",
    ".go": "type Config struct { dry_run bool }\nfunc run() { _ = []Config{{dry_run: true}} }",
    ".rs": "struct Config { dry_run: bool }\nfn run(dry_run: bool) { Config { dry_run }; }",
    ".java": "class Config { boolean dry_run; void run() { f(dry_run); } void no(int dry_run) {} }",
    ".cs": "class Config { bool dry_run; void run() { Log(dry_run); } }",
    ".c": "typedef struct { int dry_run; } Config;\nvoid run(Config *c) { c->dry_run; }",
    ".kt": "class Config(val dry_run: Boolean)\nfun run(c: Config) { c.dry_run }",
    ".php": "<?php class Config { public $dry_run; function run() { $this->dry_run; } }",
    ".swift": "struct Config { var dry_run = false }\nfunc run(c: Config) { c.dry_run }",
}

BLOCKS = {
    "a.test.ts": (
        "describe('cart', () => {\n  it('adds', () => {\n    function local() {}\n  })\n"
        "  it.each([['SECRET']])('adds', async () => {})\n  it('adds', () => {})\n})\n"
        "regex.test('no', () => {})",
        ["describe('cart')  L1-7", "it('adds')  L2-4", "it.each('adds')  L5-5", "it('adds')  L6-6"],
    ),
    "a_spec.rb": (
        'RSpec.describe Cart do\n  context "when empty" do\n    it "costs nothing" do\n    end\n  end\nend',
        ["describe Cart  L1-6", 'context "when empty"  L2-5', 'it "costs nothing"  L3-4'],
    ),
    "a_test.exs": (
        'defmodule ATest do\n  describe "total/1" do\n'
        '    test "adds", %{key: "SECRET"} do\n    end\n  end\nend',
        ["defmodule ATest  L1-6", 'describe "total/1"  L2-5', 'test "adds"  L3-4'],
    ),
}

TYPED = {
    ".rs": """
        struct Cart { items: Vec<u8> } struct Shop { cart: Option<Box<Cart>> } struct Bag;
        impl Cart { fn new() -> Self { Cart {} } fn is_empty(&self) -> bool { self.items.is_empty() } }
        impl Bag { fn is_empty(&self) -> bool { true } }
        fn by_call() { let made = Cart::new(); made.is_empty(); }
        fn by_field(shop: &Shop) { if let Some(it) = shop.cart.as_ref() { it.is_empty(); } }
        fn other(it: Bag, cart: String) { it.is_empty(); cart.is_empty(); }
    """,
    ".go": """
        type Cart struct{}; type Shop struct{ carts []*Cart }; type Bag struct{}
        func Open() (*Cart, error) {}
        func (c *Cart) is_empty() bool {}
        func (b Bag) is_empty() bool {}
        func by_call() { made, err := Open(); made.is_empty() }
        func by_field(s Shop) { for _, it := range s.carts { it.is_empty() } }
        func other(it Bag, cart bytes.Buffer) { it.is_empty(); cart.is_empty() }
    """,
    ".java": """
        class Cart { static Cart open() {} boolean is_empty() {} }
        class Bag { boolean is_empty() {} }
        class Shop { List<Cart> all;
          void by_call() { Cart.open()
            .is_empty(); }
          void by_field() { all.get(0).is_empty(); }
          void other(Bag it, String cart) { it.is_empty(); cart.is_empty(); } }
    """,
}


def callers(files, seed):
    graph = index_of(files).graph
    return names_where(graph, Usage(graph, seeded(graph, seed)).callers >= 0.3)


@pytest.mark.parametrize("extension", FIELDS)
def test_a_field_is_a_seed_and_its_readers_are_its_callers(extension):
    assert callers({f"a{extension}": FIELDS[extension]}, "Config.dry_run") == ["run"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.rs": "struct Config { load_env: bool } fn load_env() {} fn run() { load_env() }",
            "b.rs": "use a::*; fn read(c: T) { c.inner.load_env; } fn pass(load_env: bool) { f(load_env) }",
        },
        {
            "a.py": "class Config:\n  load_env = 1\ndef load_env(): pass\ndef run(): load_env()",
            "b.py": "import a\ndef read(self): self.config.load_env, a.Config(load_env=2)",
        },
    ],
)
def test_reading_a_field_does_not_call_the_function_of_its_name(files):
    assert callers(files, "load_env") == ["run"]
    assert map_of(files, "load_env").endswith("Fields of that name are seeds of their own: Config.load_env.")


@pytest.mark.parametrize("extension", TYPED)
def test_a_method_is_found_by_the_declared_type_of_its_receiver(extension):
    files = {f"a{extension}": TYPED[extension]}
    assert callers(files, "Cart.is_empty") == ["by_call", "by_field"]
    assert callers(files, "Bag.is_empty") == ["other"]


@pytest.mark.parametrize(
    ("seed", "source"),
    [
        ("text", "fn text() {} fn run() { text() } fn other() -> &text { text::from() }"),
        ("made", "#[cfg(test)] mod tests { fn made() {} #[test] fn run() { made() } }"),
        ("Map", "use crate::Map; fn run(a: Map) {}"),
        ("radius", "enum Shape { Circle { radius: u8 } } fn run() { Shape::Circle { radius: 1 } }"),
    ],
    ids=["a type's name", "a helper of tests", "the standard library's name", "a variant's field"],
)
def test_rusts_namesakes_are_told_apart(seed, source):
    files = {"a.rs": source, "b.rs": "pub struct Map;", "c.rs": "use std::{tables::Map}; fn no(a: Map) {}"}
    assert callers(files, seed) == ["run"]


def test_a_java_test_shares_the_package_of_the_code_that_it_tests():
    files = {
        "src/main/java/shop/Tax.java": "class Tax {}",
        "src/main/java/old/Rules.java": "class Rules { class Tax {} }",
        "src/test/java/shop/TaxTest.java": "class TaxTest { static final Tax TAX = null; }",
    }
    assert callers(files, "Tax.java") == ["TAX"]
    assert callers(files, "Rules.Tax") == []


def test_a_librarys_method_is_no_callee():
    graph = index_of({"a.rs": TYPED[".rs"]}).graph
    assert names_where(graph, callees_of(graph, seeded(graph, "Cart.is_empty")) >= 0.3) == []


@pytest.mark.parametrize("path", BLOCKS)
def test_an_outline_lists_test_blocks_with_their_lines(path):
    source, expected = BLOCKS[path]
    rows = map_of({path: source}, path, outline=True).splitlines()[2:]
    assert rows == [f"{path}: {row}" for row in expected]


def test_a_caller_says_where_it_uses_the_seed():
    source = 'def run(a):\n    """levy\n    """\n    levy(levy(1))\n    a.other.levy\n    return levy(2)\n'
    assert (
        "a.py: def run(a)  L1-6 at L4, L6"
        in map_of({"a.py": source + "def levy(x): pass"}, "levy").splitlines()
    )


def test_fields_come_last_in_the_global_map():
    assert symbol_lines(map_of({"a.py": "class A:\n  size = 1\ndef _f(): A.size"}))[-1] == "a.py: A.size"


@pytest.mark.parametrize(
    ("source", "is_named"),
    [
        ("// 一覧表\nint lost(void) { return 1; }\nint kept(void) {}".encode("shift_jis"), True),
        ("// 表\nint lost(void);\nint kept(void) {}".encode("shift_jis"), True),
        ("// café\nint kept(void) {}".encode("latin-1"), False),
        ("// 表\nint kept(void) {}\nint broken(".encode(), False),
    ],
)
def test_a_file_that_its_encoding_may_have_spoiled_is_named(source, is_named):
    assert map_of({"a.c": source}).endswith("symbols may be missing: a.c.") == is_named


def callers_of(files, seed):
    graph = index_of(files).graph
    return names_where(graph, Usage(graph, seeded(graph, seed)).callers >= 0.3)


@pytest.mark.parametrize(
    ("source", "is_caller"),
    [
        ("use crate::{a::{Timer}, b};\nfn run() { Timer::new() }", True),
        ("use crate::a::*;\nfn run() { Timer::new() }", True),
        ("struct Timer;\nimpl Timer { fn new() {} }\nfn run() { crate::a::Timer::new() }", True),
        ("use crate::{a::Timer, b};\nfn run() { b::Timer::new() }", False),
        ("use crate::a::Timer;\nfn run() { std::a::Timer::new() }", False),
    ],
)
def test_a_rust_path_decides_between_types_of_one_name(source, is_caller):
    timer = "pub struct Timer;\nimpl Timer { pub fn new() {} }"
    files = {"lib.rs": "mod a; mod b; mod c;", "a.rs": timer, "b.rs": timer, "c.rs": source}
    assert bool(callers_of(files, "a.rs:Timer.new")) == is_caller


@pytest.mark.parametrize(
    ("path", "source", "seed"),
    [
        (
            "a.java",
            "record Config(int depth) {}\nclass B { int run(Config c) { c.depth(); } }",
            "Config.depth",
        ),
        (
            "a.ts",
            "interface Cart { onEmpty?: F }\nfunction run(c: Cart) { c.onEmpty = () => {} }",
            "Cart.onEmpty",
        ),
        ("a.js", "export const { add } = slice.actions\nfunction run() { add() }", "add"),
        ("a.py", "low, high = limits()\ndef run(): return high", "high"),
    ],
)
def test_accessors_handlers_and_unpacked_names_have_callers(path, source, seed):
    assert len(callers_of({path: source}, seed)) == 1


def test_a_rust_trait_imported_without_a_name_is_not_every_underscore():
    files = {"lib.rs": "pub trait Read {}", "a.rs": "use crate::Read as _;\nfn run() { for _ in 0..2 {} }"}
    assert not callers_of(files, "Read")
