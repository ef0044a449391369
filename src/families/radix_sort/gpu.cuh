// The radix sort on a GPU: a stable hybrid radix sort, from the most significant digit (MSD).
// Scatter passes partition the items into buckets until each is small enough for shared memory,
// where a block sort finishes it. So the number of passes follows the data, and not the width of
// the key as in CUB's sort from the least significant digit. Unlike in a textbook MSD sort, a digit
// is not a field of bits: it divides the bucket's own interval of words evenly, or at splitters as
// in a sample sort.
//
// params.h defines the terms. There are three kernels:
// 1. begin_sort lists the first buckets. That is one of all the items, whose keys it also samples
//    (digits.cuh), or those of the segments (windows.cuh).
// 2. partition_buckets (partition.cuh) makes all the scatter passes in one launch.
// 3. sort_small_buckets (block_sort.cuh) sorts each small bucket, and writes the outputs.
// A short input has only the third, and then merge_runs (merge.cuh).
#include "families/radix_sort/params.h"

#include "families/radix_sort/block_sort.cuh"
#include "families/radix_sort/merge.cuh"
#include "families/radix_sort/partition.cuh"
#if SW_HEADS
#include "families/radix_sort/windows.cuh"
#endif

// Resets the queues, and lists the buckets of the first level. The step's groups are windows. For
// segments it is launched twice, as visit_window() says. Each batch after the first has a launch
// too, in which a thread for each of the batch's windows lists the bucket that was deferred there.
SW_KERNEL(begin_sort, SW_SCATTER_THREADS) {
    const int64_t *params = launch.params;
    const sw_step &step = launch.step;
#if SW_DEFERS
    const int64_t thread = int64_t(blockIdx.x) * SW_SCATTER_THREADS + thread_index();
    if (args_of(params)->batch_start) {
        if (thread < step.groups) resume(params, args_of(params)->batch_start / WINDOW + thread);
        return;
    }
    if (args_of(params)->batches > 1 && !args_of(params)->is_second_launch)
        for (int64_t i = thread; i < step.groups; i += int64_t(gridDim.x) * SW_SCATTER_THREADS)
            in_scratch(args_of(params)->deferred)[i] = {};
#endif
    // The last block resets the queues, since it has the least else to do.
    const bool resets =
        blockIdx.x + 1 == gridDim.x && thread_index() == 0 && !args_of(params)->is_second_launch;
    if (resets) reset_queues(params, SW_HEADS ? unsigned(step.groups) : 0);
#if SW_HEADS
    const int64_t window = int64_t(blockIdx.x) * (SW_SCATTER_THREADS / WARP_SIZE) + warp_index();
    if (window < step.groups)
        visit_window(params, step, window, args_of(params)->is_second_launch != 0);
#else
    if (resets) {
        sw_bucket whole = bucket_of(0, step.count, 0, ~word_t(0), 0, SW_INPUT);
        whole.is_sampled = true;
        add_bucket(params, 0, whole);
        if (!RELEASES_ITSELF) release_counting(params, 0, 0);
    }
    if (blockIdx.x + 1 < gridDim.x) sort_sample<SW_SCATTER_THREADS>(params, step.count);
#endif
}
