PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PYTEST_FLAGS ?=

.PHONY: demo test test-long lint clean

demo: $(VENV)/.has-treegrade
	$(BIN)/treegrade demo

test: $(VENV)/.has-test
	$(BIN)/pytest -n auto --dist worksteal $(PYTEST_FLAGS)

test-long: export TREEGRADE_THOROUGH = 1
test-long: test

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf $(VENV)

$(VENV)/.has-treegrade: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.has-test: $(VENV)/.has-treegrade
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@

$(VENV)/.has-lint: $(VENV)/.has-test
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@
