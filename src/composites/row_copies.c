/* Copies and assignments of rows, which gather them from a take or scatter them to one. */
#include "composites/row_items.h"
#include "families/row_move/host.h"

static sw_status list_both(const sw_iter *x, const sw_iter *out, sw_row_pair *rows) {
    if (sw_are_rows(out)) {
        SW_TRY(sw_list_rows("out", out, &rows->out));
        return sw_list_row_source("x", x, &rows->out, &rows->x);
    }
    SW_TRY(sw_list_rows("x", x, &rows->x));
    SW_TRY(sw_list_row_output("out", out, &rows->x, &rows->out));
    return sw_check_row_count(&rows->out, rows->x.count);
}

sw_status sw_copy_rows(const char *name, sw_queue queue, const sw_iter *x, const sw_iter *out,
                       const sw_op *cast) {
    sw_row_pair rows = {0};
    sw_status status = list_both(x, out, &rows);
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());
    const sw_iter *from = rows.x.elements, *to = rows.out.elements,
                  converted = sw_map(cast, from, 1);
    bool keeps_type =
        from->kind == SW_ITER_ARRAY && to->kind == SW_ITER_ARRAY && from->type == to->type;
    if (cast && !keeps_type) rows.x.elements = &converted;
    return sw_move_rows(name, queue, &rows);
}
