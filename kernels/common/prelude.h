/* What generated code and operators may rely on. The same text is C17 on the CPU and CUDA C++ on
 * the GPU, and includes no toolkit header. */
#pragma once

#ifdef __cplusplus
#define SW_FUNCTION static __device__ __forceinline__
#define sw_make(Type, ...) (Type{__VA_ARGS__})
#define sw_move_bytes memcpy
#else
#define SW_FUNCTION static inline __attribute__((always_inline))
#define sw_make(Type, ...) ((Type){__VA_ARGS__})
#define sw_move_bytes __builtin_memcpy
#define bool _Bool
#define true 1
#define false 0
#endif

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
typedef unsigned long size_t;

typedef struct {
    float real, imag;
} sw_complex64;

typedef struct {
    double real, imag;
} sw_complex128;

/* Where a bad index is reported: a word that the host can read. */
typedef volatile uint32_t *sw_bounds;

SW_FUNCTION bool sw_within(sw_bounds bounds, int64_t index, int64_t count) {
    if ((uint64_t)index < (uint64_t)count) return true;
    *bounds = 1;
    return false;
}

/* `index` if it is below `count`; else reports it and gives 0. */
SW_FUNCTION int64_t sw_index(sw_bounds bounds, int64_t index, int64_t count) {
    return sw_within(bounds, index, count) ? index : 0;
}

/* The number of items in a captured array. The emitter defines sw_at(array, index). */
#define sw_len(array) ((array).count)

/* floor(n / d) for n < 2^63, with `magic` and `shift` prepared from d by the host. */
SW_FUNCTION int64_t sw_divide(int64_t n, uint64_t magic, int64_t shift) {
#ifdef __CUDA_ARCH__
    return (int64_t)(__umul64hi((uint64_t)n, magic) >> shift);
#else
    return (int64_t)((uint64_t)((unsigned __int128)n * magic >> 64) >> shift);
#endif
}

SW_FUNCTION void sw_move_swapped(void *to, const void *from, int bytes) {
    for (int i = 0; i < bytes; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[bytes - 1 - i];
}
