/* Ahead-of-time builds. */
#include "harness.h"

#include <stdlib.h>

static sw_status sum_up(sw_queue on, sw_iter x, sw_iter out) {
    return sw_scan(on, x, out, sw_builtin(SW_ADD), NULL);
}

static sw_status build_sums(sw_queue on, int64_t count, int64_t other_count, void *context) {
    (void)other_count, (void)context;
    return sum_up(on, sw_proxy(SW_INT64, count), sw_proxy(SW_INT64, count));
}

static sw_status build_with(sw_calls *calls, int architecture, sw_code *bytes) {
    sw_build build = {&architecture, 1, calls, NULL, "sums"};
    void *data;
    sw_status status = sw_serialize(&build, &data, &bytes->size);
    /* At an odd address, as in a file that holds more. */
    bytes->data = data ? memcpy((char *)host_memory(bytes->size + 1) + 1, data, bytes->size) : NULL;
    free(data);
    return status;
}

static sw_queue queue_with_sums(int architecture, sw_blob *blob) {
    sw_code bytes;
    CHECK_OK(build_with(build_sums, architecture, &bytes));
    CHECK_OK(sw_deserialize(bytes.data, bytes.size, blob));
    sw_queue from_blob = queue;
    from_blob.blob = blob;
    return from_blob;
}

static void a_blob_runs_its_calls_and_no_others(void) {
    sw_blob blob;
    int architecture = sw_gpu_architecture(queue.device);
    sw_queue from_blob = queue_with_sums(architecture, &blob);
    CHECK(strcmp(blob.label, "sums") == 0);
    CHECK(blob.architecture_count == 1 && blob.architectures[0] == architecture);

    sw_cache_stats before = sw_cache_info();
    int64_t *numbers = sample(LONG, 1), *x = to_device(numbers, LONG * sizeof *x);
    int64_t *out = device_filled(0, LONG * sizeof *out);
    running_sum(numbers, numbers, LONG, 1);
    for (int64_t count = 0; count <= LONG; count = 46 * count + 1) {
        CHECK_OK(sum_up(from_blob, sw_array(x, SW_INT64, count), sw_array(out, SW_INT64, count)));
        CHECK(count == 0 || device_holds(out, numbers, (size_t)count * sizeof *out));
    }
    CHECK_ERROR(sum_up(from_blob, sw_array(x, SW_INT32, 4), sw_array(out, SW_INT32, 4)),
                SW_ERROR_VALUE, "no kernel for this call");
    CHECK(sw_cache_info().compiles == before.compiles);
    CHECK(sw_cache_info().disk_hits == before.disk_hits);
}

/* Enough repeats of one line that a call without a blob would fold it only once. */
static sw_status sum_repeated_lines(sw_queue on, void *x, void *out) {
    static const int64_t shape[] = {1024, 8192}, strides[] = {0, sizeof(int64_t)};
    return sw_reduce_axis(on, sw_strided(x, SW_INT64, 2, shape, strides), 1,
                          sw_array(out, SW_INT64, shape[0]), sw_builtin(SW_ADD), NULL);
}

static sw_status build_repeated_lines(sw_queue on, int64_t count, int64_t other_count,
                                      void *context) {
    (void)count, (void)other_count, (void)context;
    return sum_repeated_lines(on, sw_proxy(SW_INT64, 8192).data, sw_proxy(SW_INT64, 1024).data);
}

static void a_blob_has_the_kernels_for_a_broadcast_array(void) {
    sw_code bytes;
    sw_blob blob;
    CHECK_OK(build_with(build_repeated_lines, sw_gpu_architecture(queue.device), &bytes));
    CHECK_OK(sw_deserialize(bytes.data, bytes.size, &blob));
    sw_queue sizing = queue;
    sizing.blob = &blob, sizing.scratch = &(sw_scratch){0};
    CHECK_OK(sum_repeated_lines(sizing, device_filled(0, 8192 * sizeof(int64_t)),
                                device_filled(0, 1024 * sizeof(int64_t))));
}

static void a_blob_for_another_gpu_is_refused(void) {
    sw_blob blob;
    sw_queue from_blob = queue_with_sums(sw_gpu_architecture(queue.device) == 75 ? 80 : 75, &blob);
    sw_iter x = sw_array(device_filled(0, 8), SW_INT64, 1);
    CHECK_OK(sum_up(queue, x, x));
    CHECK_ERROR(sum_up(from_blob, x, x), SW_ERROR_DEVICE, "but this GPU is sm_");
}

