PYTHON := .venv/bin/python
NATIVE := $(wildcard native/*/*.c native/*/*.h)

BENCHMARKS := scan accounting queries live load history cleanup freeing duplicates marks page browse code tabs binary
BESIDE_AIDER = $(if $(AIDER),--aider $(AIDER))

.PHONY: run test lint bench docs ranks packages extension binary bundle
.PHONY: test-page test-e2e test-installs test-trials test-lowest test-newest
.PHONY: check-macos check-schemas check-system check-workflows release-platform release-shared release-draft

run: .venv/installed
	@.venv/bin/elbowroom open "$${DIR:-$$HOME}"

# The tests start hundreds of processes, which would each compile the source if Python may not cache it.
test: .venv/installed-dev
	$(PYTHON) -m compileall -q native protocol services
	$(PYTHON) -m pytest --numprocesses=auto --maxprocesses=4 -m "not browser"

test-page: .venv/installed-dev
	$(PYTHON) -m pytest --numprocesses=auto --maxprocesses=4 -m browser

lint: .venv/installed-dev node_modules/.package-lock.json
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	.venv/bin/lint-imports
	npm run --silent lint
	clang-format --dry-run --Werror $$(git ls-files '*.c' '*.h')
	for build in "-DWALK_PORTABLE native/walk/*.c" $(patsubst %,"%*.c",$(sort $(dir $(NATIVE)))); do \
	  $(CC) -std=c11 -O2 -Wall -Wextra -Werror -pthread -shared -fPIC $$build -o /dev/null \
	    -isystem "$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')" || exit; \
	done

bench: binary
	for name in $(BENCHMARKS); do $(PYTHON) -m tests.benchmarks.$$name || exit; done
	$(if $(ARTICLES),$(PYTHON) -m tests.benchmarks.notes --articles $(ARTICLES))
	$(PYTHON) -m tests.benchmarks.masking $(if $(ARTICLES),--articles $(ARTICLES))
	$(if $(FIXTURES),$(PYTHON) -m tests.benchmarks.notes --fixtures $(FIXTURES))
	$(if $(PROJECT),$(PYTHON) -m tests.benchmarks.code $(PROJECT) $(BESIDE_AIDER))
	$(if $(REFERENCES),$(PYTHON) -m tests.benchmarks.code_callers $(REFERENCES))
	$(if $(HISTORIES),$(PYTHON) -m tests.benchmarks.code_recall $(BESIDE_AIDER) $(HISTORIES))
	$(if $(HISTORIES),$(PYTHON) -m tests.benchmarks.code_tests $(HISTORIES))
	$(if $(HISTORIES),$(PYTHON) -m tests.benchmarks.code_bodies $(HISTORIES))
	$(if $(HISTORIES),$(PYTHON) -m tests.benchmarks.code_locate $(QUERIES) $(HISTORIES))

node_modules/.package-lock.json: package-lock.json
	npm ci --silent

docs: .venv/installed-dev
	$(PYTHON) -m tests.manual.reference
	$(PYTHON) -m deploy.packages plugin

ranks: .venv/installed-dev
	$(PYTHON) -m tests.support.ranks

packages: .venv/installed-dev
	rm -f dist/elbowroom-*.whl dist/elbowroom-*.tar.gz
	$(PYTHON) -m build --quiet --no-isolation

extension:
	python3 deploy/extension/build.py dist

binary: packages
	deploy/binary/build $(PYTHON) dist/elbowroom-*.whl

bundle: packages
	$(PYTHON) -m deploy.packages bundle dist

# A release is made in dist/release: each platform's wheel and binary, and then what all platforms share.
release-platform: binary .venv/installed-ci
	$(PYTHON) -m cibuildwheel --output-dir dist/release
	tar -czf "dist/release/elbowroom-$$(uname -s)-$$(uname -m).tar.gz" -C dist elbowroom

release-shared: .venv/installed-dev
	$(PYTHON) -m build --quiet --no-isolation --sdist --outdir dist/release
	$(PYTHON) deploy/extension/build.py dist/release
	$(PYTHON) -m deploy.packages bundle dist/release --repository "$(or $(REPOSITORY),$(error Set REPOSITORY=OWNER/NAME))"

release-draft: .venv/installed
	test "elbowroom $(TAG:v%=%)" = "$$(.venv/bin/elbowroom --version)"
	gh release create "$(TAG)" --draft --verify-tag --notes-file CHANGELOG.md dist/release/*

# Each file names its published schema, which this downloads.
check-schemas: .venv/installed-ci
	for file in plugin.json mcp.json dist/release/server.json; do \
	  .venv/bin/check-jsonschema --schemafile "$$(jq --raw-output '."$$schema"' $$file)" $$file || exit; \
	done

check-workflows:
	actionlint
	zizmor --offline --pedantic --quiet .github

check-system: .venv/installed-dev
	.venv/bin/elbowroom health --check
	$(PYTHON) -m pytest tests/trials/test_against_du.py

test-e2e: .venv/installed-dev
	$(PYTHON) -m pytest --numprocesses=auto --maxprocesses=4 tests/e2e

test-installs: binary bundle
	$(PYTHON) -m pytest tests/installs

test-trials: .venv/installed-dev
	$(PYTHON) -m pytest --numprocesses=auto --maxprocesses=4 tests/trials

test-lowest: .venv/installed-ci
	.ci/core-tests lowest $(PYTHON) lowest-direct

test-newest: .venv/installed-ci
	micromamba create --quiet --yes --prefix "$(CURDIR)/build/python" --channel conda-forge python
	.ci/core-tests newest build/python/bin/python highest

check-macos: .venv/installed-ci
	.ci/macos 3.11 3.15

$(PYTHON):
	python3 -m venv .venv

.venv/installed: pyproject.toml $(NATIVE) | $(PYTHON)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@

.venv/installed-ci: .ci/requirements.txt | $(PYTHON)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
	@touch $@
