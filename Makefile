PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
EVERY := $(sort $(wildcard notebooks/*.ipynb)) $(sort $(wildcard book/*.ipynb))
NOTEBOOKS ?= $(EVERY)
SOURCE := _build/source
# Notebooks that run at once. Two with one training thread each finish sooner than one with two.
JOBS ?= 2
SHARING := $(if $(and $(word 2,$(NOTEBOOKS)),$(filter-out 1,$(JOBS))),OMP_NUM_THREADS=1)

export PATH := $(BIN):$(PATH)
export TQDM_DISABLE := 1
# Threads that spin while they wait make training many times slower on a busy machine.
export OMP_WAIT_POLICY ?= passive

.PHONY: book html setup browser check test refresh address bench clean

# Run each notebook to the same path under the folder $(1), with papermill's options $(2).
define execute
	@mkdir -p $(1)/notebooks $(1)/book
	@printf '%s\n' $(NOTEBOOKS) | $(SHARING) xargs -n 1 -P $(JOBS) sh -c 'echo "Running $$0 $(2)"; \
	  papermill "$$0" "$(1)/$$0" --cwd notebooks --no-progress-bar --log-level WARNING $(2) || exit 255'
endef

define stage
	@rm -rf $(SOURCE) _build/html _build/.doctrees && mkdir -p $(SOURCE)/notebooks
	@cp -R book _config.yml $(SOURCE) && cp notebooks/*.ipynb $(SOURCE)/notebooks
endef

define render
	@"$(BIN)/python" tools/set_address.py $(addprefix $(SOURCE)/,$(EVERY))
	@"$(BIN)/python" tools/make_results.py $(SOURCE)
	"$(BIN)/jupyter-book" build $(SOURCE) --path-output . --toc "$(CURDIR)/$(SOURCE)/book/_toc.yml" -W --keep-going -q
	@echo "The book is at $(CURDIR)/_build/html/index.html"
endef

book: setup  ## run every notebook and render the book; tracked files stay as they are
	$(stage)
	$(call execute,$(SOURCE))
	$(render)

html: setup  ## render the book from the notebooks' stored outputs
	$(stage)
	$(render)

setup: .venv/.installed  ## create .venv

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

# Root, as in a container, gets Debian's build, which brings the system libraries that it needs.
browser: setup  ## find or fetch a Chromium for the tests
	@command -v chromium || command -v google-chrome || \
	if [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; \
	then apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium > /dev/null; \
	else playwright install --only-shell chromium; fi

check: setup  ## lint, types and unit tests
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/pytest" -m "not slow and not browser"

test: browser check html  ## also the book in a browser, installing, and every notebook at two scales
	$(SHARING) "$(BIN)/pytest" -n $(JOBS) --maxschedchunk 1 -m "slow or browser"
	$(SHARING) "$(BIN)/pytest" -n $(JOBS) --dist loadfile --no-loadscope-reorder \
	  --nbval-lax --nbval-current-env --nbval-cell-timeout 1200 $(NOTEBOOKS)
	$(call execute,_build/quick,-p scale quick)

refresh: export LINKML_REFRESH := 1
refresh: setup  ## store new outputs in the notebooks, and long results in data/
	$(call execute,_build/refresh)
	@for notebook in $(NOTEBOOKS); do cp _build/refresh/$$notebook $$notebook; done
	"$(BIN)/nbstripout" --keep-output --keep-count --keep-id $(NOTEBOOKS) --extra-keys \
	  'metadata.papermill metadata.language_info.version cell.metadata.papermill cell.metadata.execution'
	"$(BIN)/python" tools/make_results.py .

address: setup  ## copy the repository's address from _config.yml into each notebook's Colab cell
	"$(BIN)/python" tools/set_address.py $(EVERY)

bench: setup .venv-peers/.installed  ## timings beside the peers, written into book/speed.md
	"$(BIN)/python" -m benchmarks.speed $(TABLES)

# writhe-tools' metadata asks for another Python and many packages that its kernel does not use.
.venv-peers/.installed: benchmarks/speed/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	.venv-peers/bin/python -m pip install --quiet --ignore-requires-python --no-deps writhe-tools==0.0.30
	@touch $@

clean:  ## remove the rendered book and the cached results
	rm -rf _build .cache
