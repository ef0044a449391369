/* The driver's errors, devices and context stacks. */
#include "queues.h"
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_NESTED_CONTEXTS = 16 };

static atomic_bool initialised;
/* A context is the address of its device's ordinal. */
static int primary_contexts[DEVICES] = {0, 1};
static _Thread_local int *context_stack[MOST_NESTED_CONTEXTS];
static _Thread_local int context_depth;
static _Thread_local CUresult last_error;
static _Thread_local char last_message[512];

CUresult fail(CUresult error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_message, sizeof last_message, format, arguments);
    va_end(arguments);
    return last_error = error;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    *text = error == CUDA_SUCCESS ? "no error"
            : error == last_error ? last_message
                                  : "an earlier error in the emulator";
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    if (flags) return fail(CUDA_ERROR_INVALID_VALUE, "the flags of cuInit must be 0");
    initialised = true;
    return CUDA_SUCCESS;
}

CUresult require_init(void) {
    return initialised ? CUDA_SUCCESS : fail(CUDA_ERROR_NOT_INITIALIZED, "cuInit was not called");
}

CUresult require_device(int device) {
    TRY(require_init());
    if (device >= 0 && device < DEVICES) return CUDA_SUCCESS;
    return fail(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal %d", device);
}

CUresult require_context(void) {
    TRY(require_init());
    return context_depth ? CUDA_SUCCESS : fail(CUDA_ERROR_INVALID_CONTEXT, "no current context");
}

CUresult current_device(int *device) {
    *device = context_depth ? *context_stack[context_depth - 1] : -1;
    return require_context();
}

CUresult require_context_of(int device, const char *thing) {
    int current;
    TRY(current_device(&current));
    if (current == device) return CUDA_SUCCESS;
    return fail(CUDA_ERROR_INVALID_CONTEXT, "the %s is on device %d, but device %d is current",
                thing, device, current);
}

static int setting(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static int architecture(void) { return setting("SWATH_EMULATOR_GPU", 90); }

bool has_pools(void) { return setting("SWATH_EMULATOR_POOLS", 1); }

CUresult cuDriverGetVersion(int *version) {
    *version = setting("SWATH_EMULATOR_DRIVER", 13000);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = DEVICES;
    return require_init();
}

CUresult cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return require_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int capacity, int device) {
    snprintf(name, (size_t)capacity, "swath emulator");
    return require_device(device);
}

CUresult cuDeviceGetAttribute(int *value, int attribute, int device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = MULTIPROCESSORS; break;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 50 << 20; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = architecture() / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = architecture() % 10; break;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: *value = has_pools(); break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
        *value = SHARED_PER_MULTIPROCESSOR;
        break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = SHARED_PER_BLOCK; break;
    default:
        return fail(CUDA_ERROR_INVALID_VALUE, "device attribute %d is not emulated", attribute);
    }
    return require_device(device);
}

CUresult cuDevicePrimaryCtxRetain(void **context, int device) {
    TRY(require_device(device));
    *context = primary_contexts + device;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(void **context) {
    *context = context_depth ? context_stack[context_depth - 1] : NULL;
    return require_init();
}

CUresult cuCtxPushCurrent_v2(void *context) {
    if (context_depth == MOST_NESTED_CONTEXTS)
        return fail(CUDA_ERROR_INVALID_VALUE, "%d contexts were pushed and not popped",
                    context_depth);
    for (int device = 0; device < DEVICES; device++) {
        if (context != &primary_contexts[device]) continue;
        context_stack[context_depth++] = context;
        return CUDA_SUCCESS;
    }
    return fail(CUDA_ERROR_INVALID_CONTEXT, "%p is not a context", context);
}

CUresult cuCtxPopCurrent_v2(void **context) {
    TRY(require_context());
    context_depth--;
    if (context) *context = context_stack[context_depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    TRY(require_context());
    return drain_all();
}
