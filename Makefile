# make            builds the command and the ICD in build/
# make install    installs both, with PREFIX and DESTDIR; make uninstall removes them
# make deb        builds a Debian package
# make test       installs the Debian packages that the tests need, and runs them all
# make lint       installs and runs the linters, and builds for other systems
# make bench      times the ICD against Intel's runtime and PoCL
# make cts CTS=DIR  runs already built suites of Khronos's conformance tests
#
# ARGS holds options for the runner of bench, cts, test-piglit, test-vulkan or test-stress.

.DEFAULT_GOAL := all
.PHONY: all command packages test test-go test-piglit test-vulkan test-stress test-clients lint lint-cross bench cts clean

include icd/icd.mk
ICD := $(ICD_OUT)/libtrefoil.so
include $(wildcard packaging/*.mk)

all: command icd

command:
	CGO_ENABLED=0 go build -o build/trefoil ./cmd/trefoil

clean:
	rm -rf build

PACKAGES := gcc libc6-dev binutils clang shellcheck python3 \
	ocl-icd-opencl-dev opencl-c-headers clinfo piglit pocl-opencl-icd oclgrind \
	spirv-tools spirv-headers libvulkan-dev mesa-vulkan-drivers vulkan-validationlayers \
	ffmpeg libclblast1 python3-pyopencl python3-numpy python3-mako default-jdk-headless libjna-java \
	xvfb xauth libgl-dev libegl-dev libx11-dev libgl1-mesa-dri libegl-mesa0 libglx-mesa0 libglfw3 \
	openmpi-bin libopenmpi-dev dpkg-dev git hashcat clpeak
APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

packages:
	@missing=$$(for p in $(PACKAGES); do \
		dpkg-query -W -f '$${db:Status-Status}\n' $$p 2>/dev/null | grep -qx installed || echo $$p; done); \
	[ -z "$$missing" ] || { set -x; $(APT) update && $(APT) install -y --no-install-recommends $$missing; }

# The values of TREFOIL_CPU that this processor can run.
cpu_has = $(shell for flag in $(2); do grep -qsw $$flag /proc/cpuinfo || exit; done; echo $(1))
CPUS ?= $(call cpu_has,avx512,avx512f avx512bw avx512dq avx512vl) $(call cpu_has,avx2,avx2 fma) interp

# A fault in a background compile, which users never see, must fail a test.
test-go test-piglit test-vulkan test-stress test-clients: export TREFOIL_DEBUG += ,strict

# The clients keep only one core busy, so under -j they start first.
test: test-clients test-go test-piglit test-vulkan test-stress

# Go's cache of results cannot see what a test builds through make or the go command.
test-go: packages
	go test -count=1 -tags tools -timeout 20m ./...
	go test -tags tools -race ./cl/... ./internal/runtime/core/... ./internal/ir/interp

test-piglit: packages icd
	set -e; for cpu in $(CPUS); do echo "TREFOIL_CPU=$$cpu"; \
		TREFOIL_CPU=$$cpu TREFOIL_DEVICES=cpu test/conformance/piglit-cl --icd $(ICD) --expect test/conformance/piglit-peers-pass.txt $(ARGS); \
	done

test-vulkan: packages icd
	grep -vxFf test/conformance/piglit-lavapipe-exceptions.txt test/conformance/piglit-peers-pass.txt > build/piglit-lavapipe.txt
	TREFOIL_VULKAN=all TREFOIL_DEVICES=vulkan \
		test/conformance/piglit-cl --icd $(ICD) --device llvmpipe --expect build/piglit-lavapipe.txt $(ARGS)

test-stress: packages icd
	test/stress/stress --icd $(ICD) $(ARGS)

DEVICES ?= cpu vulkan

test-clients: packages icd
	mkdir -p build/vendors
	echo $(abspath $(ICD)) > build/vendors/trefoil.icd
	set -e; for device in $(DEVICES); do for check in test/clients/*-check; do \
		TREFOIL_DEVICES=$$device TREFOIL_VULKAN=all OCL_ICD_VENDORS=$(CURDIR)/build/vendors/ $$check; \
	done; done

# Debian has neither golangci-lint nor ruff.
LINTERS := golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0
LINT_PREFIX ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/trefoil-lint/$(shell echo $(LINTERS) | tr ' =' '_-')
CROSS_TARGETS := linux/arm64 darwin/arm64 darwin/amd64 windows/amd64
scripts_in = $(shell grep -rIlE '^.!/.*$(1)$$' . --exclude-dir=.git --exclude-dir=build)
PYTHON_FILES = $(sort $(call scripts_in,python3) $(shell find . -name '*.py' -not -path './build/*'))

$(LINT_PREFIX)/bin/golangci-lint:
	@command -v micromamba >/dev/null || { echo "make lint needs micromamba to install $(LINTERS)" >&2; exit 1; }
	micromamba create -y -q -p $(LINT_PREFIX) -c conda-forge $(LINTERS)

# Nobody runs what this builds, and optimising it would take half as long again.
lint-cross:
	set -e; for target in $(CROSS_TARGETS); do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build -gcflags='all=-N -l -dwarf=false' ./...; \
	done

# golangci-lint's cache names files by their paths, so checkouts cannot share one.
lint: packages lint-cross $(LINT_PREFIX)/bin/golangci-lint
	go vet -tags tools,icd ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/build/lint-cache $(LINT_PREFIX)/bin/golangci-lint run ./...
	shellcheck $(call scripts_in,sh)
	$(LINT_PREFIX)/bin/ruff check $(PYTHON_FILES)
	$(LINT_PREFIX)/bin/mypy $(PYTHON_FILES)

WORKLOADS ?= bench/yardstick/kernels bench/workloads bench/survey bench/varied

bench: icd
	set -e; peers=$$(bench/peers); for folder in $(WORKLOADS); do \
		bench/yardstick/yardstick --kernels $$folder --icd trefoil=$(ICD) $$peers $(ARGS); \
	done

cts: icd
	$(if $(CTS),,$(error say where the built suites are: make cts CTS=DIR))
	test/conformance/cts-run --cts $(CTS) --icd $(ICD) $(ARGS)
