/* Device limits by architecture, for compiling ahead of time with no GPU to ask. */
#include "backends/cuda/gpu.h"
#include "base/numbers.h"

/* Every GPU of an architecture has the same shared memory. The L2 cache varies, and is listed for a
 * small model, since prefetching too far ahead costs more than too near. */
static const struct {
    int architecture, shared_kib, l2_mib;
} known[] = {
    {75, 64, 4},     {80, 164, 24},  {86, 100, 4},    {87, 164, 2},   {89, 100, 24},  {90, 228, 50},
    {100, 228, 126}, {101, 228, 32}, {103, 228, 126}, {110, 228, 32}, {120, 100, 32},
};

sw_limits sw_cuda_limits_of(int architecture) {
    int shared_kib = 100, l2_mib = 4; /* No GPU since sm_80 has less shared memory. */
    for (size_t i = 0; i < SW_COUNT_OF(known); i++)
        if (known[i].architecture == architecture)
            shared_kib = known[i].shared_kib, l2_mib = known[i].l2_mib;
    int reserved_kib = architecture >= 80; /* The driver reserves this much in each block. */
    return (sw_limits){.multiprocessors = 1,
                       .shared_per_block = (shared_kib - reserved_kib) << 10,
                       .shared_per_multiprocessor = shared_kib << 10,
                       .l2_bytes = l2_mib << 20};
}
