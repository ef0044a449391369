/* What generated code and operators may rely on. The same text is C17 on the CPU and CUDA C++ on
 * the GPU, and includes no toolkit header. */
#pragma once
#include "device/faults.h"

/* A routine is a function that is too long to repeat wherever it is called. */
#ifdef __cplusplus
#define SW_FUNCTION static __device__ __forceinline__
#define SW_ROUTINE static __device__ __noinline__
#define SW_IN(Type) const Type &
template <class Type> struct sw_aggregate { using type = Type; };
#define sw_make(Type, ...) (Type(typename sw_aggregate<Type>::type{__VA_ARGS__}))
#define sw_zero(Type) sw_make(Type, )
#define sw_move_bytes memcpy
#define sw_set_bytes memset
#else
#define SW_FUNCTION static inline __attribute__((always_inline))
#define SW_ROUTINE static __attribute__((noinline))
#define SW_IN(Type) Type
#define sw_make(Type, ...) ((Type){__VA_ARGS__})
#define sw_zero(Type) ((Type){0})
#define sw_move_bytes __builtin_memcpy
#define sw_set_bytes __builtin_memset
#define static_assert _Static_assert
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
typedef float sw_float16, sw_bfloat16;

/* What one instruction moves, by its size. */
typedef uint8_t sw_unit1;
typedef uint16_t sw_unit2;
typedef uint32_t sw_unit4;
typedef uint64_t sw_unit8;
typedef struct __attribute__((aligned(16))) {
    uint32_t words[4];
} sw_unit16;

typedef struct {
    float real, imag;
} sw_complex64;

typedef struct {
    double real, imag;
} sw_complex128;

#define SW_PART(Type, whole, offset) (*(Type *)((uint8_t *)&(whole) + (offset)))

#define SW_HAS_NAN(z) ((z).real != (z).real || (z).imag != (z).imag)
#define SW_NAN_PARTS(z) (2 * ((z).real != (z).real) + ((z).imag != (z).imag))
#define SW_COMPLEX_SUM(Type, a, b) sw_make(Type, (a).real + (b).real, (a).imag + (b).imag)
#define SW_COMPLEX_PRODUCT(Type, a, b)                                                             \
    sw_make(Type, (a).real *(b).real - (a).imag * (b).imag,                                        \
            (a).real * (b).imag + (a).imag * (b).real)

SW_FUNCTION uint32_t sw_float_bits(float x) {
    uint32_t bits;
    sw_move_bytes(&bits, &x, 4);
    return bits;
}

SW_FUNCTION uint64_t sw_double_bits(double x) {
    uint64_t bits;
    sw_move_bytes(&bits, &x, 8);
    return bits;
}

/* The memory at an address that came as a number. __cvta_global_to_generic() would say the same to
 * the compiler, but sends NVRTC 13.0 into an endless loop. */
SW_FUNCTION uint8_t *sw_memory(int64_t address) {
    uint8_t *memory = (uint8_t *)address;
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(memory));
#endif
    return memory;
}

/* Where a bad index is reported: a word that the host can read. */
typedef volatile uint32_t *sw_bounds;

SW_FUNCTION void sw_report(const int64_t *params, uint32_t fault) { *(sw_bounds)params[0] = fault; }

SW_FUNCTION bool sw_within(sw_bounds bounds, int64_t index, int64_t count) {
    if ((uint64_t)index < (uint64_t)count) return true;
    *bounds = SW_BAD_INDEX;
    return false;
}

SW_FUNCTION void sw_require(sw_bounds bounds, bool holds, uint32_t fault) {
    if (!holds) *bounds = fault;
}

/* `index` if it is below `count`; else reports it and gives 0. */
SW_FUNCTION int64_t sw_index(sw_bounds bounds, int64_t index, int64_t count) {
    return sw_within(bounds, index, count) ? index : 0;
}

SW_FUNCTION int64_t sw_from_end(int64_t index, int64_t count) {
    return index < 0 ? index + count : index;
}

/* The number of items in a captured array. The emitter defines sw_at(array, index). */
#define sw_len(array) ((array).count)

/* Takes the innermost dimension off a flat index, and returns its share of the position.
 * `dimension` holds the length, the magic and shift that divide by it, and the stride. */
SW_FUNCTION uint64_t sw_peel_dimension(int64_t *index, const int64_t *dimension) {
#ifdef __CUDA_ARCH__
    uint64_t high = __umul64hi((uint64_t)*index, (uint64_t)dimension[1]);
#else
    uint64_t high = (uint64_t)((unsigned __int128)(uint64_t)*index * (uint64_t)dimension[1] >> 64);
#endif
    int64_t outer = (int64_t)(high >> dimension[2]), inner = *index - outer * dimension[0];
    *index = outer;
    return (uint64_t)inner * (uint64_t)dimension[3];
}

SW_FUNCTION void sw_move_singly(void *to, const void *from, int bytes) {
    for (int i = 0; i < bytes; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

SW_FUNCTION void sw_move_swapped(void *to, const void *from, int bytes) {
    for (int i = 0; i < bytes; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[bytes - 1 - i];
}
