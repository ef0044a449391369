# make run [IMAGE=photo.jpg]      analyse a photograph, on the GPU if there is one
# make test [PYTEST_ARGS="-k x"]  the C tests, plain and under sanitizers, then pytest
# make build                      the libraries, the Python extension and the tests, in build/
# make docs                       the manual and the reference, as build/docs/html; needs doxygen
# make fuzz [FUZZ_SECONDS=60]     run libFuzzer on each parser of outside bytes; needs clang
# make bench [ROWS="scan cpu"]    time swath beside its peers; see bench/README.md
# make bench-build                only build the benchmark, which needs nvcc and no GPU
# make clean
#
# Each installs what it needs into .venv. With PYTHON=python3, that environment is used as it is.

MAKEFLAGS += --no-print-directory
JOBS ?= $(shell nproc)
# The extra whose NVRTC suits this machine's driver.
CUDA_EXTRA := $(if $(shell nvidia-smi 2>/dev/null | grep 'CUDA Version: 12'),cu12,cu13)
HAS_GPU := $(shell nvidia-smi -L 2>/dev/null | grep '^GPU')

ifeq ($(origin PYTHON),command line)
installed =
else
PYTHON := .venv/bin/python
installed = $(addprefix .venv/installed-,$1)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
endif
export PYTHONPATH := $(CURDIR)/python$(if $(PYTHONPATH),:$(PYTHONPATH))

.PHONY: build run test test-c test-sanitized test-python docs fuzz bench bench-build clean
.NOTPARALLEL:

# $(call cmake_build,folder,options)
cmake_build = cmake -S . -B $1 --log-level=WARNING -DSWATH_TESTS=ON $2 \
	&& cmake --build $1 --parallel $(JOBS)
sanitized_build = $(call cmake_build,$1,-DCMAKE_BUILD_TYPE=Debug -DSWATH_SANITIZE=$2)
comma := ,
# The extension serves the Python whose headers it was built with, and all later ones.
BUILD_PYTHON ?= $(PYTHON)
python_path = $$($(BUILD_PYTHON) -c 'import sys; print(sys.executable)')

build: $(call installed,build)
	$(call cmake_build,build,-DCMAKE_BUILD_TYPE=Release \
		-DSWATH_PYTHON=ON -DPython_EXECUTABLE="$(python_path)")

run: build $(call installed,examples $(if $(HAS_GPU),$(CUDA_EXTRA)))
	$(PYTHON) examples/photograph.py $(if $(IMAGE),-- "$(patsubst ~/%,$(HOME)/%,$(IMAGE))")

test: test-c test-sanitized test-python

# The emulator checks every kernel with the real NVRTC. This finds a wheel's or a toolkit's.
with_nvrtc = SWATH_EMULATOR_NVRTC="$${SWATH_EMULATOR_NVRTC:-$$($(PYTHON) -c \
	'from cuda.pathfinder import load_nvidia_dynamic_lib as load; print(load("nvrtc").abs_path)' \
	2>/dev/null)}"
ctest = $(with_nvrtc) ctest --test-dir $1 --parallel $(JOBS) --output-on-failure --no-tests=error

test-c: build $(call installed,$(CUDA_EXTRA))
	@$(call ctest,build)

test-sanitized: $(call installed,build $(CUDA_EXTRA))
	$(call sanitized_build,build/sanitize,address$(comma)undefined)
	@$(call ctest,build/sanitize)
	$(call sanitized_build,build/races,thread) --target test_threads
	@$(call ctest,build/races) --tests-regex ^threads

FUZZ_SECONDS ?= 60
fuzz: $(call installed,build)
	CC=clang $(call sanitized_build,build/fuzz,fuzzer-no-link$(comma)address$(comma)undefined) --target fuzzers
	set -e; cd build/fuzz; for target in blob cache_entry signature types; do mkdir -p corpus/$$target; \
		tests/fuzz/$$target -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1 corpus/$$target; done

test-python: build $(call installed,test examples dask cuda-header $(CUDA_EXTRA))
	@$(with_nvrtc) $(PYTHON) -m pytest -q -n $(JOBS) --dist worksteal $(PYTEST_ARGS)

docs: build $(call installed,docs dask)
	@command -v doxygen >/dev/null || { echo "make docs needs doxygen. On Debian or Ubuntu, run:" \
		"sudo apt-get install doxygen" >&2; exit 1; }
	doxygen docs/site/Doxyfile
	$(PYTHON) -m sphinx --quiet --fresh-env --fail-on-warning --conf-dir docs/site \
		--doctree-dir build/docs/doctrees . build/docs/html

bench: build $(call installed,$(if $(HAS_GPU),$(CUDA_EXTRA)))
	set -f; $(PYTHON) bench/run.py $(ROWS)

bench-build: build
	$(MAKE) -C bench -j$(JOBS) PYTHON="$(python_path)"

clean:
	rm -rf build python/swath/*.so

# ---- The environment ----

# Prints swath's own requirements, and those of one extra or dependency group of pyproject.toml.
requirements-%:
	@$(PYTHON) -c 'import tomllib; toml = tomllib.load(open("pyproject.toml", "rb")); \
	project = toml["project"]; groups = project["optional-dependencies"] | toml["dependency-groups"]; \
	print(*project["dependencies"], *groups["$*"], sep="\n")'

.venv/installed-%: pyproject.toml | .venv/bin/pip
	$(MAKE) -s requirements-$* > .venv/requirements.txt
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r .venv/requirements.txt
	@touch $@

# Debian and Ubuntu ship ensurepip and Python.h apart from Python.
python_is_whole = python3 -c 'import ensurepip, sysconfig; \
	open(sysconfig.get_path("include") + "/Python.h").close()' 2>/dev/null
python_packages = $(shell python3 -c \
	'import sysconfig as s; v = s.get_python_version(); print(f"python{v}-venv python{v}-dev")')

.venv/bin/pip:
	@python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "swath needs python3 to be Python 3.11 or later." >&2; exit 1; }
	@$(python_is_whole) || [ "$$(id -u)" != 0 ] || ! command -v apt-get >/dev/null \
		|| { apt-get update -qq && apt-get install -y -qq $(python_packages); }
	@$(python_is_whole) || { echo "Python lacks venv or its headers. On Debian or Ubuntu, run:" \
		"sudo apt-get install $(python_packages)" >&2; exit 1; }
	python3 -m venv .venv
