/* The public sorts and the merge. Each becomes one job (host/sort_job.h), for the radix sort or,
 * with `less`, for the merge sort. What is too large to move in every pass is sorted as its index,
 * and gathered once at the end. */
#include "composites/sort.h"
#include "base/numbers.h"
#include "composites/row_items.h"
#include "composites/steps.h"
#include "families/direct_index/host.h"
#include "host/reordering.h"
#include "host/sort_job.h"
#include "model/axis_order.h"
#include "model/words.h"

#include <inttypes.h>

typedef struct {
    sw_sort_job job;             /* As if the passes could move keys and values whole. */
    const sw_segments *segments; /* Or NULL. */
    int64_t row_length;          /* Of rows that are sorted separately, or 0. */
    bool values_are_indices, on_gpu;
    const sw_type *key_type; /* What the order's `key` returns, or else the keys' type. */
} request;

static sw_column column_of(const char *in_name, const sw_iter *in, const sw_iter *out) {
    return (sw_column){.in = sw_is_given(in) ? in : NULL,
                       .out = sw_is_given(out) ? out : NULL,
                       .in_name = in_name,
                       .out_name = "out"};
}

static bool merges(const sw_sort_job *job) { return job->order.less || job->second; }

/* Whether the passes can move the keys together with values of this type, which may be NULL. */
static bool can_move(const request *asked, const sw_type *values) {
    const sw_type *keys = asked->job.columns[SW_KEY_COLUMN].type;
    if (merges(&asked->job)) return sw_merge_can_move(keys, values, asked->on_gpu);
    return asked->job.key_bytes <= 8 && sw_radix_can_move(keys, values, asked->on_gpu);
}

static sw_status run_job(sw_queue queue, const sw_sort_job *job) {
    if (merges(job)) return sw_run_merge(queue, job);
    return (sw_suits_counting_sort(&queue, job) ? sw_run_counting_sort : sw_run_radix)(queue, job);
}

/* ---- Steps ---- */

/* Runs the job, after setting the head flags of any segments. */
static sw_status flag_heads_and_run(sw_composite *composite, const request *asked,
                                    sw_sort_job job) {
    if (asked->segments) {
        sw_segment_list list;
        SW_TRY(sw_list_segments(asked->segments, asked->job.columns[SW_KEY_COLUMN].in, &list));
        SW_TRY(sw_flag_heads(composite, &list,
                             sw_buffer_bytes(job.columns[SW_KEY_COLUMN].type, job.count),
                             &job.heads));
    }
    return sw_end_step(composite, run_job(composite->queue, &job));
}

/* Computes the keys' words into temporaries, and makes the first word the job's key column, which
 * is sorted in place. `first` holds that column's iterator for the caller. */
static sw_status extract_words(sw_composite *composite, const request *asked, sw_sort_job *job,
                               sw_iter *first) {
    sw_column *keys = &job->columns[SW_KEY_COLUMN];
    const sw_type *words = sw_words_type(asked->key_type);
    if (!words) return sw_last_status();
    sw_op to_words = sw_builtin(job->order.descending ? SW_DESCENDING_WORDS : SW_ASCENDING_WORDS);
    to_words.source = job->order.directions;
    sw_iter key = job->order.key ? sw_map(job->order.key, keys->in, 1) : *keys->in;
    sw_iter parts[2] = {sw_temporary(composite, sw_part(words, 0), job->count)};
    if (words->fields) parts[1] = sw_temporary(composite, sw_part(words, 1), job->count);
    sw_shape shape;
    SW_TRY(sw_shape_of(keys->in, &shape));
    *first = parts[0];
    for (int i = 0; i < 2; i++) parts[i] = sw_in_shape(parts[i], &shape);
    SW_STEP(composite, sw_transform(composite->queue, &key, 1,
                                    words->fields ? sw_zip(parts, 2, NULL) : parts[0], to_words));
    keys->type = first->type, keys->in = keys->out = first;
    job->order = (sw_order){0};
    job->key_words = sw_ceil_div(words->size, 8);
    job->later_words = parts[1].data;
    return SW_OK;
}

/* Checks the lengths and the overlap of all the job's arguments, which no single step sees
 * together. */
