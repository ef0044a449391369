// The items of wide matrices. Neighbouring threads' accesses coalesce, so each thread loads its own
// items, SW_BATCH_ROWS at a time. A scan keeps them in shared memory until it has their prefix.
#pragma once
#include "families/axis/place.cuh"

// Walks down one array's column. A strided array's addresses each take several divisions, so where
// it can, this computes only the first that way.
template <class Array> class Descent {
  public:
    SW_DEVICE Descent(const int64_t *params, int64_t i, int64_t step)
        : params(params), i(i), step(step) {
        if constexpr (Array::WHOLE) {
            address = address_of(i);
            stride = address_of(args_of(params)->shape.inner) - address_of(0);
            if (SW_IS_SCAN && args_of(params)->is_reversed) stride = -stride;
        }
    }

    SW_DEVICE void advance() { i += step, address += stride; }

    SW_DEVICE void get(uint8_t *bytes) const {
        *reinterpret_cast<RawItem<Array> *>(bytes) = *item();
    }

    SW_DEVICE void put(const uint8_t *bytes) const {
        if constexpr (Array::WHOLE)
            *item() = *reinterpret_cast<const RawItem<Array> *>(bytes);
        else
            Array::put(params, i, bytes);
    }

  private:
    const int64_t *params;
    int64_t i, step, address = 0, stride = 0;

    SW_DEVICE int64_t address_of(int64_t index) const {
        return reinterpret_cast<int64_t>(Array::address(params, index));
    }

    SW_DEVICE RawItem<Array> *item() const {
        return reinterpret_cast<RawItem<Array> *>(
            sw_memory(SW_HAS_ROW_STRIDES ? address : address_of(i)));
    }
};

// A thread's rows of one column.
struct Chunk {
    int64_t first, step;
    int rows; // There may be none, or fewer.

    SW_DEVICE void fold(const int64_t *params, Partial &total) const {
        int row = 0;
#pragma unroll 1
        for (; row + SW_BATCH_ROWS <= rows; row += SW_BATCH_ROWS)
            fold_batch(params, row, SW_BATCH_ROWS, total);
        if (row < rows) fold_batch(params, row, rows - row, total);
    }

#if SW_IS_SCAN
    // Stores result(item, may_be_first) as the output for each item, in order, after fold().
    template <class Result> SW_DEVICE void map(const int64_t *params, Result result) const {
        map_to(out_tile::Arrays(), params, result);
    }
#endif

  private:
    using Item = Strip<x_tile::Arrays, 1>;

    static SW_DEVICE int staged_at(int row) { return row * THREADS + int(threadIdx.x); }

    template <class... Array>
    SW_DEVICE void load(ArrayList<Array...>, [[maybe_unused]] const int64_t *params,
                        [[maybe_unused]] int64_t i, [[maybe_unused]] int count,
                        [[maybe_unused]] Item *items) const {
        (load(Descent<Array>(params, i, step), count, items), ...);
    }

    // A short batch loads its last item again, since branches would come between the loads.
    template <class Array>
    static SW_DEVICE void load(Descent<Array> column, int count, Item *items) {
#pragma unroll
        for (int k = 0; k < SW_BATCH_ROWS; k++) {
            column.get(item_bytes<Array>(items[k], 0));
            if (k + 1 < count) column.advance();
        }
    }

    SW_DEVICE void fold_batch(const int64_t *params, int row, int count, Partial &total) const {
        const int64_t i = first + row * step;
        Item items[SW_BATCH_ROWS];
        load(x_tile::Arrays(), params, i, count, items);
        acc_t part = x_tile::at(params, i, items[0], 0);
#pragma unroll
        for (int k = 0; k < SW_BATCH_ROWS; k++) {
            if (k && k < count)
                part = combine(params, part, x_tile::at(params, i + k * step, items[k], 0));
            if (SW_IS_SCAN) items[k].store(staged_at(row + k));
        }
        total.append(part, Combine{params});
    }

#if SW_IS_SCAN
    template <class... Array, class Result>
    SW_DEVICE void map_to(ArrayList<Array...>, const int64_t *params, Result result) const {
        store(params, result, Descent<Array>(params, first, step)...);
    }

    template <class Result, class... Array>
    SW_DEVICE void store(const int64_t *params, Result result, Descent<Array>... columns) const {
#pragma unroll UNROLLED_ITEMS
        for (int row = 0; row < rows; row++) {
            Item in;
            Strip<out_tile::Arrays, 1> out;
            in.load(staged_at(row));
            out_tile::put(params, out, 0,
                          result(x_tile::at(params, first + row * step, in, 0), row == 0));
            (columns.put(item_bytes<Array>(out, 0)), ...);
            (columns.advance(), ...);
        }
    }
#endif
};

// A block's tiles, one at a time, which here need no loading or storing of their own.
class Tiles {
  public:
    SW_DEVICE void begin(const sw_launch &, const Place &, int64_t first_row, int, int) {
        top = first_row;
    }

    SW_DEVICE Chunk chunk(const sw_launch &launch, const Place &place, int matrix, int row,
                          int rows) const {
        const sw_columns shape = launch.args.shape;
        const bool is_reversed = SW_IS_SCAN && launch.args.is_reversed;
        const int64_t own = is_reversed ? shape.length - 1 - top - row : top + row;
        return {((place.first_matrix + matrix) * shape.length + own) * shape.inner + place.column,
                is_reversed ? -shape.inner : shape.inner, rows};
    }

    SW_DEVICE void end(const int64_t *, bool) {}

  private:
    int64_t top = 0;
};
