// The items of narrow matrices. A thread's accesses to global memory would not coalesce, but a tile
// of whole rows is consecutive items, so it is staged in shared memory as a flat fold's is.
#pragma once
#include "families/axis/place.cuh"

// A thread's rows of one column, in the staged tile.
struct Chunk {
    int64_t tile_first;
    int at, step, rows; // There may be no rows, or fewer.

    SW_DEVICE void fold(const int64_t *params, Partial &total) const {
        each_strip([&](int from, auto length) {
            constexpr int COUNT = decltype(length)::value;
            Strip<x_tile::Arrays, COUNT> strip;
            strip.load(from);
            acc_t part = x_tile::at(params, tile_first + from, strip, 0);
#pragma unroll
            for (int j = 1; j < COUNT; j++)
                part = combine(params, part, x_tile::at(params, tile_first + from + j, strip, j));
            total.append(part, Combine{params});
        });
    }

#if SW_IS_SCAN
    // Stages result(item, may_be_first) as the output for each item, in order.
    template <class Result> SW_DEVICE void map(const int64_t *params, Result result) const {
        each_strip([&](int from, auto length) {
            constexpr int COUNT = decltype(length)::value;
            Strip<x_tile::Arrays, COUNT> in;
            Strip<out_tile::Arrays, COUNT> out;
            in.load(from);
#pragma unroll
            for (int j = 0; j < COUNT; j++)
                out_tile::put(params, out, j,
                              result(x_tile::at(params, tile_first + from + j, in, j), j == 0));
            out.store(from);
        });
    }
#endif

  private:
    // Calls body(at, length) for the items in order. Adjacent ones go by whole strips, from the
    // first that is aligned. A warp's threads are aligned differently, so they all finish their
    // leading items before any starts on strips.
    template <class Body> SW_DEVICE void each_strip(Body body) const {
        int from = at, left = rows;
        if constexpr (SW_IS_ONE_COLUMN && SW_STRIP > 1) {
            const int unaligned = -from & (SW_STRIP - 1);
            int singles = step > 0 && unaligned < left ? unaligned : left;
#pragma unroll 1
            for (; left > 0; singles = left) {
#pragma unroll 1
                for (; singles > 0; singles--, left--, from += step) body(from, Length<1>());
#pragma unroll 1
                for (; left >= SW_STRIP; left -= SW_STRIP, from += SW_STRIP)
                    body(from, Length<SW_STRIP>());
            }
        } else {
#pragma unroll UNROLLED_ITEMS
            for (; left > 0; left--, from += step) body(from, Length<1>());
        }
    }
};

// A block's tiles, one at a time. Every thread calls each member.
class Tiles {
  public:
    // Loads `rows` rows from `top` on, in the order of the fold, of each of so many matrices.
    SW_DEVICE void begin(const sw_launch &launch, const Place &place, int64_t top, int rows,
                         int matrices) {
        const sw_args &args = launch.args;
        const int64_t row = args.is_reversed ? args.shape.length - top - rows : top;
        matrix_rows = rows;
        tile = Tile((place.first_matrix * args.shape.length + row) * args.shape.inner,
                    matrices * rows * int(args.shape.inner));
        load(x_tile::Arrays(), launch);
    }

    SW_DEVICE Chunk chunk(const sw_launch &launch, const Place &place, int matrix, int row,
                          int rows) const {
        const int width = SW_IS_ONE_COLUMN ? 1 : int(launch.args.shape.inner);
        const bool is_reversed = SW_IS_SCAN && launch.args.is_reversed;
        const int staged_row = matrix * matrix_rows + (is_reversed ? matrix_rows - 1 - row : row);
        return {tile.first, staged_row * width + int(place.column), is_reversed ? -width : width,
                rows};
    }

    // A scan's block has only one tile.
    SW_DEVICE void end([[maybe_unused]] const int64_t *params, [[maybe_unused]] bool has_more) {
#if SW_IS_SCAN
        store_tile(out_tile::Arrays(), copier, params, tile);
#else
        if (!has_more) return;
        copier.release_shared();
        __syncthreads();
#endif
    }

  private:
    Copier copier{shared_as<Copier::Shared>()};
    Tile tile{0, 0};
    int matrix_rows = 0;

    // A block that will look back has the L2 cache fetch a later block's tile, as load_tile() does.
    template <class... Array> SW_DEVICE void load(ArrayList<Array...>, const sw_launch &launch) {
        const sw_args &args = launch.args;
        (begin_load<Array>(launch), ...);
        if (SW_PREFETCH_TILES && args.tiling.down > 1) {
            const int64_t distance = int64_t{SW_PREFETCH_TILES} * THREADS * SW_THREAD_ITEMS;
            const Tile ahead(tile.first + (args.is_reversed ? -distance : distance), tile.count);
            if (ahead.first >= 0 && ahead.first + ahead.count <= launch.step.count)
                (Stage<Array>::prefetch(copier, launch.params, ahead), ...);
        }
        if constexpr ((!Stage<Array>::BULK || ...)) swath::await_async_copies();
        copier.finish_loads();
        (Stage<Array>::after_load(launch.params, tile), ...);
    }

    // A strided array that has long stretches of adjacent items is copied in bulk, one at a time.
    template <class Array> SW_DEVICE void begin_load(const sw_launch &launch) {
        const int64_t dense_items = launch.args.tiling.dense_items;
        Stage<Array>::begin_load(copier, launch.params, tile);
        if constexpr (!Stage<Array>::BULK) {
            if (!dense_items || tile.first * Array::SIZE % 16 || tile.count * Array::SIZE % 16)
                return Stage<Array>::gather(launch.params, tile);
            int count = int(least(dense_items - tile.first % dense_items, tile.count));
#pragma unroll 1
            for (int at = 0; count; at += count, count = int(least(dense_items, tile.count - at)))
                copier.load(Stage<Array>::item(at), Array::address(launch.params, tile.first + at),
                            count * Array::SIZE, Array::STREAMING);
        }
    }
};
