# Every target first sets up what it needs in .venv.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# Starts are slow without bytecode. uv compiles what it installs, and PyTorch is compiled as it is used.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[all]'
TORCH := $(BIN)/python -m pip install --quiet --no-deps --no-compile --retries 1

.PHONY: demo test test-slow lint eval
.DELETE_ON_ERROR:

demo: .venv/installed
	$(BIN)/skillsift route "pull the table out of this PDF"

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal -m slow $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

eval: .venv/installed
	$(BIN)/skillsift eval --cases eval/cases/starter.yaml \
		--min hit1=80 --min recall5=97 --min kept=85 --min quiet=85 --max size=3 $(ARGS)

# PyPI's PyTorch for Linux brings gigabytes of CUDA, so look for PyTorch's own CPU build first.
$(BIN)/uv:
	@command -v $(PYTHON) >/dev/null || { echo "$(PYTHON) was not found: install it, or run make PYTHON=/path/to/it"; exit 1; }
	$(PYTHON) -m venv .venv
	@echo "Installing PyTorch"
	@$(TORCH) torch --index-url https://download.pytorch.org/whl/cpu \
		|| echo "No CPU build of PyTorch was found, so the usual one will be installed."
	$(BIN)/python -m pip install -qq uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL)
	$(BIN)/python -m compileall -q router
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --group dev
	@touch $@
