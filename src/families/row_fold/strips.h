/* How a task of a row fold reads and writes its *strip*: up to SW_STRIP columns of every row. The
 * tasks that cover a row between them are a *team*.
 *
 * On the CPU a strip's columns are adjacent, so the loops over them vectorise. On a GPU they are
 * one aligned vector if the addresses allow, and else a team's width apart; either way,
 * neighbouring threads access neighbouring bytes. Each column is folded alone, so that changes no
 * result. */
#pragma once
#include "params.h"

#include "device/rows.h"
#include "device/task.h"

typedef struct {
    int64_t first, step; /* Its first column, and the distance to each next one. */
    int columns;
} strip_t;

/* The strip of the task that is number `member` of its team. */
SW_FUNCTION strip_t strip_of(const int64_t *params, int64_t member) {
    const int64_t width = SW_ROW_ARGS.width;
    strip_t strip = {member * SW_STRIP, 1, (int)at_most(width - member * SW_STRIP, SW_STRIP)};
#ifdef __cplusplus
    if (args_of(params)->is_aligned) return strip;
    strip = {member, args_of(params)->team_size, 1};
    for (int j = 1; j < SW_STRIP; j++) strip.columns += member + j * strip.step < width;
#endif
    return strip;
}

#ifdef __cplusplus
#define UNROLLED _Pragma("unroll")
#define COLUMN(strip, j) ((strip)->first + (j) * (strip)->step)
#define EACH_COLUMN_IN_TURN(strip, j)                                                              \
    UNROLLED for (int j = 0; j < SW_STRIP; j++) if (!j || j < (strip)->columns)
#define EACH_COLUMN EACH_COLUMN_IN_TURN
/* For arithmetic on registers. A built-in operator may run on spare columns, which saves tests. */
#define EACH_TOTAL(strip, j)                                                                       \
    UNROLLED for (int j = 0; j < SW_STRIP; j++) if (SW_SUMS_BATCHES || !j || j < (strip)->columns)
#else
#define UNROLLED
#define COLUMN(strip, j) ((strip)->first + (j))
#define EACH_COLUMN_IN_TURN(strip, j) for (int j = 0; j < (strip)->columns; j++)
#define EACH_COLUMN(strip, j) SW_ITEMS_ARE_INDEPENDENT EACH_COLUMN_IN_TURN(strip, j)
#define EACH_TOTAL EACH_COLUMN
#endif

#define ELEMENT_INDEX(row, strip, j) ((row)*SW_ROW_ARGS.width + COLUMN(strip, j))

#ifdef __cplusplus
template <int BYTES> struct unit_of;
template <> struct unit_of<1> { using type = sw_unit1; };
template <> struct unit_of<2> { using type = sw_unit2; };
template <> struct unit_of<4> { using type = sw_unit4; };
template <> struct unit_of<8> { using type = sw_unit8; };
template <> struct unit_of<16> { using type = sw_unit16; };

/* A strip of a dense row, as the bytes that it has in memory. */
template <int BYTES> union strip_bytes {
    static constexpr int ALL = SW_STRIP * BYTES, VECTORS = ALL < 16 ? 1 : ALL / 16;
    using vector_t = typename unit_of<ALL / VECTORS>::type;
    using unit_t = typename unit_of<BYTES>::type;
    vector_t vectors[VECTORS];
    unit_t units[SW_STRIP];
};
#endif

/* load_strip() starts to read a stored row, and operand_of() gives column `j` of what it left in a
 * loaded_t. A GPU thread decodes only then, so that it can have several loads in flight. */
#if defined(__cplusplus) && SW_X_IS_DENSE
using loaded_t = strip_bytes<SW_X_BYTES>;

SW_FUNCTION void load_strip(const int64_t *params, const strip_t *strip, int64_t row,
                            bool is_aligned, loaded_t *loaded) {
    const uint8_t *first = in_row(&SW_ROW_ARGS.x, row, strip->first * SW_X_BYTES);
    if (is_aligned) {
        loaded->vectors[0] = *reinterpret_cast<const loaded_t::vector_t *>(first);
    } else {
        const auto *units = reinterpret_cast<const loaded_t::unit_t *>(first);
        EACH_COLUMN(strip, j) loaded->units[j] = units[j * strip->step];
    }
}
#define operand_of(params, strip, loaded, j) decode_element((const uint8_t *)&(loaded).units[j])
#elif defined(__cplusplus)
struct loaded_t {
    operand_t operands[SW_STRIP];
};

SW_FUNCTION void load_strip(const int64_t *params, const strip_t *strip, int64_t row, bool,
                            loaded_t *loaded) {
    EACH_COLUMN(strip, j) loaded->operands[j] = element_at(params, ELEMENT_INDEX(row, strip, j));
}
#define operand_of(params, strip, loaded, j) ((loaded).operands[j])
#else
typedef int64_t loaded_t;
#define load_strip(params, strip, row, is_aligned, loaded) (*(loaded) = (row))
#if SW_X_IS_DENSE
#define operand_of(params, strip, row, j)                                                          \
    decode_element(in_row(&SW_ROW_ARGS.x, row, COLUMN(strip, j) * SW_X_BYTES))
#else
#define operand_of(params, strip, row, j) element_at(params, ELEMENT_INDEX(row, strip, j))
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
    if (args_of(params)->is_aligned) {
        UNROLLED for (int k = 0; k < bytes_t::VECTORS;
                      k++) reinterpret_cast<bytes_t::vector_t *>(first)[k] = bytes.vectors[k];
    } else {
        auto *units = reinterpret_cast<bytes_t::unit_t *>(first);
        EACH_COLUMN(strip, j) units[j * strip->step] = bytes.units[j];
    }
#else
    EACH_COLUMN(strip, j) encode_result(first + j * SW_OUT_BYTES, narrowed(totals[j]));
#endif
#else
    EACH_COLUMN(strip, j) result_put(params, ELEMENT_INDEX(row, strip, j), narrowed(totals[j]));
#endif
}
