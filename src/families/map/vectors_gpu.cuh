// An elementwise map of broadcast or sliced arrays whose lines are whole, aligned vectors. A thread
// finds each array's address once for a strip of SW_VECTOR_ITEMS, and moves that strip between
// memory and registers with one instruction. Nothing goes through shared memory. With strips of one
// item it serves short inputs in any layout, whose time is only latency.
// It is compiled only with X(vector_items, 4).
#include "params.h"

#include "device/cursor.cuh"
#include "device/launch.h"

SW_TILED(x_tile, item_t);
SW_TILED(out_tile, item_t);

// The strip of an array that repeats one item along a line holds only that.
template <class Array> using LineStrip = ArrayStrip<Array, Array::IS_STILL ? 1 : SW_VECTOR_ITEMS>;

template <class Arrays> struct Vectors;
template <class... Array> struct Vectors<ArrayList<Array...>> : LineStrip<Array>... {
    template <class One> static SW_DEVICE auto *in_memory(const int64_t *params, int i) {
        return reinterpret_cast<typename LineStrip<One>::Unit *>(Cursor<One>(params).item(i));
    }
    SW_DEVICE void load([[maybe_unused]] const int64_t *params, [[maybe_unused]] int i) {
        ((LineStrip<Array>::units[0] = *in_memory<Array>(params, i)), ...);
    }
    SW_DEVICE void store([[maybe_unused]] const int64_t *params, [[maybe_unused]] int i) {
        (swath::store_whole(in_memory<Array>(params, i), LineStrip<Array>::units[0]), ...);
    }
};

SW_KERNEL(map_vectors, SW_THREADS) {
    // A thread's strips lie a block apart, or if they are single items, a grid.
    constexpr int BLOCK_STRIPS = SW_VECTOR_ITEMS == 1 ? 1 : SW_THREAD_VECTORS;
    const int apart = SW_THREADS * (SW_VECTOR_ITEMS == 1 ? int(gridDim.x) : SW_VECTOR_ITEMS);
    const int64_t *params = launch.params;
    const int count = int(launch.step.count); // It is within a cursor's reach.
    const int first =
        SW_VECTOR_ITEMS * (SW_THREADS * BLOCK_STRIPS * int(blockIdx.x) + int(threadIdx.x));
    Vectors<x_tile::Arrays> in[SW_THREAD_VECTORS];
#pragma unroll
    for (int k = 0; k < SW_THREAD_VECTORS; k++)
        in[k].load(params, first + k * apart < count ? first + k * apart : 0);
#pragma unroll
    for (int k = 0; k < SW_THREAD_VECTORS; k++) {
        const int i = first + k * apart;
        if (i >= count) return;
        Vectors<out_tile::Arrays> out;
#pragma unroll
        for (int j = 0; j < SW_VECTOR_ITEMS; j++)
            out_tile::put(params, out, j, x_tile::at(params, i + j, in[k], j));
        out.store(params, i);
    }
}
