/* Saves the bytes of an array, and puts them back if the call between has failed. */
#include "device/task.h"
#include "engine/undo/params.h"

SW_FUNCTION const sw_region *region_in(const int64_t *params) {
    return (const sw_region *)(params + 1);
}

SW_FUNCTION void move_unit(const sw_region *region, int64_t i, bool saves) {
    uint8_t *copy = sw_memory(region->copy + i * region->unit);
    int64_t at = region->origin;
    for (int d = 0; d < region->ndim - 1; d++) {
        at += i % region->lengths[d] * region->strides[d];
        i /= region->lengths[d];
    }
    uint8_t *place = sw_memory(at + i * region->strides[region->ndim - 1]);
    uint8_t *to = saves ? copy : place, *from = saves ? place : copy;
    switch (region->unit) {
    case 16: *(sw_unit16 *)to = *(sw_unit16 *)from; break;
    case 8: *(sw_unit8 *)to = *(sw_unit8 *)from; break;
    case 4: *(sw_unit4 *)to = *(sw_unit4 *)from; break;
    case 2: *(sw_unit2 *)to = *(sw_unit2 *)from; break;
    default: *to = *from;
    }
}

/* Neighbouring threads of a GPU take neighbouring units, and a CPU's task takes a stretch. */
SW_FUNCTION void move_share(const sw_step *step, const int64_t *params, int64_t task, bool saves) {
#ifdef __cplusplus
    const int64_t first = task, end = step->count, gap = step->groups;
#else
    const int64_t length = step->count / step->groups + 1, first = task * length, gap = 1;
    const int64_t end = chunk_end(step, task, length);
#endif
    for (int64_t i = first; i < end; i += gap) move_unit(region_in(params), i, saves);
}

/* The call inherits an earlier one's fault: whoever hears of that takes this call as not done. */
SW_TASK(save_region) {
    const sw_region *region = region_in(params);
    if (task == 0 && region->call_word)
        *(sw_bounds)region->call_word = *(sw_bounds)region->thread_word;
    move_share(step, params, task, true);
}

SW_TASK(restore_region) {
    const sw_region *region = region_in(params);
    if (region->call_word) {
        const uint32_t fault = *(const uint32_t *)sw_memory(region->call_word);
        if (!fault) return;
        if (task == 0) *(sw_bounds)region->thread_word = fault;
    }
    move_share(step, params, task, false);
}
