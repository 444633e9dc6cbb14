PYTHON ?= python3
BIN := .venv/bin
NEWEST := .venv/newest
# Test workers already fill the cores, and their own threads would only compete.
ONE_THREAD := OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1

.PHONY: demo test test-newest docs dist screenshot

demo: .venv/installed
	$(BIN)/sktwmhi demo --out demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(ONE_THREAD) $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# A newcomer's install: the newest Python and libraries, not editable, and without torch.
test-newest:
	rm -rf $(NEWEST) build
	micromamba create --yes --quiet --prefix $(CURDIR)/$(NEWEST) --channel conda-forge python pip
	sed -n '/^install_requires/,/^$$/s/^ \+//p' setup.cfg | grep -Ev '^(torch|skorch)' > $(NEWEST)/needs.txt
	$(NEWEST)/bin/python -m pip install --quiet --no-compile -r $(NEWEST)/needs.txt pytest
	$(NEWEST)/bin/python -m pip install --quiet --no-deps .
	$(NEWEST)/bin/sktwmhi demo --out $(NEWEST)/demo
	$(ONE_THREAD) $(NEWEST)/bin/pytest -q tests/video tests/datasets

docs: .venv/installed-dev
	$(BIN)/sphinx-build -W --keep-going -b html docs docs/_build/html

dist: .venv/installed-dev
	$(BIN)/python -m build

screenshot: demo .venv/installed-dev
	$(BIN)/python docs/screenshot.py demo/report.html

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
