// Brings a launch's samples to its threads, in no particular order.
#pragma once
#include "device/launch.h"
#include "swath/block/intrinsics.cuh"

constexpr int ROUND = SW_THREADS * SW_THREAD_SAMPLES, GROUP = sizeof(sample_t) < 8 ? 8 : 4;

#ifdef SW_DENSE_BYTES
// A thread's part of a round of adjacent samples, which it loads as vectors.
class RoundPart {
    static constexpr int VECTORS = SW_THREAD_SAMPLES * SW_DENSE_BYTES / sizeof(swath::Vector);
    swath::Vector vectors[VECTORS];

  public:
    // How many samples lie before a vector's boundary.
    static SW_DEVICE int64_t misfits(const int64_t *params, int64_t i) {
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
class RoundPart {
    sample_t samples[SW_THREAD_SAMPLES];

  public:
    static SW_DEVICE int64_t misfits(const int64_t *, int64_t) { return 0; }
    SW_DEVICE void load(const int64_t *params, int64_t i) {
#pragma unroll
        for (int k = 0; k < SW_THREAD_SAMPLES; k++)
            samples[k] = x_at(params, i + threadIdx.x + k * SW_THREADS);
    }
    SW_DEVICE sample_t operator[](int k) const { return samples[k]; }
};
#endif

// A block's share of the samples: whole rounds, each loaded while the one before is visited, and
// some of those that are left over.
class SampleRounds {
    const int64_t *params;
    int64_t first, head, rounds, left_over;
    RoundPart next;

    SW_DEVICE void load(int64_t round) {
        if (round < rounds) next.load(params, first + head + round * ROUND);
    }

  public:
    SW_DEVICE explicit SampleRounds(const sw_launch &launch)
        : params(launch.params), first(launch.step.first), head(RoundPart::misfits(params, first)),
          rounds((launch.step.count - head) / ROUND),
          left_over(launch.step.count - rounds * ROUND) {
        load(blockIdx.x);
    }

    // Calls visit() with arrays of samples. All threads call end_round() after each round.
    template <class Visit, class EndRound> SW_DEVICE void run(Visit visit, EndRound end_round) {
#pragma unroll 1
        for (int64_t round = blockIdx.x; round < rounds; round += gridDim.x) {
            const RoundPart part = next;
            load(round + gridDim.x);
#pragma unroll
            for (int start = 0; start < SW_THREAD_SAMPLES; start += GROUP) {
                sample_t samples[GROUP];
#pragma unroll
                for (int k = 0; k < GROUP; k++) samples[k] = part[start + k];
                visit(samples);
            }
            end_round();
        }
#pragma unroll 1
        for (int64_t k = (gridDim.x - 1 - blockIdx.x) * SW_THREADS + threadIdx.x; k < left_over;
             k += gridDim.x * SW_THREADS) {
            const sample_t samples[] = {x_at(params, first + (k < head ? k : k + rounds * ROUND))};
            visit(samples);
        }
    }
};
