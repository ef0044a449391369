// An elementwise map of arrays whose orders of axes differ, by the tiled matrix transpose. A block
// copies its part of each input to shared memory, along whichever side of the block that array lies
// in memory. It then computes the items row by row, and stores them, since rows follow the output.
#include "params.h"

#include "device/launch.h"
#include "device/tile.cuh"

SW_TILED(x_tile, item_t);
SW_TILED(out_tile, item_t);

// Divides numbers below 2^15 by another, with a multiplication.
struct Divisor {
    unsigned value, multiplier;

    SW_DEVICE explicit Divisor(unsigned value) : value(value), multiplier((1U << 31) / value + 1) {}
    SW_DEVICE unsigned quotient(unsigned k) const { return high_product(2 * k, multiplier); }
};

// This block's part of the matrix of items.
struct Block {
    int64_t first; // The index of its top left item.
    unsigned height, width, row_length, pitch;

    SW_DEVICE explicit Block(const sw_args &args)
        : row_length(unsigned(args.row_length)), pitch(unsigned(args.pitch)) {
        const unsigned across = unsigned(args.blocks_across);
        const int64_t top = blockIdx.x / across * args.block_height;
        const int64_t left = blockIdx.x % across * args.block_width;
        const int64_t rows = args.row_count - top, columns = args.row_length - left;
        first = top * args.row_length + left;
        height = unsigned(rows < args.block_height ? rows : args.block_height);
        width = unsigned(columns < args.block_width ? columns : args.block_width);
    }

    SW_DEVICE int count() const { return int(height * width); }
};

// Numbers a block's items along its rows, or else down its columns.
struct Walk {
    Divisor side;
    unsigned inner_slots, outer_slots, inner_offset, outer_offset;

    SW_DEVICE Walk(const Block &block, bool goes_down)
        : side(goes_down ? block.height : block.width), inner_slots(goes_down ? block.pitch : 1),
          outer_slots(goes_down ? 1 : block.pitch), inner_offset(goes_down ? block.row_length : 1),
          outer_offset(goes_down ? 1 : block.row_length) {}

    SW_DEVICE Gathered operator()(int k) const {
        const unsigned outer = side.quotient(k), inner = k - outer * side.value;
        return {int(outer * outer_slots + inner * inner_slots),
                outer * outer_offset + inner * inner_offset};
    }
};

// Whether some outer axis has a shorter stride than the innermost.
template <class Array> SW_DEVICE bool is_transposed(const int64_t *params) {
    const auto distance = [&](int axis) {
        const int64_t stride = Cursor<Array>::stride(params, axis);
        return stride < 0 ? -stride : stride;
    };
    bool found = false;
#pragma unroll
    for (int axis = 1; axis < Array::DIMENSIONS; axis++)
        found |= distance(axis) && distance(axis) < distance(0);
    return found;
}

template <class... Array>
SW_DEVICE void load_block(ArrayList<Array...>, [[maybe_unused]] const int64_t *params,
                          [[maybe_unused]] const Block &block) {
    (gather_items<THREADS>(Cursor<Array>(params, block.first), block.count(),
                           Walk(block, is_transposed<Array>(params))),
     ...);
    swath::await_async_copies();
    __syncthreads();
}

template <class Arrays> struct Outputs;
template <class... Array> struct Outputs<ArrayList<Array...>> : Cursor<Array>... {
    SW_DEVICE Outputs([[maybe_unused]] const int64_t *params, [[maybe_unused]] int64_t first)
        : Cursor<Array>(params, first)... {}

    SW_DEVICE void store([[maybe_unused]] const int64_t *params, [[maybe_unused]] int64_t first,
                         [[maybe_unused]] unsigned offset,
                         [[maybe_unused]] Strip<ArrayList<Array...>, 1> &strip) const {
        (Cursor<Array>::store(params, first, offset, item_bytes<Array>(strip, 0)), ...);
    }
};

SW_KERNEL(map_transposing, THREADS) {
    const int64_t *params = launch.params;
    const Block block(launch.args);
    load_block(x_tile::Arrays(), params, block);
    const Outputs<out_tile::Arrays> outputs(params, block.first);
    const Walk along_rows(block, false);
#pragma unroll 2
    for (int k = int(threadIdx.x); k < block.count(); k += THREADS) {
        const Gathered place = along_rows(k);
        Strip<x_tile::Arrays, 1> in;
        Strip<out_tile::Arrays, 1> out;
        in.load(place.slot);
        out_tile::put(params, out, 0, x_tile::at(params, block.first + place.offset, in, 0));
        outputs.store(params, block.first, place.offset, out);
    }
}
