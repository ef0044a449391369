/* A refused call says why, writes nothing, and does not spoil the next one. */
#include "harness.h"

enum { COUNT = 3, BYTES = COUNT * sizeof(int64_t) };

static const int64_t items[COUNT] = {3, 1, 2}, sums[COUNT] = {3, 4, 6};

typedef struct {
    sw_iter x, out;
    sw_op add;
} arguments;

static arguments good_arguments(void) {
    return (arguments){sw_array(to_device(items, BYTES), SW_INT64, COUNT),
                       sw_array(device_filled(0xEE, BYTES), SW_INT64, COUNT), sw_builtin(SW_ADD)};
}

static void check_untouched_and_usable(arguments a) {
    CHECK(device_is_filled(a.out.data, 0xEE, BYTES));
    CHECK_OK(sw_scan(queue, a.x, a.out, a.add, NULL));
    CHECK(device_holds(a.out.data, sums, BYTES));
}

static void bad_types_are_null(void) {
    CHECK_ERROR(sw_scalar(SW_KIND_RECORD), NULL, "not a number");
    CHECK_ERROR(sw_subarray(SW_INT8, 70000), NULL, "subarray");
    CHECK_ERROR(sw_swapped(sw_subarray(SW_INT16, 2)), NULL, "int16[2]");
    CHECK_ERROR(sw_record(4, NULL, 1), NULL, "fields are NULL");
    CHECK_ERROR(sw_record(4, &(sw_field){NULL, SW_INT32, 0}, 1), NULL, "no name");
    CHECK_ERROR(sw_record(2, (sw_field[]){{"a", SW_INT8, 0}, {"a", SW_INT8, 1}}, 2), NULL, "'a'");
    CHECK(!sw_swapped(NULL) && !sw_subarray(NULL, 1) && !sw_promote(NULL, SW_INT8));
    CHECK(!sw_fold_type(NULL, sw_builtin(SW_ADD), NULL) && sw_size_of(NULL) == 0);
}

static void a_call_tells_why_its_type_is_null(void) {
    arguments a = good_arguments();
    const sw_type *inner = sw_record(8, &(sw_field){"late", SW_INT64, 1}, 1);
    const sw_type *outer = sw_record(16, &(sw_field){"pair", sw_subarray(inner, 2), 0}, 1);
    CHECK_ERROR(sw_scan(queue, sw_array(a.x.data, outer, 1), a.out, a.add, NULL), SW_ERROR_TYPE,
                "'late'");
    check_untouched_and_usable(a);
}

static void null_arguments_are_refused(void) {
    arguments a = good_arguments();
    sw_iter nowhere = sw_array(NULL, SW_INT64, COUNT);
    CHECK_ERROR(sw_scan(queue, nowhere, a.out, a.add, NULL), SW_ERROR_VALUE, "'x'");
    CHECK_ERROR(sw_scan(queue, a.x, nowhere, a.add, NULL), SW_ERROR_VALUE, "'out'");
    CHECK_ERROR(sw_scan(queue, (sw_iter){0}, a.out, a.add, NULL), SW_ERROR_VALUE, "'x'");
    CHECK_ERROR(sw_scan(queue, a.x, sw_array(a.out.data, NULL, COUNT), a.add, NULL), SW_ERROR_TYPE,
                "'out'");
    CHECK_ERROR(sw_scan(queue, a.x, a.out, a.add, &(sw_fold){.init = sw_value(NULL, SW_INT64)}),
                SW_ERROR_VALUE, "'init'");
    CHECK_ERROR(sw_scan(queue, a.x, a.out, sw_c_op(NULL), NULL), SW_ERROR_VALUE, "operator");
    CHECK_ERROR(sw_copy(queue, sw_strided(a.x.data, SW_INT64, 2, NULL, NULL), a.out),
                SW_ERROR_VALUE, "shape");
    CHECK_ERROR(sw_transform(queue, NULL, 2, a.out, a.add), SW_ERROR_VALUE, "input");
    CHECK_ERROR(sw_upload(queue, a.out.data, NULL, BYTES), SW_ERROR_VALUE, "NULL");
    check_untouched_and_usable(a);
}

