PYTHON ?= python3
BIN := .venv/bin
UV := .tools/bin/uv
READY := .venv/.installed

.PHONY: install demo test lint

install: $(READY)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv

# These folders install inside `lemmend`. Editors and mypy cannot follow that mapping, so the checkout gets links.
LINKS := lemmend/flows lemmend/tasks lemmend/expectations
$(LINKS):
	ln -s ../$(@F) $@

$(READY): pyproject.toml uv.lock | $(UV) $(LINKS)
	$(UV) sync --locked --python $(PYTHON)
	$(BIN)/python -m compileall -q lemmend flows tasks expectations
	touch $@

demo: $(READY)
	$(BIN)/lemmend run

# The tests start many processes, which share the cores and should not each compile the source.
test: $(READY)
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 3 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy lemmend evaluation training benchmarks
