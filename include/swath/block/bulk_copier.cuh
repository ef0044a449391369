// Block-wide copies between global and shared memory: asynchronous bulk copies (TMA) from sm_90,
// and coalesced vector copies by the threads before that.
#pragma once
#include "intrinsics.cuh"

namespace swath {

// The block does *to(i) = *from(i) for each i below `count`, in a striped arrangement. A thread
// loads a batch before it stores any, so that its loads are in flight together.
template <int THREADS, class Item, class To, class From>
SW_DEVICE void copy_striped(int count, To to, From from) {
    constexpr int BATCH = sizeof(Item) <= 8 ? 8 : sizeof(Item) <= 32 ? 64 / sizeof(Item) : 1;
#pragma unroll 1
    for (int first = static_cast<int>(threadIdx.x); first < count; first += BATCH * THREADS) {
        Item batch[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (first + k * THREADS < count) batch[k] = *from(first + k * THREADS);
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (first + k * THREADS < count) *to(first + k * THREADS) = batch[k];
    }
}

// Copies between global and shared memory, where addresses and sizes are multiples of 16 bytes.
// Every thread of a one-dimensional block calls each member, with the same arguments.
//
// A round of loads is any number of load() calls, and then finish_loads(), which is a block
// barrier.
//
// A round of stores is begin_stores(), which is a block barrier, any number of store() calls, and
// then finish_stores(). After that the block may exit, or reuse the shared memory after another
// barrier.
//
// A thread that wrote to shared memory calls release_shared() before the barrier after which a load
// may overwrite it. prefetch() is a hint to fetch into the L2 cache, and `streaming` a hint not to
// keep the bytes there.
#if SW_HAS_BULK_COPY
template <int THREADS> class BulkCopier {
  public:
    struct Shared {
        unsigned long long arrival;
    };

    SW_DEVICE explicit BulkCopier(Shared &shared)
        : arrival(copy_engine::address_of(&shared.arrival)) {
        if (threadIdx.x == 0) copy_engine::prepare(arrival);
    }

    SW_DEVICE void load(void *shared, const void *global, unsigned bytes, bool streaming = false) {
        if (threadIdx.x != 0) return;
        if (streaming)
            copy_engine::load_once(arrival, shared, global, bytes);
        else
            copy_engine::load(arrival, shared, global, bytes);
    }

    // Threads wait on the parity of the mbarrier's phase, so a thread that was still waiting for
    // the previous round when this one completed would wait for ever. Arriving only after the block
    // barrier rules that out. The first round has no previous one, and arriving early there saves a
    // short kernel 0.4 us.
    SW_DEVICE void finish_loads() {
        if (threadIdx.x == 0 && rounds == 0) copy_engine::close_loads(arrival);
        __syncthreads();
        if (threadIdx.x == 0 && rounds != 0) copy_engine::close_loads(arrival);
        copy_engine::await_loads(arrival, rounds & 1);
        rounds = rounds == 1 ? 2 : 1;
    }

    SW_DEVICE void release_shared() { copy_engine::fence(); }

    SW_DEVICE void begin_stores() {
        release_shared();
        __syncthreads();
    }

    SW_DEVICE void store(void *global, const void *shared, unsigned bytes) {
        if (threadIdx.x == 0) copy_engine::store(global, shared, bytes);
    }

    SW_DEVICE void finish_stores() {
        if (threadIdx.x == 0) copy_engine::await_stores();
    }

    SW_DEVICE void prefetch(const void *global, unsigned bytes) {
        if (threadIdx.x == 0) copy_engine::prefetch(global, bytes);
    }

  private:
    unsigned arrival;
    // The rounds of loads finished: 0 for none, 1 for an odd number and 2 for an even one.
    unsigned rounds = 0;
};
#else
template <int THREADS> class BulkCopier {
  public:
    struct Shared {};

    SW_DEVICE explicit BulkCopier(Shared &) {}
    SW_DEVICE void load(void *shared, const void *global, unsigned bytes, bool = false) {
        copy(shared, global, bytes);
    }
    SW_DEVICE void finish_loads() { __syncthreads(); }
    SW_DEVICE void release_shared() {}
    SW_DEVICE void begin_stores() { __syncthreads(); }
    SW_DEVICE void store(void *global, const void *shared, unsigned bytes) {
        copy(global, shared, bytes);
    }
    SW_DEVICE void finish_stores() {}
    SW_DEVICE void prefetch(const void *, unsigned) {}

  private:
    static SW_DEVICE void copy(void *to, const void *from, unsigned bytes) {
        copy_striped<THREADS, Vector>(
            static_cast<int>(bytes / 16), [=](int at) { return static_cast<Vector *>(to) + at; },
            [=](int at) { return static_cast<const Vector *>(from) + at; });
    }
};
#endif

} // namespace swath
