// CUDA's built-ins for the host compiler, which reads this file before a kernel's source. It
// includes no standard header, because kernels declare their own integer types and must compile
// quickly.
#pragma once
#include "abi.h"

#define SW_EMULATOR 1

#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// The running launch. A process runs only one at a time.
static const sw_emulator_machine *sw_emulator;

#define threadIdx (sw_emulator->thread_index)
#define blockIdx (sw_emulator->block_index)
#define blockDim (sw_emulator->block_size)
#define gridDim (sw_emulator->grid_size)

#define SW_KERNEL(name, threads) SW_EMULATOR_KERNEL(name, threads)
#define SW_EMULATOR_KERNEL(name, threads)                                                          \
    static void sw_emulator_body_##name(const sw_launch &launch);                                  \
    extern "C" __attribute__((visibility("default")))                                              \
    const sw_emulator_kernel sw_emulator_kernel_##name = {                                         \
        [](const sw_emulator_machine *machine, const void *parameter) {                            \
            sw_emulator = machine;                                                                 \
            sw_emulator_body_##name(*static_cast<const sw_launch *>(parameter));                   \
        },                                                                                         \
        sizeof(sw_launch), (threads)};                                                             \
    static void sw_emulator_body_##name(const sw_launch &launch)

static inline unsigned char *sw_emulator_shared() { return sw_emulator->shared; }
static inline void sw_emulator_yield() { sw_emulator->yield(); }

using size_t = __SIZE_TYPE__;

// With SWATH_EMULATOR_EXACT, kernels are compiled with -fsanitize=kernel-address, and so call these
// hooks before each access.
#ifdef __SANITIZE_ADDRESS__
#define SW_EMULATOR_CHECK(name, parameters, bytes)                                                 \
    extern "C" __attribute__((weak, no_sanitize("kernel-address"))) void name parameters {         \
        if (sw_emulator) sw_emulator->check_access(at, bytes);                                     \
    }
#define SW_EMULATOR_CHECKS(width, parameters, bytes)                                               \
    SW_EMULATOR_CHECK(__asan_load##width##_noabort, parameters, bytes)                             \
    SW_EMULATOR_CHECK(__asan_store##width##_noabort, parameters, bytes)
SW_EMULATOR_CHECKS(1, (void *at), 1)
SW_EMULATOR_CHECKS(2, (void *at), 2)
SW_EMULATOR_CHECKS(4, (void *at), 4)
SW_EMULATOR_CHECKS(8, (void *at), 8)
SW_EMULATOR_CHECKS(16, (void *at), 16)
SW_EMULATOR_CHECKS(N, (void *at, long bytes), bytes)
extern "C" __attribute__((weak)) void __asan_handle_no_return() {}
#endif

extern "C" void *memcpy(void *to, const void *from, __SIZE_TYPE__ bytes) noexcept;
extern "C" void *memset(void *to, int value, __SIZE_TYPE__ bytes) noexcept;

template <class To, class From> static inline To sw_emulator_bits(From from) {
    To to{};
    memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

// ---- Barriers, votes and shuffles ----

static inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
    return sw_emulator->meet_block(line, vote);
}
static inline int __syncthreads_and(int vote, int line = __builtin_LINE()) {
    return !sw_emulator->meet_block(line, !vote);
}
static inline void __syncthreads(int line = __builtin_LINE()) { sw_emulator->meet_block(line, 0); }
static inline void __syncwarp(unsigned mask = ~0U) {
    sw_emulator->meet_warp(SW_WARP_SYNC, mask, 0, 0);
}
static inline unsigned __ballot_sync(unsigned mask, int vote) {
    return static_cast<unsigned>(sw_emulator->meet_warp(SW_WARP_BALLOT, mask, vote != 0, 0));
}
template <class T> static inline unsigned __match_any_sync(unsigned mask, T value) {
    return static_cast<unsigned>(sw_emulator->meet_warp(
        SW_WARP_MATCH, mask, sw_emulator_bits<unsigned long long>(value), 0));
}
static inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
static inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

// A shuffle from lane `source` of this lane's group of `width`. If that is outside the group, the
// lane keeps its own value.
template <class T>
static inline T sw_emulator_shuffle(unsigned mask, T value, unsigned source, unsigned width) {
    unsigned lane = threadIdx.x % 32;
    return sw_emulator_bits<T>(
        sw_emulator->meet_warp(SW_WARP_SHUFFLE, mask, sw_emulator_bits<unsigned long long>(value),
                               source < width ? lane - lane % width + source : lane));
}
template <class T> static inline T __shfl_sync(unsigned mask, T value, int lane, int width = 32) {
    return sw_emulator_shuffle(mask, value, lane & (width - 1), width);
}
template <class T>
static inline T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
    return sw_emulator_shuffle(mask, value, threadIdx.x % width - delta % 32, width);
}
template <class T>
static inline T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
    return sw_emulator_shuffle(mask, value, threadIdx.x % width + delta % 32, width);
}
// Unlike the other shuffles, this one may read from an earlier group.
template <class T>
static inline T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) {
    unsigned lane = threadIdx.x % 32, source = (lane ^ bits) % 32;
    return sw_emulator_shuffle(mask, value, source / width <= lane / width ? source : lane, 32);
}

