PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
NOTEBOOKS ?= $(sort $(wildcard notebooks/*.ipynb))
SOURCE := $(CURDIR)/_build/source

export PATH := $(BIN):$(PATH)
export TQDM_DISABLE := 1
# Threads that spin while they wait make training many times slower on a busy machine.
export OMP_WAIT_POLICY ?= passive

.PHONY: book html setup check test refresh bench clean

# Run each notebook into the folder $(1), with papermill's options $(2).
define execute
	@mkdir -p $(1)
	@for notebook in $(NOTEBOOKS); do \
	  echo "Running $$notebook $(2)"; \
	  $(BIN)/papermill $$notebook $(1)/$$(basename $$notebook) --cwd notebooks \
	    --no-progress-bar --log-level WARNING $(2) || exit 1; \
	done
endef

define stage
	@rm -rf $(SOURCE) _build/html _build/.doctrees && mkdir -p $(SOURCE)/notebooks
	@cp -R book _config.yml $(SOURCE) && cp notebooks/*.ipynb $(SOURCE)/notebooks
endef

define render
	$(BIN)/jupyter-book build $(SOURCE) --path-output . --toc $(SOURCE)/book/_toc.yml -W --keep-going -q
	@echo "The book is at $(CURDIR)/_build/html/index.html"
endef

book: setup  ## run every notebook and render the book; tracked files stay as they are
	$(stage)
	$(call execute,$(SOURCE)/notebooks)
	$(render)

html: setup  ## render the book from the notebooks' stored outputs
	$(stage)
	$(render)

setup: .venv/.installed  ## create .venv

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

check: setup  ## lint, types and unit tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -m "not notebook"

test: check  ## also every notebook, at book scale and at quick scale, and the rendering
	$(BIN)/pytest -m notebook
	$(BIN)/pytest --nbval-lax --nbval-current-env --nbval-cell-timeout 1200 $(NOTEBOOKS)
	$(call execute,_build/quick,-p scale quick)
	$(stage)
	$(render)

refresh: export LINKML_REFRESH := 1
refresh: setup  ## store new outputs in the notebooks, and long results in data/
	$(call execute,_build/refresh)
	@for notebook in $(NOTEBOOKS); do cp _build/refresh/$$(basename $$notebook) $$notebook; done
	$(BIN)/nbstripout --keep-output --keep-count --keep-id $(NOTEBOOKS) --extra-keys \
	  'metadata.papermill metadata.language_info.version cell.metadata.papermill cell.metadata.execution'

bench: setup .venv-peers/.installed  ## timings beside the peers, written into book/speed.md
	$(BIN)/python -m benchmarks.speed $(TABLES)

# writhe-tools' metadata asks for another Python and many packages that its kernel does not use.
.venv-peers/.installed: benchmarks/speed/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	.venv-peers/bin/python -m pip install --quiet --ignore-requires-python --no-deps writhe-tools==0.0.30
	@touch $@

clean:  ## remove the rendered book and the cached results
	rm -rf _build .cache
