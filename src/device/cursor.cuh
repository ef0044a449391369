// The addresses of a strided array's items, in 32-bit arithmetic. A cursor splits one 64-bit index
// into its places along the axes. An item at a small offset from there then takes one 32-bit
// multiplication for each axis, which gives how often the offset carries into the next one.
#pragma once
#include "device/strips.cuh"

// Offsets from a cursor are below this.
constexpr unsigned CURSOR_REACH = 1U << 30;

SW_DEVICE unsigned high_product(unsigned a, unsigned b) { return unsigned(uint64_t{a} * b >> 32); }

template <class Array> class Cursor {
    // The array's parameters are laid out as model/node.h says.
    static constexpr int INNER_AXES = Array::DIMENSIONS - 1;
    enum { LENGTH, MULTIPLIER, SHIFT, STRIDE, PER_AXIS };

    struct Axis {
        unsigned place, multiplier, shift;
        uint64_t carry_bytes; // What the address gains when the place wraps round to 0.
    } axes[INNER_AXES ? INNER_AXES : 1];
    uint64_t base, inner_stride;

    static SW_DEVICE const int64_t *axis_params(const int64_t *params, int axis) {
        return params + Array::PARAM + 2 + PER_AXIS * axis;
    }

  public:
    // The stride of an axis. They count from the innermost.
    static SW_DEVICE int64_t stride(const int64_t *params, int axis) {
        if (Array::ORDER == Order::FORWARD) return Array::SIZE;
        if (Array::IS_STILL && axis == 0) return 0;
        return axis < INNER_AXES ? axis_params(params, axis)[STRIDE] : params[Array::PARAM + 1];
    }

    // A cursor at item 0 of an array that has at most CURSOR_REACH items.
    SW_DEVICE explicit Cursor(const int64_t *params) : axes(), base(), inner_stride() {
        if constexpr (Array::WHOLE) {
            base = params[Array::PARAM], inner_stride = stride(params, 0);
#pragma unroll
            for (int d = 0; d < INNER_AXES; d++) {
                const int64_t *axis = axis_params(params, d);
                axes[d] = {0, unsigned(uint64_t(axis[MULTIPLIER]) >> 32) + 1, unsigned(axis[SHIFT]),
                           stride(params, d + 1) - uint64_t(axis[LENGTH]) * stride(params, d)};
            }
        }
    }

    // A cursor at item `first` of any array.
    SW_DEVICE Cursor(const int64_t *params, int64_t first) : Cursor(params) {
        if constexpr (Array::WHOLE) {
#pragma unroll
            for (int d = 0; d < INNER_AXES; d++) {
                const int64_t *axis = axis_params(params, d), index = first;
                base += sw_peel_dimension(&first, axis);
                const int64_t place = index - first * axis[LENGTH], left = axis[LENGTH] - place;
                axes[d].place = unsigned(place);
                // An offset passes the end of a longer axis at most once, so only its end counts.
                if (axis[LENGTH] > CURSOR_REACH)
                    axes[d] = {left < CURSOR_REACH ? CURSOR_REACH - unsigned(left) : 0,
                               (1U << 31) + 1, 29, axes[d].carry_bytes};
            }
            base += uint64_t(first) * stride(params, INNER_AXES);
        }
    }

    SW_DEVICE RawItem<Array> *item(unsigned offset) const {
        uint64_t address = base + offset * inner_stride;
#pragma unroll
        for (int d = 0; d < INNER_AXES; d++) {
            offset = high_product(axes[d].place + offset, axes[d].multiplier) >> axes[d].shift;
            address += offset * axes[d].carry_bytes;
        }
        return reinterpret_cast<RawItem<Array> *>(sw_memory(int64_t(address)));
    }

    // Stores the item at `offset` from the cursor, which is at the index `first`.
    SW_DEVICE void store(const int64_t *params, int64_t first, unsigned offset,
                         const uint8_t *bytes) const {
        if constexpr (Array::WHOLE)
            *item(offset) = *reinterpret_cast<const RawItem<Array> *>(bytes);
        else
            Array::put(params, first + offset, bytes);
    }
};

// Where one item goes in a stage, and its offset from a cursor.
struct Gathered {
    int slot;
    unsigned offset;
};

// The block copies `count` items to the array's stage, of which place(k) describes number k. Where
// the GPU has asynchronous copies, all of a thread's are in flight at once, until it calls
// swath::await_async_copies().
template <int THREADS, class Array, class Place>
SW_DEVICE void gather_items(const Cursor<Array> &cursor, int count, Place place) {
    using Item = RawItem<Array>;
    const auto to = [&](int k) {
        return reinterpret_cast<Item *>(staged_item<Array>(place(k).slot));
    };
    const auto from = [&](int k) { return cursor.item(place(k).offset); };
#if SW_HAS_ASYNC_COPY
    if constexpr (Array::ALIGNMENT >= 4 && Array::SIZE <= 8 * Array::ALIGNMENT) {
#pragma unroll 4
        for (int k = int(threadIdx.x); k < count; k += THREADS)
#pragma unroll
            for (int unit = 0; unit < Array::SIZE / Array::ALIGNMENT; unit++)
                swath::copy_async(to(k)->units + unit, from(k)->units + unit);
        return;
    }
#endif
    // Past the end, a batch loads the last item again, which is quicker than a test of each load.
    constexpr int BATCH = sizeof(Item) <= 4 ? 16 : sizeof(Item) <= 32 ? 64 / sizeof(Item) : 1;
#pragma unroll 1
    for (int first = int(threadIdx.x); first < count; first += BATCH * THREADS) {
        Item batch[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            batch[k] = *from(first + k * THREADS < count ? first + k * THREADS : count - 1);
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (first + k * THREADS < count) *to(first + k * THREADS) = batch[k];
    }
}