static sw_status check_arguments(const sw_sort_job *job) {
    sw_argument arguments[5] = {{"b", job->second, 0}};
    for (int c = SW_KEY_COLUMN; c <= SW_VALUE_COLUMN; c++) {
        const sw_column *column = &job->columns[c];
        SW_TRY(sw_check_length(column->out_name, column->out, job->count));
        arguments[2 * c + 1] = (sw_argument){column->in_name, column->in, 0};
        arguments[2 * c + 2] = (sw_argument){column->out_name, column->out, SW_WRITTEN};
    }
    return sw_check_together(arguments, 5, &job->order);
}

/* Concatenates a merge's two inputs in a temporary, so that one index can reach either. */
static sw_status join_inputs(sw_composite *composite, const sw_sort_job *job, sw_iter *joined) {
    const sw_column *keys = &job->columns[SW_KEY_COLUMN];
    *joined = sw_temporary(composite, keys->type, job->count);
    sw_iter part = *joined;
    for (int i = 0; i < 2;
         i++, part.data = (char *)part.data + job->first_count * keys->type->size) {
        const sw_iter *input = i ? job->second : keys->in;
        sw_shape shape;
        SW_TRY(sw_shape_of(input, &shape));
        SW_STEP(composite, sw_copy(composite->queue, *input, sw_in_shape(part, &shape)));
    }
    return SW_OK;
}

/* Sorts indices in place of the values, and then gathers what they point to. Keys that cannot be
 * moved beside an index are replaced too: by their words for the radix sort, and for the merge sort
 * by the indices, through which it compares them. */
static sw_status sort_through_indices(sw_composite *composite, const request *asked,
                                      sw_sort_job job) {
    SW_TRY(check_arguments(&job));
    sw_column keys = job.columns[SW_KEY_COLUMN], values = job.columns[SW_VALUE_COLUMN];
    const sw_type *index = sw_index_type(&composite->queue, job.count);
    bool keeps_keys = !job.second && can_move(asked, index);
    bool gathers_keys = keys.out && !keeps_keys;
    bool gathers_values = values.out && !asked->values_are_indices;
    sw_iter order = sw_temporary(composite, index, gathers_keys || gathers_values ? job.count : 0);
    sw_iter positions[] = {sw_counting(index, 0, 1, job.second ? job.first_count : job.count),
                           sw_counting(index, job.first_count, 1, job.count - job.first_count)};
    sw_column indices = {index, &positions[0], gathers_keys || gathers_values ? &order : values.out,
                         keys.in_name, "out"};
    sw_iter first_words, joined;
    job.columns[SW_VALUE_COLUMN] = indices;
    if (job.second) {
        SW_TRY(join_inputs(composite, &job, &joined));
        keys.in = &joined;
        job.second = &positions[1];
    }
    if (!keeps_keys && merges(&job)) {
        job.compared = keys.in;
        job.columns[SW_KEY_COLUMN] = indices;
        job.columns[SW_VALUE_COLUMN] = (sw_column){0};
    } else if (!keeps_keys) {
        SW_TRY(extract_words(composite, asked, &job, &first_words));
    }
    if (job.leaves_gaps) SW_TRY(sw_clear_indices(composite, order));
    SW_TRY(flag_heads_and_run(composite, asked, job));
    sw_gatherer *gather = job.leaves_gaps ? sw_gather_where_set : sw_gather;
    if (gathers_keys) SW_TRY(gather(composite, keys.in, order, keys.out));
    return gathers_values ? gather(composite, values.in, order, values.out) : SW_OK;
}

static sw_status sort_in_steps(sw_composite *composite, const void *arguments) {
    const request *asked = arguments;
    bool moves_items = can_move(asked, asked->job.columns[SW_VALUE_COLUMN].type);
    return (moves_items ? flag_heads_and_run : sort_through_indices)(composite, asked, asked->job);
}

/* ---- Requests ---- */

