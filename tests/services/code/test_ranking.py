"""Which symbols a map shows first, with a seed and without."""

import pytest

from tests.support.repository import labels_in, map_of, paths_in, symbol_lines


def users(count, *names, folder="app"):
    """Files that each import and call `names`, which `library.py` defines."""
    body = f"from library import {', '.join(names)}\n" + "\n".join(f"{name}()" for name in names)
    return {f"{folder}/{names[0]}_user{number}.py": body for number in range(count)}


def library(*names):
    return {"library.py": "".join(f"def {name}(): pass\n" for name in names)}


def names_in(reply):
    return [line.partition(": ")[2].removeprefix("def ").partition("(")[0] for line in symbol_lines(reply)]


def strangers(count):
    """Well-used code that has nothing to do with any seed."""
    files = {f"other/part{number}.py": f"def stranger_{number}(): pass" for number in range(count)}
    calls = (
        f"from other.part{number} import stranger_{number}\nstranger_{number}()\n" for number in range(count)
    )
    return files | {"other/main.py": "".join(calls)}


def test_the_more_a_symbol_is_used_the_higher_it_ranks():
    files = library("never", "seldom", "often") | users(2, "seldom") | users(9, "often")
    assert names_in(map_of(files)) == ["often", "seldom", "never"]


def test_a_private_name_ranks_below_a_public_one_that_is_used_less():
    files = library("_hidden", "shown") | users(20, "_hidden") | users(1, "shown")
    assert names_in(map_of(files)) == ["shown", "_hidden"]


def test_a_distinctive_name_ranks_above_a_plain_one_that_is_used_as_much():
    files = library("apply", "price_order") | users(4, "apply", "price_order")
    assert names_in(map_of(files)) == ["price_order", "apply"]


def test_a_name_defined_in_five_files_ranks_low():
    files = library("setup", "render") | users(9, "setup") | users(2, "render")
    elsewhere = [(f"plugin{number}.py", "def setup(): pass") for number in range(4)]
    assert names_in(map_of(files | dict(elsewhere[:3])))[0] == "setup"
    assert names_in(map_of(files | dict(elsewhere)))[0] == "render"


def test_test_scaffolding_ranks_below_the_product_however_much_it_is_used():
    files = library("charge") | {
        "tests/factories.py": "def make_order(): pass",
        "src/lib.rs": "#[cfg(test)]\nmod tests { fn make_cart() {} fn a() { make_cart() } }",
        **{f"tests/test_{n}.py": "from factories import make_order\nmake_order()" for n in range(50)},
    }
    assert names_in(map_of(files))[0] == "charge"


def test_a_method_gains_nothing_from_a_library_function_of_its_name():
    files = {
        f"src/view{number}.ts": 'import { take } from "rxjs"\nstream.pipe(take(1))' for number in range(50)
    } | {
        "src/queue.ts": "export class Queue { take() {} }",
        "src/money.ts": "export function format() {}",
        "src/app.ts": 'import { format } from "./money"\nformat()',
    }
    assert symbol_lines(map_of(files))[0] == "src/money.ts: function format()"


def test_a_function_gains_nothing_from_a_module_or_a_method_of_its_name():
    using = "from shop.auth import backend\nfrom shop.text import slug\nline = separator.join(words)"
    files = {f"app/view{number}.py": using for number in range(30)} | {
        "shop/auth/context.py": "def auth(): pass",
        "shop/text.py": "def join(): pass",
    }
    assert names_in(map_of(files | library("render") | users(2, "render")))[0] == "render"


def test_a_method_is_not_taken_for_the_function_whose_module_has_its_name():
    files = {"src/watch.ts": "export function watch() {}", "build.js": "function build() { task.watch() }"}
    assert labels_in(map_of(files, "watch")) == ["[1 possible caller]"]


def test_a_static_function_is_seen_by_no_other_file_unless_it_is_in_a_header():
    user = {"main.c": "int main() { return find_option(); }"}
    source = "static int find_option() { return 1; }"
    assert labels_in(map_of(user | {"options.c": source}, "find_option")) == ["[related code]"]
    assert labels_in(map_of(user | {"options.h": source}, "find_option")) == ["[1 caller]"]


def test_a_shim_for_a_standard_type_is_not_listed():
    files = {"compat.h": "typedef unsigned long uint64_t;\ntypedef uint64_t ticks_t;"}
    assert symbol_lines(map_of(files)) == ["compat.h: typedef uint64_t ticks_t"]


def test_a_callee_is_one_line_however_many_overloads_and_prototypes_it_has():
    overloads = "".join(
        f"void writeLine({kind} x) {{}}\n" for kind in ("int", "long", "char", "float", "bool")
    )
    files = {
        "api.h": "void writeLine(int x);",
        "api.cc": overloads + "void writeLine(Text x) {\n}",
        "main.cc": "int main() { writeLine(1); }",
    }
    assert map_of(files, "main").splitlines()[2:4] == ["[1 callee]", "api.cc: void writeLine(Text x)  L6-7"]


