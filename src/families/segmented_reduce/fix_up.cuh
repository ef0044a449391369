// The fix-up kernel. A segmented scan over the slices' carry-outs, with look-back, gives each slice
// the earlier part of the segment that it left unfinished.
#pragma once
#include "open_fold.cuh"

#include "device/fold/seams.cuh"

struct FixUpShared : GridShared<OpenFold, JoinOpenFolds> {
    SeamsShared seams;
};

#if SW_CHECKS_FOLD
// Checks the scan's grouping where a segment runs across slices: each slice's `after` must equal
// the next one's `before`.
SW_DEVICE void check_prefixes(const sw_launch &launch, SeamsShared &shared, const slice_t *slice,
                              const OpenFold &before, const OpenFold &after, int valid) {
    const BlockSeams<OpenFold> blocks(launch);
    const Seams seams(shared, before.value, slice->carry_out, valid, [&] { return after.value; });
    const auto range = [&] { return slice->continued; };
    blocks.leave_prefix(before.value);
    if (seams.is_last_thread()) blocks.leave_total(after.value);
    __syncthreads();
    seams.check(launch.params, after.value,
                before.has_value && slice->has_carry_out && !slice->has_end, range);
    const slice_t &first = slices_of(launch.params)[blockIdx.x * THREADS];
    if (first.continued.count) blocks.check_own([&](int) { return first.continued; });
}
#endif

// One thread takes each of the step's `count` slices.
FOLD_KERNEL(fix_up_slices) {
    const JoinOpenFolds op{launch.params};
    const int first = int(blockIdx.x) * THREADS, left = int(launch.step.count) - first;
    const bool is_valid = int(threadIdx.x) < left;
    const slice_t &slice = slices_of(launch.params)[first + (is_valid ? threadIdx.x : 0)];
    const OpenFold mine{slice.carry_out, slice.has_carry_out, slice.has_end};
    auto &shared = shared_as<FixUpShared>();
    const int valid = left < THREADS ? left : THREADS;
    const OpenFold before = GridScan(shared, launch.step, mine, op, valid,
                                     [] { return swath::Partial<OpenFold>(OpenFold{}); })
                                .before_in_launch()
                                .value;
#if SW_CHECKS_FOLD
    check_prefixes(launch, shared.seams, &slice, before, is_valid ? op(before, mine) : mine, valid);
#endif
    if (!is_valid || slice.unfinished < 0) return;
    const OpenFold whole = op(before, OpenFold{slice.closing, slice.has_closing, false});
    if (whole.has_value) finish_segment(launch.params, slice.unfinished, whole.value);
}
