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

namespace swath {

// The widest unit that one instruction moves.
struct alignas(16) Vector {
    unsigned word[4];
};

// The block's dynamic shared memory.
SW_DEVICE unsigned char *dynamic_shared() {
#ifdef SW_EMULATOR
    return sw_emulator_shared();
#else
    extern __shared__ __align__(128) unsigned char memory[];
    return memory;
#endif
}

// Call in each turn of a loop that waits for another block.
SW_DEVICE void let_others_run() {
#ifdef SW_EMULATOR
    sw_emulator_yield();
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

#if SW_HAS_PTX
// The twins of these two are in kernels/common/halves.h, which the CPU shares.
SW_DEVICE float widen_float16(unsigned short half) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
    return x;
}

SW_DEVICE unsigned short narrow_to_float16(float x) {
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
    return half;
}
#endif

// Copies between global and shared memory. Addresses and sizes are multiples of 16 bytes. Every
// thread of a one-dimensional block calls each member, with the same arguments.
//
// A round of loads is any number of load() calls, then finish_loads(). A round of stores is
// begin_stores(), any number of store() calls, then finish_stores().
template <int THREADS> class BulkCopier {
  public:
    struct Shared {
        unsigned long long arrival;
    };

#if SW_HAS_BULK_COPY
    SW_DEVICE explicit BulkCopier(Shared &shared) : arrival(address_of(&shared.arrival)) {
        if (threadIdx.x != 0) return;
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(arrival) : "memory");
        fence_for_copy_engine();
    }

    SW_DEVICE void load(void *shared, const void *global, unsigned bytes) {
        if (threadIdx.x != 0) return;
        asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;\n"
                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%2], [%3], %1, [%0];" ::"r"(arrival),
                     "r"(bytes), "r"(address_of(shared)), "l"(global)
                     : "memory");
    }

    // A block barrier, after which the loaded bytes can be read.
    SW_DEVICE void finish_loads() {
        if (threadIdx.x == 0)
            asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(arrival) : "memory");
        __syncthreads();
        asm volatile("{\n.reg .pred done;\nWAIT:\n"
                     "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                     "@!done bra WAIT;\n}" ::"r"(arrival),
                     "r"(phase)
                     : "memory");
        phase ^= 1;
    }

    SW_DEVICE void store(void *global, const void *shared, unsigned bytes) {
        if (threadIdx.x != 0) return;
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(global),
                     "r"(address_of(shared)), "r"(bytes)
                     : "memory");
    }

    // The block may end after this; after one more barrier it may reuse the shared memory.
    SW_DEVICE void finish_stores() {
        if (threadIdx.x != 0) return;
        asm volatile("cp.async.bulk.commit_group;\ncp.async.bulk.wait_group.read 0;" ::: "memory");
    }

    // A hint to fetch into the L2 cache.
    static SW_DEVICE void prefetch(const void *global, unsigned bytes) {
        if (threadIdx.x != 0) return;
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(global), "r"(bytes));
    }

    // Orders this thread's own accesses to shared memory before copies that follow a barrier.
    static SW_DEVICE void fence_for_copy_engine() {
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }

  private:
    static SW_DEVICE unsigned address_of(const void *shared) {
        return static_cast<unsigned>(__cvta_generic_to_shared(shared));
    }

    unsigned arrival, phase = 0;

  public:
#else
    SW_DEVICE explicit BulkCopier(Shared &) {}
    SW_DEVICE void load(void *shared, const void *global, unsigned bytes) {
        copy(shared, global, bytes);
    }
    SW_DEVICE void finish_loads() { __syncthreads(); }
    SW_DEVICE void store(void *global, const void *shared, unsigned bytes) {
        copy(global, shared, bytes);
    }
    SW_DEVICE void finish_stores() {}
    static SW_DEVICE void prefetch(const void *, unsigned) {}
    static SW_DEVICE void fence_for_copy_engine() {}

  private:
    static SW_DEVICE void copy(void *__restrict__ to, const void *__restrict__ from,
                               unsigned bytes) {
#pragma unroll 4
        for (unsigned i = threadIdx.x; i < bytes / 16; i += THREADS)
            static_cast<Vector *>(to)[i] = static_cast<const Vector *>(from)[i];
    }

  public:
#endif
    // A block barrier, after which what any thread wrote to shared memory can be stored.
    SW_DEVICE void begin_stores() {
        fence_for_copy_engine();
        __syncthreads();
    }
};

} // namespace swath
