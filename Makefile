PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Python compiles the quarter of the files that it uses, unless it is told to keep no bytecode.
BYTECODE := $(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python $(BYTECODE) -c constraints.txt
COMPILE := $(BIN)/python -m compileall -q evalshape assets pipelines

.PHONY: demo test lint docs constraints

demo: $(VENV)/.installed
	$(BIN)/evalshape demo

# In the order of their folders, the slow files come first. tests/conftest.py makes the groups.
test: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --dist loadgroup --no-loadscope-reorder

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	VENV=$(abspath $(VENV)) .ci/check-source --prove

docs: $(VENV)/.installed
	$(BIN)/python -m evalshape.warehouse.dictionary > docs/reference/data-dictionary.md

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml -o constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "evalshape needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	$(COMPILE)
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e '.[dev]'
	$(COMPILE)
	@touch $@ $(VENV)/.installed
