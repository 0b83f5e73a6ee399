PYTHON ?= python3
BIN := .venv/bin
UV := .tools/bin/uv
READY := .venv/.installed

.PHONY: install demo test lint

install: $(READY)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --python $(PYTHON)
	touch $@

demo: $(READY)
	$(BIN)/lemmend run

test: $(READY)
	$(BIN)/pytest -q

# mypy cannot follow setuptools' package-dir mapping, so it checks a copy laid out as installed.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@set -e; tree=$$(mktemp -d); trap 'rm -rf "$$tree"' EXIT; \
	cp -R lemmend training benchmarks "$$tree"; cp -R flows tasks expectations "$$tree/lemmend"; cd "$$tree"; \
	"$(CURDIR)/$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" --cache-dir "$(CURDIR)/.mypy_cache" \
		lemmend training benchmarks
