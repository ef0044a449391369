/* A copy, gather or scatter of large records as bytes. On a GPU, SW_ITEM_THREADS neighbouring
 * threads share an item, each with a few loads in flight. An item whose index is out of range reads
 * as zeros, or is not stored. */
#include "params.h"

#include "device/task.h"

SW_GENERATED_TYPE(move_unit, sw_unit16);

#ifdef __cplusplus
SW_TASK(move_items) {
    enum { UNITS = SW_ITEM_BYTES / sizeof(move_unit), BATCH = 4 };
    const int64_t i = task / SW_ITEM_THREADS;
    const auto *from = reinterpret_cast<const move_unit *>(x_address(params, i));
    auto *to = reinterpret_cast<move_unit *>(out_address(params, i));
#pragma unroll 1
    for (int first = int(task % SW_ITEM_THREADS); to && first < UNITS;
         first += BATCH * SW_ITEM_THREADS) {
        move_unit units[BATCH] = {};
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (from && first + k * SW_ITEM_THREADS < UNITS)
                units[k] = from[first + k * SW_ITEM_THREADS];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (first + k * SW_ITEM_THREADS < UNITS) to[first + k * SW_ITEM_THREADS] = units[k];
    }
}
#else
SW_TASK(move_items) {
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++) {
        const uint8_t *from = x_address(params, i);
        uint8_t *to = out_address(params, i);
        if (to && from) __builtin_memmove(to, from, SW_ITEM_BYTES);
        if (to && !from) sw_set_bytes(to, 0, SW_ITEM_BYTES);
    }
}
#endif
