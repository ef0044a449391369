# Builds the program behind the CUB rows. It needs nvcc and ../build/libswath.so, but no GPU.
BUILD := ../build/bench
NVCC ?= nvcc
# The first GPU's architecture, or without one the H100's.
ARCH ?= $(or $(shell nvidia-smi -i 0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null \
	| tr -d . | grep -x '[0-9]*'),90)
OBJECTS := $(patsubst %.cu,$(BUILD)/%.o,$(wildcard harness/*.cu groups/*.cu))

$(BUILD)/cub_rows: $(OBJECTS) | ../build/libswath.so
	$(NVCC) -arch=sm_$(ARCH) $^ -L../build -lswath -Xlinker -rpath,'$$ORIGIN/..' -o $@

$(BUILD)/%.o: %.cu Makefile
	@mkdir -p $(@D)
	$(NVCC) -O3 -std=c++17 -arch=sm_$(ARCH) --extended-lambda -I. -I../include $(NVCCFLAGS) \
		-MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