/* Adds a merge's second input to the job's count, and promotes the keys' type to hold both. */
static sw_status inspect_second_input(sw_sort_job *job) {
    sw_column *keys = &job->columns[SW_KEY_COLUMN];
    const sw_type *type;
    job->first_count = job->count;
    SW_TRY(sw_inspect_input("b", job->second, &type, &job->count));
    if (__builtin_add_overflow(job->first_count, job->count, &job->count))
        return sw_fail(SW_ERROR_VALUE, "the inputs have 2^63 items or more");
    const sw_type *first = keys->type;
    if (type != first && !(keys->type = sw_promote(first, type))) return sw_last_status();
    return sw_check_signs(first, type, "argument 'b'");
}

static sw_status inspect_bit_range(request *asked) {
    sw_sort_job *job = &asked->job;
    const sw_type *key = asked->key_type;
    job->nans_go_by_sign = key->category == SW_REAL && !key->has_halves && !job->order.key;
    if (job->order.less || (key->category != SW_INTEGER && !job->nans_go_by_sign))
        return sw_fail(SW_ERROR_TYPE,
                       "a range of bits needs integer keys, or items that are float32 or float64, "
                       "and no 'less'; got %s",
                       SW_NAME_OF(key));
    if (job->first_bit < 0 || job->first_bit > job->end_bit || job->end_bit > 8 * key->size)
        return sw_fail(SW_ERROR_VALUE, "bits %d to %d are no range within %s", job->first_bit,
                       job->end_bit, SW_NAME_OF(key));
    job->has_bit_range = job->end_bit - job->first_bit < 8 * key->size;
    return SW_OK;
}

/* Checks the arguments, and fills in the job's count and types. */
static sw_status inspect_arguments(request *asked) {
    sw_sort_job *job = &asked->job;
    sw_column *keys = &job->columns[SW_KEY_COLUMN], *values = &job->columns[SW_VALUE_COLUMN];
    if (!keys->in) return sw_fail(SW_ERROR_VALUE, "argument '%s' is not given", keys->in_name);
    if (!keys->out && !values->out) return sw_fail(SW_ERROR_VALUE, "argument 'out' is not given");
    if (!values->in != !values->out)
        return sw_fail(SW_ERROR_VALUE, "pass both 'values' and their output, or neither");
    SW_TRY(sw_inspect_input(keys->in_name, keys->in, &keys->type, &job->count));
    if (job->second) SW_TRY(inspect_second_input(job));
    int64_t count = job->count;
    if (values->in) SW_TRY(sw_inspect_input(values->in_name, values->in, &values->type, &count));
    if (count != job->count) return sw_check_value_count(keys->in, values->in);
    asked->key_type = keys->type;
    if (job->order.key && !(asked->key_type = sw_result_type(*job->order.key, &keys->type, 1)))
        return sw_fail(sw_last_status(), "argument 'key': %s", sw_last_error());
    job->key_bytes = sw_key_bytes(asked->key_type);
    SW_TRY(sw_check_directions(job->order.directions, asked->key_type));
    return job->has_bit_range ? inspect_bit_range(asked) : SW_OK;
}

static sw_status refused(const char *name, sw_status status) {
    return sw_fail(status, "%s: %s", name, sw_last_error());
}

static sw_status run_on(sw_queue queue, const sw_iter *keys, const sw_iter *values,
                        const void *arguments) {
    request asked = *(const request *)arguments;
    sw_sort_job *job = &asked.job;
    job->columns[SW_KEY_COLUMN].in = keys, job->columns[SW_VALUE_COLUMN].in = values;
    asked.on_gpu = queue.device != SW_CPU;
    sw_status status = inspect_arguments(&asked);
    if (status != SW_OK) return refused(job->name, status);
    if (asked.row_length && asked.row_length < job->count)
        job->heads = sw_heads_of_rows(job->count / asked.row_length, asked.row_length);
    if (asked.segments || !can_move(&asked, job->columns[SW_VALUE_COLUMN].type))
        return sw_run_composite(job->name, queue, sort_in_steps, &asked);
    return run_job(queue, job);
}

/* Whether the request is for keys alone, all together and by their own values. A blob has only the
 * programs that serve every length, so there one row counts as many. */
