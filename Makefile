# A thin front for CMake, which drives Maven. `make help` lists the targets; docs/building.md has the details.
SHELL := bash
BUILD ?= build
JOBS ?= $(shell nproc)

sdk := $(BUILD)/sdk
with_tools := . $(BUILD)/toolchain.sh &&
with_ptxas := TORNADO_PTXAS=$${TORNADO_PTXAS:-$$(scripts/conda-environment.sh config/ptxas.txt)/bin/ptxas}
tornado := $(sdk)/bin/tornado -Dtornado.recover.bailout=false $(if $(SIMULATE),--simulate=$(SIMULATE))
slow_tests := ctest --test-dir $(BUILD) --build-config Slow --output-on-failure --no-tests=error

.PHONY: sdk library all package run test install-test spark-test load-test nvrtc-test fuzz bench bench-aparapi
.PHONY: ptxas-test bare-test vendor-test fuzz-parsers asan-test tsan-test
.PHONY: diff-kernels gpu-check gpu-check-test lint format configure clean help
.NOTPARALLEL:

sdk: configure ## Build the SDK in build/sdk. BACKEND=cuda,ptx,cpu,opencl names the backends
	@$(with_tools) cmake --build $(BUILD) --parallel $(JOBS) --target sdk

library: configure ## Build only the native libraries, in build/sdk/lib
	@$(with_tools) cmake --build $(BUILD) --parallel $(JOBS) --target tornado-cuda

all: configure ## Build the SDK, the tests and the benchmarks
	@$(with_tools) cmake --build $(BUILD) --parallel $(JOBS)

package: sdk ## Pack the SDK as build/tornado-cuda-VERSION-linux-x86_64.tar.gz
	@$(with_tools) cd $(BUILD) && cpack

run: sdk ## Run the demo. SIMULATE=sm_90 runs it on the simulator; ARGS=picture.png warps your own panorama
	@$(with_tools) $(tornado) -cp '$(sdk)/share/java/examples/*' tornado.examples.LittlePlanet \
	  --output $(BUILD)/little-planet.png $(ARGS)

test: all ## Run all tests. ARGS goes to ctest, as in ARGS='-R kernels'
	@$(with_tools) ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(ARGS)

install-test: sdk ## Build from a git URL, by FetchContent and by `mvn install`, and run programs against both
	@$(with_tools) $(slow_tests) -R '^install_git' $(ARGS)

spark-test: sdk ## Run the Spark example on a local cluster, which Maven fetches
	@$(with_tools) $(slow_tests) -R '^spark' $(ARGS)

nvrtc-test: all ## Fetch NVRTC 11.8, 12.0, 12.9 and 13.4, and test a sample of the kernels. ALL=1 assembles them all
	@$(with_tools) $(slow_tests) --parallel $(JOBS) -R '^nvrtc_' $(if $(ALL),,-E '_all$$') $(ARGS)

ptxas-test: sdk ## Fetch ptxas, and assemble a sample of the tests' PTX for sm_75, sm_90 and sm_120. ALL=1 does it all
	@$(with_tools) $(slow_tests) -R '^ptxas_.*_$(if $(ALL),all,sample)$$' $(ARGS)

bare-test: sdk ## Run the kernel tests with only the jar: on java.base, not as root, and with an empty environment
	@$(with_tools) $(slow_tests) --parallel $(JOBS) -R '^bare_machine_.*_all$$' $(ARGS)

vendor-test: configure ## Show our descriptors to NVIDIA's real libraries, which this fetches (2 GB). It needs no GPU
	@$(with_tools) cmake --build $(BUILD) --parallel $(JOBS) --target nvidia_real_test
	@$(with_tools) $(slow_tests) -R '^vendor_libraries' $(ARGS)

load-test: sdk ## Run 100,000 plans and a million executions on each device, and show that memory stays flat
	@$(with_tools) $(slow_tests) -R '^endurance' --verbose $(ARGS)

fuzz: sdk ## Run the differential fuzzer with ARGS
	@$(with_tools) $(tornado) -cp '$(sdk)/share/java/tests/*' tornado.fuzz.Fuzz $(ARGS)

fuzz-parsers: sdk ## Run libFuzzer on the parsers, briefly. ARGS names fuzzers and flags, such as -max_total_time=1200
	@$(with_tools) . $(sdk)/setvars.sh && JOBS=$(JOBS) tests/parsers/fuzz.sh $(BUILD) $(ARGS)

asan-test: sdk ## Run the C++ tests under AddressSanitizer and UndefinedBehaviorSanitizer. ARGS goes to ctest
	@JOBS=$(JOBS) tests/sanitizers/run.sh $(BUILD) address,undefined $(ARGS)

tsan-test: sdk ## Run the C++ tests that have threads under ThreadSanitizer. ARGS goes to ctest
	@JOBS=$(JOBS) tests/sanitizers/run.sh $(BUILD) thread $(ARGS)

bench: all ## Run the benchmarks. ARGS names tables or kernels; DEVICE=cuda, cpu or opencl picks one; QUICK=1 is rougher
	@$(with_tools) $(if $(if $(ARGS),$(filter ptx,$(ARGS)),all),$(with_ptxas)) \
	  $(sdk)/bin/tornado -cp '$(sdk)/share/java/benchmarks/*' tornado.benchmarks.Main \
	  --chart $(BUILD)/benchmarks.svg $(if $(QUICK),--quick) $(DEVICE:cuda=gpu) $(ARGS)
ifndef ARGS
	@$(with_tools) . $(sdk)/setvars.sh && while read -r program; do \
	  "$$program" $(if $(QUICK),--benchmark_min_time=0.05s) || exit; done < $(BUILD)/benchmark-programs.txt
endif

bench-aparapi: sdk ## Run the benchmarks' CPU table with Aparapi on PoCL as a peer, which this fetches
	@$(with_tools) . $(sdk)/setvars.sh && benchmarks/aparapi/run.sh $(BUILD) cpu $(if $(QUICK),--quick) $(or $(ARGS),core)

diff-kernels: sdk ## Compare emitted kernels, counts and registers with BEFORE, a commit or an SDK. ARGS names benchmarks
	@$(with_tools) scripts/diff-kernels.sh $(BUILD) '$(or $(BEFORE),HEAD)' '$(or $(AFTER),$(sdk))' $(ARGS)

gpu-check: all ## Pack build/gpu-check.tar.xz, to test on a machine that has a GPU
	@$(with_tools) . $(sdk)/setvars.sh && scripts/gpu-check/pack.sh $(BUILD)

gpu-check-test: gpu-check ## Run that archive on the simulator, unpacked elsewhere with an empty environment
	@$(with_tools) . $(sdk)/setvars.sh && scripts/gpu-check/rehearse.sh $(BUILD) $(ARGS)

lint: configure ## Run clang-format, shellcheck, Checkstyle and clang-tidy. ARGS names checks, files or folders
	@$(with_tools) JOBS=$(JOBS) scripts/lint.sh $(BUILD) $(ARGS)

format: configure ## Rewrite the C++ sources with clang-format. ARGS names files or folders
	@$(with_tools) scripts/lint.sh $(BUILD) reformat $(ARGS)

configure:
	@scripts/configure.sh $(BUILD) -DTORNADO_BACKENDS=$(BACKEND) $(CMAKE_FLAGS)

clean: ## Delete the build folder
	rm -rf $(BUILD)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile
