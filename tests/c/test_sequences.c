/* Lazy sequences, and the algorithms that keep some items or work on runs. Calls that differ only
 * in their data share a kernel, and the GPU gets eight. */
#include "harness.h"

enum { BYTES = LONG * sizeof(int64_t), UNTOUCHED = 0xEE };

static const char *const POSITIVE = "bool positive(int64_t x) { return x > 0; }";

static sw_iter input(const int64_t *numbers, int64_t count) {
    return sw_array(to_device(numbers, (size_t)count * sizeof *numbers), SW_INT64, count);
}

/* It has a spare item, which shows an overrun. */
static sw_iter output(int64_t count) {
    return sw_array(device_filled(UNTOUCHED, (size_t)(count + 1) * sizeof(int64_t)), SW_INT64,
                    count);
}

/* Whether just the first `count` items were written, and are these. */
static bool holds(sw_iter out, const int64_t *expected, int64_t count) {
    size_t bytes = (size_t)count * sizeof *expected;
    size_t all = (size_t)(out.count + 1) * sizeof *expected;
    const unsigned char *got = to_host(out.data, all);
    for (size_t i = bytes; i < all; i++)
        if (got[i] != UNTOUCHED) return false;
    return !count || memcmp(got, expected, bytes) == 0;
}

/* Runs of one to seven keys, but for one that crosses many tiles. */
static int64_t *keys_in_runs(void) {
    int64_t *keys = host_memory(BYTES);
    for (int64_t i = 1; i < LONG; i++)
        keys[i] = keys[i - 1] + ((i % 7 == 0 || i % 11 == 0) && (i < 20000 || i > 70000));
    return keys;
}

static void inputs_and_outputs_nest(void) {
    const int64_t *host = sample(LONG, 0), scale = 3;
    sw_iter x = input(host, LONG), order = sw_shuffled(LONG, 42), backward = sw_reverse(&x);
    sw_iter columns[] = {sw_take(&backward, &order), sw_counting(SW_INT32, 5, -2, LONG),
                         sw_repeat(&scale, SW_INT64, LONG)};
    sw_iter rows = sw_zip(columns, 3, (const char *[]){"item", "offset", "scale"});
    sw_op line = sw_c_op("int64_t line(Row r) { return r.item * r.scale + r.offset; }");
    sw_op negate = sw_c_op("int64_t negate(int64_t x) { return -x; }");
    sw_iter from[] = {sw_map(&line, &rows, 1), order, x, order};

    sw_iter values = output(LONG), places = output(LONG), ranks = output(LONG);
    sw_iter flipped = sw_reverse(&values);
    sw_iter to[] = {sw_map_output(&negate, &flipped), places, sw_discard(),
                    sw_take(&ranks, &order)};
    CHECK_OK(sw_copy(queue, sw_zip(from, 4, NULL), sw_zip(to, 4, NULL)));

    const int64_t *place = to_host(places.data, BYTES);
    int64_t *expected = host_memory(BYTES), *identity = host_memory(BYTES), unmoved = 0;
    for (int64_t i = 0; i < LONG; i++) {
        CHECK(place[i] >= 0 && place[i] < LONG);
        expected[LONG - 1 - i] = -(host[LONG - 1 - place[i]] * scale + 5 - 2 * i);
        identity[i] = i;
        unmoved += place[i] == i;
    }
    CHECK(unmoved < 20 && holds(values, expected, LONG) && holds(ranks, identity, LONG));
}