static bool is_flat_and_plain(const sw_queue *queue, const request *asked, int64_t count) {
    const sw_sort_job *job = &asked->job;
    const sw_column *values = &job->columns[SW_VALUE_COLUMN];
    bool is_one_row = asked->row_length >= count && !queue->blob && !queue->builder;
    return !values->in && !values->out && !job->order.key && !job->order.directions &&
           !merges(job) && !job->has_bit_range && !asked->segments &&
           (!asked->row_length || is_one_row);
}

/* Whether such keys may be read in the order of their memory. They are integers or times, so ties
 * are alike, and all that is stored is a flat array of them. */
static bool order_cannot_show(const sw_iter *in, const sw_iter *out) {
    return in->ndim > 1 && (in->type->category == SW_INTEGER || sw_is_time(in->type)) &&
           out->kind == SW_ITER_ARRAY && out->ndim == 1 && (!out->strides || out->strides[0] > 0);
}

static sw_status run(sw_queue queue, request asked) {
    const sw_iter *keys = asked.job.columns[SW_KEY_COLUMN].in,
                  *values = asked.job.columns[SW_VALUE_COLUMN].in;
    const sw_iter *out = asked.job.columns[SW_KEY_COLUMN].out;
    sw_shape shape;
    bool is_plain = keys && out && keys->kind == SW_ITER_ARRAY &&
                    sw_shape_of(keys, &shape) == SW_OK &&
                    is_flat_and_plain(&queue, &asked, shape.count);
    if (is_plain && sw_can_index_sorted(keys, out))
        return sw_sort_by_direct_index(asked.job.name, queue, keys, out,
                                       asked.job.order.descending);
    if (!is_plain || !order_cannot_show(keys, out))
        return sw_run_in_c_order(asked.job.name, queue, keys, values, run_on, &asked);
    int64_t storage[128];
    sw_arena arena = {.next = (char *)storage, .left = sizeof storage};
    sw_iter view = *keys;
    sw_to_memory_order(&arena, &view, &shape);
    sw_status status = sw_run_in_c_order(asked.job.name, queue, &view, NULL, run_on, &asked);
    sw_arena_free(&arena);
    return status;
}

static request sort_of(const char *name, const sw_iter *keys, const sw_iter *values,
                       const sw_iter *keys_out, const sw_iter *values_out, const sw_order *order) {
    return (request){.job = {.name = name,
                             .columns = {column_of(values ? "keys" : "x", keys, keys_out),
                                         column_of("values", values, values_out)},
                             .order = order ? *order : (sw_order){0}}};
}

sw_status sw_sort_step(sw_composite *composite, const sw_iter *keys, const sw_iter *values,
                       const sw_iter *keys_out, const sw_iter *values_out, const sw_order *order) {
    request asked = sort_of("sort", keys, values, keys_out, values_out, order);
    return sw_end_step(composite, run(composite->queue, asked));
}

sw_status sw_sort(sw_queue queue, sw_iter x, sw_iter out, const sw_order *order) {
    if (sw_are_rows(&x)) return sw_sort_row_items("sort", queue, &x, NULL, &out, NULL, order);
    return run(queue, sort_of("sort", &x, NULL, &out, NULL, order));
}

sw_status sw_sort_by_key(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                         sw_iter values_out, const sw_order *order) {
    if (sw_are_rows(&keys) || sw_are_rows(&values))
        return sw_sort_row_items("sort_by_key", queue, &keys, &values, &keys_out, &values_out,
                                 order);
    return run(queue, sort_of("sort_by_key", &keys, &values, &keys_out, &values_out, order));
}

sw_status sw_sort_by_bits(sw_queue queue, sw_iter keys, sw_iter values, sw_iter keys_out,
                          sw_iter values_out, const sw_order *order, int first_bit, int end_bit) {
    request asked = sort_of("sort_by_bits", &keys, &values, &keys_out, &values_out, order);
    asked.job.has_bit_range = true;
    asked.job.first_bit = first_bit, asked.job.end_bit = end_bit;
    return run(queue, asked);
}

