PYTHON ?= python3
BIN := .venv/bin
NEWEST := .venv/newest
# Test workers already fill the cores, and their own threads would only compete.
ONE_THREAD := OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1

# The body model's two files are in Google's own wheel, which is unpacked but never installed.
MODELS := .models
WITH_MODELS := SKTWMHI_MODELS="$${SKTWMHI_MODELS:-$(CURDIR)/$(MODELS)}"
define UNPACK
import glob, pathlib, zipfile; wheel = zipfile.ZipFile(glob.glob("$(MODELS)/*.whl")[0]); \
[pathlib.Path("$(MODELS)", name).write_bytes(wheel.read(member)) for member in wheel.namelist() \
if (name := member.split("/")[-1]) in ("pose_detection.tflite", "pose_landmark_full.tflite")]
endef
define NEEDS
import configparser; setup = configparser.ConfigParser(); setup.read("setup.cfg"); \
[print(line) for line in setup["options"]["install_requires"].strip().splitlines() \
if not line.startswith(("torch", "skorch"))]
endef

.PHONY: app demo test test-newest docs dist screenshot accuracy speed

demo: .venv/installed
	$(MAKE) --no-print-directory $(MODELS)/unpacked || echo "The demo goes on without the body model."
	$(WITH_MODELS) $(BIN)/sktwmhi demo --out demo

app: .venv/installed
	$(MAKE) --no-print-directory $(MODELS)/unpacked || echo "The app goes on without the body model."
	$(WITH_MODELS) $(BIN)/sktwmhi app

test: .venv/installed-dev $(MODELS)/unpacked
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(WITH_MODELS) $(ONE_THREAD) $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# A newcomer's install: the newest Python and libraries, not editable, and without torch.
test-newest:
	rm -rf $(NEWEST) build
	micromamba create --yes --quiet --prefix $(CURDIR)/$(NEWEST) --channel conda-forge python pip
	$(NEWEST)/bin/python -c '$(NEEDS)' > $(NEWEST)/needs.txt
	$(NEWEST)/bin/python -m pip install --quiet --no-compile --prefer-binary -r $(NEWEST)/needs.txt \
		pytest playwright
	$(NEWEST)/bin/python -m pip install --quiet --no-deps .
	$(WITH_MODELS) $(NEWEST)/bin/sktwmhi demo --out $(NEWEST)/demo
	$(ONE_THREAD) $(NEWEST)/bin/pytest -q tests/video tests/datasets tests/app/test_server.py

docs: .venv/installed-dev $(MODELS)/unpacked
	$(WITH_MODELS) $(BIN)/sphinx-build -W --keep-going -b html docs docs/_build/html

accuracy: .venv/installed-dev $(MODELS)/unpacked
	for script in real_tells tell real_video accuracy unlike pitch_templates accuracy_methods \
		search forms split; do \
		$(WITH_MODELS) $(BIN)/python benchmarks/$$script.py || exit; done
	$(WITH_MODELS) $(BIN)/python benchmarks/papers_pipeline.py frozen

speed: .venv/installed-dev $(MODELS)/unpacked
	$(WITH_MODELS) $(BIN)/python benchmarks/performance.py

dist: .venv/installed-dev
	$(BIN)/python -m build

screenshot: .venv/installed-dev
	$(BIN)/python docs/screenshot.py

$(MODELS)/unpacked: | .venv/installed
	$(BIN)/python -m pip download --quiet --retries 1 --no-deps --only-binary :all: --dest $(MODELS) \
		--platform manylinux_2_28_x86_64 --python-version 3.11 mediapipe==0.10.21
	$(BIN)/python -c '$(UNPACK)'
	rm $(MODELS)/*.whl
	touch $@

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --prefer-binary --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --prefer-binary --editable ".[dev]"
	touch $@
