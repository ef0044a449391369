/* Orders axes by their strides, as NumPy's iterator does, and permutes sequences by rewriting the
 * strides of their terminals. */
#include "model/axis_order.h"
#include "base/numbers.h"
#include "model/advance.h"
#include "model/node.h"

/* The nodes that one sequence's walk may visit. Shared parts would make it exponential. */
enum { MOST_VISITS = 256 };
enum { CACHE_LINE = 64 };

static uint64_t magnitude(int64_t stride) {
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

/* A terminal's strides when it is broadcast to `shape`. The arithmetic is unsigned, because a
 * counter's values may wrap. */
static void broadcast_strides(const sw_iter *terminal, const sw_shape *shape, int64_t *strides) {
    uint64_t dense =
        (uint64_t)(terminal->kind == SW_ITER_ARRAY ? terminal->type->size : terminal->step);
    for (int d = shape->ndim - 1, own = terminal->ndim - 1; d >= 0; d--, own--) {
        int64_t length = own < 0 ? 1 : terminal->shape ? terminal->shape[own] : terminal->count;
        strides[d] = length == 1 || shape->length[d] == 1 ? 0
                     : terminal->strides                  ? terminal->strides[own]
                                                          : (int64_t)dense;
        dense *= (uint64_t)length;
    }
}

static bool has_strides(const sw_iter *terminal) {
    return terminal->kind != SW_ITER_VALUE && terminal->kind != SW_ITER_DISCARD;
}

static void add_row(sw_stride_table *table, const sw_iter *terminal) {
    const sw_shape *shape = table->shape;
    if (table->row_count == SW_COUNT_OF(table->rows)) return;
    sw_stride_row *row = &table->rows[table->row_count];
    broadcast_strides(terminal, shape, row->strides);
    row->item_bytes = terminal->kind == SW_ITER_ARRAY ? terminal->type->size : 0;
    row->bytes = (double)row->item_bytes;
    for (int d = 0; d < shape->ndim; d++)
        if (row->strides[d]) row->bytes *= (double)shape->length[d];
    for (sw_stride_row *earlier = table->rows; earlier < row; earlier++)
        if (earlier->item_bytes == row->item_bytes &&
            memcmp(earlier->strides, row->strides, (size_t)shape->ndim * sizeof(int64_t)) == 0) {
            earlier->bytes += row->bytes;
            return;
        }
    table->row_count++;
}

static void add_rows(sw_stride_table *table, const sw_iter *x, int *visits) {
    if (++*visits > MOST_VISITS) return;
    if (sw_has_parts(x))
        for (int i = 0; i < x->part_count; i++) add_rows(table, &x->parts[i], visits);
    else if (has_strides(x) && x->ndim)
        add_row(table, x);
}

void sw_add_strides(sw_stride_table *table, const sw_iter *x) { add_rows(table, x, &(int){0}); }

void sw_tabulate_strides(sw_stride_table *table, const sw_shape *shape, const sw_iter *xs,
                         int count) {
    table->shape = shape;
    table->row_count = 0;
    for (int i = 0; i < count; i++) sw_add_strides(table, &xs[i]);
}

/* A stable insertion sort from the innermost axis outwards. Each axis moves inwards past those that
 * the arrays vote to have outside it, and looks beyond those on which no array has a vote. */
static void sort_axes(const sw_stride_table *table, bool needs_all_votes, sw_axes *order,
                      int first) {
    int *axes = order->at, count = order->count;
    if (count < 2) return;
    for (int from = count - 2; from >= first; from--) {
        int axis = axes[from], to = from;
        for (int next = from + 1; next < count; next++) {
            double inside = 0, outside = 0;
            for (const sw_stride_row *row = table->rows; row < table->rows + table->row_count;
                 row++) {
                uint64_t own = magnitude(row->strides[axis]);
                uint64_t other = magnitude(row->strides[axes[next]]);
                if (own && other) *(own < other ? &inside : &outside) += row->bytes;
            }
            if (inside == 0 && outside == 0) continue;
            if (needs_all_votes ? outside > 0 : outside >= inside) break;
            to = next;
        }
        for (int d = from; d < to; d++) axes[d] = axes[d + 1];
        axes[to] = axis;
    }
}

static bool some_array_moves(const sw_stride_table *table, int axis) {
    for (int i = 0; i < table->row_count; i++)
        if (table->rows[i].item_bytes && table->rows[i].strides[axis]) return true;
    return false;
}

sw_axes sw_memory_order(const sw_stride_table *table) {
    sw_axes order = {0};
    int ndim = table->shape->ndim;
    for (int d = 0; d < ndim; d++)
        if (!some_array_moves(table, d)) order.at[order.count++] = d;
    int still = order.count;
    for (int d = 0; d < ndim; d++)
        if (some_array_moves(table, d)) order.at[order.count++] = d;
    sort_axes(table, false, &order, still);
    return order;
}

static sw_axes c_order(int ndim) {
    sw_axes order = {.count = ndim};
    for (int d = 0; d < ndim; d++) order.at[d] = d;
    return order;
}

sw_axes sw_agreed_order(const sw_stride_table *table) {
    sw_axes order = c_order(table->shape->ndim);
    sort_axes(table, true, &order, 0);
    return order;
}

bool sw_is_c_order(const sw_axes *order, const sw_shape *shape) {
    for (int d = 0, last = -1; d < order->count; d++) {
        if (shape->length[order->at[d]] == 1) continue;
        if (order->at[d] < last) return false;
        last = order->at[d];
    }
    return true;
}

int sw_innermost_axis(const sw_stride_table *table, const sw_stride_row *row) {
    int found = -1;
    for (int d = 0; d < table->shape->ndim; d++)
        if (row->strides[d] &&
            (found < 0 || magnitude(row->strides[d]) <= magnitude(row->strides[found])))
            found = d;
    return found;
}

int sw_conflicting_axis(const sw_stride_table *table, int inner) {
    int found = -1;
    double most = 0;
    for (const sw_stride_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->bytes <= most || !row->strides[inner]) continue;
        int axis = sw_innermost_axis(table, row);
        if (axis >= 0 && magnitude(row->strides[axis]) < magnitude(row->strides[inner]))
            found = axis, most = row->bytes;
    }
    return found;
}

