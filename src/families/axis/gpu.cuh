// A single-pass reduce or scan down columns, in order, for an operator that needs no check.
//
// Each thread folds a chunk of consecutive rows of one column. The block scans those totals down
// each column, and carries the result from one of its tiles to the next. Where several blocks share
// a column, they exchange their totals by decoupled look-back. A scan then goes through its chunk a
// second time, from the chunk's prefix.
#include "params.h"

#include "families/axis/totals.cuh"
#if SW_IS_NARROW
#include "families/axis/narrow.cuh"
#else
#include "families/axis/wide.cuh"
#endif

// What precedes a line's first item.
SW_DEVICE void prepend_init(const int64_t *params, int64_t line, Partial &fold) {
    if constexpr (SW_HAS_INIT) fold.prepend(init_of(params, line), Combine{params});
}

// Folds or scans the thread's chunk of one line, which has `rows` rows in this tile. `carry` has
// the block's earlier tiles, and gets this one. Every thread calls it; the idle ones with no rows.
SW_DEVICE void fold_chunk(const sw_launch &launch, ColumnTotals &totals, const Chunk &chunk,
                          int64_t line, int rows, bool ends_block, Partial &carry) {
    const int64_t *params = launch.params;
    const sw_axis_tiling &tiling = launch.args.tiling;
    const Combine op{params};
    const bool is_busy = chunk.rows > 0;
    Partial before = carry, mine;
    constexpr bool SCANS_NARROW = SW_IS_SCAN ? SW_IS_NARROW : false;
    if (!SCANS_NARROW || tiling.chunks > 1 || tiling.down > 1) {
        chunk.fold(params, mine);
        totals.scan(mine.value, is_busy, rows, int(tiling.chunk_rows));
        if (SW_IS_SCAN && is_busy && totals.place.chunk) before.append(totals.before(), op);
        if (totals.is_wanted) carry.append(totals.all(mine.value), op);
    }
    if (!SW_IS_SCAN && !ends_block) return;
    if (!SW_IS_SCAN) before = carry;
    if (tiling.down > 1 && !totals.look_back(line, carry.value, before)) return;
    if (SW_IS_SCAN ? !is_busy : !totals.is_wanted || totals.place.chunk) return;
    prepend_init(params, line, before);
#if SW_IS_SCAN
    chunk.map(params, [&](const acc_t &item, bool may_be_first) {
        const Partial earlier = before;
        before.present |= SW_HAS_INIT || !may_be_first;
        before.append(item, op);
        return SW_EXCLUSIVE ? earlier.value : before.value;
    });
#else
    out_put(params, line, before.value);
#endif
}

SW_RESIDENT_KERNEL(fold_columns, THREADS, SW_FEWEST_BLOCKS) {
    const sw_columns shape = launch.args.shape;
    const sw_axis_tiling &tiling = launch.args.tiling;
    const Place place(launch.args);
    const int matrices = int(least(shape.outer - place.first_matrix, tiling.tile_matrices));
    const int tile_rows = int(tiling.chunks * tiling.chunk_rows);
    int64_t top = int64_t{place.down} * tiling.block_tiles * tile_rows;
    const int64_t bottom = least(top + int64_t{tiling.block_tiles} * tile_rows, shape.length);

    ColumnTotals totals(launch, place);
    Tiles tiles;
    Partial carry;
#pragma unroll 1
    for (bool has_more = true; has_more; top += tile_rows) {
        const int rows = swath::opaque(int(least(bottom - top, tile_rows)));
        // Only a narrow reduce and a wide scan give a block several tiles.
        has_more = SW_IS_SCAN != SW_IS_NARROW && top + rows < bottom;
        tiles.begin(launch, place, top, rows, matrices);
#pragma unroll 1
        for (int first = 0; first < matrices; first += int(tiling.depth)) {
            const int matrix = first + place.matrix, row = place.chunk * int(tiling.chunk_rows);
            totals.is_wanted = place.is_inside && matrix < matrices;
            const int own = totals.is_wanted ? int(least(rows - row, tiling.chunk_rows)) : 0;
            const Chunk chunk = tiles.chunk(launch, place, matrix, row, own);
            if (SW_IS_NARROW && first) carry = Partial();
            fold_chunk(launch, totals, chunk,
                       (place.first_matrix + matrix) * shape.inner + place.column, rows, !has_more,
                       carry);
            if (!SW_IS_NARROW) break; // Only a narrow tile has more matrices than its box.
        }
        tiles.end(launch.params, has_more);
    }
}
