# Every task sets up what it needs. Stamps in .build/ make a second run skip that.

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help run up down build engine console dist test test-engine test-python test-web \
	test-services test-compose test-systemd test-dist test-git-install licences lint lint-engine lint-python lint-web \
	format conformance openapi clean always

# The folder of the conformance corpus, if you have one.
CONFORMANCE ?=
# More arguments for `linsang serve` (make run) or for pytest (make test-python, make test-services).
ARGS ?=
# How `make up` and `make down` call Docker Compose.
COMPOSE ?= docker compose

ENGINE := engine/target/release/linsang-engine
BIN := .venv/bin
PACKAGING := PYTHONPATH=packaging $(BIN)/python -m linsang_packaging
CONSOLE_SOURCES := api/openapi.json $(shell find web -mindepth 1 \
	\( -name node_modules -o -name dist -o -name '.*' -o -name schema.d.ts \) -prune -o -print)

# A prerequisite that puts a stamp out of date when what it stands for has been deleted.
unless_exists = $(if $(wildcard $(1)),,always)

help: ## List the tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

run: build ## Build everything, and serve the console on http://127.0.0.1:8700
	@exec $(BIN)/linsang serve $(ARGS)

up: ## Start the appliance in Docker Compose: INTERFACE=eth0
	@compose/prepare
	$(COMPOSE) build
	$(COMPOSE) up --detach --wait
	@$(COMPOSE) logs --no-log-prefix api | grep -E '^(To make the first admin|Linsang is serving)' \
		| tail -n 2 | sed "s/localhost:8700/localhost:$$($(COMPOSE) port api 8700 | sed 's/.*://;q')/"

down: ## Stop it; its data stays
	$(COMPOSE) down

build: engine console .build/python ## Build the engine, the console and .venv/bin/linsang

engine: .build/libraries ## Build engine/target/release/linsang-engine
	cd engine && cargo build --release --locked

console: .build/console ## Build the console into web/dist

dist: build ## Build the wheel and the engine's tarball into dist/
	rm -f dist/linsang-*.whl dist/linsang-engine-*.tar.gz
	LINSANG_PREBUILT=1 $(BIN)/hatchling build --target wheel --directory dist
	$(PACKAGING) tarball

test: test-engine test-web test-python ## Run the engine's, the console's and the Python tests

test-engine: .build/libraries ## Run the engine's tests
	cd engine && cargo test --workspace --locked

test-web: .build/npm ## Run the console's unit tests
	cd web && npm test

test-python: build .build/browser .build/oracles ## Run the Python, end-to-end and browser tests
	$(BIN)/pytest --numprocesses auto --dist loadfile $(ARGS)

test-services: build .build/browser .build/oracles .build/java .build/capture-bed .build/compose-cli ## Test on real Kafka, Elasticsearch and packet sockets (as root)
	$(BIN)/pytest tests/services $(ARGS)

test-compose: build .build/java .build/capture-bed .build/compose-cli .build/docker ## Run compose.yaml on a private Docker engine (as root)
	$(BIN)/pytest tests/services/whole_compose.py $(ARGS)

test-systemd: dist .build/java .build/capture-bed .build/systemd ## Run the wheel's units under a private systemd (as root)
	$(BIN)/pytest tests/services/under_systemd.py $(ARGS)

test-dist: dist .build/systemd ## Install the wheel and the tarball elsewhere, and use them
	$(BIN)/pytest tests/packages $(ARGS)

test-git-install: .build/libraries .build/python ## Install the last commit with pip, which builds it afresh, and use it
	$(BIN)/pytest tests/packages/from_git.py $(ARGS)

licences: .build/libraries .build/python ## Check the licences of all dependencies that reach a user
	@$(PACKAGING) licences

lint: lint-engine lint-python lint-web ## Check formatting, lints and types

lint-engine: .build/libraries .build/rust-tools
	cd engine && cargo fmt --all --check
	cd engine && cargo clippy --workspace --all-targets --locked -- -D warnings

lint-python: .build/python
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

lint-web: .build/npm
	cd web && npm run lint
	cd web && npm run typecheck

format: .build/rust-tools .build/python .build/npm ## Format all code
	cd engine && cargo fmt --all
	$(BIN)/ruff format
	cd web && npm run format

conformance: engine .build/python ## Check the engine against a corpus: CONFORMANCE=folder
	$(BIN)/python tests/conformance/check.py --engine $(ENGINE) --corpus "$(CONFORMANCE)"

openapi: .build/python ## Write api/openapi.json, after a change to the API
	$(BIN)/linsang openapi > .build/openapi.json
	mv .build/openapi.json api/openapi.json

clean: ## Delete all that was built; data/ stays
	rm -rf .build .venv dist engine/target web/dist web/node_modules

.build:
	@mkdir -p $@

.build/libraries .build/browser .build/oracles .build/java .build/capture-bed .build/docker .build/systemd .build/rust-tools: .ci/setup | .build
	@.ci/setup $(@F)
	@touch $@

.build/compose-cli: .ci/setup $(call unless_exists,.build/docker-compose) | .build
	@.ci/setup compose
	@touch $@

.build/python: .ci/setup pyproject.toml uv.lock $(call unless_exists,$(BIN)/linsang) | .build
	@.ci/setup python
	@touch $@

.build/npm: web/package.json web/package-lock.json $(call unless_exists,web/node_modules) | .build
	@.ci/setup npm
	@touch $@

.build/console: .build/npm $(CONSOLE_SOURCES) $(call unless_exists,web/dist/index.html)
	cd web && npm run build
	@touch $@
