// Binary searches in one short line, or in many lines, each of which has needles of its own. A
// thread makes BATCH searches in step, so that their loads overlap, and neighbouring threads take
// neighbouring needles.
#include "families/search/keys.h"
#include "swath/block/votes.cuh"

constexpr int BATCH = SW_LINE_BATCH;

// For lines with few needles, which are searched where they lie.
SW_KERNEL(search_lines, SW_THREADS) {
    const int64_t *params = launch.params, count = launch.step.count;
    const int64_t own = int64_t(blockIdx.x) * (SW_THREADS * BATCH) + threadIdx.x;
    if (own >= count) return;
    order_key_t needles[BATCH];
    int64_t starts[BATCH], places[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
        const int64_t i = own + k * SW_THREADS;
        needles[k] = k == 0 || i < count ? needle_key(params, i) : needles[0];
        places[k] = starts[k] = line_start(params, i < count ? i : own);
    }
    bisect(params, needles, BATCH, SORTED_COUNT, places);
#pragma unroll
    for (int k = 0; k < BATCH; k++)
        if (own + k * SW_THREADS < count)
            out_put(params, own + k * SW_THREADS, places[k] - starts[k]);
}

// One line, with a binary search tree of it in shared memory. The tree has the last key of every
// 2^`shift` items, in heap (Eytzinger) order from slot 1. In sorted order, a search's first steps
// would all fall in one bank. A key past the end is the last item's.
struct StagedLine {
    const int64_t *params;
    int64_t start;
    int heap_bits, shift;
    order_key_t *heap = reinterpret_cast<order_key_t *>(swath::dynamic_shared());

    SW_DEVICE order_key_t at(int64_t place) const {
        return sorted_key(params, start + (place < SORTED_COUNT ? place : SORTED_COUNT - 1));
    }

    // Every thread calls it, and it ends with a barrier.
    SW_DEVICE void build_heap() const {
        constexpr int IN_FLIGHT = 2 * BATCH;
        const int slots = 1 << heap_bits, threads = int(blockDim.x);
#pragma unroll 1
        for (int first = int(threadIdx.x) + 1; first < slots; first += IN_FLIGHT * threads) {
            order_key_t keys[IN_FLIGHT];
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++)
                keys[k] = at((int64_t(first + k * threads) << shift) - 1);
#pragma unroll
            for (int k = 0; k < IN_FLIGHT; k++)
                if (const int rank = first + k * threads; rank < slots)
                    heap[(slots + rank) >> __ffs(rank)] = keys[k];
        }
        __syncthreads();
    }

    // Finds the needles' places, for those that do not go after the last item.
    SW_DEVICE void search(const order_key_t (&needles)[BATCH], int64_t (&places)[BATCH]) const {
        unsigned slots[BATCH];
        for (unsigned &slot : slots) slot = 1;
#pragma unroll 2
        for (int depth = 0; depth < heap_bits; depth++)
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                slots[k] = 2 * slots[k] + goes_before(params, heap[slots[k]], needles[k]);
#pragma unroll
        for (int k = 0; k < BATCH; k++) places[k] = int64_t(slots[k] - (1U << heap_bits)) << shift;
#pragma unroll 1
        for (int64_t half = int64_t(1) << shift >> 1; half > 0; half /= 2)
#pragma unroll
            for (int k = 0; k < BATCH; k++)
                if (goes_before(params, at(places[k] + half - 1), needles[k])) places[k] += half;
    }
};

// For lines with many needles. A block takes `block_needles` of one line, and loads each batch of
// them a turn early.
SW_KERNEL(search_staged_lines, SW_THREADS) {
    const int64_t *params = launch.params;
    const sw_search_args &args = launch.args;
    const int64_t line = blockIdx.x / args.line_blocks;
    const int64_t skipped = int64_t(blockIdx.x % args.line_blocks) * args.block_needles;
    const int64_t first = line * args.line_needles + skipped, left = args.line_needles - skipped;
    const int count = left < args.block_needles ? int(left) : args.block_needles,
              threads = int(blockDim.x);
    const StagedLine items = {params, line * SORTED_COUNT, args.heap_bits, args.heap_shift};
    order_key_t next[BATCH] = {};
    const auto load_needles = [&](int own) {
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (own + k * threads < count) next[k] = needle_key(params, first + own + k * threads);
    };
    load_needles(int(threadIdx.x));
    const order_key_t last = items.at(SORTED_COUNT - 1);
    items.build_heap();
#pragma unroll 1
    for (int own = int(threadIdx.x); own < count; own += BATCH * threads) {
        order_key_t needles[BATCH];
        int64_t places[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) needles[k] = next[k];
        load_needles(own + BATCH * threads);
        items.search(needles, places);
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            const bool is_past = places[k] > SORTED_COUNT || goes_before(params, last, needles[k]);
            if (own + k * threads < count)
                out_put(params, first + own + k * threads, is_past ? SORTED_COUNT : places[k]);
        }
    }
}
