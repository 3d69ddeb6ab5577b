PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install app demo test test-all lint

install: $(READY)

$(READY): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

app: $(READY)
	$(BIN)/plotcheck --app

# plotcheck exits 1 when it has findings, which is what the demo is for.
demo: $(READY)
	$(BIN)/plotcheck examples/the-night-bakery.txt; test $$? -eq 1

test: $(READY)
	$(BIN)/python -m pytest -q -m "not slow"

test-all: $(READY)
	$(BIN)/python -m pytest -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
