// A warp-per-record cast or comparison. The lanes divide the record's leaves among them, and each
// leaf goes from memory to memory, so no thread holds the record.
#include "params.h"

#include "device/task.h"

SW_TASK(leaf_warps) {
    const int64_t i = task / 32;
    const int lane = int(task % 32);
    [[maybe_unused]] const bool equal =
        visit_leaves(params, a_address(params, i), b_address(params, i), lane);
#if SW_COMPARES
    const bool all_equal = __all_sync(~0U, equal);
    if (lane == 0) out_put(params, i, all_equal == SW_WANTS_EQUAL);
#endif
}
