PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# PyPI's PyTorch for Linux brings gigabytes of CUDA. Without an NVIDIA driver, it comes from PyTorch's index of CPU
# builds instead, unless pip has been given indexes of its own. If that index cannot be reached, PyPI's is installed.
OWN_CHOICE = $(shell command -v nvidia-smi || $(PYTHON) -m pip config list | grep index)
TORCH_INDEX ?= $(if $(OWN_CHOICE),,https://download.pytorch.org/whl/cpu)

.PHONY: demo test lint develop

demo: .venv/installed
	$(BIN)/relatum demo

test: develop
	$(BIN)/pytest

lint: develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

develop: .venv/installed-dev

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	-$(if $(TORCH_INDEX),$(INSTALL) --no-deps --retries 1 --index-url $(TORCH_INDEX) torch)
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev,ray,syntax]'
	touch $@