static sw_crossing crossing_of(const sw_shape *shape, const sw_stride_row *row, const int *axes,
                               int count) {
    /* Short inner axes that do not fill a cache line act as one larger item. */
    for (int64_t inside = 1; count > 1; inside *= shape->length[axes[--count]]) {
        uint64_t stride = magnitude(row->strides[axes[count - 1]]), least = stride;
        sw_crossing found = {0};
        int64_t distance = inside * shape->length[axes[count - 1]];
        for (int d = count - 2; d >= 0; distance *= shape->length[axes[d--]]) {
            uint64_t outer = magnitude(row->strides[axes[d]]);
            if (!outer || outer >= least || outer >= CACHE_LINE) continue;
            least = outer;
            int64_t visits = (int64_t)((stride < CACHE_LINE ? stride : CACHE_LINE) / outer);
            found = (sw_crossing){row, axes[d], distance, visits};
        }
        if (found.row) return found;
        int64_t run = inside * shape->length[axes[count - 1]];
        if (run >= CACHE_LINE || run * row->item_bytes >= CACHE_LINE) break;
    }
    return (sw_crossing){0};
}

sw_crossing sw_find_crossing(const sw_stride_table *table, const sw_axes *order) {
    const sw_axes axes = order ? *order : c_order(table->shape->ndim);
    sw_crossing found = {0};
    for (const sw_stride_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->bytes <= (found.row ? found.row->bytes : 0)) continue;
        sw_crossing crossing = crossing_of(table->shape, row, axes.at, axes.count);
        if (crossing.visits > 1) found = crossing;
    }
    return found;
}

int64_t sw_main_stride(const sw_stride_table *table, int axis) {
    int64_t stride = 0;
    double most = 0;
    for (const sw_stride_row *row = table->rows; row < table->rows + table->row_count; row++)
        if (row->bytes > most) stride = (int64_t)magnitude(row->strides[axis]), most = row->bytes;
    return stride;
}

