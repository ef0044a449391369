/* Rows as items. */
#include "harness.h"

enum { ROWS = 700, WIDTH = 6, BAGS = 3, IDS = 2000 };

static sw_iter matrix(void *data, const int64_t *shape) {
    return sw_strided(data, SW_INT64, 2, shape, NULL);
}

static void an_embedding_bag_runs_in_the_callers_scratch(void) {
    const int64_t *items = sample((int64_t)ROWS * WIDTH, 1), offsets[] = {0, 0, IDS - 9, IDS};
    int64_t ids[IDS], expected[BAGS][WIDTH] = {0};
    for (int64_t i = 0; i < IDS; i++) {
        ids[i] = i * i % (ROWS - 1);
        for (int j = 0; j < WIDTH; j++)
            expected[1 + (i >= offsets[2])][j] += items[(ids[i] + 1) * WIDTH + j];
    }
    const int64_t shape[] = {ROWS, WIDTH}, out_shape[] = {BAGS, WIDTH};
    const sw_iter table = matrix(to_device(items, sizeof *items * ROWS * WIDTH), shape);
    const sw_iter rows = sw_iter_advance(sw_rows(&table), 1);
    const sw_iter indices = sw_array(to_device(ids, sizeof ids), SW_INT64, IDS);
    const sw_iter out = matrix(device_filled(1, sizeof expected), out_shape);
    const sw_segments bags =
        sw_boundaries(sw_array(to_device(offsets, sizeof offsets), SW_INT64, BAGS + 1));
    sw_scratch scratch = {0};
    sw_queue own = queue;
    own.scratch = &scratch;
    for (int pass = 0; pass < 2; pass++) {
        CHECK_OK(sw_segmented_reduce(own, sw_take(&rows, &indices), bags, sw_rows(&out),
                                     sw_builtin(SW_ADD), NULL));
        if (!pass) scratch.data = device_filled(0xff, scratch.size);
    }
    CHECK(device_holds(out.data, expected, sizeof expected));
}

static void a_select_keeps_rows_and_other_algorithms_refuse_them(void) {
    const int64_t items[] = {1, 2, 3, 4, 5, 6}, kept[] = {1, 2, 5, 6, 0, 0}, two = 2;
    const int64_t shape[] = {3, 2};
    const sw_iter x = matrix(to_device(items, sizeof items), shape), rows = sw_rows(&x);
    const sw_iter out = matrix(device_filled(0, sizeof items), shape);
    const sw_iter mask = sw_array(to_device((bool[]){true, false, true}, 3), SW_BOOL, 3);
    const sw_iter count = sw_array(device_filled(0, sizeof two), SW_INT64, 1);
    CHECK_OK(sw_select_masked(queue, rows, mask, out, count));
    CHECK(device_holds(out.data, kept, sizeof kept) && device_holds(count.data, &two, sizeof two));

    CHECK_ERROR(sw_select_masked(queue, rows, mask, x, count), SW_ERROR_OVERLAP, "overlaps");
    CHECK_ERROR(sw_argmax(queue, rows, count, NULL), SW_ERROR_TYPE, "argument 'x' has rows");
    CHECK_ERROR(sw_copy(queue, sw_rows(&rows), out), SW_ERROR_VALUE, "copy: ");
    CHECK_ERROR(sw_copy(queue, sw_rows(NULL), out), SW_ERROR_VALUE, "at least one input");
}

void test_rows(void) {
    RUN(an_embedding_bag_runs_in_the_callers_scratch);
    RUN(a_select_keeps_rows_and_other_algorithms_refuse_them);
}
