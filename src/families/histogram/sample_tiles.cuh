// Loads a launch's samples in a grid-stride loop over tiles, straight into registers. A histogram
// needs no order, so nothing is staged in shared memory.
#pragma once
#include "families/histogram/params.h"

#include "device/launch.h"
#include "swath/block/intrinsics.cuh"

constexpr int TILE = SW_THREADS * SW_THREAD_SAMPLES;
// The samples whose bins a thread finds together.
constexpr int BATCH = sizeof(sample_t) < 8 ? 8 : 4;

#if SW_DENSE_BYTES
// A thread's part of a tile of adjacent samples, which it loads as striped 16-byte vectors.
class TilePart {
    static constexpr int VECTORS = SW_THREAD_SAMPLES * SW_DENSE_BYTES / sizeof(swath::Vector);
    swath::Vector vectors[VECTORS];

  public:
    // How many samples from `i` on lie before the first aligned vector.
    static SW_DEVICE int64_t unaligned(const int64_t *params, int64_t i) {
        return int64_t(-size_t(x_address(params, i)) % sizeof(swath::Vector) / SW_DENSE_BYTES);
    }
    SW_DEVICE void load(const int64_t *params, int64_t i) {
        const auto *from =
            reinterpret_cast<const swath::Vector *>(x_address(params, i)) + threadIdx.x;
#pragma unroll
        for (int k = 0; k < VECTORS; k++) vectors[k] = from[k * SW_THREADS];
    }
    SW_DEVICE sample_t operator[](int k) const {
        return x_decode(reinterpret_cast<const uint8_t *>(vectors) + k * SW_DENSE_BYTES);
    }
};
#else
// A thread's part of a tile of any other sequence, which it loads as striped items.
class TilePart {
    sample_t samples[SW_THREAD_SAMPLES];

  public:
    static SW_DEVICE int64_t unaligned(const int64_t *, int64_t) { return 0; }
    SW_DEVICE void load(const int64_t *params, int64_t i) {
#pragma unroll
        for (int k = 0; k < SW_THREAD_SAMPLES; k++)
            samples[k] = x_at(params, i + threadIdx.x + k * SW_THREADS);
    }
    SW_DEVICE sample_t operator[](int k) const { return samples[k]; }
};
#endif

// A block's samples. Whole tiles are double-buffered: each is loaded while the one before is
// visited, and the first by the constructor. The samples before the first tile and after the last
// are visited singly, starting from the last block, which has the fewest tiles.
class SampleTiles {
    const int64_t *params;
    int64_t first, head, tiles, left_over;
    TilePart next;

    SW_DEVICE void load(int64_t tile) {
        if (tile < tiles) next.load(params, first + head + tile * TILE);
    }

  public:
    SW_DEVICE explicit SampleTiles(const sw_launch &launch)
        : params(launch.params), first(launch.step.first), head(TilePart::unaligned(params, first)),
          tiles((launch.step.count - head) / TILE), left_over(launch.step.count - tiles * TILE) {
        load(blockIdx.x);
    }

    // Calls visit() with arrays of samples. Every thread of the block calls end_tile() after each
    // whole tile, so that may hold a barrier.
    template <class Visit, class EndTile> SW_DEVICE void for_each(Visit visit, EndTile end_tile) {
#pragma unroll 1
        for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
            const TilePart part = next;
            load(tile + gridDim.x);
#pragma unroll
            for (int start = 0; start < SW_THREAD_SAMPLES; start += BATCH) {
                sample_t samples[BATCH];
#pragma unroll
                for (int k = 0; k < BATCH; k++) samples[k] = part[start + k];
                visit(samples);
            }
            end_tile();
        }
#pragma unroll 1
        for (int64_t k = (gridDim.x - 1 - blockIdx.x) * SW_THREADS + threadIdx.x; k < left_over;
             k += gridDim.x * SW_THREADS) {
            const sample_t samples[] = {x_at(params, first + (k < head ? k : k + tiles * TILE))};
            visit(samples);
        }
    }
};
