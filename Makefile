PREFIX ?= /usr/local
GOLANGCI_VERSION := v2.15.0
GOLANGCI := .tools/$(GOLANGCI_VERSION)/golangci-lint
SHELL_SCRIPTS = $(shell git grep -lE '^\#!(/usr/bin/env bash|/bin/sh)' -- ':!*.go' ':!*.md' ':!e2e/conformance/cases' ':!e2e/conformance/scenarios')
PYTHON_SCRIPTS := bench/versus

export CGO_ENABLED := 0
export RAPID_SEED ?= 1

.PHONY: build demo install generate test tools lint check-generated

build:
	go build -o bin/ ./cmd/...

demo: build
	@examples/demo bin/sluiced

install: build
	install -D -t $(DESTDIR)$(PREFIX)/bin bin/sluice bin/sluiced

generate:
	go generate ./...

# The end-to-end tests mostly wait, so more of them run at once than there are cores.
test: tools check-generated lint
	go test -timeout 14m -parallel 6 ./...

tools:
	@.ci/install-tools

$(GOLANGCI):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

lint: $(GOLANGCI)
	$(GOLANGCI) run --allow-serial-runners
	shellcheck --severity warning $(SHELL_SCRIPTS) e2e/conformance/lib.sh
	flake8 --max-line-length 140 $(PYTHON_SCRIPTS)
	mypy --strict --cache-dir /dev/null $(PYTHON_SCRIPTS)

check-generated:
	@before=$$(cksum openapi/*/*.gen.go) && go generate ./... && [ "$$before" = "$$(cksum openapi/*/*.gen.go)" ] || \
		{ echo 'The generated code was stale. It has been regenerated: commit it.' >&2; exit 1; }
	go mod tidy -diff

# Needs Debian's galera-4 and rsync, which mariadb-server brings.
.PHONY: test-galera
test-galera:
	go test -tags galera -run Galera -count 1 -v ./db ./e2e

.PHONY: test-chaos
test-chaos:
	go test -run TestRandomKills -count 1 -timeout 1h -v ./e2e -kills 200