def test_a_constructor_does_not_share_the_rank_of_its_class():
    files = {f"User{n}.cs": f"class User{n} {{ LogEvent entry; }}" for n in range(9)} | {
        "LogEvent.cs": "class LogEvent { public LogEvent() {} }",
        "Sink.cs": "class Sink {}",
        "App.cs": "class App { Sink sink; }",
    }
    assert names_in(map_of(files))[:2] == ["class LogEvent", "class Sink"]


def test_calls_that_do_not_show_their_class_are_listed_as_possible_callers():
    files = {f"view{n}.py": f"def view_{n}(order): order.cart.total()" for n in range(9)}
    reply = map_of(files | strangers(200) | {"cart.py": "class Cart:\n    def total(self): pass"}, "total")
    assert labels_in(reply)[0] == "[9 possible callers]"
    assert set(names_in(reply)[1:10]) == {f"view_{n}" for n in range(9)}


def test_no_link_joins_two_languages():
    files = {"a.sh": "main() { :; }", "b.py": "def other(): pass\ndef main(): pass"}
    files |= {"c.sh": "first() { :; }\nlaunch() { main; }", "d.py": "def start(): main()"}
    assert symbol_lines(map_of(files, "launch"))[1:3] == ["a.sh: main()", "c.sh: first()"]
    assert symbol_lines(map_of(files, "b.py:main"))[1:3] == ["d.py: def start()", "b.py: def other()"]


CHAIN = {
    "shop/cart.py": "from tax import tax_rate\ndef cart_total(): tax_rate()\ndef empty_basket(): pass",
    "shop/tax.py": "from regions import find_region\ndef tax_rate(): find_region()",
    "shop/regions.py": "def find_region(): pass",
    "shop/checkout.py": "from cart import cart_total\ndef check_out(): cart_total()",
}


def test_the_seed_comes_first_and_then_its_callers_and_callees():
    seed, *rest = names_in(map_of(CHAIN | strangers(40), "cart_total"))
    assert seed == "cart_total"
    assert set(rest[:2]) == {"check_out", "tax_rate"}


def test_a_weakly_connected_seed_widens_to_its_file_and_to_two_hops():
    assert set(names_in(map_of(CHAIN | strangers(40), "cart_total"))[3:5]) == {"empty_basket", "find_region"}


def test_every_caller_comes_before_anything_else_when_there_are_many():
    callers = {
        f"far/away{n}.py": f"from cart import cart_total\ndef call_{n}(): cart_total()" for n in range(30)
    }
    shown = names_in(map_of(CHAIN | callers | strangers(200), "cart_total"))
    assert set(shown[1:33]) == {"check_out", "tax_rate", *(f"call_{n}" for n in range(30))}


def test_a_seed_shows_a_few_of_its_tests_and_leaves_room_for_the_product():
    tests = {
        f"tests/test_{n}.py": f"from cart import cart_total\ndef test_{n}(): cart_total()" for n in range(90)
    }
    shown = names_in(map_of(CHAIN | tests | strangers(5), "cart_total", budget=220))
    assert "find_region" in shown
    assert 1 <= sum(name.startswith("test_") for name in shown) <= 6


def test_the_tests_shown_are_from_the_file_that_tests_the_seed_most():
    case = "from cart import cart_total\ndef test_%s(): cart_total()\n"
    tests = {f"tests/test_{n}.py": case % n for n in range(20)}
    tests["tests/test_totals.py"] = "".join(case % name for name in "abcd")
    shown = paths_in(map_of(CHAIN | tests | strangers(40), "cart_total", budget=220))
    assert [path for path in shown if path.startswith("tests/")] == ["tests/test_totals.py"]


def test_each_part_of_a_map_is_labelled_with_how_much_of_it_is_shown():
    callers = {f"far/{n}.py": f"from cart import cart_total\ndef call_{n}(): cart_total()" for n in range(99)}
    files = CHAIN | callers
    assert labels_in(map_of(files, "cart_total", budget=4000)) == [
        "[1 callee]",
        "[100 callers]",
        "[related code]",
    ]
    reply = map_of(files, "cart_total", budget=200)
    shown = sum(name.startswith(("call_", "check_out")) for name in names_in(reply))
    assert labels_in(reply)[1:] == [f"[{shown} of 100 callers]"]
    assert labels_in(map_of(CHAIN, "shop/cart.py"))[0] == "[2 symbols in the seed]"


def test_a_name_with_more_definitions_than_fit_says_how_many_it_has():
    reply = map_of({f"plugin{n}.py": "def setup(): pass" for n in range(99)}, "setup", budget=200)
    assert labels_in(reply) == [f"[{len(symbol_lines(reply))} of 99 definitions]"]


def test_files_that_use_a_seed_outside_any_symbol_are_named_and_those_that_only_import_it_are_not():
    files = {
        "cart.ts": "export function cartTotal() {}",
        "cart.spec.ts": 'import { cartTotal } from "./cart"\nit("adds", () => cartTotal())',
        "routes.ts": 'import { cartTotal } from "./cart"\napp.get("/total", cartTotal)',
        "index.ts": 'export { cartTotal } from "./cart"',
    }
    assert labels_in(map_of(files, "cartTotal")) == ["[1 caller]", "[used at the top level of routes.ts]"]


