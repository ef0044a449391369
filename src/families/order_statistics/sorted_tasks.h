/* Quantiles of lines that are sorted already, with a task for each. It is compiled only with
 * X(stores, 2, 1) and X(lines, 3). */
#pragma once
#include "families/order_statistics/jobs.h"

#include "device/task.h"

SW_TASK(pick_quantiles) {
    for (int64_t i = task * SW_CHUNK; i < chunk_end(step, task, SW_CHUNK); i++) {
        const job_t job = job_at(params, step->first + i);
        const bool is_nan = spreads_nan(word_in_line(params, &job, (int64_t)job.length - 1));
        store_quantile(params, &job, job.first_rank, job.last_rank, is_nan);
    }
}
