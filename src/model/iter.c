/* The constructors of sequences. They only fill in a description, which the call that gets it
 * checks. */
#include <swath/swath.h>

static sw_iter terminal(sw_iter_kind kind, const void *data, const sw_type *type, int64_t count) {
    return (sw_iter){.kind = kind, .type = type, .data = (void *)data, .ndim = 1, .count = count};
}

sw_iter sw_array(const void *data, const sw_type *type, int64_t count) {
    return terminal(SW_ITER_ARRAY, data, type, count);
}

sw_iter sw_strided(const void *data, const sw_type *type, int ndim, const int64_t *shape,
                   const int64_t *strides) {
    sw_iter iter = sw_array(data, type, -1);
    iter.ndim = ndim;
    iter.shape = shape;
    iter.strides = strides;
    return iter;
}

sw_iter sw_value(const void *value, const sw_type *type) {
    return (sw_iter){.kind = SW_ITER_VALUE, .type = type, .data = (void *)value};
}

sw_iter sw_repeat(const void *value, const sw_type *type, int64_t count) {
    return terminal(SW_ITER_VALUE, value, type, count);
}

sw_iter sw_counting(const sw_type *type, int64_t start, int64_t step, int64_t count) {
    sw_iter iter = terminal(SW_ITER_COUNTING, NULL, type, count);
    iter.start = start;
    iter.step = step;
    return iter;
}

sw_iter sw_shuffled(int64_t count, uint64_t seed) {
    sw_iter iter = sw_counting(SW_INT64, 0, 1, count);
    iter.kind = SW_ITER_SHUFFLED;
    iter.limit = count;
    iter.seed = seed;
    return iter;
}

sw_iter sw_generate(const sw_generator *generator, int64_t count) {
    sw_iter iter = sw_counting(NULL, 0, 1, count);
    iter.kind = SW_ITER_GENERATE;
    iter.generator = generator;
    return iter;
}

sw_iter sw_map(const sw_op *op, const sw_iter *xs, int count) {
    return (sw_iter){.kind = SW_ITER_MAP, .parts = xs, .part_count = count, .op = op};
}

sw_iter sw_zip(const sw_iter *xs, int count, const char *const *names) {
    return (sw_iter){.kind = SW_ITER_ZIP, .parts = xs, .part_count = count, .names = names};
}

sw_iter sw_take(const sw_iter *x, const sw_iter *indices) {
    return (sw_iter){.kind = SW_ITER_TAKE, .parts = indices, .part_count = 1, .source = x};
}

sw_iter sw_reverse(const sw_iter *x) {
    return (sw_iter){.kind = SW_ITER_REVERSE, .parts = x, .part_count = 1};
}

sw_iter sw_rows(const sw_iter *x) {
    return (sw_iter){.kind = SW_ITER_ROWS, .parts = x, .part_count = 1};
}

sw_iter sw_discard(void) { return (sw_iter){.kind = SW_ITER_DISCARD}; }

sw_iter sw_map_output(const sw_op *op, const sw_iter *out) {
    return (sw_iter){.kind = SW_ITER_MAP_OUTPUT, .parts = out, .part_count = 1, .op = op};
}
