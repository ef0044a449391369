/* A stand-in for the CUDA driver and NVRTC that runs kernels on the host. See README.md. */
#pragma once
#include "abi.h"
#include "backends/cuda/driver.h"

#define SW_EXPORT_DRIVER(name, suffix, parameters) SW_API CUresult name##suffix parameters;
SW_DRIVER_FUNCTIONS(SW_EXPORT_DRIVER)

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_INVALID_DEVICE = 101,
    CUDA_ERROR_INVALID_IMAGE = 200,
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_ILLEGAL_ADDRESS = 700,
    CUDA_ERROR_MISALIGNED_ADDRESS = 716,
    CUDA_ERROR_LAUNCH_FAILED = 719,
    CUDA_ERROR_NOT_SUPPORTED = 801,
};

/* The emulated device is an H100 with few multiprocessors. */
enum {
    DEVICES = 2,
    MULTIPROCESSORS = 2,
    WARP_SIZE = 32,
    THREADS_PER_BLOCK = 1024,
    THREADS_PER_MULTIPROCESSOR = 2048,
    BLOCKS_PER_MULTIPROCESSOR = 32,
    SHARED_WITHOUT_OPT_IN = 48 * 1024,
    SHARED_PER_BLOCK = 227 * 1024,
    SHARED_PER_MULTIPROCESSOR = 228 * 1024,
    PARAMETER_BYTES = 32 * 1024,
};

#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult tried = (call);                                                                   \
        if (tried != CUDA_SUCCESS) return tried;                                                   \
    } while (0)

/* Returns `error`, and sets the text that cuGetErrorString gives for it on the calling thread. */
__attribute__((format(printf, 2, 3))) CUresult fail(CUresult error, const char *format, ...);

/* Whether the device has memory pools, as SWATH_EMULATOR_POOLS says. */
bool has_pools(void);
CUresult require_init(void);
CUresult require_device(int device);
/* Gives the device of the calling thread's context, or fails if it has none. */
CUresult current_device(int *device);
CUresult require_context(void);
/* Fails unless the current context is that of `device`. `thing` names what is on that device, for
 * the message. */
CUresult require_context_of(int device, const char *thing);

/* Fails if anything has written just outside an allocation. */
CUresult check_red_zones(void);
/* Whether an access touches the red zone round some allocation. */
bool reaches_red_zone(const void *at, size_t bytes);

/* Runs a whole launch, which the caller has checked against the limits above. */
CUresult run_grid(const sw_emulator_kernel *kernel, const void *parameter, unsigned block_count,
                  unsigned threads, unsigned shared_bytes);