def test_a_related_file_is_shown_by_the_symbol_most_like_the_seed():
    files = strangers(20) | {
        "invoice.py": "def write_invoice(): reportlab.Canvas(PageSize)",
        "library.py": "def send_mail(): smtplib.connect()\ndef write_receipt(): reportlab.Canvas(PageSize)",
    }
    shown = names_in(map_of(files | users(3, "send_mail"), "write_invoice", budget=61))
    assert shown == ["write_invoice", "write_receipt"]


def test_a_file_that_uses_the_same_things_follows():
    files = strangers(20) | {
        "a/invoice.py": "def write_invoice(): reportlab.Canvas(PageSize)",
        "z/receipt.py": "def write_receipt(): reportlab.Canvas(PageSize)",
    }
    assert paths_in(map_of(files, "a/invoice.py"))[:2] == ["a/invoice.py", "z/receipt.py"]


def test_a_file_that_changes_with_the_seed_follows():
    files = strangers(20) | {"a/model.py": "class Order: pass", "z/form.ts": "function submit() {}"}
    commits = [["a/model.py", "z/form.ts"], ["other/part1.py"], ["other/part1.py", "other/part2.py"]] * 3
    assert paths_in(map_of(files, "Order", commits=commits))[1] == "z/form.ts"
    assert paths_in(map_of(files, "Order"))[1] != "z/form.ts"


SHOP = {
    "src/shop/cart.py": "class Cart:\n    def total(self): pass",
    "src/shop/order.py": "class Order:\n    def total(self): pass\ndef place(): pass",
    "src/ui/badge.tsx": "export const Badge = () => <b/>",
    "src/place/map.py": "def locate(): pass",
}


@pytest.mark.parametrize(
    ("anchor", "first"),
    [
        ("Badge", "src/ui/badge.tsx: const Badge = () =>"),
        ("place", "src/shop/order.py: def place()"),
        (" `place()` ", "src/shop/order.py: def place()"),
        ("Order.total", "src/shop/order.py: def Order.total(self)"),
        ("Cart::total", "src/shop/cart.py: def Cart.total(self)"),
        ("Cart#total", "src/shop/cart.py: def Cart.total(self)"),
        ("shop.order.place", "src/shop/order.py: def place()"),
        ("src/shop/cart.py:total", "src/shop/cart.py: def Cart.total(self)"),
        ("src/place/map.py", "src/place/map.py: def locate()"),
        ("./src/place/map.py:12", "src/place/map.py: def locate()"),
        ("/project/src/place/map.py", "src/place/map.py: def locate()"),
        ("src\\place\\map.py", "src/place/map.py: def locate()"),
        ("map.py", "src/place/map.py: def locate()"),
        ("src/ui/", "src/ui/badge.tsx: const Badge = () =>"),
    ],
)
def test_an_anchor_is_a_name_then_a_qualified_name_then_a_path(anchor, first):
    reply = map_of(SHOP, anchor)
    assert symbol_lines(reply)[0] == first
    assert "No symbol" not in reply


@pytest.mark.parametrize("anchor", ["README.md", "Oder", "../outside.py", "a\0b", "x" * 5000])
def test_with_no_anchor_resolved_the_map_is_the_global_one_and_says_so(anchor):
    note, *body = map_of(SHOP, anchor).splitlines()
    assert body == map_of(SHOP).splitlines()
    assert anchor[:1] in note
    assert note.endswith("so this is the global map.")


@pytest.mark.parametrize("typed", ["locate,Cart.total", "locate, Cart.total,"])
def test_anchors_typed_as_one_value_with_commas_are_a_list(typed):
    assert map_of(SHOP, typed) == map_of(SHOP, "locate", "Cart.total")


def test_a_comma_in_a_path_or_in_brackets_separates_nothing():
    files = SHOP | {"old,place.py": "def retired(): pass"}
    assert symbol_lines(map_of(files, "old,place.py"))[0] == "old,place.py: def retired()"
    assert '"absent(a, b)"' in map_of(SHOP, "absent(a, b)")


def test_an_unresolved_anchor_is_named_with_near_matches_and_the_others_still_count():
    reply = map_of(SHOP, "Oder", "locate", "crat.py")
    assert symbol_lines(reply)[0] == "src/place/map.py: def locate()"
    assert reply.splitlines()[0].endswith(
        '"Oder" (near matches Order), "crat.py" (near matches src/shop/cart.py).'
    )


def test_words_that_name_nothing_suggest_the_names_that_hold_them_with_tests_last():
    files = library("reset_user_password", "hash_password") | {
        "views.py": "class PasswordResetView: pass",
        "a_test.py": "def test_password_reset(): pass",
    }
    reply = map_of(files | users(2, "reset_user_password"), "password reset")
    assert "(near matches reset_user_password, PasswordResetView, test_password_reset)" in reply
