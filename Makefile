PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench lock

run: .venv/.base  ## Map the T-shaped world over HTTP, reach a goal, and keep serving
	$(BIN)/trodden demo $(ARGS)

# The kernels are compiled first, so that the test processes share them.
test: .venv/.test
	$(BIN)/python -m trodden_service.engine.warm_up
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench  ## Time everything beside its peers, and rewrite docs/benchmarks.md
	$(BIN)/python -m benchmarks $(ARGS)

lock:  ## Needs uv
	uv pip compile --quiet --universal --all-extras --no-header --no-annotate \
		--python-version 3.11 --output-file requirements.lock pyproject.toml

.venv/.test: EXTRAS = [test]
.venv/.lint: EXTRAS = [lint,postgres]
.venv/.bench: EXTRAS = [bench,postgres]

.venv/.base .venv/.test .venv/.lint .venv/.bench: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock \
		--editable '.$(EXTRAS)'
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
