/* The part of the CUDA driver that swath calls, loaded at run time. Names, constants and layouts
 * follow cuda.h. */
#pragma once
#include <swath/swath.h>

typedef int CUresult;
typedef void sw_host_function(void *context);

enum {
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_STREAM_CAPTURE_IMPLICIT = 906,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
    CU_MEMORYTYPE_HOST = 1,
    CU_MEMORYTYPE_DEVICE = 2,
    CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,
    CU_MEMPOOL_ATTR_USED_MEM_CURRENT = 7,
    CU_MEMHOSTALLOC_PORTABLE = 1,
    CU_MEMHOSTALLOC_DEVICEMAP = 2,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1,
    CU_GRAPH_USER_OBJECT_MOVE = 1,
};

typedef struct {
    int allocation_type, handle_types, location_type, location_id;
    unsigned char unused[72];
} CUmemPoolProps;

/* X(name, suffix of the exported symbol, parameters). Handles and device addresses are pointers. */
#define SW_DRIVER_FUNCTIONS(X)                                                                     \
    X(cuInit, , (unsigned flags))                                                                  \
    X(cuDriverGetVersion, , (int *version))                                                        \
    X(cuGetErrorString, , (CUresult error, const char **text))                                     \
    X(cuDeviceGetCount, , (int *count))                                                            \
    X(cuDeviceGet, , (int *device, int ordinal))                                                   \
    X(cuDeviceGetName, , (char *name, int capacity, int device))                                   \
    X(cuDeviceTotalMem, _v2, (size_t * bytes, int device))                                         \
    X(cuDeviceGetAttribute, , (int *value, int attribute, int device))                             \
    X(cuDevicePrimaryCtxRetain, , (void **context, int device))                                    \
    X(cuCtxGetCurrent, , (void **context))                                                         \
    X(cuCtxPushCurrent, _v2, (void *context))                                                      \
    X(cuCtxPopCurrent, _v2, (void **context))                                                      \
    X(cuCtxSynchronize, , (void))                                                                  \
    X(cuModuleLoadData, , (void **module, const void *image))                                      \
    X(cuModuleUnload, , (void *module))                                                            \
    X(cuModuleGetFunction, , (void **function, void *module, const char *name))                    \
    X(cuFuncSetAttribute, , (void *function, int attribute, int value))                            \
    X(cuLaunchKernel, ,                                                                            \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,        \
       unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters, \
       void **extra))                                                                              \
    X(cuMemPoolCreate, , (void **pool, const CUmemPoolProps *properties))                          \
    X(cuMemPoolSetAttribute, , (void *pool, int attribute, void *value))                           \
    X(cuMemPoolGetAttribute, , (void *pool, int attribute, void *value))                           \
    X(cuMemAllocFromPoolAsync, , (void **data, size_t bytes, void *pool, void *stream))            \
    X(cuMemAlloc, _v2, (void **data, size_t bytes))                                                \
    X(cuMemFree, _v2, (void *data))                                                                \
    X(cuMemFreeAsync, , (void *data, void *stream))                                                \
    X(cuMemHostAlloc, , (void **data, size_t bytes, unsigned flags))                               \
    X(cuMemsetD8Async, , (void *data, unsigned char value, size_t bytes, void *stream))            \
    X(cuMemcpyHtoDAsync, _v2, (void *to, const void *from, size_t bytes, void *stream))            \
    X(cuMemcpyDtoHAsync, _v2, (void *to, const void *from, size_t bytes, void *stream))            \
    X(cuPointerGetAttributes, , (unsigned count, int *attributes, void **values, const void *at))  \
    X(cuStreamGetId, , (void *stream, unsigned long long *id))                                     \
    X(cuStreamIsCapturing, , (void *stream, int *status))                                          \
    X(cuStreamGetCaptureInfo_v2, ,                                                                 \
      (void *stream, int *status, unsigned long long *id, void **graph, const void ***nodes,       \
       size_t *count))                                                                             \
    X(cuUserObjectCreate, ,                                                                        \
      (void **object, void *context, sw_host_function *destroy, unsigned count, unsigned flags))   \
    X(cuGraphRetainUserObject, , (void *graph, void *object, unsigned count, unsigned flags))      \
    X(cuStreamSynchronize, , (void *stream))                                                       \
    X(cuStreamWaitEvent, , (void *stream, void *event, unsigned flags))                            \
    X(cuThreadExchangeStreamCaptureMode, , (int *mode))                                            \
    X(cuEventCreate, , (void **event, unsigned flags))                                             \
    X(cuEventRecord, , (void *event, void *stream))                                                \
    X(cuEventQuery, , (void *event))                                                               \
    X(cuEventDestroy, _v2, (void *event))

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define SW_DECLARE(name, suffix, parameters) CUresult(*name) parameters;
    SW_DRIVER_FUNCTIONS(SW_DECLARE)
#undef SW_DECLARE
} sw_driver_functions;

/* The driver's functions. Valid once sw_driver_start() has succeeded or sw_driver_in_use() is
 * true. */
extern sw_driver_functions sw_driver;

/* Loads the driver and calls cuInit(), once. SWATH_CUDA_DRIVER names a library to load in place of
 * libcuda. */
sw_status sw_driver_start(void);
/* Whether swath or any other library in this process has loaded the driver. It never initialises
 * the driver. */
bool sw_driver_in_use(void);
/* Turns a driver result into a status. The error message says that `doing` failed, and why. */
sw_status sw_driver_check(CUresult result, const char *doing);