bool sw_axes_merge(const sw_stride_table *table, const int *axes, int count) {
    for (const sw_stride_row *row = table->rows; row < table->rows + table->row_count; row++)
        for (int d = 0, outer = -1; d < count; d++) {
            uint64_t length = (uint64_t)table->shape->length[axes[d]];
            if (length == 1) continue;
            if (outer >= 0 &&
                (uint64_t)row->strides[outer] != (uint64_t)row->strides[axes[d]] * length)
                return false;
            outer = axes[d];
        }
    return true;
}

sw_shape sw_permuted_shape(const sw_shape *shape, const sw_axes *order) {
    sw_shape permuted = {.ndim = order->count, .is_open = shape->is_open, .count = 1};
    for (int d = 0; d < order->count; d++)
        permuted.count *= permuted.length[d] = shape->length[order->at[d]];
    return permuted;
}

/* Finds the strides that walk the same items, which are some, in the shape `to`. Each new axis must
 * lie within a group of old axes that merge. */
static bool reshape_strides(const sw_shape *from, const int64_t *given, const sw_shape *to,
                            int64_t *strides) {
    int old = from->ndim - 1;
    int64_t left = 1; /* The part of the current group that no new axis has taken. */
    uint64_t stride = 0;
    for (int d = to->ndim - 1; d >= 0; d--) {
        for (; left % to->length[d] && old >= 0; old--) {
            if (from->length[old] == 1) continue;
            if (left == 1) stride = (uint64_t)given[old];
            if ((uint64_t)given[old] != stride * (uint64_t)left) return false;
            left *= from->length[old];
        }
        strides[d] = (int64_t)stride;
        stride *= (uint64_t)to->length[d];
        left /= to->length[d];
    }
    return true;
}

/* A memo of the part lists copied so far. A subsequence that occurs twice gets one copy, so the
 * binder still recognises it as shared. */
typedef struct copied {
    const sw_iter *original;
    int count;
    struct copied *next;
    sw_iter parts[];
} copied;

typedef struct {
    sw_arena *arena;
    sw_terminal_changer *change;
    void *context;
    copied *done;
} changing;

static bool change_part(changing *job, sw_iter *x, bool is_written) {
    if (x->skipped) {
        const sw_iter *resolved = x;
        if (sw_resolve_skipped(job->arena, &resolved) != SW_OK) return false;
        *x = *resolved;
    }
    if (!sw_has_parts(x)) return x->kind == SW_ITER_DISCARD || job->change(job->context, x);
    if (x->kind == SW_ITER_TAKE && is_written) {
        bool ranks_matter = sw_has_parts(x->source) && !(x->flags & SW_REARRANGES);
        if (!(x->flags & SW_DISTINCT) || ranks_matter) return false;
        is_written = false;
    }
    for (const copied *each = job->done; each; each = each->next)
        if (each->original == x->parts && each->count == x->part_count) {
            x->parts = each->parts;
            return true;
        }
    size_t bytes = (size_t)x->part_count * sizeof(sw_iter);
    copied *made = sw_arena_take(job->arena, sizeof *made + bytes);
    if (!made) return false;
    *made = (copied){x->parts, x->part_count, job->done};
    job->done = made;
    x->parts = made->parts;
    for (int i = 0; i < made->count; i++) {
        made->parts[i] = made->original[i];
        if (!change_part(job, &made->parts[i], is_written)) return false;
    }
    return true;
}

bool sw_change_terminals(sw_arena *arena, sw_iter *x, bool is_written, sw_terminal_changer *change,
                         void *context) {
    sw_iter made = *x;
    if (!change_part(&(changing){arena, change, context, NULL}, &made, is_written)) return false;
    *x = made;
    return true;
}

typedef struct {
    sw_arena *arena;
    const sw_shape *own; /* The sequence's shape if it is reshaped, and otherwise NULL. */
    const sw_shape *shape;
    const sw_axes *order;
} viewing;

