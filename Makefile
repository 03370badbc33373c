# Shortcuts around CMake. `make GPU_ARCH=90` builds for one GPU architecture only, which is quicker.
BUILD ?= build
GPU_ARCH ?=
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local

.PHONY: all configure run test configure-sanitize sanitize fuzz lint format docs install package deb clean

all: configure
	cmake --build $(BUILD) -j $(JOBS) --target programs

configure:
	@third_party/install.sh $(BUILD)
	@cmake -S . -B $(BUILD) -G Ninja -DSB_GPU_ARCH=$(GPU_ARCH) $(CMAKE_FLAGS) --log-level=WARNING

run: all
	$(BUILD)/bin/sb run

test: configure
	@third_party/install.sh $(BUILD) test deb
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

configure-sanitize:
	@third_party/install.sh $(BUILD) test sanitize
	@cmake -S . -B $(BUILD)-sanitize -G Ninja -DSB_CUDA=OFF -DSB_SANITIZE=ON --log-level=WARNING \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22

# Under ASan the tests that time many hosts miss their deadlines, and so do other cluster tests if two run at once.
sanitize: configure-sanitize
	cmake --build $(BUILD)-sanitize -j $(JOBS)
	ctest --test-dir $(BUILD)-sanitize -j $(JOBS) --output-on-failure -LE cluster -E '^(Package|NetworkHosts)'
	ctest --test-dir $(BUILD)-sanitize --output-on-failure -L cluster -E '^(Package|Faults)'

fuzz: configure-sanitize
	cmake --build $(BUILD)-sanitize -j $(JOBS) --target fuzzer
	tests/fuzz/run.sh $(BUILD)-sanitize 60

lint: configure
	@third_party/install.sh $(BUILD) lint
	scripts/lint.sh $(BUILD)
	scripts/lint_python.sh $(BUILD)

format:
	git ls-files -co --exclude-standard '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-22 -i

docs: all
	$(BUILD)/bin/sb benchmark reference > docs/benchmarks.md

install: all
	cmake --install $(BUILD) --prefix $(PREFIX) --strip

package: all
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

deb: all
	@third_party/install.sh $(BUILD) deb
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD) -G DEB

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize
