PYTHON ?= python3
MODEL ?= demo
export MODEL
# A few problems that between them have every task. `make bench PROBLEMS=` runs all of them.
PROBLEMS ?= $(if $(filter file:%,$(MODEL)),,trailing_zeros or sequence_detector or round_robin_arbiter or sliced_adder)
ARGS ?=

BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# .venv/installed-NAME records that the extra NAME is installed. `base` is the package alone.
INSTALLED := .venv/installed
BENCH_EXTRAS := $(if $(filter hf:%,$(firstword $(MODEL))),hf) $(if $(findstring gnn4ip:,$(ARGS)),gnn4ip)
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: bench test quick lint certify setup base icarus
# Two pips must not write to one environment at once.
.NOTPARALLEL:

bench: base $(BENCH_EXTRAS:%=$(INSTALLED)-%)
	$(BIN)/pytest --hwgen-model="$$MODEL" -n auto -k "$(PROBLEMS)" $(ARGS)

test: setup
	$(BIN)/pytest -n auto $(ARGS)

quick: setup
	$(BIN)/pytest tests -m "not slow" -n auto $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

certify: base
	$(BIN)/hwgen check $(ARGS)

docs/builtin.md: $(wildcard problems/*/*/figures.json) | base
	{ sed '/^| problem /,$$d' $@; $(BIN)/hwgen list --markdown; } > $@.new && mv $@.new $@

# Everything that the tests and linters need.
setup: base $(addprefix $(INSTALLED)-,dev train gnn4ip hf)

base: icarus $(INSTALLED)-base

$(INSTALLED)-%: $(INSTALLED)-base
	@echo "Installing the $* extra.$(if $(filter dev,$*),, PyTorch takes minutes and some gigabytes the first time.)"
	$(INSTALL) '.[$*]'
	touch $@

$(INSTALLED)-base: pyproject.toml constraints.txt hatch_build.py
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo "Python 3.11 or newer is needed. Name one with PYTHON=..."; exit 1; }
	@# Debian and Ubuntu ship venv, and the shared library that cocotb loads, as packages of their own.
	@if $(PYTHON) -c 'import sys; sys.exit(sys.base_prefix != "/usr")' && command -v apt-get >/dev/null; then \
	  v=$$($(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])'); \
	  dpkg -s python$$v-venv libpython$$v >/dev/null 2>&1 || \
	  { $(SUDO) apt-get update && $(SUDO) apt-get install -y python$$v-venv libpython$$v; }; \
	fi
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv. The first time takes a minute or two."
	$(INSTALL) .
	touch $@

icarus:
	@if command -v iverilog >/dev/null; then :; \
	elif command -v apt-get >/dev/null; then $(SUDO) apt-get update && $(SUDO) apt-get install -y iverilog; \
	elif command -v dnf >/dev/null; then $(SUDO) dnf install -y iverilog; \
	elif command -v pacman >/dev/null; then $(SUDO) pacman -S --noconfirm iverilog; \
	elif command -v brew >/dev/null; then brew install icarus-verilog; \
	elif command -v conda >/dev/null; then conda install -y -c conda-forge iverilog; \
	else echo "Install Icarus Verilog 11, 12 or 13, put it on PATH, and run make again."; exit 1; fi
