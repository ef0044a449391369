/* Arguments that share memory. Each test compares the whole buffer, so a stray write shows. */
#include "harness.h"

static sw_status sum_into(sw_iter x, sw_iter out) {
    return sw_scan(queue, x, out, sw_builtin(SW_ADD), NULL);
}

static sw_iter numbers(const int64_t *first, int64_t count) {
    return sw_array(first, SW_INT64, count);
}

static void scan_in_place_and_into_the_neighbour(void) {
    size_t bytes = 2 * LONG * sizeof(int64_t);
    int64_t *host = sample(2 * LONG, 0), *device = to_device(host, bytes);
    CHECK_OK(sum_into(numbers(device, LONG), numbers(device, LONG)));
    CHECK_OK(sum_into(numbers(device, LONG), numbers(device + LONG, LONG)));
    running_sum(host, host, LONG, 1);
    running_sum(host + LONG, host, LONG, 1);
    CHECK(device_holds(device, host, bytes));
}

static void reduce_into_an_item_of_the_input(void) {
    size_t bytes = LONG * sizeof(int64_t);
    int64_t *host = sample(LONG, 1), *device = to_device(host, bytes), total = 0;
    CHECK_OK(sw_reduce(queue, numbers(device, LONG), numbers(device + LONG - 1, 1),
                       sw_builtin(SW_ADD), NULL));
    for (int i = 0; i < LONG; i++) total += host[i];
    host[LONG - 1] = total;
    CHECK(device_holds(device, host, bytes));
}

static void scan_into_a_sibling_field(void) {
    typedef struct {
        int64_t amount, id, balance;
    } Entry;
    size_t bytes = LONG * sizeof(Entry);
    int64_t *host = sample(3 * LONG, 2), count = LONG, stride = sizeof(Entry);
    Entry *entries = to_device(host, bytes);
    CHECK_OK(sum_into(sw_strided(&entries->amount, SW_INT64, 1, &count, &stride),
                      sw_strided(&entries->balance, SW_INT64, 1, &count, &stride)));
    running_sum(host + 2, host, LONG, 3);
    CHECK(device_holds(entries, host, bytes));
}

static void copy_between_columns_of_a_matrix(void) {
    enum { ROWS = 1000, COLUMNS = 5, WIDTH = 2, BYTES = sizeof(int64_t[ROWS][COLUMNS]) };
    int64_t *host = sample(ROWS * COLUMNS, 3), *device = to_device(host, BYTES);
    int64_t shape[] = {ROWS, WIDTH}, strides[] = {COLUMNS * sizeof *host, sizeof *host};
    sw_iter left = sw_strided(device, SW_INT64, 2, shape, strides);
    CHECK_ERROR(sw_copy(queue, left, sw_strided(device + 1, SW_INT64, 2, shape, strides)),
                SW_ERROR_OVERLAP, "'out' overlaps 'x'");
    CHECK_OK(sw_copy(queue, left, sw_strided(device + WIDTH, SW_INT64, 2, shape, strides)));
    for (int row = 0; row < ROWS; row++)
        memcpy(host + row * COLUMNS + WIDTH, host + row * COLUMNS, WIDTH * sizeof *host);
    CHECK(device_holds(device, host, BYTES));
}

static void other_overlaps_are_refused(void) {
    enum { COUNT = 8, BYTES = sizeof(int64_t[2 * COUNT]) };
    int64_t *host = sample(2 * COUNT, 4), *device = to_device(host, BYTES);
    int64_t count = COUNT, backwards = -8, still = 0;
    sw_iter x = numbers(device, COUNT);
    sw_iter outs[] = {
        numbers(device + 1, COUNT),
        numbers(device + COUNT - 1, COUNT),
        sw_array((char *)device + 1, SW_INT64, COUNT),
        sw_array(device, SW_INT32, COUNT),
        sw_strided(device + COUNT - 1, SW_INT64, 1, &count, &backwards),
    };
    for (size_t i = 0; i < COUNT_OF(outs); i++) {
        CHECK_ERROR(sum_into(x, outs[i]), SW_ERROR_OVERLAP, "'out' overlaps 'x'");
        CHECK_ERROR(sw_copy(queue, x, outs[i]), SW_ERROR_OVERLAP, "'out' overlaps 'x'");
    }
    CHECK_ERROR(sw_scan(queue, x, x, sw_builtin(SW_ADD), &(sw_fold){.init = numbers(device, 1)}),
                SW_ERROR_OVERLAP, "'init'");
    CHECK_ERROR(sw_copy(queue, numbers(device, 1), x), SW_ERROR_OVERLAP, "'x'");
    CHECK_ERROR(sum_into(x, sw_strided(device + COUNT, SW_INT64, 1, &count, &still)),
                SW_ERROR_VALUE, "share memory");
    CHECK(device_holds(device, host, BYTES));
}

static sw_status waited(sw_status status) {
    return status == SW_OK ? sw_synchronize(queue) : status;
}

static void a_bad_index_leaves_inputs_and_assigned_arrays_whole(void) {
    const int64_t host[] = {2, 0, 3}, zeros[3] = {0};
    sw_iter x = numbers(to_device(host, sizeof host), 3);
    sw_iter table = numbers(to_device(host, sizeof host), 3), picked = sw_take(&table, &x);
    sw_iter out = numbers(to_device(zeros, sizeof zeros), 3);
    sw_scratch scratch = {0};
    sw_queue own = queue, keeping = queue;
    own.scratch = &scratch, keeping.keeps_outputs = true;
    CHECK_OK(sw_copy(own, picked, x));
    char *memory = scratch.data = device_filled(0xFF, scratch.size + 16);
    CHECK_ERROR(waited(sw_copy(own, picked, x)), SW_ERROR_BOUNDS, "out of range");
    CHECK(device_holds(x.data, host, sizeof host));
    CHECK(device_is_filled(memory + scratch.size, 0xFF, 16));

    CHECK_ERROR(waited(sw_copy(keeping, picked, out)), SW_ERROR_BOUNDS, "out of range");
    CHECK_ERROR(waited(sw_assign(queue, picked, out, SW_CAST_NO)), SW_ERROR_BOUNDS, "out of range");
    CHECK_ERROR(waited(sw_scatter(queue, table, x, out, SW_CAST_NO)), SW_ERROR_BOUNDS, "range");
    CHECK(device_holds(out.data, zeros, sizeof zeros));
}

void test_overlap(void) {
    RUN(scan_in_place_and_into_the_neighbour);
    RUN(reduce_into_an_item_of_the_input);
    RUN(scan_into_a_sibling_field);
    RUN(copy_between_columns_of_a_matrix);
    RUN(other_overlaps_are_refused);
    RUN(a_bad_index_leaves_inputs_and_assigned_arrays_whole);
}
