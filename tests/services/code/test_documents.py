"""A query searches schemas, configuration, templates, SQL, styles and prose, and never shows a value."""

import pytest

from elbowroom.services.code.parse.documents import Syntax, syntax_of
from elbowroom.services.code.parse.entries import entries_in, name_of
from tests.support.repository import labels_in, map_on_disk, paths_in, write_files

PROJECT = {
    "task/run.go": "package task\n\nfunc Run() {\n\tif cmd.IgnoreError {\n\t}\n}\n",
    "website/schema.json": """{
  "definitions": {
    "cmd": {
      "ignore_error": {
        "type": "boolean"
      }
    }
  }
}
""",
    "deploy/values.yaml": "web:\n  timeout: 5\n"
    + "  # Filler\n" * 30
    + "gateway:\n  port: 80\n  timeout: 30\n",
    "db/001.sql": "-- Money\nCREATE TABLE IF NOT EXISTS refunds (\n  id int,\n  surcharge int\n);\n",
    "web/site.scss": ".banner {\n  a:hover {\n    text-decoration: wavy;\n  }\n}\n",
    "web/page.html": '{% block body %}\n<form id="newsletter">\n</form>\n{% endblock %}\n',
    "docs/guide.md": "# Guide\n\n## [Rolling back](http://a)\n\n```sh\n# No heading\nundeploy\n```\n\n## B\n",
    "api/cart.proto": "message Basket {\n  string coupon = 1;\n}\n",
    "Makefile": "all:\n\techo\n\npublish: all\n\ttwine upload\n",
}


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("schema does not allow ignore_error", "website/schema.json: definitions.cmd.ignore_error  L4-6"),
        ("gateway timeout", "deploy/values.yaml: gateway.timeout  L35-35"),
        ("surcharge", "db/001.sql: table refunds  L2-5 at L4"),
        ("wavy", "web/site.scss: .banner > a:hover > text-decoration  L3-3"),
        ("newsletter", "web/page.html: block body > form#newsletter  L2-4"),
        ("undeploy", "docs/guide.md: Rolling back  L3-8 at L7"),
        ("coupon", "api/cart.proto: message Basket  L1-3 at L2"),
        ("twine", "Makefile: publish  L4-5 at L5"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_query_names_the_file_the_key_and_the_line(tmp_path, query, row, line_end):
    files = {path: text.replace("\n", line_end) for path, text in PROJECT.items()}
    reply = map_on_disk(tmp_path, files, query=query)
    assert reply.splitlines()[2] == row
    assert "Nothing" not in reply


def test_code_that_holds_the_whole_query_comes_first(tmp_path):
    files = {"run.go": PROJECT["task/run.go"], "ignore_error.yml": "ignore_error: 1"}
    reply = map_on_disk(tmp_path, files, query="ignore_error")
    assert labels_in(reply) == ["[1 match]", "[1 match outside code]"]


def test_the_exclude_argument_applies_to_documents(tmp_path):
    reply = map_on_disk(tmp_path, PROJECT, query="ignore_error", exclude=["*.json"])
    assert (paths_in(reply), reply.splitlines()[-1]) == (["task/run.go"], "Excluded 1 file.")


def test_a_project_of_documents_alone_can_be_searched(tmp_path):
    assert paths_in(map_on_disk(tmp_path, {"db/001.sql": PROJECT["db/001.sql"]}, query="refund")) == [
        "db/001.sql"
    ]


VALUES = {
    Syntax.JSON: ['{"a": "x\\" \\"SECRET\\": 1", "b": ["SECRET"]}', '{"https://me:SECRET@host": 1}'],
    Syntax.YAML: [
        "a: |\n  SECRET: 1\n\n  SECRET: 2\nb: SECRET",
        'a:\n  "text\n  SECRET: 1"',
        "a:\n- SECRET:1\n- >\n  SECRET: 1\n- b: 'x\n    SECRET: 1'",
        "a: !!binary |\n  SECRET: 1",
        "# SECRET: 1\nSECRET0123456789abcdef: 1",
    ],
    Syntax.TOML: [
        'a = """\nSECRET = 1\n[SECRET]\n"""',
        'a = [\n  "SECRET = 1",\n["SECRET"]\n]',
        "# SECRET = 1\na = 1",
    ],
    Syntax.INI: ["a = one \\\nSECRET = 1", "a =\n  SECRET = 1", "a = SECRET\nSECRET==\nSECRET="],
    Syntax.XML: [
        '<add key="b" value="SECRET">SECRET<![CDATA[<SECRET>]]><!-- <SECRET> --></add>',
        """<map key="SECRET" a="<SECRET>" b="c id='SECRET'"/>""",
    ],
    Syntax.TEMPLATE: [
        '<input value="SECRET">SECRET',
        "<!-- <SECRET> -->\n<a>",
        '<script>"<SECRET>"</script>',
    ],
    Syntax.BLOCKS: [
        'a[b="SECRET"] {\n  c: url(SECRET);\n}',
        "a = <<EOF\nSECRET = 1\nSECRET {\nEOF\n",
        "maven('SECRET') {\n  password 'SECRET'\n}",
        "@include theme(SECRET) {\n}\n$a: SECRET {",
    ],
    Syntax.SQL: [
        "INSERT INTO a VALUES ('; create table SECRET');\n-- create table SECRET",
        "COPY a FROM stdin;\n1\tupdate SECRET\n\\.\nSELECT $b$ update SECRET $b$; DROP TABLE a;",
    ],
    Syntax.MARKDOWN: [
        "---\ntoken: SECRET\n---\n# A\n```\n# SECRET\n```\nSECRET",
        "+++\n# SECRET\n+++\n# A\n<!--\n# SECRET\n-->\n\n---\ntoken: SECRET\n---",
    ],
    Syntax.MAKE: ["A = SECRET \\\nSECRET: b\nc:\n\tSECRET=1\ndefine D\nSECRET=1\nendef"],
    Syntax.DOCKER: ["ENV A=SECRET \\\nSECRET B\nRUN SECRET\nRUN <<END\nSECRET C\nEND"],
}


@pytest.mark.parametrize(("syntax", "text"), [(syntax, text) for syntax in VALUES for text in VALUES[syntax]])
def test_no_part_of_a_value_passes_for_a_key(syntax, text):
    names = [name_of(entry, syntax) for entry in entries_in(text, syntax)]
    assert names
    assert "SECRET" not in " ".join(names)


@pytest.mark.parametrize("syntax", Syntax)
def test_a_document_cut_off_anywhere_has_entries_within_its_lines(syntax):
    for text in PROJECT.values():
        for length in range(0, len(text), 5):
            lines = text[:length].count("\n") + 1
            assert all(1 <= each.first <= each.last <= lines for each in entries_in(text[:length], syntax))


@pytest.mark.parametrize(
    "path",
    [
        *(".env", ".env.local", "app/.env.json", "prod.env.yaml", "config/secrets.yml", "credentials.json"),
        *(
            "id_rsa",
            "site.pem",
            "prod.tfvars",
            "terraform.tfstate",
            ".npmrc",
            "passwords.txt",
            "passwords.md",
        ),
        *("k8s/secrets/db.yaml", ".docker/config.json", "serviceAccountKey.json", "package-lock.json"),
    ],
)
def test_only_listed_kinds_of_file_are_read(path):
    assert syntax_of(path) is None


def test_an_edit_is_seen_and_what_was_not_searched_is_said(tmp_path, daemon):
    files = {
        "a.py": "def a(): pass",
        "README.md": "# Zeppelin",
        ".env": "ZEPPELIN=1",
        "big.json": "1\n" * 2**21,
    }
    write_files(tmp_path, files)
    reply = daemon.call("repo_map", cwd=tmp_path, query="zeppelin")
    assert reply.splitlines()[2:] == ["README.md: Zeppelin  L1-1", "Not searched: big.json (over 2 MiB)."]
    write_files(tmp_path, {"README.md": "", "fleet.toml": "[ships]\nzeppelin = 2"})
    assert "fleet.toml: ships.zeppelin  L2-2\nNot" in daemon.call("repo_map", cwd=tmp_path, query="zeppelin")
    assert "big.json" not in daemon.call("repo_map", cwd=tmp_path)
