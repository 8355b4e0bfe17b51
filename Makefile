BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable

# A sourced ROS brings its own Python and rclpy, which the one from PyPI must never be laid over.
ifdef ROS_DISTRO
PYTHON ?= python3
VENV_FLAGS := --system-site-packages
else
PYTHON ?= $(firstword $(shell command -v python$(file <.python-version)) python3)
ROS_EXTRA := ros
ALSO_ROS := ,ros
endif

# Tests start many processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test lint compiled bench figures

setup: .venv/tf

demo: .venv/core
	$(BIN)/packhunt run house --pictures runs/demo

lint: .venv/everything
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Once, before each of pytest's workers would do it.
compiled: .venv/tf
	$(BIN)/pytest --collect-only -qq >/dev/null

test: lint compiled
	$(BIN)/pytest -m "not real_time" --numprocesses 3 --dist loadgroup
	$(BIN)/pytest -m real_time --numprocesses 2 --dist loadgroup

bench: .venv/peers
	$(BIN)/python benchmarks/speed.py

figures: .venv/peers
	$(BIN)/python benchmarks/figures.py $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV_FLAGS) .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv; this takes a minute or so."
	$(INSTALL) '.[$(ROS_EXTRA)]'
	@touch $@

.venv/everything: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv, with torch; this takes a few minutes."
	$(INSTALL) '.[train,ray,dev$(ALSO_ROS)]'
	@touch $@ .venv/core

.venv/tf: .venv/everything
ifndef ROS_DISTRO
	! $(BIN)/python -c 'import rclpy' 2>/dev/null || tools/tf2_msgs/install.sh .venv
endif
	@touch $@

.venv/peers: .venv/tf
	$(INSTALL) '.[bench]'
	@touch $@