static void no_items_need_no_pointer(void) {
    sw_iter none = sw_array(NULL, SW_INT64, 0);
    sw_iter out = sw_array(device_filled(0xEE, sizeof(int64_t)), SW_INT64, 1);
    CHECK_OK(sw_scan(queue, none, none, sw_builtin(SW_ADD), NULL));
    CHECK_ERROR(sw_reduce(queue, none, out, sw_builtin(SW_MAXIMUM), NULL), SW_ERROR_VALUE, "init");
    CHECK_ERROR(sw_argmin(queue, none, out, NULL), SW_ERROR_VALUE, "empty");
    CHECK(device_is_filled(out.data, 0xEE, sizeof(int64_t)));
    int64_t init = 7;
    CHECK_OK(sw_reduce(queue, none, out, sw_builtin(SW_MAXIMUM),
                       &(sw_fold){.init = sw_value(&init, SW_INT64)}));
    CHECK(device_holds(out.data, &init, sizeof init));
}

static void arguments_that_do_not_fit_are_refused(void) {
    arguments a = good_arguments();
    sw_iter read_only = a.out;
    read_only.flags |= SW_READ_ONLY;
    CHECK_ERROR(sw_scan(queue, a.x, read_only, a.add, NULL), SW_ERROR_VALUE, "read-only");
    CHECK_ERROR(sw_scan(queue, a.x, sw_array(a.out.data, SW_INT64, 2), a.add, NULL), SW_ERROR_VALUE,
                "expected 3 items, got 2");
    CHECK_ERROR(sw_copy(queue, sw_array(a.x.data, SW_INT64, -1), a.out), SW_ERROR_VALUE,
                "negative");
    CHECK_ERROR(sw_copy(queue, sw_array(a.x.data, SW_FLOAT64, COUNT), a.out), SW_ERROR_TYPE,
                "float64 to int64");
    int64_t on_host = 0;
    CHECK_ERROR(sw_reduce(queue, a.x, sw_value(&on_host, SW_INT64), a.add, NULL), SW_ERROR_TYPE,
                "'out'");
    CHECK_ERROR(sw_scan(sw_cuda(1000, NULL), a.x, a.out, a.add, NULL), SW_ERROR_DEVICE, "GPU");
    check_untouched_and_usable(a);
}

static void bad_operators_are_refused(void) {
    arguments a = good_arguments();
    CHECK_ERROR(sw_scan(queue, a.x, a.out, sw_c_op("T f(T a, T b) { return a + oops; }"), NULL),
                SW_ERROR_COMPILE, "oops");
    CHECK_ERROR(sw_scan(queue, a.x, a.out, sw_c_op("T f(T a) { return a; }"), NULL), SW_ERROR_TYPE,
                "parameter");
    check_untouched_and_usable(a);
}

static void host_and_device_do_not_mix(void) {
    arguments a = good_arguments();
    int64_t *host = host_memory(BYTES);
    sw_iter on_host = sw_array(host, SW_INT64, COUNT);
    CHECK_ERROR(sw_scan(queue, on_host, a.out, a.add, NULL), SW_ERROR_VALUE,
                "'x' is in the memory of the host");
    CHECK_ERROR(sw_scan(queue, a.x, on_host, a.add, NULL), SW_ERROR_VALUE,
                "'out' is in the memory of the host");
    CHECK_ERROR(sw_scan(queue, a.x, a.out, a.add, &(sw_fold){.init = sw_array(host, SW_INT64, 1)}),
                SW_ERROR_VALUE, "'init' is in the memory of the host");
    CHECK_ERROR(sw_scan(sw_cpu(), a.x, on_host, a.add, NULL), SW_ERROR_VALUE,
                "'x' is in the memory of GPU 0");
    if (sw_gpu_count() > 1)
        CHECK_ERROR(sw_scan(sw_cuda(1, NULL), a.x, a.out, a.add, NULL), SW_ERROR_VALUE,
                    "runs on GPU 1");
    CHECK(memcmp(host, (int64_t[COUNT]){0}, BYTES) == 0);
    check_untouched_and_usable(a);
}

void test_errors(void) {
    RUN(bad_types_are_null);
    RUN(a_call_tells_why_its_type_is_null);
    RUN(null_arguments_are_refused);
    RUN(no_items_need_no_pointer);
    RUN(arguments_that_do_not_fit_are_refused);
    RUN(bad_operators_are_refused);
    if (on_gpu()) RUN(host_and_device_do_not_mix);
}
