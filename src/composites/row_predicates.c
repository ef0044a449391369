/* count, select and partition of rows by predicates. A predicate takes a whole row, so here alone
 * the width is compiled in: the rows are viewed as records, whose one field `v` is a subarray. */
#include "composites/row_items.h"

static sw_status refuse(const sw_row_list *rows, const char *need) {
    return sw_fail(SW_ERROR_TYPE,
                   "argument '%s': a predicate needs rows %s. Select by a mask instead, with an "
                   "item for each row, such as from a reduce along axis 1.",
                   rows->argument, need);
}

static sw_status find_record(const sw_row_list *rows, const sw_type **record) {
    const sw_type *type = rows->elements->type;
    if (rows->elements->kind != SW_ITER_ARRAY) return refuse(rows, "of an array");
    if (!rows->width || !type->size || rows->width > SW_MAX_TYPE_BYTES / type->size)
        return refuse(rows, "of 1 byte to 64 KiB");
    for (int back = 1; back <= rows->row_ndim; back++)
        type = sw_subarray(type, (size_t)rows->shape.length[rows->shape.ndim - back]);
    *record = sw_record(sw_size_of(type), &(sw_field){"v", type, 0}, 1);
    return *record ? SW_OK : sw_last_status();
}

/* Describes the rows as a sequence of records, which points into the arena. */
static sw_status view_as_records(sw_arena *arena, const sw_row_list *rows, const sw_type *record,
                                 const sw_iter **records) {
    int64_t *stride = sw_arena_take(arena, sizeof *stride);
    if (!stride) return sw_fail_for_memory();
    if (!sw_has_dense_rows(rows, stride) ||
        rows->elements->type != sw_innermost(record->fields[0].type))
        return refuse(rows, "that are each contiguous, in arrays of one type");
    sw_iter array = sw_array(rows->elements->data, record, rows->stored);
    array.strides = stride, array.flags = rows->elements->flags;
    return sw_replace_rows(arena, rows, array, records);
}

static sw_status view_all(sw_arena *arena, sw_compaction *compaction, sw_iter *parts) {
    sw_row_list x, out;
    const sw_type *record = NULL;
    SW_TRY(sw_list_rows(compaction->keys_name, compaction->keys, &x));
    SW_TRY(find_record(&x, &record));
    SW_TRY(view_as_records(arena, &x, record, &compaction->keys));
    if (!compaction->parts) return SW_OK;
    for (int p = 0; p < compaction->partitions; p++) {
        const sw_iter *part = &compaction->parts[p];
        SW_TRY(sw_list_row_output(compaction->parts_name, part, &x, &out));
        if (!out.shape.is_open) SW_TRY(view_as_records(arena, &out, record, &part));
        parts[p] = *part;
    }
    compaction->parts = parts;
    return SW_OK;
}

sw_status sw_test_rows(sw_queue queue, const sw_compaction *compaction) {
    sw_arena arena = {0};
    sw_compaction of_records = *compaction;
    sw_iter parts[SW_MOST_PARTITIONS];
    sw_status status = view_all(&arena, &of_records, parts);
    status = status == SW_OK ? sw_compact(queue, &of_records)
                             : sw_fail(status, "%s: %s", compaction->name, sw_last_error());
    sw_arena_free(&arena);
    return status;
}
