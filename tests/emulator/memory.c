/* The driver's memory functions. Every allocation is host memory between guard pages. */
#include "queues.h"
#include "region.h"
#include <pthread.h>
#include <stdlib.h>

/* Less than the real driver's 256, so that the guard page starts within one vector of the end. */
enum { ALIGNMENT = 16 };
static const size_t DEVICE_BYTES = (size_t)8 << 30;

CUresult cuDeviceTotalMem_v2(size_t *bytes, int device) {
    (void)device;
    *bytes = DEVICE_BYTES;
    return 0;
}

typedef struct Allocation {
    struct Allocation *next;
    Region region;
    int device, memory_type;
    bool is_managed;
} Allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Allocation *allocations;
/* A pool is the address of its device's entry. */
static size_t bytes_in_use[DEVICES];

/* The list's link to the allocation that holds `at`, or else its last link. The caller holds the
 * lock. */
static Allocation **link_to(const void *at) {
    Allocation **link = &allocations;
    while (*link && (uintptr_t)at - (uintptr_t)(*link)->region.data >= (*link)->region.bytes)
        link = &(*link)->next;
    return link;
}

/* A copy of the allocation that holds `at`, or zeros if there is none. */
static Allocation describe(const void *at) {
    pthread_mutex_lock(&lock);
    const Allocation *found = *link_to(at);
    Allocation copy = found ? *found : (Allocation){0};
    pthread_mutex_unlock(&lock);
    return copy;
}

