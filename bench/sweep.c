/* The C API's part of sweep.py. Usage: sweep DEVICE SHAPE COUNT FEATURE...
 * Prints the seconds that a call of each feature takes. All outputs are made beforehand. */
#include <swath/swath.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SEGMENT_LENGTH = 100, NEST_DEPTH = 4, BINS = 100, BEST = 10 };

static sw_queue queue;
static int64_t count;
static sw_iter x, out, rest, ordered, halves[2], keys, runs, run_keys, indices, total, totals;
static sw_iter offsets, offsets_out;
static sw_op same, key, larger, less, is_low;
static sw_order by_key;

static void check(sw_status status) {
    if (status == SW_OK) return;
    fprintf(stderr, "%s\n", sw_last_error());
    exit(1);
}

static sw_iter empty(const sw_type *type, int64_t length) {
    void *data = NULL;
    check(sw_alloc(queue, (size_t)length * sw_size_of(type), &data));
    return sw_array(data, type, length);
}

static sw_iter head(sw_iter array, int64_t length) {
    array.count = length;
    return array;
}

/* Sets each item from its index. */
static sw_iter filled(sw_iter array, const char *source) {
    const sw_iter numbers = sw_counting(SW_INT64, 0, 1, array.shape ? *array.shape : array.count);
    check(sw_transform(queue, &numbers, 1, array, sw_c_op(source)));
    return array;
}

static sw_iter noise(sw_iter array) {
    return filled(array, "int32_t noise(int64_t i) { return i * 0x9E3779B97F4A7C15U >> 49; }");
}

/* Returns the records, and sets `keys` to their first field. */
static sw_iter records(size_t size) {
    static int64_t stride;
    static const uint8_t zero = 0;
    const sw_field fields[] = {{"key", SW_INT32, 0}, {"rest", sw_subarray(SW_UINT8, size - 4), 4}};
    const sw_iter all = empty(sw_record(size, fields, 2), count);
    stride = (int64_t)size;
    check(sw_copy(queue, sw_value(&zero, SW_UINT8), sw_array(all.data, SW_UINT8, count * stride)));
    keys = noise(sw_strided(all.data, SW_INT32, 1, &count, &stride));
    return all;
}

static sw_iter nest(void) {
    static sw_iter columns[NEST_DEPTH][2], pairs[NEST_DEPTH], mixed[NEST_DEPTH];
    static sw_op mix;
    mix = sw_c_op("int32_t mix(Pair pair) { return pair.f0 ^ (pair.f1 & 1); }");
    sw_iter inner = noise(empty(SW_INT32, count));
    for (int level = 0; level < NEST_DEPTH; level++) {
        columns[level][0] = inner, columns[level][1] = sw_counting(SW_INT64, 0, 1, count);
        pairs[level] = sw_zip(columns[level], 2, NULL);
        mixed[level] = sw_map(&mix, &pairs[level], 1);
        inner = sw_reverse(&mixed[level]);
    }
    return inner;
}

#define SET_OPERATORS(KEY)                                                                         \
    (larger = sw_c_op("T larger(T a, T b) { return b" KEY " > a" KEY " ? b : a; }"),               \
     less = sw_c_op("bool less(T a, T b) { return a" KEY " < b" KEY "; }"),                        \
     is_low = sw_c_op("bool is_low(T a) { return a" KEY " < 16384; }"))

/* Sets `x`, its `keys` and its operators. */
static void make_shape(const char *shape) {
    if (strncmp(shape, "record", 6) == 0) {
        x = records(strtoul(shape + 6, NULL, 10));
        key = sw_c_op("int32_t key(T item) { return item.key; }");
        by_key.key = &key;
        SET_OPERATORS(".key");
        return;
    }
    if (strcmp(shape, "field") == 0) {
        records(12);
    } else if (strcmp(shape, "nest") == 0) {
        keys = nest();
    } else if (strcmp(shape, "misaligned") == 0) {
        keys = noise(sw_array((int32_t *)empty(SW_INT32, count + 1).data + 1, SW_INT32, count));
    } else {
        keys = noise(empty(strcmp(shape, "float16") == 0 ? SW_FLOAT16 : SW_INT32, count));
    }
    x = keys;
    SET_OPERATORS("");
}

