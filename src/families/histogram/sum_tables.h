/* A histogram's last kernel, on every device: it sums each bin's totals over the tables, and stores
 * the sum in `counts`. */
#pragma once
#include "families/histogram/params.h"

#include "device/task.h"

SW_TASK(sum_tables) {
    const sw_args *args = args_of(params);
    const int64_t end = chunk_end(step, task, SW_CHUNK);
    for (int64_t bin = task * SW_CHUNK; bin < end; bin++) {
        uint64_t total = 0;
        for (int64_t table = 0; table < args->table_count; table++)
            total += args->totals[table * args->table_length + bin];
        counts_put(params, bin, (int64_t)total * args->repeats);
    }
}