static CUresult allocate(void **data, size_t bytes, int device, int memory_type) {
    if (bytes == 0) return fail(CUDA_ERROR_INVALID_VALUE, "an allocation of 0 bytes");
    Allocation *made = malloc(sizeof *made);
    pthread_mutex_lock(&lock);
    bool fits =
        made && bytes <= DEVICE_BYTES - bytes_in_use[device] && region_map(&made->region, bytes);
    if (fits) {
        region_place(&made->region, bytes, ALIGNMENT);
        *made = (Allocation){allocations, made->region, device, memory_type, false};
        allocations = made;
        bytes_in_use[device] += bytes;
        *data = made->region.data;
    }
    pthread_mutex_unlock(&lock);
    if (fits) return CUDA_SUCCESS;
    free(made);
    return fail(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
}

static CUresult require_device_range(const void *data, size_t bytes) {
    if (bytes == 0) return require_context();
    Allocation found = describe(data);
    if (!found.memory_type) return fail(CUDA_ERROR_INVALID_VALUE, "%p is not device memory", data);
    if (bytes > (size_t)(found.region.data + found.region.bytes - (const unsigned char *)data))
        return fail(CUDA_ERROR_INVALID_VALUE, "%zu bytes at %p overrun an allocation", bytes, data);
    if (found.memory_type == CU_MEMORYTYPE_HOST || found.is_managed) return require_context();
    return require_context_of(found.device, "memory");
}

CUresult check_red_zones(void) {
    CUresult result = CUDA_SUCCESS;
    pthread_mutex_lock(&lock);
    for (const Allocation *each = allocations; each; each = each->next)
        if (!region_check(&each->region))
            result = fail(CUDA_ERROR_ILLEGAL_ADDRESS, "a write outside an allocation of %zu bytes",
                          each->region.bytes);
    pthread_mutex_unlock(&lock);
    return result;
}

bool reaches_red_zone(const void *at, size_t bytes) {
    const unsigned char *first = at;
    bool reaches = false;
    pthread_mutex_lock(&lock);
    for (const Allocation *each = allocations; each; each = each->next) {
        const Region *region = &each->region;
        reaches |= region->begin <= first && first < region->end &&
                   (first < region->data || first + bytes > region->data + region->bytes);
    }
    pthread_mutex_unlock(&lock);
    return reaches;
}

static CUresult require_pools(void) {
    return has_pools() ? CUDA_SUCCESS : fail(CUDA_ERROR_NOT_SUPPORTED, "the GPU has no pools");
}

CUresult cuMemPoolCreate(void **pool, const CUmemPoolProps *properties) {
    TRY(require_pools());
    if (properties->allocation_type != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties->location_type != CU_MEM_LOCATION_TYPE_DEVICE)
        return fail(CUDA_ERROR_INVALID_VALUE, "a pool holds pinned memory of one device");
    TRY(require_device(properties->location_id));
    *pool = &bytes_in_use[properties->location_id];
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(void *pool, int attribute, void *value) {
    if (pool && value && attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) return CUDA_SUCCESS;
    return fail(CUDA_ERROR_INVALID_VALUE, "cannot set pool attribute %d", attribute);
}

CUresult cuMemPoolGetAttribute(void *pool, int attribute, void *value) {
    if (!pool || !value || attribute != CU_MEMPOOL_ATTR_USED_MEM_CURRENT)
        return fail(CUDA_ERROR_INVALID_VALUE, "cannot get pool attribute %d", attribute);
    pthread_mutex_lock(&lock);
    *(uint64_t *)value = *(size_t *)pool;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(void **data, size_t bytes, void *pool, void *stream) {
    if (!pool) return fail(CUDA_ERROR_INVALID_VALUE, "the pool is NULL");
    int device = (int)((size_t *)pool - bytes_in_use);
    TRY(require_context_of(device, "pool"));
    *data = NULL;
    if (bytes) TRY(cuMemAlloc_v2(data, bytes));
    return note_allocation(stream, *data, bytes);
}

CUresult cuMemAlloc_v2(void **data, size_t bytes) {
    int device;
    TRY(current_device(&device));
    return allocate(data, bytes, device, CU_MEMORYTYPE_DEVICE);
}

SW_API CUresult cuMemAllocManaged(void **data, size_t bytes, unsigned flags) {
    TRY(cuMemAlloc_v2(data, bytes));
    pthread_mutex_lock(&lock);
    (*link_to(*data))->is_managed = true;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **data, size_t bytes, unsigned flags) {
    int device;
    TRY(current_device(&device));
    return allocate(data, bytes, device, CU_MEMORYTYPE_HOST);
}

static CUresult release(const void *arguments) {
    void *data = *(void *const *)arguments;
    pthread_mutex_lock(&lock);
    Allocation **link = link_to(data), *found = *link;
    bool valid = found && found->region.data == data && found->memory_type == CU_MEMORYTYPE_DEVICE;
    if (valid) {
        *link = found->next;
        bytes_in_use[found->device] -= found->region.bytes;
    }
    pthread_mutex_unlock(&lock);
    if (!valid) return fail(CUDA_ERROR_INVALID_VALUE, "%p did not come from a pool", data);
    region_unmap(&found->region);
    free(found);
    return CUDA_SUCCESS;
}

/* The real driver does not promise to wait for work that uses the memory, so this never waits. */
CUresult cuMemFree_v2(void *data) {
    TRY(require_device_range(data, 1));
    return release(&data);
}

SW_API CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    int device;
    TRY(current_device(&device));
    pthread_mutex_lock(&lock);
    *free_bytes = DEVICE_BYTES - bytes_in_use[device];
    pthread_mutex_unlock(&lock);
    return cuDeviceTotalMem_v2(total_bytes, device);
}

CUresult cuMemFreeAsync(void *data, void *stream) {
    TRY(require_pools());
    TRY(require_device_range(data, data ? 1 : 0));
    return data ? submit_release(stream, release, data) : CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(void *data, unsigned char value, size_t bytes, void *stream) {
    TRY(require_device_range(data, bytes));
    return submit_copy(stream, data, NULL, value, bytes);
}

CUresult cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    TRY(require_device_range(to, bytes));
    return submit_copy(stream, to, from, 0, bytes);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    TRY(require_device_range(from, bytes));
    return submit_copy(stream, to, from, 0, bytes);
}

CUresult cuPointerGetAttributes(unsigned count, int *attributes, void **values, const void *at) {
    TRY(require_init());
    Allocation found = describe(at);
    for (unsigned i = 0; i < count; i++) {
        int *value = values[i];
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *value = found.memory_type; break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: *value = found.is_managed; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *value = found.device; break;
        default:
            return fail(CUDA_ERROR_INVALID_VALUE, "pointer attribute %d is not emulated",
                        attributes[i]);
        }
    }
    return CUDA_SUCCESS;
}