static void make_others(void) {
    static int64_t lengths[2], stride;
    const sw_type *type = x.type ? x.type : SW_INT32;
    const int64_t segments = count / SEGMENT_LENGTH + (count < SEGMENT_LENGTH);
    same = sw_c_op("T same(T item) { return item; }");
    out = empty(type, count), rest = empty(type, count), ordered = empty(type, count);
    run_keys = empty(SW_INT32, count), indices = empty(SW_INT64, count + BINS);
    totals = empty(SW_INT64, 2), total = head(totals, 1);
    runs = filled(empty(SW_INT32, count), "int32_t run(int64_t i) { return i >> 2; }");
    offsets = empty(SW_INT64, segments + 1), offsets_out = empty(SW_INT64, segments + 1);
    check(sw_copy(queue, sw_counting(SW_INT64, 0, count / segments, segments + 1), offsets));
    check(sw_sort(queue, x, ordered, &by_key));
    stride = 2 * (int64_t)sw_size_of(type);
    for (int i = 0; i < 2; i++) {
        lengths[i] = (count + 1 - i) / 2;
        halves[i] =
            sw_strided((char *)ordered.data + i * stride / 2, type, 1, &lengths[i], &stride);
    }
}

static const float range[] = {0, 1 << 15};
#define BOUNDS sw_boundaries(offsets)
#define NONE ((sw_iter){0})
#define FEATURES(X)                                                                                \
    X(reduce, sw_reduce(queue, x, head(out, 1), larger, NULL))                                     \
    X(scan, sw_scan(queue, x, out, larger, NULL))                                                  \
    X(transform, sw_transform(queue, &x, 1, out, same))                                            \
    X(argmax, sw_argmax(queue, x, total, by_key.key))                                              \
    X(select, sw_select(queue, x, out, total, is_low))                                             \
    X(partition, sw_partition(queue, x, (sw_iter[]){out, rest}, totals, &is_low, 2))               \
    X(unique_by_key, sw_unique_by_key(queue, runs, x, run_keys, out, total, NULL))                 \
    X(reduce_by_key, sw_reduce_by_key(queue, runs, x, run_keys, out, total, larger, NULL, NULL))   \
    X(scan_by_key, sw_scan_by_key(queue, runs, x, out, larger, NULL, NULL))                        \
    X(segmented_reduce,                                                                            \
      sw_segmented_reduce(queue, x, BOUNDS, head(out, offsets.count - 1), larger, NULL))           \
    X(segmented_scan, sw_segmented_scan(queue, x, BOUNDS, out, larger, NULL))                      \
    X(segmented_select, sw_segmented_select(queue, x, BOUNDS, out, offsets_out, total, is_low))    \
    X(histogram, sw_histogram(queue, keys,                                                         \
                              &(sw_bins){.count = BINS,                                            \
                                         .low = sw_value(&range[0], SW_FLOAT32),                   \
                                         .high = sw_value(&range[1], SW_FLOAT32)},                 \
                              head(indices, BINS), NONE))                                          \
    X(searchsorted,                                                                                \
      sw_searchsorted(queue, ordered, x, head(indices, count), &(sw_search){.order = by_key}))     \
    X(sort, sw_sort(queue, x, out, &by_key))                                                       \
    X(merge_sort, sw_sort(queue, x, out, &(sw_order){.less = &less}))                              \
    X(argsort, sw_argsort(queue, x, head(indices, count), &by_key))                                \
    X(segmented_sort, sw_segmented_sort(queue, x, NONE, BOUNDS, out, NONE, &by_key))               \
    X(merge, sw_merge(queue, halves[0], halves[1], out, &by_key))                                  \
    X(top_k, sw_top_k(queue, x, BEST, head(out, BEST), head(indices, BEST), by_key.key, true))     \
    X(unique, sw_unique(queue, x, out, total, NULL))                                               \
    X(group_by, sw_group_by(queue, keys, x, sw_discard(), out, total, larger, NULL))

#define DEFINE(name, call)                                                                         \
    static sw_status run_##name(void) { return call; }
FEATURES(DEFINE)

static const struct {
    const char *name;
    sw_status (*run)(void);
#define LIST(name, call) {#name, run_##name},
} features[] = {FEATURES(LIST)};

static double now(void) {
    struct timespec time;
    check(sw_synchronize(queue));
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* As in sweep.py. */
static double seconds(sw_status (*run)(void)) {
    check(run());
    for (int repeats = 1;; repeats *= 4) {
        const double start = now();
        for (int i = 0; i < repeats; i++) check(run());
        const double taken = now() - start;
        if (taken > 0.005) return taken / repeats;
    }
}

int main(int argc, char **argv) {
    if (argc < 4) return fputs("Usage: sweep DEVICE SHAPE COUNT FEATURE...\n", stderr), 2;
    queue = strcmp(argv[1], "cpu") == 0 ? sw_cpu() : sw_cuda(0, NULL);
    count = strtoll(argv[3], NULL, 10);
    make_shape(argv[2]);
    make_others();
    for (int i = 4; i < argc; i++)
        for (size_t k = 0; k < sizeof features / sizeof *features; k++)
            if (strcmp(argv[i], features[k].name) == 0) printf("%g\n", seconds(features[k].run));
    return 0;
}
