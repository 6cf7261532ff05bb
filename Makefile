PLUMB_TOOLS ?= $(HOME)/.cache/plumb-tools
export PLUMB_TOOLS

# Every target compiles as a release is compiled, so they all share one build cache.
export CGO_ENABLED ?= 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

# More flags for go test, such as TESTFLAGS='-v -run Drift'.
TESTFLAGS ?=

# Which benchmarks make bench runs, such as BENCH=Fleet.
BENCH ?= .

# Flags that only the benchmarks of the running system know, such as SYSTEMFLAGS='-devices 100'.
SYSTEMFLAGS ?=

# What make dist and make image build, and where.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
IMAGE ?= plumb:dev
IMAGE_ARCH ?= $(shell go env GOARCH)
DIST ?= dist

.PHONY: programs dist image
.PHONY: build test test-interop demo bench generate lint tools help

build: ## Build bin/plumb
	go build -o bin/plumb ./cmd/plumb

programs:
	for p in $(PLATFORMS); do \
		GOOS=$${p%/*} GOARCH=$${p#*/} go build -o "$(DIST)/$${p%/*}_$${p#*/}/plumb" \
			-ldflags '-s -w -X github.com/plumb-net/plumb/internal/cli.releaseVersion=$(VERSION)' ./cmd/plumb || exit; \
	done

dist: programs ## Pack an archive for each of $PLATFORMS into dist/, with checksums
	hack/dist.sh "$(DIST)" "$(VERSION)" $(PLATFORMS)

image: ## Write the container image $IMAGE to dist/plumb-image.tar; with PUSH=1, push it too
	$(MAKE) --no-print-directory programs PLATFORMS=linux/$(IMAGE_ARCH)
	go run ./hack/image -program "$(DIST)/linux_$(IMAGE_ARCH)/plumb" -tag "$(IMAGE)" -version "$(VERSION)" \
		-o "$(DIST)/plumb-image.tar" -push=$(or $(PUSH),0)

test: ## Run the tests that need only Go
	go test -timeout 20m $(TESTFLAGS) ./...

test-interop: tools ## Run the tests against real programs and real models
	go test -tags interop -count=1 -timeout 20m $(TESTFLAGS) ./test/interop/...

demo: build ## Start a lab, and show drift reverted, accepted and rejected
	go run ./internal/demo bin/plumb

bench: tools ## Print each figure of speed and memory beside its goal; all of them take an hour or more
	go test -tags interop -p 1 -timeout 0 -run '^$$' -bench '$(BENCH)' ./deviation ./internal/promote ./test/interop/engine $(TESTFLAGS)
	go test -tags interop -timeout 0 -run '^$$' -bench '$(BENCH)' ./test/interop/system $(TESTFLAGS) $(SYSTEMFLAGS)

generate: ## Regenerate the deep copies, CRDs, RBAC, gRPC code and docs/reference
	go run ./hack/protogen dataserver/api/dataserver.proto
	go tool controller-gen object paths=./apis/...
	go tool controller-gen crd paths=./apis/... output:crd:dir=config/crd
	go run ./hack/crdunion config/crd/plumb.dev_configs.yaml config/crd/plumb.dev_configsets.yaml
	go tool controller-gen rbac:roleName=plumb paths=./controllers/... output:rbac:dir=config/rbac
	go run ./hack/reference docs/reference
	{ sed '/^spec:/q' config/monitoring/prometheusrule.yaml; sed 's/^./  &/' config/monitoring/rules.yaml; } >config/monitoring/.new
	mv config/monitoring/.new config/monitoring/prometheusrule.yaml

# The linter keys its findings by content but stores them with their absolute
# paths, and reads the file at that path to tell whether a finding counts. So
# two checkouts cannot share its cache.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/.lint-cache
lint: tools ## Run go vet and golangci-lint
	go vet -tags interop ./...
	"$(PLUMB_TOOLS)/bin/golangci-lint" run ./...

tools: ## Install the programs for test-interop and lint into $PLUMB_TOOLS
	hack/install-tools.sh

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
