PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
BIN := $(VENV)/bin

.PHONY: run test test-slow lint benchmarks reports reference

run: $(VENV)/.run
	@$(BIN)/intervalbench compare
	@echo
	@$(BIN)/intervalbench worst-case $(addprefix --method ,im bayes-pymc wald profile optimal)

test: $(VENV)/.dev
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

test-slow: $(VENV)/.dev
	$(BIN)/pytest -n 2 -m slow $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: $(VENV)/.dev $(PEERS)
	PEERS=$(PEERS) $(BIN)/python benchmarks/run.py $(ARGS)

reports: $(VENV)/.dev
	$(BIN)/python reports/build.py $(ARGS)

reference: $(VENV)/.dev
	$(BIN)/python docs/build_reference.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@ $(VENV)/.run

$(PEERS):
	micromamba create --yes --quiet --prefix "$(abspath $@)" --channel conda-forge python=3.12 root_base r-exact r-exact2x2 pip
	$@/bin/pip install --quiet astropy gammapy "regions<0.12" pyhf statsmodels
