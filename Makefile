PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo site test lint bench

demo: .venv/.installed
	@$(BIN)/symprob run examples/dentist.prob

site: .venv/.installed
	@$(BIN)/symprob site examples/sets/homework.md examples/sets/quiz.prob -o build/site >/dev/null
	@$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory build/site

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 2

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/.installed-bench
	for script in $(filter-out benchmarks/peers.py,$(wildcard benchmarks/*.py)); do $(BIN)/python $$script || exit; done

$(BIN)/python:
	@$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing symprob into .venv ..." >&2
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q symprob
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@ .venv/.installed

.venv/.installed-bench: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[bench]"
	@touch $@ .venv/.installed