sw_status sw_segmented_sort(sw_queue queue, sw_iter keys, sw_iter values, sw_segments segments,
                            sw_iter keys_out, sw_iter values_out, const sw_order *order) {
    request asked = sort_of("segmented_sort", &keys, values.kind ? &values : NULL, &keys_out,
                            &values_out, order);
    asked.segments = &segments;
    if ((asked.job.leaves_gaps = segments.leaves_gaps) && merges(&asked.job))
        return sw_fail(SW_ERROR_VALUE, "segmented_sort: 'leaves_gaps' does not go with 'less'");
    return run(queue, asked);
}

sw_status sw_merge(sw_queue queue, sw_iter a, sw_iter b, sw_iter out, const sw_order *order) {
    request asked = sort_of("merge", &a, NULL, &out, NULL, order);
    asked.job.columns[SW_KEY_COLUMN].in_name = "a";
    asked.job.second = &b;
    return run(queue, asked);
}

/* ---- Rows and indices ---- */

/* An argsort carries flat indices, and reduces them to indices in the row as it writes them. */
sw_status sw_sort_rows(sw_queue queue, const sw_row_sort *rows) {
    const sw_iter *values = &rows->in[SW_VALUE_COLUMN], *values_out = &rows->out[SW_VALUE_COLUMN];
    request asked = sort_of(rows->name, rows->in, sw_is_given(values) ? values : NULL, rows->out,
                            values_out, rows->order);
    asked.row_length = rows->length;
    if (!rows->gives_indices) return run(queue, asked);
    sw_iter length = sw_value(&rows->length, SW_INT64);
    sw_op in_row = sw_c_op("int64_t in_row(Index i, int64_t length) { return i % (Index)length; }");
    in_row.captures = &length, in_row.capture_count = 1;
    sw_iter indices = sw_counting(sw_index_type(&queue, rows->count), 0, 1, rows->count);
    sw_iter indices_out = rows->length < rows->count && sw_is_given(values_out)
                              ? sw_map_output(&in_row, values_out)
                              : *values_out;
    asked.job.columns[SW_VALUE_COLUMN] = column_of("values", &indices, &indices_out);
    asked.values_are_indices = true;
    return run(queue, asked);
}

sw_status sw_argsort(sw_queue queue, sw_iter x, sw_iter out, const sw_order *order) {
    if (sw_are_rows(&x)) return sw_argsort_row_items(queue, &x, &out, order);
    sw_shape shape;
    sw_status status = sw_argument_shape("x", &x, &shape);
    if (status == SW_OK) status = sw_check_holds("out", &out, shape.count - 1);
    if (status != SW_OK) return refused("argsort", status);
    return sw_sort_rows(
        queue,
        &(sw_row_sort){
            "argsort", {x}, {[SW_VALUE_COLUMN] = out}, order, shape.count, shape.count, true});
}

typedef struct {
    const sw_iter *x, *out;
    const sw_segments *segments;
    const sw_order *order;
} segmented_argsort;

/* A scan of ones numbers the items of each segment, and the sort carries those numbers. */
static sw_status sort_numbered_items(sw_composite *composite, const void *arguments) {
    static const uint64_t one = 1;
    const segmented_argsort *asked = arguments;
    sw_segment_list list;
    SW_TRY(sw_list_segments(asked->segments, asked->x, &list));
    SW_TRY(sw_check_holds("out", asked->out, list.items - 1));
    const sw_type *index = sw_index_type(&composite->queue, list.items);
    const sw_iter numbers = sw_temporary(composite, index, list.items);
    const sw_fold from_zero = {.accumulator = index, .exclusive = true, .zero_gaps = true};
    SW_STEP(composite,
            sw_segmented_scan(composite->queue, sw_repeat(&one, index, list.items),
                              *asked->segments, numbers, sw_builtin(SW_ADD), &from_zero));
    request sort = sort_of("segmented_argsort", asked->x, NULL, NULL, NULL, asked->order);
    sort.job.columns[SW_VALUE_COLUMN] = column_of("values", &numbers, asked->out);
    sort.segments = asked->segments;
    return sw_end_step(composite, run(composite->queue, sort));
}

sw_status sw_segmented_argsort(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                               const sw_order *order) {
    const segmented_argsort asked = {&x, &out, &segments, order};
    return sw_run_composite("segmented_argsort", queue, sort_numbered_items, &asked);
}
