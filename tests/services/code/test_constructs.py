"""Constructs that are easy to misread: macros, conditionals, templates, notebooks and small members."""

import json

import pytest

from elbowroom.services.code.parse.extract import extract
from elbowroom.services.code.parse.languages import by_extension
from tests.support.repository import labels_in, map_of, symbol_lines

SIGNATURES = {
    "a macro before a constructor": (
        ".h",
        "struct Pad { int pin = 1234; LIB_CONSTEXPR Pad(int a) : pin(a) { if (a) { pin = 1; } } };",
        ["struct Pad", "int Pad::pin", "Pad::Pad(int a)"],
    ),
    "macros that open and close a namespace": (
        ".h",
        "LIB_BEGIN_NAMESPACE\ntemplate <typename T> class Box { T get() { f(); } };\nLIB_END_NAMESPACE\n",
        ["class Box", "T Box::get()"],
    ),
    "macros around a method's head": (
        ".cc",
        "class Box {\n  Q_OBJECT\n public:\n  LIB_API static int size() const LIB_NOEXCEPT { return 1; }\n};",
        ["class Box", "static int Box::size() const LIB_NOEXCEPT"],
    ),
    "a macro before a constructor outside its class": (
        ".cc",
        "LIB_INLINE Pad::Pad(int a) LIB_NOEXCEPT : pin(a), size(2) {}",
        ["Pad::Pad(int a) LIB_NOEXCEPT"],
    ),
    "a constructor whose body is a try block": (
        ".cc",
        "struct Pad { Pad(int a) try : pin{a} { check(); } catch (...) {} };",
        ["struct Pad", "Pad::Pad(int a)"],
    ),
    "a bound that is no bracket": (
        ".scala",
        "val all: List[_ <: Cart] = List(1)",
        ["val all: List[_ <: Cart]"],
    ),
    "a type in capitals": (".c", "DWORD_PTR\nsize(void) { return 1; }", ["DWORD_PTR size(void)"]),
    "a comment in a macro": (
        ".c",
        "#define FAIL(x) do { \\\n  /* why */ stop(x); \\\n} while (0)\nvoid stop(int x) { exit(x); }",
        ["#define FAIL(x)", "void stop(int x)"],
    ),
    "a friend": (
        ".cc",
        "class Box { friend void swap(Box a, Box b) { a = b; } };",
        ["class Box", "void swap(Box a, Box b)"],
    ),
    "two headers of one method": (
        ".cs",
        "class Log {\n#if SPAN\n  void Write(Span<char> text)\n#else\n  void Write(string text)\n#endif\n"
        "  { Emit(1); }\n  void Flush() {}\n}",
        ["class Log", "void Log.Write(string text)", "void Log.Flush()"],
    ),
    "two headers that each open the body": (
        ".c",
        "#ifdef WIN32\nint wmain(int count) {\n#else\nint main(int count) {\n#endif\n  return 1;\n}",
        ["int main(int count)"],
    ),
    "a whole method in each branch": (
        ".cs",
        "class Log {\n#if SPAN\n  void Fast() {}\n#else\n  void Slow() {}\n#endif\n}",
        ["class Log", "void Log.Fast()", "void Log.Slow()"],
    ),
    "an extension inside a class": (
        ".kt",
        "class Reader {\n  fun Source.readName(): String { return read() }\n}",
        ["class Reader", "fun Source.readName(): String"],
    ),
    "class methods beside instance methods": (
        ".rb",
        "class Cart\n  def self.build; end\n  def build; end\n"
        "  class << self\n    def load(id); end\n  end\nend",
        ["class Cart", "def Cart.self.build", "def Cart.build", "def Cart.self.load(id)"],
    ),
    "a function as a default": (
        ".ts",
        "function save({ id = 1 }: { id: Id }, done = () => { log(1) }, rest = {}) {}",
        ["function save({ id = 1 }: { id: Id }, done = () => {…}, rest = {})"],
    ),
    "an object as a base's argument": (
        ".kt",
        "class Cart : Store(1, object : Log { val level = 2 })",
        ["class Cart : Store(1, object : Log {…})", "val Cart.level"],
    ),
    "Objective-C in a header": (
        ".h",
        "@interface Cart : NSObject\n@property (copy) NSString *name LIB_SINCE(ios(10));\n"
        "- (void)save;\n@end",
        ["@interface Cart : NSObject", "@property (copy) NSString *Cart.name", "- (void)Cart.save"],
    ),
}

MEMBERS = {
    ".c": "enum Size { Small = 1234 };",
    ".cc": "enum class Size { Small = 1234 };",
    ".cs": "enum Size { Small = 1234 }",
    ".dart": "enum Size { Small }",
    ".java": "enum Size { Small(1234) }",
    ".kt": "enum class Size { Small(1234) }",
    ".php": "<?php enum Size: int { case Small = 1234; }",
    ".py": "class Size(enum.IntEnum):\n    Small = 1234",
    ".rb": "class Size\n  attr_accessor :large, :Small\nend",
    ".rs": "enum Size { Small = 1234 }",
    ".scala": "enum Size { case Small }",
    ".swift": "enum Size: Int { case Small = 1234 }",
    ".ts": "enum Size { Small = 1234 }",
    ".zig": "const Size = enum(u16) { Small = 1234 };",
}

