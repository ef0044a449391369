/* How a task of a row fold reads and writes its *strip*: up to SW_STRIP adjacent columns of every
 * row. The tasks that cover a row between them are a *team*.
 *
 * On the CPU the loops over a strip's columns vectorise. A GPU thread accesses a strip as one
 * vector if the addresses allow, and neighbouring threads have neighbouring strips, so loads
 * coalesce. */
#pragma once
#include "params.h"

#include "device/rows.h"
#include "device/task.h"
#ifdef __cplusplus
#include "swath/block/intrinsics.cuh"
#endif

typedef struct {
    int64_t first; /* Its first column. */
    int columns;
} strip_t;

/* Splits a task's number into its team's, which it returns, and its strip. */
SW_FUNCTION int64_t join_team(const int64_t *params, int64_t task, strip_t *strip) {
    const int64_t size = args_of(params)->team_size, team = task / size;
    strip->first = (task - team * size) * SW_STRIP;
    strip->columns = (int)at_most(SW_ROW_ARGS.width - strip->first, SW_STRIP);
    return team;
}

#define COLUMN(strip, j) ((strip)->first + (j))

#ifdef __cplusplus
#define UNROLLED _Pragma("unroll")
#define EACH_COLUMN_IN_TURN(strip, j)                                                              \
    UNROLLED for (int j = 0; j < SW_STRIP; j++) if (!j || j < (strip)->columns)
#define EACH_COLUMN EACH_COLUMN_IN_TURN
#define IS_ALIGNED(params) (SW_X_IS_DENSE && args_of(params)->is_aligned)
/* For arithmetic on registers. A built-in operator may run on spare columns, which saves tests. */
#define EACH_TOTAL(strip, j)                                                                       \
    UNROLLED for (int j = 0; j < SW_STRIP; j++) if (SW_SUMS_BATCHES || !j || j < (strip)->columns)
#else
#define UNROLLED
#define EACH_COLUMN_IN_TURN(strip, j) for (int j = 0; j < (strip)->columns; j++)
#define EACH_COLUMN(strip, j) SW_ITEMS_ARE_INDEPENDENT EACH_COLUMN_IN_TURN(strip, j)
#define EACH_TOTAL EACH_COLUMN
#define IS_ALIGNED(params) false
#endif

#define ELEMENT_INDEX(row, strip, j) ((row)*SW_ROW_ARGS.width + COLUMN(strip, j))

#ifdef __cplusplus
/* A strip of a dense row, as the bytes that it has in memory. */
template <int BYTES> union strip_bytes {
    static constexpr int ALL = SW_STRIP * BYTES, VECTORS = ALL < 16 ? 1 : ALL / 16;
    using vector_t = swath::Unit<ALL / VECTORS>;
    using unit_t = swath::Unit<BYTES>;
    vector_t vectors[VECTORS];
    unit_t units[SW_STRIP];
};
#endif

/* Where the strip of a stored row of `x` is: its address if the rows are dense, and otherwise the
 * index of its first element. X_PITCH is the distance to the next row's. */
#define X_PITCH (SW_X_IS_DENSE ? SW_ROW_ARGS.x.stride : SW_ROW_ARGS.width)
SW_FUNCTION int64_t locate_strip(const int64_t *params, const strip_t *strip, int64_t row) {
    const int64_t first =
        SW_X_IS_DENSE ? SW_ROW_ARGS.x.address + strip->first * SW_X_BYTES : strip->first;
    return first + row * X_PITCH;
}

/* load_strip() starts to read a located strip, and operand_of() gives column `j` of what it left in
 * a loaded_t. A GPU thread decodes only then, so that it can have several loads in flight. */
#if defined(__cplusplus) && SW_X_IS_DENSE
using loaded_t = strip_bytes<SW_X_BYTES>;

SW_FUNCTION void load_strip(const int64_t *, const strip_t *strip, int64_t location,
                            bool is_aligned, loaded_t *loaded) {
    const uint8_t *first = sw_memory(location);
    if (is_aligned) {
        loaded->vectors[0] = *reinterpret_cast<const loaded_t::vector_t *>(first);
    } else {
        const auto *units = reinterpret_cast<const loaded_t::unit_t *>(first);
        EACH_COLUMN(strip, j) loaded->units[j] = units[j];
    }
}
#define operand_of(params, loaded, j) decode_element((const uint8_t *)&(loaded).units[j])
#elif defined(__cplusplus)
struct loaded_t {
    operand_t operands[SW_STRIP];
};

SW_FUNCTION void load_strip(const int64_t *params, const strip_t *strip, int64_t location, bool,
                            loaded_t *loaded) {
    EACH_COLUMN(strip, j) loaded->operands[j] = element_at(params, location + j);
}
#define operand_of(params, loaded, j) ((loaded).operands[j])
#else
typedef int64_t loaded_t;
#define load_strip(params, strip, location, is_aligned, loaded) (*(loaded) = (location))
#if SW_X_IS_DENSE
#define operand_of(params, location, j)                                                            \
    decode_element(sw_memory(location) + (int64_t)(j)*SW_X_BYTES)
#else
#define operand_of(params, location, j) element_at(params, (location) + (j))
#endif
#endif

/* Stores a total for each column as row `i` of `out`. */
SW_FUNCTION void store_strip(const int64_t *params, const strip_t *strip, int64_t i,
                             const acc_t *totals) {
    const int64_t row = out_row(params, i);
    if (!is_out_row(row)) return;
#if SW_OUT_IS_DENSE
    uint8_t *first = in_row(&SW_ROW_ARGS.out, row, strip->first * SW_OUT_BYTES);
#ifdef __cplusplus
    using bytes_t = strip_bytes<SW_OUT_BYTES>;
    bytes_t bytes;
    EACH_TOTAL(strip, j) encode_result((uint8_t *)&bytes.units[j], narrowed(totals[j]));
    if (IS_ALIGNED(params)) {
        auto *vectors = reinterpret_cast<bytes_t::vector_t *>(first);
        UNROLLED for (int k = 0; k < bytes_t::VECTORS; k++) {
            swath::store_whole(vectors + k, bytes.vectors[k]);
        }
    } else {
        auto *units = reinterpret_cast<bytes_t::unit_t *>(first);
        EACH_COLUMN(strip, j) units[j] = bytes.units[j];
    }
#else
    EACH_COLUMN(strip, j) encode_result(first + j * SW_OUT_BYTES, narrowed(totals[j]));
#endif
#else
    EACH_COLUMN(strip, j) result_put(params, ELEMENT_INDEX(row, strip, j), narrowed(totals[j]));
#endif
}
