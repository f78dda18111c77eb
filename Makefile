ifeq ($(OS),Windows_NT)
PYTHON ?= py
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
BENCHMARKS := layers speed scale files reading raw_text typed_text slips plugins methods review server entities syntax outside

.PHONY: demo test lint check-packages check-versions bench bench-quick

demo: .venv/with-base
	$(BIN)/ensemble-tagger run configs/quickstart.yaml --out runs/quickstart
	echo "The old man books a flight to Shillong." | $(BIN)/ensemble-tagger tag runs/quickstart/model.etm

test: .venv/with-test
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/with-all .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-packages: .venv/with-lint
	PATH="$(CURDIR)/$(BIN):$$PATH" bash .ci/check-packages wheel sdist git

check-versions: .venv/with-lint
	PATH="$(CURDIR)/$(BIN):$$PATH" bash .ci/check-versions

bench: .venv/with-all .venv/with-bench
	$(BIN)/python -m benchmarks.accuracy
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

bench-quick: .venv/with-bench
	$(BIN)/python -m benchmarks.accuracy --quick
	$(BIN)/python -m benchmarks.speed

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/with-%: setup.cfg | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	touch $@
