"""A map from a task's own words names the place to change."""

import unicodedata

import pytest

from elbowroom.services.code.files.git import Commit
from tests.support.repository import labels_in, map_of, map_on_disk, paths_in, symbol_lines
from tests.support.tokens import real_tokens

SHOP = {
    "shop/cart.py": """from shop.tax import compute_levy

class Cart:
    def total(self):
        return compute_levy(self.items)

    def empty(self):
        raise ValueError("the basket has been sealed for checkout")
""",
    "shop/tax.py": "def compute_levy(items):\n    return sum(items)\n\ndef load_rates():\n    return {}",
    "shop/order.py": "class Order:\n    def total(self):\n        return 0",
    "auth/views.py": "class PasswordResetView: pass\ndef login(): pass",
    "mail/send.go": "package mail\nfunc First() {}\n\n// Backs off when throttled.\nfunc Second() {}",
    "mail/text.js": "function slug() {}\n// 支払いを確認する\nfunction check() {}",
    "tests/test_views.py": "def test_password_reset(): PasswordResetView()",
} | {f"other/part{number}.py": f"def stranger{number}(): return sealed, basket" for number in range(12)}


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("resetting passwords", "auth/views.py: class PasswordResetView"),
        ("PASSWORD RESET\r\n", "auth/views.py: class PasswordResetView"),
        ("computeLevy", "shop/tax.py: def compute_levy(items)"),
        ("throttling", "mail/send.go: func Second()"),
        ("確認", "mail/text.js: function check()"),
        ('It says "the basket has been sealed for checkout"', "shop/cart.py: def Cart.empty(self)"),
        ("`Order.total` is wrong", "shop/order.py: def Order.total(self)"),
        ("`Cart.total` is wrong", "shop/cart.py: def Cart.total(self)"),
        ("test_password_reset", "tests/test_views.py: def test_password_reset()"),
        ('File "/venv/lib/shop/tax.py", line 99, in load_rates', "shop/tax.py: def load_rates()"),
        ("panic: oops\n\t/home/me/go/mail/send.go:5 +0x1d", "mail/send.go: func Second()"),
        ("TypeError\n    at C:\\app\\mail\\text.js:3:9", "mail/text.js: function check()"),
    ],
)
def test_the_best_match_comes_first(query, first):
    reply = map_of(SHOP, query=query)
    assert symbol_lines(reply)[0] == first
    assert "Nothing" not in reply


def test_a_match_has_its_lines_and_no_body_and_what_does_not_match_is_left_out():
    assert map_of(SHOP, query="throttled").splitlines()[1:] == [
        "[1 match]",
        "mail/send.go: func Second()  L5-5",
    ]


def test_the_innermost_frame_of_a_trace_leads():
    trace = """Crash
Traceback (most recent call last):
  File "/srv/shop/order.py", line 3, in total
  File "/srv/auth/views.py", line 2, in login
  File "/usr/lib/other_library/cart.py", line 7, in handle
"""
    assert paths_in(map_of(SHOP, query=trace))[:2] == ["auth/views.py", "shop/order.py"]


def test_one_file_of_many_matches_leaves_room_for_another():
    files = {"refund.py": "".join(f"def refund_{number}(): pass\n" for number in range(15))}
    files["mail.py"] = "def send(): pass  # After a refund."
    assert symbol_lines(map_of(files, query="refund.py", budget=1600)).index("mail.py: def send()") == 10


def test_words_that_only_past_commits_hold_find_their_files():
    commits = [Commit("Fix the Norwegian surcharge", ["shop/tax.py"]), Commit("Tidy", ["shop/cart.py"])]
    assert paths_in(map_of(SHOP, query="Norwegian surcharge", commits=commits)) == ["shop/tax.py"]


def test_a_query_that_matches_nothing_gives_the_global_map_and_says_so():
    *body, note = map_of(SHOP, query="zeppelin").splitlines()
    assert body == map_of(SHOP).splitlines()
    assert note == "Nothing matches the query, so this is the global map."


def test_a_poor_match_is_called_one_and_the_missing_words_are_named():
    assert map_of(SHOP, query="zeppelin mooring rates").endswith(
        'Nothing matched well, so these are guesses. No source has "zeppelin", "mooring".'
    )


def test_a_testing_folder_holds_tests_at_the_top_and_the_product_inside_a_package():
    files = {
        "testing/scopes.py": "def check_scope_mismatch(): scope_mismatch()",
        "shop/testing/scopes.py": "def check_scope(): mismatch()",
    }
    assert paths_in(map_of(files, query="scope mismatch")) == ["shop/testing/scopes.py", "testing/scopes.py"]


def test_one_rare_word_of_several_is_a_poor_match():
    files = {"a.py": "def buy_bananas(): pass", "b.py": "def flux(): pass", "c.py": "def quantum(): pass"}
    assert "Nothing matched well" in map_of(files, query="quantum banana flux")
    assert "Nothing matched well" not in map_of(files, query="buy banana flux")


@pytest.mark.parametrize(
    ("query", "is_poor"),
    [
        ("`set_key` mangles apostrophes inside lengthy sentences", False),
        ("rewrite() mangles apostrophes inside lengthy sentences", False),
        ("Rewrite mangles apostrophes inside lengthy sentences", True),
        ("It mangles apostrophes inside lengthy sentences\nPerhaps in set_key", True),
    ],
)
def test_a_title_that_names_a_symbol_as_code_is_no_poor_match(query, is_poor):
    files = {"a.py": "def set_key(): pass", "b.py": "def rewrite(): pass", "c.py": "def load(): pass"}
    assert ("Nothing matched well" in map_of(files, query=query)) == is_poor


