// The radix sort on a GPU: begin_sort, partition_ranges and finish_pieces.
#include "families/radix_sort/block_sort.cuh"
#include "families/radix_sort/partition.cuh"
#if SW_HEADS
#include "families/radix_sort/windows.cuh"
#endif

// The step's groups are windows. For segments it is launched twice, and the step's `first` says
// which time this is. Each later batch has a launch too, with a thread for each of its windows.
SW_KERNEL(begin_sort, SW_SPLIT_THREADS) {
    const int64_t *params = launch.params;
    const sw_step &step = launch.step;
#if SW_DEFERS
    const int64_t thread = int64_t(blockIdx.x) * SW_SPLIT_THREADS + own_thread();
    if (SW_PLAN.batch_start) {
        if (thread < step.groups) resume(params, SW_PLAN.batch_start / WINDOW + thread);
        return;
    }
    if (SW_PLAN.batches > 1 && step.first == 0)
        for (int64_t i = thread; i < step.groups; i += int64_t(gridDim.x) * SW_SPLIT_THREADS)
            scratch_at<sw_deferred>(SW_PLAN.deferred)[i] = {};
#endif
    // The last block has the least else to do.
    const bool opens = blockIdx.x + 1 == gridDim.x && own_thread() == 0 && step.first == 0;
    if (opens) open_queues(params, SW_HEADS ? unsigned(step.groups) : 0);
#if SW_HEADS
    const int64_t window = int64_t(blockIdx.x) * (SW_SPLIT_THREADS / WARP_SIZE) + warp_index();
    if (window < step.groups) visit_window(params, step, window, step.first);
#else
    if (opens) {
        sw_range whole = range_of(0, step.count, 0, ~word_t(0), 0, SW_INPUT);
        whole.is_sampled = true;
        add_range(params, 0, whole);
        if (!RELEASES_ITSELF) release_counting(params, 0, 0);
    }
    if (blockIdx.x + 1 < gridDim.x) sort_sample<SW_SPLIT_THREADS>(params, step.count);
#endif
}
