// All of swath's inline PTX. Each use has a portable twin, which serves older GPUs and host
// emulation; defining SW_PORTABLE selects the twins everywhere.
#pragma once

#if defined(__CUDA_ARCH__) && !defined(SW_PORTABLE)
#define SW_HAS_PTX 1
#else
#define SW_HAS_PTX 0
#endif

#if SW_HAS_PTX && __CUDA_ARCH__ >= 900
#define SW_HAS_BULK_COPY 1
#else
#define SW_HAS_BULK_COPY 0
#endif

#define SW_DEVICE __device__ __forceinline__
// Moves a branch's code out of the way. A short kernel spends most of its time fetching code.
#define SW_RARELY(condition) __builtin_expect(bool(condition), 0)

namespace swath {

// What the constructor of a union initialises in place of its real member. With a constructor that
// is not constexpr, nvcc warns of each such union that is declared __shared__.
struct Nothing {};

// The widest unit that one instruction moves.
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

// The same value, of which the compiler then knows nothing, and which it computes just here.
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

// Call in each turn of a loop that waits for another block. Polling without a pause would slow the
// very stores that it waits for, unless few threads poll.
SW_DEVICE void let_others_run([[maybe_unused]] int turn, [[maybe_unused]] bool pauses = true) {
#ifdef SW_EMULATOR
    sw_emulator_yield();
#else
    if (pauses) __nanosleep(turn < 2 ? 20 : 200);
#endif
}

// Two 8-byte words that other blocks write or read meanwhile. Each moves whole; nothing is ordered.
struct alignas(16) WordPair {
    unsigned long long first, second;
};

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

SW_DEVICE void store_relaxed(WordPair *at, WordPair pair) {
#if SW_HAS_PTX
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(at), "l"(pair.first),
                 "l"(pair.second));
#else
    static_cast<volatile WordPair *>(at)->first = pair.first;
    static_cast<volatile WordPair *>(at)->second = pair.second;
#endif
}

// Adds the value of the lane `distance` below, if there is one. All 32 lanes call it.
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

// The lanes in whose `value` the one `bit` is set, or with AS_OWN is as in this lane's. All 32 call
// it. Written in C++, a test takes three instructions; written so, seven tests share one.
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
// The twins of these two are in src/device/scalar/halves.h, which the CPU shares.
SW_DEVICE float widen_float16(unsigned short half) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
    return x;
}

// The result leaves as a word: when ptxas 13.0 sees a byte store of a converted 16-bit register, it
// stores the float's value instead of its low bits.
SW_DEVICE unsigned short narrow_to_float16(float x) {
    unsigned word;
    asm("{\n.reg .b16 half, zero;\ncvt.rn.f16.f32 half, %1;\nmov.b16 zero, 0;\n"
        "mov.b32 %0, {zero, half};\n}"
        : "=r"(word)
        : "f"(x));
    return static_cast<unsigned short>(word >> 16);
}
#endif

// Lets this thread's bulk copies read what it has seen other blocks write during the launch.
SW_DEVICE void acquire_for_bulk_copies() {
#if SW_HAS_BULK_COPY
    asm volatile("fence.proxy.async.global;" ::: "memory");
#endif
}

#if SW_HAS_BULK_COPY
// Hopper's copy engine, driven by one thread. `arrival` is the shared address of a barrier word.
namespace copy_engine {

SW_DEVICE unsigned address_of(const void *shared) {
    return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

SW_DEVICE void fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

SW_DEVICE void prepare(unsigned arrival) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(arrival) : "memory");
    fence();
}

// Before Blackwell's compilers, a load could name only the cluster's shared memory as its target.
// On sm_120 that form is a call into the driver, which reserves a large stack for every thread.
#if __CUDA_ARCH__ >= 1000
#define SW_BULK_LOAD "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes"
#else
#define SW_BULK_LOAD "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
#endif

SW_DEVICE void load(unsigned arrival, void *shared, const void *global, unsigned bytes) {
    asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;\n" SW_BULK_LOAD
                 " [%2], [%3], %1, [%0];" ::"r"(arrival),
                 "r"(bytes), "r"(address_of(shared)), "l"(global)
                 : "memory");
}

// The same for bytes that the L2 cache should give up first.
SW_DEVICE void load_once(unsigned arrival, void *shared, const void *global, unsigned bytes) {
    asm volatile("{\n.reg .b64 policy;\ncreatepolicy.fractional.L2::evict_first.b64 policy, 1.0;\n"
                 "mbarrier.expect_tx.shared::cta.b64 [%0], %1;\n" SW_BULK_LOAD
                 ".L2::cache_hint [%2], [%3], %1, [%0], policy;\n}" ::"r"(arrival),
                 "r"(bytes), "r"(address_of(shared)), "l"(global)
                 : "memory");
}

SW_DEVICE void close_loads(unsigned arrival) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(arrival) : "memory");
}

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

SW_DEVICE void await_stores() {
    asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group.read 0;" ::: "memory");
}

SW_DEVICE void prefetch(const void *global, unsigned bytes) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(global), "r"(bytes));
}

} // namespace copy_engine
#endif

} // namespace swath
