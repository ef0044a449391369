/* The CUDA back end, on the driver API. It works in each GPU's primary context, which other
 * libraries share, and allocates from a stream-ordered memory pool of its own. */
#include "backends/cuda/compiler.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/frames.h"
#include "backends/cuda/gpu.h"
#include "backends/cuda/nvrtc.h"
#include "backends/cuda/unpooled.h"
#include "base/numbers.h"
#include "base/process.h"

#include <stdatomic.h>

/* By default, the pool keeps freed memory up to this fraction of the GPU's. Mapping memory again
 * takes longer than sorting as many bytes, and the driver reclaims it if the process runs short. */
enum { POOL_KEEPS_ONE_IN = 8 };
/* A launch's stack frames take at most this fraction of the GPU's memory, unless one block needs
 * more. */
enum { FRAMES_TAKE_ONE_IN = 16 };

typedef struct {
    atomic_bool is_open;
    void *context;
    bool has_pools;
    void *_Atomic pool;
    uint64_t total_bytes;
    _Atomic uint64_t threshold; /* The pool's release threshold, as last set. */
    int architecture;
    sw_limits limits;
} gpu;

static gpu gpus[SW_MAX_GPUS];

int sw_gpu_count(void) {
    int count = 0;
    if (sw_driver_start() != SW_OK ||
        sw_driver_check(sw_driver.cuDeviceGetCount(&count), "counting GPUs") != SW_OK)
        return 0;
    if (count == 0) sw_fail(SW_ERROR_DEVICE, "the NVIDIA driver sees no GPU");
    return (int)sw_min(count, SW_MAX_GPUS);
}

static int attribute(int device, int which) {
    int value = 0;
    sw_driver.cuDeviceGetAttribute(&value, which, device);
    return value;
}

