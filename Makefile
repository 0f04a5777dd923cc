PYTHON ?= python3
BIN := .venv/bin

# These limit `make reproduce`. Set here, they are not taken from the environment.
SEEDS =
HOURS =
DATA =
METHODS =
EXPERIMENTS =
LAUNCHER =

.PHONY: install quick reproduce benchmark test

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 14) else "sslbench needs Python 3.11 to 3.13: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	sh scripts/install_torch.sh $(BIN)/pip
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@

quick: install
	$(BIN)/python -m sslbench -m experiment=quick
	$(BIN)/python -m sslbench report

reproduce: install
	$(BIN)/python -m sslbench reproduce $(if $(SEEDS),--seeds '$(SEEDS)') $(if $(HOURS),--hours '$(HOURS)') \
		--data '$(DATA)' --methods '$(METHODS)' --experiments '$(EXPERIMENTS)' \
		--launcher '$(LAUNCHER)'

benchmark: install
	$(BIN)/python -m scripts.benchmarks.methods
	$(BIN)/python -m scripts.benchmarks.rivals
	$(BIN)/python -m scripts.benchmarks.engine tuning lambda module precision
	$(BIN)/python -m scripts.benchmarks.arithmetic
	$(BIN)/python -m scripts.benchmarks.shortcuts
	$(BIN)/python -m scripts.benchmarks.interfaces
	$(BIN)/python -m scripts.benchmarks.memory
	$(BIN)/python -m scripts.benchmarks.report
	$(BIN)/python -m scripts.benchmarks.predict --rows 10000 100000
	$(BIN)/python -m scripts.benchmarks.predict --rows 10000 --classes 5
	$(BIN)/python -m scripts.benchmarks.predict --rows 10000 --words 30
	$(BIN)/python -m scripts.benchmarks.predict --rows 20000 1000000 --next 25 --accept 0.95
	$(BIN)/python -m scripts.benchmarks.sweep

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
