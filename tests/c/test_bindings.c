/* What a binding to another language needs: types taken apart, and lifetimes without waits. */
#include "harness.h"

#include <stdlib.h>
#include <unistd.h>

static void a_type_comes_apart(void) {
    const sw_type *half = sw_swapped(SW_FLOAT16), *halves = sw_subarray(half, 3);
    const sw_field fields[] = {{"v", halves, 1}, {"when", sw_datetime("10ms"), 8}};
    const sw_type *record = sw_with_titles(sw_record(16, fields, 2), (const char *[]){"V", NULL});
    sw_type_info info = sw_type_info_of(sw_with_alignment(record, 16));
    CHECK(info.kind == SW_KIND_RECORD && info.size == 16 && info.alignment == 16);
    CHECK(info.count == 2 && info.fields[0].type == halves && info.fields[1].offset == 8);
    CHECK(strcmp(info.titles[0], "V") == 0 && !info.titles[1] && info.has_halves && !info.item);
    CHECK(sw_type_info_of(info.native).fields[0].type == sw_subarray(SW_FLOAT32, 3));
    CHECK(sw_type_info_of(halves).item == half && sw_type_info_of(half).is_swapped);
    CHECK(strcmp(sw_type_info_of(sw_timedelta("2147483647ns")).unit, "2147483647ns") == 0);
    info = sw_type_info_of(sw_text(5));
    CHECK(info.kind == SW_KIND_TEXT && info.count == 5 && info.size == 20 && !info.fields);
    CHECK(!sw_type_info_of(NULL).native);
}

static void casts_are_explained(void) {
    CHECK_OK(sw_check_cast(SW_INT32, SW_INT64, SW_CAST_SAFE));
    CHECK_ERROR(sw_check_cast(SW_INT64, SW_INT32, SW_CAST_SAFE), SW_ERROR_TYPE, "'same_kind'");
    CHECK_ERROR(sw_check_cast(SW_INT64, SW_INT32, (sw_casting)9), SW_ERROR_VALUE, "'casting'");
    CHECK(sw_drops_imaginary(SW_COMPLEX64, SW_FLOAT64) && !sw_drops_imaginary(SW_INT8, SW_INT8));
    sw_time_scale scale;
    CHECK(sw_scale_between(sw_datetime("Y"), sw_datetime("2h"), &scale));
    CHECK(scale.months_in == 12 && scale.multiplier == 12 && scale.divisor == 1);
    CHECK(!sw_scale_between(SW_INT64, sw_datetime("s"), &scale));
    CHECK(!sw_datetime("fortnight") && sw_last_status() == SW_ERROR_TYPE);

    int32_t narrow[2] = {0};
    sw_iter wide = sw_counting(SW_INT64, (1LL << 32) + 5, 1, 2);
    CHECK_OK(sw_cast_into(sw_cpu(), wide, sw_array(narrow, SW_INT32, 2), SW_CAST_SAME_KIND));
    CHECK(narrow[0] == 5 && narrow[1] == 6);
}

static void an_operators_source_is_read(void) {
    const char *source = "T scaled(T a, float by, uint8_t shift) { return a * by + shift; }";
    const sw_type *type;
    CHECK(sw_parameter_type(source, 1, &type) == SW_OK && type == SW_FLOAT32);
    CHECK(sw_parameter_type(source, -1, &type) == SW_OK && type == SW_UINT8);
    CHECK(sw_parameter_type(source, 0, &type) == SW_OK && !type);
    CHECK(sw_parameter_type(source, -4, &type) == SW_OK && !type);
    CHECK(sw_parameter_type("no function", 0, &type) == SW_ERROR_COMPILE);
    char *plain = sw_member_name("mass"), *odd = sw_member_name("a b");
    CHECK(strcmp(plain, "mass") == 0 && strcmp(odd, "sw_field_a_20b") == 0);
    free(plain), free(odd);
}

static void shapes_broadcast(void) {
    int64_t column[3];
    sw_iter parts[] = {sw_strided(column, SW_INT64, 2, (int64_t[]){3, 1}, NULL),
                       sw_counting(SW_INT64, 0, 1, 4)};
    sw_iter zip = sw_zip(parts, 2, NULL);
    sw_shape shape;
    CHECK_OK(sw_shape_of(&zip, &shape));
    CHECK(shape.ndim == 2 && shape.count == 12 && shape.length[1] == 4 && !shape.is_open);
    CHECK_OK(sw_broadcast(&shape, &(sw_shape){.ndim = 3, .length = {2, 1, 1}}));
    CHECK(shape.ndim == 3 && shape.count == 24);
    CHECK_ERROR(sw_broadcast(&shape, &(sw_shape){.ndim = 1, .length = {5}}), SW_ERROR_VALUE, "(5)");
    CHECK_ERROR(sw_broadcast(&shape, &(sw_shape){.ndim = 33}), SW_ERROR_VALUE, "dimensions");
}

static void memory_is_located(void) {
    int64_t local = 0;
    sw_location there = sw_locate(to_device(&local, sizeof local));
    CHECK(there.device == queue.device && !there.is_shared);
    CHECK(sw_locate(&local).device == SW_CPU);
    CHECK(sw_is_proxy(sw_proxy(SW_INT64, 1).data) && !sw_is_proxy(&local));
}

