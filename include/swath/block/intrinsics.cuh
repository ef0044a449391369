// All of swath's inline PTX. Each use has a portable fallback in plain CUDA, for older GPUs and the
// host emulator. Defining SW_PORTABLE selects the fallbacks everywhere.
#pragma once

#if defined(__CUDA_ARCH__) && !defined(SW_PORTABLE)
#define SW_HAS_PTX 1
#else
#define SW_HAS_PTX 0
#endif

#if SW_HAS_PTX && __CUDA_ARCH__ >= 800
#define SW_HAS_ASYNC_COPY 1
#else
#define SW_HAS_ASYNC_COPY 0
#endif

#if SW_HAS_PTX && __CUDA_ARCH__ >= 900
#define SW_HAS_BULK_COPY 1
#else
#define SW_HAS_BULK_COPY 0
#endif

#define SW_DEVICE __device__ __forceinline__
// Marks a condition as unlikely, so that its code is placed off the main path. A short kernel
// spends most of its time fetching instructions.
#define SW_RARELY(condition) __builtin_expect(bool(condition), 0)

namespace swath {

// A dummy union member, which a constexpr constructor initialises in place of the real one. nvcc
// warns of any __shared__ union whose constructor is not constexpr.
struct Nothing {};

// 16 bytes, the most that one load or store moves, like a uint4.
struct alignas(16) Vector {
    unsigned word[4];
};

template <int BYTES> struct UnitOf;
template <> struct UnitOf<1> { using type = unsigned char; };
template <> struct UnitOf<2> { using type = unsigned short; };
template <> struct UnitOf<4> { using type = unsigned; };
template <> struct UnitOf<8> { using type = unsigned long long; };
template <> struct UnitOf<16> { using type = Vector; };

// The widest type that one instruction moves and whose size divides BYTES.
template <int BYTES> using Unit = typename UnitOf<BYTES % 16 ? BYTES & -BYTES : 16>::type;

// An optimisation barrier. It returns `value`, but the compiler must compute it here, and can
// assume nothing about the result. That controls what stays in registers.
SW_DEVICE int opaque(int value) {
    asm volatile("" : "+r"(value));
    return value;
}

// The block's dynamic shared memory.
SW_DEVICE unsigned char *dynamic_shared() {
#ifdef SW_EMULATOR
    return sw_emulator_shared();
#else
    extern __shared__ __align__(128) unsigned char memory[];
    return memory;
#endif
}

// Backs off in a loop that polls for another block's store, where `turn` counts the tries. Polling
// with no pause would slow the very stores that it waits for. If few threads poll, `pauses` may be
// false.
SW_DEVICE void let_others_run([[maybe_unused]] int turn, [[maybe_unused]] bool pauses = true) {
#ifdef SW_EMULATOR
    sw_emulator_yield();
#else
    if (pauses) __nanosleep(turn < 2 ? 20 : 200);
#endif
}

// Two 8-byte words that other blocks may write or read concurrently. Each word is moved atomically,
// but the pair is not.
struct alignas(16) WordPair {
    unsigned long long first, second;
};

// Loads a WordPair from global memory, with relaxed ordering at device scope.
SW_DEVICE WordPair load_relaxed(const WordPair *at) {
    WordPair pair;
#if SW_HAS_PTX
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(pair.first), "=l"(pair.second)
                 : "l"(at));
#else
    pair.first = static_cast<const volatile WordPair *>(at)->first;
    pair.second = static_cast<const volatile WordPair *>(at)->second;
#endif
    return pair;
}

// Stores a WordPair to global memory, with relaxed ordering at device scope.
SW_DEVICE void store_relaxed(WordPair *at, WordPair pair) {
#if SW_HAS_PTX
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(at), "l"(pair.first),
                 "l"(pair.second));
#else
    static_cast<volatile WordPair *>(at)->first = pair.first;
    static_cast<volatile WordPair *>(at)->second = pair.second;
#endif
}

// Stores to global memory with one instruction. The compiler would split a Vector whose words it
// has just computed.
template <class T> SW_DEVICE void store_whole(T *at, const T &unit) {
#if SW_HAS_PTX
    if constexpr (sizeof(T) == sizeof(Vector))
        asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(at), "r"(unit.word[0]),
                     "r"(unit.word[1]), "r"(unit.word[2]), "r"(unit.word[3])
                     : "memory");
    else
#endif
        *at = unit;
}

// A hint to fetch the sector of global memory at this address into the L2 cache.
SW_DEVICE void prefetch_sector([[maybe_unused]] const void *at) {
#if SW_HAS_PTX
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
#endif
}

#if SW_HAS_ASYNC_COPY
// Starts a copy of 4, 8 or 16 aligned bytes from global to shared memory, which takes no register.
template <class T> SW_DEVICE void copy_async(T *shared, const T *global) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(shared))),
                 "l"(global), "n"(sizeof(T))
                 : "memory");
}
#endif

