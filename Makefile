PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/ready
	$(BIN)/seint app

test: .venv/ready-test
	$(BIN)/python -m pytest

lint: .venv/ready-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# make bench ARGS="--data DIR pair sampling"
bench: .venv/ready-test
	$(BIN)/python -m benchmarks $(ARGS)

.venv/ready: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/ready-%: .venv/ready
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
