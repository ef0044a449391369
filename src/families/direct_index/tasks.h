/* A counting sort with no scatter, on the CPU. Each task fills a table of its own from a slice of
 * the items, and one task then merges those. */
#include "families/direct_index/ranks.h"

#include "device/task.h"

/* Consecutive items use different copies of the counters, so that equal ones do not wait for each
 * other. */
enum { COPIES = SW_BITMAP_WORDS / SW_BYTE_RANKS };

SW_FUNCTION void note_item(const int64_t *params, sw_rank_table *table, int64_t i, item_t item) {
    const uint32_t rank = rank_of(args_of(params), item);
    if (SW_ITEM_BITS == 8)
        table->words[(uint64_t)i % COPIES * SW_BYTE_RANKS + rank]++;
    else
        table->words[rank / 64] |= (uint64_t)1 << rank % 64;
    if (is_tie(rank)) note_tie(table->first_ties, rank, tie_mark(params, i, item));
}

SW_TASK(fill_table) {
    const sw_args *args = args_of(params);
    const int64_t share = step->count / step->groups + 1, end = chunk_end(step, task, share);
    sw_rank_table table = {0};
    for (int64_t i = task * share; i < end;) {
        const int64_t line_end = at_most(end, i - i % args->line_items + args->line_items);
        const uint8_t *from = x_address(params, i);
        for (int64_t offset = 0; i < line_end; i++, offset += args->line_stride)
            note_item(params, &table, i, x_decode(from + offset));
    }
    args->tables[task] = table;
}

/* For a sort, it leaves the ranks' ends in the first table. */
SW_TASK(merge_tables) {
    const sw_args *args = args_of(params);
    sw_rank_table all = {0};
    for (const sw_rank_table *each = args->tables; each < args->tables + args->table_count;
         each++) {
        for (int word = 0; word < SW_BITMAP_WORDS; word++)
            if (SW_ITEM_BITS == 8)
                all.words[word % SW_BYTE_RANKS] += each->words[word];
            else
                all.words[word] |= each->words[word];
        note_tie(all.first_ties, RANK_OF_ZEROS, each->first_ties[0]);
        note_tie(all.first_ties, RANK_OF_NANS, each->first_ties[1]);
    }
    int64_t place = 0;
    for (uint32_t word = 0; word < TABLE_WORDS; word++) {
        if (SW_SORTS)
            args->tables->words[word] = place += (int64_t)all.words[word] * args->repeats;
        else if (SW_ITEM_BITS == 8 && all.words[word])
            put_distinct(params, &all, word, place++);
        else
            for (uint64_t bits = all.words[word]; bits; bits &= bits - 1)
                put_distinct(params, &all, word * 64 + __builtin_ctzll(bits), place++);
    }
    if (!SW_SORTS) count_put(params, 0, place);
}

SW_TASK(write_runs) {
#if SW_SORTS
    const sw_args *args = args_of(params);
    const uint64_t *ends = args->tables->words;
    const int64_t end = chunk_end(step, task, SW_CHUNK);
    int64_t first = task * SW_CHUNK;
    for (uint32_t rank = rank_at(ends, first); first < end; rank++) {
        const int64_t run_end = at_most(end, (int64_t)ends[rank]);
        const item_t item = item_of(args, rank);
        SW_ITEMS_ARE_INDEPENDENT
        for (int64_t i = first; i < run_end; i++) out_put(params, i, item);
        first = run_end;
    }
#endif
}
