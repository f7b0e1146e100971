"""A signature shows no string's value, wherever the string stands and however it is written."""

import sqlite3
from contextlib import closing

import pytest

from elbowroom.services.code.parse.cache import OutlineCache
from elbowroom.services.code.parse.extract import extract
from elbowroom.services.code.parse.languages import languages
from elbowroom.services.storage.cache import CacheFile

HIDDEN = [
    ("python", "def aws(key='SECRET', mode=\"\"): pass", "def aws(key='…', mode=\"\")"),
    ("python", "def f(k=os.getenv('K', b'SECRET'), n=2): pass", "def f(k=os.getenv('…', b'…'), n=2)"),
    ("python", 'def f(k="""a "SECRET" ),\n{b""", n=2): pass', "def f(k='…', n=2)"),
    ("python", 'def f(k=f"a{g("SECRET")}SECRET"): pass', "def f(k=f'…')"),
    ("python", "class A(Base('SECRET'), table='SECRET'): pass", "class A(Base('…'), table='…')"),
    ("python", "def f(k: Annotated[str, 'SECRET']): pass", "def f(k: Annotated[str, '…'])"),
    ("python", "def f(k: \"Annotated[str, 'SECRET']\"): pass", "def f(k: '…')"),
    ("python", "@route('SECRET')\ndef f(): pass", "def f()"),
    ("python", "KEY: Annotated[str, Field('SECRET')] = 'SECRET'", "KEY: Annotated[str, Field('…')]"),
    ("javascript", "function f(a = `x${y}SECRET`, b = /SECRET/) {}", "function f(a = '…', b = '…')"),
    ("javascript", "function f({ a = 'it\\'s SECRET' }) {}", "function f({ a = '…' })"),
    ("javascript", "class A extends mixin('SECRET') { ['SECRET']() {} }", "A.['…']()"),
    ("javascript", "const A = (b = <a>SECRET</a>) => 1", "const A = (b = <a>'…'</a>) =>"),
    ("typescript", "class A { constructor(@Inject('SECRET') k = 'SECRET') {} }", "A.constructor(k = '…')"),
    ("tsx", 'const A = (b = <a c="SECRET">SECRET</a>) => 1', "const A = (b = <a c='…'>'…'</a>) =>"),
    ("ruby", "def f(a = %q(SECRET), b: 'SECRET', c: /SECRET/); end", "def f(a = %q('…'), b: '…', c: /'…'/)"),
    ("ruby", "class A < Struct.new('SECRET'); end", "class A < Struct.new('…')"),
    ("php", "<?php function f($a = 'SECRET', $b = \"\\nSECRET\") {}", "function f($a = '…', $b = '…')"),
    ("elixir", 'def f("SECRET" <> rest, a \\\\ ~s(SECRET)), do: 1', "def f('…' <> rest, a \\\\ ~s('…'))"),
    (
        "kotlin",
        'class A(k: String = """SECRET""") : B("SECRET")',
        "class A(k: String = '…') : B('…')",
    ),
    ("scala", 'def f(a: String = s"SECRET", b: Char = \'"\') = 1', "def f(a: String = s'…', b: Char = '\"')"),
    ("swift", 'func f(a: String = #"a"SECRET"#) {}', "func f(a: String = '…')"),
    ("csharp", 'class A { void F(string a = @"a""SECRET") {} }', "void A.F(string a = '…')"),
    ("cpp", 'void f(const char* a = R"x(")SECRET)x") {}', "void f(const char* a = '…')"),
    ("dart", "void f([String a = r'SECRET']) {}", "void f([String a = '…'])"),
    ("rust", "fn f<'a>(#[k = \"SECRET\"] a: &'a str) {}", "fn f<'a>(#[k = '…'] a: &'a str)"),
    ("java", 'class A { void f(@Value("SECRET") int a) {} }', "void A.f(int a)"),
    ("zig", 'pub fn f(a: Tag("SECRET")) void {}', "pub fn f(a: Tag('…')) void"),
    ("go", "func f(a [len(`SECRET`)]int) {}", "func f(a [len('…')]int)"),
]

# These have no place in a signature, but the cache holds the words of code too.
NOT_STORED = [
    ("bash", "K=SECRET\nJ=(a SECRET) L=$'SECRET' M=${N:-SECRET}\ncurl -u me:SECRET -pSECRET"),
    ("bash", "cat <<'END'\nSECRET\nEND\ncat <<END\nSECRET $(f 'SECRET')\nEND\n"),
    ("elixir", 'defmodule A do\n  use Signer, key: "SECRET"\nend'),
    ("javascript", "const { a = 'SECRET' } = require('b', 'SECRET')\nimport {\n c, // SECRET\n} from 'd'"),
    ("javascript", "class A extends tag`SECRET` { ['SECRET']() {} }\nconst b = <a>SECRET</a>"),
    ("lua", "local a = require('b').setup('SECRET')"),
    ("ruby", "require ENV.fetch('K', 'SECRET')\n__END__\nSECRET"),
    ("c", '#define K "SECRET"\n#if K == "SECRET"\n#endif\nDEPRECATED("SECRET")\nint f(void) {}'),
    ("bash", "login admin SECRET ghp_SECRET_9"),
    ("javascript", "import a from 'https://me:SECRET@example.org/a.js?token=SECRET'"),
    ("python", "a = f'{b:SECRET}'"),
    ("python", "a = 'no end SECRET\ndef f(): pass"),
    ("go", 'var a = "no end SECRET\nfunc f() {}'),
    ("csharp", 'class A { string F() => $"{a:SECRET}"; }'),
    ("dart", "var a = \"${f('SECRET')}\";"),
]

SHOWN = [
    ("python", "def f(a: Literal['r', 'w'], b: t.Literal['x'], c: list['Cart']) -> 'Cart | None'", ": pass"),
    ("typescript", "function f(a: 'get' | \"it's\", b: Pick<A, 'id'>, c: `on${B}`)", " {}"),
    ("rust", 'pub extern "C" fn f()', " {}"),
    ("kotlin", "fun `adds two items`()", " {}"),
]


@pytest.mark.parametrize(("key", "source", "expected"), HIDDEN)
def test_a_strings_value_is_hidden(key, source, expected):
    assert expected in extract(languages()[key], source.encode()).signatures.splitlines()


@pytest.mark.parametrize(("key", "source"), [case[:2] for case in HIDDEN])
def test_no_outline_shows_the_value_wherever_the_file_is_cut(key, source):
    for end in range(len(source) + 1):
        outline = extract(languages()[key], source[:end].encode())
        assert "SECRET" not in outline.signatures + outline.names, source[:end]


@pytest.mark.parametrize(("key", "source"), NOT_STORED + [case[:2] for case in HIDDEN])
def test_no_word_of_a_string_is_stored(key, source):
    assert "SECRET" not in extract(languages()[key], source.encode()).words


@pytest.mark.parametrize(("key", "head", "body"), SHOWN)
def test_a_quoted_type_or_name_is_shown(key, head, body):
    assert extract(languages()[key], (head + body).encode()).signatures == head


def test_what_a_cache_of_another_format_holds_leaves_the_disk(tmp_path):
    path = tmp_path / "cache.sqlite"
    CacheFile(path, 2**30).put({bytes([key]): b"def aws(key='SECRET')" * 500 for key in range(20)})
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("PRAGMA secure_delete = OFF; DELETE FROM entries WHERE rowid < 10")

    OutlineCache(path).erase_outdated()

    assert not any(b"SECRET" in file.read_bytes() for file in tmp_path.iterdir())
