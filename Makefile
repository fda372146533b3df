PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: book test test-published lab lint store benchmarks battery clean

book: $(READY)  ## Run every chapter and build the site; a warning is an error
	$(BIN)/jupyter-book build .
	@echo "Open file://$(CURDIR)/_build/html/index.html"

test: $(READY)  ## Run the tests, and compare every notebook with its stored outputs
	$(BIN)/pytest

test-published: $(READY)  ## After make book: try the site, JupyterLab and the wheel; needs Chromium
	$(BIN)/pytest tests/published

lab: $(READY)  ## Open the chapters in JupyterLab
	$(BIN)/jupyter lab book

lint: $(READY)  ## Check style, types and the layering of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

store: $(READY)  ## Store new outputs: make store NOTEBOOK=book/01-first-network.ipynb
	$(BIN)/python book/_support/store.py $(NOTEBOOK)

benchmarks: $(READY)  ## Time the package against its peers
	$(BIN)/python -m pip install --quiet --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks

battery: $(READY)  ## Try every default on ordinary problems, against simple rivals
	$(BIN)/python -m benchmarks.battery
	$(BIN)/python -m benchmarks.accuracy
	$(BIN)/python -m benchmarks.coverage

clean:
	rm -rf _build

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
