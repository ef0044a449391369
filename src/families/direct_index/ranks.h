/* Maps items to ranks and back, and stores the results, on every device. */
#pragma once
#include "families/direct_index/params.h"

#include "device/launch.h"

enum {
    TABLE_WORDS = SW_ITEM_BITS == 8 ? (int)SW_BYTE_RANKS : (int)SW_BITMAP_WORDS,
    SIGN = 0x8000,
    RANK_OF_ZEROS = SIGN,
    RANK_OF_NANS = 0xffff,
};

SW_FUNCTION uint32_t rank_of(const sw_args *args, uint32_t item) {
    if (SW_ITEM_BITS == 8 && item > args->greatest) item = args->greatest;
    if (!SW_HAS_TIES) return item ^ args->flipped_bits;
    const uint32_t magnitude = item & (SIGN - 1);
    if (magnitude > args->greatest) return RANK_OF_NANS;
    return item & SIGN ? SIGN - magnitude : SIGN + magnitude;
}

SW_FUNCTION bool is_tie(uint32_t rank) {
    return SW_HAS_TIES && (rank == RANK_OF_ZEROS || rank == RANK_OF_NANS);
}

/* A number that holds the item at `i`, and is greater the earlier that comes in C order. */
SW_FUNCTION uint64_t tie_mark(const int64_t *params, int64_t i, uint32_t item) {
#if SW_HAS_TIES
    return ~((uint64_t)position_at(params, i) << 16 | item);
#else
    return 0;
#endif
}

/* Raises the mark of the rank's tie. Constant indices keep `marks` in registers. */
SW_FUNCTION void note_tie(uint64_t *marks, uint32_t rank, uint64_t mark) {
    if (rank == RANK_OF_ZEROS && mark > marks[0]) marks[0] = mark;
    if (rank == RANK_OF_NANS && mark > marks[1]) marks[1] = mark;
}

/* The item of a rank that is not a tie's. */
SW_FUNCTION item_t item_of(const sw_args *args, uint32_t rank) {
    if (!SW_HAS_TIES) return (item_t)(rank ^ args->flipped_bits);
    return (item_t)(rank > SIGN ? rank - SIGN : SIGN | (SIGN - rank));
}

/* Stores the distinct item of this rank at `place`, and its count if the table has counts. */
SW_FUNCTION void put_distinct(const int64_t *params, const sw_rank_table *table, uint32_t rank,
                              int64_t place) {
    const sw_args *args = args_of(params);
    const item_t item =
        is_tie(rank) ? (item_t)~table->first_ties[rank == RANK_OF_NANS] : item_of(args, rank);
    if (place < args->out_capacity) out_put(params, place, item);
    if (SW_ITEM_BITS == 8 && place < args->counts_capacity)
        counts_put(params, place, (int64_t)table->words[rank % SW_BYTE_RANKS] * args->repeats);
}

/* The rank of the sorted item `i`, where `ends` has the index after each rank's last item. */
SW_FUNCTION uint8_t rank_at(const uint64_t *ends, int64_t i) {
    uint32_t rank = 0;
    for (uint32_t half = SW_BYTE_RANKS / 2; half; half /= 2)
        rank += ends[rank + half - 1] <= (uint64_t)i ? half : 0;
    return (uint8_t)rank;
}
