/* Finds the last occurrence of each index, by a group-by with a maximum in a hash table.
 *
 * The table (device/slots.h) stores no keys. A slot holds 1 plus the number of the last item so far
 * that has the slot's index, or 0 if it is free, and the index is read again from that item. */
#include "params.h"

#include "device/slots.h"
#include "device/task.h"

#define TABLE (&args_of(params)->table)

SW_FUNCTION int64_t index_at(const int64_t *params, int64_t item) {
    const int64_t index = indices_at(params, item);
    return SW_INDICES_ARE_SIGNED ? sw_from_end(index, TABLE->limit) : index;
}

/* Whether a slot that holds `held` belongs to another index, so that the probe must go on. */
SW_FUNCTION bool is_taken_by_another(const int64_t *params, sw_slot held, int64_t index) {
    return held && !sw_is_direct(TABLE) && index_at(params, (int64_t)held - 1) != index;
}

/* Zeroes the flag and the slots. */
SW_TASK(clear_slots) {
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++)
        args_of(params)->any_is_bad[i] = 0;
}

SW_TASK(claim_slots) {
    sw_slot *any_is_bad = args_of(params)->any_is_bad, *slots = any_is_bad + 1;
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++) {
        const int64_t index = index_at(params, i);
        if ((uint64_t)index >= (uint64_t)TABLE->limit) {
            sw_compare_swap_slot(any_is_bad, 0, 1);
            continue;
        }
        int64_t at = sw_first_slot(TABLE, index);
        sw_slot held = sw_compare_swap_slot(slots + at, 0, (sw_slot)i + 1);
        while (is_taken_by_another(params, held, index)) {
            at = sw_next_slot(TABLE, at);
            held = sw_compare_swap_slot(slots + at, 0, (sw_slot)i + 1);
        }
        if (held && held <= (sw_slot)i) sw_max_into_slot(slots + at, (sw_slot)i + 1);
    }
}

SW_TASK(read_slots) {
    const sw_slot *any_is_bad = args_of(params)->any_is_bad, *slots = any_is_bad + 1;
    const bool are_good = !*any_is_bad;
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++) {
        const int64_t index = index_at(params, i);
        int64_t at = sw_first_slot(TABLE, index);
        while (are_good && is_taken_by_another(params, slots[at], index))
            at = sw_next_slot(TABLE, at);
        last_put(params, i, are_good ? (int64_t)slots[at] - 1 : -1);
    }
}
