PYTHON ?= python3
BIN := .venv/bin

.PHONY: experiment test lint bench calibrate gallery

experiment: .venv/.installed
	@$(BIN)/minimax-sim run "$$NAME" $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

calibrate: .venv/.installed
	$(BIN)/python -m calibration $(ARGS)

gallery: .venv/.installed
	$(BIN)/python docs/build.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -m compileall -q sim
	@touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[cluster,$*]"
	@$(BIN)/python -m compileall -q sim
	@touch $@ .venv/.installed