// Waits for this thread's copy_async() calls.
SW_DEVICE void await_async_copies() {
#if SW_HAS_ASYNC_COPY
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// One step of a warp's prefix sum: adds the value of the lane `distance` below, if there is one.
// The PTX uses the shuffle's own predicate, which saves a comparison. All 32 lanes call it.
SW_DEVICE unsigned add_from_below(unsigned value, int distance) {
#if SW_HAS_PTX
    asm volatile(
        "{\n.reg .pred exists;\n.reg .b32 other;\n"
        "shfl.sync.up.b32 other|exists, %0, %1, 0, 0xffffffff;\n@exists add.u32 %0, %0, other;\n}"
        : "+r"(value)
        : "r"(distance));
    return value;
#else
    const unsigned other = __shfl_up_sync(~0U, value, distance);
    return int(threadIdx.x % 32) >= distance ? value + other : value;
#endif
}

// A ballot on one bit of `value`, given as the mask `bit`. It returns the lanes that have the bit
// set, or with AS_OWN those where it equals this lane's. All 32 lanes call it. In C++ each test of
// a bit takes three instructions, while in this form seven tests share one.
template <bool AS_OWN> SW_DEVICE unsigned lanes_with_bit(unsigned value, unsigned bit) {
#if SW_HAS_PTX
    unsigned lanes;
    asm volatile("{\n.reg .pred set, flip;\nand.b32 %0, %1, %2;\nsetp.ne.u32 set, %0, 0;\n"
                 "setp.ne.and.u32 flip, %3, 0, !set;\n"
                 "vote.sync.ballot.b32 %0, set, 0xffffffff;\n@flip not.b32 %0, %0;\n}"
                 : "=r"(lanes)
                 : "r"(value), "r"(bit), "n"(int(AS_OWN)));
    return lanes;
#else
    return __ballot_sync(~0U, value & bit) ^ (AS_OWN && !(value & bit) ? ~0U : 0);
#endif
}

#if SW_HAS_PTX
// Converts a float16's bits to float. The fallbacks of this and narrow_to_float16() are in
// src/device/scalar/halves.h, which the CPU uses too.
SW_DEVICE float widen_float16(unsigned short half) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
    return x;
}

// Rounds a float to a float16's bits. The PTX returns them in a 32-bit register to avoid a bug in
// ptxas 13.0: a byte store of a converted 16-bit register stores the float's value, and not its low
// bits.
SW_DEVICE unsigned short narrow_to_float16(float x) {
    unsigned word;
    asm("{\n.reg .b16 half, zero;\ncvt.rn.f16.f32 half, %1;\nmov.b16 zero, 0;\n"
        "mov.b32 %0, {zero, half};\n}"
        : "=r"(word)
        : "f"(x));
    return static_cast<unsigned short>(word >> 16);
}
#endif

// An async-proxy fence. After it, this thread's bulk copies see the global writes of other blocks
// that the thread itself has seen.
SW_DEVICE void acquire_for_bulk_copies() {
#if SW_HAS_BULK_COPY
    asm volatile("fence.proxy.async.global;" ::: "memory");
#endif
}

#if SW_HAS_BULK_COPY
// Bulk asynchronous copies (cp.async.bulk) by the Tensor Memory Accelerator of sm_90 and later. One
// thread issues them. `arrival` is the shared-memory address of the mbarrier that tracks the loads.
namespace copy_engine {

SW_DEVICE unsigned address_of(const void *shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

// Orders this thread's accesses to shared memory before later bulk copies.
SW_DEVICE void fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Initialises the mbarrier, for one arrival in each phase.
SW_DEVICE void prepare(unsigned arrival) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(arrival) : "memory");
    fence();
}

// A bulk load's destination is shared::cta only from sm_100, since older compilers know only
// shared::cluster. On sm_120 the cluster form becomes a call into the driver, which reserves a
// large stack for every thread.
#if __CUDA_ARCH__ >= 1000
#define SW_BULK_LOAD "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes"
#else
#define SW_BULK_LOAD "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
#endif

// Starts a load, and adds its bytes to those that the mbarrier expects.
SW_DEVICE void load(unsigned arrival, void *shared, const void *global, unsigned bytes) {
    asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;\n" SW_BULK_LOAD
                 " [%2], [%3], %1, [%0];" ::"r"(arrival),
                 "r"(bytes), "r"(address_of(shared)), "l"(global)
                 : "memory");
}

// load() with an evict-first hint, for bytes that need not stay in the L2 cache.
SW_DEVICE void load_once(unsigned arrival, void *shared, const void *global, unsigned bytes) {
    asm volatile("{\n.reg .b64 policy;\ncreatepolicy.fractional.L2::evict_first.b64 policy, 1.0;\n"
                 "mbarrier.expect_tx.shared::cta.b64 [%0], %1;\n" SW_BULK_LOAD
                 ".L2::cache_hint [%2], [%3], %1, [%0], policy;\n}" ::"r"(arrival),
                 "r"(bytes), "r"(address_of(shared)), "l"(global)
                 : "memory");
}

// Arrives at the mbarrier, whose phase then completes when the loads so far have landed.
SW_DEVICE void close_loads(unsigned arrival) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(arrival) : "memory");
}

// Waits for the mbarrier's phase with this parity.
SW_DEVICE void await_loads(unsigned arrival, unsigned phase) {
    asm volatile("{\n.reg .pred done;\nWAIT:\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra WAIT;\n}" ::"r"(arrival),
                 "r"(phase)
                 : "memory");
}

SW_DEVICE void store(void *global, const void *shared, unsigned bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(global),
                 "r"(address_of(shared)), "r"(bytes)
                 : "memory");
}

// Waits until this thread's stores have finished reading shared memory.
SW_DEVICE void await_stores() {
    asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group.read 0;" ::: "memory");
}

SW_DEVICE void prefetch(const void *global, unsigned bytes) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(global), "r"(bytes));
}

} // namespace copy_engine
#endif

} // namespace swath
