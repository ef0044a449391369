/* How a fold groups its operator's steps. */
#include "harness.h"

static const char *const COUNT_POSITIVE = "long count(long a, long b) { return a + (b > 0); }";

static void a_wrong_grouping_is_reported_and_has_two_remedies(void) {
    int64_t *items = sample(LONG, 1), positive = 0, zero = 0;
    for (int i = 0; i < LONG; i++) positive += items[i] > 0;
    sw_iter x = sw_array(to_device(items, LONG * sizeof *items), SW_INT64, LONG);
    sw_iter out = sw_array(device_filled(0, sizeof zero), SW_INT64, 1);
    const sw_fold fold = {.init = sw_value(&zero, SW_INT64)};
    sw_op count = sw_c_op(COUNT_POSITIVE);

    sw_status status = sw_reduce(queue, x, out, count, &fold);
    CHECK_ERROR(on_gpu() ? sw_check_indices(queue) : status, SW_ERROR_VALUE, "sw_sequential");
    CHECK_OK(sw_reduce(queue, x, out, sw_associative(count), &fold));
    CHECK_OK(sw_synchronize(queue));
    CHECK(!device_holds(out.data, &positive, sizeof positive));
    CHECK_OK(sw_reduce(queue, x, out, sw_sequential(count), &fold));
    CHECK(device_holds(out.data, &positive, sizeof positive));
}

static void a_sequential_state_has_the_type_of_init(void) {
    const double start = 8, expected[] = {5, 4.5, 7, 7.5};
    sw_op step = sw_sequential(sw_c_op("double step(double h, uint8_t x) { return h / 2 + x; }"));
    CHECK(sw_fold_type(SW_UINT8, step, SW_FLOAT64) == SW_FLOAT64);
    sw_iter keys = sw_array(to_device((uint8_t[]){9, 9, 4, 4}, 4), SW_UINT8, 4);
    sw_iter out = sw_array(device_filled(0, sizeof expected), SW_FLOAT64, 4);
    CHECK_OK(sw_scan_by_key(queue, keys, sw_counting(SW_UINT8, 1, 1, 4), out, step, NULL,
                            &(sw_fold){.init = sw_value(&start, SW_FLOAT64)}));
    CHECK(device_holds(out.data, expected, sizeof expected));
}

static void scratch_stops_growing_with_a_flat_folds_length(void) {
    size_t sizes[2][2];
    for (int longer = 0; longer < 2; longer++) {
        sw_iter x = sw_counting(SW_INT64, 0, 1, longer ? 100000000000 : 10000000000);
        sw_op each[] = {sw_builtin(SW_ADD), sw_c_op(COUNT_POSITIVE)};
        for (int k = 0; k < 2; k++) {
            sw_scratch scratch = {0};
            sw_queue sizing = queue;
            sizing.scratch = &scratch;
            CHECK_OK(
                sw_reduce(sizing, x, sw_array(device_filled(0, 8), SW_INT64, 1), each[k], NULL));
            sizes[longer][k] = scratch.size;
        }
    }
    CHECK(!memcmp(sizes[0], sizes[1], sizeof *sizes) && sizes[1][0] < 1 << 20 &&
          sizes[1][1] < 1 << 20);
}

/* The input has the shape (2, 3, 2) and lies in memory with its axes reversed. Outputs are flat. */
static void lines_keep_c_order_whatever_the_strides(void) {
    const int64_t items[] = {5, 0, 1, 7, 9, 0, 2, 3, 4, 0, 9, 6};
    const int64_t shape[] = {2, 3, 2}, strides[] = {8, 16, 48};
    const sw_iter x = sw_strided(to_device(items, sizeof items), SW_INT64, 3, shape, strides);
    void *results = device_filled(0, sizeof items);
    const sw_iter three = sw_array(results, SW_INT64, 3), four = sw_array(results, SW_INT64, 4);
    const sw_op add = sw_builtin(SW_ADD), odd = sw_c_op("int odd(long v) { return v & 1; }");

    CHECK_OK(sw_reduce_axes(queue, x, 1 << 0 | 1 << 2, three, add, NULL));
    CHECK(device_holds(results, (int64_t[]){10, 12, 24}, 3 * sizeof *items));
    CHECK_OK(sw_argmax_axis(queue, x, -2, four, NULL));
    CHECK(device_holds(results, (int64_t[]){2, 2, 1, 2}, 4 * sizeof *items));
    if (on_gpu()) return; /* The rest differs only in host code. */
    CHECK_OK(sw_argmin_axis(queue, x, 1, four, NULL));
    CHECK(device_holds(results, (int64_t[]){1, 0, 0, 1}, 4 * sizeof *items));
    CHECK_OK(sw_count_axes(queue, x, 1 << 1, four, odd));
    CHECK(device_holds(results, (int64_t[]){3, 1, 1, 1}, 4 * sizeof *items));
    CHECK_OK(sw_scan_axis(queue, x, 1, sw_array(results, SW_INT64, 12), add, NULL));
    CHECK(device_holds(results, (int64_t[]){5, 2, 6, 6, 15, 15, 0, 3, 7, 3, 7, 9}, sizeof items));

    CHECK_ERROR(sw_reduce_axes(queue, x, 1 << 3, three, add, NULL), SW_ERROR_VALUE, "Set bit d");
    CHECK_ERROR(sw_reduce_axes(queue, x, 1 << 1, three, add, NULL), SW_ERROR_VALUE, "4 items");
    CHECK_ERROR(sw_argmin_axis(queue, x, 3, four, NULL), SW_ERROR_VALUE, "axis 3 is out of bounds");
}

void test_folds(void) {
    RUN(lines_keep_c_order_whatever_the_strides);
    RUN(a_wrong_grouping_is_reported_and_has_two_remedies);
    RUN(a_sequential_state_has_the_type_of_init);
    RUN(scratch_stops_growing_with_a_flat_folds_length);
}
