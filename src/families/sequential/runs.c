/* Sequential folds of runs, and sequential scans of segments, as a composite. A compaction lists
 * where the runs start, and stores the keys of a reduce. Then a thread folds each run. */
#include "base/numbers.h"
#include "composites/steps.h"
#include "families/sequential/host.h"

static sw_status fold_runs(sw_composite *composite, const void *arguments) {
    const sw_compaction *compaction = arguments;
    bool is_scan = compaction->mode == SW_SCANS_RUNS;
    unsigned use = SW_IN_ORDER | (is_scan ? SW_IN_PLACE : 0);
    const sw_argument together[] = {{compaction->values_name, compaction->values, use},
                                    {compaction->out_name, compaction->out, SW_WRITTEN | use},
                                    {compaction->parts_name, compaction->parts, SW_WRITTEN},
                                    {"count", compaction->counts, SW_WRITTEN}};
    SW_TRY(sw_check_together(together, SW_COUNT_OF(together), NULL));
    sw_shape shape;
    SW_TRY(sw_argument_shape(compaction->values_name, compaction->values, &shape));
    sw_iter places = sw_in_shape(
        sw_counting(sw_index_type(&composite->queue, shape.count), 0, 1, shape.count), &shape);
    sw_iter starts = sw_temporary(composite, places.type, shape.count);
    sw_iter count = sw_temporary(composite, SW_INT64, 1);
    sw_compaction listing = *compaction;
    /* A reversed compaction flips its inputs, and the places must still count its own steps. */
    const sw_fold direction = {.reverse = compaction->fold && compaction->fold->reverse};
    const sw_iter steps = direction.reverse ? sw_reverse(&places) : places;
    listing.mode = SW_KEEPS, listing.op = NULL, listing.fold = &direction;
    listing.values = &steps, listing.out = &starts, listing.counts = &count;
    SW_STEP(composite, sw_compact(composite->queue, &listing));
    SW_STEP(composite, sw_fold_listed_runs(composite->queue, compaction, &starts, count.data));
    if (!compaction->counts) return SW_OK;
    SW_TRY(sw_check_holds("count", compaction->counts, shape.count));
    SW_TRY(sw_check_length("count", compaction->counts, 1));
    count.ndim = 0;
    SW_STEP(composite, sw_copy(composite->queue, count, *compaction->counts));
    return SW_OK;
}

sw_status sw_fold_runs_sequentially(sw_queue queue, const sw_compaction *compaction) {
    return sw_run_composite(compaction->name, queue, fold_runs, compaction);
}
