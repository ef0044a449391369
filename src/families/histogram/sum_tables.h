/* A histogram's last kernel, on every device: it sums each bin's totals over the tables, and stores
 * the sum in `counts`. */
#pragma once
#include "device/task.h"
#include "families/histogram/domain.h"

SW_TASK(sum_tables) {
    const uint64_t *tables = (const uint64_t *)step->to;
    const int64_t end = chunk_end(step, task, SW_CHUNK);
    for (int64_t bin = task * SW_CHUNK; bin < end; bin++) {
        uint64_t total = 0;
        for (int64_t table = 0; table < TABLE_COUNT; table++)
            total += tables[table * TABLE_LENGTH + bin];
        counts_put(params, bin, (int64_t)total);
    }
}
