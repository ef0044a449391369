#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

sw_queue queue;

static struct {
    sw_queue owner;
    void *data;
} allocations[128];
static size_t allocation_count;

void fail(const char *file, int line, const char *expectation) {
    fprintf(stderr, "%s:%d: expected %s\nThe latest error: %s\n", file, line, expectation,
            sw_last_error());
    exit(EXIT_FAILURE);
}

static void *allocate(sw_queue owner, size_t bytes) {
    CHECK(allocation_count < COUNT_OF(allocations));
    allocations[allocation_count].owner = owner;
    CHECK_OK(sw_alloc(owner, bytes, &allocations[allocation_count].data));
    return allocations[allocation_count++].data;
}

/* At least one byte, since none would give a null pointer, which memset() and memcmp() refuse. */
void *host_memory(size_t bytes) { return memset(allocate(sw_cpu(), bytes + !bytes), 0, bytes); }

void *to_device(const void *host, size_t bytes) {
    void *device = allocate(queue, bytes);
    CHECK_OK(sw_upload(queue, device, host, bytes));
    return device;
}

void *device_filled(int byte, size_t bytes) {
    return to_device(memset(host_memory(bytes), byte, bytes), bytes);
}

void *to_host(const void *device, size_t bytes) {
    void *host = host_memory(bytes);
    CHECK_OK(sw_download(queue, host, device, bytes));
    return host;
}

bool device_holds(const void *device, const void *expected, size_t bytes) {
    return memcmp(to_host(device, bytes), expected, bytes) == 0;
}

bool device_is_filled(const void *device, int byte, size_t bytes) {
    return device_holds(device, memset(host_memory(bytes), byte, bytes), bytes);
}

int64_t *sample(int64_t count, int64_t seed) {
    int64_t *numbers = host_memory((size_t)count * sizeof *numbers);
    for (int64_t i = 0; i < count; i++) numbers[i] = (i + 31 * seed) * 7919 % 10007 - 5000;
    return numbers;
}

void running_sum(int64_t *to, const int64_t *from, int64_t count, int64_t step) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) to[i * step] = total += from[i * step];
}

void run_test(const char *name, void (*test)(void)) {
    puts(name);
    fflush(stdout);
    test();
    CHECK_OK(sw_synchronize(queue));
    while (allocation_count) {
        allocation_count--;
        CHECK_OK(sw_free(allocations[allocation_count].owner, allocations[allocation_count].data));
    }
}
