/* top_k along an axis and by segment, and quantiles: flat outputs, zeroed ones, and scratch. */
#include "harness.h"

#include <stdlib.h>

enum { GUARD_BYTES = 64 };

static int compare(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static void quantiles_stay_within_the_callers_scratch(void) {
    enum { COUNT = 3 * LONG };
    int64_t *host = sample(COUNT, 0), *out = device_filled(0, 2 * sizeof *out);
    const sw_iter x = sw_array(to_device(host, COUNT * sizeof *host), SW_INT64, COUNT);
    const sw_quantiles asked = {(double[]){0.5, 1}, 2, SW_QUANTILE_LOWER, NULL, NULL};
    sw_scratch scratch = {0};
    sw_queue own = queue;
    own.scratch = &scratch;
    CHECK_OK(sw_quantile(own, x, &asked, sw_array(out, SW_INT64, 2)));
    char *memory = scratch.data = device_filled(0xFF, scratch.size + GUARD_BYTES);
    CHECK_OK(sw_quantile(own, x, &asked, sw_array(out, SW_INT64, 2)));
    qsort(host, COUNT, sizeof *host, compare);
    CHECK(device_holds(out, (int64_t[]){host[COUNT / 2], host[COUNT - 1]}, 2 * sizeof *out));
    CHECK(device_is_filled(memory + scratch.size, 0xFF, GUARD_BYTES));
}

static void crossed_lines_are_read_in_place_without_memory_for_a_copy(void) {
    if (on_gpu()) return; /* It copies only millions of items. */
    enum { SIDE = 512, BYTES = SIDE * SIDE };
    int64_t *items = host_memory(sizeof *items * SIDE * SIDE), found[2] = {0};
    items[3] = 7;
    const int64_t shape[] = {SIDE, SIDE}, strides[] = {sizeof *items, sizeof *items * SIDE};
    const sw_iter x = sw_strided(items, SW_INT64, 2, shape, strides);
    sw_queue own = queue;
    own.scratch = &(sw_scratch){host_memory(BYTES), BYTES};
    CHECK_OK(sw_top_k(own, x, 1, sw_array(found, SW_INT64, 1), sw_array(found + 1, SW_INT64, 1),
                      NULL, true));
    CHECK(found[0] == 7 && found[1] == 3L * SIDE);

    /* A copy of 2^32 items, which may be a mapped file's, is not even asked for. */
    const int64_t huge[] = {1 << 23, SIDE}, repeated[] = {0, sizeof *items};
    own.scratch = &(sw_scratch){0};
    CHECK_OK(sw_top_k(own, sw_strided(items, SW_INT64, 2, huge, repeated), 1,
                      sw_array(found, SW_INT64, 1), (sw_iter){0}, NULL, true));
    CHECK(own.scratch->size < 1 << 30);
}

static void lines_and_segments_fill_flat_outputs(void) {
    if (on_emulator()) return; /* Python's tests run these kernels there. */
    const int64_t items[] = {3, 1, 4, 1, 5, 9}, shape[] = {3, 2}, offsets[] = {0, 1, 6};
    int64_t *data = to_device(items, sizeof items), *out = device_filled(0, 4 * sizeof *out);
    const sw_iter x = sw_strided(data, SW_INT64, 2, shape, NULL), none = {0};
    CHECK_OK(sw_top_k_axis(queue, x, -2, 2, none, sw_array(out, SW_INT64, 4), NULL, false));
    CHECK(device_holds(out, (int64_t[]){0, 0, 1, 1}, 4 * sizeof *out));

    const sw_quantiles asked = {(double[]){0.4}, 1, SW_QUANTILE_HIGHER, NULL, NULL};
    CHECK_OK(sw_quantile_axes(queue, x, 1 << 1, &asked, sw_array(out, SW_INT64, 3)));
    CHECK(device_holds(out, (int64_t[]){3, 4, 9}, 3 * sizeof *out));

    const sw_segments segments =
        sw_boundaries(sw_array(to_device(offsets, sizeof offsets), SW_INT64, 3));
    CHECK_OK(sw_segmented_top_k(queue, sw_array(data, SW_INT64, 6), segments, 2,
                                sw_array(out, SW_INT64, 3), none, none,
                                sw_array(out + 3, SW_INT64, 1), NULL, true));
    CHECK(device_holds(out, (int64_t[]){3, 9, 5, 3}, 4 * sizeof *out));
}

static void bad_ranks_and_axes_are_refused(void) {
    const sw_iter x = sw_counting(SW_INT64, 0, 1, 5), none = {0}, out = sw_discard();
    sw_quantiles asked = {(double[]){0.5}, 1, SW_QUANTILE_LINEAR, SW_INT32, NULL};
    CHECK_ERROR(sw_top_k_axis(queue, x, 1, 1, out, none, NULL, true), SW_ERROR_VALUE, "axis 1");
    CHECK_ERROR(sw_top_k_axis(queue, x, 0, 6, out, none, NULL, true), SW_ERROR_VALUE, "0 to 5");
    CHECK_ERROR(
        sw_segmented_top_k(queue, x, sw_boundaries(x), -1, out, none, none, none, NULL, true),
        SW_ERROR_VALUE, "'k'");
    CHECK_ERROR(sw_quantile(queue, x, NULL, out), SW_ERROR_VALUE, "'quantiles' is NULL");
    CHECK_ERROR(sw_quantile_axes(queue, x, 2, &asked, out), SW_ERROR_VALUE, "'axes'");
    CHECK_ERROR(sw_quantile(queue, x, &asked, out), SW_ERROR_TYPE, "expected a float type");
    asked.q = NULL;
    CHECK_ERROR(sw_quantile(queue, x, &asked, out), SW_ERROR_VALUE, "'q' is NULL");
}

void test_order_statistics(void) {
    RUN(quantiles_stay_within_the_callers_scratch);
    RUN(crossed_lines_are_read_in_place_without_memory_for_a_copy);
    RUN(lines_and_segments_fill_flat_outputs);
    RUN(bad_ranks_and_axes_are_refused);
}