static void select_fills_what_fits_and_counts_all(void) {
    int64_t *host = sample(LONG, 1), kept = 0;
    sw_iter x = input(host, LONG);
    for (int64_t i = 0; i < LONG; i++)
        if (host[i] > 0) host[kept++] = host[i];
    const int64_t capacities[] = {LONG, kept, kept - 1, 1000, 0};
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        sw_iter out = output(capacities[i]), count = output(1);
        CHECK_OK(sw_select(queue, x, out, count, sw_c_op(POSITIVE)));
        CHECK(holds(count, &kept, 1) &&
              holds(out, host, capacities[i] < kept ? capacities[i] : kept));
    }
    sw_iter out = output(4), count = output(1);
    CHECK_OK(sw_select(queue, sw_array(NULL, SW_INT64, 0), out, count, sw_c_op(POSITIVE)));
    CHECK(holds(count, &(int64_t){0}, 1) && holds(out, NULL, 0));
}

static void a_predicate_runs_once_an_item_even_for_a_discard(void) {
    const int64_t *host = sample(LONG, 2);
    int64_t signs[2] = {0};
    sw_iter x = input(host, LONG), tally = input(signs, 2), count = output(1);
    for (int64_t i = 0; i < LONG; i++) signs[host[i] > 0]++;
    sw_op noting = sw_c_op("bool noting(int64_t x, Tally tally) {"
                           "    sw_atomic_add(tally, x > 0, 1);"
                           "    return x > 0;"
                           "}");
    noting.captures = &tally;
    noting.capture_count = 1;
    tally.flags = SW_UPDATED | SW_READ_ONLY;
    CHECK_ERROR(sw_select(queue, x, sw_discard(), count, noting), SW_ERROR_VALUE, "read-only");
    tally.flags = SW_UPDATED;
    CHECK_OK(sw_select(queue, x, sw_discard(), count, noting));
    CHECK(holds(count, &signs[1], 1) && device_holds(tally.data, signs, sizeof signs));
}

static void partition_is_stable(void) {
    const int64_t *host = sample(LONG, 3);
    int64_t *parts[] = {host_memory(BYTES), host_memory(BYTES), host_memory(BYTES)}, sizes[3] = {0};
    for (int64_t i = 0; i < LONG; i++) {
        int way = host[i] > 0 ? 0 : host[i] % 2 ? 1 : 2;
        parts[way][sizes[way]++] = host[i];
    }
    sw_op tests[] = {sw_c_op(POSITIVE), sw_c_op("int64_t odd(int64_t x) { return x % 2; }")};
    sw_iter outs[] = {output(LONG), sw_discard(), output(100)}, counts = output(3);
    CHECK_OK(sw_partition(queue, input(host, LONG), outs, counts, tests, 3));
    CHECK(holds(counts, sizes, 3));
    CHECK(holds(outs[0], parts[0], sizes[0]) && holds(outs[2], parts[2], 100));
}

static void unique_by_key_compares_neighbours(void) {
    const int64_t *times = keys_in_runs();
    int64_t *firsts = host_memory(BYTES), *places = host_memory(BYTES), runs = 0;
    for (int64_t i = 0; i < LONG; i++)
        if (i == 0 || times[i] > times[i - 1]) {
            firsts[runs] = times[i];
            places[runs++] = i;
        }
    /* With its operands swapped, this would find one run. */
    sw_op equal = sw_c_op("bool no_later(int64_t a, int64_t b) { return b <= a; }");
    sw_iter keys = output(runs), values = output(runs - 5), count = output(1);
    CHECK_OK(sw_unique_by_key(queue, input(times, LONG), sw_counting(SW_INT64, 0, 1, LONG), keys,
                              values, count, &equal));
    CHECK(holds(count, &runs, 1) && holds(keys, firsts, runs) && holds(values, places, runs - 5));
}