// ---- Atomics. Threads switch only where they call the emulator, so plain accesses suffice. ----

static inline void __threadfence() { sw_emulator_yield(); }

static inline void __threadfence_block() {}

#define SW_EMULATOR_ATOMIC(name, result)                                                           \
    template <class T, class Value> static inline T name(T *at, Value given) {                     \
        const T old = *at, value = static_cast<T>(given);                                          \
        *at = (result);                                                                            \
        return old;                                                                                \
    }
SW_EMULATOR_ATOMIC(atomicAdd, old + value)
SW_EMULATOR_ATOMIC(atomicSub, old - value)
SW_EMULATOR_ATOMIC(atomicAnd, (old & value))
SW_EMULATOR_ATOMIC(atomicOr, old | value)
SW_EMULATOR_ATOMIC(atomicMin, value < old ? value : old)
SW_EMULATOR_ATOMIC(atomicMax, value > old ? value : old)
SW_EMULATOR_ATOMIC(atomicExch, value)

template <class T, class Expected, class Value>
static inline T atomicCAS(T *at, Expected expected, Value value) {
    T old = *at;
    if (old == static_cast<T>(expected)) *at = static_cast<T>(value);
    return old;
}

// ---- Bits ----

static inline int __popc(unsigned x) { return __builtin_popcount(x); }
static inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
static inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
static inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
static inline int __ffs(int x) { return __builtin_ffs(x); }
static inline int __ffsll(long long x) { return __builtin_ffsll(x); }
static inline float __int_as_float(int x) { return sw_emulator_bits<float>(x); }
static inline int __float_as_int(float x) { return sw_emulator_bits<int>(x); }

static inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((static_cast<unsigned long long>(high) << 32 | low) >> shift % 32);
}

static inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        unsigned byte = selector >> 4 * i & 7;
        result |= ((byte < 4 ? low : high) >> byte % 4 * 8 & 0xff) << 8 * i;
    }
    return result;
}

// ---- Math ----