def test_an_anchor_that_names_nothing_is_searched_for_as_words():
    reply = map_of(SHOP, "password reset")
    assert symbol_lines(reply)[0] == "auth/views.py: class PasswordResetView"
    assert reply.splitlines()[0].endswith("so it was searched for as words.")


def test_a_query_adds_its_matches_to_a_seed_and_its_neighbours():
    reply = map_of(SHOP, "compute_levy", query="throttled")
    assert labels_in(reply)[:2] == ["[1 match]", "[1 caller]"]
    assert paths_in(reply)[:3] == ["shop/tax.py", "mail/send.go", "shop/cart.py"]


def test_code_outside_any_symbol_is_a_match_too(tmp_path):
    reply = map_on_disk(tmp_path, SHOP | {"routes.js": '\napp.get("/zeppelin", () => 1)'}, query="zeppelin")
    assert reply.splitlines()[1:] == ["[1 match]", "routes.js: top level  L2-2"]


@pytest.mark.parametrize(
    ("query", "seeds", "row"),
    [
        ("basket sealed for checkout", (), "shop/cart.py: def Cart.empty(self)  L7-8 at L8"),
        ("basket sealed for checkout", ("load_rates",), "shop/cart.py: def Cart.empty(self)  L7-8 at L8"),
        (
            'File "/srv/shop/tax.py", line 2, in compute_levy',
            (),
            "shop/tax.py: def compute_levy(items)  L1-2 at L2",
        ),
    ],
)
def test_a_match_points_at_its_best_line(tmp_path, query, seeds, row):
    assert row in map_on_disk(tmp_path, SHOP, *seeds, query=query).splitlines()


@pytest.mark.parametrize(
    ("query", "comment"),
    [
        ("배송비", "배송비를 계산한다"),
        ("배송비가", "무료 배송비"),
        ("값", "값을 구한다"),
        (unicodedata.normalize("NFD", "배송비"), "배송비를"),
        ("ค่าส่ง", "คำนวณค่าส่งสินค้า"),
    ],
)
def test_a_word_is_found_whatever_is_joined_to_it(query, comment):
    reply = map_of(SHOP | {"fee.py": f"def fee():\n    pass  # {comment}"}, query=query)
    assert paths_in(reply) == ["fee.py"]
    assert "Nothing" not in reply


def test_without_a_budget_a_reply_ends_where_relevance_does():
    files = {
        f"part{file}.py": "".join(f"def refund_{file}_{n}(): pass\n" for n in range(9)) for file in range(40)
    }
    brief = map_of(files, query="refund")
    assert len(symbol_lines(brief)) <= 20
    assert "For less relevant ones, set token_budget." in brief
    assert labels_in(brief) == [f"[{len(symbol_lines(brief))} of 360 matches, best first]"]
    assert real_tokens(map_of(files, query="refund", budget=1600)) > 1560


@pytest.mark.parametrize(
    "rival",
    ["types/table.d.ts", "scripts/table.js", "src/table.stories.js", "dist/table.js", "table.config.js"],
)
def test_the_code_that_runs_outranks_what_only_describes_or_builds_it(rival):
    files = {
        rival: "function sort(column) {} // Sorts it.",
        "src/grid/table.js": "function sort() {}",
    }
    assert paths_in(map_of(files, query="table does not sort")) == ["src/grid/table.js", rival]


@pytest.mark.parametrize("title", ["[Rust] numbers break", "fix(rust): numbers break", "Rust: numbers break"])
def test_the_tag_of_a_title_names_the_part_that_it_is_about(title):
    files = {"rust/index.js": "function define() {}", "numbers.js": "function define() {}"}
    assert paths_in(map_of(files, query=title))[0] == "rust/index.js"


def test_an_issue_templates_own_words_match_nothing():
    issue = """Throttled too soon
<!-- Have you tried to reset your password? -->
### Login and password
- [x] I have computed my levy
**Cart total**
- Browser version: slug
![order](https://example.org/shop/order.png)
"""
    assert paths_in(map_of(SHOP, query=issue)) == ["mail/send.go"]


@pytest.mark.parametrize(
    "filler",
    ["a", "a.", "/", "x.py:1 ", "<!--", "\n```", "http://a/", "**", "\n- os", "word{} ", "\udcff\0", "é"],
)
def test_a_query_of_100_kilobytes_fits_the_budget(filler):
    query = "password reset\n" + "".join(map(filler.format, range(100_000 // len(filler))))
    reply = map_of(SHOP, query=query, budget=150)
    assert paths_in(reply)[0] == "auth/views.py"
    assert real_tokens(reply) <= 150


def test_every_symbol_that_spells_a_rare_identifier_is_shown():
    alike = "".join(f"def is_dry_run_{name}(): dry(run)\n" for name in "abcdefgh")
    files = {"a.py": f"def is_dry(): pass\n{alike}def deploy(): is_dry()\n"}
    assert "a.py: def deploy()" in symbol_lines(map_of(files, query="honor is_dry in a dry run"))


def test_an_issue_prefers_the_file_that_changes_together_with_its_best_match():
    painter = "def paint(): return 'blurry'"
    files = {"icon.py": "class Icon: 'blurry icon'", "a.py": painter, "b.py": painter, "other.py": "X = 1"}
    issue = "Icon is blurry\n" + " ".join(f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    commits = [["other.py", "a.py"], ["icon.py", "b.py"], ["icon.py", "b.py"], ["other.py", "a.py"]]
    assert paths_in(map_of(files, query=issue, commits=commits))[:3] == ["icon.py", "b.py", "a.py"]
