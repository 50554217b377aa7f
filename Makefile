# `make demo` and `make test` need only Python 3.11+ and make: they install the rest into .venv.

PYTHON ?= python3 python python3.14 python3.13 python3.12 python3.11
PYTEST_ARGS ?= -n auto

BIN := .venv/bin
# Agents say `python`, which many machines have only in a virtual environment.
RUN := PATH="$$PWD/$(BIN):$$PATH"
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps
# Wheels only: building a source package would fetch its build tools, unlocked.
INSTALL_LOCKED := $(PIP) --require-hashes --only-binary :all:
# An editable install has no bytecode. Under PYTHONDONTWRITEBYTECODE, each run in a test would compile it all.
COMPILE := $(BIN)/python -m compileall -q evaluator
LOCK := uv pip compile --quiet --universal --generate-hashes --python-version 3.11 --no-header $(LOCK_ARGS)

.PHONY: demo test test-fast lint lock

demo: .venv/runtime.stamp
	$(RUN) agent-eval run cases/orders

test: .venv/dev.stamp
	$(COMPILE)
	$(RUN) python -m pytest $(PYTEST_ARGS)

test-fast: .venv/dev.stamp
	$(RUN) python -m pytest -m "not (subprocess or sdk or browser or docker)" $(PYTEST_ARGS)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	$(LOCK) pyproject.toml --output-file requirements/runtime.txt
	$(LOCK) pyproject.toml --group dev --constraints requirements/runtime.txt --output-file requirements/dev.txt
	$(LOCK) --group backend --constraints requirements/dev.txt --output-file requirements/backend.txt
	$(LOCK) --group frameworks --output-file requirements/frameworks.txt

$(BIN)/pip:
	@for python in $(PYTHON); do \
	  if "$$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then \
	    echo "$$python -m venv .venv"; exec "$$python" -m venv .venv; \
	  fi; \
	done; \
	echo "Found no Python 3.11 or newer that can make a virtual environment (tried: $(PYTHON))." >&2; \
	echo "Install one (Debian and Ubuntu: python3-venv), or name it: make PYTHON=/path/to/python" >&2; \
	exit 1

.venv/runtime.stamp: pyproject.toml requirements/runtime.txt requirements/backend.txt | $(BIN)/pip
	$(INSTALL_LOCKED) -r requirements/runtime.txt -r requirements/backend.txt
	$(PIP) --no-index --no-build-isolation --editable .
	@touch $@

.venv/dev.stamp: requirements/dev.txt .venv/runtime.stamp
	$(INSTALL_LOCKED) -r requirements/dev.txt
	@touch $@
