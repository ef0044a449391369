// How GPU kernels see a sequence whose arrays they load and store themselves: a list of those
// arrays, and functions that decode and encode items from their bytes in registers, a *strip*.
#pragma once
#include "device/step.h"
#include "swath/block/load_store.cuh"

enum class Order { FORWARD, BACKWARD, SCATTERED };

// The emitter describes each array by a struct with SIZE, ALIGNMENT, STAGE (its offset in shared
// memory), ORDER, STREAMING, what a Cursor needs, and address(); or unless it is stored as WHOLE
// items, put(). In a kernel that goes by lines, IS_STILL says that a line repeats one item.
template <class... Array> struct ArrayList {};

template <class... A, class... B>
SW_DEVICE ArrayList<A..., B...> operator+(ArrayList<A...>, ArrayList<B...>) {
    return {};
}

// SW_TILED(name, T) declares the struct `name` that sw_emit_input() or sw_emit_output() generates
// for a tiled sequence of T. The linter gets this example, which has the members of both.
#ifdef SW_COMPOSED
#define SW_TILED(name, T) struct name
#else
template <class T> struct ExampleTile {
    struct Array {
        static constexpr int SIZE = sizeof(T), ALIGNMENT = alignof(T), STAGE = 4096;
        static constexpr int PARAM = 1, DIMENSIONS = 1;
        static constexpr Order ORDER = Order::FORWARD;
        static constexpr bool WHOLE = true, STREAMING = true, IS_STILL = false;
        static uint8_t *address(const int64_t *params, int64_t i);
    };
    using Arrays = ArrayList<Array>;
    // Item `i` of the sequence, whose arrays' bytes are item `j` of the strip.
    template <class Strip> static T at(const int64_t *params, int64_t i, Strip &strip, int j);
    template <class Strip> static void put(const int64_t *params, Strip &strip, int j, const T &);
};
#define SW_TILED(name, T) using name = ExampleTile<T>
#endif

// An item's bytes, which move in units of ALIGNMENT.
template <class Array, int ALIGNMENT = Array::ALIGNMENT> struct RawItem {
    swath::Unit<ALIGNMENT> units[Array::SIZE / sizeof(swath::Unit<ALIGNMENT>)];
};

// Where an item of the array's stage lies in shared memory.
template <class Array> SW_DEVICE uint8_t *staged_item(int index) {
    return swath::dynamic_shared() + Array::STAGE + index * Array::SIZE;
}

template <class Array, int COUNT> struct ArrayStrip {
    using Unit = swath::Unit<COUNT * Array::SIZE>;
    Unit units[COUNT * Array::SIZE / sizeof(Unit)];

    SW_DEVICE void load(int at) {
        swath::load_units(reinterpret_cast<const Unit *>(staged_item<Array>(at)), units);
    }
    SW_DEVICE void store(int at) {
        swath::store_units(reinterpret_cast<Unit *>(staged_item<Array>(at)), units);
    }
};

// The bytes of COUNT consecutive items of each array, in registers.
template <class Arrays, int COUNT> struct Strip;
template <class... Array, int COUNT>
struct Strip<ArrayList<Array...>, COUNT> : ArrayStrip<Array, COUNT>... {
    SW_DEVICE void load([[maybe_unused]] int at) { (ArrayStrip<Array, COUNT>::load(at), ...); }
    SW_DEVICE void store([[maybe_unused]] int at) { (ArrayStrip<Array, COUNT>::store(at), ...); }
};

template <class Array, int COUNT>
SW_DEVICE uint8_t *item_bytes(ArrayStrip<Array, COUNT> &strip, int index) {
    return reinterpret_cast<uint8_t *>(strip.units) + (Array::IS_STILL ? 0 : index) * Array::SIZE;
}
