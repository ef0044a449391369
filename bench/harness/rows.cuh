// What a group of CUB rows is written with: buffers, random input, checks and timing.
#pragma once
#include <cstdint>
#include <cub/version.cuh>
#include <cuda_runtime.h>
#include <functional>
#include <initializer_list>
#include <swath/swath.h>

// Whether this CUB has top-k, a segmented scan, and reduces of segments of one size.
#define IS_RECENT_CUB (CUB_VERSION >= 300600)

constexpr size_t GIB = size_t{1} << 30;
// The slack lets a buffer hold several aligned arrays that add up to 1 GiB, and their counts.
constexpr size_t SLACK = size_t{16} << 20, BUFFER_BYTES = GIB + SLACK;
// How many items make 1 GiB.
template <class T> constexpr int FILL = GIB / sizeof(T);

struct Times {
    float swath_ms, peer_ms;
};

// `measure` makes its own input, checks swath's result, and throws if anything is wrong.
struct Row {
    const char *id;
    Times (*measure)();
};

// Each file in groups/ defines one, at namespace scope.
struct Group {
    Group(std::initializer_list<Row> rows);
};

// Device memory that the rows share: BUFFER_BYTES each, and CUB's scratch.
struct Buffers {
    void *in, *in2, *out, *out2, *expected, *scratch;
    size_t scratch_bytes;
};
extern Buffers buffers;

// Where a row stores its counts in an output buffer.
inline int *counts_in(void *buffer) { return static_cast<int *>(buffer) + BUFFER_BYTES / 4 - 64; }

void check(cudaError_t status);
void check(sw_status status);

// Median times by CUDA events on the default stream, with the two run in turn.
Times time_in_turn(const std::function<sw_status()> &swath,
                   const std::function<cudaError_t()> &peer);

// The same for a peer that gets as much scratch as it asks for, in place of buffers.scratch.
Times time_with_own_scratch(const std::function<sw_status()> &swath,
                            const std::function<cudaError_t(void *scratch, size_t &bytes)> &peer);
// Of the times beside several forms of a peer, those beside the quickest.
Times with_quickest_peer(std::initializer_list<Times> times);

void fill_random(void *data, size_t bytes, uint64_t seed);
void fill_normal(float *items, size_t count);

// Each poisons buffers.out, runs `swath`, and throws unless it then matches buffers.expected.
void expect_bytes(const std::function<sw_status()> &swath, size_t bytes);
void expect_floats(const std::function<sw_status()> &swath, size_t count, float tolerance);
// Throws unless `swath` writes just those bytes of buffers.out that `reference` writes of
// buffers.expected, and the same. The reference may use buffers.out on its way.
void expect_same_writes(const std::function<sw_status()> &swath,
                        const std::function<cudaError_t()> &reference);

__host__ __device__ inline uint32_t mix(uint64_t x) {
    x = (x + 0x9e3779b97f4a7c15ULL) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 31)) * 0x94d049bb133111ebULL;
    return static_cast<uint32_t>(x >> 32);
}

__device__ inline double normal_at(uint64_t i) {
    return normcdfinv((mix(i) + mix(~i) * 0x1p-32 + 0x1p-33) * 0x1p-32);
}

template <class Body> __global__ void for_each_kernel(size_t count, Body body) {
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i < count) body(i);
}

template <class Body> void for_each(size_t count, Body body) {
    for_each_kernel<<<static_cast<unsigned>((count + 255) / 256), 256>>>(count, body);
    check(cudaGetLastError());
}
