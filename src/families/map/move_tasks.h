/* Moves items as bytes. On a GPU, SW_LANES neighbouring threads share an item. */
#include "device/task.h"

#ifdef __cplusplus
SW_TASK(move_items) {
    enum { UNITS = SW_ITEM_BYTES / sizeof(move_unit), BATCH = 4 };
    const int64_t i = task / SW_LANES;
    const auto *from = reinterpret_cast<const move_unit *>(x_address(params, i));
    auto *to = reinterpret_cast<move_unit *>(out_address(params, i));
#pragma unroll 1
    for (int first = int(task % SW_LANES); to && first < UNITS; first += BATCH * SW_LANES) {
        move_unit units[BATCH] = {};
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (from && first + k * SW_LANES < UNITS) units[k] = from[first + k * SW_LANES];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (first + k * SW_LANES < UNITS) to[first + k * SW_LANES] = units[k];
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