static void only_a_call_that_may_have_a_fault_is_checked(void) {
    sw_iter x = sw_array(device_filled(0, 8), SW_INT64, 1);
    sw_iter out = sw_array(device_filled(0, 8), SW_INT64, 1), taken = sw_take(&x, &x);
    CHECK_OK(sw_copy(queue, taken, out));
    CHECK(sw_has_checked_call() == on_gpu() && sw_may_have_faults() == on_gpu());
    CHECK_OK(sw_copy(queue, x, out));
    CHECK(!sw_has_checked_call());
}

static void count_release(void *count) { ++*(int *)count; }

static void a_hold_is_released_once(void) {
    int releases = 0;
    for (int i = 0; i < 3; i++) CHECK_OK(sw_hold(queue, count_release, &releases));
    CHECK_OK(sw_synchronize(queue));
    CHECK(releases == 0);
    sw_release_finished();
    sw_release_finished();
    CHECK(releases == 3);
    CHECK_ERROR(sw_hold(queue, NULL, NULL), SW_ERROR_VALUE, "'release'");
}

static struct {
    int (*retain_primary)(void **context, int device);
    int (*push)(void *context);
    int (*pop)(void **context);
    int (*create_stream)(void **stream, unsigned flags);
    int (*destroy_stream)(void *stream);
    int (*launch_on_host)(void *stream, int (*function)(useconds_t), uintptr_t argument);
    int (*begin_capture)(void *stream, int mode);
    int (*end_capture)(void *stream, void **graph);
    int (*destroy_graph)(void *graph);
} driver;

static sw_queue new_stream(void) {
    enum { NON_BLOCKING = 1 };
    void *stream;
    CHECK(driver.create_stream(&stream, NON_BLOCKING) == 0);
    return sw_cuda(0, stream);
}

static void a_hold_outlasts_the_stream_that_is_followed(void) {
    sw_queue stalled = new_stream(), follower = new_stream();
    int releases = 0;
    CHECK(driver.launch_on_host(stalled.stream, usleep, 300000) == 0);
    CHECK_OK(sw_follow_stream(follower, stalled.stream));
    CHECK_OK(sw_hold(follower, count_release, &releases));
    sw_release_finished();
    CHECK(releases == 0);
    CHECK_OK(sw_synchronize(follower));
    sw_release_finished();
    CHECK(releases == 1);
    CHECK(driver.destroy_stream(stalled.stream) == 0 &&
          driver.destroy_stream(follower.stream) == 0);
}

static void a_graph_keeps_its_holds_and_not_lasting_memory(void) {
    enum { THREAD_LOCAL = 1 };
    sw_queue captured = new_stream();
    void *graph, *lasting;
    int releases = 0;
    CHECK(!sw_is_capturing(captured) && driver.begin_capture(captured.stream, THREAD_LOCAL) == 0);
    CHECK(sw_is_capturing(captured) && !sw_is_capturing(queue));
    CHECK_OK(sw_alloc_lasting(captured, sizeof releases, &lasting));
    CHECK_OK(sw_hold(captured, count_release, &releases));
    CHECK(driver.end_capture(captured.stream, &graph) == 0);
    sw_release_finished();
    CHECK(releases == 0 && driver.destroy_graph(graph) == 0);
    /* The driver tells of a graph's end on a thread of its own. */
    for (int i = 0; i < 1000 && !releases; i++) usleep(10000), sw_release_finished();
    CHECK(releases == 1);
    CHECK_OK(sw_upload(queue, lasting, &releases, sizeof releases));
    CHECK(device_holds(lasting, &releases, sizeof releases));
    CHECK_OK(sw_free_lasting(queue, lasting));
    CHECK(driver.destroy_stream(captured.stream) == 0);
}

static void test_streams(void) {
    *(void **)&driver.retain_primary = driver_function("cuDevicePrimaryCtxRetain");
    *(void **)&driver.push = driver_function("cuCtxPushCurrent_v2");
    *(void **)&driver.pop = driver_function("cuCtxPopCurrent_v2");
    *(void **)&driver.create_stream = driver_function("cuStreamCreate");
    *(void **)&driver.destroy_stream = driver_function("cuStreamDestroy_v2");
    *(void **)&driver.launch_on_host = driver_function("cuLaunchHostFunc");
    *(void **)&driver.begin_capture = driver_function("cuStreamBeginCapture_v2");
    *(void **)&driver.end_capture = driver_function("cuStreamEndCapture");
    *(void **)&driver.destroy_graph = driver_function("cuGraphDestroy");
    void *context;
    CHECK(driver.retain_primary(&context, 0) == 0 && driver.push(context) == 0);
    RUN(a_hold_outlasts_the_stream_that_is_followed);
    RUN(a_graph_keeps_its_holds_and_not_lasting_memory);
    CHECK(driver.pop(&context) == 0);
}

void test_bindings(void) {
    RUN(a_type_comes_apart);
    RUN(casts_are_explained);
    RUN(an_operators_source_is_read);
    RUN(shapes_broadcast);
    RUN(memory_is_located);
    RUN(only_a_call_that_may_have_a_fault_is_checked);
    RUN(a_hold_is_released_once);
    if (on_gpu()) test_streams();
}