/* A reverse above the terminal flips every axis, so it is the same in any shape or order. */
static bool view_terminal(void *context, sw_iter *terminal) {
    const viewing *job = context;
    if (!terminal->ndim) return true;
    int64_t given[SW_MAX_DIMS], strides[SW_MAX_DIMS] = {0};
    if (has_strides(terminal)) {
        broadcast_strides(terminal, job->own ? job->own : job->shape, job->own ? given : strides);
        if (job->own && !reshape_strides(job->own, given, job->shape, strides)) return false;
    }
    int ndim = job->order ? job->order->count : job->shape->ndim;
    int64_t *made = sw_arena_take(job->arena, 2 * (size_t)ndim * sizeof *made);
    if (!made) return false;
    for (int d = 0; d < ndim; d++) {
        int axis = job->order ? job->order->at[d] : d;
        made[d] = job->shape->length[axis];
        made[ndim + d] = strides[axis];
    }
    terminal->ndim = ndim, terminal->shape = made, terminal->strides = made + ndim;
    return true;
}

bool sw_view(sw_arena *arena, const sw_iter *x, const sw_shape *shape, const sw_axes *order,
             bool is_written, sw_iter *view) {
    sw_shape own;
    if (sw_shape_of(x, &own) != SW_OK) return false;
    bool reshapes = own.count == shape->count && own.count > 1 &&
                    (own.ndim != shape->ndim ||
                     memcmp(own.length, shape->length, (size_t)own.ndim * sizeof *own.length) != 0);
    viewing job = {arena, reshapes ? &own : NULL, shape, order};
    sw_iter made = *x;
    if (!sw_change_terminals(arena, &made, is_written, view_terminal, &job)) return false;
    *view = made;
    return true;
}

/* Flips the axes along which an array runs backwards, so that they may merge with the others. */
static void run_forwards(sw_arena *arena, sw_iter *array) {
    bool flips = false;
    for (int d = 0; array->strides && d < array->ndim; d++) flips |= array->strides[d] < 0;
    int64_t *strides = flips ? sw_arena_take(arena, (size_t)array->ndim * sizeof *strides) : NULL;
    if (!strides) return;
    uintptr_t first = (uintptr_t)array->data;
    for (int d = 0; d < array->ndim; d++) {
        strides[d] = (int64_t)magnitude(array->strides[d]);
        if (array->strides[d] < 0) first -= (uint64_t)(array->shape[d] - 1) * (uint64_t)strides[d];
    }
    array->data = (void *)first, array->strides = strides;
}

void sw_to_memory_order(sw_arena *arena, sw_iter *x, sw_shape *shape) {
    if (shape->ndim < 2 || shape->count < 2) return;
    if (x->kind == SW_ITER_ARRAY) run_forwards(arena, x);
    sw_stride_table table;
    sw_tabulate_strides(&table, shape, x, 1);
    const sw_axes order = sw_memory_order(&table);
    if (!sw_is_c_order(&order, shape) && sw_view(arena, x, shape, &order, false, x))
        *shape = sw_permuted_shape(shape, &order);
}

sw_status sw_result_strides(const sw_iter *xs, int count, size_t item_size, int64_t *strides) {
    const sw_iter all = sw_zip(xs, count, NULL);
    sw_shape shape;
    sw_status status = sw_argument_shape("xs", &all, &shape);
    if (status == SW_OK && !strides && shape.ndim)
        status = sw_fail(SW_ERROR_VALUE, "argument 'strides' is NULL");
    if (status != SW_OK) return sw_fail(status, "result_strides: %s", sw_last_error());
    sw_stride_table table;
    sw_tabulate_strides(&table, &shape, xs, count);
    sw_axes order = sw_agreed_order(&table);
    if (!shape.count || sw_is_c_order(&order, &shape)) order = c_order(shape.ndim);
    size_t stride = item_size;
    for (int d = order.count; d-- > 0;) {
        strides[order.at[d]] = (int64_t)stride;
        if (__builtin_mul_overflow(stride, sw_max(shape.length[order.at[d]], 1), &stride) ||
            stride > INT64_MAX)
            return sw_fail(SW_ERROR_VALUE, "result_strides: the result has 2^63 bytes or more");
    }
    return SW_OK;
}