static void reduce_by_key_starts_each_run_from_init(void) {
    const int64_t *keys = keys_in_runs(), *values = sample(LONG, 4), init = 1000;
    int64_t *firsts = host_memory(BYTES), *sums = host_memory(BYTES), runs = 0;
    for (int64_t i = 0; i < LONG; i++) {
        if (i == 0 || keys[i] != keys[i - 1]) {
            firsts[runs] = keys[i];
            sums[runs++] = init;
        }
        sums[runs - 1] += values[i];
    }
    /* The last run's fold is stored apart from the others. */
    for (int64_t capacity = runs - 1; capacity <= runs + 1; capacity++) {
        sw_iter keys_out = output(runs), out = output(capacity), count = output(1);
        CHECK_OK(sw_reduce_by_key(queue, input(keys, LONG), input(values, LONG), keys_out, out,
                                  count, sw_builtin(SW_ADD), NULL,
                                  &(sw_fold){.init = sw_value(&init, SW_INT64)}));
        CHECK(holds(count, &runs, 1) && holds(keys_out, firsts, runs));
        CHECK(holds(out, sums, capacity < runs ? capacity : runs));
    }
}

static void scan_by_key_runs_in_place(void) {
    const int64_t *keys = keys_in_runs(), *host = sample(LONG, 5);
    int64_t *expected = host_memory(BYTES);
    for (int64_t i = 1; i < LONG; i++)
        expected[i] = keys[i] == keys[i - 1] ? expected[i - 1] + host[i - 1] : 0;
    sw_iter values = input(host, LONG);
    CHECK_OK(sw_scan_by_key(queue, input(keys, LONG), values, values, sw_builtin(SW_ADD), NULL,
                            &(sw_fold){.exclusive = true}));
    CHECK(device_holds(values.data, expected, BYTES));
}

static void a_bad_index_scatters_nothing(void) {
    sw_iter x = input((int64_t[]){7, 7, 8, 9}, 4), ids = output(3);
    sw_iter indices = input((int64_t[]){-1, 3, 0, 1}, 4);
    sw_status status = sw_run_ids(queue, x, sw_take(&ids, &indices), NULL);
    if (on_gpu()) {
        CHECK_OK(status);
        status = sw_synchronize(queue);
    }
    CHECK_ERROR(status, SW_ERROR_BOUNDS, "out of range");
    CHECK(holds(ids, (int64_t[]){1, 2, 0}, 3));
}

static void the_last_item_for_an_index_stays(void) {
    sw_iter x = input((int64_t[]){6, 7, 8, 9}, 4), out = output(2);
    sw_iter indices = input((int64_t[]){0, 1, 0, -1}, 4), places = sw_take(&out, &indices);
    CHECK_OK(sw_copy(queue, x, places));
    CHECK(holds(out, (int64_t[]){8, 9}, 2));
    CHECK_OK(sw_copy(queue, x, sw_reverse(&places)));
    CHECK(holds(out, (int64_t[]){9, 8}, 2));
}

/* There are 2^40 paths from the top to the array. */
static void a_part_that_occurs_twice_is_computed_once(void) {
    enum { LEVELS = 40 };
    sw_op add = sw_builtin(SW_ADD);
    sw_iter x = input((int64_t[]){1, 2, 3}, 3), out = output(2), pairs[LEVELS][2];
    for (int level = 0; level < LEVELS; level++) {
        pairs[level][0] = pairs[level][1] = x;
        x = sw_map(&add, pairs[level], 2);
    }
    CHECK_OK(sw_copy(queue, sw_iter_advance(x, 1), out));
    CHECK(holds(out, (int64_t[]){2LL << LEVELS, 3LL << LEVELS}, 2));
}

/* Not worth more GPU kernels: these only pass other arguments to the kinds above. */
static void counts_masks_and_lengths(void) {
    sw_iter x = input((int64_t[]){4, 4, -1, 0, 0, 0}, 6), count = output(1);
    CHECK_OK(sw_count(queue, x, count, sw_c_op(POSITIVE)));
    CHECK(holds(count, &(int64_t){2}, 1));

    sw_iter items = output(6), lengths = output(6), places = output(6);
    CHECK_OK(sw_select_masked(queue, sw_counting(SW_INT64, 10, 1, 6), x, places, count));
    CHECK(holds(count, &(int64_t){3}, 1) && holds(places, (int64_t[]){10, 11, 12}, 3));

    CHECK_OK(sw_run_lengths(queue, sw_reverse(&x), items, lengths, sw_discard(), NULL));
    CHECK(holds(items, (int64_t[]){0, -1, 4}, 3) && holds(lengths, (int64_t[]){3, 1, 2}, 3));

    CHECK_OK(sw_unique_by_key(queue, sw_repeat(&(int64_t){7}, SW_INT64, 6), (sw_iter){0},
                              sw_discard(), (sw_iter){0}, count, NULL));
    CHECK(holds(count, &(int64_t){1}, 1));
}