TEMPLATES = {
    ".vue": '<template><p id="prose">prose</p><cart-item :a="format(\'prose\')" @click="save"/></template>',
    ".svelte": "<p title=\"prose\">prose</p><CartItem a={format('prose')} on:click={save} />",
}


def outline_of(extension, source):
    return extract(by_extension()[extension], source.encode())


def callers_in(reply):
    """The lines under the heading of certain callers."""
    label = next((label for label in labels_in(reply) if label.split()[1].startswith("caller")), None)
    return symbol_lines(reply.partition(f"{label}\n")[2].partition("\n[")[0]) if label else []


def notebook(*cells, language="python"):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, indent=1)


@pytest.mark.parametrize(("extension", "source", "expected"), SIGNATURES.values(), ids=SIGNATURES)
def test_signatures_are_those_that_a_reader_sees(extension, source, expected):
    assert outline_of(extension, source).signatures.splitlines() == expected


@pytest.mark.parametrize("extension", MEMBERS)
def test_a_member_is_a_seed_and_shows_no_value(extension):
    for seed in ("Small", "Size.Small", "Size::Small"):
        reply = map_of({f"a{extension}": MEMBERS[extension]}, seed)
        assert symbol_lines(reply)[0].endswith("Small")
        assert "1234" not in reply


def test_a_member_of_a_c_enum_is_used_without_its_type():
    files = {"size.h": "enum size { SIZE_SMALL };", "a.c": "int pick(void) { return SIZE_SMALL; }"}
    assert callers_in(map_of(files, "SIZE_SMALL")) == ["a.c: int pick(void)"]


@pytest.mark.parametrize(
    ("path", "case", "seed", "expected"),
    [
        ("a.kt", "an extension inside a class", "Source.readName", "fun Source.readName(): String"),
        ("a.kt", "an extension inside a class", "Reader.readName", "fun Source.readName(): String"),
        ("a.rb", "class methods beside instance methods", "self.build", "def Cart.self.build"),
        ("a.h", "Objective-C in a header", "-[Cart save]", "- (void)Cart.save"),
    ],
)
def test_a_seed_may_be_spelled_as_its_language_spells_it(path, case, seed, expected):
    assert symbol_lines(map_of({path: SIGNATURES[case][1]}, seed))[0] == f"{path}: {expected}"


@pytest.mark.parametrize("extension", TEMPLATES)
def test_a_template_uses_functions_and_components_and_its_text_uses_nothing(extension):
    script = f"""<script>import {{ format, prose }} from "./text"
        import CartItem from "./CartItem{extension}"
        function save() {{}}</script>"""
    files = {
        f"Cart{extension}": script + TEMPLATES[extension],
        f"CartItem{extension}": "<p/>",
        "text.ts": "export function format() {}\nexport function prose() {}",
    }
    for seed in ("save", "format", "CartItem"):
        assert callers_in(map_of(files, seed)) == [f"Cart{extension}: component Cart"], seed
    assert callers_in(map_of(files, "prose")) == []


def test_a_vue_method_is_used_by_its_template_and_through_this():
    source = """<template><b @click="save"/></template>
        <script>export default { methods: { save() {}, close() { this.save() } } }</script>"""
    assert set(callers_in(map_of({"Cart.vue": source}, "Cart.save"))) == {
        "Cart.vue: component Cart",
        "Cart.vue: Cart.close()",
    }


def test_a_lua_module_is_known_by_its_file_and_under_any_name():
    files = {
        "shop/tax.lua": "local M = {}\nfunction M.levy() end\nreturn M",
        "shop/toll.lua": "local M = {}\nfunction M.levy() end\nreturn M",
        "cart.lua": 'local duty = require("shop.tax")\nlocal function total() return duty.levy() end',
    }
    assert callers_in(map_of(files, "tax.levy")) == ["cart.lua: local function total()"]
    assert callers_in(map_of(files, "toll.levy")) == []


def test_a_notebooks_line_numbers_are_those_of_its_file():
    text = notebook("from tax import levy\n%time levy()", "x = 1\ndef total():\n    return levy()")
    line = next(number for number, line in enumerate(text.splitlines(), 1) if "def total" in line)
    reply = map_of({"a.ipynb": text, "tax.py": "def levy(): pass"}, "levy")
    assert f"[1 caller]\na.ipynb: def total()  L{line}-{line + 1}" in reply


@pytest.mark.parametrize(
    ("extension", "source", "reason"),
    [
        (".ipynb", notebook("f <- 1", language="R"), "not a Python notebook"),
        (".ipynb", '{"cells": [1]}', "not a version 4 notebook"),
        (".ipynb", "<<<<<<< HEAD", "not a version 4 notebook"),
        (".m", "function y = square(x)\n  y = x^2;\nend", "not Objective-C"),
    ],
)
def test_a_file_that_only_looks_supported_says_why_it_is_skipped(extension, source, reason):
    assert outline_of(extension, source).skipped_because == reason


def test_rust_items_inside_a_macro_are_symbols():
    source = (
        "cfg_net! {\n    /// Opens.\n    pub fn open() {}\n}\nbitflags! {\n    struct A: u8 {}\n}\nfn z() {}"
    )
    assert extract(by_extension()[".rs"], source.encode()).signatures == "pub fn open()\nfn z()"
