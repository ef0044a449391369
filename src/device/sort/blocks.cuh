// What the kernels of both sorts use on a GPU.
#pragma once
#include "device/sort/items.h"
#include "swath/block/layout.cuh"

using swath::lane_index;
using swath::warp_index;
using swath::WARP_SIZE;

template <class T, int BYTES> SW_DEVICE T &shared_memory() {
    static_assert(sizeof(T) <= BYTES, "the planner must allow more shared memory");
    return *reinterpret_cast<T *>(swath::dynamic_shared());
}

template <class T> SW_DEVICE T *scratch_at(int64_t address) {
    return reinterpret_cast<T *>(sw_memory(address));
}

template <class T> SW_DEVICE T smaller(T a, T b) { return b < a ? b : a; }
template <class T> SW_DEVICE T larger(T a, T b) { return b < a ? a : b; }

// For a condition that is the same in all lanes. Unless it can see that, the compiler adds a slow
// twin of every vote that follows.
SW_DEVICE bool alike(bool condition) { return __any_sync(swath::ALL_LANES, condition); }

// The compiler is kept from knowing it. It would work out every row's place ahead of a kernel's
// outer loop, where they take more registers than there are.
SW_DEVICE int own_thread() { return swath::opaque(int(threadIdx.x)); }
