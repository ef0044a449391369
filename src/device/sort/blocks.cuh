// Small helpers for the GPU kernels of both sorts.
#pragma once
#include "device/sort/items.h"
#include "swath/block/layout.cuh"

using swath::lane_index;
using swath::warp_index;
using swath::WARP_SIZE;

// The block's dynamic shared memory, of which the launch gives BYTES.
template <class T, int BYTES> SW_DEVICE T &shared_memory() {
    static_assert(sizeof(T) <= BYTES, "the planner must allow more shared memory");
    return *reinterpret_cast<T *>(swath::dynamic_shared());
}

// A pointer from the args, which the compiler then knows to be to global memory.
template <class T> SW_DEVICE T *in_scratch(T *pointer) {
    return reinterpret_cast<T *>(sw_memory(reinterpret_cast<int64_t>(pointer)));
}

template <class T> SW_DEVICE T smaller(T a, T b) { return b < a ? b : a; }
template <class T> SW_DEVICE T larger(T a, T b) { return b < a ? a : b; }

// Passes on a condition that is the same in all lanes, in a form that shows the compiler so.
// Otherwise it adds a slow divergent twin of every vote that follows.
SW_DEVICE bool warp_uniform(bool condition) { return __any_sync(swath::ALL_LANES, condition); }

// threadIdx.x, hidden from the optimiser. That would hoist the address of each of a thread's items
// out of a kernel's outer loop, where they take more registers than there are.
SW_DEVICE int thread_index() { return swath::opaque(int(threadIdx.x)); }