static int architecture_of(int device) {
    return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

static sw_status find_device(int ordinal, int *device) {
    int count = sw_gpu_count();
    if (count == 0) return sw_fail(SW_ERROR_DEVICE, "no GPU: %s", sw_last_error());
    if (ordinal < 0 || ordinal >= count || ordinal >= SW_MAX_GPUS)
        return sw_fail(SW_ERROR_DEVICE, "there is no GPU %d; this process sees %d", ordinal, count);
    return sw_driver_check(sw_driver.cuDeviceGet(device, ordinal), "finding the GPU");
}

int sw_gpu_architecture(int device) {
    int handle = 0;
    return find_device(device, &handle) == SW_OK ? architecture_of(handle) : 0;
}

sw_status sw_cuda_describe(int ordinal, sw_buffer *text) {
    int device = 0;
    char name[128] = "";
    SW_TRY(find_device(ordinal, &device));
    sw_driver.cuDeviceGetName(name, sizeof name, device);
    sw_buffer_print(text, "%s, sm_%d, %d multiprocessors", name, architecture_of(device),
                    attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    return SW_OK;
}

static sw_status open_gpu(int ordinal) {
    int device = 0;
    void *context;
    SW_TRY(find_device(ordinal, &device));
    int architecture = architecture_of(device);
    if (architecture < SW_OLDEST_ARCHITECTURE)
        return sw_fail(SW_ERROR_DEVICE, "GPU %d is sm_%d; swath needs sm_%d or later", ordinal,
                       architecture, SW_OLDEST_ARCHITECTURE);
    SW_TRY(
        sw_driver_check(sw_driver.cuDevicePrimaryCtxRetain(&context, device), "opening the GPU"));
    sw_limits limits = {
        attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
    };
    size_t total = 0;
    SW_TRY(sw_driver_check(sw_driver.cuDeviceTotalMem(&total, device), "asking the GPU's size"));
    bool has_pools = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
    gpu *opened = &gpus[ordinal];
    sw_lock();
    if (!opened->is_open) {
        opened->context = context;
        opened->architecture = architecture;
        opened->limits = limits;
        opened->total_bytes = total;
        opened->has_pools = has_pools;
        opened->is_open = true;
    }
    sw_unlock();
    return SW_OK;
}

static sw_status enter(sw_session *session) {
    int ordinal = session->queue.device;
    if (session->queue.builder)
        return sw_fail(SW_ERROR_VALUE, "a build's queue takes only algorithms, and has no memory");
    if (ordinal < 0 || ordinal >= SW_MAX_GPUS || !gpus[ordinal].is_open) SW_TRY(open_gpu(ordinal));
    gpu *device = session->device = &gpus[ordinal];
    session->limits = &device->limits;
    session->architecture = device->architecture;
    void *current = NULL;
    sw_driver.cuCtxGetCurrent(&current);
    if (current == device->context) return SW_OK;
    SW_TRY(sw_driver_check(sw_driver.cuCtxPushCurrent(device->context), "entering the GPU"));
    session->switched_context = true;
    return SW_OK;
}

static void leave(sw_session *session) {
    void *left;
    if (session->switched_context) sw_driver.cuCtxPopCurrent(&left);
}

static sw_status load(sw_session *session, const sw_buffer *binary, const char *const *names,
                      sw_module *module) {
    (void)session;
    int mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    module->handle = NULL;
    CUresult result = sw_driver.cuModuleLoadData(&module->handle, binary->data);
    for (int i = 0; result == 0 && names[i]; i++) {
        result = sw_driver.cuModuleGetFunction(&module->kernels[i], module->handle, names[i]);
        if (result == 0)
            result = sw_driver.cuFuncSetAttribute(module->kernels[i],
                                                  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                  module->shared_bytes);
    }
    if (result != 0 && module->handle) sw_driver.cuModuleUnload(module->handle);
    sw_cuda_swap_capture_mode(&mode);
    return sw_driver_check(result, "loading the kernel");
}

static void unload(sw_session *session, sw_module *module) {
    (void)session;
    if (sw_driver.cuCtxSynchronize() == 0) sw_driver.cuModuleUnload(module->handle);
}

static sw_status launch_blocks(sw_session *session, const sw_module *module, int kernel,
                               int64_t blocks, void **parameters) {
    return sw_driver_check(sw_driver.cuLaunchKernel(module->kernels[kernel], (unsigned)blocks, 1, 1,
                                                    (unsigned)module->threads, 1, 1,
                                                    (unsigned)module->shared_bytes,
                                                    session->queue.stream, parameters, NULL),
                           "launching the kernel");
}

static size_t size_frames(const sw_session *session, size_t frame_bytes, int64_t threads,
                          int block_threads) {
    uint64_t most_bytes = ((const gpu *)session->device)->total_bytes / FRAMES_TAKE_ONE_IN;
    int64_t most = sw_option_value(SW_OPTION_SMALL_TILES) ? 3 * (int64_t)block_threads
                                                          : (int64_t)(most_bytes / frame_bytes);
    return (size_t)sw_max(block_threads, sw_min(threads, most)) * frame_bytes +
           SW_FRAME_SLACK_BYTES;
}

/* Launches a kernel. If its stack frames are in scratch and do not all fit, the grid runs as
 * several equal launches. That is safe because a block only ever waits for earlier blocks. */
static sw_status launch(sw_session *session, const sw_module *module, int kernel, int64_t groups,
                        void *argument) {
    if (!module->frame_bytes) return launch_blocks(session, module, kernel, groups, &argument);
    int64_t most = (int64_t)((module->frames.size - SW_FRAME_SLACK_BYTES) / module->frame_bytes) /
                   module->threads;
    int64_t part = sw_ceil_div(groups, sw_ceil_div(groups, most));
    void *frames = module->frames.data;
    for (uint32_t first = 0, all = (uint32_t)groups; first < all; first += (uint32_t)part)
        SW_TRY(launch_blocks(session, module, kernel, sw_min(part, all - first),
                             (void *[]){&frames, &first, &all, argument}));
    return SW_OK;
}

/* Creates the GPU's memory pool. Threads that race here may each make one, and the losers' stay
 * empty. */
static sw_status make_pool(sw_session *session) {
    CUmemPoolProps properties = {.allocation_type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location_type = CU_MEM_LOCATION_TYPE_DEVICE,
                                 .location_id = session->queue.device};
    void *pool, *none = NULL;
    int mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    CUresult result = sw_driver.cuMemPoolCreate(&pool, &properties);
    sw_cuda_swap_capture_mode(&mode);
    if (result == 0) atomic_compare_exchange_strong(&((gpu *)session->device)->pool, &none, pool);
    return sw_driver_check(result, "making a memory pool");
}

static sw_status allocate(sw_session *session, size_t bytes, void **data) {
    gpu *device = session->device;
    if (device->has_pools && !device->pool) SW_TRY(make_pool(session));
    sw_status status = device->has_pools
                           ? sw_driver_check(sw_driver.cuMemAllocFromPoolAsync(
                                                 data, bytes, device->pool, session->queue.stream),
                                             "allocating GPU memory")
                           : sw_unpooled_allocate(session, bytes, data);
    if (status != SW_ERROR_MEMORY) return status;
    return sw_fail(SW_ERROR_MEMORY, "out of memory on GPU %d for %zu bytes", session->queue.device,
                   bytes);
}

/* Sets the pool's release threshold. The driver counts memory in use against it too, so it must
 * follow that amount. It does so in coarse steps, to save calls. */
static void renew_threshold(gpu *device) {
    uint64_t kept = (uint64_t)sw_option_value(SW_OPTION_POOL_BYTES);
    if (!kept) kept = device->total_bytes / POOL_KEEPS_ONE_IN;
    uint64_t used = 0, step = kept / 16 + 1;
    int mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    sw_driver.cuMemPoolGetAttribute(device->pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
    uint64_t threshold = used / step * step + kept;
    if (atomic_exchange(&device->threshold, threshold) != threshold)
        sw_driver.cuMemPoolSetAttribute(device->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                                        &threshold);
    sw_cuda_swap_capture_mode(&mode);
}

static sw_status release(sw_session *session, void *data) {
    gpu *device = session->device;
    if (!device->has_pools) return sw_unpooled_release(session, data);
    CUresult result = sw_driver.cuMemFreeAsync(data, session->queue.stream);
    if (device->pool) renew_threshold(device);
    return sw_driver_check(result, "freeing GPU memory");
}

static sw_status synchronize(sw_session *session) {
    return sw_driver_check(sw_driver.cuStreamSynchronize(session->queue.stream),
                           "waiting for the GPU");
}

static sw_status drain(void) {
    for (int ordinal = 0; ordinal < SW_MAX_GPUS; ordinal++) {
        if (!gpus[ordinal].is_open) continue;
        sw_session session;
        SW_TRY(sw_enter(&session, (sw_queue){.device = ordinal}));
        CUresult result = sw_driver.cuCtxSynchronize();
        sw_leave(&session);
        SW_TRY(sw_driver_check(result, "waiting for the GPU"));
    }
    return SW_OK;
}

/* Copies to or from the GPU, and returns once the host's memory may be reused. An upload of
 * pageable memory needs no wait, since the driver has read it when the call returns. Pinned memory
 * is read later. */
static sw_status transfer(sw_session *session, void *to, const void *from, size_t bytes,
                          bool to_host) {
    CUresult result = (to_host ? sw_driver.cuMemcpyDtoHAsync : sw_driver.cuMemcpyHtoDAsync)(
        to, from, bytes, session->queue.stream);
    SW_TRY(sw_driver_check(result, to_host ? "copying from the GPU" : "copying to the GPU"));
    return to_host || sw_cuda_locate(from) != SW_CPU ? synchronize(session) : SW_OK;
}

sw_status sw_cuda_clear(sw_session *session, void *data, size_t bytes) {
    return sw_driver_check(sw_driver.cuMemsetD8Async(data, 0, bytes, session->queue.stream),
                           "clearing GPU memory");
}

static sw_status allocate_mapped(size_t bytes, void **data) {
    int mode = SW_RELAXED_CAPTURE;
    sw_cuda_swap_capture_mode(&mode);
    CUresult result =
        sw_driver.cuMemHostAlloc(data, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    sw_cuda_swap_capture_mode(&mode);
    if (result == 0) memset(*data, 0, bytes);
    return sw_driver_check(result, "allocating pinned memory");
}

int sw_cuda_locate(const void *address) {
    int asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    int type = 0, is_managed = 0, ordinal = 0;
    void *answers[] = {&type, &is_managed, &ordinal};
    if (!sw_driver_in_use() || sw_driver.cuPointerGetAttributes(3, asked, answers, address) != 0)
        return SW_CPU;
    if (is_managed || type == CU_MEMORYTYPE_HOST) return SW_ANY_DEVICE;
    return type == CU_MEMORYTYPE_DEVICE ? ordinal : SW_CPU;
}

static void report_gpus(sw_buffer *report) {
    int count = sw_gpu_count(), version = 0;
    if (count == 0) {
        sw_buffer_print(report, "cuda: no GPU: %s\n", sw_last_error());
        return;
    }
    for (int i = 0; i < count; i++) {
        sw_buffer_print(report, "cuda:%d: ", i);
        sw_buffer_print(report, "%s\n",
                        sw_cuda_describe(i, report) == SW_OK ? "" : sw_last_error());
    }
    sw_driver.cuDriverGetVersion(&version);
    sw_buffer_print(report, "driver: CUDA %d.%d\n", version / 1000, version % 1000 / 10);
    sw_nvrtc nvrtc;
    if (sw_nvrtc_choose(sw_gpu_architecture(0), false, &nvrtc) == SW_OK)
        sw_buffer_print(report, "NVRTC: %d.%d, for sm_%d\n", nvrtc.major, nvrtc.minor,
                        nvrtc.target);
    else
        sw_buffer_print(report, "NVRTC: %s\n", sw_last_error());
}

const sw_backend sw_gpu_backend = {
    .suffix = ".cu",
    .enter = enter,
    .leave = leave,
    .identify = sw_cuda_identify,
    .compile = sw_cuda_compile,
    .load = load,
    .unload = unload,
    .launch = launch,
    .allocate = allocate,
    .release = release,
    .take_scratch = sw_cuda_take_scratch,
    .give_back_scratch = sw_cuda_give_back_scratch,
    .transfer = transfer,
    .clear = sw_cuda_clear,
    .synchronize = synchronize,
    .is_capturing = sw_cuda_is_capturing,
    .report = report_gpus,
    .limits_of = sw_cuda_limits_of,
    .locate = sw_cuda_locate,
    .drain = drain,
    .allocate_mapped = allocate_mapped,
    .size_frames = size_frames,
    .look_back_state = sw_cuda_look_back_state,
};