static void damage_is_found(void) {
    sw_code bytes;
    sw_blob blob;
    CHECK_OK(build_with(build_sums, sw_gpu_architecture(queue.device), &bytes));
    char *data = (char *)bytes.data;
    CHECK(data);
    for (size_t at = 0; at < bytes.size; at += 1 + at / 64) {
        CHECK_ERROR(sw_deserialize(data, at, &blob), SW_ERROR_VALUE,
                    at < 8 ? "not a blob" : "damaged");
        data[at] ^= 4;
        CHECK_ERROR(sw_deserialize(data, bytes.size, &blob), SW_ERROR_VALUE,
                    at < 8 ? "not a blob" : "damaged");
        data[at] ^= 4;
    }
    CHECK_OK(sw_deserialize(data, bytes.size, &blob));
}

static sw_status build_nothing(sw_queue on, int64_t count, int64_t other_count, void *context) {
    (void)on, (void)count, (void)other_count, (void)context;
    return SW_OK;
}

static sw_status build_a_wait(sw_queue on, int64_t count, int64_t other_count, void *context) {
    (void)count, (void)other_count, (void)context;
    return sw_synchronize(on);
}

static sw_status build_a_misfit(sw_queue on, int64_t count, int64_t other_count, void *context) {
    (void)other_count, (void)context;
    return sum_up(on, sw_proxy(SW_FLOAT32, count), sw_proxy(SW_INT64, count));
}

static void bad_builds_are_refused(void) {
    sw_code bytes;
    CHECK_ERROR(build_with(build_sums, 70, &bytes), SW_ERROR_VALUE, "sm_75 or later");
    CHECK_ERROR(build_with(build_nothing, 90, &bytes), SW_ERROR_VALUE, "no algorithm");
    CHECK_ERROR(build_with(build_a_wait, 90, &bytes), SW_ERROR_VALUE, "only algorithms");
    CHECK_ERROR(build_with(build_a_misfit, 90, &bytes), SW_ERROR_TYPE, "'out'");
    CHECK_ERROR(build_sums(queue, 4, 0, NULL), SW_ERROR_VALUE, "build-time placeholder");
    CHECK_ERROR(build_sums(sw_cpu(), 4, 0, NULL), SW_ERROR_VALUE, "build-time placeholder");
}

typedef struct {
    int calls;
    int64_t longest;
    bool
        has_one_sort; /* At a length that is too short for top_k's chunks, but not for a large k. */
} lengths_tried;

/* Such wide items go through a sort. They nest too deeply for its map of them, so top_k chooses by
 * their length but compiles nothing. */
static sw_status build_an_eighth(sw_queue on, int64_t count, int64_t other_count, void *context) {
    lengths_tried *tried = context;
    if (++tried->calls > 64 * 64) return SW_ERROR_STOPPED;
    tried->has_one_sort |= count > 1 << 12 && count < 1 << 19;
    if (count > tried->longest) tried->longest = count;
    enum { DEEPEST = 200 };
    sw_iter nested[DEEPEST + 1] = {sw_proxy(SW_COMPLEX128, count)};
    for (int i = 0; i < DEEPEST; i++) nested[i + 1] = sw_reverse(&nested[i]);
    int64_t k = count / 8 + 1;
    sw_top_k(on, nested[DEEPEST], k, sw_proxy(SW_COMPLEX128, k), (sw_iter){0}, NULL, true);
    return tried->calls == 1 ? build_sums(on, count, other_count, NULL) : SW_OK;
}

static void a_build_ends_where_k_grows_with_the_length(void) {
    lengths_tried tried = {0};
    sw_build build = {(int[]){sw_gpu_architecture(queue.device)}, 1, build_an_eighth, &tried, NULL};
    void *data;
    size_t size;
    CHECK_OK(sw_serialize(&build, &data, &size));
    free(data);
    CHECK(tried.longest > 1LL << 32 && tried.has_one_sort);
}

void test_ahead(void) {
    RUN(a_blob_runs_its_calls_and_no_others);
    RUN(a_blob_has_the_kernels_for_a_broadcast_array);
    RUN(a_blob_for_another_gpu_is_refused);
    RUN(damage_is_found);
    RUN(bad_builds_are_refused);
    RUN(a_build_ends_where_k_grows_with_the_length);
}