static void bad_sequences_are_refused(void) {
    sw_iter x = input(sample(4, 0), 4), out = output(4), counter = sw_counting(SW_INT64, 0, 1, 4);
    sw_iter reals = sw_array(x.data, SW_FLOAT64, 4), uneven[] = {x, input(sample(3, 0), 3)};
    sw_iter endless = sw_reverse(&endless);
    CHECK_ERROR(sw_copy(queue, sw_discard(), out), SW_ERROR_TYPE, "cannot be read");
    CHECK_ERROR(sw_copy(queue, x, counter), SW_ERROR_TYPE, "cannot be written");
    CHECK_ERROR(sw_copy(queue, sw_counting(SW_FLOAT32, 0, 1, 4), out), SW_ERROR_TYPE, "integer");
    CHECK_ERROR(sw_copy(queue, sw_shuffled(-1, 0), out), SW_ERROR_VALUE, "negative");
    CHECK_ERROR(sw_copy(queue, sw_take(&x, &reals), out), SW_ERROR_TYPE, "must be integers");
    CHECK_ERROR(sw_copy(queue, sw_take(NULL, &counter), out), SW_ERROR_VALUE, "input");
    CHECK_ERROR(sw_copy(queue, sw_zip(uneven, 2, NULL), out), SW_ERROR_VALUE, "broadcast");
    CHECK_ERROR(sw_copy(queue, sw_zip(uneven, 0, NULL), out), SW_ERROR_VALUE, "at least one");
    CHECK_ERROR(sw_copy(queue, endless, out), SW_ERROR_VALUE, "nest");
    CHECK(holds(out, NULL, 0));
}

static void bad_arguments_are_refused(void) {
    sw_iter x = input(sample(4, 0), 4), out = output(4), count = output(1);
    sw_iter twice[] = {out, out}, three = sw_counting(SW_INT64, 0, 1, 3);
    sw_op add = sw_builtin(SW_ADD), positive = sw_c_op(POSITIVE);
    CHECK_ERROR(sw_select(queue, x, x, count, positive), SW_ERROR_OVERLAP, "overlaps 'x'");
    CHECK_ERROR(sw_select(queue, x, out, output(2), positive), SW_ERROR_VALUE, "'count'");
    CHECK_ERROR(sw_count(queue, sw_shuffled(300, 0), sw_array(count.data, SW_UINT8, 1), positive),
                SW_ERROR_TYPE, "hold 300");
    CHECK_ERROR(sw_select_masked(queue, x, three, out, count), SW_ERROR_VALUE, "shape (3)");
    CHECK_ERROR(sw_partition(queue, x, twice, count, &positive, 1), SW_ERROR_VALUE, "2 or 3");
    CHECK_ERROR(sw_partition(queue, x, twice, output(2), &positive, 2), SW_ERROR_VALUE,
                "share memory");
    CHECK_ERROR(sw_run_ids(queue, three, out, NULL), SW_ERROR_VALUE, "expected 3 items");
    CHECK_ERROR(sw_reduce_by_key(queue, x, x, sw_discard(), out, sw_discard(), add, NULL,
                                 &(sw_fold){.reverse = true}),
                SW_ERROR_VALUE, "'reverse'");
    CHECK_ERROR(sw_reduce_by_key(queue, x, x, sw_discard(), out, count, add, NULL,
                                 &(sw_fold){.exclusive = true}),
                SW_ERROR_VALUE, "'exclusive'");
    CHECK(holds(out, NULL, 0) && holds(count, NULL, 0));
}

