/* For each index, the last place at which it occurs; or -1 for all, if any is out of range. The
 * step's board has a word that says so, and then a hash table of places plus one, in which an index
 * has one slot and zero means free. */
#include "device/slots.h"
#include "device/task.h"

#define TABLE (params + SW_LIMIT_WORD)
#define LIMIT params[SW_LIMIT_WORD]

SW_FUNCTION int64_t index_at(const int64_t *params, int64_t place) {
    const int64_t index = indices_at(params, place);
    return SW_INDICES_ARE_SIGNED ? sw_from_end(index, LIMIT) : index;
}

SW_FUNCTION bool is_taken_by_another(const int64_t *params, sw_slot held, int64_t index) {
    return held && !sw_is_direct(TABLE) && index_at(params, (int64_t)held - 1) != index;
}

SW_TASK(free_slots) {
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++)
        ((sw_slot *)step->board)[i] = 0;
}

SW_TASK(claim_slots) {
    sw_slot *any_is_bad = (sw_slot *)step->board, *slots = any_is_bad + 1;
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++) {
        const int64_t index = index_at(params, i);
        if ((uint64_t)index >= (uint64_t)LIMIT) {
            sw_exchange_slot(any_is_bad, 0, 1);
            continue;
        }
        int64_t at = sw_first_slot(TABLE, index);
        sw_slot held = sw_exchange_slot(slots + at, 0, (sw_slot)i + 1);
        while (is_taken_by_another(params, held, index)) {
            at = sw_next_slot(TABLE, at);
            held = sw_exchange_slot(slots + at, 0, (sw_slot)i + 1);
        }
        if (held && held <= (sw_slot)i) sw_raise_slot(slots + at, (sw_slot)i + 1);
    }
}

SW_TASK(read_slots) {
    const sw_slot *slots = (const sw_slot *)step->board + 1;
    const bool are_good = !slots[-1];
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++) {
        const int64_t index = index_at(params, i);
        int64_t at = sw_first_slot(TABLE, index);
        while (are_good && is_taken_by_another(params, slots[at], index))
            at = sw_next_slot(TABLE, at);
        last_put(params, i, are_good ? (int64_t)slots[at] - 1 : -1);
    }
}
