/* The start of every generated program: the types and helpers that kernels and operators may rely
 * on. The same text compiles as C17 for the CPU and as CUDA C++ for a GPU. It includes no toolkit
 * header, since those slow NVRTC down. */
#pragma once
#include "device/faults.h"

/* Macros that hide the differences between C and C++:
 * - SW_FUNCTION starts a function that is always inlined, and SW_ROUTINE one that is too long for
 *   that.
 * - SW_IN(Type) is a read-only parameter: a reference in C++, and a copy in C.
 * - sw_make(Type, ...) builds a struct from its members, and sw_zero(Type) one of zeros.
 * - sw_move_bytes and sw_set_bytes are memcpy and memset. */
#ifdef __cplusplus
#define SW_FUNCTION static __device__ __forceinline__
#define SW_ROUTINE static __device__ __noinline__
#define SW_IN(Type) const Type &
/* The plain struct that initialises a Type. large.cuh specialises it. */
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
/* Operators see 16-bit floats as float. */
typedef float sw_float16, sw_bfloat16;

/* Units of copying: sw_unit<N> is what one load or store of N bytes moves. */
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

/* The lvalue of this Type that lies `offset` bytes into the variable `whole`. */
#define SW_PART(Type, whole, offset) (*(Type *)((uint8_t *)&(whole) + (offset)))

/* Operations on complex numbers. SW_NAN_PARTS ranks one by which of its parts are NaN, in NumPy's
 * sort order. */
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

/* Turns an address from the launch's parameters into a pointer, and tells the compiler that it is
 * in global memory, so that it emits global loads and not generic ones. __cvta_global_to_generic()
 * would do that too, but sends NVRTC 13.0 into an endless loop. */
SW_FUNCTION uint8_t *sw_memory(int64_t address) {
    uint8_t *memory = (uint8_t *)address;
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(memory));
#endif
    return memory;
}

/* A pointer to the error word: memory that the host can read, where a kernel reports a fault of
 * device/faults.h. Its address is in params[0]. */
typedef volatile uint32_t *sw_bounds;

/* Stores `fault` in the error word. The kernel carries on. */
SW_FUNCTION void sw_report(const int64_t *params, uint32_t fault) { *(sw_bounds)params[0] = fault; }

/* Whether 0 <= index < count. Reports SW_BAD_INDEX if not. */
SW_FUNCTION bool sw_within(sw_bounds bounds, int64_t index, int64_t count) {
    if ((uint64_t)index < (uint64_t)count) return true;
    *bounds = SW_BAD_INDEX;
    return false;
}

/* Reports `fault` unless the condition holds. */
SW_FUNCTION void sw_require(sw_bounds bounds, bool holds, uint32_t fault) {
    if (!holds) *bounds = fault;
}

/* Returns `index` if 0 <= index < count. Otherwise reports SW_BAD_INDEX and returns 0. */
SW_FUNCTION int64_t sw_index(sw_bounds bounds, int64_t index, int64_t count) {
    return sw_within(bounds, index, count) ? index : 0;
}

/* Resolves a negative index as Python does, by counting from the end. */
SW_FUNCTION int64_t sw_from_end(int64_t index, int64_t count) {
    return index < 0 ? index + count : index;
}

/* The number of items in a captured array. The emitter defines sw_at(array, index). */
#define sw_len(array) ((array).count)

/* One step of turning a flat index into a strided offset. Divides `*index` by the length of its
 * innermost dimension, and returns the remainder times that dimension's stride. `dimension` holds
 * the length, the multiplier and shift that replace the division, and the stride. */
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

/* A memcpy that moves one byte at a time, so that the compiler makes no wider access. */
SW_FUNCTION void sw_move_singly(void *to, const void *from, int bytes) {
    for (int i = 0; i < bytes; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

/* Copies `bytes` bytes in reverse order, which swaps a number's endianness. */
SW_FUNCTION void sw_move_swapped(void *to, const void *from, int bytes) {
    for (int i = 0; i < bytes; i++) ((uint8_t *)to)[i] = ((const uint8_t *)from)[bytes - 1 - i];
}
