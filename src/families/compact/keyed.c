/* The algorithms over runs of equal keys, as compactions that keep the first key of each run. */
#include "families/compact/host.h"
#include "model/shape.h"

static sw_compaction over_runs(const char *name, int mode, const sw_iter *keys,
                               const sw_iter *values, const sw_iter *keys_out, const sw_iter *out,
                               const sw_iter *count, const sw_op *equal) {
    return (sw_compaction){.name = name,
                           .keys_name = "keys",
                           .values_name = "values",
                           .parts_name = "out",
                           .out_name = "out",
                           .rule = SW_BY_RUNS,
                           .mode = mode,
                           .partitions = 1,
                           .keys = keys,
                           .values = values,
                           .parts = keys_out,
                           .out = out,
                           .counts = count,
                           .tests = equal};
}

sw_status sw_unique_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                           sw_iter values_out, sw_iter count, const sw_op *equal) {
    bool has_values = values.kind || values_out.kind;
    sw_compaction compaction =
        over_runs("unique_by_key", SW_KEEPS, &keys, has_values ? &values : NULL, &keys_out,
                  has_values ? &values_out : NULL, &count, equal);
    return sw_compact(queue, &compaction);
}

sw_status sw_run_lengths(sw_queue queue, sw_iter x, sw_iter items_out, sw_iter lengths_out,
                         sw_iter count, const sw_op *equal) {
    static const int64_t one = 1;
    sw_shape shape;
    sw_iter ones = sw_repeat(&one, SW_INT64, sw_shape_of(&x, &shape) == SW_OK ? shape.count : 0);
    sw_op add = sw_builtin(SW_ADD);
    sw_compaction compaction = over_runs("run_lengths", SW_REDUCES_RUNS, &x, &ones, &items_out,
                                         &lengths_out, &count, equal);
    compaction.keys_name = "x";
    compaction.stores_counts = true;
    compaction.op = &add;
    return sw_compact(queue, &compaction);
}

sw_status sw_run_ids(sw_queue queue, sw_iter x, sw_iter out, const sw_op *equal) {
    sw_compaction compaction =
        over_runs("run_ids", SW_NUMBERS_RUNS, &x, NULL, NULL, &out, NULL, equal);
    compaction.keys_name = "x";
    compaction.stores_counts = true;
    return sw_compact(queue, &compaction);
}

sw_status sw_reduce_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                           sw_iter values_out, sw_iter count, sw_op op, const sw_op *equal,
                           const sw_fold *fold) {
    sw_compaction compaction = over_runs("reduce_by_key", SW_REDUCES_RUNS, &keys, &values,
                                         &keys_out, &values_out, &count, equal);
    compaction.op = &op;
    compaction.fold = fold;
    return sw_compact(queue, &compaction);
}

sw_status sw_scan_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter out, sw_op op,
                         const sw_op *equal, const sw_fold *fold) {
    sw_compaction compaction =
        over_runs("scan_by_key", SW_SCANS_RUNS, &keys, &values, NULL, &out, NULL, equal);
    compaction.op = &op;
    compaction.fold = fold;
    return sw_compact(queue, &compaction);
}
