"""Each real tool fills its cache, `clean` takes all that is starred, and what was installed still runs."""

from pathlib import Path

from tests.support.daemon import elbowroom
from tests.support.programs import installed
from tests.trials.real_tools import NODE_PROJECT, PYTHON, shell
from tests.trials.registries import GREETING, crate, write


def greets(*commands):
    for command in commands:
        assert GREETING in shell(command).splitlines(), command


def filled(*patterns):
    """Those of these folders in the home folder that hold a file."""
    return [pattern for pattern in patterns if any(path.is_file() for path in Path().glob(f"{pattern}/**/*"))]


def clean(*, takes, spares=()):
    """Deletes all that is starred."""
    assert filled(*takes, *spares) == [*takes, *spares]
    done = elbowroom("clean", "--yes", "--permanent")
    assert done.returncode == 0, done.stdout + done.stderr
    assert filled(*takes, *spares) == [*spares], done.stdout


def test_npm():
    installed("npm")
    write(Path("site"), NODE_PROJECT)
    greets("npx --yes greet")
    shell("npm install --global --prefix ~/.local greet && cd site && npm install")
    clean(takes=[".npm/_cacache", ".npm/_npx"])
    greets("greet", "site/node_modules/.bin/greet", "npx --yes greet@1.0.0")


def test_pnpm_with_a_store_that_projects_are_hard_linked_to():
    installed("pnpm")
    write(Path("site"), NODE_PROJECT)
    shell("cd site && pnpm install")
    clean(takes=[".local/share/pnpm/store/*/files", ".cache/pnpm"])
    greets("site/node_modules/.bin/greet", "pnpm dlx greet")


def test_pnpm_with_global_commands_and_the_global_virtual_store():
    installed("pnpm")
    write(Path("site"), NODE_PROJECT | {"pnpm-workspace.yaml": "enableGlobalVirtualStore: true\n"})
    write(Path("later"), NODE_PROJECT)
    greets("pnpm dlx greet")
    shell("pnpm add --global greet && cd site && pnpm install")
    clean(takes=[".local/share/pnpm/store/*/files"], spares=[".local/share/pnpm/store/*/links"])
    greets("greet", "site/node_modules/.bin/greet", "pnpm dlx greet")
    greets("cd later && pnpm install && node_modules/.bin/greet")


def test_yarn():
    installed("yarn")
    write(Path("site"), NODE_PROJECT)
    shell("yarn global add --prefix ~/.yarn greet && cd site && yarn install")
    clean(takes=[".cache/yarn"])
    greets("greet", "site/node_modules/.bin/greet", "cd site && yarn install --force && yarn --silent greet")


def test_pip():
    write(Path("study"), {"requirements.txt": "greet\n"})
    shell(f"{PYTHON} -m venv --without-pip study/.venv")
    install = f"{PYTHON} -m pip --python study/.venv install --force-reinstall -r study/requirements.txt"
    shell(install)
    clean(takes=[".cache/pip"])
    greets("study/.venv/bin/greet", f"{install} && study/.venv/bin/greet")


def uv_project(mode):
    write(Path(mode), {"requirements.txt": "greet\n"})
    shell(f"cd {mode} && uv venv --python {PYTHON} && uv pip install --link-mode {mode} -r requirements.txt")
    return f"{mode}/.venv/bin/greet"


def test_uv_with_tools_copies_and_hard_links():
    installed("uv")
    once = f"uv tool run --python {PYTHON} greet"
    greets(once)
    shell(f"uv tool install --python {PYTHON} greet")
    projects = [uv_project(mode) for mode in ("copy", "hardlink", "clone")]
    clean(takes=[".cache/uv"])
    greets("greet", once, *projects)


def test_uv_with_symbolic_links_into_its_cache():
    installed("uv")
    project = uv_project("symlink")
    shell(f"{PYTHON} -m pip download --dest downloads greet")
    clean(takes=[".cache/pip"], spares=[".cache/uv"])
    greets(project)


def test_poetry(registry):
    installed("poetry")
    project = f"""
        [tool.poetry]
        package-mode = false
        dependencies = {{ python = "^3.9", greet = "1.0.0" }}
        source = [{{ name = "trial", url = "{registry}/python", priority = "primary" }}]
    """
    write(Path("study"), {"pyproject.toml": project})
    shell(f"cd study && poetry env use {PYTHON} && poetry install")
    clean(
        takes=[".cache/pypoetry/cache", ".cache/pypoetry/artifacts"], spares=[".cache/pypoetry/virtualenvs"]
    )
    greets("cd study && poetry run greet")


def conda_environment(registry, name, options=""):
    shell(f"micromamba create --yes --name {name} --override-channels -c {registry}/conda {options} greet")
    return f"micromamba/envs/{name}/bin/greet"


def test_micromamba_with_copies_and_hard_links(registry):
    installed("micromamba")
    commands = conda_environment(registry, "linked"), conda_environment(registry, "copied", "--always-copy")
    clean(takes=["micromamba/pkgs"])
    greets(*commands, conda_environment(registry, "later"))


def test_micromamba_with_symbolic_links_into_its_cache(registry):
    installed("micromamba")
    command = conda_environment(registry, "linked", "--always-softlink")
    shell(f"{PYTHON} -m pip download --dest downloads greet")
    clean(takes=[".cache/pip"], spares=["micromamba/pkgs"])
    greets(command)


def test_cargo():
    installed("cargo")
    write(Path("wave"), crate("wave"))
    shell("cd wave && git init && git add . && git -c user.name=a -c user.email=a@example.test commit -m a")
    write(Path("engine"), crate("engine"))
    with open("engine/Cargo.toml", "a") as manifest:
        manifest.write('[dependencies]\ngreet = { version = "1", registry = "trial" }\n')
        manifest.write(f'wave = {{ git = "{Path("wave").resolve().as_uri()}" }}\n')
    shell("cargo install --debug --registry trial greet && cd engine && cargo build")
    clean(takes=[".cargo/registry", ".cargo/git"])
    greets("greet", "engine/target/debug/engine", "cd engine && cargo run")


def test_go():
    installed("go")
    shell("go telemetry off && go install example.test/greet@v1.0.0")
    clean(takes=["go/pkg/mod", ".cache/go-build"])
    greets("greet")
    shell("go mod download example.test/greet@v1.0.0")


def test_go_with_a_fuzz_corpus():
    installed("go")
    shell("go telemetry off && go list internal/goarch")
    # Real fuzzing would first compile much of the standard library.
    write(Path(".cache/go-build/fuzz"), {"example.test/greet/FuzzWord/0a": 'go test fuzz v1\nstring("a")\n'})
    clean(takes=[".cache/go-build/??"], spares=[".cache/go-build/fuzz"])
    shell("go list internal/goarch")
    assert filled(".cache/go-build/??")
