/* count, select and partition, as compactions. */
#include "base/error.h"
#include "families/compact/host.h"
#include "model/axis_order.h"

static sw_status compact_by_predicates(const char *name, sw_queue queue, const sw_iter *x,
                                       const sw_iter *outs, const sw_iter *counts,
                                       const sw_op *predicates, int partitions) {
    const sw_compaction compaction = {.name = name,
                                      .keys_name = "x",
                                      .parts_name = "out",
                                      .rule = SW_BY_PREDICATES,
                                      .mode = SW_KEEPS,
                                      .partitions = partitions,
                                      .keys = x,
                                      .parts = outs,
                                      .counts = counts,
                                      .tests = predicates};
    return sw_compact(queue, &compaction);
}

sw_status sw_count(sw_queue queue, sw_iter x, sw_iter count, sw_op predicate) {
    int64_t storage[128];
    sw_arena arena = {.next = (char *)storage, .left = sizeof storage};
    sw_shape shape;
    if (sw_shape_of(&x, &shape) == SW_OK) sw_to_memory_order(&arena, &x, &shape);
    sw_status status = compact_by_predicates("count", queue, &x, NULL, &count, &predicate, 1);
    sw_arena_free(&arena);
    return status;
}

sw_status sw_select(sw_queue queue, sw_iter x, sw_iter out, sw_iter count, sw_op predicate) {
    return compact_by_predicates("select", queue, &x, &out, &count, &predicate, 1);
}

sw_status sw_partition(sw_queue queue, sw_iter x, const sw_iter *outs, sw_iter counts,
                       const sw_op *predicates, int partitions) {
    if (!outs || partitions < 2 || partitions > SW_MOST_PARTITIONS)
        return sw_fail(SW_ERROR_VALUE, "partition: expected 2 or 3 outputs, got %d",
                       outs ? partitions : 0);
    return compact_by_predicates("partition", queue, &x, outs, &counts, predicates, partitions);
}

sw_status sw_select_masked(sw_queue queue, sw_iter x, sw_iter mask, sw_iter out, sw_iter count) {
    const sw_compaction compaction = {.name = "select",
                                      .keys_name = "mask",
                                      .values_name = "x",
                                      .out_name = "out",
                                      .rule = SW_BY_TRUTH,
                                      .mode = SW_KEEPS,
                                      .partitions = 1,
                                      .keys = &mask,
                                      .values = &x,
                                      .out = &out,
                                      .counts = &count};
    return sw_compact(queue, &compaction);
}
