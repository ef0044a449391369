/* Other CUDA code in the thread relies on its current context staying as it was. */
#include "harness.h"

static struct {
    int (*get_current)(void **context);
    int (*retain_primary)(void **context, int device);
    int (*push)(void *context);
    int (*pop)(void **context);
} driver;

static void load_driver(void) {
    *(void **)&driver.get_current = driver_function("cuCtxGetCurrent");
    *(void **)&driver.retain_primary = driver_function("cuDevicePrimaryCtxRetain");
    *(void **)&driver.push = driver_function("cuCtxPushCurrent_v2");
    *(void **)&driver.pop = driver_function("cuCtxPopCurrent_v2");
}

static void *current_context(void) {
    void *context;
    CHECK(driver.get_current(&context) == 0);
    return context;
}

static void check_calls_keep(const void *context) {
    int64_t items[] = {3, 1, 2};
    sw_iter x = sw_array(to_device(items, sizeof items), SW_INT64, COUNT_OF(items));
    CHECK(current_context() == context);
    CHECK_OK(sw_scan(queue, x, x, sw_builtin(SW_ADD), NULL));
    CHECK(current_context() == context);
    CHECK_ERROR(sw_copy(queue, sw_array(items, SW_INT64, COUNT_OF(items)), x), SW_ERROR_VALUE,
                "host");
    CHECK(current_context() == context);
    CHECK_OK(sw_synchronize_all());
    CHECK(device_holds(x.data, (int64_t[]){3, 4, 6}, sizeof items));
    CHECK(current_context() == context);
}

static void a_thread_with_no_context_gets_none(void) { check_calls_keep(NULL); }

static void each_devices_context_stays_current(void) {
    for (int device = 0; device < sw_gpu_count(); device++) {
        void *context, *popped;
        CHECK(driver.retain_primary(&context, device) == 0 && driver.push(context) == 0);
        check_calls_keep(context);
        CHECK(driver.pop(&popped) == 0 && popped == context && !current_context());
    }
}

void test_contexts(void) {
    load_driver();
    RUN(a_thread_with_no_context_gets_none);
    RUN(each_devices_context_stays_current);
}