// NOLINTBEGIN(bugprone-macro-parentheses): declarators
#define SW_EMULATOR_MATH(name, parameters)                                                         \
    extern "C" float name##f parameters(float) noexcept;                                           \
    extern "C" double name parameters(double) noexcept;                                            \
    float name parameters(float) noexcept __asm__(#name "f");
#define SW_EMULATOR_X(T) (T)
#define SW_EMULATOR_XY(T) (T, T)
#define SW_EMULATOR_XYZ(T) (T, T, T)
#define SW_EMULATOR_XN(T) (T, int)
#define SW_EMULATOR_X_TO_N(T) (T, int *)
#define SW_EMULATOR_X_TO_Y(T) (T, T *)
// NOLINTEND(bugprone-macro-parentheses)

SW_EMULATOR_MATH(acos, SW_EMULATOR_X)
SW_EMULATOR_MATH(acosh, SW_EMULATOR_X)
SW_EMULATOR_MATH(asin, SW_EMULATOR_X)
SW_EMULATOR_MATH(asinh, SW_EMULATOR_X)
SW_EMULATOR_MATH(atan, SW_EMULATOR_X)
SW_EMULATOR_MATH(atanh, SW_EMULATOR_X)
SW_EMULATOR_MATH(cbrt, SW_EMULATOR_X)
SW_EMULATOR_MATH(ceil, SW_EMULATOR_X)
SW_EMULATOR_MATH(cos, SW_EMULATOR_X)
SW_EMULATOR_MATH(cosh, SW_EMULATOR_X)
SW_EMULATOR_MATH(erf, SW_EMULATOR_X)
SW_EMULATOR_MATH(erfc, SW_EMULATOR_X)
SW_EMULATOR_MATH(exp, SW_EMULATOR_X)
SW_EMULATOR_MATH(exp2, SW_EMULATOR_X)
SW_EMULATOR_MATH(expm1, SW_EMULATOR_X)
SW_EMULATOR_MATH(fabs, SW_EMULATOR_X)
SW_EMULATOR_MATH(floor, SW_EMULATOR_X)
SW_EMULATOR_MATH(lgamma, SW_EMULATOR_X)
SW_EMULATOR_MATH(log, SW_EMULATOR_X)
SW_EMULATOR_MATH(log10, SW_EMULATOR_X)
SW_EMULATOR_MATH(log1p, SW_EMULATOR_X)
SW_EMULATOR_MATH(log2, SW_EMULATOR_X)
SW_EMULATOR_MATH(nearbyint, SW_EMULATOR_X)
SW_EMULATOR_MATH(rint, SW_EMULATOR_X)
SW_EMULATOR_MATH(round, SW_EMULATOR_X)
SW_EMULATOR_MATH(sin, SW_EMULATOR_X)
SW_EMULATOR_MATH(sinh, SW_EMULATOR_X)
SW_EMULATOR_MATH(sqrt, SW_EMULATOR_X)
SW_EMULATOR_MATH(tan, SW_EMULATOR_X)
SW_EMULATOR_MATH(tanh, SW_EMULATOR_X)
SW_EMULATOR_MATH(tgamma, SW_EMULATOR_X)
SW_EMULATOR_MATH(trunc, SW_EMULATOR_X)
SW_EMULATOR_MATH(atan2, SW_EMULATOR_XY)
SW_EMULATOR_MATH(copysign, SW_EMULATOR_XY)
SW_EMULATOR_MATH(fdim, SW_EMULATOR_XY)
SW_EMULATOR_MATH(fmax, SW_EMULATOR_XY)
SW_EMULATOR_MATH(fmin, SW_EMULATOR_XY)
SW_EMULATOR_MATH(fmod, SW_EMULATOR_XY)
SW_EMULATOR_MATH(hypot, SW_EMULATOR_XY)
SW_EMULATOR_MATH(nextafter, SW_EMULATOR_XY)
SW_EMULATOR_MATH(pow, SW_EMULATOR_XY)
SW_EMULATOR_MATH(remainder, SW_EMULATOR_XY)
SW_EMULATOR_MATH(fma, SW_EMULATOR_XYZ)
SW_EMULATOR_MATH(ldexp, SW_EMULATOR_XN)
SW_EMULATOR_MATH(frexp, SW_EMULATOR_X_TO_N)
SW_EMULATOR_MATH(modf, SW_EMULATOR_X_TO_Y)

template <class T> static inline bool isnan(T x) { return __builtin_isnan(x); }
template <class T> static inline bool isinf(T x) { return __builtin_isinf(x); }
template <class T> static inline bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> static inline bool signbit(T x) { return __builtin_signbit(x); }
