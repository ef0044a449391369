/* What only the C API has of the sorts: scratch, ranges of bits, and segments with values. */
#include "harness.h"

#include <stdlib.h>

enum { BYTES = LONG * sizeof(int64_t), GUARD_BYTES = 64 };

static int compare(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static sw_iter numbers(const void *data) { return sw_array(data, SW_INT64, LONG); }

static void *refuse(void *context, size_t bytes, void *stream) {
    (void)context, (void)bytes, (void)stream;
    return NULL;
}

static void scratch_that_fails_leaves_the_input_whole(void) {
    int64_t *host = sample(LONG, 0), *x = to_device(host, BYTES);
    sw_scratch scratch = {0};
    sw_queue own = queue;
    own.allocator = &(sw_allocator){.allocate = refuse};
    CHECK_ERROR(sw_sort(own, numbers(x), numbers(x), NULL), SW_ERROR_MEMORY, "refused");
    own.scratch = &scratch;
    CHECK_OK(sw_sort(own, numbers(x), numbers(x), NULL));
    char *memory = scratch.data = device_filled(0xFF, scratch.size + GUARD_BYTES);
    scratch.size--;
    CHECK_ERROR(sw_sort(own, numbers(x), numbers(x), NULL), SW_ERROR_MEMORY, "scratch must have");
    CHECK(device_holds(x, host, BYTES));

    scratch.size++;
    CHECK_OK(sw_sort(own, numbers(x), numbers(x), NULL));
    qsort(host, LONG, sizeof *host, compare);
    CHECK(device_holds(x, host, BYTES));
    CHECK(device_is_filled(memory + scratch.size, 0xFF, GUARD_BYTES));
}

typedef enum { WHOLE, ROWS, SEGMENTS, RANGES } parts;

/* Only sizes are asked for, so the arrays need no memory. */
static void check_scratch(const sw_type *type, sw_order order, parts sorted, size_t slack) {
    size_t for_fewer = 0;
    for (int64_t count = 1 << 17; count <= 9LL << 30; count += count / 256 * 4) {
        sw_scratch scratch = {0};
        sw_queue own = queue;
        own.scratch = &scratch;
        const int64_t size = (int64_t)sw_size_of(type), shape[] = {4, count / 4};
        const int64_t strides[] = {shape[1] * size, size};
        sw_iter x = sw_array((void *)(1ULL << 50), type, count), none = {0};
        x.flags = SW_ON_QUEUE;
        if (sorted == ROWS) x.ndim = 2, x.shape = shape, x.strides = strides;
        const sw_segments one =
            sorted == RANGES
                ? sw_ranges(sw_counting(SW_INT64, 0, 1, 1), sw_counting(SW_INT64, count, 1, 1))
                : sw_boundaries(sw_counting(SW_INT64, 0, count, 2));
        sw_iter out = x; /* In place, offsets that may be bad would take another copy. */
        out.data = (void *)(1ULL << 51);
        CHECK_OK(sorted >= SEGMENTS ? sw_segmented_sort(own, x, none, one, out, none, &order)
                                    : sw_sort_axis(own, x, sorted == ROWS, x, &order));
        const size_t copy = (size_t)(count * size);
        CHECK(scratch.size >= copy && scratch.size <= copy + copy / 10 + slack);
        CHECK(scratch.size >= for_fewer);
        for_fewer = scratch.size;
    }
}

static void scratch_is_one_copy_and_a_tenth(void) {
    const sw_op negated = sw_c_op("In negated(In x) { return -x; }");
    const sw_op widened = sw_c_op("int64_t widened(In x) { return -(int64_t)x; }");
    const sw_op less = sw_c_op("bool less(In a, In b) { return a < b; }");
    check_scratch(SW_INT64, (sw_order){0}, WHOLE, 64 << 10);
    check_scratch(SW_INT16, (sw_order){.key = &widened}, WHOLE, 1 << 20);
    check_scratch(SW_UINT8, (sw_order){.key = &widened}, RANGES, 1 << 20);
    check_scratch(SW_UINT8, (sw_order){.less = &less}, SEGMENTS, 64 << 10);
    if (on_emulator()) return; /* The others take less, and their kernels long to compile. */
    check_scratch(SW_UINT8, (sw_order){.key = &negated}, WHOLE, 1 << 20);
    check_scratch(SW_INT16, (sw_order){.key = &negated}, WHOLE, 1 << 20);
    check_scratch(SW_UINT8, (sw_order){0}, ROWS, 1 << 20);
    check_scratch(SW_INT16, (sw_order){0}, ROWS, 1 << 20);
    check_scratch(SW_INT32, (sw_order){.key = &negated}, SEGMENTS, 1 << 20);
    check_scratch(SW_INT32, (sw_order){.key = &widened}, RANGES, 1 << 20);
    check_scratch(SW_INT64, (sw_order){.less = &less}, SEGMENTS, 64 << 10);
}

static void a_partial_overlap_is_refused(void) {
    int64_t *x = device_filled(1, BYTES + sizeof *x);
    CHECK_ERROR(sw_sort(queue, numbers(x), numbers(x + 1), NULL), SW_ERROR_OVERLAP, "overlaps");
}

/* The order of a stable sort by `rank`, which is below 2^40. */
static int64_t *order_by(const int64_t *rank) {
    int64_t *order = host_memory(BYTES);
    for (int64_t i = 0; i < LONG; i++) order[i] = rank[i] << 20 | i;
    qsort(order, LONG, sizeof *order, compare);
    for (int64_t i = 0; i < LONG; i++) order[i] &= (1 << 20) - 1;
    return order;
}

static void a_range_of_bits_ignores_the_others(void) {
    static const int ranges[][2] = {{3, 11}, {0, 1}, {5, 5}, {40, 64}};
    int64_t *keys = sample(LONG, 1), *rank = host_memory(BYTES), *out = device_filled(0, BYTES);
    sw_iter x = numbers(to_device(keys, BYTES)), indices = sw_counting(SW_INT64, 0, 1, LONG);
    for (size_t r = 0; r < COUNT_OF(ranges); r++) {
        const int first = ranges[r][0], end = ranges[r][1];
        for (int64_t i = 0; i < LONG; i++)
            rank[i] =
                (int64_t)(((uint64_t)keys[i] ^ 1ULL << 63) >> first) & ((1 << (end - first)) - 1);
        CHECK_OK(sw_sort_by_bits(queue, x, indices, sw_discard(), numbers(out), NULL, first, end));
        CHECK(device_holds(out, order_by(rank), BYTES));
    }
    CHECK_ERROR(sw_sort_by_bits(queue, x, indices, x, numbers(out), NULL, 8, 65), SW_ERROR_VALUE,
                "bits 8 to 65");
    x.type = SW_COMPLEX64;
    CHECK_ERROR(sw_sort_by_bits(queue, x, indices, x, numbers(out), NULL, 0, 8), SW_ERROR_TYPE,
                "integer keys");
}

static void values_follow_their_keys_within_segments(void) {
    static const int64_t offsets[] = {0, 5, 5, 700, 60000, LONG};
    int64_t *keys = sample(LONG, 2), *rank = host_memory(BYTES), *out = device_filled(0, BYTES);
    for (int64_t i = 0, segment = 0; i < LONG; i++) {
        while (i >= offsets[segment + 1]) segment++;
        keys[i] &= 255;
        rank[i] = segment << 8 | (255 - keys[i]);
    }
    sw_iter boundaries = sw_array(to_device(offsets, sizeof offsets), SW_INT64, COUNT_OF(offsets));
    CHECK_OK(sw_segmented_sort(queue, numbers(to_device(keys, BYTES)),
                               sw_counting(SW_INT64, 0, 1, LONG), sw_boundaries(boundaries),
                               sw_discard(), numbers(out), &(sw_order){.descending = true}));
    CHECK(device_holds(out, order_by(rank), BYTES));
}

static void each_field_of_a_key_has_a_direction(void) {
    const int64_t firsts[] = {1, 2, 1, 2}, seconds[] = {5, 6, 6, 5};
    int64_t order[4];
    const sw_iter columns[] = {sw_array(firsts, SW_INT64, 4), sw_array(seconds, SW_INT64, 4)};
    sw_iter keys = sw_zip(columns, 2, NULL), out = sw_array(order, SW_INT64, 4);
    CHECK_OK(sw_argsort(queue, keys, out, &(sw_order){.directions = "-+"}));
    CHECK(device_holds(order, (int64_t[]){3, 1, 0, 2}, sizeof order));
    CHECK_OK(sw_argsort(queue, keys, out, &(sw_order){.descending = true, .directions = "-+"}));
    CHECK(device_holds(order, (int64_t[]){2, 0, 1, 3}, sizeof order));
    CHECK_ERROR(sw_argsort(queue, keys, out, &(sw_order){.directions = "-"}), SW_ERROR_VALUE,
                "one for each field");
    CHECK_ERROR(sw_argsort(queue, keys, out, &(sw_order){.directions = "-0"}), SW_ERROR_VALUE,
                "'directions'");
}

static void lines_and_segments_are_sorted_and_searched_apart(void) {
    const int64_t keys[] = {5, 1, 3, 4, 2, 6}, shape[] = {2, 3}, offsets[] = {1, 3, 6};
    int64_t sorted[6], places[6];
    const sw_iter x = sw_strided(keys, SW_INT64, 2, shape, NULL);
    const sw_iter rows = sw_strided(sorted, SW_INT64, 2, shape, NULL),
                  out = sw_array(places, SW_INT64, 6);
    CHECK_OK(sw_sort_by_key_axis(queue, x, sw_reverse(&x), 0, rows, out, NULL));
    CHECK(device_holds(sorted, (int64_t[]){4, 1, 3, 5, 2, 6}, sizeof sorted));
    CHECK(device_holds(places, (int64_t[]){3, 2, 4, 6, 1, 5}, sizeof places));
    CHECK_ERROR(sw_sort_by_key_axis(queue, x, x, 2, rows, out, NULL), SW_ERROR_VALUE,
                "axis 2 is out of bounds for 'keys'");
    CHECK_OK(sw_sort_axis(queue, x, -1, rows, NULL));
    CHECK_OK(sw_searchsorted(queue, rows, x, out, NULL));
    CHECK(device_holds(places, (int64_t[]){2, 0, 1, 1, 0, 2}, sizeof places));
    CHECK_OK(sw_segmented_argsort(queue, sw_array(keys, SW_INT64, 6),
                                  sw_boundaries(sw_array(offsets, SW_INT64, 3)), out, NULL));
    CHECK(device_holds(places, (int64_t[]){0, 0, 1, 1, 0, 2}, sizeof places));
}

void test_sort(void) {
    if (!on_gpu()) RUN(lines_and_segments_are_sorted_and_searched_apart);
    if (!on_gpu()) RUN(each_field_of_a_key_has_a_direction);
    RUN(scratch_that_fails_leaves_the_input_whole);
    RUN(scratch_is_one_copy_and_a_tenth);
    RUN(a_partial_overlap_is_refused);
    RUN(a_range_of_bits_ignores_the_others);
    RUN(values_follow_their_keys_within_segments);
}
