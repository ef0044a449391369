/* Saves the bytes of an array, and puts them back if the call in between has failed. Each is a
 * strided copy; the restoring kernel first reads the error word, so that the host need not wait. */
#include "params.h"

#include "device/task.h"

SW_FUNCTION void move_unit(const sw_args *args, int64_t i, bool saves) {
    const sw_region *region = &args->region;
    uint8_t *copy = sw_memory(args->copy + i * region->unit);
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

/* Neighbouring threads of a GPU take neighbouring units, and a CPU's task takes a range. */
SW_FUNCTION void move_units(const sw_step *step, const int64_t *params, int64_t task, bool saves) {
#ifdef __cplusplus
    const int64_t first = task, end = step->count, gap = step->groups;
#else
    const int64_t length = step->count / step->groups + 1, first = task * length, gap = 1;
    const int64_t end = chunk_end(step, task, length);
#endif
    for (int64_t i = first; i < end; i += gap) move_unit(args_of(params), i, saves);
}

/* The call's word starts as the thread's, so it inherits an earlier call's fault and is undone too.
 * Whoever hears of that fault takes this call as not done. */
SW_TASK(save_region) {
    const sw_args *args = args_of(params);
    if (task == 0 && args->call_word) *args->call_word = *args->thread_word;
    move_units(step, params, task, true);
}

SW_TASK(restore_region) {
    const sw_args *args = args_of(params);
    if (args->call_word) {
        const uint32_t fault = *(const uint32_t *)sw_memory((int64_t)args->call_word);
        if (!fault) return;
        if (task == 0) *args->thread_word = fault;
    }
    move_units(step, params, task, false);
}