static void a_result_takes_its_inputs_order_of_axes(void) {
    const int64_t shape[] = {3, 2}, numbers[] = {0, 1, 2, 3, 4, 5};
    int64_t strides[2];
    sw_iter xs[] = {sw_strided(input(numbers, 6).data, SW_INT64, 2, shape, (int64_t[]){8, 24}),
                    sw_strided(numbers, SW_INT64, 2, shape, NULL)};
    CHECK_OK(sw_result_strides(xs, 2, 4, strides));
    CHECK(strides[0] == 8 && strides[1] == 4);
    CHECK_OK(sw_result_strides(xs, 1, 8, strides));
    CHECK(strides[0] == 8 && strides[1] == 24);
    sw_iter out = output(6);
    CHECK_OK(sw_copy(queue, xs[0], sw_strided(out.data, SW_INT64, 2, shape, strides)));
    CHECK(holds(out, numbers, 6));
    CHECK_ERROR(sw_result_strides(xs, 0, 8, strides), SW_ERROR_VALUE, "at least one input");
    CHECK_ERROR(sw_result_strides(xs, 1, 8, NULL), SW_ERROR_VALUE, "'strides'");
    CHECK_ERROR(sw_result_strides(xs, 1, SIZE_MAX / 4, strides), SW_ERROR_VALUE, "2^63 bytes");
}

/* The scan would copy its input to scratch, and does without if there is too little. */
static void a_transposed_scan_needs_no_more_scratch_than_a_flat_one(void) {
    enum { SIDE = 200, COUNT = SIDE * SIDE };
    const int64_t *host = sample(COUNT, 0), shape[] = {SIDE, SIDE}, strides[] = {8, 8L * SIDE};
    int64_t *expected = host_memory(sizeof(int64_t[COUNT]));
    for (int i = 0; i < COUNT; i++) expected[i] = host[i % SIDE * SIDE + i / SIDE];
    running_sum(expected, expected, COUNT, 1);
    const sw_iter flat = input(host, COUNT), x = sw_strided(flat.data, SW_INT64, 2, shape, strides);
    sw_scratch scratches[2] = {0};
    sw_queue given = queue;
    for (int i = 0; i < 2; i++) {
        sw_iter out = output(COUNT);
        given.scratch = &scratches[i];
        CHECK_OK(sw_scan(given, i ? x : flat, out, sw_builtin(SW_ADD), NULL));
        scratches[i].data = device_filled(0, scratches[i].size);
        CHECK_OK(sw_scan(given, x, out, sw_builtin(SW_ADD), NULL));
        CHECK(holds(out, expected, COUNT));
    }
    CHECK(scratches[1].size >= scratches[0].size + sizeof(int64_t[COUNT]) - 1);
}

void test_sequences(void) {
    RUN(inputs_and_outputs_nest);
    RUN(select_fills_what_fits_and_counts_all);
    RUN(a_predicate_runs_once_an_item_even_for_a_discard);
    RUN(partition_is_stable);
    RUN(unique_by_key_compares_neighbours);
    RUN(reduce_by_key_starts_each_run_from_init);
    RUN(scan_by_key_runs_in_place);
    RUN(a_bad_index_scatters_nothing);
    RUN(the_last_item_for_an_index_stays);
    if (!on_gpu()) RUN(a_part_that_occurs_twice_is_computed_once);
    if (!on_gpu()) RUN(counts_masks_and_lengths);
    if (!on_gpu()) RUN(a_result_takes_its_inputs_order_of_axes);
    if (!on_gpu()) RUN(a_transposed_scan_needs_no_more_scratch_than_a_flat_one);
    RUN(bad_sequences_are_refused);
    RUN(bad_arguments_are_refused);
}
