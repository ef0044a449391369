# Builds the program behind the CUB rows twice: against the toolkit's CUB, and against the recent
# one that CCCL's wheel holds. It needs nvcc and ../build/libswath.so, but no GPU.
BUILD := ../build/bench
NVCC ?= nvcc
PYTHON ?= python3
# The first GPU's architecture, or without one the H100's.
ARCH ?= $(or $(shell nvidia-smi -i 0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null \
	| tr -d . | grep -x '[0-9]*'),90)
ROW_GROUPS ?= $(basename $(notdir $(wildcard groups/*.cu)))
# This release has the headers of CCCL 3.6.
WHEEL := cuda-cccl==1.2.1
WHEEL_FOLDER := ../build/$(subst ==,-,$(WHEEL))
CCCL ?= $(WHEEL_FOLDER)/cuda/cccl/headers/include

SOURCES := $(ROW_GROUPS:%=groups/%.cu) $(wildcard harness/*.cu)
objects = $(SOURCES:%.cu=$(BUILD)/$1/%.o)
compile = mkdir -p $(@D) && $(NVCC) -O3 -std=c++17 -arch=sm_$(ARCH) --extended-lambda \
	-I. -I../include $1 $(NVCCFLAGS) -MMD -MP -c $< -o $@

.PHONY: programs objects headers
programs: $(BUILD)/recent/cub_rows $(BUILD)/toolkit/cub_rows
objects: $(call objects,recent) $(call objects,toolkit)
headers: | $(CCCL)
	@echo $(abspath $(CCCL))

$(BUILD)/recent/cub_rows: $(call objects,recent)
$(BUILD)/toolkit/cub_rows: $(call objects,toolkit)
$(BUILD)/%/cub_rows: | ../build/libswath.so
	$(NVCC) -arch=sm_$(ARCH) $^ -L../build -lswath -Xlinker -rpath,'$$ORIGIN/../..' -o $@

$(BUILD)/recent/%.o: %.cu Makefile | $(CCCL)
	$(call compile,-I$(CCCL))

$(BUILD)/toolkit/%.o: %.cu Makefile
	$(call compile)

# Only the headers are used, so the wheel for one version of Python serves all.
$(WHEEL_FOLDER)/cuda/cccl/headers/include:
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
		--python-version 3.12 --only-binary :all: --target $(WHEEL_FOLDER) $(WHEEL)

-include $(patsubst %.o,%.d,$(call objects,recent) $(call objects,toolkit))
