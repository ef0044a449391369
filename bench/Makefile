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
nvcc = $(NVCC) -O3 -std=c++17 -arch=sm_$(ARCH) --extended-lambda -I. -I../include $(NVCCFLAGS)
compile = mkdir -p $(@D) && $(nvcc) $1 -MMD -MP -c $< -o $@

.PHONY: programs objects headers check
programs: $(BUILD)/recent/cub_rows $(BUILD)/toolkit/cub_rows
objects: $(call objects,recent) $(call objects,toolkit)
headers: | $(CCCL)
	@echo $(abspath $(CCCL))

# nvcc's front end alone, which is several times as quick. Only sources that tell the two CUBs apart
# meet both.
check_each = printf '%s\n' $1 | xargs -r -n1 $(nvcc) $2 -ptx -fdevice-syntax-only -o /dev/null
check: | $(CCCL)
	$(call check_each,$(SOURCES))
	$(call check_each,$(shell grep -l IS_RECENT_CUB $(SOURCES)),-I$(CCCL))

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
