PYTHON ?= python3
BIN := .venv/bin
SYNC := $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode --python $(BIN)/python
COMPILE := $(BIN)/python -m gaitstream.vision.loops

.PHONY: install demo test lint bench

install: .venv/.installed

demo: .venv/.installed
	$(BIN)/gaitstream demo

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit("gaitstream needs Python 3.11 or later: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'uv>=0.14,<0.15'

.venv/.installed: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --no-dev
	$(COMPILE)
	@touch $@

.venv/.installed-dev: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC)
	$(COMPILE)
	@touch $@ .venv/.installed
