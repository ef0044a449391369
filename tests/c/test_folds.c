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

void test_folds(void) {
    RUN(a_wrong_grouping_is_reported_and_has_two_remedies);
    RUN(a_sequential_state_has_the_type_of_init);
    RUN(scratch_stops_growing_with_a_flat_folds_length);
}
